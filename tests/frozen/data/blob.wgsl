fn sdf(p: vec3f) -> f32 {
    return length(p) - 0.35;
}
