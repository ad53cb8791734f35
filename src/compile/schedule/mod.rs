//! Decides which kernels one step needs, and puts them in order.

mod batches;
mod debug;
mod events;
mod grids;
mod kernels;
mod renderers;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::attributes::Role;
use super::bind::{BIRTH, Bound, BoundInput, Source, Stack};
use super::kernel::{Destination, Export, KernelSpec};
use super::load::Context;
use super::pages::Paging;
use super::params::{Header, Params};
use super::plan::{NEIGHBOURS, Plan, indices, published_for};
use super::program::{Dispatch, Iterations, Kernel, Pass, When};
use super::scope::{Domain, Events};
use crate::module::Namespace;
use crate::source::Store;

pub struct Scheduler<'a, 'b> {
    pub plan: &'a Plan<'a>,
    pub context: &'a mut Context<'b>,
    pub kernels: Vec<Kernel>,
    pub passes: Vec<Pass>,
    /// The passes whose first kernel may run earlier, in a batch.
    pub batchable: Vec<usize>,
    pub completed: Store<(Arc<str>, u64)>,
    /// The size of the state buffer, which grows by the values that kernels export.
    pub state_words: u32,
    pub scratch_words: u32,
    /// For each emitter, the kernel that stores its computed attributes, if any is watched.
    pub computing: Vec<Option<usize>>,
    pub collider_kernel: Option<usize>,
    pub trace_sites: Vec<super::debug::TraceSite>,
}

type Published = BTreeMap<usize, BTreeSet<usize>>;

impl<'a> Scheduler<'a, '_> {
    pub fn step(&mut self, bound: &'a Bound) {
        self.computing = (0..bound.emitters.len()).map(|emitter| self.computing_kernel(emitter)).collect();
        // An emitter is published for those that run before it, and again for those that run after it.
        let (mut before, mut after) = (Published::new(), Published::new());
        for stack in bound.stacks().filter(|stack| stack.events == Events::None) {
            let runs_after_births = matches!(stack.domain, Domain::Particle | Domain::Chain | Domain::Cell(_));
            let calls = stack.enabled().flat_map(|item| item.calls()).map(|call| (call, runs_after_births));
            for (call, publishes_own) in
                calls.chain(stack.count.iter().filter_map(BoundInput::call).map(|call| (call, false)))
            {
                for (source, attributes) in published_for([call].into_iter(), stack.emitter, self.plan.symbols) {
                    match stack.emitter {
                        Some(reader) if reader > source => after.entry(source).or_default().extend(attributes),
                        Some(reader) if reader == source && publishes_own => {}
                        _ => before.entry(source).or_default().extend(attributes),
                    }
                }
            }
        }
        before.iter().for_each(|(emitter, attributes)| self.publish_pass(*emitter, attributes));
        self.system(&bound.system);
        self.colliders();
        for (emitter, stacks) in bound.emitters.iter().enumerate() {
            self.emitter(emitter, stacks);
            after.get(&emitter).inspect(|attributes| self.publish_pass(emitter, attributes));
        }
        (0..bound.emitters.len()).for_each(|emitter| self.deaths(emitter));
        self.plan.events.handlers.iter().for_each(|handler| self.handler(handler, &bound.emitters[handler.emitter][2]));
        self.record_trails(bound);
        for (emitter, kernel) in self.computing.clone().into_iter().enumerate() {
            kernel.inspect(|kernel| _ = self.pass(vec![*kernel], When::EmitterRuns(emitter)));
        }
    }

    fn pass(&mut self, kernels: Vec<usize>, when: When) -> &mut Pass {
        let main = kernels.iter().find(|kernel| self.kernels[**kernel].is_stack).or(kernels.last());
        let name = main.map(|kernel| self.kernels[*kernel].name.clone()).unwrap_or_default();
        self.passes.push_mut(Pass { name, kernels, when, substep: 0, iterations: Iterations::Fixed(1) })
    }

    fn header(&self, emitter: Option<usize>) -> Header {
        emitter.map_or(Header { substeps: 1, ..Header::default() }, |index| self.plan.emitters[index].header)
    }

    fn spec(stack: &'a Stack) -> KernelSpec<'a> {
        KernelSpec { items: stack.enabled().collect(), ..KernelSpec::new(stack.domain, stack.emitter) }
    }

    fn system(&mut self, stacks: &'a [Stack]) {
        if stacks[0].enabled().next().is_some() {
            let spawn = self.stack_kernels(&stacks[0], &Self::spec(&stacks[0]), "once", self.header(None));
            self.pass(spawn, When::SystemStarts);
        }
        let update = self.stack_kernels(
            &stacks[1],
            &KernelSpec { ages: true, ..Self::spec(&stacks[1]) },
            "once",
            self.header(None),
        );
        self.pass(update, When::Always);
    }

    fn colliders(&mut self) {
        let plan = &self.plan.colliders;
        if plan.active.is_empty() {
            return;
        }
        let exports = plan.active.iter().enumerate().flat_map(|(index, collider)| {
            collider.fields.iter().map(move |(input, word)| Export {
                input,
                to: Destination::State(plan.offset_of(index) + word),
                owner: &collider.name,
                most: None,
            })
        });
        let spec =
            KernelSpec { exports: exports.collect(), places_colliders: true, ..KernelSpec::new(Domain::System, None) };
        let header = Header { record: plan.offset_of(0), capacity: plan.active.len() as u32, ..self.header(None) };
        let kernel = self.fused_kernel("system/colliders".into(), &spec, "place_colliders", header);
        self.kernels[kernel].is_stack = true;
        self.collider_kernel = Some(kernel);
        self.pass(vec![kernel], When::Always);
    }

    /// The kernel that pulls a particle toward the mouse, if particles can move at all.
    fn grab_kernel(&mut self, emitter: usize) -> Option<usize> {
        let (plan, table) = (&self.plan.emitters[emitter], &self.plan.symbols.emitters[emitter].particle);
        let lanes = |role: Role| {
            let lanes = &plan.layout.columns[table.with_role(role)?].lanes;
            (!lanes.is_empty()).then(|| lanes.iter().map(|lane| lane.packed()).chain([0]).collect::<Vec<u32>>())
        };
        let table = [lanes(Role::Position)?, lanes(Role::Velocity).unwrap_or_default()].concat();
        let params = Params::with_table(plan.header, &table);
        Some(self.engine_kernel(emitter, "grab", &["columns", "grab"], Dispatch::Particles, params))
    }

    fn emitter(&mut self, emitter: usize, stacks: &'a [Stack]) {
        let [emitter_spawn, emitter_update, particle_spawn, particle_update, stages @ ..] = stacks else { return };
        let (written, plan) = (&self.plan.scene.emitters[emitter], &self.plan.emitters[emitter]);
        let running = When::EmitterRuns(emitter);
        let substepped = Header { substeps: written.substeps, ..plan.header };
        let mut exports = Vec::new();
        let mut repeated = vec![(particle_update, Iterations::Fixed(1), substepped, running)];
        for (stage, written) in stages.iter().zip(&written.stages).filter(|(stage, _)| stage.enabled().next().is_some())
        {
            let (iterations, export) = self.iterations(stage, written.max_iterations);
            let iteration_limit =
                if let Some(Export { to: Destination::State(offset), .. }) = export { offset } else { 0 };
            let capacity = if let Domain::Cell(grid) = stage.domain {
                plan.grids[grid].shape.cells()
            } else {
                plan.header.capacity
            };
            let when = if written.once { When::EmitterStarts(emitter) } else { running };
            repeated.push((stage, iterations, Header { iteration_limit, capacity, ..substepped }, when));
            exports.extend(export);
        }
        if emitter_spawn.enabled().next().is_some() {
            let kernels = self.stack_kernels(emitter_spawn, &Self::spec(emitter_spawn), "once", plan.header);
            self.pass(kernels, When::EmitterStarts(emitter));
        }
        let continuing = emitter_spawn
            .enabled()
            .filter(|item| item.call.linked.unit.root().main().is_some_and(|main| main.hints.continues));
        let spec = KernelSpec { continuing: continuing.collect(), exports, ages: true, ..Self::spec(emitter_update) };
        let kernels = self.stack_kernels(emitter_update, &spec, "emitter", plan.header);
        if spec.calls().all(|call| call.queries().next().is_none() && call.grid_queries().next().is_none()) {
            self.offer_for_batch(emitter, &kernels);
        }
        self.pass(kernels, running);
        let spec = KernelSpec {
            raises: self.plan.events.built_in(emitter, BIRTH, self.plan.symbols),
            ..Self::spec(particle_spawn)
        };
        let kernels = self.stack_kernels(particle_spawn, &spec, "spawn", plan.header);
        self.pass(kernels, running);

        let mut substep = Vec::new();
        let grab = self.grab_kernel(emitter);
        let passes_per_substep = repeated.len() as u32 + u32::from(grab.is_some());
        // What an earlier pass of the substep has published, and none has changed since.
        let mut current = BTreeSet::new();
        for (stack, iterations, header, when) in repeated {
            let header = Header { first_pass: substep.len() as u32, passes_per_substep, ..header };
            let ages = std::ptr::eq(stack, particle_update);
            let skips_deferred_kills = plan.handlers_kill && stack.domain.has_particles();
            let spec = KernelSpec {
                skips_deferred_kills,
                ages,
                expires: ages && plan.has_lifetime && !plan.expires_late,
                ..Self::spec(stack)
            };
            let wanted =
                published_for(spec.calls(), Some(emitter), self.plan.symbols).remove(&emitter).unwrap_or_default();
            let searches_itself = wanted.contains(&NEIGHBOURS);
            let runs_once = !ages && stack.count.is_none() && matches!(when, When::EmitterRuns(_));
            let stale = if runs_once { &wanted - &current } else { wanted };
            let mut kernels = if stale.is_empty() { Vec::new() } else { self.publish(emitter, &stale, plan.header) };
            current.extend(stale.into_iter().filter(|_| runs_once));
            self.forget_changed(&mut current, emitter, &spec);
            let entry = match stack.domain {
                Domain::Chain => "chains",
                Domain::Cell(_) => "each_cell",
                _ if searches_itself => "particles_by_cell",
                _ => "particles",
            };
            kernels.extend(self.stack_kernels(stack, &spec, entry, header));
            substep.push((kernels, iterations, when));
            substep
                .extend(grab.filter(|_| ages).map(|grab| (vec![grab], Iterations::Fixed(1), When::Grabbed(emitter))));
        }
        for number in 0..written.substeps {
            for (kernels, iterations, when) in &substep {
                let pass = self.pass(kernels.clone(), *when);
                (pass.substep, pass.iterations) = (number, *iterations);
            }
        }
    }

    fn forget_changed(&self, published: &mut BTreeSet<usize>, emitter: usize, spec: &KernelSpec<'_>) {
        let table = &self.plan.symbols.emitters[emitter].particle;
        let written =
            indices(spec.calls().flat_map(|call| &call.writes), &[Namespace::Particle, Namespace::Chain], table);
        published.retain(|index| match table.attributes.get(*index) {
            Some(attribute) => !written.contains(index) && !attribute.is_derived(),
            None => table.with_role(Role::Position).is_some_and(|position| !written.contains(&position)),
        });
    }

    /// The CPU knows literals and user values. Anything else is worked out on the GPU, which skips the surplus.
    fn iterations(&mut self, stage: &'a Stack, max_iterations: u32) -> (Iterations, Option<Export<'a>>) {
        let Some(input) = &stage.count else { return (Iterations::Fixed(1), None) };
        let (path, most) = match &input.source {
            Source::Literal(_) => (input.path.as_str(), max_iterations),
            Source::Expression(call) => {
                let text = call.linked.unit.root().snippet.text.trim();
                let converted = ["u32(", "i32("].iter().find_map(|cast| text.strip_prefix(cast)?.strip_suffix(')'));
                (converted.unwrap_or(text), max_iterations)
            }
            Source::Curve { curve, .. } => (
                "",
                curve
                    .keys
                    .iter()
                    .map(|key| key.value.x.round() as u32)
                    .max()
                    .unwrap_or(0)
                    .min(crate::scene::MAX_ITERATIONS),
            ),
        };
        if let Some(value) = self.plan.value_index.get(path) {
            return (Iterations::Value(*value), None);
        }
        let offset = super::layout::allocate(&mut self.state_words, 1);
        (
            Iterations::Fixed(most),
            Some(Export { input, to: Destination::State(offset), owner: &stage.name, most: Some(most) }),
        )
    }

    /// Lists the events, and removes the dead.
    fn deaths(&mut self, emitter: usize) {
        let plan = &self.plan.emitters[emitter];
        let mut kernels = Vec::new();
        if plan.expires_late {
            let spec = KernelSpec { expires: true, ..KernelSpec::new(Domain::Particle, Some(emitter)) };
            kernels.push(self.fused_kernel(self.name(emitter, "deaths"), &spec, "particles", plan.header));
        }
        let listing = self.listing_kernels(emitter);
        let counts_first = kernels.is_empty() && listing.is_empty();
        if !listing.is_empty() {
            kernels.extend(listing);
            self.pass(std::mem::take(&mut kernels), When::EmitterRuns(emitter));
        }
        if plan.can_die {
            let movers: &[&str] =
                if plan.header.ordered != 0 { &["compact_scatter", "compact_copy_back"] } else { &["fill_gaps"] };
            let params = || Params::new(Header { shared_data: plan.spare, ..plan.header });
            kernels.push(self.engine_kernel(
                emitter,
                "deaths",
                &["deaths", "dispatch_args", "count_dead"],
                Dispatch::Once,
                params(),
            ));
            for mover in movers {
                kernels.push(self.engine_kernel(
                    emitter,
                    "deaths",
                    &["deaths", "columns", mover],
                    Dispatch::Movers,
                    params(),
                ));
            }
            if counts_first {
                self.offer_for_batch(emitter, &kernels);
            }
            self.pass(kernels, When::EmitterRuns(emitter));
        }
    }

    pub fn refresh_kernels(&mut self, emitter: usize) -> Vec<usize> {
        let params = Params::new(self.header(Some(emitter)));
        let recount = self.engine_kernel(emitter, "recount", &["dispatch_args", "recount"], Dispatch::Once, params);
        [recount].into_iter().chain(self.computing[emitter]).collect()
    }

    pub fn paging(&mut self, emitter: usize) -> Option<Paging> {
        let (plan, capacity) = (&self.plan.emitters[emitter], self.plan.scene.emitters[emitter].capacity.value);
        let death_words = plan
            .persistent
            .iter()
            .find(|persistent| persistent.key == "deaths" && plan.layout.capacity < capacity)?
            .words
            .len() as u32;
        let spill = self.engine_kernel(
            emitter,
            "spill",
            &["dispatch_args", "faults", "spill"],
            Dispatch::Once,
            Params::new(plan.header),
        );
        Some(Paging { emitter, capacity, death_words, spill })
    }

    fn computing_kernel(&mut self, emitter: usize) -> Option<usize> {
        let plan = &self.plan.emitters[emitter];
        (0..plan.layout.columns.len()).any(|index| self.is_computed_column(emitter, index)).then(|| {
            let probes = self.plan.probes.of_emitters[emitter].iter();
            let exports =
                probes.map(|input| Export { input, to: Destination::Attribute, owner: "filter", most: None }).collect();
            let spec = KernelSpec { exports, computes: true, ..KernelSpec::new(Domain::Particle, Some(emitter)) };
            self.fused_kernel(self.name(emitter, "watch"), &spec, "particles", plan.header)
        })
    }

    fn is_computed_column(&self, emitter: usize, index: usize) -> bool {
        self.plan.symbols.emitters[emitter].particle.attributes[index].is_derived()
            && !self.plan.emitters[emitter].layout.columns[index].lanes.is_empty()
    }

    fn publish_pass(&mut self, emitter: usize, attributes: &BTreeSet<usize>) {
        let kernels = self.publish(emitter, attributes, self.header(Some(emitter)));
        self.pass(kernels, When::Always);
    }

    /// The kernels that copy attributes to where readers find them.
    fn publish(&mut self, emitter: usize, attributes: &BTreeSet<usize>, header: Header) -> Vec<usize> {
        let plan = &self.plan.emitters[emitter];
        let mut table = Vec::new();
        for (index, start) in plan.published.iter().filter(|(index, _)| attributes.contains(index)) {
            let lanes = &plan.layout.columns[*index].lanes;
            table.extend((*start..).zip(lanes).flat_map(|(word, lane)| [lane.packed(), word, lanes.len() as u32, 0]));
        }
        let params = Params::with_table(header, &table);
        let is_computed = |index: &usize| *index != NEIGHBOURS && self.is_computed_column(emitter, *index);
        let mut kernels: Vec<usize> =
            self.computing[emitter].filter(|_| attributes.iter().any(is_computed)).into_iter().collect();
        kernels.push(self.engine_kernel(emitter, "publish", &["columns", "publish"], Dispatch::Particles, params));
        let parts = ["buckets_count", "buckets_scan", "buckets_scatter", "buckets_sort"];
        for part in parts.into_iter().filter(|_| attributes.contains(&NEIGHBOURS)) {
            let (bindings, dispatch) =
                if part == parts[1] { ("dispatch_args", Dispatch::Once) } else { ("columns", Dispatch::Particles) };
            let params = Params::with_table(header, &plan.neighbours);
            kernels.push(self.engine_kernel(emitter, "neighbours", &[bindings, "buckets", part], dispatch, params));
        }
        kernels
    }
}
