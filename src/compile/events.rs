//! Which events are handled, what they carry, and where they wait.

use std::collections::{BTreeMap, BTreeSet};

use super::Options;
use super::attributes::{Attribute, Role};
use super::bind::{BIRTH, Bound, DEATH, Stack};
use super::layout::allocate;
use super::plan::indices;
use super::program::{BufferKind, BufferWords, PersistentRange};
use super::scope::{Domain, Events};
use super::symbols::Symbols;
use crate::module::Namespace;
use crate::scene::{self, Apply, Scene};

/// Every particle looks at every event, so without a `limit` this many are taken.
const USUAL_LIMIT_FOR_ALL: u32 = 1024;

/// One emitter's events of one name.
#[derive(Clone)]
pub struct Channel {
    pub emitter: usize,
    pub event: String,
    /// In the marks buffer: a bit for each slot.
    pub bits: u32,
    /// In the seen buffer: the slots that raised it, in order.
    pub queue: u32,
    /// In the state buffer: how many there are in this step, and so far.
    pub counter: u32,
    /// Where each attribute that a handler reads is copied to, in the seen buffer.
    pub payload: BTreeMap<usize, u32>,
    /// If handlers raise it, the capacity: the next step's payloads then lie beside this step's. Otherwise 0.
    pub second_half: u32,
}

pub struct HandlerPlan<'a> {
    pub stack: &'a Stack,
    pub written: &'a scene::Handler,
    pub emitter: usize,
    pub channel: usize,
    /// In the state buffer: the events that it takes in this step, and those over its limit so far.
    pub counter: u32,
    pub limit: u32,
    /// In the seen buffer: for each event, the births of the events before it.
    pub firsts: u32,
}

#[derive(Default)]
pub struct EventPlan<'a> {
    pub channels: Vec<Channel>,
    /// In running order.
    pub handlers: Vec<HandlerPlan<'a>>,
    /// For each emitter.
    pub persistent: Vec<Vec<PersistentRange>>,
}

impl<'a> EventPlan<'a> {
    pub fn new(
        scene: &'a Scene,
        symbols: &Symbols,
        bound: &'a Bound,
        options: &'a Options,
        buffers: &mut BufferWords,
    ) -> Self {
        let mut plan = Self { persistent: scene.emitters.iter().map(|_| Vec::new()).collect(), ..Self::default() };
        let mut wanted: Vec<(usize, &str, BTreeSet<usize>)> = Vec::new();
        for (emitter, stacks) in bound.emitters.iter().enumerate() {
            let handlers =
                stacks.iter().filter(|stack| stack.events != Events::None).zip(&scene.emitters[emitter].handlers);
            for (stack, written) in handlers.filter(|(_, written)| written.enabled) {
                let (Events::Of(source), event) = (stack.events, written.event.value.as_str()) else { continue };
                let channel = channel_of(&mut wanted, source, event);
                let (table, payload) = (&symbols.emitters[source].particle, &mut wanted[channel].2);
                payload.extend(indices(stack.calls().flat_map(|call| &call.reads), &[Namespace::Event], table));
                payload.extend(table.with_role(Role::Id));
                payload.extend(table.with_role(Role::Position).filter(|_| written.apply == Apply::Spawned));
                let usual = if written.apply == Apply::All { USUAL_LIMIT_FOR_ALL } else { u32::MAX };
                let limit = written.limit.unwrap_or(usual).min(scene.emitters[source].capacity.value);
                let firsts = allocate(&mut buffers.shared, if written.apply == Apply::Spawned { limit } else { 0 });
                let counter =
                    plan.keep(emitter, format!("handler {}", stack.name), BufferKind::State, &mut buffers.state, 2);
                plan.handlers.push(HandlerPlan { stack, written, emitter, channel, counter, limit, firsts });
            }
        }
        for ((emitter, event), attributes) in &options.subscriptions {
            let Some((emitter, tables)) =
                symbols.emitters.iter().enumerate().find(|(_, tables)| tables.name == *emitter)
            else {
                continue;
            };
            if tables.events.contains(event) || [BIRTH, DEATH].contains(&event.as_str()) {
                let (channel, table) = (channel_of(&mut wanted, emitter, event), &tables.particle);
                wanted[channel]
                    .2
                    .extend(attributes.iter().filter_map(|name| table.find(name)).chain(table.with_role(Role::Id)));
            }
        }
        for (emitter, event, attributes) in wanted {
            let capacity = scene.emitters[emitter].capacity.value;
            let is_late = plan.raised_by_handlers(emitter, event, bound);
            let second_half = if is_late { capacity } else { 0 };
            let key = format!("event {event}");
            let counter = plan.keep(emitter, format!("{key} tally"), BufferKind::State, &mut buffers.state, 2);
            let bits =
                plan.keep(emitter, key.clone(), BufferKind::Atomics, &mut buffers.atomics, capacity.div_ceil(32));
            let mut payload = BTreeMap::new();
            for index in attributes {
                let Attribute { name, ty, default, .. } = &symbols.emitters[emitter].particle.attributes[index];
                payload.insert(index, buffers.shared);
                for half in 0..1 + u32::from(is_late) {
                    let start = allocate(&mut buffers.shared, capacity.saturating_mul(ty.words() as u32));
                    let key = format!("{key} {half} {name} {}", ty.wgsl());
                    let persistent = PersistentRange {
                        key,
                        buffer: BufferKind::Shared,
                        words: start..buffers.shared,
                        initial: default.clone(),
                    };
                    plan.persistent[emitter].extend(is_late.then_some(persistent));
                }
            }
            let queue = allocate(&mut buffers.shared, capacity);
            plan.channels.push(Channel { emitter, event: event.into(), bits, queue, counter, payload, second_half });
        }
        plan
    }

    fn keep(&mut self, emitter: usize, key: String, buffer: BufferKind, total: &mut u32, words: u32) -> u32 {
        let start = allocate(total, words);
        self.persistent[emitter].push(PersistentRange { key, buffer, words: start..*total, initial: Vec::new() });
        start
    }

    pub fn spawns_into(&self, emitter: usize) -> bool {
        self.handlers.iter().any(|handler| handler.emitter == emitter && handler.written.apply == Apply::Spawned)
    }

    fn raised_by_handlers(&self, emitter: usize, event: &str, bound: &Bound) -> bool {
        let spawns = self.spawns_into(emitter);
        let late = bound.emitters[emitter]
            .iter()
            .filter(|stack| stack.events != Events::None || spawns && stack.domain == Domain::Spawn);
        spawns && event == BIRTH || late.flat_map(Stack::calls).any(|call| call.emits().any(|name| name == event))
    }

    pub fn of(&self, emitter: usize) -> impl Iterator<Item = &Channel> {
        self.channels.iter().filter(move |channel| channel.emitter == emitter)
    }

    pub fn find(&self, emitter: usize, event: &str) -> Option<&Channel> {
        self.of(emitter).find(|channel| channel.event == event)
    }

    /// The channel of `birth` or `death`, if it is handled and no module has taken the name.
    pub fn built_in(&self, emitter: usize, event: &str, symbols: &Symbols) -> Option<&Channel> {
        self.find(emitter, event).filter(|_| !symbols.emitters[emitter].events.contains(event))
    }
}

/// The place of an emitter's event in the list, where it is added with no payload if it is new.
fn channel_of<'a>(wanted: &mut Vec<(usize, &'a str, BTreeSet<usize>)>, emitter: usize, event: &'a str) -> usize {
    wanted.iter().position(|(of, name, _)| (*of, *name) == (emitter, event)).unwrap_or_else(|| {
        wanted.push((emitter, event, BTreeSet::new()));
        wanted.len() - 1
    })
}
