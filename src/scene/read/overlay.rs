//! Reads `[overlay]`.

use super::table::{Node, Table};
use super::value::{self, AXES};
use crate::scene::model::{COLOR_MAPS, DistanceSlice, Overlay};
use crate::source::{Diagnostics, Spanned};

pub fn read(mut table: Table<'_>, sink: &mut Diagnostics) -> Spanned<Overlay> {
    let mut overlay = Overlay::default();
    for (key, path) in [
        ("color", &mut overlay.color),
        ("arrows", &mut overlay.arrows),
        ("labels", &mut overlay.labels),
    ] {
        *path = table
            .optional(key, sink, Node::string)
            .map(|path| Overlay::bare(&path.value));
    }
    overlay.range = table.optional("range", sink, value::range);
    let maps: Vec<(&str, usize)> = COLOR_MAPS.into_iter().zip(0..).collect();
    table.update("color_map", &mut overlay.color_map, sink, |node| {
        node.choice(&maps)
    });
    table.update("arrow_scale", &mut overlay.arrow_scale, sink, |node| {
        Ok(node.number_in(0.001..=1000.0)? as f32)
    });
    let span = table.span_of("filter");
    table.update("filter", &mut overlay.filter, sink, |node| {
        Ok(node.string()?.value)
    });
    let Overlay {
        paths,
        contacts,
        frames,
        ties,
        neighbours,
        bounds,
        overdraw,
        debug_lines,
        ..
    } = &mut overlay;
    for (key, flag) in [
        ("paths", paths),
        ("contacts", contacts),
        ("frames", frames),
        ("ties", ties),
        ("neighbours", neighbours),
        ("bounds", bounds),
        ("overdraw", overdraw),
        ("debug_lines", debug_lines),
    ] {
        table.update(key, flag, sink, Node::boolean);
    }
    if let Some(mut slice) = table.optional("distance", sink, Node::table) {
        let axis = slice
            .optional("axis", sink, |node| node.choice(&AXES))
            .unwrap_or(2);
        overlay.distance = Some(DistanceSlice {
            axis,
            at: slice.optional("at", sink, Node::number).unwrap_or(0.0) as f32,
        });
        slice.finish("a distance slice", sink);
    }
    table.finish("`[overlay]`", sink);
    span.holding(overlay)
}
