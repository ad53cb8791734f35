//! What defines a kind of renderer, and the groups of keys that several kinds share.

use crate::scene::model::{Blend, Facing, GridView, Map, Renderer, RendererKind, Style};
use crate::scene::read::stack;
use crate::scene::read::table::{Node, Table};
use crate::source::{Diagnostic, Diagnostics, Span};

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
    "emission",
    "erosion",
];
pub const QUAD_PROPERTIES: &[&str] = &[
    "size",
    "scale",
    "rotation",
    "orientation",
    "frame",
    "frame_count",
];
pub const STRAND_PROPERTIES: &[&str] = &["width", "taper", "fade", "tiling"];
pub const FACINGS: [(&str, Facing); 4] = [
    ("camera", Facing::Camera),
    ("velocity", Facing::Velocity),
    ("orientation", Facing::Orientation),
    ("chain", Facing::Chain),
];

/// The keys of all renderers that have a surface of their own.
pub fn surface(renderer: &mut Renderer, table: &mut Table<'_>, sink: &mut Diagnostics) {
    let blends = [
        ("alpha", Blend::Alpha),
        ("additive", Blend::Additive),
        ("opaque", Blend::Opaque),
    ];
    table.update("blend", &mut renderer.style.blend, sink, |node| {
        node.choice(&blends).map(Some)
    });
    table.update("sort", &mut renderer.style.sort, sink, Node::boolean);
    sort_group(renderer, table, sink);
    shadows(&mut renderer.style, table, sink);
    shading(renderer, table, sink);
}

pub fn sort_group(renderer: &mut Renderer, table: &mut Table<'_>, sink: &mut Diagnostics) {
    table.update("sort_group", &mut renderer.sort_group, sink, |node| {
        node.name().map(Some)
    });
}

pub fn shadows(style: &mut Style, table: &mut Table<'_>, sink: &mut Diagnostics) {
    table.update("shadows", &mut style.shadows, sink, |node| {
        node.boolean().map(Some)
    });
}

pub fn shading(renderer: &mut Renderer, table: &mut Table<'_>, sink: &mut Diagnostics) {
    table.update("lit", &mut renderer.style.lit, sink, |node| {
        node.boolean().map(Some)
    });
    texture_and_material(renderer, table, sink);
    map("emission_map", Map::Emission, renderer, table, sink);
    renderer.style.has_light_map |= renderer.maps[Map::Normal as usize].is_some();
}

fn map(
    key: &'static str,
    map: Map,
    renderer: &mut Renderer,
    table: &mut Table<'_>,
    sink: &mut Diagnostics,
) {
    table.update(key, &mut renderer.maps[map as usize], sink, |node| {
        node.string().map(Some)
    });
}

pub fn texture_and_material(
    renderer: &mut Renderer,
    table: &mut Table<'_>,
    sink: &mut Diagnostics,
) {
    map("texture", Map::Color, renderer, table, sink);
    map("normal_map", Map::Normal, renderer, table, sink);
    stack::replace(&mut renderer.material, table, "material", sink);
}

pub fn flipbook(renderer: &mut Renderer, table: &mut Table<'_>, sink: &mut Diagnostics) {
    table.update(
        "frames",
        &mut renderer.style.frames,
        sink,
        |node| match &node.array()?[..] {
            [columns, rows] => Ok([columns.whole(1..=256)?, rows.whole(1..=256)?]),
            _ => Err(Diagnostic::error(
                &node.span,
                "`frames` is `[columns, rows]`",
            )),
        },
    );
    map("motion_map", Map::Motion, renderer, table, sink);
    table.update(
        "motion_scale",
        &mut renderer.style.motion_scale,
        sink,
        |node| Ok(node.number_in(-1.0..=1.0)? as f32),
    );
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
