//! Reads what surrounds the particles: the camera, the light, the ground, and how the image is developed.

use glam::Vec3;

use super::table::{Node, Table};
use super::value;
use crate::source::{Diagnostic, Diagnostics};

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

/// Colours are linear.
#[derive(Clone, Copy)]
pub struct Scenery {
    pub image: PostProcessing,
    pub sun: Sun,
    pub sky: Sky,
    pub ground: Ground,
}

#[derive(Clone, Copy)]
pub struct PostProcessing {
    /// In stops.
    pub exposure: f32,
    /// The share of the light that is scattered.
    pub bloom: f32,
    pub vignette: f32,
    pub is_filmic: bool,
    pub antialias: bool,
}

impl PostProcessing {
    /// Whether developing it would change nothing.
    pub fn is_plain(&self) -> bool {
        !self.is_filmic && [self.exposure, self.bloom, self.vignette] == [0.0; 3]
    }
}

#[derive(Clone, Copy)]
pub struct Sun {
    /// Toward it.
    pub direction: Vec3,
    pub color: Vec3,
    pub intensity: f32,
    pub shadows: bool,
    pub softness: f32,
}

#[derive(Clone, Copy)]
pub struct Sky {
    pub top: Vec3,
    pub horizon: Vec3,
    /// The light from above, and from below.
    pub ambient: Vec3,
    pub bounce: Vec3,
}

#[derive(Clone, Copy)]
pub struct Ground {
    /// Without a colour it is not solid.
    pub color: Option<Vec3>,
    pub height: f32,
    pub roughness: f32,
    /// How far from the origin it has faded into the horizon.
    pub reach: f32,
    pub grid: bool,
}

impl Default for Scenery {
    fn default() -> Self {
        Self {
            image: PostProcessing { exposure: 0.0, bloom: 0.06, vignette: 0.0, is_filmic: true, antialias: true },
            sun: Sun {
                direction: Vec3::new(0.45, 0.8, 0.4).normalize(),
                color: Vec3::new(1.0, 0.95, 0.86),
                intensity: 1.0,
                shadows: true,
                softness: 1.0,
            },
            sky: Sky {
                top: Vec3::new(0.003, 0.0036, 0.006),
                horizon: Vec3::new(0.008, 0.009, 0.015),
                ambient: Vec3::new(0.14, 0.18, 0.27),
                bounce: Vec3::new(0.05, 0.04, 0.04),
            },
            ground: Ground { color: None, height: 0.0, roughness: 0.8, reach: 12.0, grid: true },
        }
    }
}

fn color(node: &Node<'_>) -> Result<Vec3, Diagnostic> {
    value::color(node).map(|color| Vec3::from_slice(&color).max(Vec3::ZERO))
}

pub fn up_to(most: f64) -> impl Fn(&Node<'_>) -> Result<f32, Diagnostic> {
    move |node| Ok(node.number_in(0.0..=most)? as f32)
}

pub fn read(parent: &mut Table<'_>, sink: &mut Diagnostics) -> Scenery {
    let Scenery { mut image, mut sun, mut sky, mut ground } = Scenery::default();
    if let Some(mut table) = parent.optional("image", sink, Node::table) {
        table.update("exposure", &mut image.exposure, sink, |node| Ok(node.number_in(-20.0..=20.0)? as f32));
        table.update("bloom", &mut image.bloom, sink, up_to(1.0));
        table.update("vignette", &mut image.vignette, sink, up_to(1.0));
        table.update("tone_map", &mut image.is_filmic, sink, |node| node.choice(&[("filmic", true), ("none", false)]));
        table.update("antialias", &mut image.antialias, sink, Node::boolean);
        table.finish("`[image]`", sink);
    }
    if let Some(mut table) = parent.optional("sun", sink, Node::table) {
        table.update("direction", &mut sun.direction, sink, |node| {
            let direction = Vec3::from(node.numbers()?).try_normalize();
            direction.ok_or_else(|| Diagnostic::error(&node.span, "the sun's `direction` cannot be zero"))
        });
        table.update("color", &mut sun.color, sink, color);
        table.update("intensity", &mut sun.intensity, sink, up_to(10_000.0));
        table.update("shadows", &mut sun.shadows, sink, Node::boolean);
        table.update("softness", &mut sun.softness, sink, up_to(8.0));
        table.finish("`[sun]`", sink);
    }
    if let Some(mut table) = parent.optional("sky", sink, Node::table) {
        let Sky { top, horizon, ambient, bounce } = &mut sky;
        for (key, value) in [("top", top), ("horizon", horizon), ("ambient", ambient), ("bounce", bounce)] {
            table.update(key, value, sink, color);
        }
        table.finish("`[sky]`", sink);
    }
    if let Some(mut table) = parent.optional("ground", sink, Node::table) {
        ground.color = table.optional("color", sink, color);
        ground.grid = table.optional("grid", sink, Node::boolean).unwrap_or(ground.color.is_none());
        table.update("height", &mut ground.height, sink, |node| Ok(node.number()? as f32));
        table.update("roughness", &mut ground.roughness, sink, up_to(1.0));
        table.update("reach", &mut ground.reach, sink, |node| Ok(node.number_in(1e-3..=1e6)? as f32));
        table.finish("`[ground]`", sink);
    }
    Scenery { image, sun, sky, ground }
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
