//! Fuses a stack into one kernel: load the attributes it uses, call each module, store what it
//! writes.

mod cells;
mod chain;
mod data;
mod events;
mod faults;
mod inputs;
mod instances;
mod links;
mod readers;
mod renderer;
mod scene;

mod spaces;
mod storage;
mod trace;
mod transform;

use std::collections::{BTreeMap, BTreeSet};

pub use self::renderer::write_renderer;
pub use self::transform::needs_earlier_step;
use super::params::Params;
use super::spec::{Destination, Entry, Export, KernelSpec};
use crate::compile::check::{
    Attribute, AttributeTable, Call, Domain, InputValue, Item, Role, Scope, indices,
};
use crate::compile::plan::Plan;
use crate::compile::wgsl::{Code, names};
use crate::module::{ENGINE, Feature, Namespace, Reference, Scalar};
use crate::program::{AttributeId, FaultKind, Site, TraceSite};
use crate::scene::EngineModule;
use crate::source::Span;

/// Writes one kernel. Each file in this folder implements one part.
struct KernelWriter<'a> {
    plan: &'a Plan<'a>,
    spec: &'a KernelSpec<'a>,
    scope: Scope<'a>,
    /// The namespace that the domain writes. The attribute ids below index this table.
    table: &'a AttributeTable,
    read: BTreeSet<AttributeId>,
    written: BTreeSet<AttributeId>,
    code: &'a mut Code,
    params: &'a mut Params,
    /// The statements of `run`.
    body: Vec<String>,
    units: usize,
    declared: BTreeSet<String>,
    sites: Vec<Site>,
    /// The code that new fault sites point at.
    fault_span: Option<Span>,
    traced: &'a mut Vec<TraceSite>,
    scratch_lanes: u32,
    /// The engine's shaders that the generated code calls, besides those that the spec implies.
    imports: BTreeSet<&'static str>,
    is_in_engine_module: bool,
    /// Whether new particles are still in the emitter's space.
    awaits_to_world: bool,
    /// Each variable that holds a fault site, and whether it is reported. A transient's site is
    /// only propagated.
    fault_origins: BTreeMap<String, bool>,
}

/// What the rest of the compiler needs to know about a kernel's code.
pub struct Written {
    /// The faults that it can report.
    pub sites: Vec<Site>,
    /// The words of scratch memory that it needs for each particle.
    pub scratch_lanes: u32,
    pub imports: BTreeSet<&'static str>,
}

/// Adds the modules and a function `run` to the code, and adds its trace sites to `traced`.
pub fn write<'a>(
    plan: &'a Plan<'a>,
    spec: &KernelSpec<'a>,
    code: &mut Code,
    params: &mut Params,
    traced: &mut Vec<TraceSite>,
) -> Written {
    let mut writer = KernelWriter::new(plan, spec, code, params, traced);
    writer.add_what_the_engine_touches();
    writer.run();
    Written {
        sites: writer.sites,
        scratch_lanes: writer.scratch_lanes,
        imports: writer.imports,
    }
}

impl<'a> KernelWriter<'a> {
    fn new(
        plan: &'a Plan<'a>,
        spec: &'a KernelSpec<'a>,
        code: &'a mut Code,
        params: &'a mut Params,
        traced: &'a mut Vec<TraceSite>,
    ) -> Self {
        let scope = spec.scope(plan);
        let own = spec.domain.own();
        let table = scope.table(own).unwrap_or(&scope.symbols.system);
        let read = indices(
            spec.all_calls(plan)
                .into_iter()
                .flat_map(|call| &call.reads),
            &[own],
            table,
        );
        let written = indices(spec.calls().flat_map(|call| &call.writes), &[own], table);
        let (body, declared, sites, fault_origins) = Default::default();
        Self {
            plan,
            spec,
            scope,
            table,
            read,
            written,
            code,
            params,
            body,
            units: 0,
            scratch_lanes: 0,
            imports: BTreeSet::new(),
            is_in_engine_module: false,
            awaits_to_world: spec
                .items
                .iter()
                .any(|item| item.engine_module == Some(EngineModule::ToWorld)),
            declared,
            sites,
            fault_origins,
            traced,
            fault_span: None,
        }
    }

    fn add_what_the_engine_touches(&mut self) {
        let role = |role: Role| self.table.with_role(role);
        if self.spec.ages {
            self.written.extend(role(Role::Age));
            if let Some(previous) = role(Role::PreviousPosition)
                .filter(|index| self.read.contains(index) || self.is_stored(*index))
            {
                self.written.insert(previous);
                self.read.extend(role(Role::Position));
            }
        }
        self.written.extend(self.newborn_parent());
        self.written.extend(self.placed_by_instance());
        self.written.extend(
            role(Role::Instance)
                .filter(|_| self.is_instanced() && self.spec.domain == Domain::Spawn),
        );
        if self.spec.domain == Domain::Emitter
            && (self.is_instanced() || self.local_space().is_some())
        {
            self.read.extend(
                instances::EMITTER_TRANSFORM
                    .iter()
                    .filter_map(|(name, ..)| self.table.find(name)),
            );
        }
        if self.spec.ages {
            let reset: Vec<AttributeId> = self
                .table
                .attributes
                .indices()
                .filter(|index| self.attribute(*index).lasts_a_substep && self.is_stored(*index))
                .collect();
            self.written.extend(reset);
        }
        self.add_what_events_touch();
        if self.spec.computes {
            let watched: Vec<AttributeId> = self
                .table
                .attributes
                .indices()
                .filter(|index| self.attribute(*index).is_derived() && self.is_stored(*index))
                .collect();
            self.read.extend(watched);
        }
        let is_read = |wanted: Role| role(wanted).is_some_and(|index| self.read.contains(&index));
        if is_read(Role::WorldPosition) || is_read(Role::Velocity) && self.local_space().is_some() {
            self.read.extend(role(Role::Position));
        }
        if self.spec.expires
            || role(Role::NormalizedAge).is_some_and(|index| self.read.contains(&index))
        {
            self.read
                .extend([Role::Age, Role::Lifetime].into_iter().filter_map(role));
        }
    }

    fn run(&mut self) {
        let links = self.scope.links().unwrap_or(1);
        self.code.line(format!("const LINKS = {links}u;"));
        self.define_spawning();
        if let Some(condition) = self.spec.only_if.filter(|_| self.is_instanced()) {
            self.statement(format!("if !({condition}) {{ return; }}"));
        }
        if self.params.header.iteration_limit != 0 {
            self.statement(
                "if iteration >= state[state_base + params.iteration_limit] { return; }",
            );
        }
        self.skip_after_faults();
        if self.spec.skips_deferred_kills {
            self.statement("if has_deferred_kill(chain_of(slot)) { return; }");
        }
        self.enter_space();
        self.find_spawn_origin();
        self.load_shared(&self.spec.all_calls(self.plan));
        match self.spec.domain {
            Domain::Chain => self.define_chain(),
            Domain::Cell(_) => self.load_cell(),
            _ => self.load_own(),
        }
        if self.spec.ages {
            self.advance_age();
        }
        if self.spec.queries_scene() {
            self.define_scene();
        }
        if self.spec.entry == Entry::PlaceColliders {
            self.export_collider_values();
        }
        if !self.spec.continuing.is_empty() {
            self.statement("if state[own_record() + STEPS] > 0u {");
            self.spec.continuing.iter().for_each(|item| self.item(item));
            self.statement("}");
        }
        self.start_parent();
        self.number_newborn();
        self.define_raising();
        self.open_event();
        self.spec.items.iter().for_each(|item| self.item(item));
        self.check_parent();
        self.place_in_world();
        self.store_space();
        self.exports();
        self.close_event();
        self.raise_built_in();
        if self.spec.computes {
            self.compute(&self.read.clone());
        }
        self.statement("");
        self.report_faults();
        match self.spec.domain {
            Domain::Chain => {}
            Domain::Cell(_) => self.store_cell(),
            _ => self.store_own(),
        }
        self.define_space_constants();
        let parameters = if matches!(self.spec.domain, Domain::System | Domain::Emitter) {
            ""
        } else {
            "slot: u32"
        };
        self.code.line(format!("\nfn run({parameters}) {{"));
        self.fault_origins
            .keys()
            .for_each(|origin| self.code.line(format!("    var {origin} = NO_FAULT;")));
        self.body
            .iter()
            .for_each(|statement| self.code.line(format!("    {statement}").trim_end()));
        self.code.line("}");
    }

    fn define_space_constants(&mut self) {
        self.code.line(format!(
            "const IS_LOCAL = {};",
            self.local_space().is_some()
        ));
        if self.imports.contains("space") {
            self.code
                .line(format!("const HAS_SPACE = {};", self.has_space()));
        }
    }

    fn statement(&mut self, statement: impl Into<String>) {
        self.body.push(statement.into());
    }

    /// A transient that the pass does not read, and that no one watches, is left for the driver to
    /// optimise away.
    fn is_unused(&self, index: AttributeId) -> bool {
        self.attribute(index).transient
            && !self.read.contains(&index)
            && !self.is_stored(index)
            && !self.is_traced()
    }

    fn has_particles(&self) -> bool {
        self.spec.domain.has_particles()
    }

    /// Declares an attribute's variable if needed, and returns its name.
    fn variable(&mut self, namespace: Namespace, name: &str) -> String {
        let variable = names::attribute(namespace, name);
        if let Some(ty) = self
            .scope
            .type_of(namespace, name)
            .filter(|_| self.declared.insert(variable.clone()))
        {
            self.code.variable(&variable, &ty);
        }
        variable
    }

    fn attribute(&self, index: AttributeId) -> &'a Attribute {
        &self.table.attributes[index]
    }

    /// An attribute of the domain's own namespace. Over chains, that of the particle at `link`.
    fn own(&mut self, index: AttributeId) -> String {
        match (self.spec.domain.own(), &self.attribute(index).name) {
            (Namespace::Chain, name) => names::attribute(Namespace::Chain, name) + "(link)",
            (namespace, name) => self.variable(namespace, name),
        }
    }

    fn own_role(&mut self, role: Role) -> String {
        self.table
            .with_role(role)
            .map(|index| self.own(index))
            .unwrap_or_default()
    }

    /// Fills in everything that the modules read from outside their own namespace.
    fn load_shared(&mut self, calls: &[&Call]) {
        let mentioned = calls.iter().flat_map(|call| call.mentions.keys());
        for reference in mentioned.collect::<BTreeSet<_>>() {
            let Reference::Attribute(namespace, name) = reference else {
                continue;
            };
            if matches!(namespace, Namespace::Chain | Namespace::Event) {
                continue;
            }
            let variable = self.variable(*namespace, name);
            let is_read = calls
                .iter()
                .any(|call| call.reads.contains(&(*namespace, name.clone())));
            let index = self
                .scope
                .table(*namespace)
                .and_then(|table| table.find(name));
            let value = match (namespace, index) {
                _ if !is_read
                    || [Namespace::Particle, self.spec.domain.own()].contains(namespace) =>
                {
                    continue;
                }
                (Namespace::Parent | Namespace::Child, _) => self.neighbour(*namespace, name),
                (Namespace::Engine, Some(index)) => ENGINE[index.index()].wgsl.into(),
                (Namespace::User, Some(index)) => self.user_value(index),
                (_, Some(index)) => self.load_variable(*namespace, index),
                (_, None) => continue,
            };
            self.statement(format!("{variable} = {value};"));
        }
    }

    fn advance_age(&mut self) {
        let age = self.own_role(Role::Age);
        self.statement(format!("{age} = advance_age({age});"));
        if self
            .table
            .with_role(Role::PreviousPosition)
            .is_some_and(|index| self.written.contains(&index))
        {
            let (previous, position) = (
                self.own_role(Role::PreviousPosition),
                self.own_role(Role::Position),
            );
            self.statement(format!("{previous} = {position};"));
        }
    }

    /// WGSL that evaluates a computed attribute of the particle at `slot`.
    fn formula(&mut self, index: AttributeId) -> Option<String> {
        self.formula_with(self.attribute(index).role, Self::own_role)
    }

    fn formula_with(
        &mut self,
        role: Option<Role>,
        other: impl Fn(&mut Self, Role) -> String,
    ) -> Option<String> {
        Some(match role? {
            Role::NormalizedAge => {
                format!(
                    "normalized_age({}, {})",
                    other(self, Role::Age),
                    other(self, Role::Lifetime)
                )
            }
            Role::WorldPosition => {
                let position = other(self, Role::Position);
                self.world_position(position)
            }
            Role::LinkIndex => "slot % LINKS".into(),
            Role::PreviousLink => "previous_link(slot)".into(),
            Role::LinkOrder => "link_order(slot % LINKS)".into(),
            Role::ChainId => "words[slot] / LINKS".into(),
            _ => return None,
        })
    }

    /// Updates the computed attributes in `wanted`. Over chains they are always up to date.
    fn compute(&mut self, wanted: &BTreeSet<AttributeId>) {
        for index in wanted.iter().filter(|_| self.spec.domain != Domain::Chain) {
            if let Some(value) = self.formula(*index) {
                let variable = self.own(*index);
                self.statement(format!("{variable} = {value};"));
            }
        }
    }

    fn item(&mut self, item: &Item) {
        self.statement("");
        self.statement(format!("// {}", item.name.escape_default()));
        let unit = self.next_unit();
        let mut written = indices(
            item.calls().flat_map(|call| &call.writes),
            &[self.spec.domain.own()],
            self.table,
        );
        if item.engine_module == Some(EngineModule::ToWorld) {
            written.extend(self.local_directions());
        }
        self.trace_before(&item.name, item.call.code_at(), &written);
        self.fault_span = Some(item.call.code_at());
        let sent = self.sent_by(&item.call);
        let read = indices(
            item.calls().flat_map(|call| &call.reads),
            &[self.spec.domain.own()],
            self.table,
        );
        let inherited = self.inherited_origin(&(&read | &sent), unit);
        self.call_item(item, unit);
        self.trace_after(&written);
        written
            .into_iter()
            .for_each(|index| self.check_attribute(index, &item.name, inherited.as_deref()));
        sent.into_iter()
            .for_each(|index| self.check_sent(index, &item.name, inherited.as_deref()));
        self.fault_span = None;
    }

    fn call_item(&mut self, item: &Item, unit: usize) {
        self.is_in_engine_module = item.engine_module.is_some();
        match item.engine_module {
            Some(EngineModule::Transform) => self.sample_transform(item, unit),
            _ => self.set_inputs(item, unit),
        }
        self.note_bursts(item, unit);
        self.call(&item.call, unit, "", &item.path, &item.name);
        if item.engine_module == Some(EngineModule::ToWorld) {
            self.turn_directions(unit);
            self.awaits_to_world = false;
        }
        self.is_in_engine_module = false;
    }

    fn next_unit(&mut self) -> usize {
        self.units += 1;
        self.units - 1
    }

    /// Writes a unit's code and calls its `main`. `stream` names its random number stream.
    fn call(&mut self, call: &Call, unit: usize, outcome: &str, stream: &str, module: &str) {
        self.code.line("");
        call.linked.unit.emit(
            &call.linked.unit.live(),
            &call.instance(unit, self.scope.chains(), outcome, true),
            self.code,
        );
        self.readers(call, unit);
        self.grids(call, unit);
        self.data(call, unit);
        let mut needed = indices(&call.reads, &[self.spec.domain.own()], self.table);
        needed.extend(self.sent_by(call));
        self.compute(&needed);
        let is_drawn = self.spec.domain.is_drawn();
        if (self.has_particles() || is_drawn)
            && (call.needs(Feature::RandomStream) || call.needs(Feature::ParticleId))
        {
            self.statement("particle_id = words[slot];");
        }
        if call.needs(Feature::DebugLines) {
            let [count, lines] = self
                .plan
                .debugging
                .lines
                .unwrap_or_default()
                .map(|word| self.params.word(word));
            self.statement(format!("debug_lines = vec2u({count}, {lines});"));
        }
        if call.needs(Feature::RandomStream) {
            let seed = self.seed(stream);
            self.statement(format!("start_random({seed});"));
        }
        let restoring = self.show_emitter_in_world(call, unit);
        self.statement(format!("{}();", names::own(unit, 0, "main")));
        self.body.extend(restoring);
        self.check_assertions(call, unit, module);
        let added = call.grid_queries().filter(|(_, _, query)| query.adds());
        for attribute in BTreeSet::from_iter(added.filter_map(|(_, _, query)| query.attribute())) {
            self.check(
                FaultKind::NonFinite,
                module,
                Some(attribute),
                &cells::added_flag(attribute),
            );
        }
        if self.has_loops(call) && !is_drawn {
            self.check(
                FaultKind::LoopBudget,
                module,
                None,
                "exceeded_loop_budget()",
            );
        }
    }

    fn exports(&mut self) {
        let mut literals = Vec::new();
        for export in &self.spec.exports {
            match (&export.input.value, export.to) {
                (InputValue::Literal(words), Destination::State(offset))
                    if self.spec.entry == Entry::PlaceColliders =>
                {
                    let first = self
                        .params
                        .reserve(self.plan.values_of(None).find(export.input), words.len())
                        as u32;
                    literals.extend(
                        (0..words.len() as u32).flat_map(|word| [first + word, offset + word]),
                    );
                }
                _ => self.export(export),
            }
        }
        if !literals.is_empty() {
            let (list, count) = (
                self.params.list(&literals),
                self.params.word(literals.len() as u32 / 2),
            );
            self.statement(format!("copy_literals({list}, {count});"));
        }
    }

    fn export(&mut self, export: &Export<'_>) {
        let input = export.input;
        let variable = names::input(self.next_unit(), &input.name);
        self.statement("");
        self.set_input(input, &variable, export.owner);
        if let Some(most) = export.most {
            let most = self.params.word(most);
            self.check(
                FaultKind::IterationLimit,
                export.owner,
                None,
                &format!("{variable} > {most}"),
            );
        }
        let leaves = input
            .ty
            .leaves(&variable)
            .into_iter()
            .filter(|(_, scalar)| *scalar == Scalar::F32);
        leaves.for_each(|(leaf, _)| {
            self.check(
                FaultKind::NonFinite,
                export.owner,
                Some(&input.name),
                &format!("is_non_finite({leaf})"),
            )
        });
        match export.to {
            Destination::State(offset) => self.store_state(offset, &input.ty, &variable),
            Destination::Entry => self.statement(format!("exported = {variable};")),
            Destination::NewTransform => {
                self.statement(format!("new_transform.{} = {variable};", input.name))
            }
            Destination::NewUserValue(offset) => {
                let flag = format!("new_block + {}", self.params.word(offset));
                self.statement(format!("state[{flag}] = 1u;"));
                self.store_state_at(&format!("{flag} + 1u"), &input.ty, &variable);
            }
            Destination::Attribute => {
                let attribute = self.variable(Namespace::Particle, &input.name);
                self.statement(format!("{attribute} = {variable};"));
            }
        }
    }
}
