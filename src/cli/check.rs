//! `plunge check`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::{Failure, print};
use crate::compile::{self, Options};
use crate::live::{say, show_diagnostics};
use crate::scene::may_be_scene;
use crate::source::{Diagnostics, Memo, Severity, Vfs};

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
    let (vfs, mut scenes, mut modules) = (Vfs::on_disk(), Vec::new(), Vec::new());
    for path in &arguments.paths {
        if vfs.metadata(path).is_folder {
            scenes.extend(
                vfs.find(path, "toml")
                    .iter()
                    .filter(|path| may_be_scene(path))
                    .cloned(),
            );
            modules.extend_from_slice(&vfs.find(path, "wgsl"));
        } else if path
            .extension()
            .is_some_and(|extension| extension == "wgsl")
        {
            modules.push(path.clone());
        } else {
            scenes.push(vfs.find_scene(path));
        }
    }
    let diagnostics = compile::with_deep_stack(|| check(&scenes, &modules))?;
    let mut printed = Ok(());
    if arguments.json {
        printed = print(serde_json::json!({"diagnostics": diagnostics.to_json()}));
    } else {
        show_diagnostics(&diagnostics);
        let (errors, warnings) = (
            diagnostics.count(Severity::Error),
            diagnostics.count(Severity::Warning),
        );
        let counts = [
            (scenes.len(), "scene"),
            (modules.len(), "module"),
            (errors, "error"),
            (warnings, "warning"),
        ];
        let [scenes, modules, errors, warnings] = counts
            .map(|(count, noun)| format!("{count} {noun}{}", if count == 1 { "" } else { "s" }));
        say(&format!(
            "checked {scenes} and {modules}: {errors}, {warnings}"
        ));
    }
    if diagnostics.has_errors() {
        Err(Failure::Run(String::new()))
    } else {
        Ok(printed?)
    }
}

fn check(scenes: &[PathBuf], modules: &[PathBuf]) -> Diagnostics {
    let (mut all, vfs, memo) = (Diagnostics::default(), Vfs::on_disk(), Memo::default());
    let (identity, is_file) = (
        |path: &Path| vfs.real_path(path),
        |path: &Path| vfs.metadata(path).is_file,
    );
    let options = Options {
        allows_missing_scene: true,
        ..Options::default()
    };
    let checked = scenes.iter().map(|scene| {
        // A separate `Vfs` records which files this scene uses.
        let own = Vfs::on_disk();
        let (_, diagnostics) = compile::compile(scene, &options, &own, &memo);
        memo.forget_unused();
        let used: BTreeSet<PathBuf> = own
            .files_on_disk()
            .into_iter()
            .map(|path| identity(&path))
            .filter(|path| *path != identity(scene))
            .collect();
        (identity(scene), used, diagnostics)
    });
    let checked: Vec<_> = checked.collect();
    // Skip modules and emitter files that a scene uses. They were checked there, with more context.
    let outermost = checked
        .iter()
        .filter(|(scene, ..)| checked.iter().all(|(_, used, _)| !used.contains(scene)));
    let used: BTreeSet<&PathBuf> = outermost.flat_map(|(_, used, _)| used).collect();
    for (_, _, diagnostics) in checked
        .iter()
        .filter(|(scene, ..)| !is_file(scene) || !used.contains(scene))
    {
        all.extend(diagnostics.iter().cloned());
    }
    for module in modules
        .iter()
        .filter(|module| !is_file(module) || !used.contains(&identity(module)))
    {
        all.extend(compile::check_module(module, &vfs, &memo));
    }
    all.sort();
    all
}
