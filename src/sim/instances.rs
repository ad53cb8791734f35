//! The CPU's side of instances: requests to start and change them, and what a status says of them.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Simulation, Status};
use crate::gpu::Encoder;
use crate::program::{
    BufferKind, Effect, InstanceSettings, Program, effect_counters, instance_record,
};
use crate::scene::EffectId;

/// Starts or changes one instance of an effect of the outermost scene.
#[derive(Clone)]
pub struct InstanceRequest {
    pub effect: String,
    /// The key of a host's handle, or 0.
    pub key: u32,
    pub settings: InstanceSettings,
}

/// The requests for the next step.
#[derive(Clone, Default)]
pub struct Requests {
    starts: Vec<InstanceRequest>,
    changes: BTreeMap<u32, InstanceRequest>,
}

impl Requests {
    pub fn start(&mut self, mut request: InstanceRequest) {
        request.settings.jumps = true;
        self.starts.push(request);
    }

    /// Replaces an earlier request for the same key.
    pub fn change(&mut self, mut request: InstanceRequest) {
        let start = self
            .starts
            .iter_mut()
            .rfind(|start| start.key == request.key);
        request.settings.jumps |= start.is_some()
            || self
                .changes
                .get(&request.key)
                .is_some_and(|earlier| earlier.settings.jumps);
        match start {
            Some(start) => *start = request,
            None => drop(self.changes.insert(request.key, request)),
        }
    }
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct EffectCounts {
    pub alive: u32,
    pub spawned: u64,
    pub dropped: u64,
}

/// An instance that is running.
pub struct Instance {
    /// Its order of birth.
    pub number: u32,
    pub key: u32,
    /// Where its block of the state buffer starts.
    pub base: u32,
}

impl Status {
    /// In order of birth.
    pub fn instances(&self, effect: &Effect) -> Vec<Instance> {
        let instances = (0..effect.places).filter_map(|place| {
            let base = effect.base(BufferKind::State, place);
            let word = |at: u32| self.state(base + at)[0];
            (word(instance_record::FLAGS) & instance_record::RUNNING != 0).then(|| Instance {
                number: word(instance_record::NUMBER),
                key: word(instance_record::KEY),
                base,
            })
        });
        let mut instances: Vec<_> = instances.collect();
        instances.sort_unstable_by_key(|instance| instance.number);
        instances
    }

    pub fn effect_counts(&self, program: &Program, effect: EffectId) -> EffectCounts {
        let effect = &program.effects[effect];
        let total =
            |counter: u32| self.total(program, effect.parent, effect.counters.start + counter);
        EffectCounts {
            alive: self.instances(effect).len() as u32,
            spawned: total(effect_counters::SPAWNED),
            dropped: total(effect_counters::DROPPED),
        }
    }
}

impl Simulation {
    /// Changes that are more than the effect has places wait for the step after.
    pub(super) fn upload_requests(&mut self, encoder: &mut Encoder) {
        let Requests { starts, changes } = std::mem::take(&mut self.requests);
        for effect in &self.executable.program.effects {
            let is_own = |request: &&InstanceRequest| request.effect == effect.name;
            let (starts, changes) = (
                Vec::from_iter(starts.iter().filter(is_own)),
                Vec::from_iter(changes.values().filter(is_own)),
            );
            let Some(offset) = effect.requests.filter(|_| starts.len() + changes.len() > 0) else {
                continue;
            };
            let [(starts, surplus), (changes, later)] =
                [&starts, &changes].map(|all| all.split_at(all.len().min(effect.places as usize)));
            let mut words = [starts, changes, surplus]
                .map(|requests| requests.len() as u32)
                .to_vec();
            words.extend(
                starts
                    .iter()
                    .chain(changes)
                    .flat_map(|request| request.settings.words(request.key, &effect.user)),
            );
            encoder.write(&self.buffers.shared, offset, &words);
            self.idleness = Default::default();
            later
                .iter()
                .for_each(|request| self.requests.change((*request).clone()));
        }
    }
}
