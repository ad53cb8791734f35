//! Adds a random point of a box to the position.

import sampling;

/// The middle of the box.
@range(-10.0, 10.0) @unit("m") var<input> center: vec3f = vec3f(0.0);
/// The lengths of its edges.
@range(0.0, 10.0) @unit("m") var<input> size: vec3f = vec3f(1.0);

fn main() {
    Particle.position += center + size * sampling::in_cube();
}
