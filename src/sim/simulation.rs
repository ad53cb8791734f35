//! A running simulation of one version of a scene.

use std::sync::Arc;

use index_vec::IndexVec;

use super::blocks::SceneOf;
use super::buffers::{OFFSET_BYTES, SharedBuffers};
use super::columns::Columns;
use super::executable::Executable;
use super::{Fault, Selected, Viewpoint};
use crate::gpu::Encoder;
use crate::gpu::{Gpu, Timers};
use crate::program::{
    BufferKind, Dispatch, Iterations, KernelId, Pass, Program, Timing, Value, ValueId, When,
};
use crate::scene::TimelineKey;
use crate::scene::{EmitterId, MAX_ITERATIONS};

pub struct EmitterState {
    pub columns: Columns,
    pub(super) group: wgpu::BindGroup,
    pub(super) started: bool,
    /// Whether its particles are known to lie in order of id.
    pub(super) sorted: bool,
}

/// How much of the warm-up has been simulated. Modules count it as time, and reports do not.
#[derive(Clone, Copy, Default)]
pub struct Warmed {
    pub steps: u64,
    pub(super) seconds: f64,
}

pub struct Simulation {
    pub executable: Arc<Executable>,
    pub emitters: IndexVec<EmitterId, EmitterState>,
    /// The steps taken.
    pub step: u64,
    pub warmed: Warmed,
    pub fault: Option<Fault>,
    /// `None` for the scene's own camera.
    pub viewpoint: Option<Viewpoint>,
    pub requests: super::instances::Requests,
    pub budget: Option<super::frame::Budget>,
    pub(super) idleness: super::idle::Idleness,
    pub(super) pool: Columns,
    pub(super) pool_group: Option<wgpu::BindGroup>,
    pub(super) gpu: Gpu,
    pub(super) selected: Option<Selected>,
    pub(super) buffers: SharedBuffers,
    pub(super) values: IndexVec<ValueId, Value>,
    pub(super) values_changed: bool,
    /// The step and the time at which the step rate last changed.
    pub(super) epoch: (u64, f64),
}

impl Simulation {
    pub fn program(&self) -> &Program {
        &self.executable.program
    }

    pub fn state_buffer(&self) -> &wgpu::Buffer {
        &self.buffers.state
    }

    /// Holds the cells of grids, the neighbour grids and the debug lines.
    pub fn shared_buffer(&self) -> &wgpu::Buffer {
        &self.buffers.shared
    }

    /// Holds data from files.
    pub fn data_buffer(&self) -> &wgpu::Buffer {
        &self.executable.assets
    }

    pub fn atomics_buffer(&self) -> &wgpu::Buffer {
        &self.buffers.atomics
    }

    /// Holds `Scene` of `shaders/common/poses.wgsl`.
    pub fn scene_buffer(&self) -> &wgpu::Buffer {
        &self.buffers.scene
    }

    /// The GPU memory of its particles, its grids and its bookkeeping.
    pub fn buffer_bytes(&self) -> u64 {
        let columns = self
            .emitters
            .iter()
            .flat_map(|emitter| emitter.columns.both());
        columns.map(|slice| slice.size).sum::<u64>()
            + self.executable.assets.size()
            + self.buffers.bytes()
    }

    pub fn time(&self) -> f64 {
        self.time_at(self.step as i64)
    }

    pub(super) fn time_at(&self, step: i64) -> f64 {
        self.epoch.1 + (step as f64 - self.epoch.0 as f64) / self.program().step_rate
    }

    /// The number that a step would have without a warm-up, had the present step rate held from the
    /// start.
    pub fn timeline_step(&self, step: i64) -> u64 {
        ((self.time_at(step) + self.warmed.seconds) * self.program().step_rate).round() as u64
    }

    /// The steps of the warm-up that are still to be taken.
    pub fn warmup_left(&self) -> u64 {
        match self.step {
            0 => u64::from(self.program().warmup).saturating_sub(self.warmed.steps),
            _ => 0,
        }
    }

    /// The steps taken, as the GPU counts them.
    pub fn steps_with_warmup(&self) -> u64 {
        self.step + self.warmed.steps
    }

    /// The step that made the present state, or else the first. The warm-up's last is -1.
    pub(super) fn last_step(&self) -> i64 {
        self.step as i64 - i64::from(self.steps_with_warmup() > 0)
    }

    pub fn timing(&self, emitter: EmitterId) -> Timing {
        self.program().timing(emitter, &self.values)
    }

    /// The steps until an emitter's `start`.
    fn steps_to_start(&self, emitter: EmitterId) -> u64 {
        match self.program().emitters[emitter].enabled {
            // Each instance starts its emitters itself.
            true if self.program().emitters[emitter].effect.is_some() => 0,
            true => u64::from(self.timing(emitter).start)
                .saturating_sub(self.timeline_step(self.step as i64)),
            false => u64::MAX,
        }
    }

    /// The program's values as they are now.
    pub fn values(&self) -> &IndexVec<ValueId, Value> {
        &self.values
    }

    /// Replaces a value. Returns the emitters that restarted because the change could not otherwise
    /// show.
    pub fn set_value(&mut self, index: ValueId, value: Value) -> Vec<EmitterId> {
        let (is_changed, restarts) = (value.words != self.values[index].words, value.restarts);
        self.values[index] = value;
        self.values_changed = true;
        let executable = self.executable.clone();
        // One of an emitter's own literals may be the time of a burst.
        if is_changed
            && executable
                .program
                .emitters
                .iter()
                .any(|emitter| emitter.values.contains(&index))
        {
            self.idleness = Default::default();
        }
        let must_restart = |emitter: &EmitterId| {
            let is_start = executable.program.emitters[*emitter]
                .user_times
                .contains(&(TimelineKey::Start, index));
            let is_ahead = is_start
                && executable.program.emitters[*emitter].effect.is_none()
                && self.timeline_step(self.step as i64) <= self.timing(*emitter).start.into();
            is_changed
                && self.emitters[*emitter].started
                && (is_ahead || restarts == Some(*emitter))
        };
        let restarted: Vec<EmitterId> = executable
            .program
            .whole_emitters()
            .indices()
            .filter(must_restart)
            .collect();
        let pages = restarted
            .iter()
            .flat_map(|emitter| executable.program.pages(*emitter));
        pages.for_each(|page| self.restart_emitter(page));
        restarted
    }

    fn restart_emitter(&mut self, emitter: EmitterId) {
        (self.emitters[emitter].started, self.idleness) = (false, Default::default());
        let own = &self.program().emitters[emitter];
        let scene = SceneOf(self, own.effect);
        self.gpu.submit(|encoder| {
            scene.fill(
                BufferKind::State,
                own.record.words.start,
                &own.record.initial_words(),
                encoder,
            );
            own.persistent
                .iter()
                .for_each(|range| scene.reset(range, encoder));
            self.refresh([emitter], encoder);
        });
    }

    /// Recounts the particles of some emitters, and sizes their dispatches.
    pub(super) fn refresh(
        &self,
        emitters: impl IntoIterator<Item = EmitterId>,
        encoder: &mut Encoder,
    ) {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        let of_effects = self
            .program()
            .effects
            .iter()
            .flat_map(|effect| &effect.refresh_kernels);
        let kernels = of_effects.chain(
            emitters
                .into_iter()
                .flat_map(|emitter| &self.program().emitters[emitter].refresh_kernels),
        );
        kernels.for_each(|kernel| self.dispatch(&mut pass, *kernel, 0, 0));
    }

    /// Sets the colliders' poses to those of the last step, so the next step's motion starts from
    /// there.
    pub(super) fn refresh_colliders(&mut self, encoder: &mut Encoder) {
        self.upload_inputs(self.last_step(), encoder);
        if let Some(kernel) = self.program().colliders.kernel {
            self.dispatch(
                &mut encoder.begin_compute_pass(&Default::default()),
                kernel,
                0,
                0,
            );
            self.copy_scene(encoder);
        }
    }

    pub(super) fn copy_scene(&self, encoder: &mut Encoder) {
        let words = &self.program().colliders.words;
        encoder.copy_buffer_to_buffer(
            &self.buffers.state,
            u64::from(words.start) * 4,
            &self.buffers.scene,
            0,
            words.len() as u64 * 4,
        );
    }

    /// Submits one step, without waiting for it. With timers, each pass is measured.
    pub fn submit_step(&mut self, timers: Option<&mut Timers>) {
        self.gpu
            .clone()
            .submit(|encoder| self.record_step(encoder, timers));
    }

    pub fn record_step(&mut self, encoder: &mut Encoder, mut timers: Option<&mut Timers>) {
        self.upload_inputs(self.step as i64, encoder);
        if self.warmup_left() == 0 {
            self.upload_requests(encoder);
        }
        self.forget_idleness_of_other_loops();
        let batched = self
            .program()
            .batched_schedule
            .as_ref()
            .filter(|_| timers.is_none());
        let schedule = batched.unwrap_or(&self.program().schedule);
        let places_colliders = |pass: &Pass| {
            self.program()
                .colliders
                .kernel
                .is_some_and(|kernel| pass.kernels.contains(&kernel))
        };
        self.clear_debugging(encoder);
        for run in schedule.split_inclusive(places_colliders) {
            let due = run
                .iter()
                .filter(|pass| self.is_due(pass.when) && self.iterations(pass) > 0);
            if let Some(timers) = &mut timers {
                due.for_each(|pass| self.record_timed(pass, timers, encoder));
            } else {
                let mut compute = encoder.begin_compute_pass(&Default::default());
                due.for_each(|pass| self.record(pass, &mut compute));
            }
            if run.last().is_some_and(places_colliders) {
                self.copy_scene(encoder);
            }
        }
        self.inspect(encoder);
        self.idleness.note_step();
        for index in self.emitters.indices() {
            self.emitters[index].started = self.is_due(When::EmitterRuns(index));
        }
        if self.warmup_left() > 0 {
            self.warmed.steps += 1;
            self.warmed.seconds = self.warmed.steps as f64 / self.program().step_rate;
        } else {
            self.step += 1;
        }
    }

    pub(super) fn upload_inputs(&mut self, step: i64, encoder: &mut Encoder) {
        let frame = self.frame(step);
        for value in &mut self.values {
            if let Some(curve) = &value.curve {
                let words: Vec<u32> =
                    curve.sample(frame.timeline).to_array().map(f32::to_bits)[..curve.size].into();
                self.values_changed |= words != value.words;
                value.words = words;
            }
        }
        if std::mem::take(&mut self.values_changed) {
            self.buffers
                .upload_params(encoder, self.program(), &self.values);
        }
        encoder.write(&self.buffers.frame, 0, bytemuck::cast_slice(&[frame]));
    }

    pub(super) fn is_due(&self, when: When) -> bool {
        match when {
            When::Always => true,
            When::Grabbed(index) => {
                let grab = self.viewpoint.as_ref().and_then(|view| view.grab.as_ref());
                grab.is_some_and(|grab| grab.emitter == self.program().emitters[index].name)
            }
            When::EmitterIsNext(index) => {
                !self.emitters[index].started && (1..=2).contains(&self.steps_to_start(index))
            }
            When::SystemStarts => self.steps_with_warmup() == 0,
            When::EmitterStarts(index) => {
                !self.emitters[index].started && self.is_due(When::EmitterRuns(index))
            }
            When::EmitterRuns(index) => {
                self.emitters[index].started || self.steps_to_start(index) == 0
            }
        }
    }

    fn iterations(&self, pass: &Pass) -> u32 {
        match pass.iterations {
            _ if pass.substep > 0 && matches!(pass.when, When::EmitterStarts(_)) => 0,
            Iterations::Fixed(count) => count,
            Iterations::Value(index) => self.values[index].count().min(MAX_ITERATIONS),
        }
    }

    fn record_timed(&self, pass: &Pass, timers: &mut Timers, encoder: &mut Encoder) {
        let dispatches: u32 = self
            .busy_kernels(pass)
            .map(|kernel| {
                self.fitted_dispatch(&self.program().kernels[kernel])
                    .count()
            })
            .sum();
        let timestamp_writes = timers.compute(&pass.name, self.iterations(pass) * dispatches);
        let mut compute = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
            label: Some(&pass.name),
            timestamp_writes,
        });
        if self.gpu.is_software {
            // After any draw, lavapipe delays a timestamp until the next barrier. This forces a
            // barrier.
            self.bind(&mut compute, pass.kernels[0], 0, 0);
            compute.dispatch_workgroups(0, 0, 0);
        }
        self.record(pass, &mut compute);
    }

    fn busy_kernels(&self, pass: &Pass) -> impl Iterator<Item = KernelId> {
        pass.kernels
            .iter()
            .copied()
            .filter(|kernel| !self.is_idle(&self.program().kernels[*kernel]))
    }

    fn record(&self, pass: &Pass, compute: &mut wgpu::ComputePass<'_>) {
        for iteration in 0..self.iterations(pass) {
            self.busy_kernels(pass)
                .for_each(|kernel| self.dispatch(compute, kernel, pass.substep, iteration));
        }
    }

    pub(super) fn dispatch(
        &self,
        compute: &mut wgpu::ComputePass<'_>,
        index: KernelId,
        substep: u32,
        iteration: u32,
    ) {
        let dispatch = self.fitted_dispatch(&self.program().kernels[index]);
        if let Dispatch::Scan { segments, tiles } = dispatch {
            // A scan takes `iteration` for the number of its dispatch.
            for nth in 0..dispatch.count() {
                self.bind(compute, index, substep, nth);
                compute.dispatch_workgroups(segments, tiles, 1);
            }
            return;
        }
        match (self.bind(compute, index, substep, iteration), dispatch) {
            (Some(dispatch), _) => compute
                .dispatch_workgroups_indirect(&self.buffers.dispatch_args, u64::from(dispatch) * 4),
            (None, Dispatch::Groups(groups) | Dispatch::Pool(groups)) => {
                compute.dispatch_workgroups(groups, 1, 1)
            }
            (None, _) => compute.dispatch_workgroups(1, 1, 1),
        }
    }

    /// Binds a kernel. For an indirect dispatch, returns the offset of its arguments.
    fn bind(
        &self,
        compute: &mut wgpu::ComputePass<'_>,
        index: KernelId,
        substep: u32,
        iteration: u32,
    ) -> Option<u32> {
        let (kernel, buffers) = (&self.program().kernels[index], &self.buffers);
        compute.set_pipeline(&self.executable.pipelines[index]);
        compute.set_bind_group(
            0,
            &buffers.group,
            &[
                buffers.params_offsets[index],
                substep * OFFSET_BYTES,
                iteration * OFFSET_BYTES,
            ],
        );
        let group = match (kernel.dispatch, kernel.emitter) {
            (Dispatch::Once | Dispatch::Scan { .. }, _) => &buffers.dispatch_args_group,
            (Dispatch::Pool(_), _) => self.pool_group.as_ref().unwrap_or(&buffers.empty_group),
            (_, Some(emitter)) => &self.emitters[emitter].group,
            (_, None) if kernel.effect.is_some() => &buffers.empty_group,
            (_, None) => &buffers.dispatch_args_group,
        };
        compute.set_bind_group(1, group, &[]);
        self.program().dispatch_offset(kernel)
    }
}
