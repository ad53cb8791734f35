//! Scales the size by the speed.

import appearance;

/// The size factor for a slow particle.
@range(0.0, 4.0) @unit("factor") var<input> slow_scale: f32 = 0.5;
/// The size factor for a fast particle.
@range(0.0, 4.0) @unit("factor") var<input> fast_scale: f32 = 1.0;
/// At or below this speed, a particle counts as slow.
@range(0.0, 20.0) @unit("m/s") var<input> slow_speed: f32 = 0.0;
/// At or above this speed, a particle counts as fast.
@range(0.0, 20.0) @unit("m/s") var<input> fast_speed: f32 = 5.0;

fn main() {
    appearance::scale(mix(slow_scale, fast_scale, appearance::speed_share(slow_speed, fast_speed)));
}
