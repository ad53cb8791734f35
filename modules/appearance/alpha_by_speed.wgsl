//! Scales the opacity by the speed.

import appearance;

/// When it is slow.
@range(0.0, 1.0) @unit("factor") var<input> slow_alpha: f32 = 0.0;
/// When it is fast.
@range(0.0, 1.0) @unit("factor") var<input> fast_alpha: f32 = 1.0;
/// The speed at and below which it is slow.
@range(0.0, 20.0) @unit("m/s") var<input> slow_speed: f32 = 0.0;
/// The speed at and above which it is fast.
@range(0.0, 20.0) @unit("m/s") var<input> fast_speed: f32 = 5.0;

fn main() {
    appearance::tint(vec4f(1.0, 1.0, 1.0, mix(slow_alpha, fast_alpha, appearance::speed_share(slow_speed, fast_speed))));
}
