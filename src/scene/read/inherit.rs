//! Finds and opens the file that an emitter's `from` names.

use std::path::PathBuf;

use super::document;
use super::table::{Node, Table};
use crate::scene::model::Emitter;
use crate::source::{Diagnostic, Diagnostics, Spanned, Vfs};

const MAX_DEPTH: usize = 32;

/// The files of the standard templates.
pub fn templates(vfs: &Vfs) -> Vec<PathBuf> {
    vfs.find(&Vfs::standard_path("modules/templates"), "toml")
        .to_vec()
}

/// Opens the file that `from` names, and calls `read` on its table. `heirs` are the files that
/// inherit from it, starting with the scene.
pub fn parent(
    from: &Node<'_>,
    heirs: &[PathBuf],
    vfs: &Vfs,
    sink: &mut Diagnostics,
    read: impl FnOnce(&mut Table<'_>, &[PathBuf], &mut Diagnostics) -> Option<Emitter>,
) -> Option<Emitter> {
    let name = sink.accept(from.string())?;
    let path = sink.accept(locate(&name, vfs))?;
    if let Some(first) = heirs.iter().position(|heir| *heir == path) {
        let circle: Vec<String> = heirs[first..]
            .iter()
            .chain([&path])
            .map(|path| path.display().to_string())
            .collect();
        sink.error(
            &name.span,
            format!("these `from` keys form a cycle: {}", circle.join(" -> ")),
        );
        return None;
    }
    if heirs.len() > MAX_DEPTH {
        sink.error(
            &name.span,
            format!("inheritance goes deeper than the limit of {MAX_DEPTH} files"),
        );
        return None;
    }
    let file = sink.accept(
        vfs.text(&path)
            .map_err(|why| Diagnostic::error(&name.span, why)),
    )?;
    let document = document::parse(&file, "the emitter's file is empty", sink)?;
    let mut table = document::top_table(&document, &file, sink)?;
    if table.has("emitter") {
        let error = Diagnostic::error(
            &name.span,
            format!("{} is a scene, which cannot be inherited", path.display()),
        );
        sink.push(error.note(
            "`from` takes a file with one emitter's keys at its top level, without `[[emitter]]`",
        ));
        return None;
    }
    let parent = read(&mut table, &[heirs, &[path]].concat(), sink)?;
    table.finish("an emitter", sink);
    Some(parent)
}

fn locate(name: &Spanned<String>, vfs: &Vfs) -> Result<PathBuf, Diagnostic> {
    if name.value.contains(['.', '/', '\\']) {
        return Ok(vfs.beside(&name.span, &name.value));
    }
    let templates = templates(vfs);
    let names = || {
        templates
            .iter()
            .filter_map(|path| path.file_stem()?.to_str())
    };
    names()
        .position(|known| known == name.value)
        .map(|index| templates[index].clone())
        .ok_or_else(|| {
            Diagnostic::error(&name.span, format!("unknown template `{}`", name.value))
                .suggest(&name.value, names())
                .note("a file of your own is named by its path, as in \"emitters/sparks.toml\"")
        })
}
