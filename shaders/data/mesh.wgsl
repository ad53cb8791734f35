// A mesh in `assets`: the triangle count, the cumulative area at each triangle, then the vertices.

import asset_words;
import results;
import skin;

fn mesh_area(start: u32) -> f32 {
    return bitcast<f32>(assets[start + assets[start]]);
}

// A vertex's position, normal, colour and texture coordinates, as matrix columns so that they can
// be interpolated together.
fn corner_at(at: u32) -> mat4x4f {
    let color = vec4f(unpack2x16unorm(assets[at + 8u]), unpack2x16unorm(assets[at + 9u]));
    return mat4x4f(vec4f(data_vector(at), 0.0), vec4f(data_vector(at + 3u), 0.0), color, vec4f(data_float(at + 6u), data_float(at + 7u), 0.0, 0.0));
}

fn chosen_triangle(start: u32, choice: vec3f) -> u32 {
    // Positive floats sort in the same order as their bit patterns.
    return first_above(start + 1u, assets[start], bitcast<u32>(abs(choice.x) * mesh_area(start)));
}

fn chosen_weights(choice: vec3f) -> vec3f {
    // The half of the square that lies outside the triangle is folded back in.
    let folded = select(choice.yz, 1.0 - choice.yz, choice.y + choice.z > 1.0);
    return vec3f(1.0 - folded.x - folded.y, folded);
}

fn triangle_point(start: u32, triangle: u32, weights: vec3f) -> pl_a_MeshPoint {
    let at = start + 1u + assets[start] + 30u * triangle;
    let point = corner_at(at) * weights.x + corner_at(at + 10u) * weights.y + corner_at(at + 20u) * weights.z;
    return pl_a_MeshPoint(point[0].xyz, point[1].xyz * inverseSqrt(max(dot(point[1], point[1]), 1e-30)), point[2], point[3].xy);
}

// Maps three uniform random numbers in 0..1 to a point distributed uniformly over the surface.
fn mesh_point(start: u32, choice: vec3f) -> pl_a_MeshPoint {
    return triangle_point(start, chosen_triangle(start, choice), chosen_weights(choice));
}

// The same point, in the present pose.
fn mesh_posed(start: u32, skin: u32, choice: vec3f) -> pl_a_PosedPoint {
    let triangle = chosen_triangle(start, choice);
    let weights = chosen_weights(choice);
    let rest = triangle_point(start, triangle, weights);
    let intervals = f32(assets[skin + SKIN_INTERVALS]);
    if intervals == 0.0 {
        return pl_a_PosedPoint(rest.position, rest.normal, rest.color, rest.uv, vec3f());
    }
    // The pose is interpolated between the nearest one and a neighbour. The velocity is interpolated
    // between the differences to both neighbours, so that it has no steps.
    let time = skin_clock(skin);
    let index = pose_index(skin, time);
    let nearest = round(index);
    let past = index - nearest;
    let indices = clamp(nearest + vec3f(-1.0, 0.0, 1.0), vec3f(), vec3f(intervals));
    let shares = vec3f(max(-past, 0.0), 1.0 - abs(past), max(past, 0.0));
    let onward = select(select(0.5 + past, 0.0, nearest == intervals), 1.0, nearest == 0.0);
    let slopes = vec3f(onward - 1.0, 1.0 - 2.0 * onward, onward);
    var posed = mat2x3f();
    var change = vec3f();
    for (var term = 0u; term < 9u; term++) {
        let corner = vertex_in_pose(skin, assets[skin + SKIN_CORNERS + 3u * triangle + term % 3u], indices[term / 3u]) * weights[term % 3u];
        posed += corner * shares[term / 3u];
        change += corner[0] * slopes[term / 3u];
    }
    let duration = data_float(skin + SKIN_DURATION);
    let velocity = select(vec3f(), change * intervals / max(duration, 1e-6), time < duration);
    return pl_a_PosedPoint(posed[0], posed[1] * inverseSqrt(max(dot(posed[1], posed[1]), 1e-30)), rest.color, rest.uv, velocity);
}

// A node's animation is stored as the number of intervals between poses, the duration, a loop flag,
// then each pose's position, rotation and scale.
fn mesh_node(start: u32, node: u32) -> pl_a_Anchor {
    let steps = f32(assets[start + node]);
    let duration = data_float(start + node + 1u);
    let place = saturate(data_time(duration, assets[start + node + 2u] != 0u) / max(duration, 1e-6)) * steps;
    let step = min(floor(place), steps - 1.0);
    let at = start + node + 3u + 10u * u32(step);
    let earlier = vec4f(data_vector(at + 3u), data_float(at + 6u));
    let later = vec4f(data_vector(at + 13u), data_float(at + 16u));
    let orientation = normalize(mix(earlier, select(later, -later, dot(earlier, later) < 0.0), place - step));
    return pl_a_Anchor(mix(data_vector(at), data_vector(at + 10u), place - step), orientation, mix(data_vector(at + 7u), data_vector(at + 17u), place - step));
}
