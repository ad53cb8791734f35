//! Lays a chain out evenly along a line. Like every shape, it adds to the position.

/// Where the root goes.
@range(-10.0, 10.0) @unit("m") var<input> start: vec3f = vec3f(0.0);
/// Where the tip goes.
@range(-10.0, 10.0) @unit("m") var<input> end: vec3f = vec3f(1.0, 0.0, 0.0);

fn main() {
    Particle.position += select(start + (end - start) * Particle.link_order, end, Particle.link_order == 1.0);
}
