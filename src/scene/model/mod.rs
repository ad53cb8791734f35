//! A scene as plain data. Each part has the span at which it was written.

mod collider;
mod effect;
mod emitter;
mod ids;
mod input;
mod overlay;
mod properties;
mod renderer;
mod scenery;
mod stack;
mod timeline;

use std::sync::Arc;

use index_vec::IndexVec;

pub use self::collider::{Collider, ColliderMaterial, MAX_COLLIDERS, SHAPES, Shape};
pub use self::effect::{Effect, EffectHandler, ListedInstance, MAX_INSTANCES};
pub use self::emitter::{
    Apply, ChainShape, Emitter, Grid, GridShape, Handler, MAIN_STACKS, MAX_ITERATIONS, Over, Stage,
};
pub use self::ids::{EffectId, EmitterId, GridId, ItemId, StackId};
pub use self::input::{
    CurveLiteral, INTERPOLATIONS, Input, Interpolation, KeyLiteral, Literal, RandomLiteral,
};
pub use self::overlay::{COLOR_MAPS, DistanceSlice, LINK_STRETCH, Overlay};
pub use self::properties::{PROPERTIES, Property};
pub use self::renderer::{
    Blend, Facing, Geometry, GridStyle, GridView, Map, Maps, MeshKeys, Phase, Playing, Renderer,
    RendererKind, Style,
};
pub use self::scenery::{Camera, PostProcessing, Scenery, Sky};
pub use self::stack::{EngineModule, ITEM_KEYS, Inputs, Item, ItemCode, Stack};
pub use self::timeline::{Looping, Timeline, TimelineKey};
use crate::data::ReadOptions;
use crate::source::{Relocation, SourceFile, Span, Spanned};

/// A table's keys with their values as they are written, for the window to show and edit.
pub type WrittenKeys = Vec<(String, Span)>;

pub struct Scene {
    pub file: Arc<SourceFile>,
    /// Whether the file holds one emitter's keys, for others to inherit.
    pub is_lone_emitter: bool,
    /// If so, the rest is a guess at what was meant, which only an editor should use.
    pub has_syntax_error: bool,
    pub seed: u64,
    pub step_rate: f64,
    /// Where `step_rate` and `warmup` are given, if they are.
    pub step_rate_at: Option<Span>,
    pub warmup_at: Option<Span>,
    pub looping: Looping,
    /// The seconds that are simulated before step 0.
    pub warmup: f64,
    pub user: Vec<UserValue>,
    pub data: Vec<DataSource>,
    pub system_spawn: Stack,
    pub system_update: Stack,
    pub emitters: IndexVec<EmitterId, PlacedEmitter>,
    /// Only those that are enabled.
    pub effects: Vec<Effect>,
    pub colliders: Vec<Collider>,
    pub camera: Option<Camera>,
    pub scenery: Scenery,
    pub overlay: Option<Spanned<Overlay>>,
}

impl Scene {
    /// The scene that stands in for a file that cannot be read.
    pub fn empty(file: Arc<SourceFile>) -> Self {
        Self {
            file,
            is_lone_emitter: false,
            seed: 0,
            step_rate: 60.0,
            step_rate_at: None,
            warmup_at: None,
            looping: Looping::default(),
            warmup: 0.0,
            has_syntax_error: false,
            user: Vec::new(),
            data: Vec::new(),
            system_spawn: Stack::new(),
            system_update: Stack::new(),
            emitters: IndexVec::new(),
            effects: Vec::new(),
            colliders: Vec::new(),
            camera: None,
            scenery: Scenery::default(),
            overlay: None,
        }
    }
}

/// An emitter is read again only when its own text changes, so its spans may be in an earlier
/// version of the file.
pub struct PlacedEmitter {
    pub emitter: Arc<Emitter>,
    /// Brings those spans, and any that were derived from them, up to date.
    pub relocation: Relocation,
}

impl std::ops::Deref for PlacedEmitter {
    type Target = Emitter;

    fn deref(&self) -> &Emitter {
        &self.emitter
    }
}

pub struct UserValue {
    pub name: Spanned<String>,
    /// `None` if it has an error.
    pub value: Option<Spanned<Input>>,
    pub range: Option<[f32; 2]>,
}

/// An entry of `[data]`.
pub struct DataSource {
    pub name: Spanned<String>,
    /// `None` for a table that a program fills.
    pub file: Option<String>,
    /// The value of `file`, or else its name.
    pub span: Span,
    pub read_options: ReadOptions,
    /// For a table without a file: the numbers in each column, and the most rows.
    pub columns: Vec<(String, u32)>,
    pub capacity: u32,
}
