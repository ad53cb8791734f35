//! Lists the members of a set of names, with their types, descriptions and places.

mod attributes;
mod code;
mod files;
mod scene;

use std::rc::Rc;
use std::sync::Arc;

use gen_lsp_types::CompletionItemKind as Kind;

pub use self::attributes::owner;
use super::names::{self, Name, Set};
use super::toml_tree::Tree;
use super::workspace::{Analysis, is_wgsl};
use crate::compile::Checked;
use crate::module::{ANNOTATIONS, ModuleFinder, SPACES};
use crate::source::{Memo, SourceFile, Span, Vfs};

pub struct Definition {
    pub name: String,
    pub kind: Kind,
    /// Its declaration or its type, as code.
    pub signature: String,
    /// Markdown.
    pub doc: String,
    /// `None` for what no file declares.
    pub place: Option<Span>,
}

impl Definition {
    fn new(name: &str, kind: Kind, signature: impl Into<String>, doc: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            kind,
            signature: signature.into(),
            doc: doc.into(),
            place: None,
        }
    }

    fn at(self, place: Span) -> Self {
        Self {
            place: Some(place),
            ..self
        }
    }
}

/// A file, and what its names can refer to.
pub struct Context<'a> {
    pub file: &'a Arc<SourceFile>,
    /// Empty for a module.
    tree: Tree<'a>,
    /// The scenes that use the file, or the scene that it is.
    scenes: &'a [Rc<Analysis>],
    finder: ModuleFinder<'a>,
}

impl<'a> Context<'a> {
    pub fn new(
        file: &'a Arc<SourceFile>,
        scenes: &'a [Rc<Analysis>],
        vfs: &'a Vfs,
        memo: &'a Memo,
    ) -> Self {
        let finder = match scenes.iter().find_map(|scene| scene.checked.as_ref()) {
            Some(checked) => ModuleFinder::for_scene(vfs, memo, &checked.scene.file.path),
            None if is_wgsl(&file.path) => ModuleFinder::for_module(vfs, memo, &file.path),
            None => ModuleFinder::for_scene(vfs, memo, &file.path),
        };
        let tree = Tree::parse(if is_wgsl(&file.path) { "" } else { &file.text });
        Self {
            file,
            tree,
            scenes,
            finder,
        }
    }

    pub fn names(&self) -> Vec<Name> {
        let input_type = |module: &str, input: &str| {
            let declarations = self.declarations_in(&*self.module_file(module)?);
            let declared = declarations
                .iter()
                .find(|declared| declared.space == "input" && declared.name == input)?;
            Some(declared.ty.clone())
        };
        names::names(self.file, &input_type)
    }

    pub fn text_of(&self, name: &Name) -> &str {
        &self.file.text[name.range.clone()]
    }

    fn checked(&self) -> impl Iterator<Item = &'a Checked> + use<'a> {
        self.scenes
            .iter()
            .filter_map(|scene| scene.checked.as_ref())
    }

    /// What could stand in a name's place. A name that is listed twice means its first entry.
    pub fn candidates(&self, name: &Name) -> Vec<Definition> {
        let plain = |(name, doc): (&str, &str)| Definition::new(name, Kind::Keyword, "", doc);
        match &name.set {
            Set::Code { is_called } => self.names_in_code(name, *is_called),
            Set::Attributes(namespace) => self.attributes(name, *namespace, false),
            Set::AttributesAnywhere(namespace) => self.attributes(name, *namespace, true),
            Set::Members(ty) => code::members(ty),
            Set::MembersOfData(source) => self
                .data_named(source)
                .map_or_else(Vec::new, |data| code::members(data.kind.name)),
            Set::PartsOfData(source) => self.parts_of_data(source),
            Set::Annotations => ANNOTATIONS.map(plain).into(),
            Set::Spaces => SPACES.map(plain).into(),
            Set::Flags => [("true", ""), ("false", "")].map(plain).into(),
            Set::Events => self.events(name),
            Set::Data => self.entries("data"),
            Set::Libraries => self.libraries(),
            Set::ItemsOfLibrary(library) => self.items_of_library(library),
            Set::Modules => self.modules(),
            Set::Templates => self.described(&crate::scene::templates(self.finder.vfs)),
            Set::Scenes => self.described(&self.finder.vfs.gallery()),
            Set::Emitters => self.emitters(),
            Set::Grids => self.grids(),
            Set::Domains => {
                let fixed = [
                    ("particles", "The stack runs for each particle."),
                    ("chains", "The stack runs for each chain."),
                ];
                fixed.map(plain).into_iter().chain(self.grids()).collect()
            }
            Set::Siblings(key) => self.siblings(name, key),
            Set::Inherited => self.inherited(name),
            Set::Keys { table, kind } => self.keys(name, table, kind.as_deref()),
            Set::Choices(schema) => scene::choices(schema),
            Set::Kinds(table) => scene::kinds(table),
        }
    }

    /// What a name means.
    pub fn resolve(&self, name: &Name) -> Option<Definition> {
        let text = self.text_of(name);
        match name.set {
            // These can be paths, which are in no list.
            Set::Modules => Some(self.describe_module(text, &self.module_file(text)?)),
            Set::Libraries => Some(self.describe_module(text, &self.library_file(text)?)),
            Set::Templates | Set::Scenes if text.contains(['.', '/']) => self.emitter_file(text),
            _ => self
                .candidates(name)
                .into_iter()
                .find(|candidate| candidate.name == text),
        }
    }
}
