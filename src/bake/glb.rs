//! A binary glTF file with one mesh.

use glam::{Vec2, Vec3};
use serde_json::json;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    pub uv: Vec2,
    /// The centre of its texel in the first frame.
    pub texel: Vec2,
    pub color: [f32; 4],
}

const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;

pub fn bytes(name: &str, vertices: &[Vertex], indices: &[u32]) -> Result<Vec<u8>, String> {
    use std::mem::offset_of;
    let attribute = |offset: usize, ty: &str| json!({"bufferView": 0, "byteOffset": offset, "componentType": FLOAT, "type": ty, "count": vertices.len()});
    let mut position = attribute(offset_of!(Vertex, position), "VEC3");
    for (key, pick) in [
        ("min", Vec3::min as fn(Vec3, Vec3) -> Vec3),
        ("max", Vec3::max),
    ] {
        position[key] = json!(
            vertices
                .iter()
                .map(|vertex| vertex.position)
                .reduce(pick)
                .unwrap_or_default()
                .to_array()
        );
    }
    let parts: [&[u8]; 2] = [
        bytemuck::cast_slice(vertices),
        bytemuck::cast_slice(indices),
    ];
    let document = json!({
        "asset": {"version": "2.0", "generator": "Plunge"},
        "scene": 0, "scenes": [{"nodes": [0]}], "nodes": [{"name": name, "mesh": 0}],
        "meshes": [{"name": name, "primitives": [{"attributes": {"POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2, "TEXCOORD_1": 3, "COLOR_0": 4}, "indices": 5}]}],
        "accessors": [
            position,
            attribute(offset_of!(Vertex, normal), "VEC3"),
            attribute(offset_of!(Vertex, uv), "VEC2"),
            attribute(offset_of!(Vertex, texel), "VEC2"),
            attribute(offset_of!(Vertex, color), "VEC4"),
            {"bufferView": 1, "componentType": UNSIGNED_INT, "type": "SCALAR", "count": indices.len()},
        ],
        "bufferViews": [
            {"buffer": 0, "byteLength": parts[0].len(), "byteStride": size_of::<Vertex>()},
            {"buffer": 0, "byteOffset": parts[0].len(), "byteLength": parts[1].len()},
        ],
        "buffers": [{"byteLength": parts[0].len() + parts[1].len()}],
    });
    // The writer works out the length.
    let header = gltf::binary::Header {
        magic: *b"glTF",
        version: 2,
        length: 0,
    };
    let file = gltf::Glb {
        header,
        json: document.to_string().into_bytes().into(),
        bin: Some(parts.concat().into()),
    };
    file.to_vec().map_err(|error| error.to_string())
}
