//! A compiled scene: everything that the simulation needs, as plain data.

use std::sync::Arc;

use super::curve::Curve;
use super::data::OpenTable;
use super::debug::Debugging;
use super::events::Channel;
use super::flow::Flow;
use super::grids::Grid;
use super::layout::{Layout, Record};
use super::outline::{InputOutline, StackOutline};
use super::renderers::Renderer;
use super::timing::{Loops, Timing};
use super::types::Type;
use crate::mesh::Mesh;
use crate::scene::{Camera, ColliderMaterial, Overlay, Scenery, Shape};
use crate::source::{SourceFile, Span};

pub struct Program {
    pub file: Arc<SourceFile>,
    pub step_rate: f64,
    pub loops: Loops,
    pub camera: Option<Camera>,
    pub scenery: Scenery,
    /// Whether its renderers can take their colours from the overlay, which are then not developed.
    pub is_overlaid: bool,
    /// What can change without a compile: user values, and inputs that are literals.
    pub values: Vec<Value>,
    pub system: Record,
    /// Changes when the user changes the code of the system's `spawn`.
    pub system_spawn_fingerprint: u64,
    pub emitters: Vec<Emitter>,
    pub colliders: Colliders,
    /// What modules read from files, each after where it goes in the buffer of fields and a hash of it.
    pub data: Vec<(u32, u64, Arc<[u32]>)>,
    pub open_tables: Vec<OpenTable>,
    pub kernels: Vec<Kernel>,
    /// One step.
    pub schedule: Vec<Pass>,
    /// The same in fewer dispatches, if that can be. It holds once the emitters that begin at once have begun.
    pub batched_schedule: Option<Vec<Pass>>,
    pub buffers: BufferWords,
    /// The user values and the stacks as the window shows them.
    pub user_outline: Vec<InputOutline>,
    pub outline: Vec<StackOutline>,
    pub flow: Flow,
    pub overlay: Overlay,
    pub debugging: Debugging,
}

impl Program {
    pub fn emitter_named(&self, name: &str) -> Option<usize> {
        self.emitters.iter().position(|emitter| emitter.name == name)
    }

    pub fn is_filtered(&self) -> bool {
        self.emitters.iter().any(|emitter| emitter.layout.column(super::FILTER).is_some())
    }

    /// Every user value and input.
    pub fn inputs(&self) -> impl Iterator<Item = &InputOutline> {
        let stacks =
            self.outline.iter().flat_map(|stack| stack.items.iter().flat_map(|item| &item.inputs).chain(&stack.inputs));
        self.user_outline.iter().chain(stacks)
    }

    pub fn value_at(&self, path: &str) -> Option<usize> {
        self.values.iter().position(|value| value.path == path)
    }
}

/// The sizes of the buffers that all emitters share. `shaders/kernel/bindings.wgsl` says what each holds.
#[derive(Default)]
pub struct BufferWords {
    pub state: u32,
    pub atomics: u32,
    pub shared: u32,
}

#[derive(Clone)]
pub struct Emitter {
    pub name: String,
    pub links: Option<u32>,
    /// The emitter that it is a further page of.
    pub page_of: Option<usize>,
    pub timing: Timing,
    pub record: Record,
    pub layout: Layout,
    pub grids: Vec<Grid>,
    /// The words of `Grid` in `shaders/kernel/buckets.wgsl`, and where its count is, if anything searches it for neighbours.
    pub neighbours: Vec<u32>,
    /// One of the values in its table of the scene.
    pub written_at: Span,
    /// Its events that something handles, each with where their number so far is in the state buffer.
    pub events: Vec<(String, u32)>,
    pub channels: Vec<Channel>,
    /// Its handlers, each with where the number of events that were over its limit is.
    pub handlers: Vec<(String, u32)>,
    /// What it keeps from step to step outside its record and its columns.
    pub persistent: Vec<PersistentRange>,
    pub renderers: Vec<Renderer>,
    /// Whether particles can die.
    pub can_die: bool,
    /// Whether its particles must lie in order of id, because a reader looks them up.
    pub ordered: bool,
    /// Whether anything gives its particles a `lifetime`.
    pub has_lifetime: bool,
    /// The kernels that fit what a reload or a restart leaves to this version.
    pub refresh_kernels: Vec<usize>,
    /// The kernel that copies the selected particle to where the inspector finds it.
    pub inspect_kernel: usize,
    /// The stacks that run only in its first step.
    pub first_step_stacks: Vec<String>,
    /// These change when the user changes the code of the stacks, and the last also with its literals.
    pub first_step_fingerprint: u64,
    pub particle_spawn_fingerprint: u64,
    pub transform_fingerprint: u64,
}

impl Emitter {
    /// The bytes of each stored attribute of its particles and its grids.
    pub fn memory(&self) -> impl Iterator<Item = (String, u64)> {
        let bytes = |count: u32, words: usize| u64::from(count) * words as u64 * 4;
        let columns = self
            .layout
            .stored()
            .map(move |column| (column.name.clone(), bytes(self.layout.capacity, column.lanes.len())));
        columns.chain(self.grids.iter().flat_map(move |Grid { shape, columns }| {
            columns.iter().filter(|column| column.start.is_some()).map(move |column| {
                (
                    format!("{}.{}", shape.name.value, column.name),
                    bytes(shape.cells(), column.default.len() * if column.sums.is_some() { 3 } else { 1 }),
                )
            })
        }))
    }
}

/// A stretch of a shared buffer that a reload carries over if its key is the same and it does not shrink.
#[derive(Clone)]
pub struct PersistentRange {
    pub key: String,
    pub buffer: BufferKind,
    pub words: std::ops::Range<u32>,
    /// What it starts as, repeated. Empty for zeros.
    pub initial: Vec<u32>,
}

#[derive(Clone, Copy)]
pub enum BufferKind {
    State,
    Atomics,
    Shared,
}

pub struct Colliders {
    pub all: Vec<Collider>,
    /// The part of the state buffer that holds `Scene` of `shaders/poses.wgsl`.
    pub words: std::ops::Range<u32>,
    /// The words of that part that never change, by offset.
    pub constants: Vec<(u32, Vec<u32>)>,
    /// The size of the buffer of fields, which ends with the meshes' grids.
    pub asset_words: u32,
    /// The kernel that works out their poses.
    pub kernel: Option<usize>,
}

pub struct Collider {
    pub shape: Shape,
    /// `None` if it is not drawn.
    pub material: Option<ColliderMaterial>,
    pub grid: Option<MeshGrid>,
    /// A WGSL collider's code, for drawing.
    pub function: Option<String>,
}

/// The points at which a mesh's signed distance is baked.
#[derive(Clone)]
pub struct MeshGrid {
    pub mesh: Arc<Mesh>,
    pub resolution: u32,
    pub origin: glam::Vec3,
    pub cell: f32,
    pub size: glam::UVec3,
    /// Where it is among all the grids.
    pub start: u32,
}

impl MeshGrid {
    /// Equal for grids with equal contents.
    pub fn key(&self) -> (u64, u32) {
        (self.mesh.key, self.resolution)
    }
}

#[derive(Clone)]
pub struct Value {
    /// `User.wind`, or a path such as `sparks/particle_update/drag/drag`.
    pub path: String,
    pub ty: Type,
    pub words: Vec<u32>,
    /// Keys in seconds, for a user value that follows the clock.
    pub curve: Option<Curve>,
    /// Whether its module asks `given` about it, and the answer is no.
    pub awaits_given: bool,
    /// False for an input of an item that is switched off.
    pub in_use: bool,
    /// The emitter that must restart for a change to show.
    pub restarts: Option<usize>,
}

impl Value {
    /// As a number of iterations.
    pub fn count(&self) -> u32 {
        self.ty.shape().map_or(0, |(_, scalar)| scalar.number(self.words[0]) as u32)
    }
}

#[derive(Clone)]
pub struct Kernel {
    /// Such as `sparks/particle_update`.
    pub name: String,
    /// Whether it runs a stack, not just bookkeeping.
    pub is_stack: bool,
    pub code: Arc<str>,
    /// Equal for kernels whose code differs only in comments and spacing.
    pub key: u64,
    pub emitter: Option<usize>,
    pub dispatch: Dispatch,
    /// Its uniform block, before the values are filled in.
    pub params: Vec<u32>,
    /// Where in `params` each value goes.
    pub value_slots: Vec<(usize, usize)>,
    /// The faults that it can report, by number.
    pub sites: Vec<Site>,
}

/// How many invocations a kernel gets. All but `Once` and `Groups` are numbers that only the GPU knows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dispatch {
    Births,
    Particles,
    Chains,
    /// The particles that move when the dead are removed.
    Movers,
    /// The cells of one of the emitter's grids.
    Cells(usize),
    Groups(u32),
    /// One workgroup, which may set the sizes of the other launches.
    Once,
}

impl Dispatch {
    /// More than they need, since each emitter binds its own at an aligned offset.
    pub const WORDS_PER_EMITTER: u32 = 64;

    /// Where its size is in the buffer of launches, in words, if it is there.
    pub fn offset(self, emitter: usize) -> Option<u32> {
        let entry = match self {
            Self::Births => 0,
            Self::Particles => 1,
            Self::Chains => 2,
            Self::Movers => 3,
            Self::Cells(grid) => 4 + grid as u32,
            Self::Groups(_) | Self::Once => return None,
        };
        Some(emitter as u32 * Self::WORDS_PER_EMITTER + entry * 4)
    }
}

/// Kernels that run in turn and are timed together.
#[derive(Clone)]
pub struct Pass {
    pub name: String,
    pub kernels: Vec<usize>,
    pub when: When,
    pub substep: u32,
    pub iterations: Iterations,
}

#[derive(Clone, Copy)]
pub enum When {
    Always,
    SystemStarts,
    EmitterStarts(usize),
    EmitterRuns(usize),
    /// While the mouse holds one of its particles.
    Grabbed(usize),
}

#[derive(Clone, Copy)]
pub enum Iterations {
    Fixed(u32),
    /// The index of a value.
    Value(usize),
}

#[derive(Clone, Debug)]
pub struct Site {
    pub kind: FaultKind,
    /// The stack item's name.
    pub module: String,
    pub attribute: Option<String>,
    /// The code to look at.
    pub span: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FaultKind {
    NonFinite,
    LoopBudget,
    IterationLimit,
    Assertion,
}

/// The start of the marks buffer, as in `shaders/kernel/faults.wgsl`.
pub mod fault_record {
    pub const PASS: usize = 0;
    pub const STEP: usize = 1;
    pub const FIRST_SITE: usize = 2;
    pub const MAX_SITES: usize = 4094;
    pub const WORDS: usize = FIRST_SITE + MAX_SITES;
    /// The pass, once inverted, holds its index in the schedule above this many bits, and its iteration or its site in them.
    pub const ITERATION_BITS: u32 = 12;
}
