// A mesh in `fields`: its number of triangles, the area up to and including each, and then each corner's position and normal.

fn mesh_area(start: u32) -> f32 {
    return bitcast<f32>(fields[start + fields[start]]);
}

fn mesh_vector(at: u32) -> vec3f {
    return bitcast<vec3f>(vec3u(fields[at], fields[at + 1u], fields[at + 2u]));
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
    let at = start + 1u + fields[start] + 18u * triangle;
    let position = mat3x3f(mesh_vector(at), mesh_vector(at + 6u), mesh_vector(at + 12u)) * weights;
    let normal = mat3x3f(mesh_vector(at + 3u), mesh_vector(at + 9u), mesh_vector(at + 15u)) * weights;
    return pl_a_MeshPoint(position, normal * inverseSqrt(max(dot(normal, normal), 1e-30)));
}
