// The collider that is being drawn.
// Uses draw/view, draw/light, poses, corners, draw/branch.

struct Look {
    color: vec3f,
    // Its place in `scene.colliders`.
    index: u32,
    shape: u32,
    roughness: f32,
    metallic: f32,
    glow: f32,
}

@group(1) @binding(0) var<uniform> look: Look;
@group(1) @binding(1) var<uniform> scene: Scene;
@group(1) @binding(2) var<storage> corners: array<u32>;

fn mesh_word(at: u32) -> u32 {
    return corners[at];
}

fn own_pose() -> Pose {
    return scene.colliders[look.index].now;
}

fn painted(tint: f32, position: vec3f, normal: vec3f) -> vec3f {
    var surface = plain_surface(look.color * tint, position, normal, look.roughness);
    surface.metallic = look.metallic;
    surface.emission = look.color * look.glow;
    return min(lit(surface, sun_share(position, normal), 0.0), vec3f(BRIGHTEST));
}
