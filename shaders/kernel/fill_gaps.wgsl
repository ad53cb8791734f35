// Unordered compaction: the nth survivor past the new count moves into the nth gap before it. The
// cost is proportional to the number of deaths, not of particles.

import columns;
import deaths;

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let nth = enter_work(WORK_LIST, invocation.x);
    let index = particle_count() + nth;
    let gap = gap_for(index, particle_count());
    if gap != MISSING {
        copy_particle(first_slot + index, first_slot + gap);
    }
}
