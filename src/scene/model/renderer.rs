//! A renderer: how an emitter's particles, or one of its grids, are drawn.

use super::stack::{Inputs, Stack};
use crate::source::{Span, Spanned};

/// A value of a renderer's `type`. Each is defined by one file in `scene/read/renderers/`.
pub struct RendererKind {
    pub name: &'static str,
    pub geometry: Geometry,
    /// Lists of the names in `PROPERTIES` that it takes.
    pub properties: &'static [&'static [&'static str]],
    /// Chooses its file in `shaders/render/`. The flag says that it has no lighting, material or
    /// soft edges.
    pub shader: fn(&Style, bool) -> &'static str,
}

impl RendererKind {
    pub fn properties(&self) -> impl Iterator<Item = &'static str> {
        self.properties.iter().copied().flatten().copied()
    }
}

impl std::fmt::Debug for RendererKind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name)
    }
}

/// The triangles that a renderer's vertex shader is run for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Geometry {
    /// A quad for each particle.
    Quads,
    /// A copy of a mesh for each particle.
    Mesh,
    /// A strip or a tube along each chain.
    Chains,
    /// A strip or a tube along each particle's past positions.
    Trails,
    /// A surface over the rows and columns of each chain.
    Sheets,
    /// One quad through a grid.
    Slice,
    /// The box around a grid.
    Volume,
    /// A box for each particle, which paints the surfaces inside it.
    Decals,
    /// None: each particle is a point light.
    Lights,
}

impl Geometry {
    pub fn shows_grid(self) -> bool {
        matches!(self, Self::Slice | Self::Volume)
    }

    /// Whether it draws a chain as a whole.
    pub fn spans_chain(self) -> bool {
        matches!(self, Self::Chains | Self::Sheets)
    }

    pub fn is_strand(self) -> bool {
        matches!(self, Self::Chains | Self::Trails)
    }
}

/// `shaders/render/renderer.wgsl` repeats the numbers of this and of `Facing`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Blend {
    Alpha,
    Additive,
    Opaque,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Facing {
    Camera,
    Velocity,
    Orientation,
    /// From a particle to the next of its chain.
    Chain,
}

/// When in a frame a renderer does its work, from first to last.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Phase {
    Light,
    Opaque,
    Decal,
    Blended,
    Distortion,
}

/// The images that a renderer can have, in the order of their bindings in `shaders/render/maps.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Map {
    Color,
    Normal,
    Emission,
    Motion,
    /// Lit from the right, the top and the back.
    SixWayA,
    /// Lit from the left, the bottom and the front.
    SixWayB,
}

impl Map {
    pub const ALL: [Self; 6] = [
        Self::Color,
        Self::Normal,
        Self::Emission,
        Self::Motion,
        Self::SixWayA,
        Self::SixWayB,
    ];

    /// Whether it holds sRGB colours, and not plain numbers.
    pub fn is_color(self) -> bool {
        matches!(self, Self::Color | Self::Emission)
    }
}

/// Something for each `Map`.
pub type Maps<T> = [Option<T>; Map::ALL.len()];

/// The keys that are the same for every particle.
#[derive(Clone, Copy, Debug)]
pub struct Style {
    pub kind: &'static RendererKind,
    /// These three are `None` when they are derived from the other keys.
    pub blend: Option<Blend>,
    pub lit: Option<bool>,
    pub shadows: Option<bool>,
    pub sort: bool,
    /// Whether it has a map that only lighting would show.
    pub has_light_map: bool,
    /// Whether a quad bends what is behind it.
    pub distorts: bool,
    /// The share of a frame that a full value of the motion map stands for.
    pub motion_scale: f32,
    /// Whether a quad has a fixed size in pixels.
    pub is_point: bool,
    pub facing: Facing,
    /// Whether a strand is a tube.
    pub is_round: bool,
    /// The curve segments per link, and the sides of a tube.
    pub segments: u32,
    pub sides: u32,
    /// The columns and rows of a flipbook.
    pub frames: [u32; 2],
    /// A trail's length in seconds, and in points.
    pub duration: f64,
    pub points: u32,
    /// Whether a trail runs out after its particle has died.
    pub lingers: bool,
    /// The metres of a strand that one repeat of its texture covers. `None` stretches it.
    pub tile_length: Option<f32>,
}

impl Style {
    pub fn blend(&self) -> Blend {
        self.blend.unwrap_or(if self.is_round {
            Blend::Opaque
        } else {
            Blend::Alpha
        })
    }

    pub fn is_opaque(&self) -> bool {
        self.blend() == Blend::Opaque
    }

    pub fn is_lit(&self) -> bool {
        let is_paint = self.kind.geometry == Geometry::Decals && self.blend() == Blend::Alpha;
        self.lit
            .unwrap_or(self.is_opaque() || self.has_light_map || is_paint)
    }

    pub fn is_sorted(&self) -> bool {
        self.sort && self.blend() == Blend::Alpha
    }

    pub fn phase(&self) -> Phase {
        match self.kind.geometry {
            Geometry::Lights => Phase::Light,
            Geometry::Decals => Phase::Decal,
            Geometry::Slice => Phase::Opaque,
            _ if self.distorts => Phase::Distortion,
            _ if self.is_opaque() => Phase::Opaque,
            _ => Phase::Blended,
        }
    }

    /// Whether it needs rotation-minimising frames, or distances, along each strand.
    pub fn needs_frames(&self) -> bool {
        self.is_round || self.facing == Facing::Chain || self.tile_length.is_some()
    }

    pub fn casts_shadows(&self) -> bool {
        self.shadows != Some(false) && self.is_opaque() && !self.kind.geometry.shows_grid()
    }

    /// Whether it casts a shadow as dark as its alpha.
    pub fn dims_sunlight(&self) -> bool {
        self.shadows == Some(true) && self.blend() == Blend::Alpha
    }
}

/// Which meshes a renderer draws, and what it takes from their files.
#[derive(Default)]
pub struct MeshKeys {
    /// Each is a built-in shape, a source of `[data]`, or a file.
    pub names: Vec<Spanned<String>>,
    pub materials: Option<bool>,
    pub animation: Option<Spanned<Playing>>,
    pub loops: Option<bool>,
}

#[derive(Clone, PartialEq)]
pub enum Playing {
    Nothing,
    First,
    Named(String),
}

/// What a slice or a volume shows.
pub struct GridView {
    /// Empty for the emitter's only grid.
    pub grid: Spanned<String>,
    pub attribute: Spanned<String>,
    pub glow: Option<Spanned<String>>,
    pub style: GridStyle,
}

#[derive(Clone, Copy, Debug)]
pub struct GridStyle {
    /// A slice lies `at` from 0 to 1 along the axis.
    pub axis: u32,
    pub at: f32,
    pub range: [f32; 2],
    /// The extinction per metre where the attribute is 1.
    pub density: f32,
    pub color: [f32; 4],
    pub glow_color: [f32; 4],
    /// How far noise displaces the samples, in cells.
    pub detail: f32,
}

pub struct Renderer {
    /// Unique among its emitter's renderers and stacks, once the emitter is read.
    pub name: String,
    /// The value of `type`.
    pub span: Span,
    pub enabled: bool,
    pub style: Style,
    pub properties: Inputs,
    pub material: Stack,
    pub maps: Maps<Spanned<String>>,
    pub mesh: MeshKeys,
    pub sort_group: Option<Spanned<String>>,
    pub grid_view: GridView,
    /// Inherited keys included. Empty for the renderer of an emitter that gives none.
    pub keys: super::WrittenKeys,
}

impl Renderer {
    pub fn new(kind: &'static RendererKind, span: Span) -> Self {
        Self {
            name: kind.name.into(),
            enabled: true,
            style: Style {
                kind,
                blend: None,
                lit: None,
                sort: true,
                shadows: None,
                has_light_map: false,
                distorts: false,
                motion_scale: 0.05,
                is_point: false,
                facing: Facing::Camera,
                is_round: false,
                segments: 3,
                sides: 10,
                frames: [1; 2],
                duration: 0.5,
                points: 16,
                lingers: false,
                tile_length: None,
            },
            properties: Vec::new(),
            keys: Vec::new(),
            material: Stack::new(),
            maps: Maps::default(),
            mesh: MeshKeys::default(),
            sort_group: None,
            grid_view: GridView {
                grid: span.holding(String::new()),
                attribute: span.holding("density".into()),
                glow: None,
                style: GridStyle {
                    axis: 2,
                    at: 0.5,
                    range: [0.0, 1.0],
                    density: 5.0,
                    color: [0.7; 4],
                    detail: 0.0,
                    glow_color: [1.0, 0.3, 0.05, 1.0],
                },
            },
            span,
        }
    }

    /// Whether it points along the velocity, in a way that still shows when the particle stops.
    pub fn needs_heading(&self) -> bool {
        let is_given = |name: &str| self.properties.iter().any(|(key, _)| key.value == name);
        let is_disc = self.style.kind.geometry == Geometry::Quads
            && self.maps.iter().all(Option::is_none)
            && self.material.is_empty()
            && !is_given("scale");
        (self.style.facing == Facing::Velocity || is_given("stretch")) && !is_disc
    }

    /// The images and the meshes that it names.
    pub fn files(&self) -> impl Iterator<Item = &Spanned<String>> {
        self.maps.iter().flatten().chain(&self.mesh.names)
    }

    pub fn needs_chains(&self) -> bool {
        self.style.kind.geometry == Geometry::Chains || self.style.facing == Facing::Chain
    }
}
