//! Spaces a chain's particles evenly along a line. Like every shape module, it adds to the position.

/// The position of the root.
@range(-10.0, 10.0) @unit("m") var<input> start: vec3f = vec3f(0.0);
/// The position of the tip.
@range(-10.0, 10.0) @unit("m") var<input> end: vec3f = vec3f(1.0, 0.0, 0.0);

fn main() {
    Particle.position += select(start + (end - start) * Particle.link_order, end, Particle.link_order == 1.0);
}
