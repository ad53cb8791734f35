//! Turns a scene and its modules into a [`Program`], which is plain data.
//!
//! 1. `load` finds each item's module and works out the types that it declares.
//! 2. `symbols` and `attributes` gather the attributes of every namespace.
//! 3. `bind` gives inputs their values; `probe` checks each module alone and learns what it reads and writes.
//! 4. `plan` decides what is stored where, `kernel` fuses each stack, and `schedule` orders the kernels.

mod access;
mod analysis;
mod assemble;
mod attributes;
mod bind;
mod binder;
mod call;
mod catalog;
mod code;
mod colliders;
mod curve;
mod data;
mod debug;
mod events;
mod flow;
mod grids;
mod interface;
mod kernel;
mod layout;
mod limits;
mod lint;
mod literal;
mod load;
mod naga_errors;
mod names;
mod outline;
mod pages;
mod params;
mod plan;
mod probe;
mod program;
mod recover;
mod renderers;
mod schedule;
mod scope;
mod standalone;
mod stubs;
mod symbols;
#[cfg(test)]
mod tests;
mod timing;
mod types;
mod unit;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

pub use analysis::Cache;
pub use catalog::{Description, Part, describe};
pub use colliders::SCENE_WORDS;
pub use curve::{Curve, Key};
pub use data::OpenTable;
pub use debug::{FILTER, INSPECTED_STEPS, INSPECTED_WORDS, LINE_WORDS, MAX_LINES, TRACE_WORDS, is_hidden};
pub use flow::{Flow, FlowNode, Resource};
pub use grids::{CellColumn, Grid};
pub use layout::{Column, Lane, Layout, Record, Variable, allocate, record};
pub use literal::to_words;
pub use outline::{Control, InputOutline, ItemOutline, StackOutline};
pub use params::{PARAMS_BYTES, filled};
pub use program::*;
pub use renderers::Renderer;
pub use standalone::check_module;
pub use timing::{Loops, Timing};
pub use types::{Scalar, Type};

use crate::module::ModuleFinder;
use crate::scene;
use crate::source::{Diagnostics, Vfs};

/// naga recurses over expressions, so the compiler runs on threads with this much stack.
pub const STACK_BYTES: usize = 256 << 20;

/// Runs a job on a thread with [`STACK_BYTES`] of stack, and waits for it.
pub fn with_deep_stack<T: Send>(job: impl FnOnce() -> T + Send) -> std::io::Result<T> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, job)?;
        Ok(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

/// What the window and the commands change about a scene without touching its files.
#[derive(Clone, Default, PartialEq)]
pub struct Options {
    /// Stack items that are switched on or off, by path.
    pub switches: BTreeMap<String, bool>,
    /// Inputs, by path, that count as given because they were set by hand.
    pub given: BTreeSet<String>,
    /// Particle attributes to store even though they are transient or computed.
    pub watched: BTreeSet<String>,
    /// Conditions to work out for each particle, as hidden attributes. An empty one cancels the scene's own.
    pub probes: BTreeMap<String, String>,
    /// The events that a host program takes, by emitter and name, with the attributes that it wants of each.
    pub subscriptions: BTreeMap<(String, String), BTreeSet<String>>,
    /// Curves that were changed by hand, by path.
    pub curves: BTreeMap<String, Curve>,
    /// The emitter whose kernels can record what each module does.
    pub traced: Option<String>,
    /// Whether a slice of the distance to the colliders can be worked out.
    pub has_sdf_slice: bool,
    /// Whether an overlay colours the particles, if that is not as the file says.
    pub overlaid: Option<bool>,
    /// Leaves out the search for values that are not finite.
    pub unchecked: bool,
    /// The emitters and attributes that the running version stores. Switching their writer off does not drop them.
    pub stored: BTreeSet<(String, String)>,
}

impl Options {
    /// Whether both give the same simulation, whatever each lets one see of it.
    pub fn simulates_like(&self, other: &Self) -> bool {
        (&self.switches, &self.given, &self.curves) == (&other.switches, &other.given, &other.curves)
    }
}

/// Compiles a scene. There is a program unless a diagnostic is an error.
pub fn compile(path: &Path, vfs: &mut Vfs, options: &Options, cache: &mut Cache) -> (Option<Program>, Diagnostics) {
    build(path, vfs, options, cache, false)
}

/// Checks a scene, or as much of an emitter's file as does not depend on a scene.
pub fn check_scene(path: &Path, vfs: &mut Vfs, cache: &mut Cache) -> Diagnostics {
    build(path, vfs, &Options::default(), cache, true).1
}

fn build(
    path: &Path,
    vfs: &mut Vfs,
    options: &Options,
    cache: &mut Cache,
    only_checks: bool,
) -> (Option<Program>, Diagnostics) {
    let mut sink = Diagnostics::default();
    let program = sink.accept(vfs.root(path)).and_then(|file| {
        if path.extension().is_some_and(|extension| extension == "wgsl") {
            sink.error(&file.span(0..0), "this is a module; only a scene, which stacks modules, can run");
            return None;
        }
        let scene = scene::read(&file, vfs, &mut sink)?;
        let is_open = only_checks && scene.is_lone_emitter;
        let mut context = load::Context::new(ModuleFinder::for_scene(vfs, path), cache, &mut sink);
        let (symbols, bound) = bind::scene(&scene, options, is_open, &mut context)?;
        lint::scene(&symbols, &bound, context.sink);
        context.sink.accept(limits::check_stacks(&bound));
        if context.sink.has_errors() || is_open {
            return None;
        }
        let program = assemble::program(&scene, &symbols, &bound, options, &mut context)?;
        sink.accept(limits::check_program(&program)).map(|()| program)
    });
    // A broken save stops early, and the next good one needs the rest again.
    if program.is_some() || only_checks {
        cache.forget_unused();
    }
    sink.sort();
    (program.filter(|_| !sink.has_errors()), sink)
}
