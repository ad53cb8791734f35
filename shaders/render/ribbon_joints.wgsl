// Ribbons without `links`, pass 3 of 4: gives each joint of joints.wgsl its relation to its two
// neighbours.

import preparing;

// The index of the neighbour on one side, or the joint's own if that is in another ribbon or instance.
fn neighbour(index: u32, side: i32) -> u32 {
    let other = min(u32(max(i32(index) + side, 0)), state[emitter.count] - 1u);
    let is_joined = keyed[other].x == keyed[index].x && keyed[other].y / params.room == keyed[index].y / params.room;
    return select(index, other, is_joined);
}

fn place_of(index: u32) -> vec3f {
    return position_of(keyed[index].y);
}

// Both neighbours count equally, however unevenly they are spaced.
fn tangent_at(index: u32) -> vec3f {
    let here = place_of(index);
    let incoming = unit_or(here - place_of(neighbour(index, -1)), vec3f());
    let onward = unit_or(place_of(neighbour(index, 1)) - here, vec3f());
    return unit_or(incoming + onward, unit_or(onward, vec3f(0.0, 0.0, 1.0)));
}

// The shortest rotation from one unit vector to another.
fn rotation_between(start: vec3f, end: vec3f) -> vec4f {
    let turn = vec4f(cross(start, end), 1.0 + dot(start, end));
    let any_axis = select(vec3f(0.0, start.z, -start.y), vec3f(start.z, 0.0, -start.x), abs(start.y) < 0.9);
    return normalize(select(turn, vec4f(any_axis, 0.0), turn.w < 1e-6));
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) invocation: vec3u, @builtin(num_workgroups) groups: vec3u) {
    // For the next frame.
    if invocation.x < 7u {
        draws[JOINT_BOUNDS + invocation.x] = 0u;
    }
    for (var index = invocation.x; index < draws[JOINED]; index += groups.x * 64u) {
        let before = neighbour(index, -1);
        let after = neighbour(index, 1);
        let here = place_of(index);
        sides[3u * index] = vec4f(here, f32(keyed[index].y));
        sides[3u * index + 1u] = rotation_between(select(tangent_at(before), vec3f(0.0, 0.0, 1.0), before == index), tangent_at(index));
        sides[3u * index + 2u] = vec4f(distance(here, place_of(before)), distance(here, place_of(after)), f32(index - before), f32(after - index));
    }
}
