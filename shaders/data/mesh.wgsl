// A mesh in `assets`: the triangle count, the cumulative area at each triangle, then the vertices.

import asset_words;
import results;

fn mesh_area(start: u32) -> f32 {
    return bitcast<f32>(assets[start + assets[start]]);
}

// A vertex's position, normal, colour and texture coordinates, as matrix columns so that they can
// be interpolated together.
fn corner_at(at: u32) -> mat4x4f {
    let color = vec4f(unpack2x16unorm(assets[at + 8u]), unpack2x16unorm(assets[at + 9u]));
    return mat4x4f(vec4f(data_vector(at), 0.0), vec4f(data_vector(at + 3u), 0.0), color, vec4f(data_float(at + 6u), data_float(at + 7u), 0.0, 0.0));
}

// Maps three uniform random numbers in 0..1 to a point distributed uniformly over the surface.
fn mesh_point(start: u32, choice: vec3f) -> pl_a_MeshPoint {
    // Positive floats sort in the same order as their bit patterns.
    let triangle = first_above(start + 1u, assets[start], bitcast<u32>(abs(choice.x) * mesh_area(start)));
    // The half of the square that lies outside the triangle is folded back in.
    let folded = select(choice.yz, 1.0 - choice.yz, choice.y + choice.z > 1.0);
    let weights = vec3f(1.0 - folded.x - folded.y, folded);
    let at = start + 1u + assets[start] + 30u * triangle;
    let point = corner_at(at) * weights.x + corner_at(at + 10u) * weights.y + corner_at(at + 20u) * weights.z;
    return pl_a_MeshPoint(point[0].xyz, point[1].xyz * inverseSqrt(max(dot(point[1], point[1]), 1e-30)), point[2], point[3].xy);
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
