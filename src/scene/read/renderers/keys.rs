//! What defines a kind of renderer, and the groups of keys that several kinds share.

use crate::scene::model::{Blend, Facing, GridView, Renderer, RendererKind, Style};
use crate::scene::read::stack;
use crate::scene::read::table::{Node, Table};
use crate::source::{Diagnostics, Span};

pub struct Definition {
    pub kind: RendererKind,
    /// Changes the defaults of `Renderer::new`.
    pub defaults: fn(&mut Style),
    /// Reads its keys other than the properties.
    pub read: fn(&mut Renderer, &mut Table<'_>, &mut Diagnostics),
}

impl Definition {
    pub fn new_renderer(&'static self, span: Span) -> Renderer {
        let mut renderer = Renderer::new(&self.kind, span);
        (self.defaults)(&mut renderer.style);
        renderer
    }
}

pub const SURFACE_PROPERTIES: &[&str] = &[
    "position",
    "color",
    "visible",
    "glow",
    "roughness",
    "metallic",
    "soft",
];
pub const STRAND_PROPERTIES: &[&str] = &["width", "taper", "fade", "tiling"];
pub const FACINGS: [(&str, Facing); 4] = [
    ("camera", Facing::Camera),
    ("velocity", Facing::Velocity),
    ("orientation", Facing::Orientation),
    ("chain", Facing::Chain),
];

pub fn shading(style: &mut Style, table: &mut Table<'_>, sink: &mut Diagnostics) {
    let blends = [
        ("alpha", Blend::Alpha),
        ("additive", Blend::Additive),
        ("opaque", Blend::Opaque),
    ];
    table.update("blend", &mut style.blend, sink, |node| {
        node.choice(&blends).map(Some)
    });
    table.update("lit", &mut style.lit, sink, |node| node.boolean().map(Some));
    table.update("sort", &mut style.sort, sink, Node::boolean);
    table.update("shadows", &mut style.shadows, sink, Node::boolean);
}

pub fn texture_and_material(
    renderer: &mut Renderer,
    table: &mut Table<'_>,
    sink: &mut Diagnostics,
) {
    table.update("texture", &mut renderer.texture, sink, |node| {
        node.string().map(Some)
    });
    stack::replace(&mut renderer.material, table, "material", sink);
}

/// The keys of ribbons, tubes and trails.
pub fn strand(style: &mut Style, table: &mut Table<'_>, sink: &mut Diagnostics) {
    table.update("tile_length", &mut style.tile_length, sink, |node| {
        Ok(Some(node.number_in(1e-6..=1e6)? as f32))
    });
    table.update("segments", &mut style.segments, sink, |node| {
        node.whole(1..=16)
    });
}

pub fn sides(style: &mut Style, table: &mut Table<'_>, sink: &mut Diagnostics) {
    table.update("sides", &mut style.sides, sink, |node| node.whole(3..=64));
}

pub fn grid_and_attribute(view: &mut GridView, table: &mut Table<'_>, sink: &mut Diagnostics) {
    table.update("grid", &mut view.grid, sink, Node::string);
    table.update("attribute", &mut view.attribute, sink, Node::string);
}
