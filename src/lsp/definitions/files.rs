//! Modules, libraries and templates, and what they declare.

use std::path::Path;
use std::sync::Arc;

use super::{Context, Definition, Kind};
use crate::lsp::declarations::{Declared, comment_above};
use crate::lsp::names::declarations_of;
use crate::lsp::workspace::is_wgsl;
use crate::module::doc_comment;

use crate::source::{Diagnostics, SourceFile, Span};

pub fn definition(declared: &Declared, file: &Arc<SourceFile>) -> Definition {
    let kind = match (declared.keyword.as_str(), declared.space.as_str()) {
        ("fn", _) => Kind::Function,
        ("struct" | "alias", _) => Kind::Struct,
        ("const" | "override", _) => Kind::Constant,
        (_, "input") => Kind::Property,
        (_, "event") => Kind::Event,
        _ => Kind::Variable,
    };
    let place = file.span(declared.range.clone());
    // A parameter shares its line with its function.
    let doc = if declared.keyword.is_empty() {
        String::new()
    } else {
        comment_above(&place, "///")
    };
    Definition::new(&declared.name, kind, &declared.signature, doc).at(place)
}

/// The first paragraph of the comment that a file starts with.
fn summary(file: &SourceFile) -> String {
    let doc = doc_comment(&file.text, "//!");
    doc.split("\n\n").next().unwrap_or("").into()
}

fn describe_emitter_file(name: &str, file: &Arc<SourceFile>) -> Definition {
    let head = file
        .text
        .split_inclusive('\n')
        .take_while(|line| line.starts_with('#'));
    Definition::new(
        name,
        Kind::File,
        "",
        doc_comment(&head.collect::<String>(), "#"),
    )
    .at(file.span(0..0))
}

impl Context<'_> {
    fn start(&self) -> Span {
        self.file.span(0..0)
    }

    pub(super) fn declarations_in(&self, file: &SourceFile) -> Arc<Vec<Declared>> {
        self.finder
            .memo
            .get(file.hash, || declarations_of(&file.text))
    }

    /// The top-level declarations of a module or a library that pass the test.
    pub(super) fn definitions_in(
        &self,
        file: &Arc<SourceFile>,
        is_wanted: impl Fn(&Declared) -> bool,
    ) -> Vec<Definition> {
        let declarations = self.declarations_in(file);
        let wanted = declarations
            .iter()
            .filter(|declared| declared.scope.is_none() && is_wanted(declared));
        wanted.map(|declared| definition(declared, file)).collect()
    }

    pub(super) fn module_file(&self, name: &str) -> Option<Arc<SourceFile>> {
        let module = self
            .finder
            .module(name, &self.start(), &mut Diagnostics::default())?;
        Some(module.snippet.file.clone())
    }

    pub(super) fn library_file(&self, name: &str) -> Option<Arc<SourceFile>> {
        self.finder
            .vfs
            .text(&self.finder.library_path(name, &self.start()).ok()?)
            .ok()
    }

    pub(super) fn describe_module(&self, name: &str, file: &Arc<SourceFile>) -> Definition {
        let inputs = self.definitions_in(file, |declared| declared.space == "input");
        let signature =
            Vec::from_iter(inputs.iter().map(|input| input.signature.as_str())).join("\n");
        Definition::new(
            name,
            Kind::Module,
            signature,
            doc_comment(&file.text, "//!"),
        )
        .at(file.span(0..0))
    }

    fn files_named(&self, wants_main: bool, more: &[std::path::PathBuf]) -> Vec<Definition> {
        let vfs = self.finder.vfs;
        let searched = self
            .finder
            .folders
            .iter()
            .flat_map(|folder| vfs.find(folder, "wgsl").to_vec());
        let files = more
            .iter()
            .cloned()
            .chain(searched)
            .filter_map(|path| vfs.text(&path).ok());
        let wanted = files.filter(|file| {
            let has_main = self
                .declarations_in(file)
                .iter()
                .any(|declared| declared.keyword == "fn" && declared.name == "main");
            has_main == wants_main && file.path != self.file.path
        });
        wanted
            .map(|file| {
                Definition::new(&file.stem(), Kind::Module, "", summary(&file)).at(file.span(0..0))
            })
            .collect()
    }

    pub(super) fn modules(&self) -> Vec<Definition> {
        self.files_named(true, &[])
    }

    pub(super) fn libraries(&self) -> Vec<Definition> {
        let folder = self.file.path.parent().unwrap_or(Path::new(""));
        let mut neighbours = if is_wgsl(&self.file.path) {
            self.finder.vfs.find(folder, "wgsl").to_vec()
        } else {
            Vec::new()
        };
        neighbours.retain(|path| path.parent() == Some(folder));
        self.files_named(false, &neighbours)
    }

    pub(super) fn items_of_library(&self, library: &str) -> Vec<Definition> {
        let is_item = |declared: &Declared| {
            declared.keyword != "import" && matches!(&*declared.space, "" | "private")
        };
        self.library_file(library)
            .map_or_else(Vec::new, |file| self.definitions_in(&file, is_item))
    }

    /// Templates or scenes, each with the comment that it starts with.
    pub(super) fn described(&self, paths: &[std::path::PathBuf]) -> Vec<Definition> {
        let files = paths
            .iter()
            .filter_map(|path| self.finder.vfs.text(path).ok());
        files
            .map(|file| describe_emitter_file(&file.stem(), &file))
            .collect()
    }

    pub(super) fn emitter_file(&self, path: &str) -> Option<Definition> {
        let vfs = self.finder.vfs;
        Some(describe_emitter_file(
            path,
            &vfs.text(&vfs.beside(&self.start(), path)).ok()?,
        ))
    }
}
