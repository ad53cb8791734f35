//! Adds a random point in a solid cone to the position.

import sampling;

/// The tip of the cone.
@range(-10.0, 10.0) @unit("m") var<input> apex: vec3f = vec3f(0.0);
/// The direction from the tip toward the base.
@range(-1.0, 1.0) @unit("direction") var<input> axis: vec3f = vec3f(0.0, 1.0, 0.0);
/// The distance from the tip to the base.
@range(0.0, 10.0) @unit("m") var<input> height: f32 = 1.0;
/// The radius of the base.
@range(0.0, 10.0) @unit("m") var<input> radius: f32 = 0.5;

fn main() {
    // Volume grows with the cube of the distance from the tip.
    let along = pow(1.0 - random(), 1.0 / 3.0);
    Particle.position += apex + sampling::basis(axis) * vec3f(sampling::in_disc() * radius, height) * along;
}
