//! Reads the keys that say how a scene is shown.

use glam::Vec3;

use super::table::{Node, Table};
use super::value;
use crate::source::{Diagnostics, Spanned};

pub const AXES: [(&str, u32); 3] = [("x", 0), ("y", 1), ("z", 2)];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub position: Vec3,
    pub target: Vec3,
    /// The vertical field of view in degrees.
    pub fov: f32,
}

impl Default for Camera {
    fn default() -> Self {
        Self { position: Vec3::new(3.0, 2.5, 6.0), target: Vec3::Y, fov: 40.0 }
    }
}

#[derive(Clone, Debug)]
pub enum Renderer {
    Points,
    /// `stretch` is the seconds of motion that a sprite is drawn out over.
    Sprite {
        blend: Blend,
        stretch: f32,
    },
    Ribbon {
        strand: Strand,
        blend: Blend,
    },
    Tube {
        strand: Strand,
        sides: u32,
    },
    /// A plane through a grid, coloured by the attribute. `at` runs from 0 to 1 along the axis.
    Slice {
        look: GridLook,
        axis: u32,
        at: f32,
        range: [f32; 2],
    },
    /// A grid as smoke. `density` scales the attribute to how much light a metre of it stops.
    Volume {
        look: GridLook,
        density: f32,
        color: [f32; 4],
        glow: Option<Spanned<String>>,
        glow_color: [f32; 4],
    },
}

impl Renderer {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Points => "points",
            Self::Sprite { .. } => "sprite",
            Self::Ribbon { .. } => "ribbon",
            Self::Tube { .. } => "tube",
            Self::Slice { .. } => "slice",
            Self::Volume { .. } => "volume",
        }
    }

    pub fn grid_look(&self) -> Option<&GridLook> {
        match self {
            Self::Slice { look, .. } | Self::Volume { look, .. } => Some(look),
            _ => None,
        }
    }
}

/// What a renderer shows of a grid.
#[derive(Clone, Debug)]
pub struct GridLook {
    /// Empty for the emitter's only grid.
    pub grid: Spanned<String>,
    pub attribute: Spanned<String>,
}

/// What ribbons and tubes have in common.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Strand {
    /// Takes the place of the particles' `size`.
    pub width: Option<f32>,
    /// The share of the width that is lost by the tip.
    pub taper: f32,
    /// The pieces of curve that each link is drawn as.
    pub segments: u32,
}

/// Shaders know these by number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Blend {
    Alpha,
    Additive,
    Opaque,
}

pub fn camera(mut table: Table<'_>, sink: &mut Diagnostics) -> Camera {
    let default = Camera::default();
    let camera = Camera {
        position: table.optional("position", sink, Node::numbers).map_or(default.position, Vec3::from),
        target: table.optional("target", sink, Node::numbers).map_or(default.target, Vec3::from),
        fov: table.optional("fov", sink, |node| node.number_in(1.0..=170.0)).map_or(default.fov, |fov| fov as f32),
    };
    if camera.position == camera.target {
        sink.error(&table.span, "the camera's `position` and `target` must differ");
    }
    table.finish("`[camera]`", sink);
    camera
}

pub fn renderer(mut table: Table<'_>, sink: &mut Diagnostics) -> Option<Spanned<Renderer>> {
    let kinds = ["points", "sprite", "ribbon", "tube", "slice", "volume"].map(|name| (name, name));
    let kind = table.kind("type", "a renderer", &kinds, sink)?;
    let blends = [("alpha", Blend::Alpha), ("additive", Blend::Additive), ("opaque", Blend::Opaque)];
    let renderer = match kind {
        "points" => Renderer::Points,
        "sprite" => Renderer::Sprite {
            blend: table.optional("blend", sink, |node| node.choice(&blends[..2])).unwrap_or(Blend::Alpha),
            stretch: table.optional("stretch", sink, |node| node.number_in(0.0..=100.0)).unwrap_or(0.0) as f32,
        },
        "ribbon" => Renderer::Ribbon {
            strand: strand(&mut table, sink),
            blend: table.optional("blend", sink, |node| node.choice(&blends)).unwrap_or(Blend::Opaque),
        },
        "slice" => Renderer::Slice {
            look: grid_look(&mut table, sink),
            axis: table.optional("axis", sink, |node| node.choice(&AXES)).unwrap_or(2),
            at: table.optional("at", sink, |node| node.number_in(0.0..=1.0)).unwrap_or(0.5) as f32,
            range: table.optional("range", sink, value::range).unwrap_or([0.0, 1.0]),
        },
        "volume" => Renderer::Volume {
            look: grid_look(&mut table, sink),
            density: table.optional("density", sink, |node| node.number_in(0.0..=1e6)).unwrap_or(5.0) as f32,
            color: table.optional("color", sink, value::color).unwrap_or([0.7; 4]),
            glow: table.optional("glow", sink, Node::string),
            glow_color: table.optional("glow_color", sink, value::color).unwrap_or([1.0, 0.3, 0.05, 1.0]),
        },
        _ => Renderer::Tube {
            strand: strand(&mut table, sink),
            sides: table.optional("sides", sink, |node| node.whole(3..=64)).unwrap_or(10),
        },
    };
    let renderer = table.span.holding(renderer);
    table.finish(&format!("a {kind} renderer"), sink);
    Some(renderer)
}

fn grid_look(table: &mut Table<'_>, sink: &mut Diagnostics) -> GridLook {
    let [grid, attribute] = [("grid", ""), ("attribute", "density")].map(|(key, default)| {
        table.optional(key, sink, Node::string).unwrap_or_else(|| table.span.holding(default.into()))
    });
    GridLook { grid, attribute }
}

fn strand(table: &mut Table<'_>, sink: &mut Diagnostics) -> Strand {
    Strand {
        width: table.optional("width", sink, |node| node.number_in(1e-6..=1e6)).map(|width| width as f32),
        taper: table.optional("taper", sink, |node| node.number_in(0.0..=1.0)).unwrap_or(0.0) as f32,
        segments: table.optional("segments", sink, |node| node.whole(1..=16)).unwrap_or(3),
    }
}
