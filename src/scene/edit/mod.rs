//! Edits of a scene's text. Each changes only the bytes that it concerns.
//!
//! Parts are named by paths such as `sparks`, `sparks/sprite`, `sparks/particle_update/drag`,
//! `system/colliders/floor`, `system/camera` and `User`. An inherited file is shared, so it is never
//! changed: the scene gets an `override` instead.

mod document;
mod editor;
mod items;
mod keys;
mod lists;
mod parts;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use self::document::quoted;
use self::editor::Editor;
use crate::source::{SourceFile, Vfs};

/// Keys, each with its value in TOML.
pub type Keys = Vec<(String, String)>;

/// A place in a stack, beside the item of that name.
#[derive(Clone, Debug, PartialEq)]
pub enum Place {
    Before(String),
    After(String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    /// Sets a key of a part to a value in TOML, or removes it. `inner` is a key of the table that
    /// the key holds, such as `curve`.
    Set {
        part: String,
        key: String,
        inner: Option<&'static str>,
        value: Option<String>,
    },
    /// Without a place, at the end.
    AddItem {
        stack: String,
        keys: Keys,
        place: Option<Place>,
    },
    Move {
        item: String,
        place: Place,
    },
    /// These two take an item, a renderer, an emitter or a collider.
    Remove {
        part: String,
    },
    Duplicate {
        part: String,
    },
    /// A blank emitter, or a copy of a template. A name that is taken gets a number.
    AddEmitter {
        name: String,
        template: Option<String>,
    },
    AddRenderer {
        emitter: String,
        kind: String,
    },
    AddCollider {
        shape: String,
    },
}

impl Edit {
    pub fn set(part: &str, key: &str, value: Option<String>) -> Self {
        Self::Set {
            part: part.into(),
            key: key.into(),
            inner: None,
            value,
        }
    }

    /// Sets a user value or an input by its path, or one key of its table.
    pub fn set_input(path: &str, inner: Option<&'static str>, value: Option<String>) -> Self {
        let (part, key) = path
            .rsplit_once('/')
            .or(path.split_once('.'))
            .unwrap_or(("", path));
        Self::Set {
            part: part.into(),
            key: key.into(),
            inner,
            value,
        }
    }
}

/// The scene after an edit. The result is valid TOML, but may be a scene with errors.
pub fn edited(file: &Arc<SourceFile>, edit: &Edit, vfs: &Vfs) -> Result<Arc<SourceFile>, String> {
    let editor = Editor::new(file.clone(), vfs)?;
    let text = match edit {
        Edit::Set {
            part,
            key,
            inner,
            value,
        } => editor.set(part, key, *inner, value.as_deref()),
        Edit::AddItem { stack, keys, place } => editor.add_item(stack, keys, place.as_ref()),
        Edit::Move { item, place } => editor.move_item(item, place),
        Edit::Remove { part } => editor.remove(part),
        Edit::Duplicate { part } => editor.duplicate(part),
        Edit::AddEmitter { name, template } => editor.add_emitter(name, template.as_deref()),
        Edit::AddRenderer { emitter, kind } => editor.add_renderer(emitter, kind),
        Edit::AddCollider { shape } => editor.add_collider(shape),
    }?;
    document::parse(&text)?;
    Ok(file.with_text(&text))
}
