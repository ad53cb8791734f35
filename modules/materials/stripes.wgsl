//! Paints bands across a strand, which can slant, move and shine.

/// Of the stripes.
@range(0.0, 1.0) @unit("colour") var<input> color: vec4f = vec4f(1.0);
/// How many there are over the whole length.
@range(0.0, 100.0) @unit("count") var<input> count: f32 = 8.0;
/// How much of the length they cover.
@range(0.0, 1.0) @unit("share") var<input> cover: f32 = 0.5;
/// How many stripes further each is after going once across or around.
@range(-4, 4) @unit("count") var<input> slant: i32 = 0;
/// The stripes that pass a point in a second, toward the tip.
@range(-10.0, 10.0) @unit("1/s") var<input> speed: f32 = 0.0;
/// The light that they give off, as a multiple of their colour.
@range(0.0, 20.0) @unit("factor") var<input> glow: f32 = 0.0;

fn main() {
    let phase = count * Surface.uv.x + f32(slant) * Surface.uv.y - speed * Engine.time;
    let from_middle = abs(2.0 * fract(phase) - 1.0);
    let inside = color.a * saturate((cover - from_middle) / max(2.0 * fwidth(count * Surface.uv.x), 0.05) + 0.5);
    Surface.color = vec4f(mix(Surface.color.rgb, color.rgb, inside), Surface.color.a);
    Surface.emission += color.rgb * glow * inside;
}
