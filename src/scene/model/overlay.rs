//! The debug overlay, as `[overlay]`, the window or the command line sets it.

/// A pseudo-attribute that the overlay can colour by.
pub const LINK_STRETCH: &str = "link_stretch";

pub const COLOR_MAPS: [&str; 4] = ["rainbow", "heat", "diverging", "grey"];

#[derive(Clone, Debug, PartialEq)]
pub struct Overlay {
    /// What to colour by, such as `heat`, `velocity` or `velocity.y`.
    pub color: Option<String>,
    /// The value range of the colour map. Without it, the range adapts to the particles.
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
    pub frames: bool,
    pub ties: bool,
    pub neighbours: bool,
    pub bounds: bool,
    /// Shows how many fragments are drawn at each pixel, instead of the picture.
    pub overdraw: bool,
    pub debug_lines: bool,
    pub distance: Option<DistanceSlice>,
}

/// A plane perpendicular to an axis, `at` metres along it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DistanceSlice {
    pub axis: u32,
    pub at: f32,
}

impl Default for Overlay {
    fn default() -> Self {
        let (color, range, color_map, arrows, labels, filter, distance) = Default::default();
        let [paths, contacts, frames, ties, neighbours, bounds] = [false; 6];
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
            frames,
            ties,
            neighbours,
            bounds,
            overdraw: false,
            debug_lines: true,
            distance,
        }
    }
}

impl Overlay {
    /// The attributes that must be stored for it to show.
    pub fn attributes(&self) -> impl Iterator<Item = String> {
        let paths = [&self.color, &self.arrows, &self.labels]
            .into_iter()
            .flatten();
        let named = paths.map(|path| {
            if path == LINK_STRETCH {
                "rest_length"
            } else {
                Self::attribute_of(path)
            }
        });
        named
            .chain(self.contacts.then_some("contact"))
            .map(String::from)
    }

    pub fn attribute_of(path: &str) -> &str {
        path.split(['.', '[']).next().unwrap_or(path)
    }

    /// Removes an optional `Particle.` from a path.
    pub fn bare(path: &str) -> String {
        path.trim().trim_start_matches("Particle.").into()
    }
}
