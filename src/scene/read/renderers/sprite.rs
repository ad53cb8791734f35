//! `type = "sprite"`: a disc, or a textured quad, for each particle.

use super::keys::{self, Definition, FACINGS, SURFACE_PROPERTIES};
use crate::scene::model::{Geometry, Renderer, RendererKind};
use crate::scene::read::table::Table;
use crate::source::{Diagnostic, Diagnostics};

pub static DEFINITION: Definition = Definition {
    kind: RendererKind {
        name: "sprite",
        geometry: Geometry::Quads,
        properties: &[
            SURFACE_PROPERTIES,
            &[
                "size",
                "scale",
                "rotation",
                "orientation",
                "velocity",
                "stretch",
                "frame",
                "frame_count",
            ],
        ],
        shader: |_, is_plain| if is_plain { "plain_sprites" } else { "sprites" },
    },
    defaults: |_| {},
    read,
};

fn read(renderer: &mut Renderer, table: &mut Table<'_>, sink: &mut Diagnostics) {
    let style = &mut renderer.style;
    keys::shading(style, table, sink);
    table.update("facing", &mut style.facing, sink, |node| {
        node.choice(&FACINGS[..3])
    });
    table.update("frames", &mut style.frames, sink, |node| {
        match &node.array()?[..] {
            [columns, rows] => Ok([columns.whole(1..=256)?, rows.whole(1..=256)?]),
            _ => Err(Diagnostic::error(
                &node.span,
                "`frames` is `[columns, rows]`",
            )),
        }
    });
    keys::texture_and_material(renderer, table, sink);
}
