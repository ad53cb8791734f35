//! The colliders that are switched on.

use std::sync::Arc;

use super::ids::KernelId;
use crate::mesh::Mesh;
use crate::scene::{ColliderMaterial, Shape};

#[derive(Debug)]
pub struct Colliders {
    pub all: Vec<Collider>,
    /// The part of the state buffer that holds `Scene` of `shaders/common/poses.wgsl`.
    pub words: std::ops::Range<u32>,
    /// The words of that part that never change, by offset.
    pub constants: Vec<(u32, Vec<u32>)>,
    /// The size of the asset buffer, which ends with the meshes' grids.
    pub asset_words: u32,
    /// Where a host's depth buffer is copied to in the shared buffer, if particles collide with it.
    pub depth: Option<u32>,
    /// The kernel that computes the colliders' poses.
    pub kernel: Option<KernelId>,
}

#[derive(Debug)]
pub struct Collider {
    pub shape: Shape,
    /// `None` if it is not drawn.
    pub material: Option<ColliderMaterial>,
    pub grid: Option<MeshGrid>,
    /// A WGSL collider's code, for drawing.
    pub function: Option<String>,
}

/// The grid of points at which a mesh's signed distance is baked.
#[derive(Clone, Debug)]
pub struct MeshGrid {
    pub mesh: Arc<Mesh>,
    pub resolution: u32,
    pub origin: glam::Vec3,
    pub cell: f32,
    pub size: glam::UVec3,
    /// Its offset in the asset buffer.
    pub start: u32,
}

impl MeshGrid {
    /// Equal for grids with equal contents.
    pub fn key(&self) -> (u64, u32) {
        (self.mesh.key, self.resolution)
    }
}
