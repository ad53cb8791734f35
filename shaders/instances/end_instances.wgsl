// Frees the place of each instance that has nothing left to do. The table lists the words of its
// block that must all be 0 for that.

import faults;

@compute @workgroup_size(PLACE_GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    if !enter_used_place(invocation.x) || halted() {
        return;
    }
    var busy = 0u;
    for (var index = 0u; index < params.table_length; index++) {
        busy |= state[state_base + params.data[params.table + index / 4u][index % 4u]];
    }
    if busy == 0u {
        state[state_base + INSTANCE_FLAGS] = 0u;
    }
}
