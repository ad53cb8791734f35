//! `type = "sheet"`: a two-sided surface over the rows and columns of each chain.

use super::keys::{self, Definition, SURFACE_PROPERTIES};
use crate::scene::model::{Blend, Geometry, Renderer, RendererKind};
use crate::scene::read::table::Table;
use crate::source::Diagnostics;

pub static DEFINITION: Definition = Definition {
    kind: RendererKind {
        name: "sheet",
        geometry: Geometry::Sheets,
        properties: &[SURFACE_PROPERTIES, &["tiling"]],
        shader: |_, _| "sheets",
    },
    defaults: |style| style.blend = Some(Blend::Opaque),
    read,
};

fn read(renderer: &mut Renderer, table: &mut Table<'_>, sink: &mut Diagnostics) {
    keys::surface(renderer, table, sink);
}
