//! Splits an emitter that is too large for one buffer into pages.
//!
//! It is compiled as one page. Each further page is a copy of the emitter and of its particles' kernels, with a count of its own.
//! The newborn go into the first pages that have room, and no particle ever moves to another.

use super::layout::{Layout, Record, allocate, record};
use super::params::Header;
use super::program::{BufferKind, Dispatch, Emitter, Kernel, PersistentRange, Program};

/// The largest storage binding that every adapter has.
pub const MAX_BUFFER_BYTES: u64 = 128 << 20;
/// With room for four quads, so that most new attributes leave the pages as they are.
const USUAL_PAGE: u32 = 1 << 21;

/// The particles in a page, if the layout needs more than one.
pub fn page_capacity(layout: &Layout, links: u32) -> Option<u32> {
    let largest = layout.buffer_bytes().into_iter().max().filter(|bytes| *bytes > MAX_BUFFER_BYTES)?;
    let fitting = u64::from(layout.capacity) * MAX_BUFFER_BYTES / largest;
    Some(USUAL_PAGE.min(1 << fitting.max(1).ilog2()) / links * links).filter(|capacity| *capacity > 0)
}

/// What `add_pages` needs to know of an emitter.
pub struct Paging {
    pub emitter: usize,
    pub capacity: u32,
    pub death_words: u32,
    /// The kernel that hands a page its share of the births.
    pub spill: usize,
}

impl Program {
    pub(super) fn add_pages(&mut self, Paging { emitter, capacity, death_words, spill }: Paging) {
        let page_capacity = self.emitters[emitter].layout.capacity;
        let own = |kernel: &Kernel| kernel.emitter == Some(emitter);
        let is_for_particles = |kernel: &Kernel| match kernel.dispatch {
            Dispatch::Once => !kernel.is_stack,
            Dispatch::Cells(_) | Dispatch::Groups(_) => false,
            _ => true,
        };
        let copied: Vec<usize> = (0..self.kernels.len())
            .filter(|at| own(&self.kernels[*at]) && is_for_particles(&self.kernels[*at]))
            .collect();
        let updating = format!("{}/emitter_update", self.emitters[emitter].name);
        let updating = self.kernels.iter().position(|kernel| kernel.name == updating);
        let mut copies = vec![Vec::new(); self.kernels.len()];
        for (number, first) in (2..).zip((page_capacity..capacity).step_by(page_capacity as usize)) {
            let (index, start) = (self.emitters.len(), allocate(&mut self.buffers.state, record::HEADER_WORDS));
            let deaths = allocate(&mut self.buffers.atomics, death_words);
            let first_copy = self.kernels.len();
            for original in &copied {
                let mut kernel = Kernel { emitter: Some(index), is_stack: false, ..self.kernels[*original].clone() };
                let header: &mut Header =
                    &mut bytemuck::cast_slice_mut(&mut kernel.params[..size_of::<Header>() / 4])[0];
                (header.record, header.deaths, header.dispatch_args) =
                    (start, deaths, index as u32 * Dispatch::WORDS_PER_EMITTER);
                if *original == spill {
                    header.capacity = page_capacity.min(capacity - first);
                }
                copies[updating.filter(|_| *original == spill).unwrap_or(*original)].push(self.kernels.len());
                self.kernels.push(kernel);
            }
            let (whole, copy_of) =
                (&self.emitters[emitter], |kernel: &usize| first_copy + copied.partition_point(|at| at < kernel));
            self.emitters.push(Emitter {
                name: format!("{}/{number}", whole.name),
                page_of: Some(emitter),
                record: Record { words: start..start + record::HEADER_WORDS, variables: Vec::new() },
                grids: Vec::new(),
                persistent: vec![PersistentRange {
                    key: "deaths".into(),
                    buffer: BufferKind::Atomics,
                    words: deaths..deaths + death_words,
                    initial: Vec::new(),
                }],
                renderers: whole
                    .renderers
                    .iter()
                    .filter(|renderer| !renderer.style.kind.shows_grid())
                    .cloned()
                    .collect(),
                refresh_kernels: whole.refresh_kernels.iter().map(copy_of).collect(),
                inspect_kernel: copy_of(&whole.inspect_kernel),
                ..whole.clone()
            });
        }
        for pass in self.schedule.iter_mut().chain(self.batched_schedule.iter_mut().flatten()) {
            let with_copies =
                |kernel: &usize| [*kernel].into_iter().chain(copies.get(*kernel).into_iter().flatten().copied());
            pass.kernels = pass.kernels.iter().flat_map(with_copies).collect();
        }
    }

    /// The emitters of the scene, without their further pages, which come after them all.
    pub fn whole_emitters(&self) -> &[Emitter] {
        &self.emitters[..self.emitters.partition_point(|emitter| emitter.page_of.is_none())]
    }

    /// An emitter itself, and its further pages.
    pub fn pages(&self, emitter: usize) -> impl Iterator<Item = usize> + Clone {
        let further = (self.whole_emitters().len()..self.emitters.len())
            .filter(move |page| self.emitters[*page].page_of == Some(emitter));
        [emitter].into_iter().chain(further)
    }
}
