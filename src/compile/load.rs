//! Loads the code of a stack item, with its imports and its interface.

use std::sync::Arc;

use super::analysis::Cache;
use super::code::Code;
use super::interface::{self, Interface};
use super::unit::{DeclarationId, Unit};
use crate::module::{self, Form, Module, ModuleFinder};
use crate::scene;
use crate::source::{Diagnostic, Diagnostics, Snippet, Span};

/// What every step of one compilation needs.
pub struct Context<'a> {
    pub finder: ModuleFinder<'a>,
    pub cache: &'a mut Cache,
    pub sink: &'a mut Diagnostics,
    /// Each module that a stack has named, with what loading it reported.
    modules: Vec<(Arc<LinkedModule>, Diagnostics)>,
}

pub struct LinkedModule {
    pub unit: Unit,
    pub interface: Interface,
    /// Whether its code can be checked further.
    pub is_valid: bool,
}

impl LinkedModule {
    pub fn inputs(&self) -> impl Iterator<Item = DeclarationId> {
        self.unit.places().filter(|place| self.unit.at(*place).kind.is_input())
    }
}

impl<'a> Context<'a> {
    pub fn new(finder: ModuleFinder<'a>, cache: &'a mut Cache, sink: &'a mut Diagnostics) -> Self {
        Self { finder, cache, sink, modules: Vec::new() }
    }

    fn load_once(&mut self, module: Arc<Module>) -> Arc<LinkedModule> {
        let known = self.modules.iter().find(|(linked, _)| Arc::ptr_eq(&linked.unit.files[0], &module)).cloned();
        let (linked, problems) = known.unwrap_or_else(|| {
            let new = self.capture(|context| context.load(module));
            self.modules.push_mut(new).clone()
        });
        self.sink.extend(problems);
        linked
    }

    pub fn load(&mut self, module: Arc<Module>) -> Arc<LinkedModule> {
        let (unit, is_valid) = Unit::link(module, &mut self.finder, self.sink);
        let interface = if is_valid { interface::evaluate(&unit, self.cache, self.sink) } else { Interface::default() };
        Arc::new(LinkedModule { unit, interface, is_valid })
    }

    pub fn load_snippet(&mut self, snippet: &Arc<Snippet>, form: Form) -> Arc<LinkedModule> {
        let module = module::parse(snippet, form, self.sink);
        self.load(Arc::new(module))
    }

    /// A module that the engine ships in `shaders/`.
    pub fn load_shader(&mut self, name: &str) -> Option<Arc<LinkedModule>> {
        let shader = self.sink.accept(self.finder.vfs.shader(name))?;
        Some(self.load_snippet(&shader, Form::File))
    }

    /// Adds one of the engine's shaders to the code.
    pub fn include(&mut self, shader: &str, code: &mut Code) {
        self.sink.accept(self.finder.vfs.shader(&format!("{shader}.wgsl"))).inspect(|file| code.include(file));
    }

    /// A switched-off item still declares its attributes, but mistakes in its code stop nothing.
    pub fn load_item(&mut self, item: &scene::Item, enabled: bool) -> Option<Arc<LinkedModule>> {
        let (linked, problems) = self.capture(|context| match &item.code {
            scene::Code::Scratch(snippet) => Some(context.load_snippet(snippet, Form::Scratch)),
            scene::Code::Engine(name) => context.load_shader(&format!("{name}.wgsl")),
            scene::Code::Module(reference) => {
                let module = context.finder.module(reference, &item.span, context.sink)?;
                if module.is_valid && module.main().is_none() {
                    let error = Diagnostic::error(
                        &item.span,
                        format!("`{reference}` has no `fn main`, so it cannot stand in a stack"),
                    );
                    context.sink.push(error.note("a file without `main` is a library, which modules can `import`"));
                    return None;
                }
                Some(context.load_once(module))
            }
        });
        if enabled || linked.is_none() {
            self.sink.extend(problems);
        }
        linked
    }

    /// Runs something and returns its diagnostics instead of recording them.
    pub fn capture<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> (T, Diagnostics) {
        let outer = std::mem::take(self.sink);
        let result = run(self);
        (result, std::mem::replace(self.sink, outer))
    }
}

/// Moves a diagnostic out of a standard module, which the user did not write, to the item that uses it.
pub fn move_to_user_code(mut diagnostic: Diagnostic, item: &Span) -> Diagnostic {
    if diagnostic.span.file.standard && !item.file.standard {
        let inside = std::mem::replace(&mut diagnostic.span, item.clone());
        diagnostic.related.push((inside, "in this standard module".into()));
    }
    diagnostic
}
