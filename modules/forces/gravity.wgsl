//! Accelerates every particle alike, whatever its mass.

/// The pull.
@range(-20.0, 20.0) @unit("m/s²") var<input> acceleration: vec3f = vec3f(0.0, -9.81, 0.0);

fn main() {
    Particle.force += Particle.mass * acceleration;
}
