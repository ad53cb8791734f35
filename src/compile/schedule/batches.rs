//! Runs the bookkeeping of many emitters in one dispatch. Each is a single workgroup, so alone it is nearly all overhead.

use std::collections::BTreeMap;

use super::Scheduler;
use crate::compile::code::Code;
use crate::compile::params::PARAMS_BYTES;
use crate::compile::program::{Dispatch, Kernel, Pass};

/// As in `shaders/kernel/batch_params.wgsl`.
const BLOCK_WORDS: usize = 64;
const MAX_MEMBERS: usize = PARAMS_BYTES as usize / 4 / BLOCK_WORDS;
/// Fewer are not worth another pipeline.
const FEWEST_MEMBERS: usize = 4;

impl Scheduler<'_, '_> {
    /// Notes that the next pass starts with a kernel that needs nothing from other emitters, and changes nothing of theirs.
    pub(super) fn offer_for_batch(&mut self, emitter: usize, kernels: &[usize]) {
        let plan = &self.plan.emitters[emitter];
        let is_paged = plan.layout.capacity < self.plan.scene.emitters[emitter].capacity.value;
        if plan.timing.start == 0 && !is_paged && self.kernels[kernels[0]].params.len() <= BLOCK_WORDS {
            self.batchable.push(self.passes.len());
        }
    }

    /// The schedule with each batch in the place of its first member.
    pub fn batched_schedule(&mut self) -> Option<Vec<Pass>> {
        let mut alike: BTreeMap<u64, Vec<usize>> = BTreeMap::new();
        for pass in &self.batchable {
            alike.entry(self.kernels[self.passes[*pass].kernels[0]].key).or_default().push(*pass);
        }
        let batches = alike.values().flat_map(|passes| passes.chunks(MAX_MEMBERS));
        let mut schedule = None;
        for passes in batches.filter(|passes| passes.len() >= FEWEST_MEMBERS) {
            let schedule = schedule.get_or_insert_with(|| self.passes.clone());
            let members: Vec<usize> = passes.iter().map(|pass| schedule[*pass].kernels.remove(0)).collect();
            schedule[passes[0]].kernels.insert(0, self.batch_kernel(&members)?);
        }
        schedule
    }

    fn batch_kernel(&mut self, members: &[usize]) -> Option<usize> {
        let [own, shared] = ["kernel/own_params", "kernel/batch_params"].map(|shader| {
            let mut code = Code::default();
            self.context.include(shader, &mut code);
            code.text
        });
        let first = &self.kernels[members[0]];
        let code = first.code.strip_suffix(&own)?.to_owned() + &shared;
        let (mut params, mut value_slots) = (Vec::new(), Vec::new());
        for member in members.iter().map(|member| &self.kernels[*member]) {
            let start = params.len();
            value_slots.extend(member.value_slots.iter().map(|(slot, value)| (start + slot, *value)));
            params.extend(&member.params);
            params.resize(start + BLOCK_WORDS, 0);
        }
        self.kernels.push(Kernel {
            name: format!("batch/{}", first.name.rsplit('/').next()?),
            is_stack: false,
            key: self.context.cache.analyse(&code).fingerprint,
            code: code.into(),
            emitter: None,
            dispatch: Dispatch::Groups(members.len() as u32),
            params,
            value_slots,
            sites: Vec::new(),
        });
        Some(self.kernels.len() - 1)
    }
}
