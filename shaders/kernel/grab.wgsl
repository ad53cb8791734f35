// Pulls the particle that the mouse holds. It acts before the stages, so a rope's solver has the last word.
// The table holds the lanes of the position, and then those of the velocity if there is one.

import columns;

// The farthest that it is pulled in one substep, in metres.
const LONGEST_PULL = 0.1;

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let slot = invocation.x;
    if slot >= particle_count() || words[slot] != frame.grabbed_id {
        return;
    }
    let lanes = params.data[params.table];
    let position = bitcast<vec3f>(vec3u(load_lane(lanes.x, slot), load_lane(lanes.y, slot), load_lane(lanes.z, slot)));
    let pull = frame.grab_target - position;
    let pulled = bitcast<vec3u>(position + pull * (LONGEST_PULL / max(length(pull), LONGEST_PULL)));
    for (var axis = 0u; axis < 3u; axis++) {
        store_lane(lanes[axis], slot, pulled[axis]);
        if params.table_length > 4u {
            store_lane(params.data[params.table + 1u][axis], slot, 0u);
        }
    }
}
