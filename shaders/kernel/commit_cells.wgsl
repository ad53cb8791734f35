// Runs after a pass over a grid that read neighbouring cells, and copies its results from scratch
// memory into the cells.
//
// A table entry holds an attribute's source offset, its destination offset and its words per cell.

import faults;

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let was_skipped = params.iteration_limit != 0u && iteration >= state[params.iteration_limit];
    if invocation.x >= params.capacity || was_skipped || has_earlier_fault() || follows_runaway(MISSING) {
        return;
    }
    for (var index = 0u; index < params.table_length / 4u; index++) {
        let entry = params.data[params.table + index];
        for (var word = invocation.x; word < entry.z * params.capacity; word += params.capacity) {
            shared_data[entry.y + word] = shared_data[entry.x + word];
        }
    }
}
