//! Copies a host's depth buffer to where `shaders/kernel/depth_shape.wgsl` reads it.

use glam::{Mat4, UVec2, Vec2};

use super::Simulation;
use crate::gpu::{Encoder, PipelineCache};
use crate::program::{DEPTH_HEADER_WORDS, DEPTH_SIDE};
use crate::source::Diagnostic;

/// For a depth buffer of one sample, and for one of several.
pub type DepthPipelines = [wgpu::ComputePipeline; 2];

pub fn pipelines(cache: PipelineCache<'_>) -> Result<DepthPipelines, Diagnostic> {
    let [single, multisampled] = [
        "alias Depth = texture_depth_2d;",
        "alias Depth = texture_depth_multisampled_2d;",
    ]
    .map(|alias| cache.compute("capture_depth", &[alias], &[]));
    Ok([single?, multisampled?])
}

pub struct DepthBuffer<'a> {
    /// A view of only the depth aspect.
    pub view: &'a wgpu::TextureView,
    /// The corner and the size of the part that the camera fills.
    pub area: [UVec2; 2],
    pub to_clip: Mat4,
    /// The value where nothing was drawn.
    pub far: f32,
    /// How far behind a surface, in metres, is still inside it.
    pub thickness: f32,
}

impl Simulation {
    /// Does nothing unless the program collides with depth.
    pub fn capture_depth(&self, depth: &DepthBuffer<'_>, encoder: &mut Encoder) {
        let Some((start, pipelines)) = self
            .program()
            .colliders
            .depth
            .zip(self.executable.capture_depth.as_ref())
        else {
            return;
        };
        let (gpu, texture) = (&self.gpu, depth.view.texture());
        let [corner, size] = depth.area;
        let stride = size.max_element().div_ceil(DEPTH_SIDE);
        let samples = size.map(|side| side.div_ceil(stride));
        // In clip space, in which y points up.
        let pixel = Vec2::new(2.0, -2.0) / size.as_vec2();
        let (first, spacing) = (Vec2::new(-1.0, 1.0) + pixel / 2.0, pixel * stride as f32);
        let header = [
            &depth.to_clip.to_cols_array()[..],
            &depth.to_clip.as_dmat4().inverse().as_mat4().to_cols_array(),
            &[
                samples.x as f32,
                samples.y as f32,
                depth.thickness,
                depth.far,
            ],
            &[first.x, first.y, spacing.x, spacing.y],
        ];
        encoder.write(
            &self.buffers.shared,
            start,
            bytemuck::cast_slice(&header.concat()),
        );

        let pipeline = &pipelines[usize::from(texture.sample_count() > 1)];
        let capture = gpu.buffer_of(
            "capture",
            &[
                start + DEPTH_HEADER_WORDS,
                stride,
                samples.x,
                samples.y,
                corner.x,
                corner.y,
            ],
            wgpu::BufferUsages::UNIFORM,
        );
        let resources = [
            capture.as_entire_binding(),
            wgpu::BindingResource::TextureView(depth.view),
            self.buffers.shared.as_entire_binding(),
        ];
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(pipeline);
        pass.set_bind_group(
            0,
            &gpu.bind_group(&pipeline.get_bind_group_layout(0), resources),
            &[],
        );
        pass.dispatch_workgroups(samples.x.div_ceil(16), samples.y.div_ceil(16), 1);
    }
}
