//! A collider, ready to draw.

use super::builder::{MeshBuffers, PipelineBuilder};
use crate::gpu::{Gpu, Output};
use crate::program::Collider;
use crate::scene::Shape;
use crate::source::Diagnostic;

/// As in `shaders/render/collider_shapes.wgsl`.
const ROUND_QUADS: u32 = 40;

pub struct ColliderDraw {
    pub pipeline: wgpu::RenderPipeline,
    pub shadow: Option<wgpu::RenderPipeline>,
    shape: Shape,
    style: wgpu::Buffer,
    mesh: MeshBuffers,
}

impl PipelineBuilder<'_> {
    /// `index` counts only the enabled colliders.
    pub fn collider(&self, index: u32, collider: &Collider) -> Result<ColliderDraw, Diagnostic> {
        let (shader, code) = collider
            .function
            .as_deref()
            .map_or(("collider_shapes", ""), |code| ("collider_ray_march", code));
        let pipeline = |output: Output| {
            self.cache.render(
                shader,
                &[&self.constants, code],
                &[&self.layouts.view, &self.layouts.collider],
                output,
            )
        };
        let shadow = (self.features.has_shadows && casts_shadow(collider))
            .then(|| pipeline(Output::shadow(collider.function.is_some())));
        let style = collider.material.map_or([0; 8], |material| {
            let [red, green, blue, _] = material.color.map(f32::to_bits);
            let [roughness, metallic, glow] =
                [material.roughness, material.metallic, material.glow].map(f32::to_bits);
            [
                red,
                green,
                blue,
                index,
                collider.shape as u32,
                roughness,
                metallic,
                glow,
            ]
        });
        Ok(ColliderDraw {
            pipeline: pipeline(Output {
                depth: Some(true),
                blends: collider.shape == Shape::Plane,
                ..self.output
            })?,
            shadow: shadow.transpose()?,
            shape: collider.shape,
            style: self
                .cache
                .gpu
                .buffer_of("collider style", &style, wgpu::BufferUsages::UNIFORM),
            mesh: self.mesh(
                collider.grid.as_ref().map(|grid| &*grid.mesh),
                &self.program.file.span(0..0),
            )?,
        })
    }
}

impl ColliderDraw {
    pub fn bind(
        &self,
        gpu: &Gpu,
        layout: &wgpu::BindGroupLayout,
        scene: &wgpu::Buffer,
    ) -> wgpu::BindGroup {
        gpu.bind_whole(layout, &[&self.style, scene, &self.mesh.vertices])
    }

    pub fn draw(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        pipeline: &wgpu::RenderPipeline,
        group: &wgpu::BindGroup,
    ) {
        pass.set_pipeline(pipeline);
        pass.set_bind_group(1, group, &[]);
        let vertices = match self.shape {
            Shape::Sphere | Shape::Capsule | Shape::Cylinder | Shape::Torus => {
                6 * ROUND_QUADS * ROUND_QUADS
            }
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

pub fn casts_shadow(collider: &Collider) -> bool {
    collider.shape != Shape::Plane
}
