// Builds the grid, 1 of 4: counts each bucket. The order of arrival varies from run to run, and the last part undoes it.

import buckets;
import columns;

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let grid = grid_at(params.table);
    let slot = invocation.x;
    if slot < particle_count() {
        shared_data[grid.arrivals + slot] = atomicAdd(&atomics[grid.counts + bucket_of_slot(grid, slot, particle_count())], 1u);
    }
}
