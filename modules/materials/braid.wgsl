//! Makes a tube look like a rope of twisted strands.

/// The number of strands around the tube.
@range(1, 12) @unit("count") var<input> strands: u32 = 3u;
/// How many times each strand winds around the tube, over its whole length.
@range(-100.0, 100.0) @unit("count") var<input> turns: f32 = 12.0;
/// How round the strands are, and how dark the grooves between them.
@range(0.0, 1.0) @unit("share") var<input> depth: f32 = 0.8;

fn main() {
    // From -1 in one groove to 1 in the next.
    let across = 2.0 * fract(f32(strands) * (Surface.uv.y + turns * Surface.uv.x)) - 1.0;
    let around = cross(Surface.tangent, Surface.normal);
    Surface.normal += depth * across * normalize(around + sign(turns) * Surface.tangent);
    let groove = across * across * across * across;
    Surface.color = vec4f(Surface.color.rgb * (1.0 - depth * groove), Surface.color.a);
}
