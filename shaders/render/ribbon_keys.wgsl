// Ribbons without `links`, pass 1 of 3: lists the particles from the newest to the oldest, instance by
// instance. A stable sort by `ribbon_id` then brings each ribbon's together.

import preparing;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) invocation: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let count = state[emitter.count];
    if invocation.x == 0u {
        draws[LISTED] = count;
    }
    for (var nth = invocation.x; nth < count; nth += groups.x * 64u) {
        let slot = living_slot(count - 1u - nth);
        keyed[nth] = vec2u(ribbon_id_of(slot), slot);
    }
}
