//! Sets the colour from a curve over the particle's life, times the colour that it was born with.

/// Usually a curve. If it is not given, the particle fades out.
var<input> color: vec4f = vec4f(1.0);
/// Scales red, green and blue, for glowing particles.
@range(0.0, 10.0) var<input> intensity: f32 = 1.0;

/// Negative until the first update has taken it.
var<particle> birth_color: vec4f = vec4f(-1.0);

fn main() {
    if Particle.birth_color.a < 0.0 {
        Particle.birth_color = Particle.color;
    }
    let fade = select(1.0 - Particle.normalized_age, 1.0, given(color));
    Particle.color = Particle.birth_color * color * vec4f(vec3f(intensity), fade);
}
