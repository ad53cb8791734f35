//! A collider, ready to draw.

use crate::compile::Collider;
use crate::scene::Shape;
use crate::sim::Gpu;

/// As in `shaders/draw/solids.wgsl`.
const ROUND_QUADS: u32 = 40;

pub struct Solid {
    pub pipeline: wgpu::RenderPipeline,
    pub vertices: u32,
    look: wgpu::Buffer,
    corners: wgpu::Buffer,
}

impl Solid {
    pub fn new(
        gpu: &Gpu,
        index: u32,
        collider: &Collider,
        pipeline: wgpu::RenderPipeline,
        corners: wgpu::Buffer,
    ) -> Self {
        let vertices = match collider.shape {
            Shape::Sphere | Shape::Capsule | Shape::Cylinder | Shape::Torus => 6 * ROUND_QUADS * ROUND_QUADS,
            Shape::Box => 36,
            Shape::Plane => 6,
            Shape::Mesh => collider.grid.as_ref().map_or(0, |grid| 3 * grid.mesh.triangles.len() as u32),
            Shape::Wgsl => 3,
        };
        let [red, green, blue, _] = collider.color.unwrap_or_default().map(f32::to_bits);
        let look = gpu.buffer_of(
            "look",
            &[red, green, blue, index, collider.shape as u32, 0, 0, 0],
            wgpu::BufferUsages::UNIFORM,
        );
        Self { pipeline, vertices, look, corners }
    }

    pub fn bind(&self, gpu: &Gpu, layout: &wgpu::BindGroupLayout, scene: &wgpu::Buffer) -> wgpu::BindGroup {
        gpu.bind_whole(layout, &[&self.look, scene, &self.corners])
    }
}
