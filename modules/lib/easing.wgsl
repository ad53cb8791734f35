//! Easing curves that go from 0 to 1 as `t` goes from 0 to 1. Outside that range they are constant.

/// Starts slowly. A `power` of 2 is quadratic, and 3 is cubic.
fn ease_in(t: f32, power: f32) -> f32 {
    return select(pow(min(t, 1.0), power), 0.0, t <= 0.0);
}

/// Ends slowly.
fn ease_out(t: f32, power: f32) -> f32 {
    return 1.0 - ease_in(1.0 - t, power);
}

/// Starts and ends slowly.
fn ease_in_out(t: f32, power: f32) -> f32 {
    return 0.5 * (ease_in(2.0 * t, power) + ease_out(2.0 * t - 1.0, power));
}

/// Half a period of a cosine.
fn sine(t: f32) -> f32 {
    return 0.5 - 0.5 * cos(radians(180.0) * saturate(t));
}

/// Overshoots 1 by about 10%, and comes back.
fn back(t: f32) -> f32 {
    let left = 1.0 - saturate(t);
    return 1.0 + left * left * (1.7 - 2.7 * left);
}

/// Oscillates around 1, with decreasing amplitude.
fn elastic(t: f32, swings: f32) -> f32 {
    return 1.0 - ease_in(1.0 - t, 3.0) * cos(radians(360.0) * swings * saturate(t));
}

/// Reaches 1 and bounces off it, with decreasing height.
fn bounce(t: f32, bounces: f32) -> f32 {
    return 1.0 - ease_in(1.0 - t, 2.0) * abs(cos(radians(180.0) * (bounces + 0.5) * saturate(t)));
}

/// Rises to 1 in the middle, and falls back to 0.
fn pulse(t: f32) -> f32 {
    return 4.0 * saturate(t) * (1.0 - saturate(t));
}

/// Maps `value` from the range `low` to `high` onto a `t` from 0 to 1.
fn progress(value: f32, low: f32, high: f32) -> f32 {
    return select(saturate((value - low) / (high - low)), step(low, value), low == high);
}
