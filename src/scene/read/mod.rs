//! Turns TOML into the scene's model. Each reader reports errors and continues.

mod collider;
mod data;
mod document;
mod effect;
mod emitter;
mod grid;
mod handler;
mod inherit;
mod input;
mod notes;
mod overlay;
mod overrides;
mod renderers;
mod scene;
mod scenery;
mod schema;
mod stack;
mod stage;
mod table;
mod timing;
mod value;

pub use self::inherit::templates;
pub use self::scene::{is_lone_emitter, may_be_scene, read, read_text};
pub use self::schema::{keys_of_table, schema};
pub use self::stack::numbered;
