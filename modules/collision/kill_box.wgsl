//! Kills the particles inside a box.

import sdf;

/// The middle of the box.
@range(-10.0, 10.0) @unit("m") var<input> center: vec3f = vec3f(0.0);
/// The lengths of its edges.
@range(0.0, 10.0) @unit("m") var<input> size: vec3f = vec3f(1.0);
/// Whether to kill those outside it instead.
var<input> outside: bool = false;

@after(solve_forces, "it has to see where the particle has moved to")
fn main() {
    Particle.alive &= (sdf::box(Particle.position - center, size) < 0.0) == outside;
}
