//! Reads `[camera]`, `[sun]`, `[sky]`, `[ground]` and `[image]`.

use glam::Vec3;

use super::table::{Node, Table};
use super::value::{self, up_to};
use crate::scene::model::{Camera, Scenery, Sky};
use crate::source::{Diagnostic, Diagnostics};

fn color(node: &Node<'_>) -> Result<Vec3, Diagnostic> {
    value::color(node).map(|color| Vec3::from_slice(&color).max(Vec3::ZERO))
}

pub fn read(parent: &mut Table<'_>, sink: &mut Diagnostics) -> Scenery {
    let Scenery {
        mut image,
        mut sun,
        mut sky,
        mut ground,
    } = Scenery::default();
    if let Some(mut table) = parent.optional("image", sink, Node::table) {
        table.update("exposure", &mut image.exposure, sink, |node| {
            Ok(node.number_in(-20.0..=20.0)? as f32)
        });
        table.update("bloom", &mut image.bloom, sink, up_to(1.0));
        table.update("vignette", &mut image.vignette, sink, up_to(1.0));
        table.update("tone_map", &mut image.is_filmic, sink, |node| {
            node.choice(&[("filmic", true), ("none", false)])
        });
        table.update("antialias", &mut image.antialias, sink, Node::boolean);
        table.finish("`[image]`", sink);
    }
    if let Some(mut table) = parent.optional("sun", sink, Node::table) {
        table.update("direction", &mut sun.direction, sink, |node| {
            let direction = Vec3::from(node.numbers()?).try_normalize();
            direction.ok_or_else(|| {
                Diagnostic::error(&node.span, "the sun's `direction` cannot be zero")
            })
        });
        table.update("color", &mut sun.color, sink, color);
        table.update("intensity", &mut sun.intensity, sink, up_to(10_000.0));
        table.update("shadows", &mut sun.shadows, sink, Node::boolean);
        table.update("softness", &mut sun.softness, sink, up_to(8.0));
        table.finish("`[sun]`", sink);
    }
    if let Some(mut table) = parent.optional("sky", sink, Node::table) {
        let Sky {
            top,
            horizon,
            ambient,
            bounce,
        } = &mut sky;
        for (key, value) in [
            ("top", top),
            ("horizon", horizon),
            ("ambient", ambient),
            ("bounce", bounce),
        ] {
            table.update(key, value, sink, color);
        }
        table.finish("`[sky]`", sink);
    }
    if let Some(mut table) = parent.optional("ground", sink, Node::table) {
        ground.color = table.optional("color", sink, color);
        ground.grid = table
            .optional("grid", sink, Node::boolean)
            .unwrap_or(ground.color.is_none());
        table.update("height", &mut ground.height, sink, |node| {
            Ok(node.number()? as f32)
        });
        table.update("roughness", &mut ground.roughness, sink, up_to(1.0));
        table.update("reach", &mut ground.reach, sink, |node| {
            Ok(node.number_in(1e-3..=1e6)? as f32)
        });
        table.finish("`[ground]`", sink);
    }
    Scenery {
        image,
        sun,
        sky,
        ground,
    }
}

pub fn camera(mut table: Table<'_>, sink: &mut Diagnostics) -> Camera {
    let default = Camera::default();
    let camera = Camera {
        position: table
            .optional("position", sink, Node::numbers)
            .map_or(default.position, Vec3::from),
        target: table
            .optional("target", sink, Node::numbers)
            .map_or(default.target, Vec3::from),
        fov: table
            .optional("fov", sink, |node| node.number_in(1.0..=170.0))
            .map_or(default.fov, |fov| fov as f32),
    };
    if camera.position == camera.target {
        sink.error(
            &table.span,
            "the camera's `position` and `target` must differ",
        );
    }
    table.finish("`[camera]`", sink);
    camera
}
