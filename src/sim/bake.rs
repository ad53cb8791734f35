//! Bakes meshes into grids of signed distances, on the GPU.

use std::collections::HashMap;

use wgpu::BufferBindingType::{Storage, Uniform};
use wgpu::BufferUsages as Usage;

use super::Gpu;
use crate::compile::{MeshGrid, Program};

/// The size of a workgroup. One submission bakes one layer of them.
const GROUP: glam::UVec3 = glam::UVec3::new(16, 2, 4);

/// Where something starts, its hash, and its resolution if it is a grid.
type Placed = (u32, u64, u32);

/// The grids of the last good version.
#[derive(Default)]
pub struct SdfBaker {
    grids: HashMap<(u64, u32), wgpu::Buffer>,
    /// Its whole buffer, with the place and the hash of all that is in it.
    assets: Option<(Vec<Placed>, wgpu::Buffer)>,
}

impl SdfBaker {
    /// One buffer that holds the data and every mesh's grid. Only new meshes are baked.
    pub fn assets(&mut self, gpu: &Gpu, program: &Program, shader: &str) -> Result<wgpu::Buffer, String> {
        let (colliders, mut used) = (&program.colliders, HashMap::new());
        let grids = colliders
            .all
            .iter()
            .filter_map(|collider| collider.grid.as_ref())
            .map(|grid| (grid.start, grid.mesh.key, grid.resolution));
        let contents: Vec<_> = program.data.iter().map(|(start, key, _)| (*start, *key, 0)).chain(grids).collect();
        if let Some((_, assets)) = self.assets.as_ref().filter(|(known, _)| *known == contents) {
            return Ok(assets.clone());
        }
        let assets = gpu.with_error_scope(|| {
            let assets = gpu.buffer("fields", u64::from(colliders.asset_words) * 4, Usage::STORAGE | Usage::COPY_DST);
            for (start, _, words) in &program.data {
                gpu.queue.write_buffer(&assets, u64::from(*start) * 4, bytemuck::cast_slice(words));
            }
            for grid in colliders.all.iter().filter_map(|collider| collider.grid.as_ref()) {
                let baked = used
                    .entry(grid.key())
                    .or_insert_with(|| self.grids.get(&grid.key()).cloned().unwrap_or_else(|| bake(gpu, grid, shader)));
                gpu.submit(|encoder| encoder.copy_buffer_to_buffer(baked, 0, &assets, u64::from(grid.start) * 4, None));
            }
            assets
        });
        self.assets = assets.clone().ok().map(|assets| (contents, assets));
        self.grids = if assets.is_ok() { used } else { HashMap::new() };
        assets.map_err(|why| format!("a mesh cannot be baked: {why}"))
    }
}

fn bake(gpu: &Gpu, grid: &MeshGrid, shader: &str) -> wgpu::Buffer {
    let kinds = [Uniform, Storage { read_only: true }, Storage { read_only: false }];
    let layout = gpu.bind_group_layout(wgpu::ShaderStages::COMPUTE, &kinds.map(|kind| (kind, false)));
    let (module, pipeline_layout) = (gpu.shader("bake", shader), gpu.pipeline_layout(&[&layout]));
    let pipelines =
        ["measure", "apply_sign"].map(|entry| gpu.entry_pipeline(&module, Some(entry), Some(&pipeline_layout)));
    let nodes = gpu.buffer_of("mesh tree", bytemuck::cast_slice(&grid.mesh.bvh()), Usage::STORAGE);
    let distances =
        gpu.buffer("mesh grid", u64::from(grid.size.element_product()) * 4, Usage::STORAGE | Usage::COPY_SRC);
    // A slab at a time, so that the window's frames get their turns and no driver's watchdog fires.
    for first_layer in (0..grid.size.z).step_by(GROUP.z as usize) {
        let words =
            [grid.origin.extend(grid.cell).to_array().map(f32::to_bits), grid.size.extend(first_layer).to_array()];
        let group = gpu
            .bind_whole(&layout, &[&gpu.buffer_of("slab", words.as_flattened(), Usage::UNIFORM), &nodes, &distances]);
        gpu.submit(|encoder| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_bind_group(0, &group, &[]);
            for pipeline in &pipelines {
                pass.set_pipeline(pipeline);
                pass.dispatch_workgroups(grid.size.x.div_ceil(GROUP.x), grid.size.y.div_ceil(GROUP.y), 1);
            }
        });
        gpu.wait();
    }
    distances
}
