//! The flags that add to a scene's `[overlay]`.

use super::Failure;
use crate::compile::Options;
use crate::live::Session;
use crate::program::{FILTER, Program};
use crate::render::{Component, components};
use crate::scene::{COLOR_MAPS, DistanceSlice, LINK_STRETCH, Overlay};
use crate::source::did_you_mean;

#[derive(clap::Args)]
#[command(next_help_heading = "Overlays")]
pub struct OverlayFlags {
    /// Colour the particles by an attribute, such as `heat` or `velocity.y`, or by `link_stretch`.
    #[arg(long, value_name = "ATTRIBUTE")]
    overlay: Option<String>,
    /// The values at the ends of the colour map.
    #[arg(long, value_name = "LOW,HIGH", value_parser = range, allow_hyphen_values = true)]
    range: Option<[f32; 2]>,
    #[arg(long, value_parser = COLOR_MAPS)]
    color_map: Option<String>,
    /// Draw arrows along a vector attribute.
    #[arg(long, value_name = "ATTRIBUTE")]
    arrows: Option<String>,
    /// Write an attribute's values beside some particles.
    #[arg(long, value_name = "ATTRIBUTE")]
    labels: Option<String>,
    /// Show only the particles that meet a condition, such as `Particle.heat > 1.0`.
    #[arg(long, value_name = "EXPR")]
    filter: Option<String>,
    /// Extra overlays to draw, separated by commas.
    #[arg(long, value_delimiter = ',', value_parser = ["paths", "contacts", "frames", "ties", "neighbours", "bounds", "overdraw"])]
    show: Vec<String>,
    /// Draw the distance to the colliders on a plane, such as `z=0`.
    #[arg(long, value_name = "AXIS=AT", value_parser = slice)]
    distance: Option<DistanceSlice>,
}

fn range(text: &str) -> Result<[f32; 2], String> {
    let ends = text
        .split_once(',')
        .and_then(|(low, high)| Some([low.trim().parse().ok()?, high.trim().parse().ok()?]));
    ends.filter(|[low, high]| low < high)
        .ok_or_else(|| "expected two numbers, the lower first, as in 0,10".into())
}

fn slice(text: &str) -> Result<DistanceSlice, String> {
    let slice = text.split_once('=').and_then(|(axis, at)| {
        Some(DistanceSlice {
            axis: ["x", "y", "z"].iter().position(|name| *name == axis)? as u32,
            at: at.parse().ok()?,
        })
    });
    slice.ok_or_else(|| "expected an axis and a place along it, as in z=0".into())
}

impl OverlayFlags {
    fn over(&self, base: Overlay) -> Overlay {
        let path = |given: &Option<String>| given.as_deref().map(Overlay::bare);
        let shows = |name: &str| self.show.iter().any(|shown| shown == name);
        Overlay {
            color: path(&self.overlay).or(base.color),
            range: self.range.or(base.range.filter(|_| self.overlay.is_none())),
            color_map: COLOR_MAPS
                .iter()
                .position(|name| self.color_map.as_deref() == Some(name))
                .unwrap_or(base.color_map),
            arrows: path(&self.arrows).or(base.arrows),
            labels: path(&self.labels).or(base.labels),
            filter: self.filter.clone().unwrap_or(base.filter),
            paths: base.paths || shows("paths"),
            contacts: base.contacts || shows("contacts"),
            frames: base.frames || shows("frames"),
            ties: base.ties || shows("ties"),
            neighbours: base.neighbours || shows("neighbours"),
            bounds: base.bounds || shows("bounds"),
            overdraw: base.overdraw || shows("overdraw"),
            distance: self.distance.or(base.distance),
            ..base
        }
    }

    /// The build options that these flags need.
    pub fn options(&self) -> Options {
        let probes = self
            .filter
            .iter()
            .map(|filter| (FILTER.into(), filter.clone()))
            .collect();
        Options {
            watched: self.over(Overlay::default()).attributes().collect(),
            probes,
            has_sdf_slice: self.distance.is_some(),
            overlaid: self.overlay.is_some().then_some(true),
            overdraw: self.over(Overlay::default()).overdraw.then_some(true),
            ..Options::default()
        }
    }

    pub fn apply(&self, session: &mut Session) -> Result<(), Failure> {
        let (own, program) = (
            self.over(Overlay::default()),
            session.require_running()?.simulation.program(),
        );
        let scalars = own
            .color
            .iter()
            .filter(|path| *path != LINK_STRETCH)
            .chain(&own.labels);
        scalars
            .into_iter()
            .try_for_each(|path| require_component(program, path, 1, "scalar or vector"))?;
        own.arrows
            .iter()
            .try_for_each(|path| require_component(program, path, 2, "vector"))?;
        if let Some(error) = program.debugging.probe_errors.get(FILTER) {
            return Err(Failure::Usage(format!("in the filter: {error}")));
        }
        session.set_overlay(self.over(session.overlay().clone()));
        Ok(())
    }
}

fn require_component(
    program: &Program,
    path: &str,
    least_size: usize,
    kind: &str,
) -> Result<(), Failure> {
    let mut found = program
        .emitters
        .iter()
        .filter_map(|emitter| Component::find(&emitter.layout, path));
    if found.any(|(_, subject)| subject.size >= least_size) {
        return Ok(());
    }
    let known = components(program);
    let hint = did_you_mean(
        path,
        known
            .iter()
            .filter(|subject| subject.size >= least_size)
            .map(|subject| subject.path.as_str()),
    );
    Err(Failure::Usage(format!(
        "no emitter has a {kind} attribute `{path}`{hint}"
    )))
}
