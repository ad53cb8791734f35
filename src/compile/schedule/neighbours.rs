//! The kernels that build an emitter's neighbour grid, around a radix sort of its particles by bucket.

use super::scheduler::Scheduler;
use crate::compile::check::Role;
use crate::compile::codegen::Params;
use crate::program::{
    Dispatch, KernelId, Needs, NeighbourGrid, allocate, bucket_count, radix_sort, scan,
};
use crate::scene::EmitterId;

impl Scheduler<'_> {
    pub fn build_neighbour_grid(
        &mut self,
        emitter: EmitterId,
        grid: NeighbourGrid,
    ) -> Vec<KernelId> {
        let (plan, layout) = (self.plan, &self.plan.emitters[emitter].layout);
        let (pairs, mut end) = (layout.living_slots(), scan::MAX_PARTIAL_WORDS);
        let mut scratch = |words: u32| plan.totals.shared.saturating_add(allocate(&mut end, words));
        let (table, sorted) = (
            scratch(radix_sort::table_words(pairs)),
            [pairs; 2].map(&mut scratch),
        );
        // What is written only after the sort can hold every other round, unless instances split it.
        let spare = if plan.instancing.is_some() {
            [pairs; 2].map(scratch)
        } else {
            [grid.packed, grid.slots]
        };
        self.need_scratch(emitter, 1, end);

        let keys = u64::from(layout.places) * u64::from(bucket_count(layout.room));
        // An effect's dispatches do not depend on its capacity.
        let least_rounds = if plan.instancing.is_some() { 3 } else { 1 };
        let rounds = ((keys - 1).ilog2() + 1).div_ceil(8).max(least_rounds);
        let before = |round: u32| {
            if (rounds - round).is_multiple_of(2) {
                sorted
            } else {
                spare
            }
        };
        let position = plan.checked.symbols.emitters[emitter]
            .particle
            .with_role(Role::Position);
        let lanes: Vec<u32> = position
            .iter()
            .flat_map(|id| &layout.columns[*id].lanes)
            .map(|lane| lane.packed())
            .collect();
        let each_particle = |scheduler: &mut Self, shader: &'static str, pairs: [u32; 2]| {
            scheduler.engine_kernel(
                emitter,
                "neighbours",
                shader,
                Dispatch::Particles,
                &[&grid.words()[..], &pairs, &lanes].concat(),
            )
        };

        let mut kernels = vec![each_particle(self, "bucket_keys", before(0))];
        let (groups, entries) = (radix_sort::groups(pairs), radix_sort::table_words(pairs));
        let scan = match plan.instancing {
            Some(_) => self.tiled_scan(1, scan::tiles(entries, 1).max(scan::LEAST_INSTANCED_TILES)),
            None => self.scan(1, entries),
        };
        for round in 0..rounds {
            let words = [
                &before(round)[..],
                &before(round + 1),
                &[table, groups, 8 * round],
            ]
            .concat();
            let parts: [(&[_], _); 3] = [
                (&["count_digits", "kernel_sort"], Dispatch::Groups(groups)),
                (&["scan_digits", "kernel_sort", "kernel_scan"], scan),
                (&["scatter_pairs", "kernel_sort"], Dispatch::Groups(groups)),
            ];
            kernels.extend(parts.map(|(shaders, dispatch)| {
                let params = Params::with_table(plan.header(Some(emitter)), &words);
                self.named_kernel(
                    &self.kernel_name(emitter, "neighbours"),
                    Some(emitter),
                    shaders,
                    dispatch,
                    params,
                )
            }));
        }
        kernels.push(each_particle(self, "bucket_starts", sorted));
        kernels
            .iter()
            .for_each(|kernel| self.kernels[*kernel].needs = Needs::Particles);
        kernels
    }
}
