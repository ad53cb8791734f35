// Pulls the grabbed particle toward the mouse. It runs before the stages, so a rope's solver can
// correct the result. The table holds the position's lanes, then the velocity's if there is one.

import columns;

// The maximum distance of the pull in one substep, in metres.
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
