//! Reads the keys that say how a scene is shown.

use glam::Vec3;

use super::table::{Node, Table};
use crate::source::Diagnostics;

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

#[derive(Clone, Copy, Debug, PartialEq)]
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

pub fn renderer(mut table: Table<'_>, has_links: bool, sink: &mut Diagnostics) -> Option<Renderer> {
    let kind =
        table.kind("type", "a renderer", &["points", "sprite", "ribbon", "tube"].map(|name| (name, name)), sink)?;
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
        _ => Renderer::Tube {
            strand: strand(&mut table, sink),
            sides: table.optional("sides", sink, |node| node.whole(3..=64)).unwrap_or(10),
        },
    };
    if matches!(renderer, Renderer::Ribbon { .. } | Renderer::Tube { .. }) && !has_links {
        sink.error(&table.span, format!("a {kind} is drawn along chains, so its emitter needs `links`"));
    }
    table.finish(&format!("a {kind} renderer"), sink);
    Some(renderer)
}

fn strand(table: &mut Table<'_>, sink: &mut Diagnostics) -> Strand {
    Strand {
        width: table.optional("width", sink, |node| node.number_in(1e-6..=1e6)).map(|width| width as f32),
        taper: table.optional("taper", sink, |node| node.number_in(0.0..=1.0)).unwrap_or(0.0) as f32,
        segments: table.optional("segments", sink, |node| node.whole(1..=16)).unwrap_or(3),
    }
}
