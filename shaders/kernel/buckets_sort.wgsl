// Neighbour grid, pass 4 of 4: sorts each bucket by slot, so the result is deterministic. A
// particle's rank is the number of lower slots in its bucket.

import buckets;
import columns;

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let slot = enter_work(PARTICLE_LIST, invocation.x);
    let grid = grid_at(params.table);
    if slot >= particle_count() {
        return;
    }
    let bucket = bucket_of_slot(grid, slot, particle_count());
    let end = shared_data[grid.starts + bucket + 1u];
    var entry = shared_data[grid.starts + bucket];
    for (var other = entry; other < end; other++) {
        entry += u32(shared_data[grid.arrived + other] < slot);
    }
    let position = bitcast<vec3u>(load_shared_vec3(grid.positions + 3u * slot));
    let at = grid.entries + 4u * entry;
    shared_data[at] = position.x;
    shared_data[at + 1u] = position.y;
    shared_data[at + 2u] = position.z;
    shared_data[at + 3u] = shared_data[grid.ids + slot];
}
