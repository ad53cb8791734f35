//! Starts a version of a scene, beside the running one, and carries the state across by name.

use std::sync::Arc;

use wgpu::BufferUsages as Usage;

use super::buffers::{Columns, SharedBuffers};
use super::simulation::EmitterState;
use super::{Executable, Gpu, Readback, Simulation};
use crate::compile::{Emitter, Grid, Layout, Record, Value, fault_record, record};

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
        values: Vec<Value>,
        carry: Carry<'_>,
    ) -> Result<(Self, Vec<String>), String> {
        let (earlier, running) = match carry {
            Carry::Nothing => (None, None),
            Carry::Memory(earlier) => (Some(earlier), None),
            Carry::State(earlier) => (Some(earlier), Some(earlier)),
        };
        let buffers =
            gpu.with_error_scope(|| SharedBuffers::new(gpu, &executable, earlier.map(|earlier| &earlier.buffers)))?;
        let emitters = (0..executable.program.emitters.len())
            .map(|index| fresh_emitter(gpu, &executable, &buffers, index, earlier));
        let mut new = Self {
            emitters: gpu.with_error_scope(|| emitters.collect())?,
            buffers,
            executable: executable.clone(),
            step: running.map_or(0, |old| old.step),
            epoch: running.map_or((0, 0.0), |old| {
                if old.program().step_rate == executable.program.step_rate { old.epoch } else { (old.step, old.time()) }
            }),
            fault: None,
            selected: None,
            viewpoint: running.and_then(|old| old.viewpoint.clone()),
            gpu: gpu.clone(),
            values,
            values_changed: true,
        };
        let defaults = executable.program.emitters.iter().flat_map(|emitter| &emitter.persistent);
        defaults
            .filter(|persistent| persistent.initial.iter().any(|word| *word != 0))
            .for_each(|persistent| new.buffers.reset(gpu, persistent));
        let mut notices = Vec::new();
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        if let Some(old) = running {
            if old.step > 0 && old.program().system_spawn_fingerprint != executable.program.system_spawn_fingerprint {
                notices.push("the system's `spawn` changed; restart to run it".into());
            }
            let gone =
                old.program().whole_emitters().iter().zip(&old.emitters).filter(|(emitter, state)| {
                    state.started && executable.program.emitter_named(&emitter.name).is_none()
                });
            notices.extend(gone.map(|(emitter, _)| format!("`{}` is gone, and its particles with it", emitter.name)));
            new.carry_record(old, &old.program().system, &executable.program.system, &mut encoder);
            for index in 0..new.emitters.len() {
                notices.extend(new.carry_emitter(index, old, &mut encoder)?);
            }
        }
        (0..new.emitters.len()).for_each(|index| new.refresh(index, &mut encoder));
        new.refresh_colliders(&mut encoder);
        // Outside a step, nothing is a fault yet.
        encoder.clear_buffer(&new.buffers.atomics, 0, Some(fault_record::WORDS as u64 * 4));
        gpu.with_error_scope(|| gpu.queue.submit([encoder.finish()]))?;
        if let Some(selected) = earlier.and_then(|earlier| earlier.selected.clone()) {
            new.select(Some(selected));
        }
        Ok((new, notices))
    }

    /// Returns a notice if the emitter restarts instead, or may need to.
    fn carry_emitter(
        &mut self,
        index: usize,
        old: &Self,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<Option<String>, String> {
        let executable = self.executable.clone();
        let emitter = &executable.program.emitters[index];
        let Some(old_index) = old.program().emitter_named(&emitter.name).filter(|index| old.emitters[*index].started)
        else {
            return Ok(None);
        };
        let (before, state) = (&old.program().emitters[old_index], &old.emitters[old_index]);
        if emitter.page_of.is_some_and(|whole| !self.emitters[whole].started) {
            return Ok(None);
        }
        if let Some(reason) = self.reason_to_restart(index, old, before) {
            return Ok(Some(format!("`{}` restarted, because {reason}", emitter.name)));
        }
        self.copy_state(old, before.record.words.start, emitter.record.words.start, record::HEADER_WORDS, encoder);
        self.carry_record(old, &before.record, &emitter.record, encoder);
        // `shaders/transform.wgsl` then takes a saved position as a jump, not as a way that the emitter has travelled.
        let placed = emitter
            .record
            .variables
            .iter()
            .find(|variable| variable.name == "is_placed")
            .and_then(|variable| variable.offset);
        if let Some(offset) = placed.filter(|_| emitter.transform_fingerprint != before.transform_fingerprint) {
            encoder.clear_buffer(&self.buffers.state, u64::from(offset) * 4, Some(4));
        }
        for persistent in &emitter.persistent {
            if let Some(from) = before
                .persistent
                .iter()
                .find(|from| from.key == persistent.key && from.words.len() <= persistent.words.len())
            {
                let [start, to, bytes] = [from.words.start, persistent.words.start, from.words.len() as u32]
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
            let order = if must_sort { old.slots_by_id(old_index)? } else { vec![0] };
            self.copy_particles(index, &before.layout, &state.columns, &order, encoder);
        }
        self.emitters[index].started = true;
        self.emitters[index].sorted &= must_sort || state.sorted;
        if emitter.layout.capacity < before.layout.capacity {
            return Ok(Some(format!("`{}` keeps at most {} particles", emitter.name, emitter.layout.capacity)));
        }
        let gains_lifetime = emitter.has_lifetime
            && !before.has_lifetime
            && emitter.particle_spawn_fingerprint != before.particle_spawn_fingerprint;
        Ok(gains_lifetime.then(|| {
            format!("the particles that `{}` already has were born endless; restart to replace them", emitter.name)
        }))
    }

    fn reason_to_restart(&self, index: usize, old: &Self, before: &Emitter) -> Option<&'static str> {
        let emitter = &self.program().emitters[index];
        let literals = |simulation: &'_ Self, stack: &str| {
            let prefix = format!("{}/{stack}/", emitter.name);
            let values = simulation.values.iter().filter(|value| value.in_use && value.path.starts_with(&prefix));
            values.map(|value| value.words.clone()).collect::<Vec<_>>()
        };
        let changed = |stack: &str| literals(self, stack) != literals(old, stack);
        let moved =
            self.values.iter().filter(|value| value.restarts == Some(index) && value.path.contains("/emitter_update/"));
        let is_moved =
            |value: &Value| old.values.iter().any(|before| before.path == value.path && before.words != value.words);
        let [is_paged, was_paged] =
            [self, old].map(|version| version.program().emitter_named(&format!("{}/2", emitter.name)).is_some());
        let is_resized = |grid: &Grid| {
            before.grids.iter().any(|old| {
                old.shape.name.value == grid.shape.name.value && old.shape.resolution != grid.shape.resolution
            })
        };
        if emitter.links != before.links {
            Some("its `links` changed")
        } else if is_paged && emitter.layout.capacity < before.layout.capacity
            || was_paged && !is_paged && emitter.layout.capacity > before.layout.capacity
        {
            Some("it is split into pages of another size")
        } else if emitter.grids.iter().any(is_resized) {
            Some("a grid's `resolution` changed")
        } else if moved.into_iter().any(is_moved) {
            Some("its transform changed and its particles have no `lifetime`")
        } else if emitter.first_step_fingerprint != before.first_step_fingerprint
            || emitter.first_step_stacks.iter().any(|stack| changed(stack))
        {
            Some(if emitter.first_step_stacks.len() == 1 {
                "its `emitter_spawn` changed"
            } else {
                "what it runs in its first step changed"
            })
        } else if self.step <= emitter.timing.start && emitter.timing.start != before.timing.start {
            Some("its `start` has yet to come")
        } else if !emitter.has_lifetime
            && (emitter.particle_spawn_fingerprint != before.particle_spawn_fingerprint || changed("particle_spawn"))
        {
            Some("its `particle_spawn` changed and its particles have no `lifetime`")
        } else {
            None
        }
    }

    fn carry_record(&self, old: &Self, before: &Record, after: &Record, encoder: &mut wgpu::CommandEncoder) {
        for variable in &after.variables {
            let same =
                before.variables.iter().find(|earlier| earlier.name == variable.name && earlier.ty == variable.ty);
            if let (Some(from), Some(to)) = (same.and_then(|same| same.offset), variable.offset) {
                self.copy_state(old, from, to, variable.ty.words() as u32, encoder);
            }
        }
    }

    fn copy_state(&self, old: &Self, from: u32, to: u32, words: u32, encoder: &mut wgpu::CommandEncoder) {
        let [from, to, bytes] = [from, to, words].map(|words| u64::from(words) * 4);
        encoder.copy_buffer_to_buffer(&old.buffers.state, from, &self.buffers.state, to, bytes);
    }

    fn copy_particles(
        &self,
        index: usize,
        before: &Layout,
        old: &Columns,
        order: &[u32],
        encoder: &mut wgpu::CommandEncoder,
    ) {
        let (layout, new) = (&self.program().emitters[index].layout, &self.emitters[index].columns);
        let mut moves = Vec::new();
        for column in layout.stored() {
            let same = before.column(&column.name).filter(|earlier| earlier.ty == column.ty);
            for (word, lane) in column.lanes.iter().enumerate() {
                let source = same.and_then(|same| same.lanes.get(word)).map_or(u32::MAX, |lane| lane.packed());
                moves.extend([source, lane.packed(), column.default[word]]);
            }
        }
        let slots = layout.capacity.min(before.capacity);
        let gpu = &self.gpu;
        let [moves, order] = [&moves[..], order].map(|words| gpu.buffer_of("migration", words, Usage::STORAGE));
        let count = gpu.buffer_of("migration", &[slots, 0, 0, 0], Usage::UNIFORM);
        let buffers = [&count, &moves, &order, &old.quads, &old.words, &new.quads, &new.words];
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.executable.migrate);
        pass.set_bind_group(0, &gpu.bind_whole(&self.executable.migrate.get_bind_group_layout(0), &buffers), &[]);
        pass.dispatch_workgroups(slots.div_ceil(256), 1, 1);
    }

    /// The slots of an emitter's particles in order of id, at least one. This waits for the GPU.
    fn slots_by_id(&self, emitter: usize) -> Result<Vec<u32>, String> {
        let count = self.read_status()?.counts(self.program(), emitter).alive.max(1);
        let ids = Readback::now(&self.gpu, &[(&self.emitters[emitter].columns.words, 0, count)])?;
        let mut slots: Vec<u32> = (0..count).collect();
        slots.sort_unstable_by_key(|slot| ids[*slot as usize]);
        Ok(slots)
    }
}

/// An emitter that has not started. It shares the earlier version's columns if they need no change.
fn fresh_emitter(
    gpu: &Gpu,
    executable: &Executable,
    buffers: &SharedBuffers,
    index: usize,
    earlier: Option<&Simulation>,
) -> EmitterState {
    let emitter = &executable.program.emitters[index];
    let reusable = earlier.and_then(|earlier| {
        let index = earlier.program().emitter_named(&emitter.name)?;
        let (before, state) = (&earlier.program().emitters[index].layout, &earlier.emitters[index]);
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
