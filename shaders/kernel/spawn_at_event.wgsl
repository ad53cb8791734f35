// Runs `particle_spawn` for the particles that a handler spawns.

import handler;
import init_particle;

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let slot = state[params.record + FIRST_NEWBORN] + invocation.x;
    if slot < particle_count() {
        init_particle(slot, invocation.x);
        open_event_of_birth(invocation.x / LINKS);
        run(slot);
    }
}
