// Neighbour grid, pass 1 of 4: counts the particles in each bucket. Their order within a bucket
// varies between runs, so pass 4 sorts them.

import buckets;
import columns;

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let slot = enter_work(PARTICLE_LIST, invocation.x);
    let grid = grid_at(params.table);
    if slot < particle_count() {
        shared_data[grid.arrivals + slot] = atomicAdd(&atomics[grid.counts + bucket_of_slot(grid, slot, particle_count())], 1u);
    }
}
