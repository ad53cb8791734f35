//! A compiled renderer.

use std::sync::Arc;

use super::emitter::Emitter;
use super::ids::AttributeId;
use super::value::ParamsBlock;
use crate::data::{Model, Texture};
use crate::module::PREFIX;
use crate::scene::{Geometry, GridStyle, Maps, Phase, Style};
use crate::source::Span;

#[derive(Clone, Debug)]
pub struct Renderer {
    /// Such as `sparks/sprite`.
    pub name: String,
    pub span: Span,
    pub style: Style,
    /// For a slice or a volume.
    pub cells: Option<ShownCells>,
    /// The functions that `shaders/render/renderer.wgsl` lists.
    pub code: Arc<str>,
    pub params: ParamsBlock,
    /// The properties that the scene sets.
    pub given: Vec<String>,
    /// Whether it follows chains that can fork or break, and so draws each link as a piece of its own.
    pub is_piecewise: bool,
    /// For a ribbon or a tube without `links`: whether there can be more than one `ribbon_id`.
    pub ribbon_ids: Option<RibbonIds>,
    pub has_material: bool,
    /// Changes when the user changes the material's code.
    pub material_key: u64,
    pub maps: Maps<Texture>,
    pub meshes: Vec<DrawnMesh>,
    pub sort_group: Option<String>,
    pub trail: Option<Trail>,
    /// The first quad of the hidden attribute that keeps the last direction of motion.
    pub heading: Option<u32>,
}

#[derive(Clone, Debug)]
pub struct DrawnMesh {
    pub model: Arc<Model>,
    /// The length that `size` stands for.
    pub unit: f32,
    /// Where its skin starts in the asset buffer.
    pub skin: Option<u32>,
}

/// A list into which the items of several draws are merged and sorted.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum SharedList {
    Lights,
    /// A `sort_group`, or the parts of one blended mesh renderer. It has the name of its timing.
    Group(String),
}

impl SharedList {
    /// A draw's index takes one byte of a word.
    pub const MAX_DRAWS: usize = 255;
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RibbonIds {
    One,
    Many,
}

#[derive(Clone, Copy, Debug)]
pub struct ShownCells {
    /// The grid's index within its emitter.
    pub grid: usize,
    pub attribute: AttributeId,
    pub glow: Option<AttributeId>,
    pub style: GridStyle,
}

impl Renderer {
    pub fn heading_attribute(renderer: &str) -> String {
        format!("{PREFIX}{renderer}_heading")
    }

    pub fn is_given(&self, property: &str) -> bool {
        self.given.iter().any(|given| given == property)
    }

    /// Each part of each mesh is a draw of its own.
    pub fn draws(&self) -> usize {
        self.meshes
            .iter()
            .map(|mesh| mesh.model.parts.len())
            .sum::<usize>()
            .max(1)
    }

    pub fn shared_list(&self) -> Option<SharedList> {
        match &self.sort_group {
            _ if self.style.phase() == Phase::Light => Some(SharedList::Lights),
            Some(name) => Some(SharedList::Group(format!("draw/group/{name}"))),
            None => (self.draws() > 1 && self.style.is_sorted())
                .then(|| SharedList::Group(self.name.clone())),
        }
    }

    /// Whether each draw sorts a list of its own.
    pub fn sorts_alone(&self) -> bool {
        let is_ordered = self.style.is_sorted() && self.cells.is_none();
        is_ordered && self.shared_list().is_none()
    }

    /// Whether it draws each particle at its `position`, with its `size`.
    pub fn shows_plain_attributes(&self) -> bool {
        let moves = |key: &String| {
            matches!(
                &**key,
                "position" | "size" | "width" | "scale" | "stretch" | "visible"
            )
        };
        matches!(
            self.style.kind.geometry,
            Geometry::Quads | Geometry::Chains | Geometry::Sheets
        ) && !self.given.iter().any(moves)
    }

    /// Whether `shaders/render/prepare.wgsl` has to compute something for each joint.
    pub fn needs_frames(&self) -> bool {
        self.ribbon_ids.is_none() && (self.style.needs_frames() || self.is_piecewise)
    }

    /// The name of the hidden attribute that has the step in which a lingering trail's particle died.
    pub fn death_attribute() -> String {
        format!("{PREFIX}death_step")
    }

    /// The items in one instance of its draw. An instance of one quad would leave most of a GPU idle.
    pub fn batch(&self) -> u32 {
        match self.style.kind.geometry {
            Geometry::Quads => 256,
            _ if self.ribbon_ids.is_some() => 32,
            _ => 1,
        }
    }

    pub fn most_items(&self, emitter: &Emitter) -> u32 {
        let links = emitter
            .links
            .filter(|_| self.style.kind.geometry.spans_chain())
            .unwrap_or(1);
        emitter.layout.capacity / links * u32::from(self.cells.is_none())
    }

    /// The same, filled up to whole instances.
    pub fn items(&self, emitter: &Emitter) -> u32 {
        self.most_items(emitter).next_multiple_of(self.batch())
    }

    /// What all its draws take, with their share of a `SharedList`.
    pub fn gpu_bytes(&self, emitter: &Emitter) -> u64 {
        let shared = self
            .shared_list()
            .map_or(0, |_| 16 * u64::from(self.items(emitter)));
        (self.buffer_bytes(emitter).iter().sum::<u64>() + shared) * self.draws() as u64
    }

    /// For one draw: the sizes of its two lists of items, of the buffer for its strands' frames, of a second one for a
    /// scan over those, and of the keys that culling keeps.
    pub fn buffer_bytes(&self, emitter: &Emitter) -> [u64; 5] {
        let items = u64::from(self.items(emitter));
        if self.ribbon_ids.is_some() {
            // `Joint` in `shaders/render/joints.wgsl` has 48 bytes.
            return [8, 8, 48, 48, 4].map(|bytes| bytes * items);
        }
        let joints = u64::from(emitter.layout.capacity)
            * u64::from(self.trail.map_or(1, |trail| trail.points));
        [
            items * 8,
            u64::from(self.sorts_alone()) * items * 8,
            (u64::from(self.needs_frames()) + 2 * u64::from(self.is_piecewise)) * joints * 16,
            0,
            items * 4,
        ]
    }
}

/// A ring buffer of past positions. It is a hidden attribute, so it moves, reloads and rewinds with
/// its particle.
#[derive(Clone, Copy, Debug)]
pub struct Trail {
    /// The points that are drawn, and the steps between them.
    pub points: u32,
    pub spacing: f32,
    /// The steps between two entries of the ring.
    pub every: u32,
    /// The ring's first quad.
    pub start: u32,
    /// If it lingers: the first word of the column that has the step of death.
    pub death_step: Option<u32>,
}

impl Trail {
    pub fn new(style: &Style, step_rate: f64) -> Self {
        let steps = (style.duration * step_rate).max(1.0);
        let points = style.points.min(steps.ceil() as u32 + 1);
        let spacing = steps / f64::from(points - 1);
        Self {
            points,
            spacing: spacing as f32,
            every: (spacing - 1e-6).ceil() as u32,
            start: 0,
            death_step: None,
        }
    }

    /// The steps from its head to its tail.
    pub fn steps(&self) -> u32 {
        (self.spacing * (self.points - 1) as f32).ceil() as u32
    }

    pub fn entries(&self) -> u32 {
        self.points + 2
    }

    /// The hidden attribute's name. It includes `every`, so that a reload discards a ring recorded
    /// at another rate.
    pub fn attribute(&self, renderer: &str) -> String {
        format!("{PREFIX}{renderer}_every_{}", self.every)
    }
}
