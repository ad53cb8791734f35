// The result types of the members of data inputs.

struct pl_a_MeshPoint {
    position: vec3f,
    normal: vec3f,
    color: vec4f,
    uv: vec2f,
}

struct pl_a_PosedPoint {
    position: vec3f,
    normal: vec3f,
    color: vec4f,
    uv: vec2f,
    velocity: vec3f,
}

struct pl_a_Anchor {
    position: vec3f,
    orientation: vec4f,
    scale: vec3f,
}
