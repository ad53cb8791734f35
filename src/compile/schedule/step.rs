//! The order of one step.

use std::collections::BTreeSet;

use index_vec::IndexVec;

use super::batches::Batch;
use super::publish;
use super::scheduler::Scheduler;
use crate::compile::check::Role;
use crate::compile::codegen::FusedKernel;
use crate::compile::plan::IterationPlan;
use crate::program::{Dispatch, Header, Iterations, KernelId, When};
use crate::scene::EmitterId;

impl Scheduler<'_> {
    /// Returns the kernel that computes collider poses, and each emitter's `emitter_update`.
    pub fn step(&mut self) -> (Option<KernelId>, IndexVec<EmitterId, KernelId>) {
        let (plan, code) = (self.plan, self.code);
        let [before, after] = publish::for_other_emitters(plan.checked);
        for (emitter, wanted) in &before {
            // Instances may have started since the lists were built.
            if let Some(lists) = self.size_lists(*emitter, false) {
                self.pass(vec![lists], When::Always);
            }
            self.publish_pass(*emitter, wanted);
        }

        code.system
            .spawn
            .iter()
            .for_each(|kernel| _ = self.single_pass(kernel, When::SystemStarts));
        self.single_pass(&code.system.update, When::Always);
        let colliders = code
            .system
            .colliders
            .as_ref()
            .map(|kernel| self.single_pass(kernel, When::Always));

        let mut emitter_updates = IndexVec::new();
        let is_enabled = |emitter: &EmitterId| plan.checked.scene.emitters[*emitter].enabled;
        let enabled = || plan.emitters.indices().filter(is_enabled);
        for emitter in plan.emitters.indices() {
            if !is_enabled(&emitter) {
                emitter_updates.push(self.add(&code.emitters[emitter].emitter_update));
                continue;
            }
            emitter_updates.push(self.births(emitter));
            self.substeps(emitter);
            after
                .get(&emitter)
                .inspect(|wanted| self.publish_pass(emitter, wanted));
        }
        enabled().for_each(|emitter| self.events_and_deaths(emitter));
        plan.emitters
            .indices()
            .for_each(|emitter| self.handlers(emitter));
        for (emitter, code) in code.emitters.iter_enumerated() {
            code.trails
                .iter()
                .for_each(|kernel| _ = self.single_pass(kernel, When::EmitterRuns(emitter)));
        }
        for emitter in enabled() {
            if let Some(kernel) = self.watch_kernels[emitter] {
                self.pass(vec![kernel], When::EmitterRuns(emitter));
            }
        }
        (colliders, emitter_updates)
    }

    fn single_pass(&mut self, fused: &FusedKernel, when: When) -> KernelId {
        let kernels = self.add_with_grid_kernels(fused);
        self.pass(kernels, when).kernels[0]
    }

    fn clock_pass(&mut self, fused: &FusedKernel, when: When) -> KernelId {
        let kernel = self.single_pass(fused, when);
        self.kernels[kernel].reads_clock = true;
        kernel
    }

    /// Returns the kernel of `emitter_update`.
    fn births(&mut self, emitter: EmitterId) -> KernelId {
        let code = &self.code.emitters[emitter];
        if let Some(kernel) = &code.before_start {
            self.clock_pass(kernel, When::EmitterIsNext(emitter));
        }
        code.emitter_spawn
            .iter()
            .for_each(|kernel| _ = self.clock_pass(kernel, When::EmitterStarts(emitter)));
        let (pass, lists) = (self.passes.len(), self.size_lists(emitter, true));
        let update = self.clock_pass(&code.emitter_update, When::EmitterRuns(emitter));
        self.passes[pass].kernels.extend(lists);
        if code.emitter_update.is_independent {
            self.offer_for_batch(emitter, Batch::EmitterUpdate);
        }
        self.single_pass(&code.particle_spawn, When::EmitterRuns(emitter));
        update
    }

    /// `particle_update`, the mouse's pull and the stages, once for each substep.
    fn substeps(&mut self, emitter: EmitterId) {
        let (plan, code, running) = (
            self.plan,
            &self.code.emitters[emitter],
            When::EmitterRuns(emitter),
        );
        let written = &plan.checked.scene.emitters[emitter];
        let grab = self.grab_kernel(emitter);
        let passes_per_substep = 1 + u32::from(grab.is_some()) + code.stages.len() as u32;
        let stages = code
            .stages
            .iter()
            .map(|(index, kernel)| (Some(*index), kernel));

        let mut substep = Vec::new();
        // Attributes that an earlier pass of this substep published, and that are still up to date.
        let mut current = BTreeSet::new();
        for (stage, fused) in [(None, &code.particle_update)].into_iter().chain(stages) {
            let iterations = stage.map_or(IterationPlan::Once, |index| {
                plan.emitters[emitter].iterations[index]
            });
            let is_once = stage.is_some_and(|index| written.stages[index].once);
            // Only a pass that runs exactly once in every substep can share what is published.
            let can_share =
                stage.is_some() && !is_once && matches!(iterations, IterationPlan::Once);
            let mut kernels = Vec::new();
            for (_, wanted) in &fused.publishes {
                let stale = if can_share {
                    wanted - &current
                } else {
                    wanted.clone()
                };
                if !stale.is_empty() {
                    kernels = self.publish(emitter, &stale);
                }
                current.extend(stale.into_iter().filter(|_| can_share));
            }
            current.retain(|published| {
                !publish::is_changed_by(
                    fused,
                    *published,
                    &plan.checked.symbols.emitters[emitter].particle,
                )
            });

            let own = self.add_with_grid_kernels(fused);
            for kernel in &own {
                let header = Header::of(&mut self.kernels[*kernel].params.words);
                header.first_pass += substep.len() as u32;
                header.passes_per_substep = passes_per_substep;
            }
            kernels.extend(own);
            let iterations = match iterations {
                IterationPlan::Once => Iterations::Fixed(1),
                IterationPlan::Value(value) => {
                    Iterations::Value(plan.value_id(Some(emitter), value))
                }
                IterationPlan::Computed { most, .. } => Iterations::Fixed(most),
            };
            substep.push((
                kernels,
                iterations,
                if is_once {
                    When::EmitterStarts(emitter)
                } else {
                    running
                },
            ));
            substep.extend(
                grab.filter(|_| stage.is_none())
                    .map(|grab| (vec![grab], Iterations::Fixed(1), When::Grabbed(emitter))),
            );
        }
        for number in 0..written.substeps {
            for (kernels, iterations, when) in &substep {
                let pass = self.pass(kernels.clone(), *when);
                (pass.substep, pass.iterations) = (number, *iterations);
            }
        }
    }

    /// The kernel that pulls a particle toward the mouse, if positions are stored.
    fn grab_kernel(&mut self, emitter: EmitterId) -> Option<KernelId> {
        let (layout, table) = (
            &self.plan.emitters[emitter].layout,
            &self.plan.checked.symbols.emitters[emitter].particle,
        );
        let space = self.plan.emitters[emitter].space.unwrap_or(u32::MAX);
        let lanes = |role: Role| {
            let lanes = &layout.columns[table.with_role(role)?].lanes;
            (!lanes.is_empty()).then(|| {
                lanes
                    .iter()
                    .map(|lane| lane.packed())
                    .chain([space])
                    .collect::<Vec<u32>>()
            })
        };
        let table = [
            lanes(Role::Position)?,
            lanes(Role::Velocity).unwrap_or_default(),
        ]
        .concat();
        Some(self.engine_kernel(emitter, "grab", "grab", Dispatch::Particles, &table))
    }

    fn handlers(&mut self, emitter: EmitterId) {
        let (plan, code) = (self.plan, &self.code.emitters[emitter]);
        for (handler, parts) in plan.events.handlers_of(emitter).zip(&code.handlers) {
            for fused in parts {
                let mut kernels: Vec<KernelId> = fused
                    .publishes
                    .iter()
                    .flat_map(|(source, wanted)| self.publish(*source, wanted))
                    .collect();
                kernels.extend(self.add_with_grid_kernels(fused));
                if fused.dispatch == Dispatch::Once {
                    kernels.extend(self.size_lists(emitter, false));
                }
                self.pass(kernels, When::EmitterRuns(emitter)).name =
                    format!("{}{}", plan.prefix, handler.stack.path);
            }
        }
    }
}
