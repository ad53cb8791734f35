//! Signed distance functions for shapes at the origin, and operators that combine them. Distances are negative inside.
//! WGSL colliders can use these functions too.

import geometry;

/// A sphere.
fn sphere(p: vec3f, radius: f32) -> f32 {
    return length(p) - radius;
}

/// A box. `size` gives its edge lengths.
fn box(p: vec3f, size: vec3f) -> f32 {
    let beyond = abs(p) - 0.5 * size;
    return length(max(beyond, vec3f())) + min(max(beyond.x, max(beyond.y, beyond.z)), 0.0);
}

/// A capsule: all points within `radius` of a line segment.
fn capsule(p: vec3f, start: vec3f, end: vec3f, radius: f32) -> f32 {
    return distance(p, geometry::nearest_on_segment(p, start, end)) - radius;
}

/// A cylinder along the y axis.
fn cylinder(p: vec3f, radius: f32, height: f32) -> f32 {
    let beyond = vec2f(length(p.xz) - radius, abs(p.y) - 0.5 * height);
    return length(max(beyond, vec2f())) + min(max(beyond.x, beyond.y), 0.0);
}

/// A torus in the xz plane.
fn torus(p: vec3f, radius: f32, tube_radius: f32) -> f32 {
    return length(vec2f(length(p.xz) - radius, p.y)) - tube_radius;
}

/// The smooth union of two shapes, blended over `width`. With a `width` of 0 it equals `min`.
fn blend(a: f32, b: f32, width: f32) -> f32 {
    let overlap = geometry::falloff(abs(a - b), width);
    return min(a, b) - 0.25 * width * overlap * overlap;
}

/// `a` with `b` cut out.
fn subtract(a: f32, b: f32) -> f32 {
    return max(a, -b);
}

/// A hollow shell around the surface of a shape.
fn shell(a: f32, thickness: f32) -> f32 {
    return abs(a) - 0.5 * thickness;
}

/// Wraps `p` into one cell of a lattice. Pass the result to a shape to repeat that shape infinitely.
fn repeated(p: vec3f, spacing: vec3f) -> vec3f {
    return p - spacing * round(p / spacing);
}
