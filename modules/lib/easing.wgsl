//! Curves that run from 0 to 1 as `t` does. Outside that range they stay level.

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

/// Half a wave of a cosine.
fn sine(t: f32) -> f32 {
    return 0.5 - 0.5 * cos(radians(180.0) * saturate(t));
}

/// Overshoots by a tenth, and comes back.
fn back(t: f32) -> f32 {
    let left = 1.0 - saturate(t);
    return 1.0 + left * left * (1.7 - 2.7 * left);
}

/// Swings about the end, less and less.
fn elastic(t: f32, swings: f32) -> f32 {
    return 1.0 - ease_in(1.0 - t, 3.0) * cos(radians(360.0) * swings * saturate(t));
}

/// Hits the end and bounces off it, less and less.
fn bounce(t: f32, bounces: f32) -> f32 {
    return 1.0 - ease_in(1.0 - t, 2.0) * abs(cos(radians(180.0) * (bounces + 0.5) * saturate(t)));
}

/// Rises to 1 in the middle, and falls back to 0.
fn pulse(t: f32) -> f32 {
    return 4.0 * saturate(t) * (1.0 - saturate(t));
}

/// Where `value` lies from `low` to `high`, as a `t`.
fn progress(value: f32, low: f32, high: f32) -> f32 {
    return select(saturate((value - low) / (high - low)), step(low, value), low == high);
}
