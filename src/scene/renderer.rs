//! Reads an `[[emitter.renderer]]`.

use super::scenery::up_to;
use super::table::{Node, Table};
use super::{Inputs, Stack, stack, value};
use crate::source::{Diagnostics, Span, Spanned};

pub const AXES: [(&str, u32); 3] = [("x", 0), ("y", 1), ("z", 2)];
const MAX_TRAIL_POINTS: u32 = 128;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RendererKind {
    Points,
    Sprite,
    Ribbon,
    Tube,
    Trail,
    Mesh,
    Slice,
    Volume,
}

pub const KINDS: [(&str, RendererKind); 8] = [
    ("points", RendererKind::Points),
    ("sprite", RendererKind::Sprite),
    ("ribbon", RendererKind::Ribbon),
    ("tube", RendererKind::Tube),
    ("trail", RendererKind::Trail),
    ("mesh", RendererKind::Mesh),
    ("slice", RendererKind::Slice),
    ("volume", RendererKind::Volume),
];

impl RendererKind {
    pub fn name(self) -> &'static str {
        KINDS[self as usize].0
    }

    pub fn shows_grid(self) -> bool {
        matches!(self, Self::Slice | Self::Volume)
    }

    pub fn is_strand(self) -> bool {
        matches!(self, Self::Ribbon | Self::Tube | Self::Trail)
    }

    /// Its keys that take any form of input.
    pub fn properties(self) -> Vec<&'static str> {
        let own: &[&str] = match self {
            Self::Slice | Self::Volume => return Vec::new(),
            Self::Points => return vec!["position", "color", "visible"],
            Self::Sprite => &["size", "scale", "rotation", "orientation", "velocity", "stretch", "frame"],
            Self::Mesh => &["size", "scale", "rotation", "orientation", "velocity", "tiling"],
            Self::Ribbon | Self::Tube | Self::Trail => &["width", "taper", "fade", "tiling"],
        };
        [&["position", "color", "visible", "glow", "roughness", "metallic", "soft"], own].concat()
    }
}

/// Shaders know these two by number.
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

const FACINGS: [(&str, Facing); 4] = [
    ("camera", Facing::Camera),
    ("velocity", Facing::Velocity),
    ("orientation", Facing::Orientation),
    ("chain", Facing::Chain),
];

/// The keys that are the same for every particle.
#[derive(Clone, Copy)]
pub struct Style {
    pub kind: RendererKind,
    blend: Option<Blend>,
    lit: Option<bool>,
    sort: bool,
    shadows: bool,
    pub facing: Facing,
    /// Whether a strand is a tube.
    pub is_round: bool,
    /// The pieces of curve that each link is drawn as, and the faces around a tube.
    pub segments: u32,
    pub sides: u32,
    /// The columns and rows of a flipbook.
    pub frames: [u32; 2],
    /// A trail's length in seconds, and in points.
    pub duration: f64,
    pub points: u32,
}

impl Style {
    pub fn blend(&self) -> Blend {
        let is_solid =
            self.is_round || matches!(self.kind, RendererKind::Ribbon | RendererKind::Mesh | RendererKind::Slice);
        self.blend.unwrap_or(if is_solid { Blend::Opaque } else { Blend::Alpha })
    }

    pub fn is_opaque(&self) -> bool {
        self.blend() == Blend::Opaque
    }

    pub fn is_lit(&self) -> bool {
        self.lit.unwrap_or(self.is_opaque())
    }

    pub fn is_sorted(&self) -> bool {
        self.sort && self.blend() == Blend::Alpha && self.kind != RendererKind::Points
    }

    /// Whether it needs directions that do not twist along each strand.
    pub fn needs_frames(&self) -> bool {
        self.is_round || self.facing == Facing::Chain
    }

    pub fn casts_shadows(&self) -> bool {
        self.shadows && self.is_opaque() && !self.kind.shows_grid()
    }
}

/// What a slice or a volume shows.
#[derive(Clone)]
pub struct GridStyle {
    /// Empty for the emitter's only grid.
    pub grid: Spanned<String>,
    pub attribute: Spanned<String>,
    /// A slice lies `at` from 0 to 1 along the axis.
    pub axis: u32,
    pub at: f32,
    pub range: [f32; 2],
    /// Scales the attribute to how much light a metre of it stops.
    pub density: f32,
    pub color: [f32; 4],
    pub glow: Option<Spanned<String>>,
    pub glow_color: [f32; 4],
    /// By how many cells it is ruffled.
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
    pub texture: Option<Spanned<String>>,
    /// A built-in shape, or a file.
    pub mesh: Option<Spanned<String>>,
    pub cells: GridStyle,
}

impl Renderer {
    pub fn new(kind: RendererKind, span: Span) -> Self {
        Self {
            name: kind.name().into(),
            enabled: true,
            style: Style {
                kind,
                blend: None,
                lit: None,
                sort: true,
                shadows: true,
                facing: if kind == RendererKind::Mesh { Facing::Orientation } else { Facing::Camera },
                is_round: kind == RendererKind::Tube,
                segments: if kind == RendererKind::Trail { 1 } else { 3 },
                sides: 10,
                frames: [1; 2],
                duration: 0.5,
                points: 16,
            },
            properties: Vec::new(),
            material: Vec::new(),
            texture: None,
            mesh: None,
            cells: GridStyle {
                grid: span.holding(String::new()),
                attribute: span.holding("density".into()),
                axis: 2,
                at: 0.5,
                range: [0.0, 1.0],
                density: 5.0,
                color: [0.7; 4],
                glow: None,
                detail: 0.0,
                glow_color: [1.0, 0.3, 0.05, 1.0],
            },
            span,
        }
    }

    pub fn needs_chains(&self) -> bool {
        matches!(self.style.kind, RendererKind::Ribbon | RendererKind::Tube) || self.style.facing == Facing::Chain
    }
}

pub fn read(mut table: Table<'_>, sink: &mut Diagnostics) -> Option<Renderer> {
    let span = table.span_of("type");
    let mut renderer = Renderer::new(table.kind("type", "a renderer", &KINDS, sink)?, span);
    table.update("name", &mut renderer.name, sink, |node| Ok(node.name()?.value));
    change(&mut renderer, table, sink);
    Some(renderer)
}

/// Reads what a renderer and an override of it have in common.
pub fn change(renderer: &mut Renderer, mut table: Table<'_>, sink: &mut Diagnostics) {
    let kind = renderer.style.kind;
    table.update("enabled", &mut renderer.enabled, sink, Node::boolean);
    for key in kind.properties() {
        if let Some(node) = table.take(key) {
            stack::set_input(&mut renderer.properties, node.span.holding(key.into()), &node, sink);
        }
    }
    if kind.shows_grid() {
        cells(&mut renderer.cells, kind, &mut table, sink);
    } else if kind != RendererKind::Points {
        style(&mut renderer.style, &mut table, sink);
        table.update("texture", &mut renderer.texture, sink, |node| node.string().map(Some));
        stack::replace(&mut renderer.material, &mut table, "material", sink);
    }
    if kind == RendererKind::Mesh {
        table.update("mesh", &mut renderer.mesh, sink, |node| node.string().map(Some));
    }
    table.finish(&format!("a {} renderer", kind.name()), sink);
}

fn style(style: &mut Style, table: &mut Table<'_>, sink: &mut Diagnostics) {
    let blends = [("alpha", Blend::Alpha), ("additive", Blend::Additive), ("opaque", Blend::Opaque)];
    table.update("blend", &mut style.blend, sink, |node| node.choice(&blends).map(Some));
    table.update("lit", &mut style.lit, sink, |node| node.boolean().map(Some));
    table.update("sort", &mut style.sort, sink, Node::boolean);
    table.update("shadows", &mut style.shadows, sink, Node::boolean);
    match style.kind {
        RendererKind::Sprite => {
            table.update("facing", &mut style.facing, sink, |node| node.choice(&FACINGS[..3]));
            table.update("frames", &mut style.frames, sink, |node| match &node.array()?[..] {
                [columns, rows] => Ok([columns.whole(1..=256)?, rows.whole(1..=256)?]),
                _ => Err(crate::source::Diagnostic::error(&node.span, "`frames` is `[columns, rows]`")),
            });
        }
        RendererKind::Mesh => table.update("facing", &mut style.facing, sink, |node| node.choice(&FACINGS)),
        RendererKind::Trail => {
            table.update("shape", &mut style.is_round, sink, |node| node.choice(&[("ribbon", false), ("tube", true)]));
            table.update("duration", &mut style.duration, sink, |node| node.number_in(0.001..=3600.0));
            table.update("points", &mut style.points, sink, |node| node.whole(2..=MAX_TRAIL_POINTS));
        }
        _ => {}
    }
    if style.kind.is_strand() {
        table.update("segments", &mut style.segments, sink, |node| node.whole(1..=16));
    }
    if style.is_round || style.kind == RendererKind::Trail {
        table.update("sides", &mut style.sides, sink, |node| node.whole(3..=64));
    }
}

fn cells(renderer: &mut GridStyle, kind: RendererKind, table: &mut Table<'_>, sink: &mut Diagnostics) {
    table.update("grid", &mut renderer.grid, sink, Node::string);
    table.update("attribute", &mut renderer.attribute, sink, Node::string);
    if kind == RendererKind::Slice {
        table.update("axis", &mut renderer.axis, sink, |node| node.choice(&AXES));
        table.update("at", &mut renderer.at, sink, up_to(1.0));
        table.update("range", &mut renderer.range, sink, value::range);
    } else {
        table.update("density", &mut renderer.density, sink, up_to(1e6));
        table.update("detail", &mut renderer.detail, sink, up_to(8.0));
        table.update("color", &mut renderer.color, sink, value::color);
        table.update("glow", &mut renderer.glow, sink, |node| node.string().map(Some));
        table.update("glow_color", &mut renderer.glow_color, sink, value::color);
    }
}
