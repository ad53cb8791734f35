//! `type = "ribbon"`: a strip along each chain, or through particles in order of birth.

use super::keys::{self, Definition, STRAND_PROPERTIES, SURFACE_PROPERTIES};
use crate::scene::model::{Blend, Facing, Geometry, Renderer, RendererKind};
use crate::scene::read::table::Table;
use crate::source::Diagnostics;

pub static DEFINITION: Definition = Definition {
    kind: RendererKind {
        name: "ribbon",
        geometry: Geometry::Chains,
        properties: &[SURFACE_PROPERTIES, STRAND_PROPERTIES, &["orientation"]],
        shader: |_, _| "ribbons",
    },
    defaults: |style| style.blend = Some(Blend::Opaque),
    read,
};

fn read(renderer: &mut Renderer, table: &mut Table<'_>, sink: &mut Diagnostics) {
    keys::strand(&mut renderer.style, table, sink);
    let facings = [
        ("camera", Facing::Camera),
        ("orientation", Facing::Orientation),
    ];
    table.update("facing", &mut renderer.style.facing, sink, |node| {
        node.choice(&facings)
    });
    keys::surface(renderer, table, sink);
}
