//! Accelerates every particle equally, whatever its mass.

/// The acceleration due to gravity, in the world.
@range(-20.0, 20.0) @unit("m/s²") var<input> acceleration: vec3f = vec3f(0.0, -9.81, 0.0);

fn main() {
    Particle.force += Particle.mass * vector_to_local(acceleration);
}
