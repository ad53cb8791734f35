//! `type = "light"`: a point light at each particle.

use super::keys::Definition;
use crate::scene::model::{Geometry, RendererKind};

pub static DEFINITION: Definition = Definition {
    kind: RendererKind {
        name: "light",
        geometry: Geometry::Lights,
        properties: &[&[
            "position",
            "color",
            "visible",
            "intensity",
            "radius",
            "source_radius",
        ]],
        shader: |_, _| "store_lights",
    },
    defaults: |style| style.sort = false,
    read: |_, _, _| {},
};
