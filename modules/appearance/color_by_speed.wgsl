//! Multiplies the colour by a tint that depends on the speed.

import appearance;

/// The tint for a slow particle.
@range(0.0, 1.0) @unit("linear RGBA") var<input> slow_color: vec4f = vec4f(0.1, 0.2, 1.0, 1.0);
/// The tint for a fast particle.
@range(0.0, 1.0) @unit("linear RGBA") var<input> fast_color: vec4f = vec4f(1.0);
/// At or below this speed, a particle counts as slow.
@range(0.0, 20.0) @unit("m/s") var<input> slow_speed: f32 = 0.0;
/// At or above this speed, a particle counts as fast.
@range(0.0, 20.0) @unit("m/s") var<input> fast_speed: f32 = 5.0;

fn main() {
    appearance::tint(mix(slow_color, fast_color, appearance::speed_share(slow_speed, fast_speed)));
}
