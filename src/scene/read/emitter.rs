//! Reads an `[[emitter]]` on top of what it inherits, and checks the result.

use std::path::PathBuf;

use super::table::{Node, Table};
use super::timing;
use super::{grid, handler, inherit, overrides, renderers, stack, stage};
use crate::scene::model::{
    Emitter, EngineModule, Facing, Geometry, Input, Item, ItemCode, ItemId, MAIN_STACKS, Over,
    Renderer, Stack, TimelineKey,
};
use crate::source::{Diagnostic, Diagnostics, Snippet, Span, Spanned, Version, Vfs};

/// What one dispatch of 65,535 groups of 256 can reach, rounded down.
const MAX_CAPACITY: u32 = 16_000_000;
const MAX_LINKS: u32 = 1024;
/// A sheet is solved for all its particles at once, so it can be larger than a chain.
const MAX_SHEET_LINKS: u32 = 4096;
const MAX_SUBSTEPS: u32 = 256;
fn main_stack_names() -> [&'static str; 4] {
    MAIN_STACKS.map(|(_, name)| name)
}

/// `None` if what it inherits cannot be read. A `lone` emitter is a file of its own, and needs no
/// name or capacity.
pub fn read(
    mut table: Table<'_>,
    lone: bool,
    vfs: &Vfs,
    sink: &mut Diagnostics,
) -> Option<Emitter> {
    let ([has_name, has_capacity], file) = (
        ["name", "capacity"].map(|key| table.has(key)),
        table.span.file.clone(),
    );
    let mut emitter = layer(&mut table, std::slice::from_ref(&file.path), vfs, sink)?;
    match emitter.name.value.as_str() {
        "" if lone => emitter.name.value = file.stem(),
        "" if !has_name => table.require("name"),
        "system" => sink.error(
            &emitter.name.span,
            "an emitter cannot be called `system`: the system's stages go by that name",
        ),
        _ => {}
    }
    if emitter.capacity.value == 0 {
        emitter.capacity.value = emitter.links().unwrap_or(1) * if lone { 1000 } else { 1 };
        if !has_capacity && !lone {
            table.require("capacity");
        }
    }
    check(&emitter, sink);
    add_transform(&mut emitter);
    emitter
        .handlers
        .iter_mut()
        .for_each(|handler| handler.enabled &= emitter.enabled);
    if emitter.renderers.is_empty() {
        emitter
            .renderers
            .push(renderers::fallback(emitter.written_at.clone()));
        name_renderers(&mut emitter);
    }
    table.finish("an emitter", sink);
    Some(emitter)
}

fn blank(span: &Span) -> Emitter {
    Emitter {
        version: Version::unique(),
        name: span.holding(String::new()),
        capacity: span.holding(0),
        written_at: span.clone(),
        links: None,
        branching: None,
        columns: None,
        is_local: false,
        substeps: 1,
        cell_size: 0.1,
        enabled: true,
        timeline: Default::default(),
        user_times: Default::default(),
        keys: Vec::new(),
        transform: Vec::new(),
        emitter_spawn: Stack::new(),
        emitter_update: Stack::new(),
        particle_spawn: Stack::new(),
        particle_update: Stack::new(),
        stages: Vec::new(),
        handlers: Vec::new(),
        grids: Vec::new(),
        renderers: Vec::new(),
    }
}

/// Reads one table, on top of the emitter that it inherits.
fn layer(
    table: &mut Table<'_>,
    heirs: &[PathBuf],
    vfs: &Vfs,
    sink: &mut Diagnostics,
) -> Option<Emitter> {
    table.describe("from", |node| drop(node.string()));
    let from = table.take("from");
    let mut emitter = match &from {
        Some(from) => inherit::parent(from, heirs, vfs, sink, |table, heirs, sink| {
            layer(table, heirs, vfs, sink)
        })?,
        None => blank(&table.span),
    };
    emitter.written_at = from.as_ref().map_or(&table.span, |from| &from.span).clone();
    match table.optional("override", sink, Node::table) {
        Some(overrides) if from.is_none() => sink.error(
            &overrides.span,
            "`override` changes what is inherited, so it needs `from`",
        ),
        Some(overrides) => overrides::apply(&mut emitter, overrides, sink),
        None => {}
    }
    settings(&mut emitter, table, sink);
    let Emitter {
        emitter_spawn,
        emitter_update,
        particle_spawn,
        particle_update,
        stages,
        handlers,
        grids,
        ..
    } = &mut emitter;
    for (key, own) in main_stack_names().into_iter().zip([
        emitter_spawn,
        emitter_update,
        particle_spawn,
        particle_update,
    ]) {
        stack::extend(own, table, key, sink);
    }
    let mut names = stages
        .iter()
        .map(|stage| stage.name.value.clone())
        .collect();
    table
        .tables("stage", sink)
        .into_iter()
        .for_each(|table| stage::read(stages, &mut names, table, sink));
    names = handlers
        .iter()
        .map(|handler| handler.name.value.clone())
        .collect();
    table
        .tables("on_event", sink)
        .into_iter()
        .for_each(|table| handler::read(handlers, &mut names, table, sink));
    names = grids.iter().map(|grid| grid.name.value.clone()).collect();
    table
        .tables("grid", sink)
        .into_iter()
        .for_each(|table| grid::read(grids, &mut names, table, sink));
    if table.has("renderer") {
        emitter.renderers.clear();
    }
    emitter.renderers.extend(
        table
            .tables("renderer", sink)
            .into_iter()
            .filter_map(|table| renderers::read(table, sink)),
    );
    name_renderers(&mut emitter);
    Some(emitter)
}

/// A renderer's name is part of paths, like a stack's.
fn name_renderers(
    Emitter {
        renderers,
        stages,
        handlers,
        ..
    }: &mut Emitter,
) {
    let stacks = stages
        .iter()
        .map(|stage| &stage.name)
        .chain(handlers.iter().map(|handler| &handler.name));
    let mut taken: Vec<String> = stacks
        .map(|name| name.value.clone())
        .chain(main_stack_names().map(String::from))
        .collect();
    for Renderer { name, .. } in renderers {
        if taken.contains(name) {
            *name = stack::numbered(name, |name| taken.iter().any(|other| other == name));
        }
        taken.push(name.clone());
    }
}

fn settings(emitter: &mut Emitter, table: &mut Table<'_>, sink: &mut Diagnostics) {
    table.note_keys(&mut emitter.keys);
    table.update("name", &mut emitter.name, sink, Node::name);
    table.update("enabled", &mut emitter.enabled, sink, Node::boolean);
    table.update("capacity", &mut emitter.capacity, sink, |node| {
        Ok(node.span.holding(node.whole(1..=MAX_CAPACITY)?))
    });
    table.update("branching", &mut emitter.branching, sink, |node| {
        Ok(node.boolean()?.then(|| node.span.clone()))
    });
    table.update("columns", &mut emitter.columns, sink, |node| {
        Ok(Some(
            node.span.holding(node.whole(2..=MAX_SHEET_LINKS / 2)?),
        ))
    });
    table.describe("links", |node| drop(node.whole(1..=MAX_SHEET_LINKS)));
    let most = if emitter.columns.is_some() {
        MAX_SHEET_LINKS
    } else {
        MAX_LINKS
    };
    if let Some(node) = table.take("links") {
        // After a bad `links`, the emitter is still checked as one with chains.
        emitter.links = Some(
            node.span
                .holding(sink.accept(node.whole(1..=most)).unwrap_or(1)),
        );
    }
    table.update("space", &mut emitter.is_local, sink, super::value::is_local);
    table.update("substeps", &mut emitter.substeps, sink, |node| {
        node.whole(1..=MAX_SUBSTEPS)
    });
    table.update("cell_size", &mut emitter.cell_size, sink, |node| {
        Ok(node.number_in(1e-6..=1e6)? as f32)
    });
    timing::emitter(emitter, table, sink);
    for key in ["position", "rotation", "scale", "jump_distance"] {
        table.take(key).inspect(|node| {
            stack::set_input(
                &mut emitter.transform,
                node.span.holding(key.into()),
                node,
                sink,
            )
        });
    }
}

/// The checks that need all the layers.
fn check(emitter: &Emitter, sink: &mut Diagnostics) {
    let capacity = &emitter.capacity;
    if let Some(Spanned { value: links, span }) = emitter
        .links
        .as_ref()
        .filter(|links| !capacity.value.is_multiple_of(links.value))
    {
        let message =
            format!("`capacity` counts particles, so it must be a multiple of `links` ({links})");
        let hint = format!(
            "{} holds {} chain(s)",
            capacity.value.next_multiple_of(*links),
            capacity.value.div_ceil(*links)
        );
        sink.push(
            Diagnostic::error(
                if capacity.span.file.standard {
                    span
                } else {
                    &capacity.span
                },
                message,
            )
            .note(hint),
        );
    }
    sink.accept(check_chain_shape(emitter));
    let stops_early = emitter
        .timeline
        .stop
        .is_some_and(|stop| stop < emitter.timeline.start)
        && !emitter.user_times.contains_key(&TimelineKey::Stop);
    if let Some((_, stop)) = emitter
        .keys
        .iter()
        .find(|(key, _)| stops_early && key == "stop")
    {
        sink.error(
            stop,
            format!(
                "`{}` inherits this `stop`, which is before its `start`",
                emitter.name.value
            ),
        );
    }
    let grids = || emitter.grids.iter().map(|grid| grid.name.value.as_str());
    let stack_names = || {
        emitter
            .stages
            .iter()
            .map(|stage| &stage.name)
            .chain(emitter.handlers.iter().map(|handler| &handler.name))
    };
    for name in stack_names().filter(|name| main_stack_names().contains(&name.value.as_str())) {
        sink.error(
            &name.span,
            format!(
                "a stage cannot be called `{}`: a stack has that name",
                name.value
            ),
        );
    }
    refuse_repeats("stage", stack_names(), sink);
    refuse_repeats("grid", emitter.grids.iter().map(|grid| &grid.name), sink);
    for Spanned { value: over, span } in emitter.stages.iter().map(|stage| &stage.over) {
        match over {
            Over::Chains if emitter.links.is_none() => {
                sink.error(span, "a stage over chains needs an emitter with `links`")
            }
            Over::Grid(name) if grids().all(|grid| grid != name) => {
                let message = format!(
                    "a stage runs over `particles`, `chains` or one of its emitter's grids, not `{name}`"
                );
                sink.push(
                    Diagnostic::error(span, message)
                        .suggest(name, grids().chain(["particles", "chains"])),
                );
            }
            _ => {}
        }
    }
    for renderer in emitter
        .renderers
        .iter()
        .filter(|renderer| renderer.style.facing == Facing::Chain && emitter.links.is_none())
    {
        let message = format!(
            "this {} is drawn along chains, so its emitter needs `links`",
            renderer.style.kind.name
        );
        sink.push(Diagnostic::error(&renderer.span, message));
    }
}

fn check_chain_shape(emitter: &Emitter) -> Result<(), Diagnostic> {
    let sheet = emitter
        .renderers
        .iter()
        .find(|renderer| renderer.style.kind.geometry == Geometry::Sheets);
    let (span, message) = match (emitter.links(), &emitter.branching, &emitter.columns, sheet) {
        (None, Some(span), ..) => (
            span,
            "`branching` makes each chain a tree, so it needs `links`".into(),
        ),
        (None, _, Some(columns), _) => (
            &columns.span,
            "`columns` makes each chain a sheet, so it needs `links`".into(),
        ),
        (_, Some(span), Some(_), _) => (
            span,
            "a chain is either a tree or a sheet, so `branching` cannot go with `columns`".into(),
        ),
        (Some(links), _, Some(Spanned { value, span }), _)
            if !links.is_multiple_of(*value) || links == *value =>
        {
            (
                span,
                format!(
                    "`links` ({links}) counts all particles of a sheet, so it must be 2 or more whole rows of {value}"
                ),
            )
        }
        (_, _, None, Some(sheet)) => (
            &sheet.span,
            "a sheet is drawn over rows of particles, so its emitter needs `links` and `columns`"
                .into(),
        ),
        _ => return Ok(()),
    };
    Err(Diagnostic::error(span, message))
}

/// Turns `position`, `rotation` and `scale` into two stack items.
fn add_transform(emitter: &mut Emitter) {
    let Some(span) = emitter.transform.last().map(|(key, _)| key.span.clone()) else {
        return;
    };
    let item = |stack: &Stack, module: EngineModule| {
        let name = module.name();
        let is_taken = |name: &str| stack.iter().any(|item| item.name == name);
        Item::new(
            if is_taken(name) {
                stack::numbered(name, is_taken)
            } else {
                name.into()
            },
            ItemCode::Engine(module),
            span.clone(),
        )
    };
    let mut inputs = std::mem::take(&mut emitter.transform);
    for input in inputs.iter_mut().filter_map(|(_, input)| input.as_mut()) {
        if let Input::Curve(curve) = &mut input.value {
            curve
                .at
                .get_or_insert_with(|| Snippet::implied("Emitter.loop_age", &input.span));
        }
    }
    emitter.emitter_update.insert(
        ItemId::new(0),
        Item {
            inputs,
            ..item(&emitter.emitter_update, EngineModule::Transform)
        },
    );
    if !emitter.is_local {
        emitter
            .particle_spawn
            .push(item(&emitter.particle_spawn, EngineModule::ToWorld));
    }
}

pub fn refuse_repeats<'a>(
    kind: &str,
    names: impl Iterator<Item = &'a Spanned<String>>,
    sink: &mut Diagnostics,
) {
    let names: Vec<&Spanned<String>> = names.filter(|name| !name.value.is_empty()).collect();
    for (index, name) in names.iter().enumerate() {
        if let Some(first) = names[..index]
            .iter()
            .find(|earlier| earlier.value == name.value)
        {
            let error = Diagnostic::error(
                &name.span,
                format!("two {kind}s are called `{}`", name.value),
            );
            sink.push(error.related(&first.span, "the first"));
        }
    }
}
