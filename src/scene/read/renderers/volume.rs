//! `type = "volume"`: a grid ray-marched as smoke and fire.

use super::keys::{self, Definition};
use crate::scene::model::{Geometry, Renderer, RendererKind};
use crate::scene::read::table::Table;
use crate::scene::read::value;
use crate::source::Diagnostics;

pub static DEFINITION: Definition = Definition {
    kind: RendererKind {
        name: "volume",
        geometry: Geometry::Volume,
        properties: &[],
        shader: |_, _| "volume",
    },
    defaults: |_| {},
    read,
};

fn read(renderer: &mut Renderer, table: &mut Table<'_>, sink: &mut Diagnostics) {
    keys::sort_group(renderer, table, sink);
    keys::shadows(&mut renderer.style, table, sink);
    let view = &mut renderer.grid_view;
    keys::grid_and_attribute(view, table, sink);
    table.update("density", &mut view.style.density, sink, value::up_to(1e6));
    table.update("detail", &mut view.style.detail, sink, value::up_to(8.0));
    table.update("color", &mut view.style.color, sink, value::color);
    table.update("glow", &mut view.glow, sink, |node| node.string().map(Some));
    table.update("glow_color", &mut view.style.glow_color, sink, value::color);
}
