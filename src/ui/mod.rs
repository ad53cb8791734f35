//! The window: a view of the scene between two panels, under a toolbar.

mod app;
mod canvas;
mod input_row;
mod messages;
mod overlay_panel;
mod stack_panel;
mod stats_panel;
mod theme;
mod timeline_panel;
mod toolbar;
mod viewport;
mod workbench;

pub use app::{Options, open};
