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
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Blend {
    Alpha,
    Additive,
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

pub fn renderer(mut table: Table<'_>, sink: &mut Diagnostics) -> Option<Renderer> {
    let types = [("points", Renderer::Points), ("sprite", Renderer::Sprite { blend: Blend::Alpha, stretch: 0.0 })];
    let mut renderer = table.required("type", sink, |node| node.choice(&types));
    if let Some(Renderer::Sprite { blend, stretch }) = &mut renderer {
        let blends = [("alpha", Blend::Alpha), ("additive", Blend::Additive)];
        *blend = table.optional("blend", sink, |node| node.choice(&blends)).unwrap_or(*blend);
        *stretch = table.optional("stretch", sink, |node| node.number_in(0.0..=100.0)).unwrap_or(0.0) as f32;
    }
    table.finish("a renderer", sink);
    renderer
}
