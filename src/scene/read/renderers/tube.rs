//! `type = "tube"`: a round tube along each chain, or through particles in order of birth.

use super::keys::{self, Definition, STRAND_PROPERTIES, SURFACE_PROPERTIES};
use crate::scene::model::{Geometry, Renderer, RendererKind};
use crate::scene::read::table::Table;
use crate::source::Diagnostics;

pub static DEFINITION: Definition = Definition {
    kind: RendererKind {
        name: "tube",
        geometry: Geometry::Chains,
        properties: &[
            SURFACE_PROPERTIES,
            STRAND_PROPERTIES,
            &["orientation", "twists"],
        ],
        shader: |_, _| "tubes",
    },
    defaults: |style| style.is_round = true,
    read,
};

fn read(renderer: &mut Renderer, table: &mut Table<'_>, sink: &mut Diagnostics) {
    keys::strand(&mut renderer.style, table, sink);
    keys::sides(&mut renderer.style, table, sink);
    keys::surface(renderer, table, sink);
}
