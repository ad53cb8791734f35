//! An `[[effect]]`: another scene, which is played many times at once.

use glam::Vec3;

use super::input::Literal;
use super::stack::Inputs;
use crate::source::Spanned;

/// The most instances of one effect. An effect within another has its `capacity` in each instance
/// of that, and those count together.
pub const MAX_INSTANCES: u32 = 32_768;

pub struct Effect {
    pub name: Spanned<String>,
    /// A path, or the name of a scene of the gallery.
    pub from: Spanned<String>,
    pub capacity: Spanned<u32>,
    pub instances: Vec<ListedInstance>,
    pub handlers: Vec<EffectHandler>,
}

/// An entry of `instances`.
pub struct ListedInstance {
    pub position: Vec3,
    /// In degrees, about x, then y, then z.
    pub rotation: Vec3,
    pub scale: f32,
    /// In seconds on the outer scene's timeline.
    pub time: f64,
    pub seed: Option<u64>,
    pub user: Vec<(Spanned<String>, Spanned<Literal>)>,
}

/// An `[[effect.on_event]]`.
pub struct EffectHandler {
    /// `on_` and the event's name.
    pub name: String,
    pub source: Spanned<String>,
    pub event: Spanned<String>,
    pub limit: Option<u32>,
    /// Whichever of `position`, `orientation` and `scale` it sets.
    pub transform: Inputs,
    pub user: Inputs,
}
