//! For a `distortion`: ripples that rise, as in the air over a fire.

import noise;

/// The approximate number of ripples in a metre.
@range(0.0, 40.0) @unit("1/m") var<input> frequency: f32 = 8.0;
/// How fast the ripples rise.
@range(0.0, 5.0) @unit("m/s") var<input> speed: f32 = 1.0;

fn main() {
    // A distortion shifts the picture by the part of its normal that lies across the sprite.
    let ripples = noise::vector(frequency * (Surface.position - vec3f(0.0, speed * noise::clock(), 0.0)));
    Surface.normal = Surface.view + 1.5 * ripples;
}
