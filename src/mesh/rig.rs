//! An opened mesh file: its surface, its materials, and the poses of its nodes over time.

use std::path::Path;
use std::sync::Arc;

use glam::Vec4;

use super::animation::Animation;
use super::material::Material;
use super::{Mesh, gltf, mtl, obj, skin};
use crate::source::{Vfs, lowercase_extension};

type Starts = Vec<(String, u32)>;

pub struct Rig {
    bytes: Arc<[u8]>,
    scene: Option<gltf::Scene>,
}

impl Rig {
    /// The error is a sentence that names the file.
    pub fn open(path: &Path, vfs: &Vfs) -> Result<Self, String> {
        let bytes = vfs.bytes(path)?;
        let named = |why: String| format!("cannot use {}: {why}", path.display());
        let scene = match lowercase_extension(path).as_str() {
            "obj" => None,
            "gltf" | "glb" => Some(gltf::open(&bytes, path, vfs).map_err(named)?),
            _ => return Err(named("a mesh is an .obj, .gltf or .glb file".into())),
        };
        Ok(Self { bytes, scene })
    }

    pub fn animation_names(&self) -> impl Iterator<Item = &str> + Clone {
        let animations = self
            .scene
            .iter()
            .flat_map(|scene| scene.document.animations());
        animations.filter_map(|animation| animation.name())
    }

    /// The bytes of every file that it was read from.
    pub fn buffers(&self) -> Vec<&[u8]> {
        [&self.bytes]
            .into_iter()
            .chain(self.scene.iter().flat_map(|scene| &scene.buffers))
            .map(|bytes| &bytes[..])
            .collect()
    }

    pub(super) fn faces(&self) -> Result<Vec<super::Face>, String> {
        self.scene.as_ref().map_or_else(
            || Ok(obj::read(&self.bytes)?.faces),
            |scene| scene.faces(None),
        )
    }

    /// In the order that its faces number them, and what could not be read of them. The file is at `path`.
    pub fn materials(
        &self,
        path: &Path,
        vfs: &Vfs,
    ) -> Result<(Vec<Material>, Vec<String>), String> {
        match &self.scene {
            Some(scene) => Ok((scene.materials(path, vfs), Vec::new())),
            None => Ok(mtl::materials(&obj::read(&self.bytes)?, path, vfs)),
        }
    }

    /// `None` if the file has no animation.
    pub fn skin(&self, animation: Option<&str>, loops: bool) -> Result<Option<Vec<u32>>, String> {
        let animated = self
            .scene
            .as_ref()
            .filter(|scene| scene.document.animations().len() > 0);
        animated
            .map(|scene| gltf::catching_panics(|| skin::words(scene, animation, loops)))
            .transpose()
    }

    /// As `shaders/data/mesh.wgsl` reads it, and where each node's poses start.
    pub fn words(
        &self,
        animation: Option<&str>,
        loops: bool,
    ) -> Result<(Vec<u32>, Starts), String> {
        let faces = self.faces()?;
        // A skeleton without triangles is also valid.
        let mut words = if faces.is_empty() && self.scene.is_some() {
            vec![0]
        } else {
            Mesh::new(0, faces)?.surface().to_vec()
        };
        let nodes = self
            .scene
            .as_ref()
            .map(|scene| gltf::catching_panics(|| add_poses(scene, animation, loops, &mut words)));
        Ok((words, nodes.transpose()?.unwrap_or_default()))
    }
}

fn add_poses(
    scene: &gltf::Scene,
    name: Option<&str>,
    loops: bool,
    words: &mut Vec<u32>,
) -> Result<Starts, String> {
    let (animation, nodes) = (Animation::new(scene, name, false)?, scene.nodes()?);
    let times = animation.sample_times(nodes.len());
    let header = vec![
        times.len() as u32 - 1,
        animation.duration.to_bits(),
        loops.into(),
    ];
    let mut poses = vec![header; nodes.len()];
    for time in times {
        let world = animation.world_at(time);
        for ((node, _), poses) in nodes.iter().zip(&mut poses) {
            let (scale, turn, position) = world[node.index()].to_scale_rotation_translation();
            let turn = Vec4::from(turn).normalize_or(Vec4::W);
            poses.extend(
                [
                    &position.to_array()[..],
                    &turn.to_array(),
                    &scale.to_array(),
                ]
                .concat()
                .into_iter()
                .map(f32::to_bits),
            );
        }
    }
    let place = |((node, _), poses): (&(::gltf::Node<'_>, _), Vec<u32>)| {
        let start = words.len() as u32;
        words.extend(poses);
        (
            node.name()
                .map_or_else(|| format!("node_{}", node.index()), String::from),
            start,
        )
    };
    Ok(nodes.iter().zip(poses).map(place).collect())
}
