//! Reads an `[[emitter]]` and its stages.

use super::table::{Node, Table};
use super::{Emitter, MAX_ITERATIONS, Stage, stack, value, view};
use crate::source::{Diagnostic, Diagnostics, Spanned};

/// What one dispatch of 65,535 groups of 256 can reach, rounded down.
const MAX_CAPACITY: u32 = 16_000_000;
const MAX_LINKS: u32 = 1024;
const MAX_SUBSTEPS: u32 = 256;
const MAX_SECONDS: f64 = 1e7;
const STACK_NAMES: [&str; 4] = ["emitter_spawn", "emitter_update", "particle_spawn", "particle_update"];

pub fn read(mut table: Table<'_>, sink: &mut Diagnostics) -> Emitter {
    let name = table.required("name", sink, Node::name).unwrap_or_else(|| table.span.holding(String::new()));
    if name.value == "system" {
        sink.error(&name.span, "an emitter cannot be called `system`: the system's stages go by that name");
    }
    let capacity = table.required("capacity", sink, |node| Ok(node.span.holding(node.whole(1..=MAX_CAPACITY)?)));
    let has_links = table.has("links");
    // After a bad `links`, the emitter is still checked as one with chains.
    let links = table.optional("links", sink, |node| node.whole(1..=MAX_LINKS)).or(has_links.then_some(1));
    if let (Some(capacity), Some(links)) = (&capacity, links)
        && capacity.value % links != 0
    {
        let message = format!("`capacity` counts particles, so it must be a multiple of `links` ({links})");
        let hint =
            format!("{} holds {} chain(s)", capacity.value.next_multiple_of(links), capacity.value.div_ceil(links));
        sink.push(Diagnostic::error(&capacity.span, message).note(hint));
    }
    let start = table.optional("start", sink, |node| node.number_in(0.0..=MAX_SECONDS)).unwrap_or(0.0);
    let [emitter_spawn, emitter_update, particle_spawn, particle_update] =
        STACK_NAMES.map(|key| stack::read(&mut table, key, sink));
    let emitter = Emitter {
        name,
        capacity: capacity.unwrap_or_else(|| table.span.holding(1)),
        links,
        substeps: table.optional("substeps", sink, |node| node.whole(1..=MAX_SUBSTEPS)).unwrap_or(1),
        cell_size: table.optional("cell_size", sink, |node| node.number_in(1e-6..=1e6)).unwrap_or(0.1) as f32,
        start,
        stop: table.optional("stop", sink, |node| node.number_in(start..=MAX_SECONDS)),
        emitter_spawn,
        emitter_update,
        particle_spawn,
        particle_update,
        stages: table.tables("stage", sink).into_iter().map(|table| stage(table, has_links, sink)).collect(),
        renderers: table
            .tables("renderer", sink)
            .into_iter()
            .filter_map(|t| view::renderer(t, has_links, sink))
            .collect(),
    };
    refuse_repeats("stage", emitter.stages.iter().map(|stage| &stage.name), sink);
    table.finish("an emitter", sink);
    emitter
}

fn stage(mut table: Table<'_>, has_links: bool, sink: &mut Diagnostics) -> Stage {
    let name = table.required("name", sink, Node::name).unwrap_or_else(|| table.span.holding(String::new()));
    if STACK_NAMES.contains(&name.value.as_str()) {
        sink.error(&name.span, format!("a stage cannot be called `{}`: a stack has that name", name.value));
    }
    let over = table
        .optional("over", sink, |node| Ok(node.span.holding(node.choice(&[("particles", false), ("chains", true)])?)));
    if let Some(over) = over.as_ref().filter(|over| over.value && !has_links) {
        sink.error(&over.span, "a stage over chains needs an emitter with `links`");
    }
    let iterations = table.take("iterations").and_then(|node| value::input(&node, sink));
    let max_iterations = table.optional("max_iterations", sink, |node| node.whole(1..=MAX_ITERATIONS)).unwrap_or(64);
    let modules = stack::read(&mut table, "modules", sink);
    table.finish("a stage", sink);
    Stage { name, over_chains: over.is_some_and(|over| over.value), iterations, max_iterations, modules }
}

pub fn refuse_repeats<'a>(kind: &str, names: impl Iterator<Item = &'a Spanned<String>>, sink: &mut Diagnostics) {
    let names: Vec<&Spanned<String>> = names.filter(|name| !name.value.is_empty()).collect();
    for (index, name) in names.iter().enumerate() {
        if let Some(first) = names[..index].iter().find(|earlier| earlier.value == name.value) {
            let error = Diagnostic::error(&name.span, format!("two {kind}s are called `{}`", name.value));
            sink.push(error.related(&first.span, "the first"));
        }
    }
}
