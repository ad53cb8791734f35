// Pulls the grabbed particle toward the mouse. It runs before the stages, so a rope's solver can
// correct the result. The table holds the position's lanes and the offset of the emitter's local
// space, then the velocity's lanes if there is one.

import columns;
import transforms;

// The maximum distance of the pull in one substep, in metres.
const LONGEST_PULL = 0.1;

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let index = enter_work(PARTICLE_LIST, invocation.x);
    let slot = first_slot + index;
    if index >= particle_count() || words[slot] != frame.grabbed_id || instance_number() != frame.grabbed_instance {
        return;
    }
    let lanes = params.data[params.table];
    let position = bitcast<vec3f>(vec3u(load_lane(lanes.x, slot), load_lane(lanes.y, slot), load_lane(lanes.z, slot)));
    var goal = frame.grab_target;
    if lanes.w != MISSING {
        goal = untransform_point(load_transform(state_base + lanes.w), goal);
    }
    let pull = goal - position;
    let pulled = bitcast<vec3u>(position + pull * (LONGEST_PULL / max(length(pull), LONGEST_PULL)));
    for (var axis = 0u; axis < 3u; axis++) {
        store_lane(lanes[axis], slot, pulled[axis]);
        if params.table_length > 4u {
            store_lane(params.data[params.table + 1u][axis], slot, 0u);
        }
    }
}
