// Runs a handler's modules for the particles that it spawned.

import columns;
import handler;

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let slot = state[params.record + FIRST_NEWBORN] + invocation.x;
    if slot < particle_count() {
        open_event_of_birth(invocation.x / LINKS);
        run(slot);
    }
}
