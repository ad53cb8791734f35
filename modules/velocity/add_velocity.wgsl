//! Adds to the velocity.

/// The velocity to add.
@range(-20.0, 20.0) @unit("m/s") var<input> velocity: vec3f = vec3f(0.0, 1.0, 0.0);

fn main() {
    Particle.velocity += velocity;
}
