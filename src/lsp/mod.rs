//! The language server, for modules and scenes.
//!
//! `names` finds each name in a file, and the set of names that could stand in its place.
//! `definitions` lists the members of such a set. Completion offers the whole set; hover, go to
//! definition and references look up one member. Both work on tokens, so they work in broken files.
//! `check` supplies the diagnostics, and the attributes that a scene has.

mod declarations;
mod definitions;
mod diagnostics;
mod documents;
mod names;
mod positions;
mod project;
mod queries;
mod server;
mod toml_tree;
mod workspace;

pub use self::server::serve;
