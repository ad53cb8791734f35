//! A scene file as typed data that remembers where each part was written.

mod collider;
mod emitter;
mod read;
mod stack;
mod table;
mod value;
mod view;

use std::sync::Arc;

pub use collider::{Collider, MAX_COLLIDERS, Shape};
pub use read::read;
pub use stack::ITEM_KEYS;
pub use value::{Curve, Input, Literal, srgb_to_linear};
pub use view::{Blend, Camera, Renderer, Strand};

use crate::source::{Snippet, SourceFile, Span, Spanned};

/// The most that a stage may repeat.
pub const MAX_ITERATIONS: u32 = 4096;

pub struct Scene {
    pub file: Arc<SourceFile>,
    pub seed: u64,
    pub step_rate: f64,
    pub user: Vec<UserValue>,
    pub system_spawn: Stack,
    pub system_update: Stack,
    pub emitters: Vec<Emitter>,
    pub colliders: Vec<Collider>,
    pub camera: Option<Camera>,
}

pub struct UserValue {
    pub name: Spanned<String>,
    /// `None` when it could not be read, which has been reported.
    pub value: Option<Spanned<Input>>,
    pub range: Option<[f32; 2]>,
}

pub struct Emitter {
    pub name: Spanned<String>,
    pub capacity: Spanned<u32>,
    /// Particles in a chain, if they live in chains.
    pub links: Option<u32>,
    pub substeps: u32,
    /// The side of a cell of its neighbour grid.
    pub cell_size: f32,
    pub start: f64,
    pub stop: Option<f64>,
    pub emitter_spawn: Stack,
    pub emitter_update: Stack,
    pub particle_spawn: Stack,
    pub particle_update: Stack,
    pub stages: Vec<Stage>,
    pub renderers: Vec<Renderer>,
}

pub struct Stage {
    pub name: Spanned<String>,
    pub over_chains: bool,
    pub iterations: Option<Spanned<Input>>,
    /// How many iterations are recorded when only the GPU knows the number.
    pub max_iterations: u32,
    pub modules: Stack,
}

pub type Stack = Vec<Item>;

/// One entry of a stack.
pub struct Item {
    /// Unique in its stack.
    pub name: String,
    pub code: Code,
    /// The value of `module` or `wgsl`.
    pub span: Span,
    pub enabled: bool,
    pub inputs: Vec<(Spanned<String>, Option<Spanned<Input>>)>,
}

pub enum Code {
    Module(String),
    Scratch(Arc<Snippet>),
}
