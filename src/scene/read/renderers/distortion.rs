//! `type = "distortion"`: a sprite without colour, which bends what is behind it.

use super::keys::{self, Definition, FACINGS, QUAD_PROPERTIES};
use crate::scene::model::{Geometry, Renderer, RendererKind};
use crate::scene::read::table::Table;
use crate::source::Diagnostics;

pub static DEFINITION: Definition = Definition {
    kind: RendererKind {
        name: "distortion",
        geometry: Geometry::Quads,
        properties: &[
            &[
                "position", "color", "visible", "soft", "erosion", "strength",
            ],
            QUAD_PROPERTIES,
            &["velocity", "stretch"],
        ],
        // Overlays show it as a plain sprite.
        shader: |style, _| {
            if style.distorts {
                "distortion"
            } else {
                "sprites"
            }
        },
    },
    defaults: |style| (style.distorts, style.sort) = (true, false),
    read,
};

fn read(renderer: &mut Renderer, table: &mut Table<'_>, sink: &mut Diagnostics) {
    table.update("facing", &mut renderer.style.facing, sink, |node| {
        node.choice(&FACINGS[..3])
    });
    keys::texture_and_material(renderer, table, sink);
    keys::flipbook(renderer, table, sink);
}
