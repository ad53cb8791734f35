//! The window: a viewport, dockable panels and a toolbar.

mod app;
mod bake_panel;
mod bake_preview;
mod canvas;
mod editor;
mod flow_panel;
mod gallery;
mod gizmo;
mod help_panel;
mod input;
mod inspector_panel;
mod layout;
mod leaving;
mod messages;
mod overlay_panel;
mod placement;
mod profiler;
mod profiler_panel;
mod prompt;
mod sheet_panel;
mod sheet_rows;
mod spawn_shapes;
mod stacks;
mod stats_panel;
mod surface;
mod terminal;
mod theme;
mod timeline;
mod toolbar;
mod trace_panel;
mod viewport;
mod widgets;
mod workbench;

pub use self::app::open;
