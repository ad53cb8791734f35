//! glTF, as text or binary: the triangles of the default scene, in its rest pose.

mod accessors;
mod json;
mod primitive;

use std::path::Path;
use std::sync::Arc;

use glam::{Mat4, Quat, Vec3, Vec4};
use serde_json::Value;

use super::{Face, MAX_TRIANGLES};
use crate::source::Vfs;

pub struct Scene {
    pub document: gltf::Document,
    pub buffers: Vec<Arc<[u8]>>,
    /// As the file has it, for the extensions that the gltf crate does not know.
    json: Value,
}

fn invalid(error: impl std::fmt::Display) -> String {
    format!("it is not valid glTF ({error})")
}

pub fn open(bytes: &[u8], path: &Path, vfs: &Vfs) -> Result<Scene, String> {
    let (json, mut blob) = catching_panics(|| match bytes.starts_with(b"glTF") {
        true => gltf::Glb::from_slice(bytes)
            .map(|glb| (glb.json, glb.bin.map(Vec::from)))
            .map_err(invalid),
        false => Ok((bytes.into(), None)),
    })?;
    let json: Value = serde_json::from_str(&crate::source::decode(&json)?).map_err(invalid)?;
    json::check_support(&json)?;
    let document = catching_panics(|| {
        let root = serde_json::from_value(json::simplified(json.clone())).map_err(invalid)?;
        gltf::Document::from_json(root).map_err(invalid)
    })?;
    let buffers = document.buffers().map(|buffer| match buffer.source() {
        // Only the fallback of a compressed view has no data, and nothing reads that.
        gltf::buffer::Source::Bin if buffer.index() > 0 => Ok(Arc::default()),
        gltf::buffer::Source::Uri(uri) if !uri.starts_with("data:") => {
            let name = urlencoding::decode(uri).map_err(|error| error.to_string())?;
            vfs.bytes(&vfs.normalize(&path.with_file_name(&*name)))
        }
        source => Ok(
            gltf::buffer::Data::from_source_and_blob(source, None, &mut blob)
                .map_err(invalid)?
                .0
                .into(),
        ),
    });
    Ok(Scene {
        buffers: buffers.collect::<Result<_, _>>()?,
        document,
        json,
    })
}

/// The gltf crate trusts some of a file's indices and sizes, and panics when they are wrong.
pub fn catching_panics<T>(read: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(read))
        .unwrap_or_else(|_| Err("it is not valid glTF".into()))
}

/// A node, and the index of its parent in the same list.
type Listed<'a> = (gltf::Node<'a>, Option<usize>);

impl Scene {
    /// The nodes of its scene, each after its parent.
    pub fn nodes(&self) -> Result<Vec<Listed<'_>>, String> {
        let scene = self
            .document
            .default_scene()
            .or_else(|| self.document.scenes().next());
        self.descendants(scene.iter().flat_map(gltf::Scene::nodes))
    }

    fn descendants<'a>(
        &'a self,
        roots: impl Iterator<Item = gltf::Node<'a>>,
    ) -> Result<Vec<Listed<'a>>, String> {
        let mut pending: Vec<_> = roots.map(|node| (node, None)).collect();
        let mut nodes = Vec::new();
        while let Some((node, parent)) = pending.pop() {
            if nodes.len() == self.document.nodes().len() {
                return Err("its nodes do not form a tree".into());
            }
            pending.extend(node.children().map(|child| (child, Some(nodes.len()))));
            nodes.push((node, parent));
        }
        Ok(nodes)
    }

    /// Each node's transform to the world. A skin's joints need not be in the scene.
    fn world_transforms(&self) -> Result<Vec<Mat4>, String> {
        let mut is_root = vec![true; self.document.nodes().len()];
        self.document
            .nodes()
            .flat_map(|node| node.children())
            .for_each(|child| is_root[child.index()] = false);
        let nodes = self.descendants(self.document.nodes().filter(|node| is_root[node.index()]))?;
        let mut world = vec![Mat4::IDENTITY; is_root.len()];
        for (node, parent) in &nodes {
            let parent = parent.map_or(Mat4::IDENTITY, |parent| world[nodes[parent].0.index()]);
            world[node.index()] = parent * Mat4::from_cols_array_2d(&node.transform().matrix());
        }
        Ok(world)
    }

    pub fn faces(&self) -> Result<Vec<Face>, String> {
        catching_panics(|| {
            let mut faces = Vec::new();
            if self.document.scenes().next().is_none() {
                for mesh in self.document.meshes() {
                    self.add_mesh(&mesh, mesh.weights(), &[], &[Mat4::IDENTITY], &mut faces)?;
                }
            }
            let (nodes, world, mut is_hidden) =
                (self.nodes()?, self.world_transforms()?, Vec::new());
            for (node, parent) in nodes {
                let extensions = &self.json["nodes"][node.index()]["extensions"];
                let hides = extensions["KHR_node_visibility"]["visible"] == false;
                let hides = hides || parent.is_some_and(|parent| is_hidden[parent]);
                is_hidden.push(hides);
                let Some(mesh) = node.mesh().filter(|_| !hides) else {
                    continue;
                };
                let joints = node
                    .skin()
                    .map(|skin| self.joints(&skin, &world))
                    .transpose()?;
                let mut instances =
                    self.instances(&extensions["EXT_mesh_gpu_instancing"]["attributes"])?;
                instances
                    .iter_mut()
                    .for_each(|instance| *instance = world[node.index()] * *instance);
                let weights = node.weights().or(mesh.weights());
                self.add_mesh(
                    &mesh,
                    weights,
                    &joints.unwrap_or_default(),
                    &instances,
                    &mut faces,
                )?;
            }
            Ok(faces)
        })
    }

    /// The matrix of each joint, from the mesh's space to the world.
    fn joints(&self, skin: &gltf::Skin<'_>, world: &[Mat4]) -> Result<Vec<Mat4>, String> {
        let reader = skin.reader(|buffer| self.buffers.get(buffer.index()).map(|bytes| &bytes[..]));
        let mut inverses = reader.read_inverse_bind_matrices();
        if inverses.is_none() && skin.inverse_bind_matrices().is_some() {
            return Err(accessors::SHORT.into());
        }
        let mut inverse = || {
            inverses
                .as_mut()
                .and_then(Iterator::next)
                .map_or(Mat4::IDENTITY, |m| Mat4::from_cols_array_2d(&m))
        };
        Ok(skin
            .joints()
            .map(|joint| world[joint.index()] * inverse())
            .collect())
    }

    /// The transforms of a node's instances. A node without any is one instance.
    fn instances(&self, attributes: &Value) -> Result<Vec<Mat4>, String> {
        let read = |name: &str| {
            let accessor = |index: u64| {
                self.document
                    .accessors()
                    .nth(index as usize)
                    .ok_or(invalid("an instance has no data"))
            };
            attributes[name]
                .as_u64()
                .map_or(Ok(Vec::new()), |index| self.vectors(&accessor(index)?))
        };
        let (positions, rotations, scales) =
            (read("TRANSLATION")?, read("ROTATION")?, read("SCALE")?);
        let count = positions
            .len()
            .max(rotations.len())
            .max(scales.len())
            .max(1);
        let instance = |index: usize| {
            Mat4::from_scale_rotation_translation(
                scales
                    .get(index)
                    .map_or(Vec3::ONE, |scale| scale.truncate()),
                rotations.get(index).map_or(Quat::IDENTITY, |turn| {
                    Quat::from_vec4(turn.normalize_or(Vec4::W))
                }),
                positions
                    .get(index)
                    .map_or(Vec3::ZERO, |position| position.truncate()),
            )
        };
        Ok((0..count).map(instance).collect())
    }
}

fn too_many_triangles() -> String {
    format!("it has more triangles than the limit of {MAX_TRIANGLES}")
}
