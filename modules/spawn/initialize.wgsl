//! Sets a new particle's basic attributes. Only the attributes that are given take memory.

/// How long the particle lives. Try `"random_range(1.0, 2.0)"`.
@range(0.0, 20.0) @unit("s") var<input> lifetime: f32 = 1.0;
/// The initial position. Shape modules add to this.
@range(-10.0, 10.0) @unit("m") var<input> position: vec3f = vec3f(0.0);
/// The particle's colour and opacity.
@range(0.0, 1.0) @unit("linear RGBA") var<input> color: vec4f = vec4f(1.0);
/// The particle's diameter.
@range(0.0, 1.0) @unit("m") var<input> size: f32 = 0.1;
/// The particle's mass.
@range(0.01, 10.0) @unit("kg") var<input> mass: f32 = 1.0;

fn main() {
    if given(lifetime) {
        Particle.lifetime = lifetime;
    }
    if given(position) {
        Particle.position = position;
    }
    if given(color) {
        Particle.color = color;
    }
    if given(size) {
        Particle.size = size;
    }
    if given(mass) {
        Particle.mass = mass;
    }
}
