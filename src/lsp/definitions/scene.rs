//! The keys of a scene, and the things that a scene names.

use std::sync::Arc;

use serde_json::Value;

use super::files::definition;
use super::{Context, Definition, Kind};
use crate::compile::Checked;
use crate::lsp::declarations::comment_above;
use crate::lsp::names::{Name, emitter_tables, module_of};
use crate::lsp::toml_tree::{ROOT, TableId, Tree, Word};

use crate::scene::{EmitterId, keys_of_table};
use crate::source::{SourceFile, Span};

fn choice(value: &Value) -> Option<Definition> {
    Some(Definition::new(value.as_str()?, Kind::EnumMember, "", ""))
}

pub fn choices(schema: &Value) -> Vec<Definition> {
    schema["enum"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(choice)
        .collect()
}

pub fn kinds(table: &str) -> Vec<Definition> {
    keys_of_table(table, None)
        .into_iter()
        .filter_map(|(_, schema)| choice(&schema["const"]))
        .collect()
}

/// What a key takes, in a few words.
fn type_of(schema: &Value) -> String {
    let listed = |all: &[Value]| Vec::from_iter(all.iter().filter_map(Value::as_str)).join(" | ");
    match (&schema["enum"], &schema["type"], schema["$ref"].as_str()) {
        (Value::Array(all), ..) | (_, Value::Array(all), _) => listed(all),
        (_, Value::String(ty), _) => ty.clone(),
        (.., Some("#/definitions/input")) => "value | range | curve | expression".into(),
        (.., Some(_)) => "table".into(),
        _ => "string".into(),
    }
}

fn named(word: &Word<'_>, file: &Arc<SourceFile>, kind: Kind, signature: String) -> Definition {
    let place = file.span(word.range());
    Definition::new(word.text, kind, signature, comment_about(&place)).at(place)
}

/// The comment at the end of a key's line, or else the one above it.
fn comment_about(key: &Span) -> String {
    let line = &key.file.text[key.line_range()];
    let mut tokens = toml_parser::Source::new(line).lex();
    match tokens.find(|token| token.kind() == toml_parser::lexer::TokenKind::Comment) {
        Some(comment) => line[comment.span().start() + 1..].trim().into(),
        None => comment_above(key, "#"),
    }
}

impl Context<'_> {
    /// Collects from this file if it is TOML, and from the other scenes that use it.
    fn in_scenes(
        &self,
        find: impl Fn(&Tree<'_>, &Arc<SourceFile>) -> Vec<Definition>,
    ) -> Vec<Definition> {
        let mut all = find(&self.tree, self.file);
        for file in self
            .checked()
            .map(|checked| &checked.scene.file)
            .filter(|file| file.path != self.file.path)
        {
            all.extend(find(&Tree::parse(&file.text), file));
        }
        all
    }

    /// The entries of `[user]` or of `[data]`.
    pub(super) fn entries(&self, table: &str) -> Vec<Definition> {
        let signature = |name: &str| {
            let ty = self
                .checked()
                .find_map(|checked| Some(checked.symbols.user.get(name)?.ty.to_string()));
            let (namespace, ty) = match table {
                "user" => ("User", ty),
                _ => (
                    "Data",
                    self.data_named(name).map(|data| data.kind.name.into()),
                ),
            };
            format!(
                "{namespace}.{name}{}",
                ty.map(|ty| format!(": {ty}")).unwrap_or_default()
            )
        };
        self.in_scenes(|tree, file| {
            let keys = tree
                .children(ROOT, table)
                .flat_map(|entries| tree.keys(entries));
            keys.map(|key| named(key, file, Kind::Field, signature(key.text)))
                .collect()
        })
    }

    pub(super) fn emitters(&self) -> Vec<Definition> {
        self.in_scenes(|tree, file| {
            let names = emitter_tables(tree)
                .into_iter()
                .filter_map(|emitter| tree.value(emitter, "name"));
            names
                .map(|name| named(name, file, Kind::Class, format!("emitter {}", name.text)))
                .collect()
        })
    }

    pub(super) fn grids(&self) -> Vec<Definition> {
        let emitters = self.checked().flat_map(|checked| &checked.scene.emitters);
        let grids = emitters.flat_map(|emitter| {
            emitter.grids.iter().flat_map(|grid| {
                let (bare, cells) = (&grid.name.value, grid.shape.resolution);
                let signature = format!("grid of {} x {} x {} cells", cells.x, cells.y, cells.z);
                [bare.clone(), format!("{}/{bare}", emitter.name.value)].map(|name| {
                    Definition::new(&name, Kind::Class, &signature, "")
                        .at(emitter.relocation.apply(&grid.name.span))
                })
            })
        });
        grids.collect()
    }

    /// The emitter in whose table a name stands.
    pub(super) fn emitter_around(&self, name: &Name, checked: &Checked) -> Option<EmitterId> {
        let tables = emitter_tables(&self.tree);
        let table = self
            .tree
            .ancestors(name.table?)
            .find(|table| tables.contains(table))?;
        let own_name = self.tree.value(table, "name").map(|name| name.text);
        checked.scene.emitters.position(|emitter| match table {
            ROOT => checked.scene.is_lone_emitter,
            _ => Some(emitter.name.value.as_str()) == own_name,
        })
    }

    /// The items of the stacks that pass the test, inherited ones too.
    fn items(&self, name: &Name, is_wanted: impl Fn(&str) -> bool) -> Vec<Definition> {
        let emitters = self.checked().filter_map(|checked| {
            Some(&checked.scene.emitters[self.emitter_around(name, checked)?])
        });
        let mut all = Vec::new();
        for emitter in emitters {
            for (_, stack, items) in emitter.stacks().filter(|(_, stack, _)| is_wanted(stack)) {
                all.extend(items.iter().map(|item| {
                    let signature = format!("{}/{stack}/{}", emitter.name.value, item.name);
                    Definition::new(&item.name, Kind::Reference, signature, "")
                        .at(emitter.relocation.apply(&item.span))
                }));
            }
        }
        all
    }

    /// The stages, handlers, grids and renderers too.
    pub(super) fn inherited(&self, name: &Name) -> Vec<Definition> {
        let mut all = self.items(name, |_| true);
        for emitter in self.checked().filter_map(|checked| {
            Some(&checked.scene.emitters[self.emitter_around(name, checked)?])
        }) {
            let stages = emitter.stages.iter().map(|stage| &stage.name);
            let parts = stages
                .chain(emitter.handlers.iter().map(|handler| &handler.name))
                .chain(emitter.grids.iter().map(|grid| &grid.name));
            all.extend(parts.map(|part| {
                Definition::new(&part.value, Kind::Reference, "", "")
                    .at(emitter.relocation.apply(&part.span))
            }));
            all.extend(
                emitter
                    .renderers
                    .iter()
                    .map(|renderer| Definition::new(&renderer.name, Kind::Reference, "", "")),
            );
        }
        all
    }

    pub(super) fn siblings(&self, name: &Name, key: &str) -> Vec<Definition> {
        let (tree, Some(own)) = (&self.tree, name.table) else {
            return Vec::new();
        };
        let parent = tree.tables[own].parent.unwrap_or(ROOT);
        let written = tree.children(parent, key).filter(|sibling| *sibling != own);
        let written = written.filter_map(|sibling| {
            tree.value(sibling, "name")
                .or(tree.value(sibling, "module"))
        });
        let stack = tree
            .value(parent, "name")
            .filter(|_| key == "modules")
            .map_or(key, |name| name.text);
        let mut all = Vec::from_iter(
            written.map(|word| named(word, self.file, Kind::Reference, String::new())),
        );
        all.extend(self.items(name, |other| other == stack));
        all
    }

    /// The inputs of the module that an item names, or of the code that it has in its place.
    fn inputs(&self, item: TableId) -> Vec<Definition> {
        if let Some(file) = module_of(&self.tree, item).and_then(|module| self.module_file(module))
        {
            return self.definitions_in(&file, |declared| declared.space == "input");
        }
        let in_code = self
            .names()
            .into_iter()
            .find(|name| name.table == Some(item) && name.key == "wgsl");
        let declarations = in_code.iter().flat_map(|name| name.declarations.iter());
        declarations
            .filter(|declared| declared.space == "input")
            .map(|declared| definition(declared, self.file))
            .collect()
    }

    pub(super) fn keys(&self, name: &Name, table: &str, kind: Option<&str>) -> Vec<Definition> {
        let item = name.table.filter(|_| table == "item");
        let mut all = item.map_or_else(Vec::new, |item| self.inputs(item));
        all.extend(keys_of_table(table, kind).into_iter().map(|(key, schema)| {
            let signature = format!("{key}: {}", type_of(schema));
            Definition::new(
                key,
                Kind::Property,
                signature,
                schema["description"].as_str().unwrap_or(""),
            )
        }));
        // A table has each key once, but a header can repeat one.
        let is_given = |key: &str| {
            let mut others = name
                .table
                .into_iter()
                .flat_map(|table| self.tree.keys(table));
            others.any(|other| other.text == key && other.start != name.range.start)
        };
        all.retain(|key| !name.lacks_value || !is_given(&key.name));
        all
    }
}
