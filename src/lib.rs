//! Plunge: a live-coding sandbox for GPU particle effects.
//!
//! Data flows down these modules, and none imports from a later one:
//! `source`, `scene`, `mesh`, `data`, `module`, `compile`, `sim`, `draw`, `live`, `ui`, `cli`.

mod cli;
mod compile;
mod data;
mod draw;
mod live;
mod mesh;
mod module;
mod scene;
mod sim;
mod source;
mod ui;

pub use cli::run_command_line;
