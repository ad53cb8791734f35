//! A JSON Schema of the scene format, made by watching the reader read.
//!
//! It is given a scene with one of every table. Each table notes the keys that the reader asks it for, and each value the type
//! that it is asked to be. So the schema cannot fall behind the reader.

use std::cell::RefCell;
use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use super::{collider, read, renderer};
use crate::source::{Diagnostics, SourceFile, Vfs};

pub type Keys = Map<String, Value>;

#[derive(Default)]
struct Notes {
    /// What the value that is being read has been asked to be.
    asked: Vec<Value>,
    /// By the key that holds them, and then by the `type` or `shape` if they have one.
    tables: BTreeMap<String, BTreeMap<String, Keys>>,
}

thread_local! {
    static NOTES: RefCell<Option<Notes>> = const { RefCell::new(None) };
}

/// Notes that a value may be this.
pub fn note(schema: impl FnOnce() -> Value) {
    NOTES.with_borrow_mut(|notes| notes.iter_mut().next().map(|notes| notes.asked.push(schema())));
}

/// The schema of what `read` accepts, unless no schema is being made.
pub fn asked_by(read: impl FnOnce()) -> Option<Value> {
    NOTES.with_borrow_mut(|notes| notes.as_mut().map(|notes| notes.asked.clear()))?;
    read();
    let mut asked = NOTES.with_borrow_mut(|notes| notes.as_mut().map(|notes| std::mem::take(&mut notes.asked)))?;
    // What is asked after the first is that one's own means, such as a number on the way to a whole number.
    asked.truncate(1);
    Some(asked.pop().unwrap_or(json!({})))
}

pub fn note_table(key: &str, keys: Keys) {
    NOTES.with_borrow_mut(|notes| {
        let Some(notes) = notes else { return };
        let variant = keys.values().find_map(|schema| schema["const"].as_str()).unwrap_or("").into();
        notes.tables.entry(key.into()).or_default().entry(variant).or_default().extend(keys);
    });
}

pub fn reference(name: &str) -> Value {
    json!({"$ref": format!("#/definitions/{name}")})
}

fn one_of_everything() -> String {
    let renderers = renderer::KINDS.map(|(name, _)| format!("{{ type = '{name}' }}")).join(", ");
    let colliders = collider::SHAPES.map(|(name, _)| format!("{{ shape = '{name}' }}")).join(", ");
    let stack = "[{ module = 'a', input = { curve = [] } }]";
    format!(
        "camera = {{}}\nimage = {{}}\nsun = {{}}\nsky = {{}}\nground = {{}}\nsystem = {{}}\noverlay = {{ distance = {{}} }}
        user = {{ value = {{}}, track = {{ curve = [] }} }}\ndata = {{ file = {{}}, open = {{ columns = {{}} }} }}
        collider = [{colliders}, {{ shape = 'wgsl', file = '' }}]
        [[emitter]]\nparticle_update = {stack}\nstage = [{{}}]\non_event = [{{}}]\ngrid = [{{}}]\nrenderer = [{renderers}]"
    )
}

/// For a scene, or for a file with one emitter's keys. `modules` are offered as completions.
pub fn schema(is_emitter: bool, modules: &[String]) -> Value {
    NOTES.set(Some(Notes::default()));
    read::read(
        &SourceFile::new("scene.toml".into(), &one_of_everything(), false),
        &mut Vfs::default(),
        &mut Diagnostics::default(),
    );
    let mut tables = NOTES.take().unwrap_or_default().tables;
    let mut keys_of = |names: &[&str]| -> Keys {
        names.iter().filter_map(|name| tables.remove(*name)).flat_map(BTreeMap::into_values).flatten().collect()
    };
    let closed = |keys: Keys| json!({"type": "object", "properties": keys, "additionalProperties": false});
    let open = |values: Value| json!({"type": "object", "additionalProperties": values});
    let mut item = keys_of(&["particle_update"]);
    item.insert("module".into(), json!({"anyOf": [{"enum": modules}, {"type": "string"}]}));
    let plain = json!({"type": ["number", "boolean", "string", "array"]});
    let mut definitions = Keys::from_iter([
        ("item".into(), json!({"type": "object", "properties": item, "additionalProperties": reference("input")})),
        (
            "input".into(),
            json!({"anyOf": [plain, closed(keys_of(&["input"])), {"type": "object", "not": {"required": ["curve"]}}]}),
        ),
        ("user".into(), open(json!({"anyOf": [plain, closed(keys_of(&["value", "track"]))]}))),
        ("data".into(), open(json!({"anyOf": [{"type": "string"}, closed(keys_of(&["file", "open"]))]}))),
        ("columns".into(), open(json!({"type": "integer", "minimum": 1, "maximum": 4}))),
        ("override".into(), open(json!({"type": "object"}))),
    ]);
    let top = keys_of(&[""]);
    let mut root =
        tables.get("emitter").and_then(|variants| variants.get("")).filter(|_| is_emitter).unwrap_or(&top).clone();
    root.extend(top.into_iter().filter(|(key, _)| key == "format"));
    for (key, variants) in tables {
        let kinds: Vec<Value> = variants.into_values().map(closed).collect();
        definitions
            .entry(key)
            .or_insert_with(|| if let [only] = &kinds[..] { only.clone() } else { json!({"anyOf": kinds}) });
    }
    let mut schema = json!({"$schema": "http://json-schema.org/draft-07/schema#", "title": if is_emitter { "Plunge emitter" } else { "Plunge scene" }});
    schema.as_object_mut().into_iter().zip(closed(root).as_object_mut()).for_each(|(schema, root)| schema.append(root));
    schema["definitions"] = definitions.into();
    schema
}
