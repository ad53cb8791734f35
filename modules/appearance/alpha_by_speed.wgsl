//! Scales the opacity by the speed.

import appearance;

/// The opacity factor for a slow particle.
@range(0.0, 1.0) @unit("factor") var<input> slow_alpha: f32 = 0.0;
/// The opacity factor for a fast particle.
@range(0.0, 1.0) @unit("factor") var<input> fast_alpha: f32 = 1.0;
/// At or below this speed, a particle counts as slow.
@range(0.0, 20.0) @unit("m/s") var<input> slow_speed: f32 = 0.0;
/// At or above this speed, a particle counts as fast.
@range(0.0, 20.0) @unit("m/s") var<input> fast_speed: f32 = 5.0;

fn main() {
    appearance::tint(vec4f(1.0, 1.0, 1.0, mix(slow_alpha, fast_alpha, appearance::speed_share(slow_speed, fast_speed))));
}
