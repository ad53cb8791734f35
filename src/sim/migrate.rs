//! Creates a new version of a scene beside the running one, and migrates the state by name.

use std::sync::Arc;

use index_vec::IndexVec;
use wgpu::BufferUsages as Usage;

use super::buffers::{Columns, SharedBuffers};
use super::executable::Executable;
use super::simulation::EmitterState;
use super::{Simulation, restart};
use crate::gpu::Encoder;
use crate::gpu::{Gpu, Readback};
use crate::program::{Layout, Program, RangeKey, Record, Value, ValueId, fault_record, record};
use crate::scene::EmitterId;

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
        let emitters = executable
            .program
            .emitters
            .indices()
            .map(|index| fresh_emitter(gpu, &executable, &buffers, index, earlier));
        let mut new = Self {
            emitters: gpu.with_error_scope(|| emitters.collect())?,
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
            gpu: gpu.clone(),
            values,
            values_changed: true,
        };
        let defaults = executable
            .program
            .emitters
            .iter()
            .flat_map(|emitter| &emitter.persistent);
        defaults
            .filter(|persistent| persistent.initial.iter().any(|word| *word != 0))
            .for_each(|persistent| new.buffers.reset(gpu, persistent));
        let mut notices = Vec::new();
        let mut encoder = Encoder::new(gpu);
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
            new.carry_record(
                old,
                &old.program().system,
                &executable.program.system,
                &mut encoder,
            );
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
        if emitter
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
        self.copy_state(
            old,
            before.record.words.start,
            emitter.record.words.start,
            record::HEADER_WORDS,
            encoder,
        );
        self.carry_record(old, &before.record, &emitter.record, encoder);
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
            encoder.clear_buffer(&self.buffers.state, u64::from(offset) * 4, Some(4));
        }
        for persistent in &emitter.persistent {
            if let Some(from) = before.persistent.iter().find(|from| {
                from.key == persistent.key
                    && (from.words.len() <= persistent.words.len()
                        || persistent.key != RangeKey::Deaths
                        || emitter.can_die)
            }) {
                let [start, to, bytes] = [
                    from.words.start,
                    persistent.words.start,
                    from.words.len().min(persistent.words.len()) as u32,
                ]
                .map(|words| u64::from(words) * 4);
                encoder.copy_buffer_to_buffer(
                    old.buffers.buffer(persistent.buffer),
                    start,
                    self.buffers.buffer(persistent.buffer),
                    to,
                    bytes,
                );
            }
        }
        let must_sort = emitter.ordered && !state.sorted;
        if self.emitters[index].columns.words != state.columns.words {
            let order = if must_sort {
                old.slots_by_id(old_index)?
            } else {
                vec![0]
            };
            self.copy_particles(index, &before.layout, &state.columns, &order, encoder);
        }
        self.emitters[index].started = true;
        self.emitters[index].sorted &= must_sort || state.sorted;
        if emitter.layout.capacity < before.layout.capacity {
            return Ok(Some(format!(
                "`{}` keeps at most {} particles",
                emitter.name, emitter.layout.capacity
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

    fn carry_record(&self, old: &Self, before: &Record, after: &Record, encoder: &mut Encoder) {
        for variable in &after.variables {
            let same = before
                .variables
                .iter()
                .find(|earlier| earlier.name == variable.name && earlier.ty == variable.ty);
            if let (Some(from), Some(to)) = (same.and_then(|same| same.offset), variable.offset) {
                self.copy_state(old, from, to, variable.ty.words() as u32, encoder);
            }
        }
    }

    fn copy_state(&self, old: &Self, from: u32, to: u32, words: u32, encoder: &mut Encoder) {
        let [from, to, bytes] = [from, to, words].map(|words| u64::from(words) * 4);
        encoder.copy_buffer_to_buffer(&old.buffers.state, from, &self.buffers.state, to, bytes);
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
        let slots = layout.capacity.min(before.capacity);
        let gpu = &self.gpu;
        let [moves, order] =
            [&moves[..], order].map(|words| gpu.buffer_of("migration", words, Usage::STORAGE));
        let count = gpu.buffer_of("migration", &[slots, 0, 0, 0], Usage::UNIFORM);
        let buffers = [
            &count, &moves, &order, &old.quads, &old.words, &new.quads, &new.words,
        ];
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.executable.migrate);
        pass.set_bind_group(
            0,
            &gpu.bind_whole(&self.executable.migrate.get_bind_group_layout(0), &buffers),
            &[],
        );
        pass.dispatch_workgroups(slots.div_ceil(256), 1, 1);
    }

    /// The slots of an emitter's particles in order of id, at least one. This waits for the GPU.
    fn slots_by_id(&self, emitter: EmitterId) -> Result<Vec<u32>, String> {
        let status = self.read_status()?;
        let (count, next_id) = (
            status.counts(self.program(), emitter).alive.max(1),
            status.next_id(self.program(), emitter),
        );
        let ids = Readback::now(
            &self.gpu,
            &[(&self.emitters[emitter].columns.words, 0, count)],
        )?;
        let mut slots: Vec<u32> = (0..count).collect();
        slots.sort_unstable_by_key(|slot| ids[*slot as usize].wrapping_sub(next_id));
        Ok(slots)
    }
}

/// Creates an emitter that has not started. It reuses the old version's columns if the layout is
/// the same.
fn fresh_emitter(
    gpu: &Gpu,
    executable: &Executable,
    buffers: &SharedBuffers,
    index: EmitterId,
    earlier: Option<&Simulation>,
) -> EmitterState {
    let emitter = &executable.program.emitters[index];
    let reusable = earlier.and_then(|earlier| {
        let index = earlier.program().counterpart(&executable.program, index)?;
        let (before, state) = (
            &earlier.program().emitters[index].layout,
            &earlier.emitters[index],
        );
        let fits = emitter.layout.stores_like(before) && (state.sorted || !emitter.ordered);
        fits.then(|| state.columns.clone())
    });
    let columns = reusable.unwrap_or_else(|| Columns::new(gpu, &emitter.layout));
    EmitterState {
        group: columns.bind(gpu, executable, buffers, index),
        columns,
        started: false,
        sorted: emitter.ordered || !emitter.can_die,
    }
}
