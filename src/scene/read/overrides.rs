//! Reads `override`, which changes parts of an inherited emitter by name.

use super::table::Table;
use super::{grid, handler, renderers, stack, stage};
use crate::scene::model::{Emitter, ItemId, StackId};
use crate::source::{Diagnostic, Diagnostics, Spanned, quoted_list};

/// What an entry of `override` can name.
#[derive(Clone, Copy)]
enum Target {
    Item(StackId, ItemId),
    Stage(usize),
    Handler(usize),
    Grid(usize),
    Renderer(usize),
}

pub fn apply(emitter: &mut Emitter, mut overrides: Table<'_>, sink: &mut Diagnostics) {
    for (name, node) in overrides.rest() {
        let (Some(target), Some(table)) =
            (sink.accept(find(emitter, &name)), sink.accept(node.table()))
        else {
            continue;
        };
        match target {
            Target::Item(stack, item) => {
                if let Some(stack) = emitter.stack_mut(stack) {
                    stack::change(stack, item, table, sink);
                }
            }
            Target::Stage(index) => stage::change(&mut emitter.stages, index, table, sink),
            Target::Handler(index) => handler::change(&mut emitter.handlers[index], table, sink),
            Target::Grid(index) => grid::change(&mut emitter.grids[index], table, sink),
            Target::Renderer(index) => {
                renderers::change(&mut emitter.renderers[index], table, sink)
            }
        }
    }
}

fn find(emitter: &Emitter, name: &Spanned<String>) -> Result<Target, Diagnostic> {
    let (within, wanted) = name
        .value
        .split_once('/')
        .map_or((None, name.value.as_str()), |(a, b)| (Some(a), b));
    let (mut found, mut known): (Vec<(Target, String)>, Vec<String>) = Default::default();
    for (stack_id, stack_name, stack) in emitter.stacks() {
        for (item_id, item) in stack.iter_enumerated() {
            let path = format!("{stack_name}/{}", item.name);
            known.push(if within.is_some() {
                path.clone()
            } else {
                item.name.clone()
            });
            // A full path must match exactly, so it can select the first of two repeated items.
            if within.map_or(item.answers_to(wanted), |_| path == name.value) {
                found.push((Target::Item(stack_id, item_id), path));
            }
        }
    }
    let stages = emitter
        .stages
        .iter()
        .enumerate()
        .map(|(index, stage)| (Target::Stage(index), &stage.name));
    let handlers = emitter
        .handlers
        .iter()
        .enumerate()
        .map(|(index, handler)| (Target::Handler(index), &handler.name));
    let grids = emitter
        .grids
        .iter()
        .enumerate()
        .map(|(index, grid)| (Target::Grid(index), &grid.name));
    let renderers = emitter
        .renderers
        .iter()
        .enumerate()
        .map(|(index, renderer)| (Target::Renderer(index), &renderer.name));
    for (target, own) in stages
        .chain(handlers)
        .chain(grids)
        .map(|(target, name)| (target, &name.value))
        .chain(renderers)
    {
        known.push(own.clone());
        found.extend((*own == name.value).then(|| (target, own.clone())));
    }
    match &found[..] {
        [(target, _)] => Ok(*target),
        [] => Err(Diagnostic::error(
            &name.span,
            format!("nothing that is inherited is called `{}`", name.value),
        )
        .suggest(&name.value, known.iter().map(String::as_str))),
        _ => {
            let paths = quoted_list(found.iter().map(|(_, path)| path.as_str()));
            Err(Diagnostic::error(&name.span, format!("`{}` is ambiguous: it could be {paths}", name.value))
                .note("write an item's whole path in quotes; change a stage or a grid by repeating its `name`"))
        }
    }
}
