// The collider that is being drawn.

import light;
import mesh_vertex;
import non_uniform;
import poses;
import view;

// One pipeline draws any collider of any scene.
const COLLIDERS = 64;

struct ColliderStyle {
    color: vec3f,
    // Its index in `scene.colliders`.
    index: u32,
    shape: u32,
    roughness: f32,
    metallic: f32,
    glow: f32,
}

@group(1) @binding(0) var<uniform> collider_style: ColliderStyle;
@group(1) @binding(1) var<uniform> scene: Scene;
@group(1) @binding(2) var<storage> vertices: array<u32>;

fn mesh_word(at: u32) -> u32 {
    return vertices[at];
}

fn own_pose() -> Pose {
    return scene.colliders[collider_style.index].now;
}

fn shade_collider(tint: f32, position: vec3f, normal: vec3f) -> vec3f {
    var surface = plain_surface(collider_style.color * tint, position, normal, collider_style.roughness);
    surface.metallic = collider_style.metallic;
    surface.emission = collider_style.color * collider_style.glow;
    return min(lit(surface, sun_visibility(position, normal), 0.0), vec3f(MAX_RADIANCE));
}
