//! Rotations as unit quaternions, stored as x, y, z, w. Angles are in radians, anticlockwise when the axis points at
//! you.

import geometry;

/// No rotation.
const IDENTITY = vec4f(0.0, 0.0, 0.0, 1.0);

/// A rotation about an axis. The axis need not be normalised.
fn from_axis_angle(axis: vec3f, angle: f32) -> vec4f {
    let half = geometry::cos_sin(0.5 * angle);
    return vec4f(geometry::direction_or(axis, vec3f(0.0, 1.0, 0.0)) * half.y, half.x);
}

/// A rotation about x, then y, then z.
fn from_euler(angles: vec3f) -> vec4f {
    let x = geometry::cos_sin(0.5 * angles.x);
    let y = geometry::cos_sin(0.5 * angles.y);
    let z = geometry::cos_sin(0.5 * angles.z);
    return multiply(vec4f(0.0, 0.0, z.y, z.x), multiply(vec4f(0.0, y.y, 0.0, y.x), vec4f(x.y, 0.0, 0.0, x.x)));
}

/// The shortest rotation that takes one direction to another.
fn between(start: vec3f, end: vec3f) -> vec4f {
    let a = geometry::direction_or(start, vec3f(0.0, 0.0, 1.0));
    let b = geometry::direction_or(end, a);
    let turn = vec4f(cross(a, b), 1.0 + dot(a, b));
    // For opposite directions, any perpendicular axis works.
    let any_axis = select(vec3f(0.0, a.z, -a.y), vec3f(a.z, 0.0, -a.x), abs(a.y) < 0.9);
    return normalize(select(turn, vec4f(any_axis, 0.0), turn.w < 1e-6));
}

/// The rotation that points z along `forward`, with y as close to `up` as possible.
fn looking(forward: vec3f, up: vec3f) -> vec4f {
    let aim = between(vec3f(0.0, 0.0, 1.0), forward);
    let local_up = rotate(inverse(aim), up);
    let roll = select(0.0, geometry::angle_of(vec2f(local_up.y, -local_up.x)), dot(local_up.xy, local_up.xy) > 1e-12);
    return multiply(aim, from_axis_angle(vec3f(0.0, 0.0, 1.0), roll));
}

/// The rotation `first`, followed by the rotation `second`.
fn multiply(second: vec4f, first: vec4f) -> vec4f {
    let axis = second.w * first.xyz + first.w * second.xyz + cross(second.xyz, first.xyz);
    return vec4f(axis, second.w * first.w - dot(second.xyz, first.xyz));
}

/// The rotation that undoes `q`.
fn inverse(q: vec4f) -> vec4f {
    return vec4f(-q.xyz, q.w);
}

/// `v`, rotated by `q`.
fn rotate(q: vec4f, v: vec3f) -> vec3f {
    return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v);
}

/// Interpolates between two rotations along the shortest arc, at constant angular speed. `share` runs from 0 to 1.
fn slerp(start: vec4f, end: vec4f, share: f32) -> vec4f {
    let near_end = select(end, -end, dot(start, end) < 0.0);
    let angle = 2.0 * atan2(length(near_end - start), length(near_end + start));
    let shares = vec2f(1.0 - share, share);
    let weights = select(sin(shares * angle), shares, angle < 1e-2);
    return normalize(start * weights.x + near_end * weights.y);
}
