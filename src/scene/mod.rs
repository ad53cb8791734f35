//! A scene file as typed data that remembers where each part was written.

mod collider;
mod curve;
mod emitter;
mod grid;
mod handler;
mod inherit;
mod overlay;
mod read;
mod renderer;
mod save;
mod scenery;
mod schema;
mod source;
mod stack;
mod stage;
mod table;
mod timing;
mod value;

use std::sync::Arc;

pub use collider::{Collider, ColliderMaterial, MAX_COLLIDERS, Shape};
pub use curve::{CurveLiteral, INTERPOLATIONS, Interpolation};
pub use grid::Grid;
pub use handler::{Apply, Handler};
pub use inherit::templates;
pub use overlay::{COLOR_MAPS, DistanceSlice, LINK_STRETCH, Overlay};
pub use read::read;
pub use renderer::{Facing, GridStyle, Renderer, RendererKind, Style};
pub use save::{Change, SaveLocation, rewritten};
pub use scenery::{Camera, PostProcessing, Scenery};
pub use schema::schema;
pub use source::{ReadOptions, Source};
pub use stack::ITEM_KEYS;
pub use stage::{Over, Stage};
pub use timing::Looping;
pub use value::{Input, Literal, linear_to_srgb, srgb_to_linear};

use crate::source::{Snippet, SourceFile, Span, Spanned};

/// The most that a stage may repeat.
pub const MAX_ITERATIONS: u32 = 4096;

pub struct Scene {
    pub file: Arc<SourceFile>,
    /// Whether the file holds one emitter's keys, for others to inherit.
    pub is_lone_emitter: bool,
    pub seed: u64,
    pub step_rate: f64,
    pub looping: Looping,
    pub user: Vec<UserValue>,
    pub data: Vec<Source>,
    pub system_spawn: Stack,
    pub system_update: Stack,
    pub emitters: Vec<Emitter>,
    pub colliders: Vec<Collider>,
    pub camera: Option<Camera>,
    pub scenery: Scenery,
    pub overlay: Option<Spanned<Overlay>>,
}

pub struct UserValue {
    pub name: Spanned<String>,
    /// `None` when it could not be read, which has been reported.
    pub value: Option<Spanned<Input>>,
    pub range: Option<[f32; 2]>,
}

pub struct Emitter {
    pub name: Spanned<String>,
    /// One of the values in its table of the scene, if it inherits.
    pub written_at: Span,
    /// 0 until it is given.
    pub capacity: Spanned<u32>,
    /// Particles in a chain, if they live in chains.
    pub links: Option<Spanned<u32>>,
    pub substeps: u32,
    /// The side of a cell of its neighbour grid.
    pub cell_size: f32,
    pub start: f64,
    pub stop: Option<Spanned<f64>>,
    pub looping: Looping,
    /// Those of `position`, `rotation` and `scale` that are given.
    pub transform: Inputs,
    pub emitter_spawn: Stack,
    pub emitter_update: Stack,
    pub particle_spawn: Stack,
    pub particle_update: Stack,
    pub stages: Vec<Stage>,
    pub handlers: Vec<Handler>,
    pub grids: Vec<Grid>,
    /// At least one.
    pub renderers: Vec<Renderer>,
}

impl Emitter {
    pub fn links(&self) -> Option<u32> {
        self.links.as_ref().map(|links| links.value)
    }
}

pub type Stack = Vec<Item>;

/// A value is `None` when it could not be read, which has been reported.
pub type Inputs = Vec<(Spanned<String>, Option<Spanned<Input>>)>;

/// One entry of a stack.
pub struct Item {
    /// Unique in its stack.
    pub name: String,
    /// Its name before repeats were numbered.
    base_name: String,
    pub code: Code,
    /// The value of `module` or `wgsl`.
    pub span: Span,
    pub enabled: bool,
    pub inputs: Inputs,
}

pub enum Code {
    Module(String),
    Scratch(Arc<Snippet>),
    /// A module in `shaders/` that some key of the emitter stands for.
    Engine(&'static str),
}
