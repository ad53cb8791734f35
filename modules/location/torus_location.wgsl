//! Adds a random point of a torus to the position.

import sampling;

/// The middle of the hole.
@range(-10.0, 10.0) @unit("m") var<input> center: vec3f = vec3f(0.0);
/// The direction through the hole.
@range(-1.0, 1.0) @unit("direction") var<input> axis: vec3f = vec3f(0.0, 1.0, 0.0);
/// From the middle of the hole to the middle of the tube.
@range(0.0, 10.0) @unit("m") var<input> radius: f32 = 1.0;
/// Of the tube.
@range(0.0, 10.0) @unit("m") var<input> tube_radius: f32 = 0.2;
/// Whether to use only its surface.
var<input> surface: bool = false;

fn main() {
    var across = sampling::on_circle() * tube_radius * select(sqrt(random()), 1.0, surface);
    // The outer half of the tube is the longer, so some points of the inner half move over to it.
    if random() * radius < -across.x {
        across.x = -across.x;
    }
    Particle.position += center + sampling::basis(axis) * vec3f(sampling::on_circle() * (radius + across.x), across.y);
}
