//! Records the types that the reader expects for each key, while a schema is being generated. At
//! other times these functions do nothing.

use std::cell::RefCell;
use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

pub type Keys = Map<String, Value>;

#[derive(Default)]
struct Notes {
    /// The schemas that the current value has been read as.
    asked: Vec<Value>,
    /// By the key that holds them, and then by the `type` or `shape` if they have one.
    tables: BTreeMap<String, BTreeMap<String, Keys>>,
}

thread_local! {
    static NOTES: RefCell<Option<Notes>> = const { RefCell::new(None) };
}

/// Records one schema that the current value may have.
pub fn note(schema: impl FnOnce() -> Value) {
    NOTES.with_borrow_mut(|notes| {
        notes
            .iter_mut()
            .next()
            .map(|notes| notes.asked.push(schema()))
    });
}

/// The schema of what `read` accepts, unless no schema is being made.
pub fn asked_by(read: impl FnOnce()) -> Option<Value> {
    NOTES.with_borrow_mut(|notes| notes.as_mut().map(|notes| notes.asked.clear()))?;
    read();
    let mut asked = NOTES
        .with_borrow_mut(|notes| notes.as_mut().map(|notes| std::mem::take(&mut notes.asked)))?;
    // Keep only the first note. Later ones come from its helpers, as when `whole` calls `number`.
    asked.truncate(1);
    Some(asked.pop().unwrap_or(json!({})))
}

pub fn note_table(key: &str, keys: Keys) {
    NOTES.with_borrow_mut(|notes| {
        let Some(notes) = notes else { return };
        let variant = keys
            .values()
            .find_map(|schema| schema["const"].as_str())
            .unwrap_or("")
            .into();
        notes
            .tables
            .entry(key.into())
            .or_default()
            .entry(variant)
            .or_default()
            .extend(keys);
    });
}

pub fn reference(name: &str) -> Value {
    json!({"$ref": format!("#/definitions/{name}")})
}

/// Runs the reader, and returns the keys that it asked of each table.
pub fn record(read: impl FnOnce()) -> BTreeMap<String, BTreeMap<String, Keys>> {
    NOTES.set(Some(Notes::default()));
    read();
    NOTES.take().unwrap_or_default().tables
}
