//! Adds a random point on a disc or a ring to the position.

import sampling;

/// The centre of the disc.
@range(-10.0, 10.0) @unit("m") var<input> center: vec3f = vec3f(0.0);
/// The direction that the disc faces.
@range(-1.0, 1.0) @unit("direction") var<input> normal: vec3f = vec3f(0.0, 1.0, 0.0);
/// The outer radius.
@range(0.0, 10.0) @unit("m") var<input> radius: f32 = 1.0;
/// The radius of the hole.
@range(0.0, 10.0) @unit("m") var<input> inner_radius: f32 = 0.0;

fn main() {
    // Area grows with the square of the radius.
    let reach = sqrt(mix(inner_radius * inner_radius, radius * radius, random()));
    Particle.position += center + sampling::basis(normal) * vec3f(sampling::on_circle() * reach, 0.0);
}
