// Adds this step's deaths to the ring of remains, and drops those whose trails have run out. The
// table holds the column for the step of death, and the steps that remains last.

import columns;
import deaths;

@compute @workgroup_size(PLACE_GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    if !enter_used_place(invocation.x) {
        return;
    }
    let record = own_record();
    let table = params.data[params.table];
    let dead = chains_before_deaths() * params.links - particle_count();
    let next = (state[record + NEXT_REMAINS] + dead) % params.room;
    let most = min(state[record + REMAINS] + dead, params.room);
    // The ring is in order of death, so a bisection finds the oldest that still lasts.
    var count = 0u;
    for (var stride = 1u << firstLeadingBit(max(most, 1u)); stride > 0u; stride /= 2u) {
        let slot = params.capacity / 2u + first_slot + (next + params.room - min(count + stride, most)) % params.room;
        if count + stride <= most && frame.step + 1u - words[table.x + slot] < table.y {
            count += stride;
        }
    }
    state[record + NEXT_REMAINS] = next;
    state[record + REMAINS] = count;
}
