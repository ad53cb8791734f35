//! glTF, as text or binary: the triangles of the default scene in its rest pose, and what moves them.

mod accessors;
mod binding;
mod json;
mod materials;
mod primitive;

use std::path::Path;
use std::sync::Arc;

use glam::{Mat4, Quat, Vec3, Vec4};
use serde_json::Value;

use super::skin::Binding;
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
        gltf::buffer::Source::Uri(uri) => read_uri(uri, path, vfs),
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

/// A file beside `path`, or the data in the URI itself.
fn read_uri(uri: &str, path: &Path, vfs: &Vfs) -> Result<Arc<[u8]>, String> {
    if uri.starts_with("data:") {
        let data = gltf::buffer::Data::from_source(gltf::buffer::Source::Uri(uri), None);
        return Ok(data.map_err(invalid)?.0.into());
    }
    let name = urlencoding::decode(uri).map_err(|error| error.to_string())?;
    vfs.bytes(&vfs.normalize(&path.with_file_name(&*name)))
}

/// The gltf crate trusts some of a file's indices and sizes, and panics when they are wrong.
pub fn catching_panics<T>(read: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(read))
        .unwrap_or_else(|_| Err("it is not valid glTF".into()))
}

/// A node, and the index of its parent in the same list.
pub type Listed<'a> = (gltf::Node<'a>, Option<usize>);

/// A mesh as one node shows it.
struct Placed<'a> {
    mesh: gltf::Mesh<'a>,
    /// `None` in a file without a scene.
    node: Option<usize>,
    morph_weights: &'a [f32],
    /// Each joint's node, and its inverse bind matrix.
    joints: Vec<(usize, Mat4)>,
    /// In the node's space.
    instances: Vec<Mat4>,
}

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

    /// Also those outside its scene, where a skin's joints may be.
    pub fn all_nodes(&self) -> Result<Vec<Listed<'_>>, String> {
        let mut is_root = vec![true; self.document.nodes().len()];
        self.document
            .nodes()
            .flat_map(|node| node.children())
            .for_each(|child| is_root[child.index()] = false);
        self.descendants(self.document.nodes().filter(|node| is_root[node.index()]))
    }

    /// Each node's transform to the world.
    pub fn world_transforms(&self) -> Result<Vec<Mat4>, String> {
        let (nodes, mut world) = (
            self.all_nodes()?,
            vec![Mat4::IDENTITY; self.document.nodes().len()],
        );
        for (node, parent) in &nodes {
            let parent = parent.map_or(Mat4::IDENTITY, |parent| world[nodes[parent].0.index()]);
            world[node.index()] = parent * Mat4::from_cols_array_2d(&node.transform().matrix());
        }
        Ok(world)
    }

    /// With a `binding`, it also learns what moves each vertex.
    pub(super) fn faces(&self, mut binding: Option<&mut Binding>) -> Result<Vec<Face>, String> {
        catching_panics(|| {
            let (mut faces, world) = (Vec::new(), self.world_transforms()?);
            for placed in self.placed_meshes()? {
                self.add_mesh(&placed, &world, &mut faces, binding.as_deref_mut())?;
            }
            Ok(faces)
        })
    }

    fn placed_meshes(&self) -> Result<Vec<Placed<'_>>, String> {
        let loose = self
            .document
            .meshes()
            .filter(|_| self.document.scenes().next().is_none());
        let mut placed = Vec::from_iter(loose.map(|mesh| Placed {
            node: None,
            morph_weights: mesh.weights().unwrap_or_default(),
            joints: Vec::new(),
            instances: vec![Mat4::IDENTITY],
            mesh,
        }));
        let mut is_hidden = Vec::new();
        for (node, parent) in self.nodes()? {
            let extensions = &self.json["nodes"][node.index()]["extensions"];
            let hides = extensions["KHR_node_visibility"]["visible"] == false;
            let hides = hides || parent.is_some_and(|parent| is_hidden[parent]);
            is_hidden.push(hides);
            if let Some(mesh) = node.mesh().filter(|_| !hides) {
                placed.push(Placed {
                    node: Some(node.index()),
                    morph_weights: node.weights().or(mesh.weights()).unwrap_or_default(),
                    joints: node
                        .skin()
                        .map_or(Ok(Vec::new()), |skin| self.joints(&skin))?,
                    instances: self
                        .instances(&extensions["EXT_mesh_gpu_instancing"]["attributes"])?,
                    mesh,
                });
            }
        }
        Ok(placed)
    }

    fn joints(&self, skin: &gltf::Skin<'_>) -> Result<Vec<(usize, Mat4)>, String> {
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
            .map(|joint| (joint.index(), inverse()))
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
