//! The window: a viewport, dockable panels and a toolbar.

mod app;
mod canvas;
mod curve_editor;
mod editor;
mod flow_panel;
mod gallery;
mod help_panel;
mod input;
mod input_row;
mod inspector_panel;
mod layout;
mod messages;
mod overlay_panel;
mod profiler;
mod profiler_panel;
mod sheet_panel;
mod sheet_rows;
mod stack_panel;
mod stats_panel;
mod surface;
mod terminal;
mod theme;
mod timeline_panel;
mod toolbar;
mod trace_panel;
mod viewport;
mod widgets;
mod workbench;

pub use self::app::open;
