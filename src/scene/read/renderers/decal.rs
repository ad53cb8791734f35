//! `type = "decal"`: a sprite's picture, projected on the opaque surfaces near each particle.

use super::keys::{self, Definition, QUAD_PROPERTIES};
use crate::scene::model::{Blend, Geometry, Renderer, RendererKind};
use crate::scene::read::table::Table;
use crate::source::Diagnostics;

pub static DEFINITION: Definition = Definition {
    kind: RendererKind {
        name: "decal",
        geometry: Geometry::Decals,
        properties: &[
            &[
                "position",
                "color",
                "visible",
                "glow",
                "roughness",
                "metallic",
                "emission",
                "erosion",
            ],
            QUAD_PROPERTIES,
            &["normal", "max_angle", "fade_out"],
        ],
        shader: |_, _| "decals",
    },
    defaults: |_| {},
    read,
};

fn read(renderer: &mut Renderer, table: &mut Table<'_>, sink: &mut Diagnostics) {
    let blends = [("alpha", Blend::Alpha), ("additive", Blend::Additive)];
    table.update("blend", &mut renderer.style.blend, sink, |node| {
        node.choice(&blends).map(Some)
    });
    keys::shading(renderer, table, sink);
    keys::flipbook(renderer, table, sink);
}
