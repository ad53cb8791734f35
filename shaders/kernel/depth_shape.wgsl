// A host's depth buffer as a collider. sim/capture_depth.wgsl copies it to `shared_data`.

import shapes;

// The words before the depths: the matrices from the world to clip space and back, the number of
// samples on both axes, the clip position of the first and the distance between two, the thickness
// of a surface, and the depth at which there is none.
const TO_CLIP = 0u;
const FROM_CLIP = 16u;
const SAMPLES = 32u;
const SAMPLE_GRID = 36u;
const DEPTHS = 40u;

fn shared_vec4(at: u32) -> vec4f {
    return bitcast<vec4f>(vec4u(shared_data[at], shared_data[at + 1u], shared_data[at + 2u], shared_data[at + 3u]));
}

fn shared_matrix(at: u32) -> mat4x4f {
    return mat4x4f(shared_vec4(at), shared_vec4(at + 4u), shared_vec4(at + 8u), shared_vec4(at + 12u));
}

fn unprojected(start: u32, place: vec2f, depth: f32) -> vec3f {
    let grid = shared_vec4(start + SAMPLE_GRID);
    let point = shared_matrix(start + FROM_CLIP) * vec4f(grid.xy + place * grid.zw, depth, 1.0);
    return point.xyz / point.w;
}

fn sampled_depth(start: u32, place: vec2f) -> f32 {
    let sides = shared_vec4(start + SAMPLES).xy;
    let inside = vec2u(clamp(place, vec2f(), sides - 1.0));
    return bitcast<f32>(shared_data[start + DEPTHS + inside.y * u32(sides.x) + inside.x]);
}

// The surface's direction along one axis of the screen. Of the two neighbours, the one at the closer
// depth is on the same surface, even at a silhouette.
fn depth_tangent(start: u32, place: vec2f, depth: f32, axis: vec2f) -> vec3f {
    let rises = vec2f(sampled_depth(start, place + axis) - depth, depth - sampled_depth(start, place - axis));
    let rise = select(rises.y, rises.x, abs(rises.x) < abs(rises.y));
    return unprojected(start, place + axis, depth + rise) - unprojected(start, place, depth);
}

fn closer_in_depth(best: Nearest, start: u32, p: vec3f) -> Nearest {
    let samples = shared_vec4(start + SAMPLES);
    let grid = shared_vec4(start + SAMPLE_GRID);
    let clip = shared_matrix(start + TO_CLIP) * vec4f(p, 1.0);
    let place = round((clip.xy / clip.w - grid.xy) / grid.zw);
    if !(clip.w > 0.0 && all(place >= vec2f()) && all(place < samples.xy)) {
        return best;
    }
    let depth = sampled_depth(start, place);
    if depth == samples.w {
        return best;
    }
    let point = unprojected(start, place, depth);
    let toward_eye = direction_or(unprojected(start, place, 1.0 - samples.w) - point, UP);
    let across_surface = cross(depth_tangent(start, place, depth, vec2f(1.0, 0.0)), depth_tangent(start, place, depth, vec2f(0.0, 1.0)));
    let normal = faceForward(direction_or(across_surface, toward_eye), -toward_eye, across_surface);
    let gap = dot(p - point, normal);
    // Nothing is known of what is behind a surface, so past its thickness that counts as free.
    let is_behind = dot(point - p, toward_eye) * max(dot(normal, toward_eye), 0.25) > samples.z;
    let wins = gap < best.surface.w && !is_behind && !is_non_finite(gap);
    return Nearest(select(best.surface, vec4f(normal, gap), wins), select(best.collider, MISSING, wins));
}
