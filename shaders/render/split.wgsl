// Where distortion lies, blended renderers are drawn in two passes: what is behind it, and after the
// bending, what is in front. The shader that imports this binds `bends`.
//
// Each distortion adds to a texel of `bends`: its shift in pixels, a weight, and the weight times its
// depth. The depth counts from the camera's target, where the texture is most precise.

import view;

// From this weight on, a pixel is always split.
const FULL_WEIGHT = 0.25;

fn bend_texel(shift: vec2f, weight: f32, depth: f32) -> vec4f {
    return vec4f(shift, weight, weight * clamp(depth / view.focus - 1.0, -2.0, 256.0));
}

fn bend_at(pixel: vec2f) -> vec4f {
    return textureLoad(bends, vec2i(pixel), 0);
}

fn depth_of_bend(bend: vec4f) -> f32 {
    let beyond = bend.w / max(bend.z, 1e-4);
    // What lies in the distortion's own plane counts as in front, despite rounding.
    return view.focus * (1.0 + beyond + 0.004 * abs(beyond) + 1e-4);
}

// The depth from which fragments belong to the first pass. Its edge is dithered, since the split can
// change the order of two renderers.
fn split_depth(pixel: vec2f) -> f32 {
    let bend = bend_at(pixel);
    return select(-1e20, depth_of_bend(bend), bend.z > FULL_WEIGHT * pixel_noise(pixel));
}

fn is_in_this_pass(clip: vec4f) -> bool {
    return (depth_from_buffer(clip.z) < split_depth(clip.xy)) == (view.is_front != 0.0);
}
