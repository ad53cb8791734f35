#![doc = include_str!("../docs/library.md")]
#![warn(missing_docs)]
// Some of `live` is used only by the window's panels.
#![cfg_attr(not(feature = "window"), allow(dead_code, unused_imports))]

// docs/architecture.md gives the order of these modules. Each imports only earlier ones.
mod cli;
mod color;
mod compile;
mod data;
mod export;
mod gpu;
mod host;
mod live;
mod mesh;
mod module;
mod program;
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
