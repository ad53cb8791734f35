// Order-preserving compaction, pass 1 of 2: copies each survivor to its new slot in a temporary
// range.

import columns;
import deaths;

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let index = enter_work(WORK_LIST, invocation.x);
    let slot = first_slot + index;
    let chain = index / params.links;
    if chain >= chains_before_deaths() || has_died(chain) {
        return;
    }
    var spare = params.scratch + slot - dead_before(chain) * params.links;
    for (var column = 0u; column < params.quad_columns; column++) {
        let quad = quads[column * params.capacity + slot];
        for (var component = 0u; component < 4u; component++) {
            shared_data[spare] = quad[component];
            spare += params.capacity;
        }
    }
    for (var column = 0u; column < params.word_columns; column++) {
        shared_data[spare] = words[column * params.capacity + slot];
        spare += params.capacity;
    }
}
