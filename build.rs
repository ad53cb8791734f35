//! Rebuilds when an embedded asset changes, and tells the tests which programs they can use.

fn main() {
    for folder in ["modules", "scenes", "shaders"] {
        println!("cargo::rerun-if-changed={folder}");
    }
    let path = std::env::var_os("PATH").unwrap_or_default();
    let is_installed =
        |program: &&str| std::env::split_paths(&path).any(|folder| folder.join(program).is_file());
    for (flag, programs) in [
        ("has_xvfb", &["Xvfb", "xdotool", "xclip"][..]),
        ("has_ffmpeg", &["ffmpeg"]),
        ("has_spirv_val", &["spirv-val"]),
    ] {
        println!("cargo::rustc-check-cfg=cfg({flag})");
        if programs.iter().all(is_installed) {
            println!("cargo::rustc-cfg={flag}");
        }
    }
}
