//! What is drawn over a scene to debug it: `[overlay]`, or the same from the window or the command line.

use super::renderer::AXES;
use super::table::{Node, Table};
use super::value;
use crate::source::{Diagnostics, Spanned};

/// Not an attribute, but it can be coloured by like one.
pub const LINK_STRETCH: &str = "link_stretch";
pub const COLOR_MAPS: [&str; 4] = ["rainbow", "heat", "diverging", "grey"];

#[derive(Clone, PartialEq)]
pub struct Overlay {
    /// What to colour by, such as `heat`, `velocity` or `velocity.y`.
    pub color: Option<String>,
    /// The values at the ends of the colour map. Without them it follows the particles.
    pub range: Option<[f32; 2]>,
    /// An index of `COLOR_MAPS`.
    pub color_map: usize,
    pub arrows: Option<String>,
    pub arrow_scale: f32,
    pub labels: Option<String>,
    /// A WGSL condition. Particles that fail it are hidden.
    pub filter: String,
    pub paths: bool,
    pub contacts: bool,
    pub neighbours: bool,
    pub bounds: bool,
    pub debug_lines: bool,
    pub distance: Option<DistanceSlice>,
}

/// A plane across an axis, `at` metres along it.
#[derive(Clone, Copy, PartialEq)]
pub struct DistanceSlice {
    pub axis: u32,
    pub at: f32,
}

impl Default for Overlay {
    fn default() -> Self {
        let (color, range, color_map, arrows, labels, filter, distance) = Default::default();
        let [paths, contacts, neighbours, bounds] = [false; 4];
        Self {
            color,
            range,
            color_map,
            arrows,
            arrow_scale: 1.0,
            labels,
            filter,
            paths,
            contacts,
            neighbours,
            bounds,
            debug_lines: true,
            distance,
        }
    }
}

impl Overlay {
    /// The attributes that must be stored for it to show.
    pub fn attributes(&self) -> impl Iterator<Item = String> {
        let paths = [&self.color, &self.arrows, &self.labels].into_iter().flatten();
        let named = paths.map(|path| if path == LINK_STRETCH { "rest_length" } else { Self::attribute_of(path) });
        named.chain(self.contacts.then_some("contact")).map(String::from)
    }

    pub fn attribute_of(path: &str) -> &str {
        path.split(['.', '[']).next().unwrap_or(path)
    }

    /// A path as people also write it.
    pub fn bare(path: &str) -> String {
        path.trim().trim_start_matches("Particle.").into()
    }
}

pub fn read(mut table: Table<'_>, sink: &mut Diagnostics) -> Spanned<Overlay> {
    let mut overlay = Overlay::default();
    for (key, path) in [("color", &mut overlay.color), ("arrows", &mut overlay.arrows), ("labels", &mut overlay.labels)]
    {
        *path = table.optional(key, sink, Node::string).map(|path| Overlay::bare(&path.value));
    }
    overlay.range = table.optional("range", sink, value::range);
    let maps: Vec<(&str, usize)> = COLOR_MAPS.into_iter().zip(0..).collect();
    table.update("color_map", &mut overlay.color_map, sink, |node| node.choice(&maps));
    table.update("arrow_scale", &mut overlay.arrow_scale, sink, |node| Ok(node.number_in(0.001..=1000.0)? as f32));
    let span = table.span_of("filter");
    table.update("filter", &mut overlay.filter, sink, |node| Ok(node.string()?.value));
    let Overlay { paths, contacts, neighbours, bounds, debug_lines, .. } = &mut overlay;
    for (key, flag) in [
        ("paths", paths),
        ("contacts", contacts),
        ("neighbours", neighbours),
        ("bounds", bounds),
        ("debug_lines", debug_lines),
    ] {
        table.update(key, flag, sink, Node::boolean);
    }
    if let Some(mut slice) = table.optional("distance", sink, Node::table) {
        let axis = slice.optional("axis", sink, |node| node.choice(&AXES)).unwrap_or(2);
        overlay.distance =
            Some(DistanceSlice { axis, at: slice.optional("at", sink, Node::number).unwrap_or(0.0) as f32 });
        slice.finish("a distance slice", sink);
    }
    table.finish("`[overlay]`", sink);
    span.holding(overlay)
}
