//! Tests of the `plunge` command, in one binary because linking is slow. Without an adapter they fail.

mod attributes;
mod chains;
mod colliders;
mod commands;
mod diagnostics;
mod faults;
mod modules;
mod neighbours;
mod pasted_wgsl;
mod portability;
mod reload;
mod renderers;
mod rope_modules;
mod rope_physics;
mod simulation;
mod stdio;
mod support;
mod window;
