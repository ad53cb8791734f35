//! Adds a velocity in a random direction within a cone.

import sampling;

/// The axis of the cone.
@range(-1.0, 1.0) @unit("direction") var<input> direction: vec3f = vec3f(0.0, 1.0, 0.0);
/// The half-angle of the cone. 180 gives every direction.
@range(0.0, 180.0) @unit("degrees") var<input> angle: f32 = 25.0;
/// The speed to add.
@range(0.0, 20.0) @unit("m/s") var<input> speed: f32 = 1.0;

fn main() {
    Particle.velocity += sampling::basis(direction) * sampling::in_cone(radians(angle)) * speed;
}
