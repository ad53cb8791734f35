//! `type = "mesh"`: a copy of a mesh at each particle, or on each link of a chain.

use super::keys::{self, Definition, FACINGS, SURFACE_PROPERTIES};
use crate::scene::model::{Blend, Facing, Geometry, Renderer, RendererKind};
use crate::scene::read::table::Table;
use crate::source::Diagnostics;

pub static DEFINITION: Definition = Definition {
    kind: RendererKind {
        name: "mesh",
        geometry: Geometry::Mesh,
        properties: &[
            SURFACE_PROPERTIES,
            &[
                "size",
                "scale",
                "rotation",
                "orientation",
                "velocity",
                "tiling",
                "twists",
            ],
        ],
        shader: |_, _| "meshes",
    },
    defaults: |style| (style.blend, style.facing) = (Some(Blend::Opaque), Facing::Orientation),
    read,
};

fn read(renderer: &mut Renderer, table: &mut Table<'_>, sink: &mut Diagnostics) {
    keys::shading(&mut renderer.style, table, sink);
    table.update("facing", &mut renderer.style.facing, sink, |node| {
        node.choice(&FACINGS)
    });
    keys::texture_and_material(renderer, table, sink);
    table.update("mesh", &mut renderer.mesh, sink, |node| {
        node.string().map(Some)
    });
}
