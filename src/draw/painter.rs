//! Records a frame.

use std::sync::Arc;

use glam::{Vec2, Vec4};
use wgpu::BufferUsages as Usage;

use super::extent::EXTENT_WORDS;
use super::grids::GridLayer;
use super::layers::{ARROWS_OFFSET, Layer, layers};
use super::pipelines::DEPTH_FORMAT;
use super::{Extent, Orbit, Overlay, Pipelines, RAMP, picture};
use crate::sim::{Gpu, Readback, Simulation, Timers};

/// For shaders that stride over all particles: enough to fill a GPU, and few enough that their atomics do not queue.
const STRIDING_GROUPS: u32 = 64;

/// As in `shaders/draw/view.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct View {
    to_clip: glam::Mat4,
    eye_and_pixel: Vec4,
    right_and_focus: Vec4,
    up_and_arrow_length: Vec4,
    forward: Vec4,
    ramp: [[f32; 4]; 6],
    size: Vec2,
    shade_range: [f32; 2],
    extent: [u32; 4],
}

/// Draws one simulation. A steady frame creates nothing.
pub struct Painter {
    /// The last measurement that has arrived.
    pub extent: Extent,
    gpu: Gpu,
    pipelines: Arc<Pipelines>,
    view: wgpu::Buffer,
    view_group: wgpu::BindGroup,
    extent_buffer: wgpu::Buffer,
    extent_readback: Readback,
    overlay: Overlay,
    layers: Vec<Layer>,
    grids: Vec<GridLayer>,
    /// One for each of the pipelines' solids.
    solids: Vec<wgpu::BindGroup>,
    depth: Option<wgpu::TextureView>,
    depth_group: Option<wgpu::BindGroup>,
    multisampled: Option<wgpu::TextureView>,
}

impl Painter {
    pub fn new(gpu: &Gpu, simulation: &Simulation, pipelines: Arc<Pipelines>, overlay: &Overlay) -> Self {
        let view = gpu.buffer("view", size_of::<View>() as u64, Usage::UNIFORM | Usage::COPY_DST);
        let extent_buffer =
            gpu.buffer("extent", u64::from(EXTENT_WORDS) * 4, Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST);
        let mut grids = Vec::new();
        for (emitter, own) in simulation.program().emitters.iter().zip(&pipelines.renderers) {
            grids.extend(emitter.renderers.iter().zip(own).filter_map(|(renderer, pipeline)| {
                GridLayer::new(gpu, &pipelines.layouts, renderer, pipeline, &emitter.grids, simulation.cell_buffer())
            }));
        }
        Self {
            grids,
            depth_group: None,
            extent: Extent::default(),
            gpu: gpu.clone(),
            view_group: gpu.bind_whole(&pipelines.layouts.view, &[&view]),
            view,
            layers: layers(gpu, simulation, &pipelines, overlay, &extent_buffer),
            extent_buffer,
            extent_readback: Readback::new(gpu, EXTENT_WORDS),
            overlay: overlay.clone(),
            solids: pipelines
                .solids
                .iter()
                .map(|solid| solid.bind(gpu, &pipelines.layouts.collider, simulation.scene_buffer()))
                .collect(),
            pipelines,
            depth: None,
            multisampled: None,
        }
    }

    pub fn set_overlay(&mut self, simulation: &Simulation, overlay: &Overlay) {
        if (&overlay.color, &overlay.arrows) != (&self.overlay.color, &self.overlay.arrows) {
            self.layers = layers(&self.gpu, simulation, &self.pipelines, overlay, &self.extent_buffer);
        }
        self.overlay.clone_from(overlay);
    }

    fn decode(&self, words: &[u32]) -> Extent {
        let extent = Extent::decode(words);
        let boxes = self.grids.iter().map(|grid| grid.bounds).chain(extent.bounds);
        Extent { bounds: boxes.reduce(|[low, high], other| [low.min(other[0]), high.max(other[1])]), ..extent }
    }

    fn submit_measurement(&self) {
        self.gpu.submit(|encoder| {
            encoder.clear_buffer(&self.extent_buffer, 0, None);
            let measured = self.layers.iter().filter(|layer| layer.is_first);
            compute(encoder, &self.pipelines.measure, measured, STRIDING_GROUPS);
        });
    }

    /// Measures the particles for the next frame. `extent` follows a frame or two behind.
    pub fn measure(&mut self) {
        self.submit_measurement();
        self.extent = self.extent_readback.take().map_or(self.extent, |words| self.decode(&words));
        self.extent_readback.request(&self.gpu, &[(&self.extent_buffer, 0, EXTENT_WORDS)]);
    }

    /// Measures the particles and waits for the result.
    pub fn measure_now(&mut self) -> Result<Extent, String> {
        self.submit_measurement();
        self.extent = self.decode(&Readback::now(&self.gpu, &[(&self.extent_buffer, 0, EXTENT_WORDS)])?);
        Ok(self.extent)
    }

    /// Draws into a texture of [`picture::FORMAT`]. An overlay needs a measurement first.
    pub fn draw(&mut self, camera: &Orbit, target: &wgpu::TextureView, mut timers: Option<&mut Timers>) {
        let size = [target.texture().width(), target.texture().height()];
        self.upload_view(camera, Vec2::new(size[0] as f32, size[1] as f32));
        let samples = self.pipelines.samples;
        self.depth_group
            .take_if(|_| self.depth.as_ref().is_some_and(|depth| depth.texture().size() != target.texture().size()));
        let attachment = |kept: &mut Option<wgpu::TextureView>, format: wgpu::TextureFormat| {
            kept.take_if(|view| view.texture().size() != target.texture().size());
            let create = || {
                picture::texture(&self.gpu, size, format, samples, wgpu::TextureUsages::TEXTURE_BINDING)
                    .create_view(&Default::default())
            };
            kept.get_or_insert_with(create).clone()
        };
        let depth = &attachment(&mut self.depth, DEPTH_FORMAT);
        let multisampled = (samples > 1).then(|| attachment(&mut self.multisampled, picture::FORMAT));
        let layout = &self.pipelines.layouts.depths[usize::from(samples > 1)];
        self.depth_group
            .get_or_insert_with(|| self.gpu.bind_group(layout, [wgpu::BindingResource::TextureView(depth)]));
        self.gpu.submit(|encoder| {
            encoder.copy_buffer_to_buffer(
                &self.extent_buffer,
                0,
                &self.view,
                std::mem::offset_of!(View, extent) as u64,
                16,
            );
            compute(encoder, &self.pipelines.count, self.layers.iter(), 1);
            compute(
                encoder,
                &self.pipelines.transport,
                self.layers.iter().filter(|layer| layer.sides.is_some()),
                STRIDING_GROUPS,
            );
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&self.pipelines.shade_cells);
            pass.set_bind_group(0, &self.view_group, &[]);
            self.grids.iter().for_each(|grid| grid.shade(&mut pass));
            drop(pass);
            // Volumes read the depth buffer, so they need a second pass that does not write it.
            let has_volumes = self.grids.iter().any(|grid| grid.is_volume);
            for is_first in [true, false].into_iter().filter(|is_first| *is_first || has_volumes) {
                let (is_last, store) = (is_first != has_volumes, wgpu::StoreOp::Store);
                let load = if is_first { wgpu::LoadOp::Clear(wgpu::Color::BLACK) } else { wgpu::LoadOp::Load };
                let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                    color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                        view: multisampled.as_ref().unwrap_or(target),
                        depth_slice: None,
                        resolve_target: multisampled.as_ref().filter(|_| is_last).map(|_| target),
                        ops: wgpu::Operations { load, store },
                    })],
                    depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                        view: depth,
                        depth_ops: is_first.then_some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store }),
                        stencil_ops: None,
                    }),
                    timestamp_writes: timers
                        .as_mut()
                        .and_then(|timers| timers.render("draw", self.layers.len() as u32)),
                    ..Default::default()
                });
                pass.set_bind_group(0, &self.view_group, &[]);
                if is_first {
                    self.record_opaque(&mut pass);
                }
                if is_last {
                    self.record_transparent(&mut pass);
                }
            }
        });
    }

    fn record_opaque(&self, pass: &mut wgpu::RenderPass<'_>) {
        pass.set_pipeline(&self.pipelines.ground);
        pass.draw(0..3, 0..1);
        for (solid, group) in self.pipelines.solids.iter().zip(&self.solids) {
            pass.set_pipeline(&solid.pipeline);
            pass.set_bind_group(1, group, &[]);
            pass.draw(0..solid.vertices, 0..1);
        }
        self.grids.iter().filter(|grid| !grid.is_volume).for_each(|grid| grid.draw(pass));
        self.layers.iter().filter(|layer| layer.is_opaque).for_each(|layer| layer.draw(pass));
    }

    fn record_transparent(&self, pass: &mut wgpu::RenderPass<'_>) {
        for volume in self.grids.iter().filter(|grid| grid.is_volume) {
            pass.set_bind_group(2, self.depth_group.as_ref(), &[]);
            volume.draw(pass);
        }
        self.layers.iter().filter(|layer| !layer.is_opaque).for_each(|layer| layer.draw(pass));
        pass.set_pipeline(&self.pipelines.arrows);
        for layer in self.layers.iter().filter(|layer| layer.has_arrows) {
            pass.set_bind_group(1, &layer.fields, &[]);
            pass.draw_indirect(&layer.draws, ARROWS_OFFSET);
        }
    }

    fn upload_view(&self, camera: &Orbit, size: Vec2) {
        let view = View {
            to_clip: camera.clip_matrix(size),
            eye_and_pixel: camera.eye().extend(camera.pixel(size)),
            right_and_focus: camera.right().extend(camera.distance),
            up_and_arrow_length: camera.up().extend(0.06 * camera.distance * self.overlay.arrow_scale),
            forward: camera.forward().extend(0.0),
            ramp: RAMP,
            size,
            shade_range: self.overlay.range.unwrap_or_default(),
            extent: [0; 4],
        };
        self.gpu.queue.write_buffer(&self.view, 0, bytemuck::bytes_of(&view));
    }
}

fn compute<'a>(
    encoder: &mut wgpu::CommandEncoder,
    pipeline: &wgpu::ComputePipeline,
    layers: impl Iterator<Item = &'a Layer>,
    groups: u32,
) {
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(pipeline);
    for layer in layers {
        pass.set_bind_group(0, &layer.results, &[]);
        pass.set_bind_group(1, &layer.fields, &[]);
        pass.dispatch_workgroups(groups, 1, 1);
    }
}
