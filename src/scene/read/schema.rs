//! A JSON Schema of the scene format, derived from the reader. The reader is given a scene with one
//! of every table, and `notes` records the keys and types that it asks for. So the schema cannot
//! differ from the reader.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde_json::{Value, json};

use super::notes::{self, Keys, reference};
use super::renderers::RENDERERS;
use crate::scene::model::SHAPES;
use crate::source::{Diagnostics, Memo, Vfs};

fn one_of_everything() -> String {
    let renderers = RENDERERS
        .map(|definition| format!("{{ type = '{}' }}", definition.kind.name))
        .join(", ");
    let colliders = SHAPES
        .map(|(name, _)| format!("{{ shape = '{name}' }}"))
        .join(", ");
    let stack = "[{ module = 'a', input = { curve = [] }, range = { random = [] } }]";
    format!(
        "camera = {{}}\nimage = {{}}\nsun = {{}}\nsky = {{}}\nground = {{}}\nsystem = {{}}\noverlay = {{ distance = {{}} }}
        user = {{ value = {{}}, track = {{ curve = [] }} }}\ndata = {{ file = {{}}, open = {{ columns = {{}} }} }}
        collider = [{colliders}, {{ shape = 'wgsl', file = '' }}]
        effect = [{{ instances = [{{}}], on_event = [{{}}] }}]
        [[emitter]]\nparticle_update = {stack}\nstage = [{{}}]\non_event = [{{}}]\ngrid = [{{}}]\nrenderer = [{renderers}]"
    )
}

fn add_descriptions(tables: &mut BTreeMap<String, BTreeMap<String, Keys>>) {
    let docs: toml::Table = include_str!("key_docs.toml").parse().unwrap_or_default();
    for (holder, variants) in tables {
        // These are the keys that hold such a table in `one_of_everything`.
        let table = match holder.as_str() {
            "" => "scene",
            "particle_update" => "item",
            "range" => "input",
            "value" | "track" => "user",
            "file" | "open" => "data",
            other => other,
        };
        for (key, schema) in variants.values_mut().flatten() {
            if let Some(doc) = docs.get(table).and_then(|table| table.get(key)?.as_str()) {
                schema["description"] = doc.into();
            }
        }
    }
}

/// The keys of a table, each with its schema. `table` is a definition's name, or empty for the top
/// level. Of several kinds, those are left out whose `type` or `shape` is not `kind`.
pub fn keys_of_table(table: &str, kind: Option<&str>) -> Vec<(&'static str, &'static Value)> {
    static SCHEMA: LazyLock<Value> = LazyLock::new(|| schema(false, &[]));
    let definition = if table.is_empty() {
        &*SCHEMA
    } else {
        &SCHEMA["definitions"][table]
    };
    let definition = Some(&definition["additionalProperties"])
        .filter(|open| open.get("anyOf").is_some())
        .unwrap_or(definition);
    let variants = definition["anyOf"]
        .as_array()
        .map_or(std::slice::from_ref(definition), Vec::as_slice);
    let is_other_kind = |schema: &Value| {
        schema["const"]
            .as_str()
            .zip(kind)
            .is_some_and(|(own, kind)| own != kind)
    };
    let tables = variants
        .iter()
        .filter_map(|variant| variant["properties"].as_object());
    let keys = tables
        .filter(|keys| !keys.values().any(is_other_kind))
        .flatten();
    keys.map(|(key, schema)| (key.as_str(), schema)).collect()
}

/// For a scene, or for a file with one emitter's keys. `modules` are offered as completions.
pub fn schema(is_emitter: bool, modules: &[String]) -> Value {
    let path = std::path::Path::new("scene.toml");
    let vfs = Vfs::in_memory().with_file(path, one_of_everything());
    let mut tables = notes::record(|| {
        drop(super::scene::read(
            path,
            &vfs,
            &Memo::default(),
            &mut Diagnostics::default(),
        ))
    });
    add_descriptions(&mut tables);
    let mut keys_of = |names: &[&str]| -> Keys {
        names
            .iter()
            .filter_map(|name| tables.remove(*name))
            .flat_map(BTreeMap::into_values)
            .flatten()
            .collect()
    };
    let closed =
        |keys: Keys| json!({"type": "object", "properties": keys, "additionalProperties": false});
    let open = |values: Value| json!({"type": "object", "additionalProperties": values});
    let mut item = keys_of(&["particle_update"]);
    let description = item
        .get("module")
        .map(|schema| schema["description"].clone());
    item.insert(
        "module".into(),
        json!({"anyOf": [{"enum": modules}, {"type": "string"}], "description": description}),
    );
    let plain = json!({"type": ["number", "boolean", "string", "array"]});
    let mut definitions = Keys::from_iter([
        (
            "item".into(),
            json!({"type": "object", "properties": item, "additionalProperties": reference("input")}),
        ),
        (
            "input".into(),
            json!({"anyOf": [plain, closed(keys_of(&["input"])), closed(keys_of(&["range"])), {"type": "object", "not": {"required": ["curve"]}}]}),
        ),
        (
            "user".into(),
            open(json!({"anyOf": [plain, closed(keys_of(&["value", "track"]))]})),
        ),
        (
            "data".into(),
            open(json!({"anyOf": [{"type": "string"}, closed(keys_of(&["file", "open"]))]})),
        ),
        (
            "columns".into(),
            open(json!({"type": "integer", "minimum": 1, "maximum": 4})),
        ),
        ("override".into(), open(json!({"type": "object"}))),
    ]);
    let top = keys_of(&[""]);
    let mut root = tables
        .get("emitter")
        .and_then(|variants| variants.get(""))
        .filter(|_| is_emitter)
        .unwrap_or(&top)
        .clone();
    root.extend(top.into_iter().filter(|(key, _)| key == "format"));
    for (key, variants) in tables {
        let kinds: Vec<Value> = variants.into_values().map(closed).collect();
        definitions.entry(key).or_insert_with(|| {
            if let [only] = &kinds[..] {
                only.clone()
            } else {
                json!({"anyOf": kinds})
            }
        });
    }
    let mut schema = json!({"$schema": "http://json-schema.org/draft-07/schema#", "title": if is_emitter { "Plunge emitter" } else { "Plunge scene" }});
    schema
        .as_object_mut()
        .into_iter()
        .zip(closed(root).as_object_mut())
        .for_each(|(schema, root)| schema.append(root));
    schema["definitions"] = definitions.into();
    schema
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_key_has_a_description() {
        let schema = schema(false, &[]);
        let tables = schema["definitions"]
            .as_object()
            .unwrap()
            .keys()
            .map(String::as_str);
        let keys = Vec::from_iter(tables.chain([""]).flat_map(|table| {
            keys_of_table(table, None)
                .into_iter()
                .map(move |key| (table, key))
        }));
        let bare = Vec::from_iter(
            keys.iter()
                .filter(|(_, (_, schema))| schema.get("description").is_none()),
        );
        assert!(keys.len() > 200 && bare.is_empty(), "{bare:?}");
    }
}
