// Collider poses. Both simulation kernels and draw shaders read them.

import rotation;
// A shape is defined around the origin, then rotated, then translated to `center`.
struct Pose {
    center: vec3f,
    // For a mesh, its margin.
    radius: f32,
    // A quaternion.
    rotation: vec4f,
    // A plane's normal, a box's size, a capsule's start, or an axis.
    first: vec3f,
    // A cylinder's height, a torus's tube radius, or a mesh's scale.
    length: f32,
    // A capsule's end.
    second: vec3f,
}

struct Collider {
    now: Pose,
    // The pose one step earlier.
    before: Pose,
    // A mesh's distance grid: points per axis, offset in `assets`, minimum corner and spacing.
    grid_size: vec3u,
    grid_start: u32,
    grid_origin: vec3f,
    grid_cell: f32,
    is_capsule: u32,
}

struct Scene {
    // What WGSL colliders read from `Engine`, `User` and `System`, kept for drawing them.
    values: array<vec4u, 64>,
    colliders: array<Collider, COLLIDERS>,
}

fn to_local(pose: Pose, p: vec3f) -> vec3f {
    return rotate(inverse_rotation(pose.rotation), p - pose.center);
}

fn to_world(pose: Pose, p: vec3f) -> vec3f {
    return pose.center + rotate(pose.rotation, p);
}

fn direction_or(v: vec3f, fallback: vec3f) -> vec3f {
    return select(fallback, normalize(v), dot(v, v) > 1e-30);
}

// An arbitrary unit vector perpendicular to the unit vector `axis`.
fn across(axis: vec3f) -> vec3f {
    return normalize(cross(axis, select(vec3f(0.0, 1.0, 0.0), vec3f(1.0, 0.0, 0.0), abs(axis.y) > 0.9)));
}

const UP = vec3f(0.0, 1.0, 0.0);
