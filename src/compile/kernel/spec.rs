//! What a kernel is asked to do.

use std::collections::BTreeSet;

use crate::compile::bind::{BoundInput, Item};
use crate::compile::call::Call;
use crate::compile::events::{Channel, HandlerPlan};
use crate::compile::plan::{Plan, indices};
use crate::compile::scope::{Domain, Events, Scope};
use crate::module::Namespace;

pub struct KernelSpec<'a> {
    pub domain: Domain,
    pub emitter: Option<usize>,
    /// Items of `emitter_spawn` that go on running after the emitter's first step.
    pub continuing: Vec<&'a Item>,
    pub items: Vec<&'a Item>,
    /// Values that it works out for others, after its items.
    pub exports: Vec<Export<'a>>,
    /// The handler that it is a part of.
    pub handler: Option<&'a HandlerPlan<'a>>,
    /// The built-in event that it ends by raising.
    pub raises: Option<&'a Channel>,
    /// Whether it leaves alone the particles that a handler has killed.
    pub skips_deferred_kills: bool,
    /// Whether it starts by advancing `age`.
    pub ages: bool,
    /// Whether it ends by marking the particles whose time is up.
    pub expires: bool,
    /// Whether it stores the computed attributes that are being watched.
    pub computes: bool,
    /// Whether it works out the colliders.
    pub places_colliders: bool,
    /// Whether its entry point measures the distance to the colliders.
    pub has_sdf_slice: bool,
}

pub struct Export<'a> {
    pub input: &'a BoundInput,
    pub to: Destination,
    /// What a fault blames.
    pub owner: &'a str,
    /// For a number of iterations, the most that there is room for.
    pub most: Option<u32>,
}

#[derive(Clone, Copy)]
pub enum Destination {
    /// An offset in the state buffer.
    State(u32),
    /// The entry point's `exported`.
    Entry,
    /// The attribute of the input's name.
    Attribute,
}

impl<'a> KernelSpec<'a> {
    pub fn new(domain: Domain, emitter: Option<usize>) -> Self {
        let (continuing, items, exports, handler, raises) = Default::default();
        let [skips_deferred_kills, ages, expires, computes, places_colliders, has_sdf_slice] = [false; 6];
        Self {
            domain,
            emitter,
            continuing,
            items,
            exports,
            handler,
            raises,
            skips_deferred_kills,
            ages,
            expires,
            computes,
            places_colliders,
            has_sdf_slice,
        }
    }

    pub fn scope(&self, plan: &Plan<'a>) -> Scope<'a> {
        let events = self.handler.map_or(Events::None, |handler| handler.stack.events);
        Scope { symbols: plan.symbols, domain: self.domain, emitter: self.emitter, events }
    }

    pub fn calls(&self) -> impl Iterator<Item = &'a Call> + use<'a, '_> {
        let items = self.continuing.iter().chain(&self.items).flat_map(|item| item.calls());
        items.chain(self.exports.iter().filter_map(|export| export.input.call()))
    }

    pub fn queries_scene(&self) -> bool {
        self.has_sdf_slice || self.calls().any(Call::queries_scene)
    }

    /// Its own calls, and the colliders' functions if it needs them.
    pub(super) fn all_calls(&self, plan: &Plan<'a>) -> Vec<&'a Call> {
        let needs_functions = self.places_colliders || self.queries_scene();
        self.calls().chain(plan.colliders.functions().filter(|_| needs_functions)).collect()
    }

    /// The attributes that it writes to its cell and reads from others. They go to scratch memory until the pass ends.
    pub fn staged(&self, plan: &Plan<'a>) -> BTreeSet<usize> {
        let Some(grid) = self.scope(plan).grid() else { return BTreeSet::new() };
        let table = plan.symbols.cells(grid);
        let queries =
            self.calls().flat_map(Call::grid_queries).filter(|(_, other, query)| *other == grid && !query.adds());
        let read: BTreeSet<usize> = queries.filter_map(|(_, _, query)| table.find(query.attribute()?)).collect();
        &read & &indices(self.calls().flat_map(|call| &call.writes), &[Namespace::Cell], table)
    }
}
