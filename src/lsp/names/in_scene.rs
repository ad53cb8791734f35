//! The names in a scene: its keys, the values that name something, and the names in its WGSL.

use serde_json::Value;

use super::{Name, Set, in_code};
use crate::lsp::toml_tree::{ROOT, TableId, Tree, Word};
use crate::module::{Handle, Namespace};
use crate::scene::{ITEM_KEYS, is_lone_emitter, keys_of_table};

/// What a table's keys are.
#[derive(Clone, Copy, PartialEq)]
enum Shape {
    /// Those of a definition in the schema.
    Known(&'static str),
    /// Names that the user chooses. Each holds a table of this definition.
    Entries(&'static str),
    Unknown,
}

pub fn emitter_tables(tree: &Tree<'_>) -> Vec<TableId> {
    match is_lone_emitter(|key| tree.keys(ROOT).any(|word| word.text == key)) {
        true => vec![ROOT],
        false => tree.children(ROOT, "emitter").collect(),
    }
}

/// The module of a stack item. In an `override`, the item's name is taken for its module's.
pub fn module_of<'a>(tree: &Tree<'a>, item: TableId) -> Option<&'a str> {
    let is_override = tree.tables[item]
        .parent
        .is_some_and(|parent| tree.tables[parent].key == "override");
    let named = tree.value(item, "module").map(|module| module.text);
    named.or(tree.tables[item]
        .key
        .rsplit('/')
        .next()
        .filter(|_| is_override))
}

/// The definition in the schema that a key's tables have.
fn definition_of(schema: &'static Value) -> Option<&'static str> {
    let own = schema["$ref"]
        .as_str()
        .and_then(|path| path.rsplit('/').next());
    let mut nested = schema
        .get("items")
        .into_iter()
        .chain(schema["anyOf"].as_array().into_iter().flatten());
    own.or_else(|| nested.find_map(definition_of))
}

fn schema_of(table: &str, kind: Option<&str>, key: &str) -> Option<&'static Value> {
    let found = keys_of_table(table, kind)
        .into_iter()
        .find(|(name, _)| *name == key);
    found.map(|(_, schema)| schema)
}

struct Scene<'a> {
    text: &'a str,
    tree: &'a Tree<'a>,
    shapes: index_vec::IndexVec<TableId, Shape>,
    input_type: &'a dyn Fn(&str, &str) -> Option<String>,
}

pub fn names(
    text: &str,
    tree: &Tree<'_>,
    input_type: &dyn Fn(&str, &str) -> Option<String>,
) -> Vec<Name> {
    let top = if emitter_tables(tree) == [ROOT] {
        "emitter"
    } else {
        ""
    };
    let mut scene = Scene {
        text,
        tree,
        shapes: index_vec::index_vec![Shape::Known(top)],
        input_type,
    };
    // A table comes after the one that holds it.
    for (parent, key) in tree
        .tables
        .iter()
        .filter_map(|table| Some((table.parent?, table.key)))
    {
        scene.shapes.push(scene.shape_under(parent, key));
    }
    let names = tree.words.iter().flat_map(|word| {
        let names = match word.value_of {
            Some(key) => scene.in_value(word, key),
            None => Vec::from_iter(scene.key(word)),
        };
        let (table, key) = (Some(word.table), word.value_of.unwrap_or(""));
        names.into_iter().map(move |name| Name {
            table,
            key: key.into(),
            ..name
        })
    });
    names.collect()
}

impl Scene<'_> {
    /// The `type` of a renderer, or the `shape` of a collider.
    fn kind(&self, table: TableId) -> Option<&str> {
        let key = match self.shapes[table] {
            Shape::Known("renderer") => "type",
            Shape::Known("collider") => "shape",
            _ => return None,
        };
        Some(self.tree.value(table, key)?.text)
    }

    fn shape_under(&self, parent: TableId, key: &str) -> Shape {
        match self.shapes[parent] {
            Shape::Entries("override") => Shape::Known("item"),
            Shape::Entries(definition) => Shape::Known(definition),
            Shape::Known("item" | "effect_user") => Shape::Known("input"),
            Shape::Known("effect_on_event") if key == "user" => Shape::Known("effect_user"),
            Shape::Known(table) => match (key, schema_of(table, None, key).and_then(definition_of))
            {
                ("override", Some(_)) => Shape::Entries("override"),
                (_, Some(definition @ ("user" | "data"))) => Shape::Entries(definition),
                (_, Some(definition)) => Shape::Known(definition),
                (_, None) => Shape::Unknown,
            },
            Shape::Unknown => Shape::Unknown,
        }
    }

    fn key(&self, word: &Word<'_>) -> Option<Name> {
        let set = match self.shapes[word.table] {
            Shape::Entries("user") => Set::Attributes(Namespace::User),
            Shape::Entries("data") => Set::Data,
            Shape::Entries(_) => Set::Inherited,
            Shape::Known(table) => Set::Keys {
                table,
                kind: self.kind(word.table).map(String::from),
            },
            Shape::Unknown => return None,
        };
        let rest = self.text[word.range().end..].trim_start_matches([' ', '\t']);
        Some(Name {
            is_declaration: matches!(set, Set::Attributes(_) | Set::Data),
            lacks_value: !word.is_in_header
                && word.quotes.is_empty()
                && !rest.starts_with(['=', '.']),
            ..Name::new(word.range(), set)
        })
    }

    fn in_value(&self, word: &Word<'_>, key: &str) -> Vec<Name> {
        let Shape::Known(table) = self.shapes[word.table] else {
            return Vec::new();
        };
        let schema = schema_of(
            table,
            self.kind(word.table)
                .filter(|_| !matches!(key, "type" | "shape")),
            key,
        );
        let whole = |set: Set| vec![Name::new(word.range(), set)];
        let is_input = table == "item" && !ITEM_KEYS.contains(&key);
        let input_type =
            || (self.input_type)(module_of(self.tree, word.table)?, key).filter(|_| is_input);
        if word.quotes.is_empty() {
            let is_flag = schema.is_some_and(|schema| {
                schema["type"] == "boolean" || schema["type"][0] == "boolean"
            });
            let is_number = !word.text.starts_with(char::is_alphabetic);
            let is_flag = !is_number && (is_flag || input_type().is_some_and(|ty| ty == "bool"));
            return if is_flag {
                whole(Set::Flags)
            } else {
                Vec::new()
            };
        }
        match (table, key) {
            ("item", "module") | ("renderer", "material") => whole(Set::Modules),
            ("item" | "stage", "before" | "after") => {
                whole(Set::Siblings(self.tree.tables[word.table].key.into()))
            }
            ("emitter", "name") => vec![Name {
                is_declaration: true,
                ..Name::new(word.range(), Set::Emitters)
            }],
            ("grid", "name") => vec![Name {
                is_declaration: true,
                ..Name::new(word.range(), Set::Grids)
            }],
            ("emitter", "from") => whole(Set::Templates),
            ("effect", "from") => whole(Set::Scenes),
            ("on_event" | "effect_on_event", "source") => whole(Set::Emitters),
            ("on_event" | "effect_on_event", "event") => whole(Set::Events),
            ("stage", "over") => whole(Set::Domains),
            ("renderer", "grid") => whole(Set::Grids),
            ("renderer", "type") | ("collider", "shape") => whole(Set::Kinds(table)),
            ("overlay", "color" | "arrows" | "labels") if !word.text.contains('.') => {
                whole(Set::AttributesAnywhere(Namespace::Particle))
            }
            ("input" | "user", "curve") if word.is_in_array && !word.text.starts_with('#') => {
                schema_of(table, None, "interpolation")
                    .map_or_else(Vec::new, |choices| whole(Set::Choices(choices)))
            }
            _ if let Some(choices) = schema.filter(|schema| schema.get("enum").is_some()) => {
                whole(Set::Choices(choices))
            }
            _ if is_input => {
                match input_type().and_then(|ty| Handle::all().find(|handle| handle.name() == ty)) {
                    Some(Handle::Reader) => whole(Set::Emitters),
                    Some(Handle::Grid) => whole(Set::Grids),
                    Some(Handle::Data(_)) if !word.text.starts_with("Data.") => whole(Set::Data),
                    _ => self.in_code(word),
                }
            }
            ("effect_user", _)
            | (_, "wgsl" | "at" | "start" | "stop" | "duration" | "loop_delay")
            | ("overlay", "filter" | "color" | "arrows" | "labels") => self.in_code(word),
            _ if schema.and_then(definition_of) == Some("input") => self.in_code(word),
            _ => Vec::new(),
        }
    }

    fn in_code(&self, word: &Word<'_>) -> Vec<Name> {
        if word.text.starts_with('#') {
            return Vec::new();
        }
        // Each escape is replaced by text of its own length, so offsets stay those of the file.
        let escapes = [
            ("\\\\", "  "),
            ("\\n", " \n"),
            ("\\t", "  "),
            ("\\\"", " \""),
        ];
        let escapes = escapes.iter().filter(|_| word.quotes.starts_with('"'));
        let code = escapes.fold(word.text.to_owned(), |code, (escape, plain)| {
            code.replace(escape, plain)
        });
        in_code::names(self.text, &code, word.start)
    }
}
