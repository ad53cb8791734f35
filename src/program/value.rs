//! The values that can change without a compile.

use index_vec::IndexSlice;

use super::curve::Curve;
use super::ids::ValueId;
use crate::module::Type;
use crate::scene::EmitterId;

/// Each end of a random input is a value, whose path is the input's with one of these.
pub const RANGE_ENDS: [&str; 2] = [".low", ".high"];

#[derive(Clone, Debug)]
pub struct Value {
    /// `User.wind`, or a path such as `sparks/particle_update/drag/drag`.
    pub path: String,
    pub ty: Type,
    pub words: Vec<u32>,
    /// For a user value that follows the timeline. The keys are in seconds.
    pub curve: Option<Curve>,
    /// Whether its module calls `given` on it and the scene does not set it. Setting it by hand
    /// then needs a compile.
    pub awaits_given: bool,
    pub role: ValueRole,
    /// The emitter that must restart for a change to show.
    pub restarts: Option<EmitterId>,
}

/// What a value affects, as far as a reload needs to know.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ValueRole {
    /// `emitter_spawn`, or a stage with `once`.
    FirstStep,
    ParticleSpawn,
    /// The emitter's `position`, `rotation` or `scale`.
    Transform,
    /// Anything else, and every input of an item that is switched off.
    Other,
}

impl Value {
    /// As a number of iterations.
    pub fn count(&self) -> u32 {
        self.ty
            .shape()
            .map_or(0, |(_, scalar)| scalar.number(self.words[0]) as u32)
    }
}

/// A uniform block with slots that values are written into.
#[derive(Clone, Debug)]
pub struct ParamsBlock<V = ValueId> {
    pub words: Vec<u32>,
    /// The offset of each slot, and its value.
    pub value_slots: Vec<(usize, V)>,
}

impl ParamsBlock {
    pub fn filled(&self, values: &IndexSlice<ValueId, [Value]>) -> Vec<u32> {
        let mut words = self.words.clone();
        for (slot, value) in &self.value_slots {
            let value = &values[*value].words;
            words[*slot..][..value.len()].copy_from_slice(value);
        }
        words
    }
}
