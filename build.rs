//! Rebuilds when an embedded asset changes, and tells the tests whether they can open a window.

fn main() {
    for folder in ["modules", "scenes", "shaders"] {
        println!("cargo::rerun-if-changed={folder}");
    }
    let path = std::env::var_os("PATH").unwrap_or_default();
    let is_installed = |program: &&str| std::env::split_paths(&path).any(|folder| folder.join(program).is_file());
    println!("cargo::rustc-check-cfg=cfg(has_xvfb)");
    if ["Xvfb", "xdotool"].iter().all(is_installed) {
        println!("cargo::rustc-cfg=has_xvfb");
    }
}
