//! Fades the particle in and out.

import appearance;

/// The fraction of the lifetime over which the particle fades in.
@range(0.0, 1.0) @unit("share") var<input> fade_in: f32 = 0.1;
/// The fraction of the lifetime over which the particle fades out.
@range(0.0, 1.0) @unit("share") var<input> fade_out: f32 = 0.5;
/// Scales the opacity over the whole lifetime. Can be a curve.
@range(0.0, 1.0) @unit("factor") var<input> alpha: f32 = 1.0;

fn main() {
    let rise = select(saturate(Particle.normalized_age / fade_in), 1.0, fade_in <= 0.0);
    let fall = select(saturate((1.0 - Particle.normalized_age) / fade_out), 1.0, fade_out <= 0.0);
    appearance::tint(vec4f(1.0, 1.0, 1.0, alpha * rise * fall));
}
