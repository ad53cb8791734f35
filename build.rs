//! Rebuilds when an embedded asset is added, changed or removed.

fn main() {
    for folder in ["modules", "scenes", "shaders"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}
