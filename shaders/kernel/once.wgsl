// Runs a system stack.

import faults;

@compute @workgroup_size(PLACE_GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    if enter_used_place(invocation.x) && !halted() && is_running() {
        run();
    }
}
