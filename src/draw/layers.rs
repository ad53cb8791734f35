//! One renderer of one emitter, ready to draw.

use wgpu::BufferUsages as Usage;

use super::field::Field;
use super::{Overlay, Pipelines};
use crate::scene::{Blend, Renderer};
use crate::sim::{Gpu, Simulation};

const POINT_PIXELS: f32 = 4.0;

/// As in `shaders/draw/fields.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Drawn {
    position: Field,
    color: Field,
    size: Field,
    velocity: Field,
    shade: Field,
    arrow: Field,
    count: u32,
    links: u32,
    vertices_per_particle: u32,
    shaded: u32,
    style: [f32; 4],
}

pub struct Layer {
    pub pipeline: wgpu::RenderPipeline,
    pub fields: wgpu::BindGroup,
    pub results: wgpu::BindGroup,
    /// The sizes of its two draws.
    pub draws: wgpu::Buffer,
    /// Whether it is its emitter's first, which is the one that is measured.
    pub is_first: bool,
    pub has_arrows: bool,
}

pub fn layers(
    gpu: &Gpu,
    simulation: &Simulation,
    pipelines: &Pipelines,
    overlay: &Overlay,
    extent: &wgpu::Buffer,
) -> Vec<Layer> {
    let mut layers = Vec::new();
    for (emitter, state) in simulation.program().emitters.iter().zip(&simulation.emitters) {
        for (index, renderer) in emitter.renderers.iter().enumerate() {
            let (pipeline, vertices_per_particle, style) = match *renderer {
                Renderer::Points => (&pipelines.sprites, 6, [POINT_PIXELS, 0.0, 0.0, 0.0]),
                Renderer::Sprite { blend, stretch } => {
                    (&pipelines.sprites, 6, [0.0, stretch, f32::from(blend == Blend::Additive), 0.0])
                }
            };
            let layout = &emitter.layout;
            let drawn = Drawn {
                position: Field::floats(layout, "position", 0.0),
                color: Field::floats(layout, "color", 1.0),
                size: Field::floats(layout, "size", 0.1),
                velocity: Field::floats(layout, "velocity", 0.0),
                shade: Field::any(layout, overlay.color.as_deref()),
                arrow: Field::any(layout, overlay.arrows.as_deref()),
                count: emitter.record.words.start + crate::compile::record::COUNT,
                links: emitter.links.unwrap_or(1),
                vertices_per_particle,
                shaded: overlay.color.is_some().into(),
                style,
            };
            let uniform = gpu.buffer_of("drawn", bytemuck::cast_slice(&[drawn]), Usage::UNIFORM);
            let draws = gpu.buffer("draws", 32, Usage::STORAGE | Usage::INDIRECT);
            let buffers = [&uniform, simulation.state_buffer(), &state.columns.quads, &state.columns.words];
            layers.push(Layer {
                pipeline: pipeline.clone(),
                fields: gpu.bind_whole(&pipelines.layouts.fields, &buffers),
                results: gpu.bind_whole(&pipelines.layouts.results, &[extent, &draws]),
                draws,
                is_first: index == 0,
                has_arrows: index == 0 && drawn.arrow.size > 1,
            });
        }
    }
    layers
}
