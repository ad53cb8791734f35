//! Puts the kernels of one step in order, and adds the engine's own between them.

mod batches;
mod deaths;
mod grids;
mod limits;
mod pages;
mod publish;
mod scheduler;
mod step;

use index_vec::IndexVec;

pub use self::limits::check_program;
use self::pages::Paging;
pub use self::pages::add_pages;
use self::scheduler::Scheduler;
use crate::compile::codegen::Generated;
use crate::compile::plan::Plan;
use crate::program::{Dispatch, INSPECTED_WORDS, Kernel, KernelId, Pass};
use crate::scene::EmitterId;
use crate::source::{Diagnostics, Memo};

pub struct Schedule {
    pub kernels: IndexVec<KernelId, Kernel>,
    pub passes: Vec<Pass>,
    pub batched: Option<Vec<Pass>>,
    pub emitters: IndexVec<EmitterId, EmitterKernels>,
    pub collider_kernel: Option<KernelId>,
    pub sdf_slice_kernel: Option<KernelId>,
    /// The scratch memory that kernels need at the end of the shared buffer.
    pub scratch_words: u32,
}

/// An emitter's kernels that are not part of the step's passes.
pub struct EmitterKernels {
    pub refresh: Vec<KernelId>,
    pub inspect: KernelId,
    pub paging: Option<Paging>,
}

pub fn schedule(
    plan: &Plan<'_>,
    code: &Generated,
    memo: &Memo,
    sink: &mut Diagnostics,
) -> Schedule {
    let mut scheduler = Scheduler::new(plan, code, memo, sink);
    let (collider_kernel, emitter_updates) = scheduler.step();
    let batched = scheduler.batched_schedule();
    let refresh: Vec<_> = plan
        .emitters
        .indices()
        .map(|emitter| scheduler.refresh_kernels(emitter))
        .collect();
    let inspect: Vec<_> = plan
        .emitters
        .indices()
        .map(|emitter| scheduler.inspect_kernel(emitter))
        .collect();
    let emitters = emitter_updates
        .into_iter_enumerated()
        .zip(refresh)
        .zip(inspect);
    let emitters = emitters.map(|(((emitter, update), refresh), inspect)| EmitterKernels {
        refresh,
        inspect,
        paging: scheduler.paging(emitter, update),
    });
    let emitters = emitters.collect();
    let sdf_slice_kernel = code
        .system
        .sdf_slice
        .as_ref()
        .map(|kernel| scheduler.add(kernel));
    let Scheduler {
        kernels,
        passes,
        scratch_words,
        ..
    } = scheduler;
    Schedule {
        kernels,
        passes,
        batched,
        emitters,
        collider_kernel,
        sdf_slice_kernel,
        scratch_words,
    }
}

impl Scheduler<'_> {
    fn refresh_kernels(&mut self, emitter: EmitterId) -> Vec<KernelId> {
        let recount = self.engine_kernel(emitter, "recount", "recount", Dispatch::Once, &[]);
        [recount]
            .into_iter()
            .chain(self.watch_kernels[emitter])
            .collect()
    }

    fn inspect_kernel(&mut self, emitter: EmitterId) -> KernelId {
        let lanes = self.plan.emitters[emitter]
            .layout
            .stored()
            .flat_map(|column| &column.lanes)
            .map(|lane| lane.packed());
        let table: Vec<u32> = [self.plan.debugging.inspected]
            .into_iter()
            .chain(lanes)
            .take(INSPECTED_WORDS as usize)
            .collect();
        self.engine_kernel(emitter, "inspect", "inspect", Dispatch::Particles, &table)
    }
}
