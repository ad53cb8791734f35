// Draws a WGSL collider by sphere tracing its distance function. The generated code supplies
// `user_distance` and `load_values`.

import collider;
import loop_budget;

const MAX_STEPS = 96;

struct FragmentOutput {
    @location(0) color: vec4f,
    @builtin(frag_depth) depth: f32,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return fullscreen_vertex(index);
}

// About the size of a pixel, so far along a ray.
fn pixel_after(travelled: f32) -> f32 {
    return select(travelled, 1.0, is_orthographic()) * view.pixel;
}

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> FragmentOutput {
    load_values();
    let pose = own_pose();
    let ray = normalize(ray_through(pixel.xy));
    let origin = ray_origin(pixel.xy);
    var travelled = 0.0;
    var free = 1e9;
    for (var taken = 0; taken < MAX_STEPS && free > pixel_after(travelled) && travelled < 4.0 * view.focus; taken++) {
        free = user_distance(to_local(pose, origin + ray * travelled));
        travelled += 0.9 * free;
    }
    if !(free <= 4.0 * pixel_after(travelled) && travelled > 0.0) {
        discard;
    }
    let position = origin + ray * travelled;
    let p = to_local(pose, position);
    let nudge = vec2f(pixel_after(travelled), 0.0);
    let slope = vec3f(user_distance(p + nudge.xyy), user_distance(p + nudge.yxy), user_distance(p + nudge.yyx)) - user_distance(p);
    let clip = to_clip(position);
    return FragmentOutput(vec4f(shade_collider(1.0, position, rotate(pose.rotation, direction_or(slope, UP))), 1.0) * view.shows_colliders, clip.z / clip.w);
}
