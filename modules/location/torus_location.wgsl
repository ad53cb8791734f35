//! Adds a random point in a torus to the position.

import sampling;

/// The centre of the torus.
@range(-10.0, 10.0) @unit("m") var<input> center: vec3f = vec3f(0.0);
/// The direction through the hole.
@range(-1.0, 1.0) @unit("direction") var<input> axis: vec3f = vec3f(0.0, 1.0, 0.0);
/// The distance from the centre of the torus to the centre of the tube.
@range(0.0, 10.0) @unit("m") var<input> radius: f32 = 1.0;
/// The radius of the tube.
@range(0.0, 10.0) @unit("m") var<input> tube_radius: f32 = 0.2;
/// Whether to use only the surface of the torus.
var<input> surface: bool = false;

fn main() {
    var across = sampling::on_circle() * tube_radius * select(sqrt(random()), 1.0, surface);
    // The outer half of the tube is longer than the inner half, so some inner points are mirrored to the outer half.
    if random() * radius < -across.x {
        across.x = -across.x;
    }
    Particle.position += center + sampling::basis(axis) * vec3f(sampling::on_circle() * (radius + across.x), across.y);
}
