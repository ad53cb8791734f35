//! A module together with the libraries that it imports, and how it is written into a kernel.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::expansion::check_expansion;
use crate::compile::wgsl::{Code, names};
use crate::module::{
    DataQuery, Declaration, Import, Kind, Module, ModuleFinder, Namespace, PREFIX, Piece,
    Reference, Shadowed, Subscript, Type, has_standard_code,
};
use crate::scene::ChainShape;
use crate::source::{Diagnostic, Diagnostics, Span};

const MAX_IMPORTS: usize = 256;

/// The index of a file in a unit, and of a declaration in that file.
pub type DeclarationId = (usize, usize);

pub struct Unit {
    /// The module's own file is first.
    pub files: Vec<Arc<Module>>,
    /// For each file, the index of the file that each import resolves to.
    imports: Vec<BTreeMap<String, usize>>,
    /// The size of `main` with all its calls inlined.
    pub expanded_tokens: usize,
}

/// What differs between two uses of one unit.
pub struct Instance<'a> {
    pub number: usize,
    pub given: &'a BTreeSet<String>,
    pub chains: ChainShape,
    /// The attributes for which standard code means the built-in, and not the user's own.
    pub shadowed: &'a Shadowed,
    /// Structs that are part of an attribute's or an input's type, and so are shared between files.
    pub shared_structs: &'a BTreeMap<DeclarationId, Type>,
    /// The code before an expression's value, such as `let value = `.
    pub outcome: &'a str,
    /// Whether the code is to run, not only to be checked.
    pub in_kernel: bool,
    /// Whether it is the outermost scene's code in an effect's kernel, and so has attributes of its own.
    pub is_outer: bool,
}

impl Unit {
    /// Resolves the imports, and returns whether the unit is valid. An invalid unit still provides
    /// the attributes that it names.
    pub fn link(
        root: Arc<Module>,
        finder: &ModuleFinder<'_>,
        sink: &mut Diagnostics,
    ) -> (Self, bool) {
        let mut unit = Self {
            files: vec![root],
            imports: Vec::new(),
            expanded_tokens: 0,
        };
        let mut is_valid = true;
        while let Some(module) = unit.files.get(unit.imports.len()).cloned() {
            let mut imports = BTreeMap::new();
            for Import { name, range } in &module.imports {
                let span = module.span(range);
                if unit.files.len() > MAX_IMPORTS
                    && unit
                        .files
                        .iter()
                        .all(|file| file.snippet.file.stem() != *name)
                {
                    sink.error(
                        &span,
                        format!("one module needs more libraries than the limit of {MAX_IMPORTS}"),
                    );
                    is_valid = false;
                    break;
                }
                let library = sink
                    .accept(finder.library_path(name, &span))
                    .and_then(|path| finder.load(&path, &span, sink));
                let Some(library) = library
                    .filter(|library| sink.accept(check_library(library, name, &span)).is_some())
                else {
                    is_valid = false;
                    continue;
                };
                let known = unit
                    .files
                    .iter()
                    .position(|file| Arc::ptr_eq(file, &library));
                imports.insert(name.clone(), known.unwrap_or(unit.files.len()));
                unit.files.extend(known.is_none().then_some(library));
            }
            is_valid &= module.is_valid;
            unit.imports.push(imports);
        }
        if is_valid {
            unit.check_imported_names(sink);
            let tokens = sink.accept(check_expansion(&unit));
            (is_valid, unit.expanded_tokens) = (tokens.is_some(), tokens.unwrap_or(0));
        }
        (unit, is_valid)
    }

    fn check_imported_names(&self, sink: &mut Diagnostics) {
        for (place, reference, span) in self.references(&self.places().collect()) {
            let Reference::Imported { library, name } = reference else {
                continue;
            };
            match self.imports[place.0]
                .get(library)
                .map(|file| &self.files[*file])
            {
                None => {
                    let error = Diagnostic::error(&span, format!("`{library}` is not imported"));
                    let imported = self.imports[place.0].keys().map(String::as_str);
                    sink.push(
                        error
                            .note(format!("add `import {library};` to this file"))
                            .suggest(library, imported),
                    );
                }
                Some(file) if file.find(name).is_none() => {
                    let offered = file
                        .declarations
                        .iter()
                        .filter(|d| d.kind.is_plain())
                        .map(|d| d.name.as_str());
                    sink.push(
                        Diagnostic::error(
                            &span,
                            format!("the library `{library}` has no `{name}`"),
                        )
                        .suggest(name, offered),
                    );
                }
                Some(_) => {}
            }
        }
    }

    pub fn root(&self) -> &Module {
        &self.files[0]
    }

    pub fn at(&self, (file, index): DeclarationId) -> &Declaration {
        &self.files[file].declarations[index]
    }

    pub fn name_span(&self, place: DeclarationId) -> Span {
        self.files[place.0].span(&self.at(place).name_range)
    }

    pub fn places(&self) -> impl Iterator<Item = DeclarationId> {
        self.files.iter().enumerate().flat_map(|(file, module)| {
            (0..module.declarations.len()).map(move |index| (file, index))
        })
    }

    pub fn references<'a>(
        &'a self,
        places: &BTreeSet<DeclarationId>,
    ) -> Vec<(DeclarationId, &'a Reference, Span)> {
        let of = |place: DeclarationId| {
            self.at(place)
                .references()
                .map(move |(r, range)| (place, r, self.files[place.0].span(range)))
        };
        places.iter().copied().flat_map(of).collect()
    }

    pub fn target(&self, file: usize, reference: &Reference) -> Option<DeclarationId> {
        let (file, name) = match reference {
            Reference::Own(name) => (file, name),
            Reference::Imported { library, name } => (*self.imports[file].get(library)?, name),
            _ => return None,
        };
        Some((file, self.files[file].find(name)?))
    }

    /// The declarations that the roots need, the roots included.
    pub fn reachable(
        &self,
        roots: impl IntoIterator<Item = DeclarationId>,
    ) -> BTreeSet<DeclarationId> {
        let mut pending: Vec<DeclarationId> = roots.into_iter().collect();
        let mut found = BTreeSet::new();
        while let Some(place) = pending.pop() {
            if found.insert(place) {
                pending.extend(
                    self.at(place)
                        .references()
                        .filter_map(|(reference, _)| self.target(place.0, reference)),
                );
            }
        }
        found
    }

    /// The declarations that are reachable from `main`.
    pub fn live(&self) -> BTreeSet<DeclarationId> {
        self.reachable(self.root().find("main").map(|index| (0, index)))
    }

    /// Writes the plain WGSL declarations among `places`.
    pub fn emit(&self, places: &BTreeSet<DeclarationId>, instance: &Instance<'_>, code: &mut Code) {
        for &place in places {
            let declaration = self.at(place);
            if let Some(shared) = instance.shared_structs.get(&place) {
                let shared = code.declare(shared);
                code.line(format!(
                    "alias {} = {shared};",
                    names::own(instance.number, place.0, &declaration.name)
                ));
            } else if declaration.kind.is_plain() || declaration.kind == Kind::Assertion {
                self.emit_pieces(place, instance, code);
            }
        }
    }

    pub fn emit_pieces(&self, place: DeclarationId, instance: &Instance<'_>, code: &mut Code) {
        let snippet = &self.files[place.0].snippet;
        for piece in &self.at(place).pieces {
            match piece {
                Piece::Copy(range) => code.copy(snippet, range),
                Piece::Insert(text, range) => code.splice(text, snippet, range),
                Piece::Reference(reference, range) => {
                    code.splice(&self.mangle(place.0, reference, instance), snippet, range)
                }
            }
        }
        code.line("");
    }

    /// What a reference in standard code means, if a user's declaration has taken its name.
    pub fn unshadowed(
        &self,
        file: usize,
        reference: &Reference,
        shadowed: &Shadowed,
    ) -> Option<Reference> {
        if shadowed.is_empty() {
            return None;
        }
        reference
            .to_builtin(shadowed)
            .filter(|_| has_standard_code(&self.files[file].snippet.file))
    }

    fn mangle(&self, file: usize, reference: &Reference, instance: &Instance<'_>) -> String {
        let builtin = self.unshadowed(file, reference, instance.shadowed);
        let reference = builtin.as_ref().unwrap_or(reference);
        let unit = instance.number;
        let call_if = |looks_like_a_value: bool| if looks_like_a_value { "()" } else { "" };
        match reference {
            Reference::Own(name) => names::own(unit, file, name),
            Reference::Imported { name, .. } => match self.target(file, reference) {
                Some((file, _)) => names::own(unit, file, name),
                None => format!("{PREFIX}missing_{name}"),
            },
            Reference::Input(name) => names::input(unit, name),
            Reference::Given(name) => instance.given.contains(name).to_string(),
            Reference::Attribute(Namespace::Chain, _) if instance.in_kernel => String::new(),
            Reference::Subscript(part, name) => subscript(*part, name, instance.in_kernel),
            Reference::Attribute(namespace, name) if instance.is_outer => {
                names::outer_attribute(*namespace, name)
            }
            Reference::Attribute(namespace, name) => names::attribute(*namespace, name),
            Reference::Reader { input, query } => names::reader(unit, input, query),
            Reference::Grid { input, query } => {
                names::grid(unit, input, query) + call_if(query.attribute().is_none())
            }
            Reference::Data { source, query } => {
                names::data(unit, source, query)
                    + call_if(matches!(
                        query,
                        DataQuery::Member(_, false) | DataQuery::Node(_)
                    ))
            }
            Reference::Assert(nth) if instance.in_kernel => names::assert(unit, file, *nth),
            Reference::Assert(_) => names::builtin("assert"),
            Reference::Emit(event) => names::emit(event),
            Reference::EmitAt => format!("({PREFIX}as_u32("),
            Reference::Builtin(function) => names::builtin(function.name),
            Reference::ResultOf(function) => names::result_of(unit, file, function),
            Reference::ExpressionResult => format!("{}(", instance.outcome),
            Reference::LoopGuard if instance.in_kernel => {
                format!(" if {}() {{ break; }}", names::builtin("out_of_budget"))
            }
            Reference::LoopGuard => String::new(),
            Reference::ChainCount => format!("{}u", instance.chains.links),
            Reference::ChainColumns => format!("{}u", instance.chains.columns),
            Reference::ChainIsTree => instance.chains.is_tree.to_string(),
        }
    }
}

/// While a module is checked, `Chain` has an array for each attribute. In a kernel it has a getter
/// and a setter.
fn subscript(part: Subscript, name: &str, in_kernel: bool) -> String {
    if !in_kernel {
        return ["[", "]", "[", "]", ";"][part as usize].into();
    }
    let (getter, setter) = (
        names::attribute(Namespace::Chain, name),
        names::chain_setter(name),
    );
    match part {
        Subscript::OpenRead => format!("{getter}({PREFIX}as_u32("),
        Subscript::CloseRead => "))".into(),
        Subscript::OpenWrite => format!("{{ let {PREFIX}at = {PREFIX}as_u32("),
        Subscript::CloseWrite => {
            format!("); var {PREFIX}the_{name} = {getter}({PREFIX}at); {PREFIX}the_{name}")
        }
        Subscript::EndWrite => format!("; {setter}({PREFIX}at, {PREFIX}the_{name}); }}"),
    }
}

fn check_library(library: &Module, name: &str, imported_at: &Span) -> Result<(), Diagnostic> {
    if let Some(main) = library.main() {
        let error = Diagnostic::error(
            imported_at,
            format!("`{name}` is a module, not a library, so it cannot be imported"),
        );
        return Err(error.related(&library.span(&main.name_range), "a library has no `main`"));
    }
    match library.declarations.iter().find(|d| d.kind.is_input()) {
        Some(input) => {
            let error = Diagnostic::error(
                &library.span(&input.name_range),
                "a library cannot have inputs",
            );
            Err(error.note("make it a parameter of the functions that need it"))
        }
        None => Ok(()),
    }
}
