//! One renderer of one emitter, ready to draw.

use wgpu::BufferUsages as Usage;

use super::field::Field;
use super::pipelines::is_opaque;
use super::{Overlay, Pipelines};
use crate::scene::{Renderer, Strand};
use crate::sim::{Gpu, Simulation};

const POINT_PIXELS: f32 = 4.0;
/// As in `shaders/draw/tubes.wgsl`.
const CAP_RINGS: u32 = 3;
/// Where the size of the arrows' draw is in `draws`.
pub const ARROWS_OFFSET: u64 = 32;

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
    indices_per_chain: u32,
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

pub fn layers(
    gpu: &Gpu,
    simulation: &Simulation,
    pipelines: &Pipelines,
    overlay: &Overlay,
    extent: &wgpu::Buffer,
) -> Vec<Layer> {
    let mut layers = Vec::new();
    let emitters = simulation.program().emitters.iter().zip(&simulation.emitters);
    for ((emitter, state), own_pipelines) in emitters.zip(&pipelines.renderers) {
        let of_particles =
            emitter.renderers.iter().zip(own_pipelines).filter(|(renderer, _)| renderer.grid_look().is_none());
        for (index, (renderer, pipeline)) in of_particles.enumerate() {
            let (style, indices) = style(renderer, emitter.links.unwrap_or(1));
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
                indices_per_chain: indices.len() as u32,
                shaded: overlay.color.is_some().into(),
                style,
            };
            let uniform = gpu.buffer_of("drawn", bytemuck::cast_slice(&[drawn]), Usage::UNIFORM);
            let draws = gpu.buffer("draws", 48, Usage::STORAGE | Usage::INDIRECT);
            let is_tube = matches!(renderer, Renderer::Tube { .. });
            let sides = gpu.buffer("sides", if is_tube { u64::from(layout.capacity) * 16 } else { 0 }, Usage::STORAGE);
            let buffers = [&uniform, simulation.state_buffer(), &state.columns.quads, &state.columns.words];
            layers.push(Layer {
                pipeline: pipeline.clone(),
                fields: gpu.bind_whole(&pipelines.layouts.fields, &buffers),
                results: gpu.bind_whole(&pipelines.layouts.results, &[extent, &draws, &sides]),
                draws,
                is_opaque: is_opaque(renderer),
                indices: (!indices.is_empty()).then(|| gpu.buffer_of("strand", &indices, Usage::INDEX)),
                sides: is_tube.then(|| gpu.bind_whole(&pipelines.layouts.sides, &[&sides])),
                is_first: index == 0,
                has_arrows: index == 0 && drawn.arrow.size > 1,
            });
        }
    }
    layers
}
