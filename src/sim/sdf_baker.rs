//! Bakes a mesh into a grid of signed distances, with `shaders/sim/bake_sdf.wgsl`.

use wgpu::BufferBindingType::{Storage, Uniform};
use wgpu::BufferUsages as Usage;

use crate::gpu::Gpu;
use crate::program::MeshGrid;

/// The size of a workgroup. One submission bakes one layer of workgroups.
const GROUP: glam::UVec3 = glam::UVec3::new(16, 2, 4);

pub struct SdfBaker<'a> {
    gpu: &'a Gpu,
    layout: wgpu::BindGroupLayout,
    pipelines: [wgpu::ComputePipeline; 2],
}

impl<'a> SdfBaker<'a> {
    pub fn new(gpu: &'a Gpu, shader: &str) -> Self {
        let kinds = [
            Uniform,
            Storage { read_only: true },
            Storage { read_only: false },
        ];
        let layout = gpu.bind_group_layout(
            wgpu::ShaderStages::COMPUTE,
            &kinds.map(|kind| (kind, false)),
        );
        let (module, pipeline_layout) = (
            gpu.shader("bake_sdf", shader),
            gpu.pipeline_layout(&[&layout]),
        );
        Self {
            gpu,
            layout,
            pipelines: ["measure", "apply_sign"]
                .map(|entry| gpu.entry_pipeline(&module, Some(entry), Some(&pipeline_layout))),
        }
    }

    /// This waits for the GPU.
    pub fn bake(&self, grid: &MeshGrid) -> wgpu::Buffer {
        let gpu = self.gpu;
        let nodes = gpu.buffer_of(
            "bvh",
            bytemuck::cast_slice(&grid.mesh.bvh()),
            Usage::STORAGE,
        );
        let distances = gpu.buffer(
            "sdf",
            u64::from(grid.size.element_product()) * 4,
            Usage::STORAGE | Usage::COPY_SRC,
        );
        // One slab at a time, so that the window can draw in between and no driver's watchdog
        // fires.
        for first_layer in (0..grid.size.z).step_by(GROUP.z as usize) {
            let words = [
                grid.origin.extend(grid.cell).to_array().map(f32::to_bits),
                grid.size.extend(first_layer).to_array(),
            ];
            let group = gpu.bind_whole(
                &self.layout,
                &[
                    &gpu.buffer_of("slab", words.as_flattened(), Usage::UNIFORM),
                    &nodes,
                    &distances,
                ],
            );
            gpu.submit(|encoder| {
                let mut pass = encoder.begin_compute_pass(&Default::default());
                pass.set_bind_group(0, &group, &[]);
                for pipeline in &self.pipelines {
                    pass.set_pipeline(pipeline);
                    pass.dispatch_workgroups(
                        grid.size.x.div_ceil(GROUP.x),
                        grid.size.y.div_ceil(GROUP.y),
                        1,
                    );
                }
            });
            gpu.wait();
        }
        distances
    }
}
