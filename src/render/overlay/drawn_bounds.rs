//! Measures what one renderer draws, for the automatic camera.

use wgpu::BufferUsages as Usage;

use super::{STRIDING_GROUPS, measurements};
use crate::gpu::Gpu;
use crate::render::Pipelines;
use crate::render::accessors::EmitterUniform;
use crate::scene::{EmitterId, Overlay};
use crate::sim::Simulation;

pub struct DrawnBounds {
    /// Its emitter, and its index among that one's renderers.
    renderer: (EmitterId, usize),
    pipeline: wgpu::ComputePipeline,
    params: wgpu::Buffer,
    groups: [wgpu::BindGroup; 2],
}

impl DrawnBounds {
    /// One for each renderer that the camera measures. They write to `output`.
    pub fn all(
        gpu: &Gpu,
        simulation: &Simulation,
        pipelines: &Pipelines,
        output: &wgpu::Buffer,
    ) -> Vec<Self> {
        let mut all = Vec::new();
        for ((id, emitter), own) in simulation
            .program()
            .emitters
            .iter_enumerated()
            .zip(&pipelines.renderers)
        {
            for own in own {
                let (index, renderer) = (own.renderer, &emitter.renderers[own.renderer]);
                let Some(pipeline) = own.bounds.clone() else {
                    continue;
                };
                let mut uniform =
                    EmitterUniform::new(simulation.program(), id, &Overlay::default(), false)
                        .with(own.style);
                uniform.drawn_bounds = measurements::box_offset(id);
                let params = gpu.buffer(
                    "params",
                    renderer.params.words.len() as u64 * 4,
                    Usage::UNIFORM | Usage::COPY_DST,
                );
                let groups = [
                    uniform.bind(gpu, &pipelines.layouts.emitter_group, simulation, id),
                    gpu.bind_whole(
                        &pipelines.layouts.bounding,
                        &[&params, simulation.data_buffer(), output],
                    ),
                ];
                all.push(Self {
                    renderer: (id, index),
                    pipeline,
                    params,
                    groups,
                });
            }
        }
        all
    }

    /// The view must be bound already.
    pub fn measure(&self, gpu: &Gpu, simulation: &Simulation, pass: &mut wgpu::ComputePass<'_>) {
        let renderer = &simulation.program().emitters[self.renderer.0].renderers[self.renderer.1];
        gpu.queue.write_buffer(
            &self.params,
            0,
            bytemuck::cast_slice(&renderer.params.filled(simulation.values())),
        );
        pass.set_pipeline(&self.pipeline);
        (1..)
            .zip(&self.groups)
            .for_each(|(index, group)| pass.set_bind_group(index, group, &[]));
        pass.dispatch_workgroups(STRIDING_GROUPS, 1, 1);
    }
}
