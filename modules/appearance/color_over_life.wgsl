//! Multiplies the particle's initial colour by a curve over its lifetime.

import appearance;

/// The tint, usually a curve. If not given, the particle fades out.
@range(0.0, 1.0) @unit("linear RGBA") var<input> color: vec4f = vec4f(1.0);
/// Scales red, green and blue, for glowing particles.
@range(0.0, 10.0) @unit("factor") var<input> intensity: f32 = 1.0;

fn main() {
    let fade = select(1.0 - Particle.normalized_age, 1.0, given(color));
    appearance::tint(color * vec4f(vec3f(intensity), fade));
}
