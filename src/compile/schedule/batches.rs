//! Batches the bookkeeping of many emitters into one dispatch. Each is a single workgroup, so a
//! dispatch of its own is nearly all overhead.

use std::collections::BTreeMap;

use super::scheduler::Scheduler;
use crate::compile::codegen::ParamsBinding;
use crate::compile::wgsl::Code;
use crate::program::{
    BATCH_BLOCK_WORDS, Dispatch, Header, KernelId, MAX_BUFFER_BYTES, PARAMS_BYTES, ParamsBlock,
    Pass, When,
};
use crate::scene::EmitterId;

const MAX_MEMBERS: usize = PARAMS_BYTES as usize / 4 / BATCH_BLOCK_WORDS;
/// A smaller batch is not worth an extra pipeline.
const MIN_MEMBERS: usize = 4;
/// One workgroup removes the dead of a pooled emitter, so it must be small.
const MAX_POOLED_SLOTS: u32 = 4096;
/// Of a storage binding's offset, on every adapter.
const ALIGNMENT: u64 = 256;

/// The part of a pass that neither reads nor changes other emitters.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Batch {
    EmitterUpdate,
    /// The count of the dead, and with the second also their removal.
    Count,
    CountAndFill,
}

#[derive(Default)]
pub struct Batched {
    pub schedule: Option<Vec<Pass>>,
    /// The emitters that share two buffers, with their offsets in them, and the buffers' sizes.
    pub pooled: BTreeMap<EmitterId, [u64; 2]>,
    pub pool_bytes: [u64; 2],
}

impl Scheduler<'_> {
    /// Notes that the last pass may run earlier.
    pub fn offer_for_batch(&mut self, emitter: EmitterId, batch: Batch) {
        let pass = self.passes.len() - 1;
        let first = &self.kernels[self.passes[pass].kernels[0]];
        let fits =
            first.params.words.len() <= BATCH_BLOCK_WORDS && first.dispatch == Dispatch::Once;
        let is_fixed = batch != Batch::EmitterUpdate
            || self.plan.checked.scene.emitters[emitter]
                .user_times
                .is_empty();
        let is_small = self.plan.emitters[emitter].layout.capacity <= MAX_POOLED_SLOTS;
        if fits && is_fixed && !self.is_paged(emitter) {
            self.batchable.push((
                pass,
                if batch == Batch::CountAndFill && !is_small {
                    Batch::Count
                } else {
                    batch
                },
            ));
        }
    }

    /// Each batch stands before the pass of its first member.
    pub fn batch(&mut self) -> Batched {
        let mut alike: BTreeMap<(Batch, u64), Vec<usize>> = BTreeMap::new();
        for (pass, batch) in &self.batchable {
            alike
                .entry((*batch, self.kernels[self.passes[*pass].kernels[0]].key))
                .or_default()
                .push(*pass);
        }
        let batches = alike.iter().flat_map(|((batch, _), passes)| {
            passes.chunks(MAX_MEMBERS).map(|passes| (*batch, passes))
        });
        let (mut batched, mut passes, mut inserted) =
            (Batched::default(), self.passes.clone(), BTreeMap::new());
        for (batch, members) in batches.filter(|(_, members)| members.len() >= MIN_MEMBERS) {
            let firsts: Vec<KernelId> = members
                .iter()
                .map(|pass| passes[*pass].kernels[0])
                .collect();
            let mut kernels = vec![self.batch_kernel(&firsts)];
            if batch == Batch::CountAndFill {
                kernels.extend(self.fill_pooled_gaps(&firsts, &mut batched));
            }
            for pass in members {
                match passes[*pass].when {
                    // The batch leaves an emitter alone until it has taken its first step.
                    When::EmitterRuns(emitter) if batch == Batch::EmitterUpdate => {
                        passes[*pass].when = When::EmitterStarts(emitter)
                    }
                    _ => drop(passes[*pass].kernels.drain(..kernels.len())),
                }
            }
            let name = self.kernels[kernels[0]].name.clone();
            inserted.insert(
                members[0],
                Pass {
                    name,
                    kernels,
                    when: When::Always,
                    ..passes[members[0]].clone()
                },
            );
        }
        if !inserted.is_empty() {
            let all = passes
                .into_iter()
                .enumerate()
                .flat_map(|(index, pass)| inserted.remove(&index).into_iter().chain([pass]));
            batched.schedule = Some(all.filter(|pass| !pass.kernels.is_empty()).collect());
        }
        batched
    }

    fn batch_kernel(&mut self, members: &[KernelId]) -> KernelId {
        let (first, mut code) = (self.shaders[members[0]].clone(), Code::default());
        code.text.clone_from(&first.generated);
        let blocks = members
            .iter()
            .map(|member| self.kernels[*member].params.clone())
            .collect();
        self.push_batch(
            members,
            (code, &first.imports),
            Dispatch::Groups(members.len() as u32),
            blocks,
        )
    }

    /// Puts the members' columns in the pool, if they fit.
    fn fill_pooled_gaps(
        &mut self,
        members: &[KernelId],
        batched: &mut Batched,
    ) -> Option<KernelId> {
        let (mut ends, mut pooled, mut blocks) = (batched.pool_bytes, Vec::new(), Vec::new());
        for member in members.iter().map(|member| &self.kernels[*member]) {
            let (emitter, starts) = (member.emitter?, ends);
            let bytes = self.plan.emitters[emitter].layout.buffer_bytes();
            ends = [0, 1]
                .map(|buffer| (starts[buffer] + bytes[buffer].max(1)).next_multiple_of(ALIGNMENT));
            let words = [
                &member.params.words[..Header::WORDS],
                &[starts[0] as u32 / 16, starts[1] as u32 / 4],
            ]
            .concat();
            pooled.push((emitter, starts));
            blocks.push(ParamsBlock {
                words,
                value_slots: Vec::new(),
            });
        }
        ends.iter().all(|end| *end <= MAX_BUFFER_BYTES).then(|| {
            batched.pooled.extend(pooled);
            batched.pool_bytes = ends;
            self.push_batch(
                members,
                (Code::default(), &["fill_pooled_gaps"]),
                Dispatch::Pool(members.len() as u32),
                blocks,
            )
        })
    }

    fn push_batch(
        &mut self,
        members: &[KernelId],
        (code, imports): (Code, &[&'static str]),
        dispatch: Dispatch,
        blocks: Vec<ParamsBlock>,
    ) -> KernelId {
        let shader = self.shader(
            code,
            imports,
            ParamsBinding::Batch(members.len().next_power_of_two()),
            &self.plan.checked.scene.file.span(0..0),
        );
        let mut params = ParamsBlock {
            words: Vec::new(),
            value_slots: Vec::new(),
        };
        for block in blocks {
            let start = params.words.len();
            params.value_slots.extend(
                block
                    .value_slots
                    .iter()
                    .map(|(slot, value)| (start + slot, *value)),
            );
            params.words.extend(&block.words);
            params.words.resize(start + BATCH_BLOCK_WORDS, 0);
        }
        let batch = self.push(
            format!("batch/{}", self.kernels[members[0]].stage()),
            shader,
            None,
            dispatch,
            params,
        );
        self.kernels[batch].members = members
            .iter()
            .filter_map(|member| self.kernels[*member].emitter)
            .collect();
        self.kernels[batch].needs = self.kernels[members[0]].needs;
        batch
    }
}
