//! Adds a random point in a box to the position.

import sampling;

/// The centre of the box.
@range(-10.0, 10.0) @unit("m") var<input> center: vec3f = vec3f(0.0);
/// The edge lengths of the box.
@range(0.0, 10.0) @unit("m") var<input> size: vec3f = vec3f(1.0);

fn main() {
    Particle.position += center + size * sampling::in_cube();
}
