#![doc = include_str!("../docs/library.md")]
#![warn(missing_docs)]
// The sessions serve the window's panels too.
#![cfg_attr(not(feature = "window"), allow(dead_code, unused_imports))]

// Data flows down in the order that docs/architecture.md gives, and no module imports from a later one.
mod cli;
mod compile;
mod data;
mod export;
mod host;
mod live;
mod mesh;
mod module;
mod render;
mod scene;
mod sim;
mod source;
#[cfg(feature = "window")]
mod ui;

pub use cli::run_command_line;
pub use host::{Camera, Effect, Error, Event, Lane, Raised};
/// The version of wgpu that an [`Effect`] takes its device from.
pub use wgpu;
