//! Plans events: which are handled, what their payloads hold, and where they are queued.

use std::collections::{BTreeMap, BTreeSet};

use index_vec::IndexVec;

use crate::compile::check::{
    Attribute, BIRTH, BoundInput, Checked, CheckedEmitter, DEATH, Domain, Events, Role, Stack,
    Symbols, indices,
};
use crate::module::Namespace;
use crate::program::{
    AttributeId, BufferKind, BufferWords, Channel, PersistentRange, RangeKey, allocate,
};
use crate::scene::{Apply, EmitterId};

/// With `apply = "all"` every particle loops over every event, so such a handler has this `limit`
/// by default.
const USUAL_LIMIT_FOR_ALL: u32 = 1024;

pub struct HandlerPlan<'a> {
    pub stack: &'a Stack,
    pub emitter: EmitterId,
    pub intake: Intake,
}

/// How the handler of an emitter or of an effect takes its events.
pub struct Intake {
    pub name: String,
    pub source: EmitterId,
    pub apply: Apply,
    pub channel: usize,
    /// In the state buffer: the events that it takes in this step, and those over its limit so far.
    pub counter: u32,
    pub limit: u32,
    /// In the shared buffer: an exclusive prefix sum of the births per event.
    pub firsts: u32,
}

#[derive(Default)]
pub struct EventPlan<'a> {
    pub channels: Vec<Channel>,
    /// In running order.
    pub handlers: Vec<HandlerPlan<'a>>,
    /// For each effect, those of its handlers.
    pub effect_intakes: Vec<Vec<Intake>>,
    pub persistent: IndexVec<EmitterId, Vec<PersistentRange>>,
}

/// An emitter's event, with the attributes that it must carry.
type Wanted<'a> = (EmitterId, &'a str, BTreeSet<AttributeId>);

impl<'a> EventPlan<'a> {
    pub fn new(checked: &'a Checked, is_instanced: bool, buffers: &mut BufferWords) -> Self {
        let mut plan = Self {
            persistent: checked.emitters.iter().map(|_| Vec::new()).collect(),
            ..Self::default()
        };
        let (symbols, mut wanted) = (&checked.symbols, Vec::new());
        for own in &checked.emitters {
            for (written, stack) in own.handlers().filter(|(written, _)| written.enabled) {
                let Events::Of(source) = stack.events else {
                    continue;
                };
                let channel = channel_of(&mut wanted, source, &written.event.value);
                let (table, payload) = (&symbols.emitters[source].particle, &mut wanted[channel].2);
                payload.extend(indices(
                    stack.calls().flat_map(|call| &call.reads),
                    &[Namespace::Event],
                    table,
                ));
                payload.extend(table.with_role(Role::Id));
                payload.extend(
                    table
                        .with_role(Role::Position)
                        .filter(|_| written.apply == Apply::Spawned),
                );
                let usual = if written.apply == Apply::All {
                    USUAL_LIMIT_FOR_ALL
                } else {
                    u32::MAX
                };
                let limit = written
                    .limit
                    .unwrap_or(usual)
                    .min(checked.scene.emitters[source].capacity.value);
                let firsts = allocate(
                    &mut buffers.shared,
                    if written.apply == Apply::Spawned {
                        limit
                    } else {
                        0
                    },
                );
                let counter = plan.keep(
                    own.id,
                    RangeKey::HandlerCounters(stack.name.clone()),
                    BufferKind::State,
                    &mut buffers.state,
                    2,
                );
                let intake = Intake {
                    name: stack.name.clone(),
                    source,
                    apply: written.apply,
                    channel,
                    counter,
                    limit,
                    firsts,
                };
                plan.handlers.push(HandlerPlan {
                    stack,
                    emitter: own.id,
                    intake,
                });
            }
        }
        for (effect, written) in checked.effects.iter().zip(&checked.scene.effects) {
            let intakes = effect.bound.handlers.iter().map(|bound| {
                let (written, table) = (
                    &written.handlers[bound.index],
                    &symbols.emitters[bound.source].particle,
                );
                let channel = channel_of(&mut wanted, bound.source, &written.event.value);
                let reads = bound
                    .inputs()
                    .filter_map(BoundInput::call)
                    .flat_map(|call| &call.reads);
                wanted[channel].2.extend(
                    indices(reads, &[Namespace::Event], table)
                        .into_iter()
                        .chain(table.with_role(Role::Id)),
                );
                let (name, limit) = (written.name.clone(), written.limit.unwrap_or(u32::MAX));
                Intake {
                    name,
                    source: bound.source,
                    apply: Apply::Source,
                    channel,
                    counter: 0,
                    limit,
                    firsts: 0,
                }
            });
            plan.effect_intakes.push(intakes.collect());
        }
        for ((emitter, event), attributes) in &checked.options.subscriptions {
            let Some((emitter, own)) = symbols
                .emitters
                .iter_enumerated()
                .find(|(_, own)| own.name == *emitter)
            else {
                continue;
            };
            if own.events.contains(event) || [BIRTH, DEATH].contains(&event.as_str()) {
                let (channel, table) = (channel_of(&mut wanted, emitter, event), &own.particle);
                wanted[channel].2.extend(
                    attributes
                        .iter()
                        .filter_map(|name| table.find(name))
                        .chain(table.with_role(Role::Id))
                        .chain(table.with_role(Role::Instance).filter(|_| is_instanced)),
                );
            }
        }
        for (emitter, event, attributes) in wanted {
            plan.add_channel(&checked.emitters[emitter], event, attributes, buffers);
        }
        plan
    }

    fn add_channel(
        &mut self,
        source: &CheckedEmitter,
        event: &str,
        attributes: BTreeSet<AttributeId>,
        buffers: &mut BufferWords,
    ) {
        let (emitter, capacity) = (source.id, source.written.capacity.value);
        let is_late = self.raised_by_handlers(source, event);
        let counter = self.keep(
            emitter,
            RangeKey::EventCounters(event.into()),
            BufferKind::State,
            &mut buffers.state,
            2,
        );
        let bits = self.keep(
            emitter,
            RangeKey::EventBits(event.into()),
            BufferKind::Atomics,
            &mut buffers.atomics,
            capacity.div_ceil(32),
        );
        let mut payload = BTreeMap::new();
        for id in attributes {
            let Attribute {
                name, ty, default, ..
            } = &source.symbols.particle.attributes[id];
            payload.insert(id, buffers.shared);
            for half in 0..1 + u32::from(is_late) {
                let start = allocate(
                    &mut buffers.shared,
                    capacity.saturating_mul(ty.words() as u32),
                );
                self.persistent[emitter].extend(is_late.then(|| PersistentRange {
                    key: RangeKey::Payload {
                        event: event.into(),
                        half,
                        attribute: name.clone(),
                        ty: ty.clone(),
                    },
                    buffer: BufferKind::Shared,
                    words: start..buffers.shared,
                    initial: default.clone(),
                }));
            }
        }
        let (queue, second_half) = (
            allocate(&mut buffers.shared, capacity),
            if is_late { capacity } else { 0 },
        );
        let takers = self
            .handlers
            .iter()
            .filter(|handler| handler.intake.channel == self.channels.len());
        let dropped_counters = takers.map(|handler| handler.intake.counter + 1).collect();
        self.channels.push(Channel {
            dropped_counters,
            emitter,
            event: event.into(),
            bits,
            queue,
            counter,
            payload,
            second_half,
        });
    }

    /// Allocates a range that survives a reload.
    fn keep(
        &mut self,
        emitter: EmitterId,
        key: RangeKey,
        buffer: BufferKind,
        total: &mut u32,
        words: u32,
    ) -> u32 {
        let start = allocate(total, words);
        self.persistent[emitter].push(PersistentRange {
            key,
            buffer,
            words: start..*total,
            initial: Vec::new(),
        });
        start
    }

    pub fn handlers_of(&self, emitter: EmitterId) -> impl Iterator<Item = &HandlerPlan<'a>> {
        self.handlers
            .iter()
            .filter(move |handler| handler.emitter == emitter)
    }

    pub fn spawns_into(&self, emitter: EmitterId) -> bool {
        self.handlers
            .iter()
            .any(|handler| handler.emitter == emitter && handler.intake.apply == Apply::Spawned)
    }

    fn raised_by_handlers(&self, emitter: &CheckedEmitter, event: &str) -> bool {
        let spawns = self.spawns_into(emitter.id);
        let late = emitter.stacks.iter().filter(|stack| {
            stack.events != Events::None || spawns && stack.domain == Domain::Spawn
        });
        spawns && event == BIRTH
            || late
                .flat_map(Stack::calls)
                .any(|call| call.emits().any(|name| name == event))
    }

    pub fn of(&self, emitter: EmitterId) -> impl Iterator<Item = &Channel> {
        self.channels
            .iter()
            .filter(move |channel| channel.emitter == emitter)
    }

    pub fn find(&self, emitter: EmitterId, event: &str) -> Option<&Channel> {
        self.of(emitter).find(|channel| channel.event == event)
    }

    /// The channel of `birth` or `death`, if it is handled and no module has taken the name.
    pub fn built_in(&self, emitter: EmitterId, event: &str, symbols: &Symbols) -> Option<&Channel> {
        self.find(emitter, event)
            .filter(|_| !symbols.emitters[emitter].events.contains(event))
    }
}

/// The index of an emitter's event in the list. A new event is added with an empty payload.
fn channel_of<'a>(wanted: &mut Vec<Wanted<'a>>, emitter: EmitterId, event: &'a str) -> usize {
    wanted
        .iter()
        .position(|(of, name, _)| (*of, *name) == (emitter, event))
        .unwrap_or_else(|| {
            wanted.push((emitter, event, BTreeSet::new()));
            wanted.len() - 1
        })
}
