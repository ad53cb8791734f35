// Stands in for split.wgsl where nothing is bent.

struct Fragment {
    @location(0) whole: vec4f,
}

fn split_depth(pixel: vec2f) -> f32 {
    return 0.0;
}

fn split_fragment(whole: vec4f, behind: vec4f, front: vec4f) -> Fragment {
    return Fragment(whole);
}

fn fragment_at(clip: vec4f, color: vec4f) -> Fragment {
    return Fragment(color);
}
