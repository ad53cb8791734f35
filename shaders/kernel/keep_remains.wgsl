// Copies the particles that have just died into a ring in the second half of the columns, so that
// their trails can run out. The table holds the column for the step of death.

import columns;
import deaths;

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let nth = enter_work(WORK_LIST, invocation.x);
    if nth >= chains_before_deaths() * params.links - particle_count() {
        return;
    }
    let kept = params.capacity / 2u + first_slot + (state[own_record() + NEXT_REMAINS] + nth) % params.room;
    copy_particle(first_slot + nth_dead(nth / params.links) * params.links + nth % params.links, kept);
    words[params.data[params.table].x + kept] = frame.step + 1u;
}
