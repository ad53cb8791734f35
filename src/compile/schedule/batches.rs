//! Batches the bookkeeping of many emitters into one dispatch. Each is a single workgroup, so a
//! dispatch of its own is nearly all overhead.

use std::collections::BTreeMap;

use super::scheduler::Scheduler;
use crate::compile::codegen::ParamsBinding;
use crate::compile::wgsl::Code;
use crate::program::{BATCH_BLOCK_WORDS, Dispatch, KernelId, PARAMS_BYTES, ParamsBlock, Pass};
use crate::scene::EmitterId;

const MAX_MEMBERS: usize = PARAMS_BYTES as usize / 4 / BATCH_BLOCK_WORDS;
/// A smaller batch is not worth an extra pipeline.
const MIN_MEMBERS: usize = 4;

impl Scheduler<'_> {
    /// Notes that the last pass starts with a kernel that neither reads nor changes other emitters.
    pub fn offer_for_batch(&mut self, emitter: EmitterId) {
        let pass = self.passes.len() - 1;
        let fits = self.kernels[self.passes[pass].kernels[0]]
            .params
            .words
            .len()
            <= BATCH_BLOCK_WORDS;
        let is_fixed = self.plan.checked.scene.emitters[emitter]
            .user_times
            .is_empty();
        if fits
            && is_fixed
            && self.plan.instancing.is_none()
            && self.plan.emitters[emitter].timing.start == 0
            && !self.is_paged(emitter)
        {
            self.batchable.push(pass);
        }
    }

    /// The schedule with each batch at the position of its first member.
    pub fn batched_schedule(&mut self) -> Option<Vec<Pass>> {
        let mut alike: BTreeMap<u64, Vec<usize>> = BTreeMap::new();
        for pass in &self.batchable {
            alike
                .entry(self.kernels[self.passes[*pass].kernels[0]].key)
                .or_default()
                .push(*pass);
        }
        let batches = alike.values().flat_map(|passes| passes.chunks(MAX_MEMBERS));
        let mut schedule = None;
        for passes in batches.filter(|passes| passes.len() >= MIN_MEMBERS) {
            let schedule = schedule.get_or_insert_with(|| self.passes.clone());
            let members: Vec<KernelId> = passes
                .iter()
                .map(|pass| schedule[*pass].kernels.remove(0))
                .collect();
            schedule[passes[0]]
                .kernels
                .insert(0, self.batch_kernel(&members));
        }
        schedule
    }
    fn batch_kernel(&mut self, members: &[KernelId]) -> KernelId {
        let (first, mut code) = (self.shaders[members[0]].clone(), Code::default());
        code.text.clone_from(&first.generated);
        let shader = self.shader(
            code,
            &first.imports,
            ParamsBinding::Batch(members.len().next_power_of_two()),
            &self.plan.checked.scene.file.span(0..0),
        );
        let mut params = ParamsBlock {
            words: Vec::new(),
            value_slots: Vec::new(),
        };
        for member in members.iter().map(|member| &self.kernels[*member].params) {
            let start = params.words.len();
            params.value_slots.extend(
                member
                    .value_slots
                    .iter()
                    .map(|(slot, value)| (start + slot, *value)),
            );
            params.words.extend(&member.words);
            params.words.resize(start + BATCH_BLOCK_WORDS, 0);
        }
        let name = format!("batch/{}", self.kernels[members[0]].stage());
        self.push(
            name,
            shader,
            None,
            Dispatch::Groups(members.len() as u32),
            params,
        )
    }
}
