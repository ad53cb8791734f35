//! Adds a random point in a sphere to the position.

import sampling;

/// The centre of the sphere.
@range(-10.0, 10.0) @unit("m") var<input> center: vec3f = vec3f(0.0);
/// The radius of the sphere.
@range(0.0, 10.0) @unit("m") var<input> radius: f32 = 1.0;
/// Whether to use only the sphere's surface.
var<input> surface: bool = false;

fn main() {
    // Volume grows with the cube of the radius.
    let share = select(pow(1.0 - random(), 1.0 / 3.0), 1.0, surface);
    Particle.position += center + sampling::on_sphere() * radius * share;
}
