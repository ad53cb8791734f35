// A mesh vertex is ten words: position, normal and texture coordinates as floats, then colour at 16
// bits per channel. The importing shader must define `mesh_word`.

struct MeshVertex {
    position: vec3f,
    normal: vec3f,
    uv: vec2f,
    color: vec4f,
}

const VERTEX_WORDS = 10u;

fn mesh_vector(at: u32) -> vec3f {
    return bitcast<vec3f>(vec3u(mesh_word(at), mesh_word(at + 1u), mesh_word(at + 2u)));
}

fn mesh_vertex(at: u32) -> MeshVertex {
    let uv = bitcast<vec2f>(vec2u(mesh_word(at + 6u), mesh_word(at + 7u)));
    let color = vec4f(unpack2x16unorm(mesh_word(at + 8u)), unpack2x16unorm(mesh_word(at + 9u)));
    return MeshVertex(mesh_vector(at), mesh_vector(at + 3u), uv, color);
}
