//! A library.

fn half(whole: f32) -> f32 {
    return 0.5 * whole;
}
