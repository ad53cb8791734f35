// Runs a handler's modules for every particle. The generated `run` loops over the events.

import columns;
import handler;

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let index = enter_work(WORK_LIST, invocation.x);
    if index < particle_count() {
        run(first_slot + index);
    }
}
