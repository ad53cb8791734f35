//! A JSON Schema of the scene format, derived from the reader. The reader is given a scene with one
//! of every table, and `notes` records the keys and types that it asks for. So the schema cannot
//! differ from the reader.

use std::collections::BTreeMap;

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
    item.insert(
        "module".into(),
        json!({"anyOf": [{"enum": modules}, {"type": "string"}]}),
    );
    let plain = json!({"type": ["number", "boolean", "string", "array"]});
    let mut definitions = Keys::from_iter([
        (
            "item".into(),
            json!({"type": "object", "properties": item, "additionalProperties": reference("input")}),
        ),
        (
            "input".into(),
            json!({"anyOf": [plain, closed(keys_of(&["input"])), {"type": "object", "not": {"required": ["curve"]}}]}),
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
