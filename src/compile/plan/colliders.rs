//! Places the colliders' poses in the state buffer, and their meshes' distance grids in the asset
//! buffer.

use std::sync::Arc;

use glam::{UVec3, Vec3};

use super::limits::MAX_ASSET_WORDS;
use crate::compile::check::{BoundCollider, Call, Checked, Name, Scope};
use crate::mesh::Mesh;
use crate::module::Type;
use crate::program::{
    BufferWords, COLLIDER_POSES_WORDS, COLLIDER_WORDS, DEPTH_HEADER_WORDS, DEPTH_SIDE, MeshGrid,
    SCENE_VALUE_WORDS, allocate,
};
use crate::scene::Shape;
use crate::source::Diagnostic;

/// Cells of empty space around a mesh.
const GRID_PADDING: u32 = 3;

/// The colliders that are switched on, and where their numbers lie in the state buffer.
#[derive(Clone)]
pub struct ColliderPlan<'a> {
    pub active: Vec<&'a BoundCollider>,
    /// Where `Scene` starts.
    pub start: u32,
    /// Where a host's depth buffer is in the shared buffer.
    pub depth: Option<u32>,
    /// The values that collider functions read, each with its offset in `Scene`.
    pub values: Vec<(&'a Name, Type, u32)>,
}

impl<'a> ColliderPlan<'a> {
    pub fn new(checked: &'a Checked, buffers: &mut BufferWords) -> Result<Self, Diagnostic> {
        let (all, scope) = (&checked.colliders, Scope::system(&checked.symbols));
        let active: Vec<&BoundCollider> = all.iter().filter(|collider| collider.enabled).collect();
        let (mut values, mut used): (Vec<(&Name, Type, u32)>, u32) = (Vec::new(), 0);
        for collider in &active {
            for name in collider
                .function
                .iter()
                .flat_map(|function| &function.reads)
            {
                if let Some(ty) = scope
                    .type_of(name.0, &name.1)
                    .filter(|_| values.iter().all(|(known, ..)| *known != name))
                {
                    values.push((name, ty.clone(), allocate(&mut used, ty.words() as u32)));
                }
            }
            if used > SCENE_VALUE_WORDS {
                return Err(Diagnostic::error(
                    &collider.span,
                    format!(
                        "the colliders' functions read more than the limit of {SCENE_VALUE_WORDS} numbers"
                    ),
                ));
            }
        }
        let words = if active.is_empty() {
            0
        } else {
            SCENE_VALUE_WORDS + active.len() as u32 * COLLIDER_WORDS
        };
        Ok(Self {
            active,
            start: allocate(&mut buffers.state, words),
            depth: checked.options.collides_with_depth.then(|| {
                allocate(
                    &mut buffers.shared,
                    DEPTH_HEADER_WORDS + DEPTH_SIDE * DEPTH_SIDE,
                )
            }),
            values,
        })
    }

    /// The code of the WGSL colliders.
    pub fn functions(&self) -> impl Iterator<Item = &'a Call> {
        self.active
            .iter()
            .filter_map(|collider| collider.function.as_ref())
    }

    pub fn offset_of(&self, collider: usize) -> u32 {
        self.start + SCENE_VALUE_WORDS + collider as u32 * COLLIDER_WORDS
    }

    /// Allocates a grid for each mesh collider, after the first `asset_words` words. Equal meshes
    /// share one.
    pub fn mesh_grids(&self, asset_words: &mut u32) -> Result<Vec<Option<MeshGrid>>, Diagnostic> {
        let mut grids: Vec<Option<MeshGrid>> = Vec::new();
        for collider in &self.active {
            let grid = collider.mesh.as_ref().map(|(mesh, resolution)| {
                let same = grids
                    .iter()
                    .flatten()
                    .find(|grid| grid.key() == (mesh.key, *resolution));
                same.cloned()
                    .unwrap_or_else(|| grid_around(mesh, *resolution, asset_words))
            });
            if *asset_words > MAX_ASSET_WORDS {
                return Err(Diagnostic::error(
                    &collider.span,
                    "the meshes' grids are over the limit of 128 MiB; lower a `resolution`",
                ));
            }
            grids.push(grid);
        }
        Ok(grids)
    }

    /// The words of a `Collider` in `shaders/common/poses.wgsl` that never change, with their
    /// offset.
    pub fn constants(&self, collider: usize, grid: Option<&MeshGrid>) -> (u32, Vec<u32>) {
        let mut words = grid.map_or(vec![0; 8], |grid| {
            [
                grid.size.extend(grid.start).to_array(),
                grid.origin.extend(grid.cell).to_array().map(f32::to_bits),
            ]
            .concat()
        });
        words.push((self.active[collider].shape == Shape::Capsule).into());
        (self.offset_of(collider) + COLLIDER_POSES_WORDS, words)
    }
}

fn grid_around(mesh: &Arc<Mesh>, resolution: u32, asset_words: &mut u32) -> MeshGrid {
    let [low, high] = mesh.bounds;
    let cell = (high - low).max_element() / resolution as f32;
    let size = ((high - low) / cell - 1e-3).ceil().as_uvec3() + UVec3::splat(2 * GRID_PADDING + 1);
    let origin = low.midpoint(high) - (size.as_vec3() - Vec3::ONE) * cell / 2.0;
    MeshGrid {
        mesh: mesh.clone(),
        resolution,
        origin,
        cell,
        size,
        start: allocate(asset_words, size.element_product()),
    }
}
