// Unordered compaction: the nth survivor past the new count moves into the nth gap before it. The
// cost is proportional to the number of deaths, not of particles.

import columns;
import deaths;

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let nth = enter_work(WORK_LIST, invocation.x);
    let index = particle_count() + nth;
    let chain = index / params.links;
    if chain >= chains_before_deaths() || has_died(chain) {
        return;
    }
    let living = particle_count() / params.links;
    let survivors_before = (chain - living) - (dead_before(chain) - dead_before(living));
    copy_particle(first_slot + index, first_slot + nth_dead(survivors_before) * params.links + index % params.links);
}
