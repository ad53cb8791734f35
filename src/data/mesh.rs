//! Meshes as data: points on the surface, at rest or posed, and the poses of animated nodes.

use std::path::PathBuf;
use std::sync::{Arc, LazyLock, OnceLock};

use super::kind::{Contents, DataFile, DataKind, Format, Member, PartKind, Parts};
use super::text::identifier;
use super::{Data, ReadOptions};
use crate::mesh::Rig;
use crate::source::hash_of;

/// The member that also reads the skin.
pub const POSED: &str = "posed";

pub static KIND: DataKind = DataKind {
    name: "Mesh",
    shader: "mesh",
    members: &[
        Member::value("area", "f32"),
        Member::function("point", ("choice", "vec3f"), "pl_a_MeshPoint"),
        Member::function(POSED, ("choice", "vec3f"), "pl_a_PosedPoint"),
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
        mesh_file: Some(MeshFile {
            key: hash_of((rig.buffers(), file.options)),
            path: file.path.into(),
            options: file.options.clone(),
            rig,
            skin: OnceLock::new(),
        }),
    })
}

pub struct MeshFile {
    /// Changes when its skin may.
    pub key: u64,
    pub path: PathBuf,
    pub options: ReadOptions,
    rig: Rig,
    skin: OnceLock<Result<Option<Arc<Data>>, String>>,
}

fn skin_data(key: u64, words: Vec<u32>) -> Arc<Data> {
    Arc::new(Data {
        key,
        kind: &KIND,
        contents: words.into(),
    })
}

impl Data {
    /// What moves a mesh, if it has an animation. It is data of its own, so that only the scenes that pose
    /// the mesh pay for it. The error is a clause.
    pub fn skin(&self) -> Result<Option<&Arc<Self>>, &str> {
        let Some(MeshFile {
            key,
            options,
            rig,
            skin,
            ..
        }) = &self.contents.mesh_file
        else {
            return Ok(None);
        };
        let skin = skin.get_or_init(|| {
            Ok(rig
                .skin(options.animation.as_deref(), options.loops)?
                .map(|words| skin_data(*key, words)))
        });
        skin.as_ref().map(Option::as_ref).map_err(String::as_str)
    }

    /// Like `skin`, but a mesh that does not move gets one without poses.
    pub fn skin_or_still(&self) -> Result<&Arc<Self>, &str> {
        static STILL: LazyLock<Arc<Data>> = LazyLock::new(|| skin_data(0, vec![0]));
        Ok(self.skin()?.unwrap_or(&STILL))
    }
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
