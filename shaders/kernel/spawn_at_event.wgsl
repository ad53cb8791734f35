// Runs `particle_spawn` for the particles that a handler spawns.

import handler;
import init_particle;

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let nth = enter_work(WORK_LIST, invocation.x);
    let index = state[own_record() + FIRST_NEWBORN] + nth;
    if index < particle_count() {
        init_particle(first_slot + index, nth);
        open_event_of_birth(nth / LINKS);
        run(first_slot + index);
    }
}
