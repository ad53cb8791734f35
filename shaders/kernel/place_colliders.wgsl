// Works out the colliders' fields, once a step. They go into `state`, laid out as in poses.wgsl.

const POSE_WORDS = 16u;
const COLLIDER_WORDS = 44u;
const ROTATION = 4u;

@compute @workgroup_size(1)
fn main() {
    if halted() {
        return;
    }
    // Here `record` is the first collider, and `capacity` is how many there are.
    save_previous_poses();
    run();
    for (var index = 0u; index < params.capacity; index++) {
        let at = params.record + index * COLLIDER_WORDS + ROTATION;
        let rotation = bitcast<vec4u>(quaternion(bitcast<vec3f>(vec3u(state[at], state[at + 1u], state[at + 2u]))));
        for (var component = 0u; component < 4u; component++) {
            state[at + component] = rotation[component];
        }
    }
    if frame.step == 0u {
        save_previous_poses();
    }
}

fn save_previous_poses() {
    for (var word = 0u; word < params.capacity * POSE_WORDS; word++) {
        let at = params.record + word / POSE_WORDS * COLLIDER_WORDS + word % POSE_WORDS;
        state[at + POSE_WORDS] = state[at];
    }
}

// Turns about x, then y, then z.
fn quaternion(angles: vec3f) -> vec4f {
    let s = sin(radians(angles) / 2.0);
    let c = cos(radians(angles) / 2.0);
    return normalize(vec4f(s * c.yzx * c.zxy + vec3f(-1.0, 1.0, -1.0) * c * s.yzx * s.zxy, c.x * c.y * c.z + s.x * s.y * s.z));
}
