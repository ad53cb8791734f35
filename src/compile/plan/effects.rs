//! Plans a scene together with its effects.
//!
//! An effect's scene is planned like any other, but from offset 0. What it needs of each shared
//! buffer is one *block*, and the buffer then gets a block for each of the effect's places.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use super::limits::MAX_ASSET_WORDS;
use super::{Plan, Surroundings};
use crate::compile::check::{BoundInput, Call, Checked, Stack};
use crate::module::Feature;
use crate::program::{
    Block, BufferWords, Effect, EffectTable, InstanceParams, InstanceValues, LISTS,
    MAX_BUFFER_BYTES, REQUEST_COUNT_WORDS, REQUEST_WORDS, allocate, effect_counters,
    instance_record, record, stream_seed,
};
use crate::scene::{EffectId, EmitterId};
use crate::source::{Diagnostic, Memo};

/// What only the scene of an effect has.
#[derive(Default)]
pub struct Instancing {
    pub id: usize,
    /// The plan of the scene that has the effect, and the effect's index there.
    pub outer: (usize, usize),
    pub places: u32,
    pub user: InstanceValues,
    /// The streams of random numbers. Their seeds lie in the block, from `seeds` on.
    pub streams: Vec<String>,
    pub seeds: u32,
    pub blocks: [Block; 3],
    pub summary: u32,
    /// The first emitter's work lists, which those of the others follow.
    lists: u32,
    /// In the asset buffer: the streams' names, and the words that reset a block.
    pub stream_names: u32,
    pub resets: Range<u32>,
}

/// An effect, as the scene that has it sees it.
pub struct EffectPlan {
    pub counters: Range<u32>,
    pub table: EffectTable,
    /// The index of its scene's plan.
    pub inner: usize,
}

pub struct Plans<'a> {
    /// The outermost scene, and then one for each `EffectId`.
    pub scenes: Vec<Plan<'a>>,
    /// The effects' tables in the asset buffer, each with its offset.
    pub tables: Vec<(u32, Arc<[u32]>)>,
    pub asset_words: u32,
    pub buffers: BufferWords,
}

impl EffectPlan {
    pub fn id(&self) -> EffectId {
        EffectId::new(self.inner - 1)
    }
}

impl Instancing {
    pub fn effect(&self) -> EffectId {
        EffectId::new(self.id)
    }

    fn list_words(&self) -> u32 {
        // A place has at most two landmarks, and one more ends them.
        LISTS * (1 + self.places) + 2 * self.places + 1
    }

    pub fn lists(&self, emitter: EmitterId) -> u32 {
        self.lists + emitter.raw() * self.list_words()
    }

    pub fn params(&self, emitter: Option<EmitterId>) -> InstanceParams {
        InstanceParams {
            blocks: self.blocks.map(|block| [block.start, block.words]),
            summary: self.summary,
            places: self.places,
            lists: emitter.map_or(0, |emitter| self.lists(emitter)),
            id_bits: Effect::id_bits(self.places),
            padding: [0; 2],
        }
    }

    /// The words at the start of a block of the state buffer.
    pub fn header_words(&self) -> u32 {
        self.seeds + self.streams.len() as u32
    }
}

impl EffectPlan {
    /// Allocates the counters of each of a scene's effects.
    pub fn all(checked: &Checked, state_words: &mut u32) -> Vec<Self> {
        let plan = |effect: &crate::scene::Effect| {
            let (capacity, entry_count) = (effect.capacity.value, effect.instances.len() as u32);
            let counters = allocate(state_words, effect_counters::WORDS + capacity + entry_count);
            let table = EffectTable {
                capacity,
                counters,
                entry_count,
                name_seed: stream_seed(0, &effect.name.value),
                scene_seed: stream_seed(checked.scene.seed, ""),
                ..EffectTable::default()
            };
            Self {
                counters: counters..*state_words,
                table,
                inner: 0,
            }
        };
        checked.scene.effects.iter().map(plan).collect()
    }
}

impl<'a> Plans<'a> {
    /// The scene must have no errors.
    pub fn new(checked: &'a Checked, memo: &Memo) -> Result<Self, Diagnostic> {
        let outermost = Plan::new(checked, None, memo)?;
        let mut plans = Self {
            buffers: outermost.buffers,
            scenes: vec![outermost],
            tables: Vec::new(),
            asset_words: 0,
        };
        plans.add_effects(0, memo)?;
        plans.asset_words = plans.scenes[plans.scenes.len() - 1].data_words;
        (1..plans.scenes.len()).try_for_each(|index| plans.add_tables(index))?;
        plans
            .scenes
            .iter_mut()
            .for_each(|plan| plan.totals = plans.buffers);
        Ok(plans)
    }

    fn add_effects(&mut self, outer: usize, memo: &Memo) -> Result<(), Diagnostic> {
        let checked = self.scenes[outer].checked;
        for (index, (effect, written)) in checked
            .effects
            .iter()
            .zip(&checked.scene.effects)
            .enumerate()
        {
            let (inner, user) = (self.scenes.len(), &effect.bound.user);
            let places = self.scenes[outer].places() * written.capacity.value;
            let instancing = Instancing {
                id: inner - 1,
                outer: (outer, index),
                places,
                user: user.clone(),
                streams: streams(&effect.inner),
                seeds: instance_record::USER + user.words,
                ..Instancing::default()
            };
            let surroundings = Surroundings {
                prefix: format!("{}{}/", self.scenes[outer].prefix, written.name.value),
                instancing,
                outermost: &self.scenes[0],
                previous: &self.scenes[inner - 1],
            };
            let mut plan = Plan::new(&effect.inner, Some(surroundings), memo)?;
            self.place_blocks(&mut plan);

            let own = &mut self.scenes[outer].effects[index];
            let block = plan
                .instancing
                .as_ref()
                .map(|instancing| instancing.blocks[0])
                .unwrap_or_default();
            (
                own.inner,
                own.table.first_block,
                own.table.block_words,
                own.table.user_words,
            ) = (inner, block.start, block.words, user.words);
            if outer == 0 {
                // A step can start an instance, and change one, for each place.
                own.table.requests = allocate(
                    &mut self.buffers.shared,
                    REQUEST_COUNT_WORDS + 2 * places * (REQUEST_WORDS + user.words),
                );
            }
            let BufferWords {
                state,
                atomics,
                shared,
            } = self.buffers;
            if u64::from(state.max(atomics).max(shared)) * 4 > MAX_BUFFER_BYTES {
                let message = format!(
                    "this capacity is too large: the attributes, events and readers of {places} instances need a buffer over the limit of {} MiB",
                    MAX_BUFFER_BYTES >> 20
                );
                return Err(Diagnostic::error(&written.capacity.span, message));
            }
            self.scenes.push(plan);
            self.add_effects(inner, memo)?;
        }
        Ok(())
    }

    fn place_blocks(&mut self, plan: &mut Plan<'_>) {
        let Some(instancing) = &mut plan.instancing else {
            return;
        };
        let BufferWords {
            state,
            atomics,
            shared,
        } = &mut self.buffers;
        let places = instancing.places;
        instancing.summary = allocate(state, instance_record::SUMMARY_WORDS + places);
        instancing.lists = allocate(
            state,
            instancing
                .list_words()
                .saturating_mul(plan.emitters.len() as u32),
        );
        let sizes = [
            (state, plan.buffers.state),
            (atomics, plan.buffers.atomics),
            (shared, plan.buffers.shared),
        ];
        instancing.blocks = sizes.map(|(total, words)| Block {
            start: allocate(total, words.saturating_mul(places)),
            words,
        });
    }

    /// Puts what the kernels of one effect look up into the asset buffer.
    fn add_tables(&mut self, index: usize) -> Result<(), Diagnostic> {
        let resets = reset_words(&self.scenes[index]);
        let Some(instancing) = &self.scenes[index].instancing else {
            return Ok(());
        };
        let (outer, nth) = instancing.outer;
        let checked = self.scenes[outer].checked;
        let names = instancing.streams.iter().flat_map(|name| {
            [name.len() as u32]
                .into_iter()
                .chain(name.bytes().map(u32::from))
        });
        let [entries, names, resets] = [
            checked.effects[nth].bound.entries.clone(),
            names.collect(),
            resets,
        ]
        .map(|words| {
            let start = allocate(&mut self.asset_words, words.len() as u32);
            self.tables.push((start, words.into()));
            start..self.asset_words
        });
        self.scenes[outer].effects[nth].table.entries = entries.start;
        if let Some(instancing) = &mut self.scenes[index].instancing {
            (instancing.stream_names, instancing.resets) = (names.start, resets);
        }
        if self.asset_words > MAX_ASSET_WORDS {
            return Err(Diagnostic::error(
                &checked.scene.effects[nth].name.span,
                "with this effect, the scene's data is over the limit of 128 MiB",
            ));
        }
        Ok(())
    }
}

/// The name of each stream of random numbers that a scene draws from.
fn streams(checked: &Checked) -> Vec<String> {
    let renderers = || {
        checked
            .emitters
            .iter()
            .flat_map(|emitter| &emitter.renderers)
    };
    let stacks = || {
        checked
            .stacks()
            .chain(renderers().map(|renderer| &renderer.material))
    };
    let items = || stacks().flat_map(Stack::enabled);
    let inputs = items()
        .flat_map(|item| &item.inputs)
        .chain(stacks().flat_map(|stack| &stack.count))
        .chain(renderers().flat_map(|renderer| &renderer.properties))
        .chain(checked.emitters.iter().flat_map(|emitter| &emitter.probes))
        .chain(checked.effect_inputs());
    let calls = inputs
        .filter_map(|input: &BoundInput| Some((&input.path, input.call()?)))
        .chain(items().map(|item| (&item.path, &item.call)));
    let random = calls
        .filter(|(_, call): &(_, &Call)| call.needs(Feature::RandomStream))
        .map(|(path, _)| path);
    let names = checked.emitters.iter().map(|emitter| &emitter.symbols.name);
    BTreeSet::from_iter(random.chain(names).cloned())
        .into_iter()
        .collect()
}

/// Pairs of an offset in a block and its word in a new instance. Totals over all instances that
/// have had the place are left out.
fn reset_words(plan: &Plan<'_>) -> Vec<u32> {
    let records = || plan.emitters.iter().map(|emitter| &*emitter.record);
    let totals = [
        record::SPAWNED,
        record::DROPPED,
        record::EARLIER_BIRTHS,
        record::EARLIER_BIRTHS + 1,
    ];
    let headers = records().flat_map(|own| {
        (0..record::HEADER_WORDS)
            .filter(|word| !totals.contains(word))
            .map(|word| own.words.start + word)
    });
    let counters = plan.effects.iter().flat_map(
        |EffectPlan {
             counters, table, ..
         }| {
            (counters.start..counters.start + effect_counters::SPAWNED)
                .chain(counters.end - table.entry_count..counters.end)
        },
    );
    let mut words: std::collections::BTreeMap<u32, u32> =
        headers.chain(counters).map(|offset| (offset, 0)).collect();
    for variable in records()
        .chain([&plan.system])
        .flat_map(|record| &record.variables)
    {
        words.extend(
            variable
                .offset
                .into_iter()
                .flat_map(|offset| (offset..).zip(variable.default.iter().copied())),
        );
    }
    words.into_iter().flat_map(<[u32; 2]>::from).collect()
}
