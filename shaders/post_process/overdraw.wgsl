// Colours each pixel by the number of fragments that were drawn there. The colour map's stops are 1, 2,
// 4, 8, 16 and 32.

import fullscreen;

@fragment
fn fragment(corner: Varyings) -> @location(0) vec4f {
    let fragments = textureLoad(source, vec2i(corner.clip.xy), 0).r;
    return vec4f(ramp_at(saturate(log2(max(fragments, 1.0)) / 5.0)) * f32(fragments > 0.0), 1.0);
}
