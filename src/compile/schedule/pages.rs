//! Splits an emitter that is too large for one buffer into pages.
//!
//! It is compiled as one page. Each extra page is a copy of the emitter and of its particle
//! kernels, with its own count. New particles go into the first pages that have room, and never
//! move to another.

use std::collections::HashMap;
use std::sync::Arc;

use index_vec::IndexVec;

use super::scheduler::Scheduler;
use crate::program::{
    BufferKind, Dispatch, Emitter, Header, Kernel, KernelId, PersistentRange, Program, RangeKey,
    Record, allocate, record,
};
use crate::scene::EmitterId;

pub struct Paging {
    emitter: EmitterId,
    /// The capacity of all pages together.
    capacity: u32,
    death_words: u32,
    /// The kernel that gives a page the leftover births, and the kernel that it must follow.
    spill: KernelId,
    emitter_update: KernelId,
}

impl Scheduler<'_> {
    pub fn is_paged(&self, emitter: EmitterId) -> bool {
        self.plan.emitters[emitter].layout.room
            < self.plan.checked.scene.emitters[emitter].capacity.value
    }

    pub fn paging(&mut self, emitter: EmitterId, emitter_update: KernelId) -> Option<Paging> {
        self.is_paged(emitter).then(|| Paging {
            emitter,
            capacity: self.plan.checked.scene.emitters[emitter].capacity.value,
            death_words: self.plan.emitters[emitter].deaths.words.len() as u32,
            spill: self.engine_kernel(emitter, "spill", "spill", Dispatch::Once, &[]),
            emitter_update,
        })
    }
}

pub fn add_pages(program: &mut Program, paging: &Paging) {
    let &Paging {
        emitter,
        capacity,
        death_words,
        spill,
        emitter_update,
    } = paging;
    let page_capacity = program.emitters[emitter].layout.capacity;
    let is_per_page = |kernel: &Kernel| match kernel.dispatch {
        _ if kernel.emitter != Some(emitter) => false,
        Dispatch::Once | Dispatch::Scan { .. } => !kernel.is_stack,
        Dispatch::Cells(_) | Dispatch::Groups(_) => false,
        _ => true,
    };
    let originals: Vec<KernelId> = program
        .kernels
        .indices()
        .filter(|id| is_per_page(&program.kernels[*id]))
        .collect();
    // The copies that run after each kernel.
    let mut followers: HashMap<KernelId, Vec<KernelId>> = HashMap::new();
    for (number, first) in (2..).zip((page_capacity..capacity).step_by(page_capacity as usize)) {
        let (page, start) = (
            program.emitters.next_idx(),
            allocate(&mut program.buffers.state, record::HEADER_WORDS),
        );
        let deaths = allocate(&mut program.buffers.atomics, death_words);
        let mut copies = HashMap::new();
        for &original in &originals {
            let mut kernel = Kernel {
                emitter: Some(page),
                is_stack: false,
                ..program.kernels[original].clone()
            };
            let header = Header::of(&mut kernel.params.words);
            (header.record, header.deaths, header.dispatch_args) =
                (start, deaths, page.raw() * Dispatch::WORDS_PER_EMITTER);
            if original == spill {
                header.room = page_capacity.min(capacity - first);
            }
            let copy = program.kernels.push(kernel);
            copies.insert(original, copy);
            followers
                .entry(if original == spill {
                    emitter_update
                } else {
                    original
                })
                .or_default()
                .push(copy);
        }
        let whole = &program.emitters[emitter];
        program.emitters.push(Emitter {
            name: format!("{}/{number}", whole.name),
            page_of: Some(emitter),
            record: Arc::new(Record {
                words: start..start + record::HEADER_WORDS,
                variables: IndexVec::new(),
            }),
            grids: Vec::new(),
            persistent: vec![PersistentRange {
                key: RangeKey::Deaths,
                buffer: BufferKind::Atomics,
                words: deaths..deaths + death_words,
                initial: Vec::new(),
            }],
            renderers: whole
                .renderers
                .iter()
                .filter(|renderer| renderer.cells.is_none())
                .cloned()
                .collect(),
            refresh_kernels: whole
                .refresh_kernels
                .iter()
                .map(|kernel| copies[kernel])
                .collect(),
            inspect_kernel: copies[&whole.inspect_kernel],
            ..whole.clone()
        });
    }
    for pass in program
        .schedule
        .iter_mut()
        .chain(program.batched_schedule.iter_mut().flatten())
    {
        let with_copies = |kernel: &KernelId| {
            [*kernel]
                .into_iter()
                .chain(followers.get(kernel).into_iter().flatten().copied())
        };
        pass.kernels = pass.kernels.iter().flat_map(with_copies).collect();
    }
}
