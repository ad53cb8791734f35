//! Paints stripes across a ribbon, tube or trail. The stripes can slant, move and glow.

/// The colour of the stripes.
@range(0.0, 1.0) @unit("colour") var<input> color: vec4f = vec4f(1.0);
/// The number of stripes over the whole length.
@range(0.0, 100.0) @unit("count") var<input> count: f32 = 8.0;
/// The fraction of the length that the stripes cover.
@range(0.0, 1.0) @unit("share") var<input> cover: f32 = 0.5;
/// How far the pattern shifts, in stripes, across the width of a ribbon or once around a tube.
@range(-4, 4) @unit("count") var<input> slant: i32 = 0;
/// The number of stripes that pass a point each second, moving toward the tip.
@range(-10.0, 10.0) @unit("1/s") var<input> speed: f32 = 0.0;
/// The light that the stripes emit, as a multiple of their colour.
@range(0.0, 20.0) @unit("factor") var<input> glow: f32 = 0.0;

fn main() {
    let phase = count * Surface.uv.x + f32(slant) * Surface.uv.y - speed * Engine.wrapped_time;
    let from_middle = abs(2.0 * fract(phase) - 1.0);
    let inside = color.a * saturate((cover - from_middle) / max(2.0 * fwidth(count * Surface.uv.x), 0.05) + 0.5);
    Surface.color = vec4f(mix(Surface.color.rgb, color.rgb, inside), Surface.color.a);
    Surface.emission += color.rgb * glow * inside;
}
