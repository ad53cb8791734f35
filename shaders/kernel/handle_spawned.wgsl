// Runs a handler's modules for the particles that it spawned.

import columns;
import handler;

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let nth = enter_work(WORK_LIST, invocation.x);
    let index = state[own_record() + FIRST_NEWBORN] + nth;
    if index < particle_count() {
        open_event_of_birth(nth / LINKS);
        run(first_slot + index);
    }
}
