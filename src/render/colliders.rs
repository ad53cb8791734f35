//! A collider, ready to draw.

use super::renderer_pipelines::MeshBuffers;
use crate::compile::Collider;
use crate::scene::Shape;
use crate::sim::Gpu;

/// As in `shaders/render/collider_shapes.wgsl`.
const ROUND_QUADS: u32 = 40;

pub struct ColliderDraw {
    pub pipeline: wgpu::RenderPipeline,
    pub shadow: Option<wgpu::RenderPipeline>,
    shape: Shape,
    style: wgpu::Buffer,
    mesh: MeshBuffers,
}

impl ColliderDraw {
    pub fn new(
        gpu: &Gpu,
        index: u32,
        collider: &Collider,
        pipeline: wgpu::RenderPipeline,
        shadow: Option<wgpu::RenderPipeline>,
        mesh: MeshBuffers,
    ) -> Self {
        let words = collider.material.map_or([0; 8], |material| {
            let [red, green, blue, _] = material.color.map(f32::to_bits);
            let [roughness, metallic, glow] = [material.roughness, material.metallic, material.glow].map(f32::to_bits);
            [red, green, blue, index, collider.shape as u32, roughness, metallic, glow]
        });
        Self {
            pipeline,
            shadow,
            shape: collider.shape,
            style: gpu.buffer_of("look", &words, wgpu::BufferUsages::UNIFORM),
            mesh,
        }
    }

    pub fn bind(&self, gpu: &Gpu, layout: &wgpu::BindGroupLayout, scene: &wgpu::Buffer) -> wgpu::BindGroup {
        gpu.bind_whole(layout, &[&self.style, scene, &self.mesh.vertices])
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>, pipeline: &wgpu::RenderPipeline, group: &wgpu::BindGroup) {
        pass.set_pipeline(pipeline);
        pass.set_bind_group(1, group, &[]);
        let vertices = match self.shape {
            Shape::Sphere | Shape::Capsule | Shape::Cylinder | Shape::Torus => 6 * ROUND_QUADS * ROUND_QUADS,
            Shape::Box => 36,
            Shape::Plane => 6,
            Shape::Wgsl => 3,
            Shape::Mesh => {
                pass.set_index_buffer(self.mesh.indices.slice(..), wgpu::IndexFormat::Uint32);
                return pass.draw_indexed(0..(self.mesh.indices.size() / 4) as u32, 0, 0..1);
            }
        };
        pass.draw(0..vertices, 0..1);
    }
}
