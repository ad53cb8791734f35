//! What one emitter stores, and where its parts lie in the shared buffers.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::Plan;
use super::layout::{self, Usage};
use super::limits::page_capacity;
use super::published::Published;
use super::values::{ValueRef, Values};
use crate::compile::check::{
    AttributeTable, BoundInput, BoundRenderer, Call, Checked, CheckedEmitter, DEATH,
    EmitterSymbols, InputValue, Role, Stack, indices,
};
use crate::module::Namespace;
use crate::program::{
    AttributeId, BufferKind, BufferWords, Curve, DEATH_HEADER_WORDS, Header, Layout, NeighbourGrid,
    PersistentRange, RangeKey, Record, Timing, allocate, bucket_count, record,
};
use crate::scene::{MAX_ITERATIONS, StackId};
use crate::source::Version;

const PER_PARTICLE: [Namespace; 2] = [Namespace::Particle, Namespace::Chain];

pub struct EmitterPlan {
    pub version: Version,
    pub record: Arc<Record>,
    pub layout: Arc<Layout>,
    /// The header that the uniform blocks of all its kernels start from.
    pub header: Header,
    /// The offset of each published attribute in the shared buffer.
    pub published: BTreeMap<Published, u32>,
    pub neighbours: Option<NeighbourGrid>,
    pub timing: Timing,
    /// Its range of the atomics buffer. It survives a reload, because a handler can mark a particle
    /// to die in the next step.
    pub deaths: PersistentRange,
    pub values: Values,
    /// For each of its stages.
    pub iterations: Vec<IterationPlan>,
    /// If its particles are local: where its record has the transform to the world.
    pub space: Option<u32>,
    /// If its trails linger: for how many steps.
    pub lingering_steps: Option<u32>,
    pub has_lifetime: bool,
    pub can_die: bool,
    pub handlers_kill: bool,
    /// Whether lifetimes are tested in a pass of their own after the stages, instead of in
    /// `particle_update`.
    pub expires_late: bool,
    pub buffers_after: BufferWords,
}

#[derive(Clone, Copy)]
pub enum IterationPlan {
    Once,
    /// A literal or a user value, which the CPU knows.
    Value(ValueRef),
    /// The GPU writes the count at this offset in the state buffer. `most` iterations are
    /// dispatched, and the extra ones do nothing.
    Computed {
        offset: u32,
        most: u32,
    },
}

/// What the rest of the scene and the options require of an emitter. Its plan depends only on this
/// and the checked emitter.
#[derive(Hash)]
pub struct Demands {
    published: BTreeSet<Published>,
    /// Readers look particles up by id, and handlers and ribbons take them in order of id.
    ordered: bool,
    is_spawned_by_events: bool,
    /// The attributes that its events carry, and those that `death` carries.
    payloads: BTreeSet<AttributeId>,
    death_payload: BTreeSet<AttributeId>,
    /// Written by items that are switched off, and stored by the running version.
    still_stored: BTreeSet<AttributeId>,
    watched: BTreeSet<AttributeId>,
    /// In an effect, its places.
    places: Option<u32>,
    seed: u32,
    timing: Timing,
    buffers: BufferWords,
}

impl Demands {
    pub fn new(
        plan: &Plan<'_>,
        emitter: &CheckedEmitter,
        published: BTreeSet<Published>,
        is_looked_up: bool,
    ) -> Self {
        let (
            Checked {
                scene,
                options,
                symbols,
                ..
            },
            events,
        ) = (plan.checked, &plan.events);
        let (id, EmitterSymbols { name, particle, .. }) = (emitter.id, &*emitter.symbols);
        let switched_off = emitter
            .stacks
            .iter()
            .flat_map(|stack| &stack.items)
            .filter(|item| !item.enabled);
        let stored = switched_off
            .flat_map(|item| &item.call.writes)
            .filter(|(_, attribute)| options.stored.contains(&(name.clone(), attribute.clone())));
        let overlaid = scene
            .overlay
            .iter()
            .flat_map(|overlay| overlay.value.attributes());
        Self {
            published,
            ordered: is_looked_up || events.of(id).next().is_some() || emitter.joins_by_birth(),
            places: plan.instancing.as_ref().map(|instancing| instancing.places),
            is_spawned_by_events: events.spawns_into(id),
            payloads: events
                .of(id)
                .flat_map(|channel| channel.payload.keys())
                .copied()
                .collect(),
            death_payload: events
                .built_in(id, DEATH, symbols)
                .iter()
                .flat_map(|channel| channel.payload.keys())
                .copied()
                .collect(),
            still_stored: indices(stored, &PER_PARTICLE, particle),
            watched: options
                .watched
                .iter()
                .cloned()
                .chain(overlaid)
                .filter_map(|name| particle.find(&name))
                .collect(),
            seed: plan.seed(name),
            timing: Timing::new(plan.checked.timelines[id], scene.step_rate),
            buffers: plan.buffers,
        }
    }

    fn published_attributes(&self) -> impl Iterator<Item = AttributeId> {
        self.published
            .iter()
            .filter_map(|published| published.attribute())
    }

    fn has_neighbour_grid(&self) -> bool {
        self.published.contains(&Published::NeighbourGrid)
    }
}

fn reads<'a>(
    calls: impl Iterator<Item = &'a Call>,
    table: &AttributeTable,
) -> BTreeSet<AttributeId> {
    indices(calls.flat_map(|call| &call.reads), &PER_PARTICLE, table)
}

fn writes<'a>(
    calls: impl Iterator<Item = &'a Call>,
    table: &AttributeTable,
) -> BTreeSet<AttributeId> {
    indices(calls.flat_map(|call| &call.writes), &PER_PARTICLE, table)
}

fn usage(emitter: &CheckedEmitter, demands: &Demands) -> Usage {
    let (table, update) = (
        &emitter.symbols.particle,
        emitter.stack(StackId::ParticleUpdate),
    );
    let is_transient = |id: &&AttributeId| table.attributes[**id].transient;
    let mut usage = Usage {
        read: &reads(emitter.calls(), table) | &demands.payloads,
        written: writes(emitter.calls(), table),
        watched: demands
            .published_attributes()
            .chain(demands.watched.iter().copied())
            .collect(),
        in_update: &reads(update.calls(), table) | &writes(update.calls(), table),
        is_instanced: demands.places.is_some(),
    };
    usage.in_update.extend(
        [Role::Age, Role::Lifetime]
            .into_iter()
            .filter_map(|role| table.with_role(role)),
    );
    usage
        .written
        .extend(table.with_role(Role::Position).filter(|_| {
            demands.has_neighbour_grid() || demands.is_spawned_by_events || demands.places.is_some()
        }));
    // An attribute that other modules still read, such as `pinned`, returns to its default.
    // Otherwise disabling its writer would have no effect.
    usage.written.extend(
        demands
            .still_stored
            .iter()
            .filter(|id| !usage.read.contains(id) || table.attributes[**id].role.is_some()),
    );

    // Deaths, probes and renderers come after the passes, so the transients that they read must be
    // stored.
    let probing = emitter.probes.iter().filter_map(BoundInput::call);
    let read_later = reads(
        probing.chain(emitter.renderers.iter().flat_map(BoundRenderer::calls)),
        table,
    );
    usage.watched.extend(
        read_later
            .union(&demands.death_payload)
            .filter(is_transient),
    );
    usage.watched.extend(
        emitter
            .probes
            .iter()
            .filter_map(|probe| table.find(&probe.name)),
    );
    usage.read.extend(read_later);
    usage
}

impl EmitterPlan {
    pub fn new(emitter: &CheckedEmitter, user: &AttributeTable, demands: &Demands) -> Self {
        let (written, table, mut buffers) =
            (&emitter.written, &emitter.symbols.particle, demands.buffers);
        let has = |set: &BTreeSet<AttributeId>, role: Role| {
            table.with_role(role).is_some_and(|id| set.contains(&id))
        };
        let usage = usage(emitter, demands);
        let lifetime = table
            .with_role(Role::Lifetime)
            .map(|id| &table.attributes[id]);
        let has_lifetime = has(&usage.written, Role::Lifetime)
            || lifetime.is_some_and(|lifetime| lifetime.default != [f32::MAX.to_bits()]);
        let can_die = has_lifetime || has(&usage.written, Role::Alive);
        let staged = || emitter.stages().flat_map(|(_, stage)| stage.calls());
        let stages_affect_life = [Role::Age, Role::Lifetime, Role::Alive]
            .into_iter()
            .any(|role| has(&writes(staged(), table), role))
            || has(&reads(staged(), table), Role::Alive)
            || has(&demands.published_attributes().collect(), Role::Alive);

        let links = written.links().unwrap_or(1);
        let lingering = emitter
            .renderers
            .iter()
            .filter(|renderer| can_die && written.renderers[renderer.index].style.lingers);
        let lingering_steps = lingering
            .filter_map(|renderer| Some(renderer.trail?.steps()))
            .max();
        let places = demands.places.unwrap_or(1);
        let mut layout = layout::columns(
            table,
            &usage,
            written.capacity.value,
            places,
            lingering_steps.is_some(),
        );
        // Readers and events refer to particles by slot, so their emitters cannot be split into
        // pages.
        let can_split = demands.places.is_none()
            && lingering_steps.is_none()
            && !demands.ordered
            && demands.published.is_empty()
            && emitter.handlers().next().is_none();
        if let Some(page) = page_capacity(&layout, links).filter(|_| can_split) {
            layout = layout::columns(table, &usage, page, 1, false);
        }
        let capacity = layout.room;

        let own_table = &emitter.symbols.emitter;
        let own_writes = indices(
            emitter.calls().flat_map(|call| &call.writes),
            &[Namespace::Emitter],
            own_table,
        );
        let record = layout::record(
            own_table,
            &own_writes,
            record::HEADER_WORDS,
            &mut buffers.state,
        );
        let deaths = allocate(
            &mut buffers.atomics,
            DEATH_HEADER_WORDS
                + if can_die {
                    4 * (capacity / links).div_ceil(32)
                } else {
                    1
                },
        );
        let deaths = PersistentRange {
            key: RangeKey::Deaths,
            buffer: BufferKind::Atomics,
            words: deaths..buffers.atomics,
            initial: Vec::new(),
        };
        let published_count = allocate(&mut buffers.shared, 1);
        let mut per_particle =
            |words: usize| allocate(&mut buffers.shared, capacity.saturating_mul(words as u32));
        let stored = demands.published.iter().filter_map(|published| {
            let words = layout.columns[published.attribute()?].lanes.len();
            (words > 0).then_some((*published, words))
        });
        let published: BTreeMap<Published, u32> = stored
            .map(|(published, words)| (published, per_particle(words)))
            .collect();
        let header = Header {
            record: record.words.start,
            whole_record: record.words.start,
            capacity: layout.capacity,
            room: layout.room,
            is_instanced: demands.places.is_some().into(),
            links,
            substeps: 1,
            quad_columns: layout.quad_columns,
            word_columns: layout.word_columns,
            deaths: deaths.words.start,

            emitter_seed: demands.seed,
            published_count,
            ordered: demands.ordered.into(),

            ..Header::default()
        };

        let mut neighbours = None;
        if demands.has_neighbour_grid() {
            let [positions, ids] = [Role::Position, Role::Id].map(|role| {
                table
                    .with_role(role)
                    .map_or(0, |id| published[&Published::Sorted(id)])
            });
            let [packed, slots] = [1, 1].map(per_particle);
            let starts = allocate(&mut buffers.shared, bucket_count(capacity) + 1);
            neighbours = Some(NeighbourGrid {
                starts,
                positions,
                cell_size: written.cell_size,
                ids,
                packed,
                slots,
                published_count,
            });
        }

        let values = Values::of_emitter(emitter, has_lifetime);
        let iterations = emitter.stages().map(|(index, stage)| {
            iterations(
                stage,
                written.stages[index].max_iterations,
                &values,
                Some(user).filter(|_| demands.places.is_none()),
                &mut buffers.state,
            )
        });
        Self {
            iterations: iterations.collect(),
            space: own_table
                .with_role(Role::Space)
                .and_then(|id| record.variables[id].offset),
            lingering_steps,
            version: Version::unique(),
            record: Arc::new(record),
            layout: Arc::new(layout),
            header,
            published,
            neighbours,
            timing: demands.timing,
            deaths,
            values,
            has_lifetime,
            can_die,
            handlers_kill: has(
                &writes(
                    emitter.handlers().flat_map(|(_, stack)| stack.calls()),
                    table,
                ),
                Role::Alive,
            ),
            expires_late: has_lifetime && stages_affect_life,
            buffers_after: buffers,
        }
    }
}

fn most_iterations(curve: &Curve) -> u32 {
    let keys = curve.keys.iter().map(|key| key.value.x.round() as u32);
    keys.max().unwrap_or(0).min(MAX_ITERATIONS)
}

/// `user` is `None` if only the GPU knows the user values.
fn iterations(
    stage: &Stack,
    max_iterations: u32,
    values: &Values,
    user: Option<&AttributeTable>,
    state_words: &mut u32,
) -> IterationPlan {
    let Some(input) = &stage.count else {
        return IterationPlan::Once;
    };
    let most = match &input.value {
        InputValue::Literal(_) => return IterationPlan::Value(values.find(input)),
        InputValue::Expression(call) => {
            match call.as_user_value().and_then(|name| user?.find(name)) {
                Some(value) => return IterationPlan::Value(ValueRef::User(value)),
                None => max_iterations,
            }
        }
        InputValue::Curve { curve, .. } => most_iterations(curve),
        InputValue::Random { .. } => max_iterations,
    };
    IterationPlan::Computed {
        offset: allocate(state_words, 1),
        most,
    }
}
