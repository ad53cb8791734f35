//! One renderer of one emitter, ready to draw.

use wgpu::BufferUsages as Usage;

use super::Pipelines;
use super::field::Drawn;
use super::pipelines::is_opaque;
use crate::scene::{Overlay, Renderer, Strand};
use crate::sim::{Gpu, Simulation};

const POINT_PIXELS: f32 = 4.0;
/// As in `shaders/draw/tubes.wgsl`.
const CAP_RINGS: u32 = 3;
pub struct Layer {
    pub pipeline: wgpu::RenderPipeline,
    pub fields: wgpu::BindGroup,
    pub results: wgpu::BindGroup,
    /// Such as `sparks/sprite`.
    pub name: String,
    /// The size of its draw.
    draws: wgpu::Buffer,
    pub is_opaque: bool,
    /// For a ribbon or a tube, the triangles of one chain.
    indices: Option<wgpu::Buffer>,
    /// For a tube, what `transport.wgsl` writes.
    pub sides: Option<wgpu::BindGroup>,
}

impl Layer {
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(1, &self.fields, &[]);
        self.sides.iter().for_each(|sides| pass.set_bind_group(2, sides, &[]));
        match &self.indices {
            Some(indices) => {
                pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
                pass.draw_indexed_indirect(&self.draws, 0);
            }
            None => pass.draw_indirect(&self.draws, 0),
        }
    }
}

/// The renderer's settings as its shader takes them, and its triangles if it draws chains.
fn style(renderer: &Renderer, links: u32) -> ([f32; 4], Vec<u32>) {
    let along = |strand: Strand, last: f32| [strand.width.unwrap_or(0.0), strand.taper, strand.segments as f32, last];
    match *renderer {
        Renderer::Points | Renderer::Slice { .. } | Renderer::Volume { .. } => {
            ([POINT_PIXELS, 0.0, 0.0, 0.0], Vec::new())
        }
        Renderer::Sprite { blend, stretch } => ([0.0, stretch, f32::from(blend as u8), 0.0], Vec::new()),
        Renderer::Ribbon { strand, blend } => {
            (along(strand, f32::from(blend as u8)), bands(((links - 1) * strand.segments).max(1), 2, 1))
        }
        Renderer::Tube { strand, sides } => {
            (along(strand, sides as f32), bands((links - 1) * strand.segments + 2 * CAP_RINGS, sides, sides))
        }
    }
}

/// Joins each ring of vertices to the next with quads.
fn bands(count: u32, ring: u32, quads: u32) -> Vec<u32> {
    let quad = |band: u32, side: u32| {
        let [here, beside] = [side, (side + 1) % ring].map(|side| band * ring + side);
        [here, beside, here + ring, beside, beside + ring, here + ring]
    };
    (0..count).flat_map(|band| (0..quads).flat_map(move |side| quad(band, side))).collect()
}

pub fn layers(gpu: &Gpu, simulation: &Simulation, pipelines: &Pipelines, overlay: &Overlay) -> Vec<Layer> {
    let (program, mut layers) = (simulation.program(), Vec::new());
    for (index, (emitter, own_pipelines)) in program.emitters.iter().zip(&pipelines.renderers).enumerate() {
        for (renderer, pipeline) in
            emitter.renderers.iter().zip(own_pipelines).filter(|(renderer, _)| renderer.grid_look().is_none())
        {
            let (style, indices) = style(renderer, emitter.links.unwrap_or(1));
            let mut drawn = Drawn::new(emitter, overlay, program.is_filtered());
            (drawn.style, drawn.indices_per_chain) = (style, indices.len() as u32);
            let draws = gpu.buffer("draws", 32, Usage::STORAGE | Usage::INDIRECT);
            let is_tube = matches!(renderer, Renderer::Tube { .. });
            let sides =
                gpu.buffer("sides", if is_tube { u64::from(emitter.layout.capacity) * 16 } else { 0 }, Usage::STORAGE);
            layers.push(Layer {
                name: format!("{}/{}", emitter.name, renderer.name()),
                pipeline: pipeline.clone(),
                fields: drawn.bind(gpu, &pipelines.layouts.fields, simulation, index),
                results: gpu.bind_whole(&pipelines.layouts.results, &[&draws, &sides]),
                draws,
                is_opaque: is_opaque(renderer),
                indices: (!indices.is_empty()).then(|| gpu.buffer_of("strand", &indices, Usage::INDEX)),
                sides: is_tube.then(|| gpu.bind_whole(&pipelines.layouts.sides, &[&sides])),
            });
        }
    }
    layers
}
