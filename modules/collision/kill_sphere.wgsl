//! Kills the particles inside a sphere.

import sdf;

/// The centre of the sphere.
@range(-10.0, 10.0) @unit("m") @point var<input> center: vec3f = vec3f(0.0);
/// The radius of the sphere.
@range(0.0, 10.0) @unit("m") var<input> radius: f32 = 1.0;
/// Whether to kill the particles outside the sphere instead.
var<input> outside: bool = false;

@after(solve_forces, "it has to see where the particle has moved to")
fn main() {
    Particle.alive &= (sdf::sphere(Particle.position - center, radius) < 0.0) == outside;
}
