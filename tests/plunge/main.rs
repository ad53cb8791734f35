//! Tests of the `plunge` command, in one binary because linking is slow. Without an adapter they fail.

mod attributes;
mod chains;
mod colliders;
mod commands;
mod diagnostics;
mod events;
mod faults;
mod fluids;
mod grids;
mod libraries;
mod library_commands;
mod modules;
mod motion_modules;
mod neighbours;
mod pasted_wgsl;
mod portability;
mod reload;
mod renderers;
mod reuse;
mod rope_modules;
mod rope_physics;
mod simulation;
mod stdio;
mod support;
mod timeline;
mod window;
