//! Fuses a stack into one kernel: load what it touches, call each module, store what it writes.

mod blame;
mod cells;
mod chain;
mod data;
mod events;
mod inputs;
mod look;
mod readers;
mod recipe;
mod scene;
mod storage;
mod trace;

use std::collections::{BTreeMap, BTreeSet};

pub use self::look::write_look;
pub use self::recipe::{Destination, Export, Recipe};
use super::attributes::{Attribute, Role, Table};
use super::bind::Item;
use super::call::Call;
use super::code::Code;
use super::debug::TraceSite;
use super::names;
use super::params::Params;
use super::plan::{Plan, indices};
use super::program::{FaultKind, Site};
use super::scope::{Group, Scope};
use super::types::Scalar;
use super::world::ENGINE;
use crate::module::{Namespace, Reference};
use crate::source::Span;

/// Writes one kernel. The files of this folder each add a part of the job.
struct Writer<'a> {
    plan: &'a Plan<'a>,
    recipe: &'a Recipe<'a>,
    scope: Scope<'a>,
    /// The attributes of the group's own namespace, which the sets below index.
    table: &'a Table,
    read: BTreeSet<usize>,
    written: BTreeSet<usize>,
    code: &'a mut Code,
    params: &'a mut Params,
    /// The statements of `run`.
    body: Vec<String>,
    units: usize,
    declared: BTreeSet<String>,
    sites: Vec<Site>,
    /// The code that faults are blamed on just now.
    blamed_at: Option<Span>,
    traced: &'a mut Vec<TraceSite>,
    scratch_lanes: u32,
    /// Each variable that holds a blame, and whether it is a fault by itself.
    blames: BTreeMap<String, bool>,
}

/// What the rest of the compiler needs to know about a kernel's code.
pub struct Written {
    /// The faults that it can report.
    pub sites: Vec<Site>,
    /// The words of scratch memory that it needs for each particle.
    pub scratch_lanes: u32,
}

/// Adds the modules and a function `run` to the code, and to `traced` the records that it can write.
pub fn write<'a>(
    plan: &'a Plan<'a>,
    recipe: &Recipe<'a>,
    code: &mut Code,
    params: &mut Params,
    traced: &mut Vec<TraceSite>,
) -> Written {
    let mut writer = Writer::new(plan, recipe, code, params, traced);
    writer.add_what_the_engine_touches();
    writer.run();
    Written { sites: writer.sites, scratch_lanes: writer.scratch_lanes }
}

impl<'a> Writer<'a> {
    fn new(
        plan: &'a Plan<'a>,
        recipe: &'a Recipe<'a>,
        code: &'a mut Code,
        params: &'a mut Params,
        traced: &'a mut Vec<TraceSite>,
    ) -> Self {
        let scope = recipe.scope(plan);
        let own = recipe.group.own();
        let table = scope.table(own).unwrap_or(&plan.world.system);
        let read = indices(recipe.all_calls(plan).into_iter().flat_map(|call| &call.reads), &[own], table);
        let written = indices(recipe.calls().flat_map(|call| &call.writes), &[own], table);
        let (body, declared, sites, blames) = Default::default();
        Self {
            plan,
            recipe,
            scope,
            table,
            read,
            written,
            code,
            params,
            body,
            units: 0,
            scratch_lanes: 0,
            declared,
            sites,
            blames,
            traced,
            blamed_at: None,
        }
    }

    fn add_what_the_engine_touches(&mut self) {
        let role = |role: Role| self.table.with_role(role);
        if self.recipe.ages {
            self.written.extend(role(Role::Age));
            if let Some(previous) =
                role(Role::PreviousPosition).filter(|index| self.read.contains(index) || self.is_stored(*index))
            {
                self.written.insert(previous);
                self.read.extend(role(Role::Position));
            }
        }
        self.add_what_events_touch();
        if self.recipe.computes {
            let watched: Vec<usize> = (0..self.table.attributes.len())
                .filter(|index| self.attribute(*index).is_worked_out() && self.is_stored(*index))
                .collect();
            self.read.extend(watched);
        }
        if self.recipe.expires || role(Role::NormalizedAge).is_some_and(|index| self.read.contains(&index)) {
            self.read.extend([Role::Age, Role::Lifetime].into_iter().filter_map(role));
        }
    }

    fn run(&mut self) {
        let links = self.scope.links().unwrap_or(1);
        self.code.line(format!("const LINKS = {links}u;"));
        if self.params.header.iteration_limit != 0 {
            self.say("if iteration >= state[params.iteration_limit] { return; }");
        }
        if self.recipe.skips_doomed {
            self.say("if is_doomed(slot / LINKS) { return; }");
        }
        self.find_spawn_origin();
        self.load_shared(&self.recipe.all_calls(self.plan));
        match self.recipe.group {
            Group::Chain => self.define_chain(),
            Group::Cell(_) => self.load_cell(),
            _ => self.load_own(),
        }
        if self.recipe.ages {
            self.advance_age();
        }
        if self.recipe.queries_scene() {
            self.define_scene();
        }
        if self.recipe.places_colliders {
            self.export_collider_values();
        }
        if !self.recipe.continuing.is_empty() {
            self.say("if state[params.record + STEPS] > 0u {");
            self.recipe.continuing.iter().for_each(|item| self.item(item));
            self.say("}");
        }
        self.define_raising();
        self.open_event();
        self.recipe.items.iter().for_each(|item| self.item(item));
        self.recipe.exports.iter().for_each(|export| self.export(export));
        self.close_event();
        self.raise_built_in();
        if self.recipe.computes {
            self.compute(&self.read.clone());
        }
        self.say("");
        self.report_faults();
        match self.recipe.group {
            Group::Chain => {}
            Group::Cell(_) => self.store_cell(),
            _ => self.store_own(),
        }
        let parameters = if matches!(self.recipe.group, Group::System | Group::Emitter) { "" } else { "slot: u32" };
        self.code.line(format!("\nfn run({parameters}) {{"));
        self.blames.keys().for_each(|blame| self.code.line(format!("    var {blame} = BLAMELESS;")));
        self.body.iter().for_each(|statement| self.code.line(format!("    {statement}").trim_end()));
        self.code.line("}");
    }

    fn say(&mut self, statement: impl Into<String>) {
        self.body.push(statement.into());
    }

    /// A transient that the pass does not read, and that no one watches, is left for the driver to optimise away.
    fn is_unused(&self, index: usize) -> bool {
        self.attribute(index).transient && !self.read.contains(&index) && !self.is_stored(index) && !self.is_traced()
    }

    fn has_particles(&self) -> bool {
        self.recipe.group.has_particles()
    }

    /// Declares the variable of an attribute, once, and names it.
    fn variable(&mut self, namespace: Namespace, name: &str) -> String {
        let variable = names::attribute(namespace, name);
        if let Some(ty) = self.scope.type_of(namespace, name).filter(|_| self.declared.insert(variable.clone())) {
            self.code.variable(&variable, &ty);
        }
        variable
    }

    fn attribute(&self, index: usize) -> &'a Attribute {
        &self.table.attributes[index]
    }

    /// An attribute of the group's own namespace. Over chains, that of the particle at `link`.
    fn own(&mut self, index: usize) -> String {
        match (self.recipe.group.own(), &self.attribute(index).name) {
            (Namespace::Chain, name) => names::attribute(Namespace::Chain, name) + "(link)",
            (namespace, name) => self.variable(namespace, name),
        }
    }

    fn own_role(&mut self, role: Role) -> String {
        self.table.with_role(role).map(|index| self.own(index)).unwrap_or_default()
    }

    /// Fills in everything that the modules read from outside their own namespace.
    fn load_shared(&mut self, calls: &[&Call]) {
        let mentioned = calls.iter().flat_map(|call| call.mentions.keys());
        for reference in mentioned.collect::<BTreeSet<_>>() {
            let Reference::Attribute(namespace, name) = reference else { continue };
            if matches!(namespace, Namespace::Chain | Namespace::Event) {
                continue;
            }
            let variable = self.variable(*namespace, name);
            let is_read = calls.iter().any(|call| call.reads.contains(&(*namespace, name.clone())));
            let index = self.scope.table(*namespace).and_then(|table| table.find(name));
            let value = match (namespace, index) {
                _ if !is_read || [Namespace::Particle, self.recipe.group.own()].contains(namespace) => continue,
                (Namespace::Parent | Namespace::Child, _) => self.neighbour(*namespace, name),
                (Namespace::Engine, Some(index)) => ENGINE[index].2.into(),
                (Namespace::User, Some(index)) => self.params.value(index, &self.plan.values[index].ty),
                (_, Some(index)) => self.load_variable(*namespace, index),
                (_, None) => continue,
            };
            self.say(format!("{variable} = {value};"));
        }
    }

    fn advance_age(&mut self) {
        let age = self.own_role(Role::Age);
        self.say(format!("{age} = one_pass_older({age});"));
        if self.table.with_role(Role::PreviousPosition).is_some_and(|index| self.written.contains(&index)) {
            let (previous, position) = (self.own_role(Role::PreviousPosition), self.own_role(Role::Position));
            self.say(format!("{previous} = {position};"));
        }
    }

    /// WGSL that works out a computed attribute of the particle at `slot`.
    fn formula(&mut self, index: usize) -> Option<String> {
        self.formula_with(self.attribute(index).role, Self::own_role)
    }

    fn formula_with(&mut self, role: Option<Role>, other: impl Fn(&mut Self, Role) -> String) -> Option<String> {
        Some(match role? {
            Role::NormalizedAge => {
                format!("share_of_life({}, {})", other(self, Role::Age), other(self, Role::Lifetime))
            }
            Role::LinkIndex => "slot % LINKS".into(),
            Role::LinkOrder => "link_order(slot % LINKS)".into(),
            Role::ChainId => "words[slot] / LINKS".into(),
            _ => return None,
        })
    }

    /// Brings the computed attributes among `wanted` up to date. Over chains they always are.
    fn compute(&mut self, wanted: &BTreeSet<usize>) {
        for index in wanted.iter().filter(|_| self.recipe.group != Group::Chain) {
            if let Some(value) = self.formula(*index) {
                let variable = self.own(*index);
                self.say(format!("{variable} = {value};"));
            }
        }
    }

    fn item(&mut self, item: &Item) {
        self.say("");
        self.say(format!("// {}", item.name.escape_default()));
        let unit = self.next_unit();
        let written = indices(item.calls().flat_map(|call| &call.writes), &[self.recipe.group.own()], self.table);
        self.trace_before(item, &written);
        self.blamed_at = Some(item.call.code_at());
        let sent = self.sent_by(&item.call);
        let read = indices(item.calls().flat_map(|call| &call.reads), &[self.recipe.group.own()], self.table);
        let inherited = self.inherited_blame(&(&read | &sent), unit);
        self.call_item(item, unit);
        self.trace_after(&written);
        written.into_iter().for_each(|index| self.check_attribute(index, &item.name, inherited.as_deref()));
        sent.into_iter().for_each(|index| self.check_sent(index, &item.name, inherited.as_deref()));
        self.blamed_at = None;
    }

    fn call_item(&mut self, item: &Item, unit: usize) {
        for input in
            item.inputs.iter().filter(|input| item.call.mentions.contains_key(&Reference::Input(input.name.clone())))
        {
            self.set_input(input, &names::input(unit, &input.name), &item.name);
        }
        self.call(&item.call, unit, "", &item.path, &item.name);
    }

    fn next_unit(&mut self) -> usize {
        self.units += 1;
        self.units - 1
    }

    /// Writes a unit's code and calls its `main`. `stream` names its random numbers.
    fn call(&mut self, call: &Call, unit: usize, outcome: &str, stream: &str, module: &str) {
        self.code.line("");
        let links = self.scope.links().unwrap_or(1);
        call.loaded.unit.emit(&call.loaded.unit.live(), &call.instance(unit, links, outcome, true), self.code);
        self.readers(call, unit);
        self.grids(call, unit);
        self.data(call, unit);
        let mut needed = indices(&call.reads, &[self.recipe.group.own()], self.table);
        needed.extend(self.sent_by(call));
        self.compute(&needed);
        let uses =
            |names: &[&'static str]| names.iter().any(|name| call.mentions.contains_key(&Reference::Builtin(name)));
        let is_drawn = self.recipe.group.is_drawn();
        if (self.has_particles() || is_drawn) && uses(&["random", "random_range", "particle_random", "chain_random"]) {
            self.say("particle_id = words[slot];");
        }
        if uses(&["debug_line", "debug_point"]) {
            let [count, lines] = self.plan.debugging.lines.unwrap_or_default().map(|word| self.params.word(word));
            self.say(format!("debug_lines = vec2u({count}, {lines});"));
        }
        if uses(&["random", "random_range"]) {
            let seed = self.params.word(self.plan.seed(stream));
            self.say(format!("start_random({seed});"));
        }
        self.say(format!("{}();", names::own(unit, 0, "main")));
        self.check_assertions(call, unit, module);
        if call.grid_queries().any(|(_, _, query)| query.adds()) {
            let attribute =
                call.grid_queries().find(|(_, _, query)| query.adds()).and_then(|(_, _, query)| query.attribute());
            self.check(FaultKind::NonFinite, module, attribute, "added_non_finite");
        }
        let loops = |call: &Call| call.mentions.contains_key(&Reference::LoopGuard);
        if loops(call) && !is_drawn || call.queries_scene() && self.plan.colliders.functions().any(loops) {
            self.check(FaultKind::LoopBudget, module, None, "loops_ran_out()");
        }
    }

    fn export(&mut self, export: &Export<'_>) {
        let input = export.input;
        let variable = names::input(self.next_unit(), &input.name);
        self.say("");
        self.set_input(input, &variable, export.owner);
        if let Some(most) = export.most {
            let most = self.params.word(most);
            self.check(FaultKind::IterationLimit, export.owner, None, &format!("{variable} > {most}"));
        }
        let leaves = input.ty.leaves(&variable).into_iter().filter(|(_, scalar)| *scalar == Scalar::F32);
        leaves.for_each(|(leaf, _)| {
            self.check(FaultKind::NonFinite, export.owner, Some(&input.name), &format!("is_non_finite({leaf})"))
        });
        match export.to {
            Destination::State(offset) => self.store_state(offset, &input.ty, &variable),
            Destination::Entry => self.say(format!("exported = {variable};")),
            Destination::Attribute => {
                let attribute = self.variable(Namespace::Particle, &input.name);
                self.say(format!("{attribute} = {variable};"));
            }
        }
    }
}
