// The collider that is being drawn.
// Uses draw/view, draw/light, poses, draw/branch.

struct Look {
    color: vec3f,
    // Its place in `scene.colliders`.
    index: u32,
    shape: u32,
}

@group(1) @binding(0) var<uniform> look: Look;
@group(1) @binding(1) var<uniform> scene: Scene;
// A mesh's corners: three floats of position, and three of normal.
@group(1) @binding(2) var<storage> corners: array<f32>;

fn own_pose() -> Pose {
    return scene.colliders[look.index].now;
}
