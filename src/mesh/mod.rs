//! Triangle meshes from OBJ and glTF files.

mod animation;
mod bvh;
mod gltf;
mod material;
mod mtl;
mod obj;
mod rig;
mod shapes;
pub mod skin;

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use glam::{Vec2, Vec3, Vec4};

pub use self::material::{Image, Material, Sampling, Wrap};
pub use self::rig::Rig;
pub use self::shapes::SHAPES;
use crate::source::{Diagnostic, Memo, Spanned, Vfs};

/// The most triangles that fit in the buffers for baking and drawing.
const MAX_TRIANGLES: usize = 1_000_000;
/// The cosine of 45 degrees. Faces that meet at a smaller angle are smooth-shaded.
const SMOOTH_ABOVE: f32 = 0.707;

pub type Triangle = [Vec3; 3];

type Face = [Vertex; 3];

#[derive(Clone, Copy)]
struct Vertex {
    position: Vec3,
    /// Zero if the file gives none.
    normal: Vec3,
    /// From the top left of an image.
    uv: Vec2,
    /// Linear.
    color: Vec4,
    /// Its index among the file's materials, or `u32::MAX`.
    material: u32,
    /// Its index in a `skin::Binding`.
    source: u32,
}

impl Vertex {
    fn at(position: Vec3) -> Self {
        Self {
            position,
            normal: Vec3::ZERO,
            uv: Vec2::ZERO,
            color: Vec4::ONE,
            material: u32::MAX,
            source: 0,
        }
    }

    fn words(&self) -> PackedVertex {
        let Self {
            position: p,
            normal: n,
            uv,
            color,
            ..
        } = self;
        let [red, green, blue, alpha] = color
            .to_array()
            .map(|share| (share.clamp(0.0, 1.0) * 65535.0).round() as u32);
        let floats = [p.x, p.y, p.z, n.x, n.y, n.z, uv.x, uv.y].map(f32::to_bits);
        std::array::from_fn(|word| {
            floats
                .get(word)
                .copied()
                .unwrap_or([red | green << 16, blue | alpha << 16][word % 2])
        })
    }
}

/// A vertex as `shaders/common/mesh_vertex.wgsl` reads it.
pub type PackedVertex = [u32; 10];

/// The distinct corners, and an index for each corner.
pub fn indexed(corners: Vec<PackedVertex>) -> (Vec<PackedVertex>, Vec<u32>) {
    let (mut distinct, mut known) = (Vec::new(), HashMap::new());
    let index = |corner: PackedVertex| {
        *known.entry(corner).or_insert_with(|| {
            distinct.push(corner);
            distinct.len() as u32 - 1
        })
    };
    let indices = corners.into_iter().map(index).collect();
    (distinct, indices)
}

pub struct Mesh {
    /// A hash of the files that it came from.
    pub key: u64,
    /// At least one, and each has an area.
    pub triangles: Vec<Triangle>,
    pub bounds: [Vec3; 2],
    /// The length that a renderer's `size` stands for.
    pub unit: f32,
    faces: Vec<Face>,
    surface: OnceLock<Arc<[u32]>>,
}

impl std::fmt::Debug for Mesh {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Mesh({:x})", self.key)
    }
}

/// Twice its area, along its normal.
fn area_vector([a, b, c]: &Triangle) -> Vec3 {
    (b - a).cross(c - a)
}

fn bounds_of(triangles: &[Triangle]) -> [Vec3; 2] {
    triangles
        .as_flattened()
        .iter()
        .fold([Vec3::MAX, Vec3::MIN], |[low, high], corner| {
            [low.min(*corner), high.max(*corner)]
        })
}

impl Mesh {
    /// A built-in shape, or a file beside the one that names it.
    pub fn named(name: &Spanned<String>, vfs: &Vfs, memo: &Memo) -> Result<Arc<Self>, Diagnostic> {
        let Spanned { value: name, span } = name;
        if name.contains(['.', '/', '\\']) {
            return Self::load(&vfs.beside(span, name), vfs, memo)
                .map_err(|why| Diagnostic::error(span, why));
        }
        memo.try_get(name, |key| {
            let mesh = shapes::faces(name).and_then(|faces| Self::new(key, faces).ok());
            let unknown = || {
                Diagnostic::error(span, format!("unknown shape `{name}`"))
                    .suggest(name, shapes::SHAPES)
            };
            mesh.map(|mesh| Self { unit: 1.0, ..mesh })
                .ok_or_else(unknown)
        })
    }

    /// The error is a sentence that names the file.
    pub fn load(path: &Path, vfs: &Vfs, memo: &Memo) -> Result<Arc<Self>, String> {
        let rig = Rig::open(path, vfs)?;
        memo.try_get(rig.buffers(), |key| Self::new(key, rig.faces()?))
            .map_err(|why| format!("cannot use {}: {why}", path.display()))
    }

    fn new(key: u64, mut faces: Vec<Face>) -> Result<Self, String> {
        let triangle = |face: &Face| face.map(|vertex| vertex.position);
        if !faces
            .iter()
            .all(|face| area_vector(&triangle(face)).length().is_finite())
        {
            return Err("it has a vertex that is not finite, or is absurdly far away".into());
        }
        faces.retain(|face| area_vector(&triangle(face)).length() > 0.0);
        let triangles: Vec<Triangle> = faces.iter().map(triangle).collect();
        let bounds @ [low, high] = bounds_of(&triangles);
        match triangles.len() {
            0 => Err("it has no triangles".into()),
            1..=MAX_TRIANGLES => Ok(Self {
                key,
                bounds,
                unit: (high - low).max_element(),
                triangles,
                faces,
                surface: OnceLock::new(),
            }),
            count => Err(format!(
                "it has {count} triangles, and the limit is {MAX_TRIANGLES}"
            )),
        }
    }

    /// As `shaders/data/mesh.wgsl` reads it.
    pub fn surface(&self) -> Arc<[u32]> {
        let lay_out = || {
            let mut area = 0.0;
            let sums = self.triangles.iter().map(|triangle| {
                area += f64::from(area_vector(triangle).length()) / 2.0;
                (area as f32).to_bits()
            });
            [self.triangles.len() as u32]
                .into_iter()
                .chain(sums)
                .chain(self.corners().into_flattened())
                .collect()
        };
        self.surface.get_or_init(lay_out).clone()
    }

    /// For each triangle, its index among the file's materials, or `u32::MAX`.
    pub fn material_indices(&self) -> impl Iterator<Item = u32> {
        self.faces.iter().map(|face| face[0].material)
    }

    /// Three for each triangle.
    pub fn corners(&self) -> Vec<PackedVertex> {
        self.corners_with(&[])
    }

    /// With the tints and the texture coordinates of the file's materials.
    pub fn corners_with(&self, materials: &[Material]) -> Vec<PackedVertex> {
        let place = |corner: &Vec3| corner.to_array().map(f32::to_bits);
        let mut faces_at: HashMap<[u32; 3], Vec<Vec3>> = HashMap::new();
        for triangle in &self.triangles {
            triangle.iter().for_each(|corner| {
                faces_at
                    .entry(place(corner))
                    .or_default()
                    .push(area_vector(triangle))
            });
        }
        let shade = |(triangle, face): (&Triangle, &Face)| {
            let own = area_vector(triangle).normalize_or(Vec3::Y);
            let is_smooth = |face: &&Vec3| face.normalize().dot(own) > SMOOTH_ABOVE;
            face.map(|vertex| {
                let smoothed = || {
                    faces_at[&place(&vertex.position)]
                        .iter()
                        .filter(is_smooth)
                        .sum::<Vec3>()
                        .normalize_or(own)
                };
                let material = materials.get(vertex.material as usize);
                Vertex {
                    normal: vertex.normal.try_normalize().unwrap_or_else(smoothed),
                    uv: material.map_or(vertex.uv, |own| {
                        own.uv_transform.transform_point2(vertex.uv)
                    }),
                    color: material.map_or(vertex.color, |own| own.tint * vertex.color),
                    ..vertex
                }
                .words()
            })
        };
        self.triangles
            .iter()
            .zip(&self.faces)
            .flat_map(shade)
            .collect()
    }
}
