//! `from` and `override`: an emitter that starts as a copy of another file's.

use std::path::PathBuf;

use super::emitter::{self, STACK_NAMES};
use super::table::{Node, Table};
use super::{Emitter, Stack, grid, handler, read, renderer, stack, stage};
use crate::source::{Diagnostic, Diagnostics, Spanned, Vfs, beside, quoted_list};

const MAX_DEPTH: usize = 32;

/// The files of the standard templates.
pub fn templates(vfs: &mut Vfs) -> Vec<PathBuf> {
    vfs.find(&Vfs::standard_path("modules/templates"), "toml")
}

/// Reads the emitter that `from` names. `heirs` are the files that have led here, the scene first.
pub fn parent(from: &Node<'_>, heirs: &[PathBuf], vfs: &mut Vfs, sink: &mut Diagnostics) -> Option<Emitter> {
    let name = sink.accept(from.string())?;
    let path = sink.accept(locate(&name, vfs))?;
    if let Some(first) = heirs.iter().position(|heir| *heir == path) {
        let circle: Vec<String> = heirs[first..].iter().chain([&path]).map(|path| path.display().to_string()).collect();
        sink.error(&name.span, format!("these `from` keys form a cycle: {}", circle.join(" -> ")));
        return None;
    }
    if heirs.len() > MAX_DEPTH {
        sink.error(&name.span, format!("inheritance goes deeper than the limit of {MAX_DEPTH} files"));
        return None;
    }
    let file = sink.accept(vfs.text(&path).map_err(|why| Diagnostic::error(&name.span, why)))?;
    let document = read::document(&file, "the emitter's file is empty", sink)?;
    let mut table = read::top_table(&document, &file, sink)?;
    if table.has("emitter") {
        let error = Diagnostic::error(&name.span, format!("{} is a scene, which cannot be inherited", path.display()));
        sink.push(error.note("`from` takes a file with one emitter's keys at its top level, without `[[emitter]]`"));
        return None;
    }
    let parent = emitter::layer(&mut table, &[heirs, &[path]].concat(), vfs, sink)?;
    table.finish("an emitter", sink);
    Some(parent)
}

fn locate(name: &Spanned<String>, vfs: &mut Vfs) -> Result<PathBuf, Diagnostic> {
    if name.value.contains(['.', '/', '\\']) {
        return Ok(beside(&name.span, &name.value));
    }
    let templates = templates(vfs);
    let names = || templates.iter().filter_map(|path| path.file_stem()?.to_str());
    names().position(|known| known == name.value).map(|index| templates[index].clone()).ok_or_else(|| {
        Diagnostic::error(&name.span, format!("unknown template `{}`", name.value))
            .suggest(&name.value, names())
            .note("a file of your own is named by its path, as in \"emitters/sparks.toml\"")
    })
}

/// What an entry of `override` can name.
#[derive(Clone, Copy)]
enum Target {
    /// A stack, in the order of `stacks`, and an item of it.
    Item(usize, usize),
    Stage(usize),
    Handler(usize),
    Grid(usize),
    Renderer(usize),
}

fn stacks(emitter: &mut Emitter) -> impl Iterator<Item = (&str, &mut Stack)> {
    let Emitter { emitter_spawn, emitter_update, particle_spawn, particle_update, stages, handlers, renderers, .. } =
        emitter;
    let own = STACK_NAMES.into_iter().zip([emitter_spawn, emitter_update, particle_spawn, particle_update]);
    own.chain(stages.iter_mut().map(|stage| (stage.name.value.as_str(), &mut stage.modules)))
        .chain(handlers.iter_mut().map(|handler| (handler.name.value.as_str(), &mut handler.modules)))
        .chain(renderers.iter_mut().map(|renderer| (renderer.name.as_str(), &mut renderer.material)))
}

pub fn apply_overrides(emitter: &mut Emitter, mut overrides: Table<'_>, sink: &mut Diagnostics) {
    for (name, node) in overrides.rest() {
        let (Some(target), Some(table)) = (sink.accept(find(emitter, &name)), sink.accept(node.table())) else {
            continue;
        };
        match target {
            Target::Item(stack, index) => {
                if let Some((_, stack)) = stacks(emitter).nth(stack) {
                    stack::change(stack, index, table, sink);
                }
            }
            Target::Stage(index) => stage::change(&mut emitter.stages, index, table, sink),
            Target::Handler(index) => handler::change(&mut emitter.handlers[index], table, sink),
            Target::Grid(index) => grid::change(&mut emitter.grids[index], table, sink),
            Target::Renderer(index) => renderer::change(&mut emitter.renderers[index], table, sink),
        }
    }
}

fn find(emitter: &mut Emitter, name: &Spanned<String>) -> Result<Target, Diagnostic> {
    let (within, wanted) = name.value.split_once('/').map_or((None, name.value.as_str()), |(a, b)| (Some(a), b));
    let (mut found, mut known): (Vec<(Target, String)>, Vec<String>) = Default::default();
    for (at, (stack_name, stack)) in stacks(emitter).enumerate() {
        for (index, item) in stack.iter().enumerate() {
            let path = format!("{stack_name}/{}", item.name);
            known.push(if within.is_some() { path.clone() } else { item.name.clone() });
            // A whole path is exact, so that it can name the first of two repeats.
            if within.map_or(item.answers_to(wanted), |_| path == name.value) {
                found.push((Target::Item(at, index), path));
            }
        }
    }
    let stages = emitter.stages.iter().enumerate().map(|(index, stage)| (Target::Stage(index), &stage.name));
    let handlers = emitter.handlers.iter().enumerate().map(|(index, handler)| (Target::Handler(index), &handler.name));
    let grids = emitter.grids.iter().enumerate().map(|(index, grid)| (Target::Grid(index), &grid.name));
    let renderers =
        emitter.renderers.iter().enumerate().map(|(index, renderer)| (Target::Renderer(index), &renderer.name));
    for (target, own) in
        stages.chain(handlers).chain(grids).map(|(target, name)| (target, &name.value)).chain(renderers)
    {
        known.push(own.clone());
        found.extend((*own == name.value).then(|| (target, own.clone())));
    }
    match &found[..] {
        [(target, _)] => Ok(*target),
        [] => Err(Diagnostic::error(&name.span, format!("nothing that is inherited is called `{}`", name.value))
            .suggest(&name.value, known.iter().map(String::as_str))),
        _ => {
            let paths = quoted_list(found.iter().map(|(_, path)| path.as_str()));
            Err(Diagnostic::error(&name.span, format!("`{}` is ambiguous: it could be {paths}", name.value))
                .note("write an item's whole path in quotes; change a stage or a grid by repeating its `name`"))
        }
    }
}
