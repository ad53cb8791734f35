// Ends a pass over a grid: what it wrote takes the place of what its cells read of each other.
// A table entry is where an attribute was written, where it belongs, and its words in a cell.

import bindings;

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let was_skipped = params.iteration_limit != 0u && iteration >= state[params.iteration_limit];
    if invocation.x >= params.capacity || was_skipped {
        return;
    }
    for (var index = 0u; index < params.table_length / 4u; index++) {
        let entry = params.data[params.table + index];
        for (var word = invocation.x; word < entry.z * params.capacity; word += params.capacity) {
            shared_data[entry.y + word] = shared_data[entry.x + word];
        }
    }
}
