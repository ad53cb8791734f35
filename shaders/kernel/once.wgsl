// Runs a system stack.

import faults;

@compute @workgroup_size(1)
fn main(@builtin(workgroup_id) group: vec3u) {
    enter_place(group.x);
    if !halted() && is_running() {
        run();
    }
}
