//! Triangle meshes from OBJ and glTF files.

mod gltf;
mod obj;
mod tree;

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use glam::Vec3;

use crate::source::Files;

/// What fits the buffers that bake and draw it.
const MAX_TRIANGLES: usize = 1_000_000;
/// Faces that meet more gently than this are shaded as one surface. It is the cosine of 45 degrees.
const SMOOTH_ABOVE: f32 = 0.707;

pub type Triangle = [Vec3; 3];

pub struct Mesh {
    /// A hash of the files that it came from.
    pub key: u64,
    /// At least one, and each has an area.
    pub triangles: Vec<Triangle>,
    pub bounds: [Vec3; 2],
    surface: OnceLock<Arc<[u32]>>,
}

/// The meshes of the last build, so that a reload parses only those that changed.
#[derive(Default)]
pub struct MeshCache(HashMap<u64, (Arc<Mesh>, bool)>);

impl MeshCache {
    /// The error is a sentence that names the file.
    pub fn load(&mut self, path: &Path, files: &mut Files) -> Result<Arc<Mesh>, String> {
        let bytes = files.bytes(path)?;
        let named = |why: String| format!("cannot use {}: {why}", path.display());
        let scene = match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            "obj" => None,
            "gltf" | "glb" => Some(gltf::open(&bytes, path, files).map_err(named)?),
            _ => return Err(named("a mesh is an .obj, .gltf or .glb file".into())),
        };
        let mut hasher = DefaultHasher::new();
        (&bytes, scene.as_ref().map(|scene| &scene.buffers)).hash(&mut hasher);
        let key = hasher.finish();
        let mesh = match self.0.remove(&key) {
            Some((known, _)) => known,
            None => {
                let triangles = scene.map_or_else(|| obj::triangles(&bytes), |scene| scene.triangles());
                Arc::new(triangles.and_then(|triangles| Mesh::new(key, triangles)).map_err(named)?)
            }
        };
        self.0.insert(key, (mesh.clone(), true));
        Ok(mesh)
    }

    pub fn forget_unused(&mut self) {
        self.0.retain(|_, (_, used)| std::mem::take(used));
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
        .fold([Vec3::MAX, Vec3::MIN], |[low, high], corner| [low.min(*corner), high.max(*corner)])
}

impl Mesh {
    fn new(key: u64, mut triangles: Vec<Triangle>) -> Result<Self, String> {
        if !triangles.iter().all(|triangle| area_vector(triangle).length().is_finite()) {
            return Err("it has a vertex that is not finite, or is absurdly far away".into());
        }
        triangles.retain(|triangle| area_vector(triangle).length() > 0.0);
        match triangles.len() {
            0 => Err("it has no triangles".into()),
            1..=MAX_TRIANGLES => Ok(Self { key, bounds: bounds_of(&triangles), triangles, surface: OnceLock::new() }),
            count => Err(format!("it has {count} triangles, and the limit is {MAX_TRIANGLES}")),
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
            let corners: Vec<u32> = bytemuck::pod_collect_to_vec(&self.shaded_corners());
            [self.triangles.len() as u32].into_iter().chain(sums).chain(corners).collect()
        };
        self.surface.get_or_init(lay_out).clone()
    }

    /// Each corner's position and normal.
    pub fn shaded_corners(&self) -> Vec<[Vec3; 2]> {
        let place = |corner: &Vec3| corner.to_array().map(f32::to_bits);
        let mut faces_at: HashMap<[u32; 3], Vec<Vec3>> = HashMap::new();
        for triangle in &self.triangles {
            triangle.iter().for_each(|corner| faces_at.entry(place(corner)).or_default().push(area_vector(triangle)));
        }
        let shade = |triangle: &Triangle| {
            let own = area_vector(triangle).normalize();
            let is_smooth = |face: &&Vec3| face.normalize().dot(own) > SMOOTH_ABOVE;
            triangle.map(|corner| {
                [corner, faces_at[&place(&corner)].iter().filter(is_smooth).sum::<Vec3>().normalize_or(own)]
            })
        };
        self.triangles.iter().flat_map(shade).collect()
    }
}
