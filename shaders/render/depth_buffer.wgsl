// Finds the opaque surface at a pixel from the depth buffer alone. The shader that imports it binds `depths`.

import view;

// In metres. Where nothing was drawn, it is very large.
fn scene_depth(pixel: vec2f, sample: u32) -> f32 {
    let texel = min(vec2u(max(pixel, vec2f())), textureDimensions(depths) - 1u);
    return depth_from_buffer(textureLoad(depths, texel, sample));
}

// The least and the greatest among a pixel's samples.
fn scene_depths(pixel: vec2f) -> vec2f {
    var range = vec2f(scene_depth(pixel, 0u));
    for (var sample = 1u; sample < SAMPLES; sample++) {
        let depth = scene_depth(pixel, sample);
        range = vec2f(min(range.x, depth), max(range.y, depth));
    }
    return range;
}

struct OpaquePoint {
    position: vec3f,
    normal: vec3f,
    // False where nothing was drawn.
    exists: bool,
    is_ground: bool,
}

fn point_at(pixel: vec2f, sample: u32) -> vec3f {
    return ray_origin(pixel) + ray_through(pixel) * min(scene_depth(pixel, sample), 1e9);
}

// The step to a neighbouring pixel's point. Of the two sides, the longer one may cross an edge.
fn step_along(pixel: vec2f, axis: vec2f, sample: u32, here: vec3f) -> vec3f {
    let back = here - point_at(pixel - axis, sample);
    let ahead = point_at(pixel + axis, sample) - here;
    let at = dot(pixel, axis);
    let is_back = at > dot(view.size, axis) - 1.0 || (at > 1.0 && dot(back, back) < dot(ahead, ahead));
    return select(ahead, back, is_back);
}

// `pixel` is a pixel's centre.
fn opaque_point(pixel: vec2f, sample: u32, has_ground: bool) -> OpaquePoint {
    let depth = scene_depth(pixel, sample);
    let ray = ray_through(pixel);
    let to_ground = (view.scenery.ground_height - ray_origin(pixel).y) / ray.y;
    if has_ground && abs(depth * GROUND_BIAS - to_ground) < 1e-4 * to_ground {
        return OpaquePoint(ray_origin(pixel) + ray * to_ground, vec3f(0.0, 1.0, 0.0), true, true);
    }
    let here = point_at(pixel, sample);
    let facing = cross(step_along(pixel, vec2f(0.0, 1.0), sample, here), step_along(pixel, vec2f(1.0, 0.0), sample, here));
    let far_plane = depth_from_buffer(f32(!IS_DEPTH_REVERSED));
    return OpaquePoint(here, facing * inverseSqrt(max(dot(facing, facing), 1e-36)), depth < min(far_plane, 1e9), false);
}
