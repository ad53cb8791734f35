//! A mesh as a renderer draws it: in parts, each with one of its file's materials.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use glam::Vec3;

use super::{Bitmap, Data};
use crate::mesh::{Image, Material, Mesh, PackedVertex, Rig, Sampling, indexed, skin};
use crate::source::{Memo, Vfs, hash_of};

pub struct Model {
    /// The length that a renderer's `size` stands for.
    pub unit: f32,
    /// Around all poses.
    pub bounds: [Vec3; 2],
    pub parts: Vec<Arc<ModelPart>>,
    /// If it is animated. The first word of each vertex is then its offset in here.
    pub skin: Option<Arc<Data>>,
    /// Why an image is left out, and why an MTL file is. Each is a sentence.
    pub unread_images: Vec<String>,
    pub unread_libraries: Vec<String>,
}

impl std::fmt::Debug for Model {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "Model({:x?})",
            Vec::from_iter(self.parts.iter().map(|part| part.key))
        )
    }
}

/// The fields after the triangles are those of a `Material`.
pub struct ModelPart {
    /// A hash of its triangles.
    pub key: u64,
    pub vertices: Vec<PackedVertex>,
    pub indices: Vec<u32>,
    pub bitmaps: [Option<Arc<Bitmap>>; 3],
    pub emission: Vec3,
    pub normal_scale: f32,
    pub cutoff: Option<f32>,
    pub sampling: Sampling,
}

/// MTL has one keyword for normal maps and height maps, which are grey.
fn is_grey(bitmap: &Bitmap) -> bool {
    bitmap
        .pixels
        .pixels()
        .all(|pixel| pixel[0] == pixel[1] && pixel[1] == pixel[2])
}

impl Model {
    pub fn of_shape(mesh: &Mesh, memo: &Memo) -> Arc<Self> {
        memo.get(mesh.key, || Self::new(mesh, &[], None, memo))
    }

    /// The error is a sentence that names the file.
    pub fn load(
        path: &Path,
        skin: Option<&Arc<Data>>,
        has_materials: bool,
        vfs: &Vfs,
        memo: &Memo,
    ) -> Result<Arc<Self>, String> {
        memo.try_get_reading(
            vfs,
            (path, skin.map(|skin| skin.key), has_materials),
            || {
                let mesh = Mesh::load(path, vfs, memo)?;
                let (materials, unread_libraries) = match has_materials {
                    true => Rig::open(path, vfs)?.materials(path, vfs)?,
                    false => Default::default(),
                };
                Ok(Self {
                    unread_libraries,
                    ..Self::new(&mesh, &materials, skin, memo)
                })
            },
        )
    }

    fn new(mesh: &Mesh, materials: &[Material], skin: Option<&Arc<Data>>, memo: &Memo) -> Self {
        let mut corners = mesh.corners_with(materials);
        for (corner, record) in corners.iter_mut().zip(
            skin.iter()
                .flat_map(|skin| skin::corner_table(&skin.contents.words)),
        ) {
            corner[0] = *record;
        }
        // Materials that differ only in their tints share a part.
        let needs_part =
            |own: &&Material| own.images.iter().any(Option::is_some) || own.emission != Vec3::ZERO;
        let mut by_material = BTreeMap::<_, Vec<_>>::new();
        for (triangle, index) in corners.chunks(3).zip(mesh.material_indices()) {
            let own = materials.get(index as usize).filter(needs_part);
            by_material
                .entry(own.map(|_| index))
                .or_default()
                .extend(triangle);
        }
        let mut unread_images = Vec::new();
        let parts =
            by_material.into_iter().map(|(index, corners)| {
                let material =
                    index.map_or_else(Material::default, |index| materials[index as usize].clone());
                let bitmaps = [true, false, true].into_iter().zip(material.images).map(
                    |(is_color, image)| {
                        let bitmap = image?.and_then(|Image { name, bytes }| {
                            Bitmap::decode(&bytes, &name, is_color, memo)
                        });
                        bitmap
                            .map_err(|why| unread_images.push(why))
                            .ok()
                            .filter(|bitmap| is_color || !is_grey(bitmap))
                    },
                );
                let bitmaps: [_; 3] = Vec::from_iter(bitmaps).try_into().unwrap_or_default();
                let (vertices, indices) = indexed(corners);
                // Without its map, the whole part would glow.
                let has_lost_map = bitmaps[2].is_none()
                    && index.is_some_and(|index| materials[index as usize].images[2].is_some());
                Arc::new(ModelPart {
                    key: hash_of((&vertices, &indices)),
                    vertices,
                    indices,
                    bitmaps,
                    emission: if has_lost_map {
                        Vec3::ZERO
                    } else {
                        material.emission
                    },
                    normal_scale: material.normal_scale,
                    cutoff: material.cutoff,
                    sampling: material.sampling,
                })
            });
        Self {
            unit: mesh.unit,
            bounds: skin.map_or(mesh.bounds, |skin| skin::bounds(&skin.contents.words)),
            parts: parts.collect(),
            skin: skin.cloned(),
            unread_images,
            unread_libraries: Vec::new(),
        }
    }
}
