//! The specification from which a kernel is generated.

use std::collections::BTreeSet;

use crate::compile::check::{BoundInput, Call, Domain, Events, Item, Scope, indices};
use crate::compile::plan::{Intake, Plan};
use crate::module::{Feature, Namespace};
use crate::program::{AttributeId, Channel, Dispatch, GROUP_SIZE, Header, SDF_SLICE_SIDE};
use crate::scene::EmitterId;

/// The shader in `shaders/kernel/` whose `main` calls the generated `run`.
#[derive(Clone, Copy, PartialEq)]
pub enum Entry {
    Once,
    PlaceColliders,
    SampleSdfSlice,
    EmitterSpawn,
    Emitter,
    InstanceEmitter,
    StartAtEvents,
    TakeEvents,
    HandleAll,
    Spawn,
    SpawnAtEvent,
    HandleSpawned,
    HandleSource,
    Particles,
    ParticlesByCell,
    Trail,
    Heading,
    Chains,
    Cells,
}

impl Entry {
    pub fn shader(self) -> &'static str {
        match self {
            Self::Once => "once",
            Self::PlaceColliders => "place_colliders",
            Self::SampleSdfSlice => "sample_sdf_slice",
            Self::EmitterSpawn => "emitter_spawn",
            Self::Emitter => "emitter",
            Self::Heading => "heading",
            Self::InstanceEmitter => "instance_emitter",
            Self::StartAtEvents => "start_at_events",
            Self::HandleAll => "handle_all",
            Self::TakeEvents => "take_events",
            Self::Spawn => "spawn",
            Self::SpawnAtEvent => "spawn_at_event",
            Self::HandleSpawned => "handle_spawned",
            Self::HandleSource => "handle_source",
            Self::Particles => "particles",
            Self::ParticlesByCell => "particles_by_cell",
            Self::Trail => "trail",
            Self::Chains => "chains",
            Self::Cells => "each_cell",
        }
    }
}

pub struct KernelSpec<'a> {
    pub entry: Entry,
    pub domain: Domain,
    pub emitter: Option<EmitterId>,
    pub header: Header,
    /// The words that the entry point finds at `params.table`.
    pub table: Vec<u32>,
    /// Items of `emitter_spawn` that go on running after the emitter's first step.
    pub continuing: Vec<&'a Item>,
    pub items: Vec<&'a Item>,
    /// Values that it computes after its items, for use elsewhere.
    pub exports: Vec<Export<'a>>,
    /// The handler that it is a part of.
    pub handler: Option<&'a Intake>,
    /// In an effect: a WGSL condition without which it does nothing. Elsewhere the CPU decides that.
    pub only_if: Option<&'static str>,
    /// The built-in event that it ends by raising.
    pub raises: Option<&'a Channel>,
    /// Whether it skips particles that a handler has killed.
    pub skips_deferred_kills: bool,
    /// Whether it starts by advancing `age`.
    pub ages: bool,
    /// Whether it ends by marking particles that have reached their lifetime.
    pub expires: bool,
    /// Whether it stores the computed attributes that are being watched.
    pub computes: bool,
    /// For code that the user did not ask to run at this point.
    pub ignores_faults: bool,
}

pub struct Export<'a> {
    pub input: &'a BoundInput,
    pub to: Destination,
    /// The name that a fault in it is reported under.
    pub owner: &'a str,
    /// For an iteration count: its maximum.
    pub most: Option<u32>,
}

#[derive(Clone, Copy)]
pub enum Destination {
    /// An offset in the state buffer.
    State(u32),
    /// The entry point's `exported`.
    Entry,
    /// A field of a new instance's transform, and the offset of one of its user values.
    NewTransform,
    NewUserValue(u32),
    /// The attribute with the same name as the input.
    Attribute,
}

impl<'a> KernelSpec<'a> {
    pub fn new(entry: Entry, domain: Domain, emitter: Option<EmitterId>, header: Header) -> Self {
        let (table, continuing, items, exports, handler, raises) = Default::default();
        let [
            skips_deferred_kills,
            ages,
            expires,
            computes,
            ignores_faults,
        ] = [false; 5];
        Self {
            entry,
            domain,
            emitter,
            header,
            table,
            continuing,
            items,
            exports,
            handler,
            only_if: None,
            raises,
            skips_deferred_kills,
            ages,
            expires,
            computes,
            ignores_faults,
        }
    }

    pub fn dispatch(&self) -> Dispatch {
        match self.domain {
            _ if self.entry == Entry::SampleSdfSlice => {
                Dispatch::Groups(SDF_SLICE_SIDE * SDF_SLICE_SIDE / GROUP_SIZE)
            }
            Domain::System | Domain::Emitter | Domain::Property | Domain::Material => {
                Dispatch::Once
            }
            Domain::Spawn => Dispatch::Births,
            // `take_events.wgsl` writes a handler's dispatch size into the entry for births.
            Domain::Particle if self.handler.is_some() => Dispatch::Births,
            Domain::Particle => Dispatch::Particles,
            Domain::Chain => Dispatch::Chains,
            Domain::Cell(grid) => Dispatch::Cells(grid),
        }
    }

    pub fn scope(&self, plan: &Plan<'a>) -> Scope<'a> {
        let events = self
            .handler
            .map_or(Events::None, |handler| Events::Of(handler.source));
        Scope {
            symbols: &plan.checked.symbols,
            domain: self.domain,
            emitter: self.emitter,
            events,
        }
    }

    pub fn calls(&self) -> impl Iterator<Item = &'a Call> + use<'a, '_> {
        let items = self
            .continuing
            .iter()
            .chain(&self.items)
            .flat_map(|item| item.calls());
        items.chain(self.exports.iter().filter_map(|export| export.input.call()))
    }

    pub fn queries_scene(&self) -> bool {
        self.entry == Entry::SampleSdfSlice
            || self.calls().any(|call| call.needs(Feature::Colliders))
    }

    /// Its own calls, and the colliders' functions if it needs them.
    pub(super) fn all_calls(&self, plan: &Plan<'a>) -> Vec<&'a Call> {
        let needs_functions = self.entry == Entry::PlaceColliders
            || self.queries_scene() && plan.instancing.is_none();
        self.calls()
            .chain(plan.colliders.functions().filter(|_| needs_functions))
            .collect()
    }

    /// The attributes that it writes to its cell and reads from others. They go to scratch memory
    /// until the pass ends.
    pub fn staged(&self, plan: &Plan<'a>) -> BTreeSet<AttributeId> {
        let Some(grid) = self.scope(plan).grid() else {
            return BTreeSet::new();
        };
        let table = plan.checked.symbols.cells(grid);
        let queries = self
            .calls()
            .flat_map(Call::grid_queries)
            .filter(|(_, other, query)| *other == grid && !query.adds());
        let read: BTreeSet<AttributeId> = queries
            .filter_map(|(_, _, query)| table.find(query.attribute()?))
            .collect();
        &read
            & &indices(
                self.calls().flat_map(|call| &call.writes),
                &[Namespace::Cell],
                table,
            )
    }
}
