//! Creates a new version of a scene beside the running one, and migrates the state by name.

use std::sync::Arc;

use index_vec::IndexVec;
use wgpu::BufferUsages as Usage;

use super::blocks::SceneOf;
use super::buffers::SharedBuffers;
use super::columns::{Columns, Slice};
use super::executable::Executable;
use super::simulation::EmitterState;
use super::{Simulation, restart};
use crate::gpu::Encoder;
use crate::gpu::{Gpu, Readback};
use crate::program::{
    BufferKind, Effect, Layout, Program, RangeKey, Record, Value, ValueId, effect_counters,
    fault_record, instance_record, record,
};
use crate::scene::{EffectId, EmitterId};

/// What a new version takes from the running one.
#[derive(Clone, Copy)]
pub enum Carry<'a> {
    Nothing,
    /// Only buffers that it can reuse.
    Memory(&'a Simulation),
    State(&'a Simulation),
}

impl Simulation {
    /// Also returns a notice for each emitter that had to restart.
    pub fn new(
        gpu: &Gpu,
        executable: Arc<Executable>,
        values: IndexVec<ValueId, Value>,
        carry: Carry<'_>,
    ) -> Result<(Self, Vec<String>), String> {
        let (earlier, running) = match carry {
            Carry::Nothing => (None, None),
            Carry::Memory(earlier) => (Some(earlier), None),
            Carry::State(earlier) => (Some(earlier), Some(earlier)),
        };
        let buffers = gpu.with_error_scope(|| {
            SharedBuffers::new(gpu, &executable, earlier.map(|earlier| &earlier.buffers))
        })?;
        let (pool, columns) =
            gpu.with_error_scope(|| Columns::of_program(gpu, &executable, earlier))?;
        let emitters = columns
            .into_iter_enumerated()
            .zip(&executable.program.emitters)
            .map(|((id, columns), emitter)| EmitterState {
                group: columns.bind(gpu, &executable, &buffers, id),
                columns,
                started: false,
                sorted: emitter.ordered || !emitter.can_die,
            });
        let mut new = Self {
            emitters: gpu.with_error_scope(|| emitters.collect())?,
            pool_group: executable
                .program
                .emitters
                .position(|emitter| emitter.pooled.is_some())
                .map(|any| pool.bind(gpu, &executable, &buffers, any)),
            pool,
            budget: earlier.and_then(|earlier| earlier.budget),
            idleness: Default::default(),
            buffers,
            executable: executable.clone(),
            step: running.map_or(0, |old| old.step),
            epoch: running.map_or((0, 0.0), |old| {
                if old.program().step_rate == executable.program.step_rate {
                    old.epoch
                } else {
                    (old.step, old.time())
                }
            }),
            warmed: running.map(|old| old.warmed).unwrap_or_default(),
            fault: None,
            selected: None,
            viewpoint: running.and_then(|old| old.viewpoint.clone()),
            requests: running.map(|old| old.requests.clone()).unwrap_or_default(),
            gpu: gpu.clone(),
            values,
            values_changed: true,
        };
        let (mut notices, mut encoder) = (Vec::new(), Encoder::new(gpu));
        for emitter in &executable.program.emitters {
            let defaults = emitter
                .persistent
                .iter()
                .filter(|range| range.initial.iter().any(|word| *word != 0));
            defaults.for_each(|range| SceneOf(&new, emitter.effect).reset(range, &mut encoder));
        }
        if let Some(old) = running {
            if old.step > 0
                && old.program().system_spawn_fingerprint
                    != executable.program.system_spawn_fingerprint
            {
                notices.push("the system's `spawn` changed; restart to run it".into());
            }
            let seconds = |program: &Program| f64::from(program.warmup) / program.step_rate;
            if old.step > 0
                && (seconds(old.program()) - seconds(&executable.program)).abs()
                    * old.program().step_rate.min(executable.program.step_rate)
                    > 0.999
            {
                notices.push("the `warmup` changed; restart to run it".into());
            }
            let gone = old
                .program()
                .whole_emitters()
                .iter()
                .zip(&old.emitters)
                .filter(|(emitter, state)| {
                    state.started && executable.program.emitter_named(&emitter.name).is_none()
                });
            notices.extend(gone.map(|(emitter, _)| {
                format!("`{}` is gone, and its particles with it", emitter.name)
            }));
            SceneOf(&new, None).carry_record(
                SceneOf(old, None),
                &old.program().system,
                &executable.program.system,
                &mut encoder,
            );
            for effect in executable.program.effects.indices() {
                notices.extend(new.carry_effect(effect, old, &mut encoder));
            }
            for index in new.emitters.indices() {
                notices.extend(new.carry_emitter(index, old, &mut encoder)?);
            }
        }
        new.refresh(new.emitters.indices(), &mut encoder);
        new.refresh_colliders(&mut encoder);
        // Faults that are raised outside a step do not count.
        encoder.clear_buffer(
            &new.buffers.atomics,
            0,
            Some(fault_record::WORDS as u64 * 4),
        );
        gpu.with_error_scope(|| encoder.submit())?;
        running
            .map(|old| new.drop_events_past_capacity(old))
            .transpose()?;
        if let Some(selected) = earlier.and_then(|earlier| earlier.selected.clone()) {
            new.select(Some(selected));
        }
        Ok((new, notices))
    }

    /// Returns a notice if the emitter restarts instead, or may need to.
    fn carry_emitter(
        &mut self,
        index: EmitterId,
        old: &Self,
        encoder: &mut Encoder,
    ) -> Result<Option<String>, String> {
        let executable = self.executable.clone();
        let emitter = &executable.program.emitters[index];
        let Some(old_index) = old
            .program()
            .counterpart(&executable.program, index)
            .filter(|index| emitter.enabled && old.emitters[*index].started)
        else {
            return Ok(None);
        };
        let (before, state) = (&old.program().emitters[old_index], &old.emitters[old_index]);
        let has_lost_instances = emitter
            .effect
            .is_some_and(|effect| self.continued_effect(effect, old).is_none());
        if has_lost_instances
            || emitter
                .page_of
                .is_some_and(|whole| !self.emitters[whole].started)
        {
            return Ok(None);
        }
        if let Some(reason) = restart::reason((self, index), (old, old_index)) {
            return Ok(Some(format!(
                "`{}` restarted, because {reason}",
                emitter.name
            )));
        }
        let (scene, old_scene) = (SceneOf(self, emitter.effect), SceneOf(old, before.effect));
        // The words about the remains of dead particles are the header's last.
        let header = if keeps_remains(&before.layout, &emitter.layout) {
            record::HEADER_WORDS
        } else {
            record::REMAINS
        };
        scene.copy(
            old_scene,
            BufferKind::State,
            [
                before.record.words.start,
                emitter.record.words.start,
                header,
            ],
            encoder,
        );
        scene.carry_record(old_scene, &before.record, &emitter.record, encoder);
        // With this flag cleared, `shaders/modules/transform.wgsl` treats the new position as a
        // jump, not as motion.
        let placed = emitter
            .record
            .variables
            .iter()
            .find(|variable| variable.name == "is_placed")
            .and_then(|variable| variable.offset);
        if let Some(offset) =
            placed.filter(|_| emitter.fingerprints.transform != before.fingerprints.transform)
        {
            scene.fill(BufferKind::State, offset, &[0], encoder);
        }
        for persistent in &emitter.persistent {
            if let Some(from) = before.persistent.iter().find(|from| {
                from.key == persistent.key
                    && (from.words.len() <= persistent.words.len()
                        || persistent.key != RangeKey::Deaths
                        || emitter.can_die)
            }) {
                let words = from.words.len().min(persistent.words.len()) as u32;
                scene.copy(
                    old_scene,
                    persistent.buffer,
                    [from.words.start, persistent.words.start, words],
                    encoder,
                );
            }
        }
        let must_sort = emitter.ordered && !state.sorted;
        let columns = &self.emitters[index].columns;
        if *columns != state.columns && !must_sort && emitter.layout.stores_like(&before.layout) {
            for (from, to) in state.columns.both().into_iter().zip(columns.both()) {
                encoder.copy_buffer_to_buffer(
                    &from.buffer,
                    from.offset,
                    &to.buffer,
                    to.offset,
                    to.size,
                );
            }
        } else if *columns != state.columns {
            let order = if must_sort {
                old.slots_by_id(old_index)?
            } else {
                vec![0]
            };
            self.copy_particles(index, &before.layout, &state.columns, &order, encoder);
        }
        self.emitters[index].started = true;
        self.emitters[index].sorted &= must_sort || state.sorted;
        if emitter.layout.room < before.layout.room {
            return Ok(Some(format!(
                "`{}` keeps at most {} particles",
                emitter.name, emitter.layout.room
            )));
        }
        let gains_lifetime = emitter.has_lifetime
            && !before.has_lifetime
            && emitter.fingerprints.particle_spawn != before.fingerprints.particle_spawn;
        Ok(gains_lifetime.then(|| {
            format!(
                "the particles that `{}` already has were born endless; restart to replace them",
                emitter.name
            )
        }))
    }

    /// The effect of the old version whose instances go on. They must be able to keep their places.
    fn continued_effect(&self, id: EffectId, old: &Self) -> Option<EffectId> {
        let effect = &self.program().effects[id];
        let old_id = old.program().effect_named(&effect.name)?;
        let capacity = old.program().effects[old_id].capacity;
        let fits = match effect.parent {
            Some(parent) => {
                effect.capacity == capacity && self.continued_effect(parent, old).is_some()
            }
            None => effect.capacity >= capacity,
        };
        (fits && !shifts_entries(&old.program().effects[old_id], effect)).then_some(old_id)
    }

    /// Returns a notice if the effect's instances end instead.
    fn carry_effect(&self, id: EffectId, old: &Self, encoder: &mut Encoder) -> Option<String> {
        let effect = &self.program().effects[id];
        let old_id = old.program().effect_named(&effect.name)?;
        let before = &old.program().effects[old_id];
        if self.continued_effect(id, old).is_none() {
            let key = if shifts_entries(before, effect) {
                "instances"
            } else {
                "capacity"
            };
            let is_own = shifts_entries(before, effect) || effect.capacity != before.capacity;
            return is_own
                .then(|| format!("`{}` restarted, because its `{key}` changed", effect.name));
        }
        let mut copy = |effects: [Option<EffectId>; 2], words: [u32; 3]| {
            SceneOf(self, effects[1]).copy(
                SceneOf(old, effects[0]),
                BufferKind::State,
                words,
                encoder,
            )
        };
        let (own, parents) = ([Some(old_id), Some(id)], [before.parent, effect.parent]);
        copy(
            [None; 2],
            [
                before.summary,
                effect.summary,
                instance_record::SUMMARY_WORDS,
            ],
        );
        copy(
            parents,
            [
                before.counters.start,
                effect.counters.start,
                effect_counters::WORDS,
            ],
        );
        let (from, to) = (before.started_entries(), effect.started_entries());
        copy(
            parents,
            [from.start, to.start, from.len().min(to.len()) as u32],
        );
        copy(own, [0, 0, instance_record::USER]);
        for (name, ty, offset) in &effect.user.values {
            if let Some((_, from)) = before.user.find(name).filter(|(earlier, _)| *earlier == ty) {
                copy(own, [from, *offset, 1 + ty.words() as u32]);
            }
        }
        SceneOf(self, Some(id)).carry_record(
            SceneOf(old, Some(old_id)),
            &before.system,
            &effect.system,
            encoder,
        );
        None
    }

    fn copy_particles(
        &self,
        index: EmitterId,
        before: &Layout,
        old: &Columns,
        order: &[u32],
        encoder: &mut Encoder,
    ) {
        let (layout, new) = (
            &self.program().emitters[index].layout,
            &self.emitters[index].columns,
        );
        let mut moves = Vec::new();
        for column in layout.stored() {
            let same = before
                .column(&column.name)
                .filter(|earlier| earlier.ty == column.ty);
            for (word, lane) in column.lanes.iter().enumerate() {
                let source = same
                    .and_then(|same| same.lanes.get(word))
                    .map_or(u32::MAX, |lane| lane.packed());
                moves.extend([source, lane.packed(), column.default[word]]);
            }
        }
        let slots = if keeps_remains(before, layout) {
            layout.capacity
        } else {
            layout.room * layout.places.min(before.places)
        };
        let gpu = &self.gpu;
        let [moves, order] =
            [&moves[..], order].map(|words| gpu.buffer_of("migration", words, Usage::STORAGE));
        let count = gpu.buffer_of(
            "migration",
            &[slots, layout.room, before.room, 0],
            Usage::UNIFORM,
        );
        let tables = [&count, &moves, &order].map(wgpu::Buffer::as_entire_binding);
        let buffers = tables.into_iter().chain(
            [old, new]
                .into_iter()
                .flat_map(Columns::both)
                .map(Slice::binding),
        );
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.executable.migrate);
        pass.set_bind_group(
            0,
            &gpu.bind_group(&self.executable.migrate.get_bind_group_layout(0), buffers),
            &[],
        );
        pass.dispatch_workgroups(slots.div_ceil(256), 1, 1);
    }

    /// For each slot, the one whose particle belongs there in order of id. This waits for the GPU.
    fn slots_by_id(&self, emitter: EmitterId) -> Result<Vec<u32>, String> {
        let (status, program) = (self.read_status()?, self.program());
        let slots = program.emitters[emitter].layout.living_slots();
        let ids = Readback::now(
            &self.gpu,
            &[self.emitters[emitter].columns.words.range(0, slots)],
        )?;
        let mut order: Vec<u32> = (0..slots).collect();
        for (living, next_id) in status
            .living_slots(program, emitter)
            .zip(status.record_words(program, emitter, record::SPAWNED))
        {
            order[living.start as usize..living.end as usize]
                .sort_unstable_by_key(|slot| ids[*slot as usize].wrapping_sub(next_id));
        }
        Ok(order)
    }
}

impl SceneOf<'_> {
    fn carry_record(self, old: Self, before: &Record, after: &Record, encoder: &mut Encoder) {
        for variable in &after.variables {
            let same = before
                .variables
                .iter()
                .find(|earlier| earlier.name == variable.name && earlier.ty == variable.ty);
            if let (Some(from), Some(to)) = (same.and_then(|same| same.offset), variable.offset) {
                self.copy(
                    old,
                    BufferKind::State,
                    [from, to, variable.ty.words() as u32],
                    encoder,
                );
            }
        }
    }
}

/// An instance knows its entry by its index. That breaks if one is added or removed before the last.
fn shifts_entries(before: &Effect, after: &Effect) -> bool {
    let is_prefix =
        before.entries.starts_with(&after.entries) || after.entries.starts_with(&before.entries);
    before.started_entries().len() != after.started_entries().len() && !is_prefix
}

/// Whether both have the remains of dead particles, in the same slots.
fn keeps_remains(before: &Layout, after: &Layout) -> bool {
    after.capacity > after.living_slots()
        && (before.capacity, before.room, before.places)
            == (after.capacity, after.room, after.places)
}
