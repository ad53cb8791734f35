// Runs a stack for each particle in neighbour grid order, so adjacent invocations read the same
// memory.

import buckets;
import columns;

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let index = enter_work(PARTICLE_LIST, invocation.x);
    if index < particle_count() {
        run(first_slot + shared_data[grid_at(params.table).slots + index]);
    }
}
