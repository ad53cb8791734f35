//! Adds a random point of a ball to the position.

import sampling;

/// The middle of the ball.
@range(-10.0, 10.0) @unit("m") var<input> center: vec3f = vec3f(0.0);
/// The size of the ball.
@range(0.0, 10.0) @unit("m") var<input> radius: f32 = 1.0;
/// Whether to use only its surface.
var<input> surface: bool = false;

fn main() {
    // Volume grows with the cube of the radius.
    let share = select(pow(1.0 - random(), 1.0 / 3.0), 1.0, surface);
    Particle.position += center + sampling::on_sphere() * radius * share;
}
