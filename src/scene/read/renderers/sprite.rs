//! `type = "sprite"`: a disc, or a textured quad, for each particle.

use super::keys::{self, Definition, FACINGS, QUAD_PROPERTIES, SURFACE_PROPERTIES};
use crate::scene::model::{Geometry, Map, Renderer, RendererKind};
use crate::scene::read::table::Table;
use crate::source::{Diagnostic, Diagnostics};

pub static DEFINITION: Definition = Definition {
    kind: RendererKind {
        name: "sprite",
        geometry: Geometry::Quads,
        properties: &[
            SURFACE_PROPERTIES,
            QUAD_PROPERTIES,
            &["velocity", "stretch"],
        ],
        shader: |_, is_plain| if is_plain { "plain_sprites" } else { "sprites" },
    },
    defaults: |_| {},
    read,
};

fn read(renderer: &mut Renderer, table: &mut Table<'_>, sink: &mut Diagnostics) {
    keys::surface(renderer, table, sink);
    table.update("facing", &mut renderer.style.facing, sink, |node| {
        node.choice(&FACINGS[..3])
    });
    keys::flipbook(renderer, table, sink);
    let six_way = table.optional("six_way", sink, |node| match &node.array()?[..] {
        [first, second] => Ok((first.string()?, second.string()?)),
        _ => Err(Diagnostic::error(&node.span, "`six_way` is two files: one lit from the right, top and back, and one from the left, bottom and front")),
    });
    if let Some((first, second)) = six_way {
        renderer.maps[Map::SixWayA as usize] = Some(first);
        renderer.maps[Map::SixWayB as usize] = Some(second);
        renderer.style.has_light_map = true;
    }
}
