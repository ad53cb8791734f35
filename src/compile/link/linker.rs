//! Links one piece of code: a module, or WGSL that is written in the scene.

use std::sync::Arc;

use super::interface::{self, Interface};
use super::unit::{DeclarationId, Unit};
use crate::module::{Declaration, Form, Module, ModuleFinder, ShaderLibrary, parse};
use crate::scene::{self, ItemCode};
use crate::source::{Diagnostic, Diagnostics, Memo, Snippet, SourceFile, Span, Vfs, hash_of};

pub struct LinkedModule {
    pub unit: Unit,
    pub interface: Interface,
    pub inputs: Vec<DeclarationId>,
    /// A hash of its text and that of its imports.
    pub hash: u64,
    /// Whether its code can be checked further.
    pub is_valid: bool,
}

impl LinkedModule {
    pub fn input_declarations(&self) -> impl Iterator<Item = &Declaration> {
        self.inputs.iter().map(|input| self.unit.at(*input))
    }
}

/// The shared context of the phases that read files.
pub struct Linker<'a> {
    pub vfs: &'a Vfs,
    pub memo: &'a Memo,
    pub finder: ModuleFinder<'a>,
    pub shaders: Arc<ShaderLibrary>,
}

impl<'a> Linker<'a> {
    pub fn new(finder: ModuleFinder<'a>, sink: &mut Diagnostics) -> Self {
        let ModuleFinder { vfs, memo, .. } = finder;
        Self {
            vfs,
            memo,
            finder,
            shaders: ShaderLibrary::load(vfs, memo, sink),
        }
    }

    fn link(&self, module: Arc<Module>, sink: &mut Diagnostics) -> Arc<LinkedModule> {
        let (unit, is_valid) = Unit::link(module, &self.finder, sink);
        Arc::new(LinkedModule {
            interface: if is_valid {
                interface::evaluate(&unit, self.memo, sink)
            } else {
                Interface::default()
            },
            inputs: unit
                .places()
                .filter(|place| unit.at(*place).kind.is_input())
                .collect(),
            hash: hash_of(
                unit.files
                    .iter()
                    .map(|file| &file.snippet.text)
                    .collect::<Vec<_>>(),
            ),
            unit,
            is_valid,
        })
    }

    /// Links a module that is a whole file. All its uses share the result.
    pub fn file(&self, module: Arc<Module>, sink: &mut Diagnostics) -> Arc<LinkedModule> {
        let (linked, problems) = &*self.memo.get_reading(
            self.vfs,
            (module.snippet.file.hash, &self.finder.folders),
            || {
                let mut problems = Diagnostics::default();
                (self.link(module, &mut problems), problems)
            },
        );
        sink.extend(problems.iter().cloned());
        linked.clone()
    }

    pub fn snippet(
        &self,
        snippet: &Arc<Snippet>,
        form: Form,
        sink: &mut Diagnostics,
    ) -> Arc<LinkedModule> {
        self.link(Arc::new(parse(snippet, form, sink)), sink)
    }

    /// Links one of the modules in `shaders/modules/`. A file that cannot be read counts as empty.
    pub fn engine_module(&self, name: &str, sink: &mut Diagnostics) -> Arc<LinkedModule> {
        let path = Vfs::standard_path("shaders/modules")
            .join(name)
            .with_extension("wgsl");
        let empty = SourceFile::empty(&path);
        match self.finder.load(&path, &empty.span(0..0), sink) {
            Some(module) => self.file(module, sink),
            None => self.snippet(&Snippet::whole(&empty), Form::File, sink),
        }
    }

    /// An item that is switched off still declares its attributes, but errors in its code are not
    /// reported.
    pub fn item(
        &self,
        item: &scene::Item,
        enabled: bool,
        sink: &mut Diagnostics,
    ) -> Option<Arc<LinkedModule>> {
        let mut problems = Diagnostics::default();
        let linked = match &item.code {
            ItemCode::Scratch(snippet) => Some(self.snippet(snippet, Form::Scratch, &mut problems)),
            ItemCode::Engine(module) => Some(self.engine_module(module.name(), &mut problems)),
            ItemCode::Module(reference) => self.named_module(reference, &item.span, &mut problems),
        };
        if enabled || linked.is_none() {
            sink.extend(problems);
        }
        linked
    }

    fn named_module(
        &self,
        reference: &str,
        named_at: &Span,
        sink: &mut Diagnostics,
    ) -> Option<Arc<LinkedModule>> {
        let module = self.finder.module(reference, named_at, sink)?;
        if module.is_valid && module.main().is_none() {
            let error = Diagnostic::error(
                named_at,
                format!("`{reference}` has no `fn main`, so it cannot stand in a stack"),
            );
            sink.push(error.note("a file without `main` is a library, which modules can `import`"));
            return None;
        }
        Some(self.file(module, sink))
    }
}

/// Moves a diagnostic out of a standard module, which the user did not write, to the item that uses
/// it.
pub fn move_to_user_code(mut diagnostic: Diagnostic, item: &Span) -> Diagnostic {
    if diagnostic.span.file.standard && !item.file.standard {
        let inside = std::mem::replace(&mut diagnostic.span, item.clone());
        diagnostic
            .related
            .push((inside, "in this standard module".into()));
        // The misspelt name is not in the user's code.
        diagnostic.suggestion = None;
    }
    diagnostic
}
