//! Decides which kernels one step needs, and puts them in order.

mod kernels;

use std::collections::{BTreeMap, BTreeSet};

use super::bind::{Bound, BoundInput, Source, Stack};
use super::kernel::{Export, Recipe};
use super::load::Context;
use super::params::{Header, Params};
use super::plan::{GRID, Plan, seen_by};
use super::probe::Group;
use super::program::{Iterations, Kernel, Launch, Pass, When};
use super::world::Role;

pub struct Scheduler<'a, 'b> {
    pub plan: &'a Plan<'a>,
    pub context: &'a mut Context<'b>,
    pub kernels: Vec<Kernel>,
    pub passes: Vec<Pass>,
    /// The size of the state buffer, which grows by the values that kernels export.
    pub state_words: u32,
    pub scratch_words: u32,
    /// For each emitter, the kernel that stores its computed attributes, if any is watched.
    pub computing: Vec<Option<usize>>,
    pub collider_kernel: Option<usize>,
}

type Seen = BTreeMap<usize, BTreeSet<usize>>;

impl<'a> Scheduler<'a, '_> {
    pub fn step(&mut self, bound: &'a Bound) {
        self.computing = (0..bound.emitters.len()).map(|emitter| self.computing_kernel(emitter)).collect();
        // An emitter is published for those that run before it, and again for those that run after it.
        let (mut before, mut after) = (Seen::new(), Seen::new());
        for stack in bound.stacks() {
            let runs_after_births = matches!(stack.group, Group::Particle | Group::Chain);
            let calls = stack.enabled().flat_map(|item| item.calls()).map(|call| (call, runs_after_births));
            for (call, publishes_own) in
                calls.chain(stack.iterations.iter().filter_map(BoundInput::call).map(|call| (call, false)))
            {
                for (source, attributes) in seen_by([call].into_iter(), stack.emitter, self.plan.world) {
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
        (0..bound.emitters.len()).for_each(|emitter| self.finish_step(emitter));
    }

    fn pass(&mut self, kernels: Vec<usize>, when: When) -> &mut Pass {
        let name = kernels.last().map(|kernel| self.kernels[*kernel].name.clone()).unwrap_or_default();
        self.passes.push_mut(Pass { name, kernels, when, substep: 0, iterations: Iterations::Fixed(1) })
    }

    fn header(&self, emitter: Option<usize>) -> Header {
        emitter.map_or(Header { substeps: 1, ..Header::default() }, |index| self.plan.emitters[index].header)
    }

    fn recipe(stack: &'a Stack) -> Recipe<'a> {
        Recipe { items: stack.enabled().collect(), ..Recipe::new(stack.group, stack.emitter) }
    }

    fn system(&mut self, stacks: &'a [Stack]) {
        if stacks[0].enabled().next().is_some() {
            let spawn = self.stack_kernel(&stacks[0], &Self::recipe(&stacks[0]), "once", self.header(None));
            self.pass(vec![spawn], When::SystemStarts);
        }
        let update = self.stack_kernel(
            &stacks[1],
            &Recipe { ages: true, ..Self::recipe(&stacks[1]) },
            "once",
            self.header(None),
        );
        self.pass(vec![update], When::Always);
    }

    fn colliders(&mut self) {
        let plan = &self.plan.colliders;
        if plan.active.is_empty() {
            return;
        }
        let exports = plan.active.iter().enumerate().flat_map(|(index, collider)| {
            collider.fields.iter().map(move |(input, word)| Export {
                input,
                offset: plan.offset_of(index) + word,
                owner: &collider.name,
                most: None,
            })
        });
        let recipe = Recipe { exports: exports.collect(), places_colliders: true, ..Recipe::new(Group::System, None) };
        let header = Header { record: plan.offset_of(0), capacity: plan.active.len() as u32, ..self.header(None) };
        let kernel = self.fused_kernel("system/colliders".into(), &recipe, "place_colliders", header);
        self.kernels[kernel].is_stack = true;
        self.collider_kernel = Some(kernel);
        self.pass(vec![kernel], When::Always);
    }

    /// The kernel that pulls a particle toward the mouse, if particles can move at all.
    fn grab_kernel(&mut self, emitter: usize) -> Option<usize> {
        let (plan, table) = (&self.plan.emitters[emitter], &self.plan.world.emitters[emitter].particle);
        let lanes = |role: Role| {
            let lanes = &plan.layout.columns[table.with_role(role)?].lanes;
            (!lanes.is_empty()).then(|| lanes.iter().map(|lane| lane.packed()).chain([0]).collect::<Vec<u32>>())
        };
        let mut params = Params::new(plan.header);
        params.set_table(&[lanes(Role::Position)?, lanes(Role::Velocity).unwrap_or_default()].concat());
        Some(self.engine_kernel(emitter, "grab", &["columns", "grab"], Launch::Particles, params))
    }

    fn emitter(&mut self, emitter: usize, stacks: &'a [Stack]) {
        let [emitter_spawn, emitter_update, particle_spawn, particle_update, stages @ ..] = stacks else { return };
        let (written, plan) = (&self.plan.scene.emitters[emitter], &self.plan.emitters[emitter]);
        let running = When::EmitterRuns(emitter);
        let substepped = Header { substeps: written.substeps, ..plan.header };

        let mut exports = Vec::new();
        let mut repeated = vec![(particle_update, Iterations::Fixed(1), substepped)];
        for (stage, written) in stages.iter().zip(&written.stages).filter(|(stage, _)| stage.enabled().next().is_some())
        {
            let (iterations, export) = self.iterations(stage, written.max_iterations);
            repeated.push((
                stage,
                iterations,
                Header { iteration_limit: export.as_ref().map_or(0, |export| export.offset), ..substepped },
            ));
            exports.extend(export);
        }

        if emitter_spawn.enabled().next().is_some() {
            let kernel = self.stack_kernel(emitter_spawn, &Self::recipe(emitter_spawn), "once", plan.header);
            self.pass(vec![kernel], When::EmitterStarts(emitter));
        }
        let continuing = emitter_spawn
            .enabled()
            .filter(|item| item.call.loaded.unit.root().main().is_some_and(|main| main.hints.continues));
        let recipe = Recipe { continuing: continuing.collect(), exports, ages: true, ..Self::recipe(emitter_update) };
        let kernel = self.stack_kernel(emitter_update, &recipe, "emitter", plan.header);
        self.pass(vec![kernel], running);
        let kernel = self.stack_kernel(particle_spawn, &Self::recipe(particle_spawn), "newborn", plan.header);
        self.pass(vec![kernel], running);

        let mut substep = Vec::new();
        let grab = self.grab_kernel(emitter);
        let passes_per_substep = repeated.len() as u32 + u32::from(grab.is_some());
        for (stack, iterations, header) in repeated {
            let first_pass = substep.len() as u32;
            let header = Header { first_pass, passes_per_substep, ..header };
            let ages = std::ptr::eq(stack, particle_update);
            let recipe =
                Recipe { ages, expires: ages && plan.has_lifetime && !plan.expires_late, ..Self::recipe(stack) };
            let own = seen_by(recipe.calls(), Some(emitter), self.plan.world).remove(&emitter);
            let mut kernels = own.map(|attributes| self.publish(emitter, &attributes, header)).unwrap_or_default();
            kernels.push(self.stack_kernel(
                stack,
                &recipe,
                if stack.group == Group::Chain { "chains" } else { "particles" },
                header,
            ));
            substep.push((kernels, iterations, running));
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

    /// The CPU knows literals and user values. Anything else is worked out on the GPU, which skips the surplus.
    fn iterations(&mut self, stage: &'a Stack, max_iterations: u32) -> (Iterations, Option<Export<'a>>) {
        let Some(input) = &stage.iterations else { return (Iterations::Fixed(1), None) };
        let (path, most) = match &input.source {
            Source::Literal(_) => (input.path.as_str(), max_iterations),
            Source::Expression(call) => {
                let text = call.loaded.unit.root().snippet.text.trim();
                let converted = ["u32(", "i32("].iter().find_map(|cast| text.strip_prefix(cast)?.strip_suffix(')'));
                (converted.unwrap_or(text), max_iterations)
            }
            Source::Curve { track, .. } => (
                "",
                track
                    .0
                    .iter()
                    .map(|(_, key)| key[0].round() as u32)
                    .max()
                    .unwrap_or(0)
                    .min(crate::scene::MAX_ITERATIONS),
            ),
        };
        if let Some(value) = self.plan.value_index.get(path) {
            return (Iterations::Value(*value), None);
        }
        let offset = super::layout::allocate(&mut self.state_words, 1);
        (Iterations::Fixed(most), Some(Export { input, offset, owner: &stage.name, most: Some(most) }))
    }

    /// Removes the dead, and refreshes what is being watched.
    fn finish_step(&mut self, emitter: usize) {
        let plan = &self.plan.emitters[emitter];
        let mut kernels = Vec::new();
        if plan.expires_late {
            let recipe = Recipe { expires: true, ..Recipe::new(Group::Particle, Some(emitter)) };
            kernels.push(self.fused_kernel(self.name(emitter, "deaths"), &recipe, "particles", plan.header));
        }
        if plan.mortal {
            let movers: &[&str] = if plan.header.ordered != 0 { &["set_aside", "bring_back"] } else { &["fill_gaps"] };
            let params = || Params::new(Header { seen: plan.spare, ..plan.header });
            kernels.push(self.engine_kernel(
                emitter,
                "deaths",
                &["deaths", "launches", "count_dead"],
                Launch::Once,
                params(),
            ));
            for mover in movers {
                kernels.push(self.engine_kernel(
                    emitter,
                    "deaths",
                    &["deaths", "columns", mover],
                    Launch::Movers,
                    params(),
                ));
            }
            self.pass(kernels, When::EmitterRuns(emitter));
        }
        if let Some(kernel) = self.computing[emitter] {
            self.pass(vec![kernel], When::EmitterRuns(emitter));
        }
    }

    pub fn adopting_kernels(&mut self, emitter: usize) -> Vec<usize> {
        let params = Params::new(self.header(Some(emitter)));
        let recount = self.engine_kernel(emitter, "recount", &["launches", "recount"], Launch::Once, params);
        [recount].into_iter().chain(self.computing[emitter]).collect()
    }

    fn computing_kernel(&mut self, emitter: usize) -> Option<usize> {
        let plan = &self.plan.emitters[emitter];
        (0..plan.layout.columns.len()).any(|index| self.is_computed_column(emitter, index)).then(|| {
            let recipe = Recipe { computes: true, ..Recipe::new(Group::Particle, Some(emitter)) };
            self.fused_kernel(self.name(emitter, "watch"), &recipe, "particles", plan.header)
        })
    }

    fn is_computed_column(&self, emitter: usize, index: usize) -> bool {
        self.plan.world.emitters[emitter].particle.attributes[index].is_worked_out()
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
        let mut params = Params::new(header);
        params.set_table(&table);
        let is_computed = |index: &usize| *index != GRID && self.is_computed_column(emitter, *index);
        let mut kernels: Vec<usize> =
            self.computing[emitter].filter(|_| attributes.iter().any(is_computed)).into_iter().collect();
        kernels.push(self.engine_kernel(emitter, "publish", &["columns", "publish"], Launch::Particles, params));
        for part in
            ["grid_tally", "grid_starts", "grid_gather", "grid_sort"].into_iter().filter(|_| attributes.contains(&GRID))
        {
            let (bindings, launch) =
                if part == "grid_starts" { ("launches", Launch::Once) } else { ("columns", Launch::Particles) };
            let mut params = Params::new(header);
            params.set_table(&plan.grid);
            kernels.push(self.engine_kernel(emitter, "neighbours", &[bindings, "grid", part], launch, params));
        }
        kernels
    }
}
