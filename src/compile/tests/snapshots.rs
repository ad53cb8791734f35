//! The schedule and the generated WGSL of the scenes in `tests/snapshots/scenes`.
//!
//! After a deliberate change, run the tests with `INSTA_UPDATE=always` and review the diff.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;

use crate::compile::*;
use crate::program::{Iterations, Pass, When};
use crate::source::Vfs;

fn schedule(program: &Program, passes: &[Pass]) -> String {
    let mut text = String::new();
    for pass in passes.iter().filter(|pass| !pass.kernels.is_empty()) {
        let when = match pass.when {
            When::Always => "always".into(),
            When::SystemStarts => "in the first step".into(),
            When::EmitterIsNext(emitter) => {
                format!("before {} starts", program.emitters[emitter].name)
            }
            When::EmitterStarts(emitter) => {
                format!("when {} starts", program.emitters[emitter].name)
            }
            When::EmitterRuns(emitter) => format!("while {} runs", program.emitters[emitter].name),
            When::Grabbed(emitter) => {
                format!("while {} is grabbed", program.emitters[emitter].name)
            }
        };
        let iterations = match pass.iterations {
            Iterations::Fixed(count) => count.to_string(),
            Iterations::Value(value) => program.values[value].path.clone(),
        };
        writeln!(
            text,
            "{}: {when}, substep {}, iterations {iterations}",
            pass.name, pass.substep
        )
        .unwrap();
        for kernel in pass.kernels.iter().map(|kernel| &program.kernels[*kernel]) {
            let owner = kernel
                .emitter
                .map_or("the system", |emitter| &program.emitters[emitter].name);
            writeln!(
                text,
                "    {:<28} {:?} of {owner}",
                kernel.name, kernel.dispatch
            )
            .unwrap();
        }
    }
    text
}

/// The generated part of a kernel ends with `run`. The engine's shaders follow it.
fn generated_part(code: &str) -> Option<&str> {
    let run = code.find("\nfn run(")?;
    Some(&code[..run + code[run..].find("\n}\n")? + 3])
}

fn wgsl(program: &Program) -> String {
    let kernels = program
        .kernels
        .iter()
        .filter_map(|kernel| Some((&kernel.name, generated_part(&kernel.code)?)));
    let renderers = program.renderers();
    let renderers = renderers
        .filter(|renderer| renderer.has_material)
        .map(|renderer| (&renderer.name, &renderer.code[..]));
    let (all, mut listed): (BTreeSet<_>, _) = (kernels.chain(renderers).collect(), BTreeSet::new());
    let distinct = all.into_iter().filter(|(_, code)| listed.insert(*code));
    distinct
        .map(|(name, code)| format!("// ======== {name} ========\n{code}\n"))
        .collect()
}

#[test]
fn schedules_and_generated_code_are_as_reviewed() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/snapshots");
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path(folder.join("programs"));
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    let scenes = Vfs::on_disk().find(&folder.join("scenes"), "toml");
    assert!(scenes.len() >= 10);
    for scene in scenes.iter() {
        let name = scene.file_stem().unwrap().to_str().unwrap();
        let traced = (name == "readers").then(|| "first".into());
        let options = Options {
            traced,
            ..Options::default()
        };
        let (program, diagnostics) =
            with_deep_stack(|| compile(scene, &options, &Vfs::on_disk(), &Memo::default()))
                .unwrap();
        let program = program.unwrap_or_else(|| panic!("{diagnostics:?}"));
        let mut steps = schedule(&program, &program.schedule);
        if let Some(batched) = &program.batched_schedule {
            steps += &format!("\nBatched:\n{}", schedule(&program, batched));
        }
        settings.bind(|| {
            insta::assert_snapshot!(format!("{name}_schedule"), steps);
            insta::assert_snapshot!(format!("{name}_wgsl"), wgsl(&program));
        });
    }
}
