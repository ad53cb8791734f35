//! `plunge check`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::{Failure, print};
use crate::compile::{self, Cache};
use crate::live::{say, show_diagnostics};
use crate::source::{Diagnostics, Severity, Vfs};

/// TOML files of other tools that often stand in a project.
const NOT_SCENES: [&str; 7] = ["Cargo", "rustfmt", "clippy", "deny", "rust-toolchain", "pyproject", "taplo"];

#[derive(clap::Args)]
pub struct Arguments {
    /// Scenes, modules, or folders of them.
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    /// Print the diagnostics as JSON.
    #[arg(long)]
    json: bool,
}

pub fn execute(arguments: &Arguments) -> Result<(), Failure> {
    let (mut scenes, mut modules) = (Vec::new(), Vec::new());
    for path in &arguments.paths {
        if path.is_dir() {
            let mut vfs = Vfs::default();
            let is_scene =
                |path: &PathBuf| !NOT_SCENES.iter().any(|name| path.file_stem().is_some_and(|stem| stem == *name));
            scenes.extend(vfs.find(path, "toml").into_iter().filter(is_scene));
            modules.extend(vfs.find(path, "wgsl"));
        } else if path.extension().is_some_and(|extension| extension == "wgsl") {
            modules.push(path.clone());
        } else {
            scenes.push(Vfs::find_scene(path));
        }
    }
    let diagnostics = compile::with_deep_stack(|| check(&scenes, &modules))?;
    let mut printed = Ok(());
    if arguments.json {
        printed = print(serde_json::json!({"diagnostics": diagnostics.to_json()}));
    } else {
        show_diagnostics(&diagnostics);
        let (errors, warnings) = (diagnostics.count(Severity::Error), diagnostics.count(Severity::Warning));
        let counts = [(scenes.len(), "scene"), (modules.len(), "module"), (errors, "error"), (warnings, "warning")];
        let [scenes, modules, errors, warnings] =
            counts.map(|(count, noun)| format!("{count} {noun}{}", if count == 1 { "" } else { "s" }));
        say(&format!("checked {scenes} and {modules}: {errors}, {warnings}"));
    }
    if diagnostics.has_errors() { Err(Failure::Run(String::new())) } else { Ok(printed?) }
}

fn check(scenes: &[PathBuf], modules: &[PathBuf]) -> Diagnostics {
    let (mut all, mut cache) = (Diagnostics::default(), Cache::default());
    let identity = |path: &Path| path.canonicalize().unwrap_or(path.into());
    let checked = scenes.iter().map(|scene| {
        let mut vfs = Vfs::default();
        let diagnostics = compile::check_scene(scene, &mut vfs, &mut cache);
        let used: BTreeSet<PathBuf> =
            vfs.files_on_disk().map(|path| identity(&path)).filter(|path| *path != identity(scene)).collect();
        (identity(scene), used, diagnostics)
    });
    let checked: Vec<_> = checked.collect();
    // A module or an emitter's file that a scene uses has been checked there, with more to go on.
    let outermost = checked.iter().filter(|(scene, ..)| checked.iter().all(|(_, used, _)| !used.contains(scene)));
    let used: BTreeSet<&PathBuf> = outermost.flat_map(|(_, used, _)| used).collect();
    for (_, _, diagnostics) in checked.iter().filter(|(scene, ..)| !scene.is_file() || !used.contains(scene)) {
        all.extend(diagnostics.iter().cloned());
    }
    let mut vfs = Vfs::default();
    for module in modules.iter().filter(|module| !module.is_file() || !used.contains(&identity(module))) {
        all.extend(compile::check_module(module, &mut vfs, &mut cache));
    }
    all.sort();
    all
}
