// What a blended renderer writes in a scene with distortion. See bend.wgsl. The renderer binds `bends`.

import bends;

struct Fragment {
    @location(0) whole: vec4f,
    @location(1) behind: vec4f,
    @location(2) front: vec4f,
}

// What is nearer than the farthest distortion at a pixel is not bent.
fn split_depth(pixel: vec2f) -> f32 {
    let beyond = textureLoad(bends, vec2i(pixel), 0).w;
    // What lies in the distortion's own plane counts as in front, despite rounding.
    return view.focus * (1.0 + beyond + 0.004 * abs(beyond) + 1e-4);
}

fn split_fragment(whole: vec4f, behind: vec4f, front: vec4f) -> Fragment {
    return Fragment(whole, behind, front);
}

fn fragment_at(clip: vec4f, color: vec4f) -> Fragment {
    let in_front = f32(depth_from_buffer(clip.z) < split_depth(clip.xy));
    return split_fragment(color, color * (1.0 - in_front), color * in_front);
}
