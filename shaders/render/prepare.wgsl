// Computes what a renderer needs before it draws: sort keys, and the frames that orient tube rings.

import renderer;

@group(2) @binding(3) var<storage, read_write> keyed: array<vec2u>;
@group(2) @binding(4) var<storage, read_write> sides: array<vec4f>;

// A 24-bit sort key that decreases with depth. It covers 1/256 to 256 times the distance to the
// camera's target.
fn key_of(position: vec3f) -> u32 {
    let nearest = view.focus / 256.0;
    let steps = (bitcast<u32>(max(depth_of(position), nearest)) - bitcast<u32>(nearest)) >> 3u;
    return 0xffffffu - min(steps, 0xffffffu);
}

// Parallel transport of a direction along a strand, so the geometry around it does not twist.
fn transport_frame(strand: u32) {
    var side = vec3f(0.6, 0.0, 0.8);
    var before = joint_at(strand, 0u);
    var here = before;
    var tangent = vec3f();
    for (var joint = 0u; joint < emitter.style.joints; joint++) {
        let after = joint_at(strand, min(joint + 1u, emitter.style.joints - 1u));
        let onward = unit_or(after - before, tangent);
        // The minimal rotation from one tangent to the next, computed as a reflection.
        let turned = side - (tangent + onward) * dot(side, onward) / max(1.0 + dot(tangent, onward), 1e-3);
        let flattened = turned - onward * dot(turned, onward);
        tangent = onward;
        side = select(side.yzx - side.zxy, flattened, dot(flattened, flattened) > 1e-6);
        side = normalize(side + vec3f(1e-9, 0.0, 0.0));
        sides[strand * emitter.style.joints + joint] = vec4f(side, 0.0);
        before = here;
        here = after;
    }
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) invocation: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let count = state[emitter.count];
    for (var item = invocation.x; IS_SORTED && item < count / emitter.style.particles_per_item; item += groups.x * 64u) {
        keyed[item] = vec2u(key_of(position_of(item * emitter.style.particles_per_item + emitter.style.particles_per_item / 2u)), item);
    }
    for (var strand = invocation.x; HAS_FRAMES && strand < count / select(LINKS, 1u, IS_TRAIL); strand += groups.x * 64u) {
        transport_frame(strand);
    }
}
