//! Meshes as data: points on the surface, and the poses of animated nodes.

use super::kind::{Contents, DataFile, DataKind, Format, Member, PartKind, Parts};
use super::text::identifier;
use crate::mesh::Rig;

pub static KIND: DataKind = DataKind {
    name: "Mesh",
    shader: "mesh",
    members: &[
        Member::value("area", "f32"),
        Member::function("point", ("choice", "vec3f"), "pl_a_MeshPoint"),
    ],
    part_kind: Some(PartKind::Node),
    formats: &[
        Format {
            extensions: &["obj"],
            keys: &[],
            read,
        },
        Format {
            extensions: &["gltf", "glb"],
            keys: &["animation", "loop"],
            read,
        },
    ],
};

fn read(file: &DataFile<'_>) -> Result<Contents, String> {
    let rig = Rig::open(file.path, file.vfs)?;
    let (words, nodes) = rig
        .words(file.options.animation.as_deref(), file.options.loops)
        .map_err(|why| file.error(why))?;
    Ok(Contents {
        members_error: (words[0] == 0).then_some("it has no triangles"),
        words: words.into(),
        parts: node_parts(nodes),
        warnings: Vec::new(),
    })
}

fn node_parts(nodes: Vec<(String, u32)>) -> Parts {
    let mut parts = Parts::new();
    for (name, start) in nodes {
        let name = identifier(&name);
        let clash = Err(format!("two nodes are called `{name}`"));
        parts
            .entry(name)
            .and_modify(|place| *place = clash)
            .or_insert(Ok(vec![start]));
    }
    parts
}
