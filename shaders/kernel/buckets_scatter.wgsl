// Neighbour grid, pass 3 of 4: scatters each particle's slot into its bucket.

import buckets;
import columns;

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let slot = enter_work(PARTICLE_LIST, invocation.x);
    let grid = grid_at(params.table);
    if slot < particle_count() {
        let start = shared_data[grid.starts + bucket_of_slot(grid, slot, particle_count())];
        shared_data[grid.arrived + start + shared_data[grid.arrivals + slot]] = slot;
    }
}
