//! `type = "slice"`: a plane through a grid, coloured by one attribute.

use super::keys::{self, Definition};
use crate::scene::model::{Blend, Geometry, Renderer, RendererKind};
use crate::scene::read::table::Table;
use crate::scene::read::value;
use crate::source::Diagnostics;

pub static DEFINITION: Definition = Definition {
    kind: RendererKind {
        name: "slice",
        geometry: Geometry::Slice,
        properties: &[],
        shader: |_, _| "slice",
    },
    defaults: |style| style.blend = Some(Blend::Opaque),
    read,
};

fn read(renderer: &mut Renderer, table: &mut Table<'_>, sink: &mut Diagnostics) {
    keys::grid_and_attribute(&mut renderer.grid_view, table, sink);
    let style = &mut renderer.grid_view.style;
    table.update("axis", &mut style.axis, sink, |node| {
        node.choice(&value::AXES)
    });
    table.update("at", &mut style.at, sink, value::up_to(1.0));
    table.update("range", &mut style.range, sink, value::range);
}
