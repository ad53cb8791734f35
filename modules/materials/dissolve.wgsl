//! Dissolves a surface into holes with glowing edges. Give `amount` a curve to dissolve a particle over its lifetime.

import noise;

/// The surface is intact at 0, and fully dissolved at 1.
@range(0.0, 1.0) @unit("share") var<input> amount: f32 = 0.5;
/// The approximate number of holes across the range of the texture coordinates.
@range(0.0, 40.0) @unit("count") var<input> frequency: f32 = 5.0;
/// The colour of the glowing edge.
@range(0.0, 1.0) @unit("colour") var<input> color: vec4f = vec4f(1.0, 0.25, 0.03, 1.0);
/// The brightness of the glowing edge.
@range(0.0, 20.0) @unit("factor") var<input> intensity: f32 = 6.0;

const EDGE = 0.08;

fn main() {
    let height = saturate(0.5 + 0.7 * noise::value(vec3f(frequency * Surface.uv, 50.0 * particle_random(0x64697373u))));
    let left = height - mix(-EDGE, 1.01, amount);
    Surface.emission += color.rgb * intensity * saturate(1.0 - left / EDGE);
    Surface.color.a *= step(0.0, left);
}
