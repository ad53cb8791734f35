//! The kernels of one emitter.

use super::fingerprint::fingerprint;
use super::generator::{FusedKernel, Generator};
use super::renderers::RendererCode;
use super::spec::{Destination, Entry, Export, KernelSpec};
use super::writer::needs_earlier_step;
use crate::compile::check::{BIRTH, CheckedEmitter, DEATH, Domain, Item, Stack};
use crate::compile::plan::{IterationPlan, Published, published_for};
use crate::program::{Fingerprints, TraceSite};
use crate::scene::{MAIN_STACKS, StackId, TimelineKey};

use crate::module::Type;

pub struct EmitterCode {
    /// Runs the transform in the two steps before the first.
    pub before_start: Option<FusedKernel>,
    pub emitter_spawn: Option<FusedKernel>,
    pub emitter_update: FusedKernel,
    pub particle_spawn: FusedKernel,
    pub particle_update: FusedKernel,
    /// The stages that have anything to run, each with its index.
    pub stages: Vec<(usize, FusedKernel)>,
    /// Marks particles that have reached their lifetime, if `particle_update` does not.
    pub expire: Option<FusedKernel>,
    /// Raises `death`, if anything handles it.
    pub raise_deaths: Option<FusedKernel>,
    /// For each handler that is switched on, its kernels in running order.
    pub handlers: Vec<Vec<FusedKernel>>,
    /// Record trails and headings for the renderers.
    pub trails: Vec<FusedKernel>,
    /// Stores the computed attributes that are watched or published, and the probes.
    pub watch: Option<FusedKernel>,
    pub renderers: Vec<RendererCode>,
    pub trace_sites: Vec<TraceSite>,
    pub fingerprints: Fingerprints,
}

impl<'a> Generator<'a> {
    pub fn emitter(&mut self, emitter: &'a CheckedEmitter) -> EmitterCode {
        let (plan, own) = (self.plan, &self.plan.emitters[emitter.id]);
        let [emitter_spawn, _, particle_spawn, particle_update] =
            MAIN_STACKS.map(|(id, _)| emitter.stack(id));
        let built_in = |event: &str| {
            plan.events
                .built_in(emitter.id, event, &plan.checked.symbols)
        };
        let each_particle = || {
            KernelSpec::new(
                Entry::Particles,
                Domain::Particle,
                Some(emitter.id),
                own.header,
            )
        };
        let first_step = emitter
            .stacks
            .iter()
            .filter(|stack| emitter.written.runs_once(stack.id));
        let transform = emitter
            .stack(StackId::EmitterUpdate)
            .enabled()
            .filter(|item| item.engine_module.is_some());
        let starts_late =
            own.timing.start > 0 || emitter.written.user_times.contains_key(&TimelineKey::Start);
        EmitterCode {
            before_start: transform
                .clone()
                .find(|item| starts_late && needs_earlier_step(item))
                .map(|item| {
                    let spec = self.spec(Entry::EmitterSpawn, Domain::Emitter);
                    self.kernel(
                        "transform",
                        &KernelSpec {
                            items: vec![item],
                            table: self.clock_table(emitter),
                            ignores_faults: true,
                            only_if: Some("starts_in_two_steps()"),
                            ..spec
                        },
                    )
                }),
            emitter_spawn: emitter_spawn.enabled().next().map(|_| {
                let spec = self.stack_spec(Entry::EmitterSpawn, emitter_spawn);
                self.stack_kernel(
                    emitter_spawn,
                    &KernelSpec {
                        table: self.clock_table(emitter),
                        only_if: Some("starts_now()"),
                        ..spec
                    },
                )
            }),
            emitter_update: self.emitter_update(emitter),
            particle_spawn: self.stack_kernel(
                particle_spawn,
                &KernelSpec {
                    raises: built_in(BIRTH),
                    ..self.stack_spec(Entry::Spawn, particle_spawn)
                },
            ),
            particle_update: self.substep_kernel(emitter, particle_update),
            stages: active_stages(emitter)
                .map(|(index, stage)| (index, self.substep_kernel(emitter, stage)))
                .collect(),
            expire: own.expires_late.then(|| {
                self.kernel(
                    "deaths",
                    &KernelSpec {
                        expires: true,
                        ..each_particle()
                    },
                )
            }),
            raise_deaths: built_in(DEATH).filter(|_| own.can_die).map(|deaths| {
                self.kernel(
                    "events",
                    &KernelSpec {
                        raises: Some(deaths),
                        ..each_particle()
                    },
                )
            }),
            handlers: plan
                .events
                .handlers_of(emitter.id)
                .map(|handler| self.handler(handler, particle_spawn))
                .collect(),
            trails: emitter
                .renderers
                .iter()
                .filter_map(|renderer| {
                    self.trail_kernel(emitter.id, renderer)
                        .or_else(|| self.heading_kernel(emitter.id, renderer))
                })
                .collect(),
            watch: self.watch(emitter),
            renderers: emitter
                .renderers
                .iter()
                .map(|renderer| self.renderer(emitter, renderer))
                .collect(),
            trace_sites: std::mem::take(&mut self.trace_sites),
            fingerprints: Fingerprints {
                first_step: fingerprint(first_step.flat_map(Stack::enabled), false),
                particle_spawn: fingerprint(particle_spawn.enabled(), false),
                transform: fingerprint(transform, true),
            },
        }
    }

    /// As `shaders/kernel/emitter_clock.wgsl` reads it, followed by each grid's number of cells.
    fn clock_table(&self, emitter: &CheckedEmitter) -> Vec<u32> {
        let grids = &self.plan.grids[emitter.id];
        let system_repeats = u32::from(self.plan.checked.scene.looping.loops > 1);
        let mut variables = self.plan.emitters[emitter.id].record.variables.iter();
        let position =
            variables.find(|variable| variable.name == "position" && variable.ty == Type::VEC3);
        let position = position
            .and_then(|variable| variable.offset)
            .unwrap_or(u32::MAX);
        let mut table = vec![0, 0, system_repeats, grids.len() as u32, 0, 0, 0, position];
        self.plan.emitters[emitter.id].timing.write(&mut table);
        table.extend(grids.iter().flat_map(|grid| [grid.shape.cells(), 0, 0, 0]));
        if let Some(instancing) = &self.plan.instancing {
            let keys = [
                TimelineKey::Start,
                TimelineKey::Stop,
                TimelineKey::Duration,
                TimelineKey::LoopDelay,
            ];
            let offset = |key| {
                Some(
                    instancing
                        .user
                        .find(&emitter.written.user_times.get(&key)?.value)?
                        .1
                        + 1,
                )
            };
            let looping = emitter.written.timeline.looping;
            table.extend(keys.map(|key| offset(key).unwrap_or(u32::MAX)));
            table.extend(
                [looping.duration.unwrap_or(0.0), looping.delay]
                    .map(|seconds| (seconds as f32).to_bits()),
            );
        }
        table
    }

    fn emitter_update(&mut self, emitter: &'a CheckedEmitter) -> FusedKernel {
        let (own, stack) = (
            &self.plan.emitters[emitter.id],
            emitter.stack(StackId::EmitterUpdate),
        );
        let continues = |item: &&Item| {
            item.call
                .linked
                .unit
                .root()
                .main()
                .is_some_and(|main| main.hints.continues)
        };
        let exports =
            active_stages(emitter).filter_map(|(index, stage)| match own.iterations[index] {
                IterationPlan::Computed { offset, most } => Some(Export {
                    input: stage.count.as_ref()?,
                    to: Destination::State(offset),
                    owner: &stage.name,
                    most: Some(most),
                }),
                _ => None,
            });
        let table = self.clock_table(emitter);
        let continuing = emitter
            .stack(StackId::EmitterSpawn)
            .enabled()
            .filter(continues)
            .collect();
        self.stack_kernel(
            stack,
            &KernelSpec {
                continuing,
                exports: exports.collect(),
                table,
                ages: true,
                ..self.stack_spec(
                    if self.plan.instancing.is_some() {
                        Entry::InstanceEmitter
                    } else {
                        Entry::Emitter
                    },
                    stack,
                )
            },
        )
    }

    /// `particle_update` or a stage.
    fn substep_kernel(&mut self, emitter: &'a CheckedEmitter, stack: &'a Stack) -> FusedKernel {
        let (id, own) = (emitter.id, &self.plan.emitters[emitter.id]);
        let calls = stack.enabled().flat_map(Item::calls);
        let wanted = published_for(calls, Some(id), &self.plan.checked.symbols)
            .remove(&id)
            .unwrap_or_default();
        let mut spec = self.stack_spec(Entry::Particles, stack);
        spec.header.substeps = emitter.written.substeps;
        match stack.domain {
            Domain::Chain => spec.entry = Entry::Chains,
            Domain::Cell(grid) => {
                (spec.entry, spec.header.capacity) =
                    (Entry::Cells, self.plan.grids[id][grid].shape.cells())
            }
            _ if wanted.contains(&Published::NeighbourGrid) => {
                (spec.entry, spec.table) = (
                    Entry::ParticlesByCell,
                    own.neighbours.unwrap_or_default().words().into(),
                )
            }
            _ => {}
        }
        if let StackId::Stage(index) = stack.id
            && let IterationPlan::Computed { offset, .. } = own.iterations[index]
        {
            spec.header.iteration_limit = offset;
        }
        spec.only_if = emitter
            .written
            .runs_once(stack.id)
            .then_some("state[own_record() + STEPS] == 1u && substep == 0u");
        spec.skips_deferred_kills = own.handlers_kill && stack.domain.has_particles();
        spec.ages = stack.id == StackId::ParticleUpdate;
        spec.expires = spec.ages && own.has_lifetime && !own.expires_late;
        FusedKernel {
            publishes: vec![(id, wanted)],
            ..self.stack_kernel(stack, &spec)
        }
    }

    fn watch(&mut self, emitter: &'a CheckedEmitter) -> Option<FusedKernel> {
        let mut columns = emitter
            .symbols
            .particle
            .attributes
            .iter()
            .zip(&self.plan.emitters[emitter.id].layout.columns);
        columns
            .any(|(attribute, column)| attribute.is_derived() && !column.lanes.is_empty())
            .then(|| {
                let exports = emitter.probes.iter().map(|input| Export {
                    input,
                    to: Destination::Attribute,
                    owner: "filter",
                    most: None,
                });
                self.kernel(
                    "watch",
                    &KernelSpec {
                        exports: exports.collect(),
                        computes: true,
                        ..self.spec(Entry::Particles, Domain::Particle)
                    },
                )
            })
    }
}

fn active_stages(emitter: &CheckedEmitter) -> impl Iterator<Item = (usize, &Stack)> {
    emitter
        .stages()
        .filter(|(_, stage)| stage.enabled().next().is_some())
}
