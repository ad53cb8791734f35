//! Tests of the `plunge` command, in one binary because linking is slow. Without an adapter they fail.

mod attributes;
mod commands;
mod diagnostics;
mod faults;
mod modules;
mod pasted_wgsl;
mod portability;
mod reload;
mod simulation;
mod stdio;
mod support;
mod window;
