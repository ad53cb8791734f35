// Evaluates the colliders' keys once per step, and writes them to `state` in the layout of
// poses.wgsl.

import faults;

const POSE_WORDS = 16u;
const COLLIDER_WORDS = 44u;
const ROTATION = 4u;

// The table holds the results of these two functions.
fn first_collider() -> u32 {
    return params.data[params.table].x;
}

fn collider_count() -> u32 {
    return params.data[params.table].y;
}

@compute @workgroup_size(1)
fn main() {
    if halted() {
        return;
    }
    save_previous_poses();
    run();
    for (var index = 0u; index < collider_count(); index++) {
        let at = first_collider() + index * COLLIDER_WORDS + ROTATION;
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
    for (var word = 0u; word < collider_count() * POSE_WORDS; word++) {
        let at = first_collider() + word / POSE_WORDS * COLLIDER_WORDS + word % POSE_WORDS;
        state[at + POSE_WORDS] = state[at];
    }
}

// Rotates about x, then y, then z.
fn quaternion(angles: vec3f) -> vec4f {
    let s = sin(radians(angles) / 2.0);
    let c = cos(radians(angles) / 2.0);
    return normalize(vec4f(s * c.yzx * c.zxy + vec3f(-1.0, 1.0, -1.0) * c * s.yzx * s.zxy, c.x * c.y * c.z + s.x * s.y * s.z));
}

// Literal keys are copied in a loop, so that the code does not grow with the colliders. Each pair
// of words in the list is a word of `params.data`, and its place in `state`.
fn copy_literals(list: u32, count: u32) {
    for (var index = 0u; index < count; index++) {
        let quad = params.data[list + index / 2u];
        let pair = select(quad.xy, quad.zw, index % 2u == 1u);
        state[pair.y] = params.data[pair.x / 4u][pair.x % 4u];
    }
}
