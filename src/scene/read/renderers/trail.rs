//! `type = "trail"`: a ribbon or a tube through each particle's past positions.

use super::keys::{self, Definition, STRAND_PROPERTIES, SURFACE_PROPERTIES};
use crate::scene::model::{Geometry, Renderer, RendererKind};
use crate::scene::read::table::{Node, Table};
use crate::source::Diagnostics;

const MAX_POINTS: u32 = 128;

pub static DEFINITION: Definition = Definition {
    kind: RendererKind {
        name: "trail",
        geometry: Geometry::Trails,
        properties: &[SURFACE_PROPERTIES, STRAND_PROPERTIES],
        shader: |style, _| if style.is_round { "tubes" } else { "ribbons" },
    },
    defaults: |style| style.segments = 1,
    read,
};

fn read(renderer: &mut Renderer, table: &mut Table<'_>, sink: &mut Diagnostics) {
    let style = &mut renderer.style;
    table.update("shape", &mut style.is_round, sink, |node| {
        node.choice(&[("ribbon", false), ("tube", true)])
    });
    table.update("duration", &mut style.duration, sink, |node| {
        node.number_in(0.001..=3600.0)
    });
    table.update("points", &mut style.points, sink, |node| {
        node.whole(2..=MAX_POINTS)
    });
    table.update("linger", &mut style.lingers, sink, Node::boolean);
    keys::strand(style, table, sink);
    keys::sides(style, table, sink);
    keys::surface(renderer, table, sink);
}
