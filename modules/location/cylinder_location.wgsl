//! Adds a random point in a cylinder to the position.

import sampling;

/// The centre of the cylinder.
@range(-10.0, 10.0) @unit("m") var<input> center: vec3f = vec3f(0.0);
/// The direction of the cylinder's axis.
@range(-1.0, 1.0) @unit("direction") var<input> axis: vec3f = vec3f(0.0, 1.0, 0.0);
/// The length of the cylinder along its axis.
@range(0.0, 10.0) @unit("m") var<input> height: f32 = 1.0;
/// The radius of the cylinder.
@range(0.0, 10.0) @unit("m") var<input> radius: f32 = 0.5;
/// Whether to use only the cylinder's curved side.
var<input> surface: bool = false;

fn main() {
    let across = sampling::on_circle() * radius * select(sqrt(random()), 1.0, surface);
    Particle.position += center + sampling::basis(axis) * vec3f(across, height * (random() - 0.5));
}
