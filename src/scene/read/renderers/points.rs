//! `type = "points"`: a dot of a few pixels for each particle.

use super::keys::{self, Definition};
use crate::scene::model::{Geometry, RendererKind};

pub static DEFINITION: Definition = Definition {
    kind: RendererKind {
        name: "points",
        geometry: Geometry::Quads,
        properties: &[&["position", "color", "visible"]],
        shader: |_, is_plain| if is_plain { "plain_sprites" } else { "sprites" },
    },
    defaults: |style| (style.is_point, style.sort) = (true, false),
    read: keys::sort_group,
};
