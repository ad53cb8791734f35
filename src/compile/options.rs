//! Changes to a scene that do not come from its files.

use std::collections::{BTreeMap, BTreeSet};

use std::sync::Arc;

use crate::source::SourceFile;

/// What the window and the commands change about a scene without touching its files.
#[derive(Clone, Default, PartialEq)]
pub struct Options {
    /// The scene's text with unsaved edits, in place of its file's.
    pub text: Option<Arc<SourceFile>>,
    /// Stack items that are switched on or off, by path, to measure their cost.
    pub switches: BTreeMap<String, bool>,
    /// Inputs, by path, that count as given because they were set by hand.
    pub given: BTreeSet<String>,
    /// Particle attributes to store even though they are transient or computed.
    pub watched: BTreeSet<String>,
    /// Conditions to evaluate for each particle, keyed by hidden attribute. An empty one cancels
    /// the scene's own.
    pub probes: BTreeMap<String, String>,
    /// The events that a host program takes, by emitter and name, with the attributes that it wants
    /// of each.
    pub subscriptions: BTreeMap<(String, String), BTreeSet<String>>,
    /// The emitter whose kernels can record what each module does.
    pub traced: Option<String>,
    /// Whether to include the kernel that samples a slice of the colliders' distance field.
    pub has_sdf_slice: bool,
    /// Overrides whether an overlay colours the particles. `None` follows the file.
    pub overlaid: Option<bool>,
    /// The same for the view of overdraw.
    pub overdraw: Option<bool>,
    /// Whether pictures are saved with their alpha.
    pub keeps_alpha: bool,
    /// Leaves out the checks for NaNs and infinities.
    pub unchecked: bool,
    /// The emitters and attributes that the running version stores. They stay stored when their
    /// writer is disabled.
    pub stored: BTreeSet<(String, String)>,
    /// Whether an emitter's file may name things that only a scene could supply. It can then be
    /// checked, but not lowered.
    pub allows_missing_scene: bool,
    /// Makes the scene itself an effect of this capacity, named after its file, for a host to spawn.
    pub instances: Option<u32>,
    /// Whether a host's depth buffer is a collider.
    pub collides_with_depth: bool,
    /// Whether the events of `subscriptions` go to a log, which a host reads some frames later.
    pub logs_events: bool,
}

impl Options {
    /// The options of the scene that an effect plays. Its paths lose the effect's name.
    pub fn within(&self, effect: &str) -> Self {
        let inner = |path: &String| path_within(path, effect).map(String::from);
        Self {
            switches: self
                .switches
                .iter()
                .filter_map(|(path, is_on)| Some((inner(path)?, *is_on)))
                .collect(),
            given: self.given.iter().filter_map(inner).collect(),
            watched: self.watched.clone(),
            subscriptions: self
                .subscriptions
                .iter()
                .filter_map(|((emitter, event), attributes)| {
                    Some(((inner(emitter)?, event.clone()), attributes.clone()))
                })
                .collect(),
            traced: self.traced.as_ref().and_then(inner),
            unchecked: self.unchecked,
            stored: self
                .stored
                .iter()
                .filter_map(|(emitter, attribute)| Some((inner(emitter)?, attribute.clone())))
                .collect(),
            ..Self::default()
        }
    }

    /// Whether the two differ only in what can be inspected.
    pub fn simulates_like(&self, other: &Self) -> bool {
        (&self.switches, &self.given) == (&other.switches, &other.given)
    }
}

/// Whether a path such as `sparks/particle_update/drag` belongs to an emitter.
pub fn is_under(path: &str, emitter: &str) -> bool {
    path.split('/').next() == Some(emitter)
}

/// The rest of a path such as `hit/sparks`, if it starts with the effect.
pub fn path_within<'a>(path: &'a str, effect: &str) -> Option<&'a str> {
    path.strip_prefix(effect)?.strip_prefix('/')
}
