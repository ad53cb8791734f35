// Ribbons without `links`, pass 1 of 4: measures the box around all joints, so that the other passes
// have nothing to do while it is out of view.

import frustum;
import ordered;
import workgroup_max;

// The words of `draws` in preparing.wgsl, as far as its JOINT_BOUNDS.
struct Draws {
    arguments: array<u32, 8>,
    joint_bounds: array<atomic<u32>, 7>,
}

@group(2) @binding(2) var<storage, read_write> draws: Draws;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) invocation: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) thread: u32) {
    var low = vec3u();
    var high = vec3u();
    var thickness = vec3u();
    for (var nth = invocation.x; nth < state[emitter.count]; nth += groups.x * 64u) {
        let slot = living_slot(nth);
        let position = position_of(slot);
        low = max(low, to_ordered(-position));
        high = max(high, to_ordered(position));
        thickness = max(thickness, to_ordered(vec3f(half_width(slot))));
    }
    let most = workgroup_max(thread, low, high, thickness);
    if thread < 7u && most != 0u {
        atomicMax(&draws.joint_bounds[thread], most);
    }
}
