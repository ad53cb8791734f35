//! Kills the particles inside a box.

import sdf;

/// The centre of the box.
@range(-10.0, 10.0) @unit("m") @point var<input> center: vec3f = vec3f(0.0);
/// The edge lengths of the box.
@range(0.0, 10.0) @unit("m") var<input> size: vec3f = vec3f(1.0);
/// Whether to kill the particles outside the box instead.
var<input> outside: bool = false;

@after(solve_forces, "it has to see where the particle has moved to")
fn main() {
    Particle.alive &= (sdf::box(Particle.position - center, size) < 0.0) == outside;
}
