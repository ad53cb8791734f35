// Ribbons without `links`, pass 2 of 4: lists the particles from the newest to the oldest, instance by
// instance. A stable sort by `ribbon_id` then brings each ribbon's together.

import frustum;
import preparing;

fn bound(index: u32) -> f32 {
    return from_ordered(draws[JOINT_BOUNDS + index]);
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) invocation: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let all_joints = around_curve(-vec3f(bound(0u), bound(1u), bound(2u)), vec3f(bound(3u), bound(4u), bound(5u)), bound(6u));
    let count = select(state[emitter.count], 0u, is_culled(all_joints));
    if invocation.x == 0u {
        draws[LISTED] = count;
        draws[JOINED] = count;
    }
    for (var nth = invocation.x; nth < count; nth += groups.x * 64u) {
        let slot = living_slot(count - 1u - nth);
        keyed[nth] = vec2u(ribbon_id_of(slot), slot);
    }
}
