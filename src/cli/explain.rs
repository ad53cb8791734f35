//! `plunge explain`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde_json::json;

use super::{Failure, print};
use crate::compile::{self, Options};
use crate::live::show_diagnostics;
use crate::program::{Column, Effect, Emitter, Kernel, Program};
use crate::source::{Memo, Vfs};

#[derive(clap::Args)]
pub struct Arguments {
    /// A scene file, or the name of a gallery scene.
    scene: PathBuf,
    /// Print JSON, which also includes the engine's bookkeeping kernels.
    #[arg(long)]
    json: bool,
    /// Print the data flow between modules, for Graphviz.
    #[arg(long, conflicts_with = "json")]
    dot: bool,
}

pub fn execute(arguments: &Arguments) -> Result<(), Failure> {
    let vfs = Vfs::on_disk();
    let scene = vfs.find_scene(&arguments.scene);
    let (program, diagnostics) = compile::with_deep_stack(|| {
        compile::compile(&scene, &Options::default(), &vfs, &Memo::default())
    })?;
    show_diagnostics(&diagnostics);
    let program = program.ok_or(Failure::Run(String::new()))?;
    if arguments.dot {
        return Ok(print(program.flow.to_dot())?);
    }
    if arguments.json {
        return Ok(print(to_json(&program))?);
    }
    program
        .whole_emitters()
        .iter()
        .try_for_each(|emitter| print(layout(emitter)))?;
    for (id, Effect { name, places, .. }) in program.effects.iter_enumerated() {
        let bytes = program.effect_bytes(id);
        print(format!(
            "// {name}: room for {places} instances of {} bytes, {bytes} bytes of GPU memory in all\n",
            bytes / u64::from(*places)
        ))?;
    }
    let mut listed = BTreeSet::new();
    print("// One step:")?;
    program
        .schedule
        .iter()
        .filter(|pass| listed.insert(&pass.name))
        .try_for_each(|pass| print(format!("//   {}", pass.name)))?;
    for Kernel { name, code, .. } in program.kernels.iter().filter(|kernel| kernel.is_stack) {
        print(format!("\n// ======== {name} ========\n\n{code}"))?;
    }
    Ok(())
}

fn layout(
    Emitter {
        name,
        effect,
        layout,
        ..
    }: &Emitter,
) -> String {
    let mut text = format!(
        "// {name}: room for {} particles of {} bytes{}\n",
        layout.room,
        layout.bytes_per_particle(),
        effect.map_or("", |_| " in each instance")
    );
    for column in layout.stored() {
        let mut places: Vec<String> = column
            .lanes
            .iter()
            .map(|lane| match lane.in_quads {
                true => format!("vec4 column {}", lane.start / 4 / layout.capacity),
                false => format!("word column {}", lane.start / layout.capacity),
            })
            .collect();
        places.dedup();
        text += &format!(
            "//   {:<20} {:<16} {:>4} bytes   {}\n",
            column.name,
            column.ty.to_string(),
            column.lanes.len() * 4,
            places.join(", ")
        );
    }
    text
}

fn to_json(program: &Program) -> serde_json::Value {
    let attribute = |column: &Column| {
        (
            column.name.clone(),
            json!({"type": column.ty.to_string(), "bytes": column.lanes.len() * 4}),
        )
    };
    let emitters = program.emitters.iter().map(|Emitter { name, layout, .. }| {
        let attributes: serde_json::Map<_, _> = layout.stored().map(attribute).collect();
        (name.clone(), json!({"capacity": layout.room, "bytes_per_particle": layout.bytes_per_particle(), "attributes": attributes}))
    });
    let kernels: Vec<_> = program
        .kernels
        .iter()
        .map(|kernel| json!({"name": kernel.name, "wgsl": &*kernel.code}))
        .collect();
    let renderers = program
        .renderers()
        .filter(|renderer| renderer.cells.is_none());
    let renderers: Vec<_> = renderers
        .map(|renderer| json!({"name": renderer.name, "wgsl": &*renderer.code}))
        .collect();
    let effects = program.effects.iter_enumerated().map(|(id, Effect { name, capacity, places, .. })| {
        let bytes = program.effect_bytes(id);
        (name.clone(), json!({"capacity": capacity, "instances": places, "bytes": bytes, "bytes_per_instance": bytes / u64::from(*places)}))
    });
    json!({"emitters": emitters.collect::<serde_json::Map<_, _>>(), "effects": effects.collect::<serde_json::Map<_, _>>(), "kernels": kernels, "renderers": renderers})
}
