// A mesh in `fields`: its number of triangles, the area up to and including each, and then its corners.

fn mesh_area(start: u32) -> f32 {
    return bitcast<f32>(fields[start + fields[start]]);
}

// Its position, normal, colour and texture coordinates, as columns that can be blended all at once.
fn corner_at(at: u32) -> mat4x4f {
    let floats = array(fields[at], fields[at + 1u], fields[at + 2u], fields[at + 3u], fields[at + 4u], fields[at + 5u], fields[at + 6u], fields[at + 7u]);
    let position = bitcast<vec4f>(vec4u(floats[0], floats[1], floats[2], 0u));
    let normal = bitcast<vec4f>(vec4u(floats[3], floats[4], floats[5], 0u));
    let uv = bitcast<vec4f>(vec4u(floats[6], floats[7], 0u, 0u));
    return mat4x4f(position, normal, vec4f(unpack2x16unorm(fields[at + 8u]), unpack2x16unorm(fields[at + 9u])), uv);
}

// Three even numbers from 0 to 1 give points that are spread evenly by area.
fn mesh_point(start: u32, choice: vec3f) -> pl_a_MeshPoint {
    let area = choice.x * mesh_area(start);
    var triangle = 0u;
    var last = fields[start] - 1u;
    while triangle < last {
        let middle = (triangle + last) / 2u;
        let is_later = bitcast<f32>(fields[start + 1u + middle]) <= area;
        triangle = select(triangle, middle + 1u, is_later);
        last = select(middle, last, is_later);
    }
    // The half of the square that lies outside the triangle is folded back in.
    let folded = select(choice.yz, 1.0 - choice.yz, choice.y + choice.z > 1.0);
    let weights = vec3f(1.0 - folded.x - folded.y, folded);
    let at = start + 1u + fields[start] + 30u * triangle;
    let point = corner_at(at) * weights.x + corner_at(at + 10u) * weights.y + corner_at(at + 20u) * weights.z;
    return pl_a_MeshPoint(point[0].xyz, point[1].xyz * inverseSqrt(max(dot(point[1], point[1]), 1e-30)), point[2], point[3].xy);
}
