//! Puts the kernels of one step in order, and adds the engine's own between them.

mod batches;
mod deaths;
mod effects;
mod grids;
mod limits;
mod neighbours;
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
use crate::compile::plan::Plans;
use crate::program::{Dispatch, INSPECTED_WORDS, Kernel, KernelId, Pass};
use crate::scene::EmitterId;
use crate::source::{Diagnostics, Memo};

pub struct Schedule {
    pub kernels: IndexVec<KernelId, Kernel>,
    pub passes: Vec<Pass>,
    pub batched: Option<Vec<Pass>>,
    pub pool_bytes: [u64; 2],
    pub emitters: IndexVec<EmitterId, EmitterKernels>,
    /// For each effect, the kernels to run after a reload.
    pub effects: Vec<Vec<KernelId>>,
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
    pub pooled: Option<[u64; 2]>,
}

/// `code` has the generated code of each of the plans.
pub fn schedule(
    plans: &Plans<'_>,
    code: &[Generated],
    memo: &Memo,
    sink: &mut Diagnostics,
) -> Schedule {
    let mut scheduler = Scheduler::new(&plans.scenes[0], &code[0], memo, sink);
    let mut scenes = Vec::new();
    scheduler.scene(plans, code, 0, &mut scenes);
    let batched = scheduler.batch();
    let collider_kernel = scenes[0].colliders;
    let effects = scenes[1..]
        .iter()
        .map(|scene| scene.refresh.clone())
        .collect();
    let mut emitters: IndexVec<EmitterId, EmitterKernels> = scenes
        .into_iter()
        .flat_map(|scene| scene.emitters)
        .collect();
    for (emitter, starts) in batched.pooled {
        emitters[emitter].pooled = Some(starts);
    }
    let sdf_slice_kernel = code[0]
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
        batched: batched.schedule,
        pool_bytes: batched.pool_bytes,
        emitters,
        effects,
        collider_kernel,
        sdf_slice_kernel,
        scratch_words,
    }
}

struct SceneKernels {
    colliders: Option<KernelId>,
    refresh: Vec<KernelId>,
    emitters: Vec<EmitterKernels>,
}

impl<'a> Scheduler<'a> {
    /// A scene's step, followed by those of its effects. So an instance that an event starts takes its
    /// first step in that same step.
    fn scene(
        &mut self,
        plans: &'a Plans<'a>,
        code: &'a [Generated],
        index: usize,
        all: &mut Vec<SceneKernels>,
    ) {
        let own = (&plans.scenes[index], &code[index]);
        (self.plan, self.code) = own;
        self.watch_kernels = own
            .1
            .emitters
            .iter()
            .map(|emitter| emitter.watch.as_ref().map(|kernel| self.add(kernel)))
            .collect();
        let refresh = self.begin_instances();
        let (colliders, emitter_updates) = self.step();
        let emitters = emitter_updates
            .into_iter_enumerated()
            .map(|(emitter, update)| EmitterKernels {
                refresh: self.refresh_kernels(emitter),
                inspect: self.inspect_kernel(emitter),
                paging: self.paging(emitter, update),
                pooled: None,
            });
        all.push(SceneKernels {
            colliders,
            refresh,
            emitters: emitters.collect(),
        });
        for (nth, effect) in own.0.effects.iter().enumerate() {
            self.start_instances(nth);
            self.scene(plans, code, effect.inner, all);
            (self.plan, self.code) = own;
        }
        self.end_instances();
    }

    fn refresh_kernels(&mut self, emitter: EmitterId) -> Vec<KernelId> {
        let recount = self.engine_kernel(emitter, "recount", "recount", Dispatch::Once, &[]);
        [recount]
            .into_iter()
            .chain(self.size_lists(emitter, false))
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
