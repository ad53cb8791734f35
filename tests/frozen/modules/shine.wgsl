//! A material.

var<input> gain: f32 = 1.0;

fn main() {
    Surface.emission += gain * Surface.color.rgb * Surface.uv.x;
}
