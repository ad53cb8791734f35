//! Reads the top level of a scene file.

use std::path::Path;
use std::sync::Arc;

use toml::de::{DeTable, DeValue};

use super::table::{Node, Table};
use super::value::{self, check_name};
use super::{collider, data, document, emitter, input, overlay, scenery, stack, timing};
use crate::scene::model::{Input, MAIN_STACKS, PlacedEmitter, Scene, UserValue};
use crate::source::{Diagnostics, Memo, Relocation, SourceFile, Spanned, Vfs};

/// In seconds.
const MAX_WARMUP: f64 = 3600.0;

/// Whether a file is TOML, and not one of the other tools' files that are common in a project.
pub fn may_be_scene(path: &Path) -> bool {
    const OTHERS: [&str; 7] = [
        "Cargo",
        "rustfmt",
        "clippy",
        "deny",
        "rust-toolchain",
        "pyproject",
        "taplo",
    ];
    path.extension()
        .is_some_and(|extension| extension == "toml")
        && !OTHERS
            .iter()
            .any(|name| path.file_stem().is_some_and(|stem| stem == *name))
}

/// Reads as much of a scene as it can, so that later phases can report their errors too.
pub fn read(path: &Path, vfs: &Vfs, memo: &Memo, sink: &mut Diagnostics) -> Scene {
    match sink.accept(vfs.root(path)) {
        Some(file) => read_text(file, vfs, memo, sink),
        None => Scene::empty(SourceFile::empty(path)),
    }
}

/// Like `read`, for text that need not be in the file.
pub fn read_text(file: Arc<SourceFile>, vfs: &Vfs, memo: &Memo, sink: &mut Diagnostics) -> Scene {
    if file
        .path
        .extension()
        .is_some_and(|extension| extension == "wgsl")
    {
        sink.error(
            &file.span(0..0),
            "this is a module; only a scene, which stacks modules, can run",
        );
        return Scene::empty(file);
    }
    let scene = match document::parse(
        &file,
        "the scene is empty; start with an `[[emitter]]`",
        sink,
    ) {
        Some(document) => read_document(&document, &file, vfs, memo, sink),
        None => {
            let (document, _) = DeTable::parse_recoverable(&file.text);
            let guess = read_document(
                document.get_ref(),
                &file,
                vfs,
                memo,
                &mut Diagnostics::default(),
            );
            guess.map(|scene| Scene {
                has_syntax_error: true,
                ..scene
            })
        }
    };
    scene.unwrap_or_else(|| Scene::empty(file))
}

fn read_document(
    document: &DeTable<'_>,
    file: &Arc<SourceFile>,
    vfs: &Vfs,
    memo: &Memo,
    sink: &mut Diagnostics,
) -> Option<Scene> {
    let (mut table, nothing) = (document::top_table(document, file, sink)?, DeTable::new());
    let mut scene = Scene {
        is_lone_emitter: is_lone_emitter(|key| table.has(key)),
        ..Scene::empty(file.clone())
    };
    let emitters = match scene.is_lone_emitter {
        true => vec![std::mem::replace(
            &mut table,
            Table::new(&nothing, file.span(0..0)),
        )],
        false => table.tables("emitter", sink),
    };
    let emitters: Vec<_> = emitters
        .into_iter()
        .map(|table| cached_emitter(table, scene.is_lone_emitter, vfs, memo, sink))
        .collect();
    let names = emitters.iter().flatten().map(|emitter| {
        emitter
            .relocation
            .apply(&emitter.name.span)
            .holding(emitter.name.value.clone())
    });
    let names: Vec<_> = names.collect();
    emitter::refuse_repeats("emitter", names.iter(), sink);
    scene.effects = super::effect::read(&mut table, &names, sink);

    table.update("seed", &mut scene.seed, sink, value::seed);
    scene.step_rate_at = table.has("step_rate").then(|| table.span_of("step_rate"));
    table.update("step_rate", &mut scene.step_rate, sink, |node| {
        node.number_in(0.001..=100_000.0)
    });
    let user = table
        .optional("user", sink, Node::table)
        .map(|mut user| user.rest())
        .unwrap_or_default();
    scene.user = user
        .into_iter()
        .map(|(name, node)| user_value(name, &node, sink))
        .collect();
    if let Some(mut system) = table.optional("system", sink, Node::table) {
        stack::extend(&mut scene.system_spawn, &mut system, "spawn", sink);
        stack::extend(&mut scene.system_update, &mut system, "update", sink);
        timing::system(&mut scene.looping, &mut system, sink);
        scene.warmup_at = system.has("warmup").then(|| system.span_of("warmup"));
        system.update("warmup", &mut scene.warmup, sink, |node| {
            node.number_in(0.0..=MAX_WARMUP)
        });
        system.finish("`[system]`", sink);
    }
    scene.data = data::read(&mut table, sink);
    scene.colliders = collider::read(&mut table, sink);
    scene.camera = table
        .optional("camera", sink, Node::table)
        .map(|camera| scenery::camera(camera, sink));
    scene.scenery = scenery::read(&mut table, sink);
    scene.overlay = table
        .optional("overlay", sink, Node::table)
        .map(|table| overlay::read(table, sink));
    table.finish("the scene", sink);
    // If an emitter is missing, every use of its name would be a second error.
    Some(Scene {
        emitters: emitters.into_iter().collect::<Option<_>>()?,
        ..scene
    })
}

/// Reads an emitter, unless an earlier build has read the same text.
fn cached_emitter(
    table: Table<'_>,
    is_lone: bool,
    vfs: &Vfs,
    memo: &Memo,
    sink: &mut Diagnostics,
) -> Option<PlacedEmitter> {
    let extent = table.extent();
    let (emitter, earlier_extent, problems) =
        &*memo.get_reading(vfs, (&extent.file.path, extent.text(), is_lone), || {
            let mut problems = Diagnostics::default();
            (
                emitter::read(table, is_lone, vfs, &mut problems).map(Arc::new),
                extent.clone(),
                problems,
            )
        });
    let relocation = Relocation {
        from: earlier_extent.clone(),
        to: extent,
    };
    sink.extend_relocated(problems, &relocation);
    Some(PlacedEmitter {
        emitter: emitter.clone()?,
        relocation,
    })
}

/// Whether a file holds one emitter's keys, going by the keys that it has at its top level.
pub fn is_lone_emitter(has: impl Fn(&str) -> bool) -> bool {
    let mut telling = MAIN_STACKS.map(|(_, name)| name).into_iter().chain([
        "from", "capacity", "links", "stage", "on_event", "renderer", "grid",
    ]);
    telling.any(&has)
        && !["emitter", "effect", "system", "user", "collider", "camera"]
            .into_iter()
            .any(&has)
}

fn user_value(name: Spanned<String>, node: &Node<'_>, sink: &mut Diagnostics) -> UserValue {
    check_name("a user value", &name, sink);
    let literal = |node: &Node<'_>| match node.value {
        DeValue::String(text) if !text.starts_with('#') => {
            Err(node.expected("a number, a bool, an array or a colour"))
        }
        _ => value::literal(node).map(Input::Literal),
    };
    let (mut range, mut span) = (None, node.span.clone());
    let value = match node.table() {
        Err(_) => sink.accept(literal(node)),
        Ok(mut table) => {
            range = table.optional("range", sink, value::range);
            let value = if table.has("curve") {
                input::curve(&mut table, sink).map(Input::Curve)
            } else {
                span = table.span_of("value");
                table.required("value", sink, literal)
            };
            table.finish("a user value", sink);
            value
        }
    };
    UserValue {
        name,
        value: value.map(|value| span.holding(value)),
        range,
    }
}
