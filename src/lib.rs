#![doc = include_str!("../docs/library.md")]
#![warn(missing_docs)]
// Some items are used only by the window's panels, or by the language server.
#![cfg_attr(
    not(all(feature = "window", feature = "lsp")),
    allow(dead_code, unused_imports)
)]

// docs/architecture.md gives the order of these modules. Each imports only earlier ones.
mod bake;
mod cli;
mod color;
mod compile;
mod data;
mod export;
mod gpu;
mod host;
mod live;
#[cfg(feature = "lsp")]
mod lsp;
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
pub use host::{
    Camera, Counts, Effect, Error, Event, Formats, Instance, Lane, Loader, Raised, SpawnBudget,
    Target, Transform, View,
};
/// The version of wgpu that an [`Effect`] takes its device from.
pub use wgpu;
