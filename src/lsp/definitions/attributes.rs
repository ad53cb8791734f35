//! The attributes and events that code can use where it stands.

use std::sync::Arc;

use super::files::definition;
use super::{Context, Definition, Kind};
use crate::compile::{AttributeTable, Checked, Domain, Events, Scope};
use crate::lsp::declarations::{Declared, comment_above};
use crate::lsp::documents::real_path;
use crate::lsp::names::Name;
use crate::lsp::workspace::{is_wgsl, stacks};
use crate::module::{BuiltinValue, ENGINE, Namespace, SURFACE};
use crate::program::is_hidden;
use crate::source::{SourceFile, Vfs};

/// The namespace into which another's attributes are declared.
pub fn owner(namespace: Namespace) -> Namespace {
    match namespace {
        Namespace::Parent | Namespace::Child | Namespace::Chain | Namespace::Event => {
            Namespace::Particle
        }
        other => other,
    }
}

fn all_tables(checked: &Checked, namespace: Namespace) -> Vec<&AttributeTable> {
    let symbols = &checked.symbols;
    match owner(namespace) {
        Namespace::System => vec![&symbols.system],
        Namespace::Emitter => symbols.emitters.iter().map(|own| &own.emitter).collect(),
        Namespace::Cell => symbols
            .grids
            .iter()
            .flatten()
            .map(|grid| &grid.cells)
            .collect(),
        _ => symbols.emitters.iter().map(|own| &own.particle).collect(),
    }
}

impl<'a> Context<'a> {
    /// The scopes in which the code around a name runs. It is empty if that is not known.
    pub(super) fn scopes(&self, name: &Name) -> Vec<Scope<'a>> {
        if is_wgsl(&self.file.path) {
            let real = real_path(&self.file.path);
            let scopes = self.scenes.iter().flat_map(|scene| {
                scene
                    .stacks_with(&real)
                    .filter_map(|stack| Some(stack.scope(&scene.checked.as_ref()?.symbols)))
            });
            return scopes.collect();
        }
        self.checked()
            .filter_map(|checked| self.scope_in_scene(name, checked))
            .collect()
    }

    fn scope_in_scene(&self, name: &Name, checked: &'a Checked) -> Option<Scope<'a>> {
        let (tree, symbols) = (&self.tree, &checked.symbols);
        let table = name.table?;
        let keys = Vec::from_iter(tree.ancestors(table).map(|id| tree.tables[id].key));
        if keys.contains(&"system") || keys.contains(&"collider") {
            return Some(Scope::system(symbols));
        }
        let emitter = self.emitter_around(name, checked)?;
        let scope = |domain| Scope {
            symbols,
            domain,
            emitter: Some(emitter),
            events: Events::None,
        };
        if keys.contains(&"renderer") {
            return Some(scope(if keys.contains(&"material") {
                Domain::Material
            } else {
                Domain::Property
            }));
        }
        // A stage or a handler is found by its name, and a main stack by its key.
        let part = tree
            .ancestors(table)
            .find(|id| matches!(tree.tables[*id].key, "stage" | "on_event"));
        let part_name = part.and_then(|part| {
            let unnamed = || Some(format!("on_{}", tree.value(part, "event")?.text));
            tree.value(part, "name")
                .map(|name| name.text.to_owned())
                .or_else(unnamed)
        });
        let mut own = stacks(checked).filter(|stack| stack.emitter == Some(emitter));
        let stack = own.find(|stack| {
            part_name
                .as_ref()
                .map_or(keys.contains(&stack.name.as_str()), |name| {
                    stack.name == *name
                })
        });
        match stack.map(|stack| stack.scope(symbols)) {
            Some(of_part) if part.is_some() && !keys.contains(&"modules") => Some(Scope {
                domain: Domain::Emitter,
                ..of_part
            }),
            None if part.is_none() && !keys.contains(&"override") => Some(scope(Domain::Emitter)),
            found => found,
        }
    }

    /// The declarations of the code itself and of its libraries. Without a scene, those of the
    /// project's other modules too. `check` cannot read them from a broken file.
    fn declared_nearby(
        &self,
        name: &Name,
        is_wanted: impl Fn(&Declared) -> bool,
    ) -> Vec<Definition> {
        let imports = name
            .declarations
            .iter()
            .filter(|declared| declared.keyword == "import");
        let mut files: Vec<Arc<SourceFile>> = imports
            .filter_map(|import| self.library_file(&import.name))
            .collect();
        if self.checked().all(|checked| checked.emitters.is_empty()) {
            files.extend(
                self.finder
                    .user_modules()
                    .iter()
                    .filter_map(|path| self.finder.vfs.text(path).ok()),
            );
        }
        let own = name
            .declarations
            .iter()
            .filter(|declared| is_wanted(declared))
            .map(|declared| definition(declared, self.file));
        own.chain(
            files
                .iter()
                .flat_map(|file| self.definitions_in(file, &is_wanted)),
        )
        .collect()
    }

    /// With `is_anywhere`, they are those of every emitter, and not only of the code's own.
    pub(super) fn attributes(
        &self,
        name: &Name,
        namespace: Namespace,
        is_anywhere: bool,
    ) -> Vec<Definition> {
        let fixed = |name: &str, ty: &dyn std::fmt::Display, doc: &str| {
            Definition::new(name, Kind::Field, format!("{namespace}.{name}: {ty}"), doc)
        };
        let of_engine = |values: &[BuiltinValue]| {
            values
                .iter()
                .map(|value| fixed(value.name, &value.ty, value.doc))
                .collect()
        };
        match namespace {
            Namespace::Engine => return of_engine(&ENGINE),
            Namespace::Surface => return of_engine(&SURFACE),
            Namespace::User => return self.entries("user"),
            _ => {}
        }
        let scopes = if is_anywhere {
            Vec::new()
        } else {
            self.scopes(name)
        };
        let mut tables = Vec::from_iter(scopes.iter().filter_map(|scope| scope.table(namespace)));
        if tables.is_empty() {
            tables.extend(
                self.checked()
                    .flat_map(|checked| all_tables(checked, namespace)),
            );
        }
        let attributes = || {
            tables
                .iter()
                .flat_map(|table| &table.attributes)
                .filter(|attribute| !is_hidden(&attribute.name))
        };
        let is_of_namespace =
            |declared: &Declared| Namespace::of_space(&declared.space) == Some(owner(namespace));

        let mut all = self.declared_nearby(name, is_of_namespace);
        all.extend(attributes().filter_map(|attribute| {
            let place = attribute.declared_at.clone()?;
            Some(
                fixed(
                    &attribute.name,
                    &attribute.ty,
                    &comment_above(&place, "///"),
                )
                .at(place),
            )
        }));
        let builtins = self
            .finder
            .vfs
            .text(&Vfs::standard_path("shaders/modules/builtins.wgsl"));
        all.extend(builtins.iter().flat_map(|file| {
            let applies = |declared: &Declared| {
                tables.is_empty() || attributes().any(|attribute| attribute.name == declared.name)
            };
            self.definitions_in(file, |declared| {
                is_of_namespace(declared) && applies(declared)
            })
        }));
        let broken = tables.iter().flat_map(|table| &table.broken);
        all.extend(
            broken
                .map(|name| Definition::new(name, Kind::Field, format!("{namespace}.{name}"), "")),
        );
        all.extend(match namespace {
            Namespace::Parent | Namespace::Child => {
                Some(fixed("exists", &"bool", "False past the end of the chain."))
            }
            Namespace::Event => Some(fixed(
                "index",
                &"u32",
                "Numbers the particles, or chains, that are spawned for one event.",
            )),
            _ => None,
        });
        // One declaration may have the description for all.
        for index in 0..all.len() {
            let described = all[index..]
                .iter()
                .find(|other| other.name == all[index].name && !other.doc.is_empty());
            all[index].doc = described.map(|other| other.doc.clone()).unwrap_or_default();
            all[index].kind = Kind::Field;
        }
        all
    }

    pub(super) fn events(&self, name: &Name) -> Vec<Definition> {
        let is_event = |declared: &Declared| declared.space == "event";
        let mut all = self.declared_nearby(name, is_event);
        let calls = self
            .checked()
            .flat_map(stacks)
            .flat_map(|stack| &stack.items)
            .map(|item| &item.call);
        let files = calls
            .flat_map(|call| &call.linked.unit.files)
            .map(|module| &module.snippet.file);
        all.extend(
            files
                .filter(|file| is_wgsl(&file.path))
                .flat_map(|file| self.definitions_in(file, is_event)),
        );
        // Those that code in the scene declares.
        let inline = self
            .names()
            .into_iter()
            .filter(|other| other.is_declaration && other.set == name.set);
        all.extend(inline.map(|other| {
            Definition::new(self.text_of(&other), Kind::Event, "", "")
                .at(self.file.span(other.range))
        }));
        if name.key == "event" {
            let of_engine = [
                ("birth", "The engine raises it for each new particle."),
                (
                    "death",
                    "The engine raises it for each particle that it removes.",
                ),
            ];
            all.extend(of_engine.map(|(name, doc)| Definition::new(name, Kind::Event, "", doc)));
        }
        all
    }
}
