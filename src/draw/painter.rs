//! Records a frame.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};
use wgpu::BufferUsages as Usage;

use super::grids::GridLayer;
use super::layers::{Layer, layers};
use super::overlay::{self, Annotator, Findings, RAMPS, STRIDING_GROUPS};
use super::shaders::DEPTH_FORMAT;
use super::{Orbit, Pipelines, picture};
use crate::scene::{Camera, Overlay};
use crate::sim::{Gpu, Simulation, Timers};

/// As in `shaders/draw/view.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct View {
    to_clip: glam::Mat4,
    eye_and_pixel: Vec4,
    right_and_focus: Vec4,
    up_and_arrow_length: Vec4,
    forward: Vec3,
    step: u32,
    ramp: [Vec4; 6],
    size: Vec2,
    shade_range: [f32; 2],
    extent: [u32; 4],
}

/// Something that is drawn and timed as one.
type Part<'a> = (&'a str, Box<dyn Fn(&mut wgpu::RenderPass<'_>) + 'a>);

/// Draws one simulation. A steady frame creates nothing.
pub struct Painter {
    gpu: Gpu,
    pipelines: Arc<Pipelines>,
    view: wgpu::Buffer,
    view_group: wgpu::BindGroup,
    overlay: Overlay,
    annotator: Annotator,
    layers: Vec<Layer>,
    grids: Vec<GridLayer>,
    /// One for each of the pipelines' solids.
    solids: Vec<wgpu::BindGroup>,
    targets: Option<Targets>,
}

struct Targets {
    depth: wgpu::TextureView,
    depth_group: wgpu::BindGroup,
    multisampled: Option<wgpu::TextureView>,
}

impl Painter {
    pub fn new(gpu: &Gpu, simulation: &Simulation, pipelines: Arc<Pipelines>, overlay: &Overlay) -> Self {
        let (layouts, view) =
            (&pipelines.layouts, gpu.buffer("view", size_of::<View>() as u64, Usage::UNIFORM | Usage::COPY_DST));
        let view_group = gpu.bind_whole(&layouts.view, &[&view]);
        let mut grids = Vec::new();
        for (emitter, own) in simulation.program().emitters.iter().zip(&pipelines.renderers) {
            let layer = |(renderer, pipeline)| {
                GridLayer::new(gpu, layouts, renderer, pipeline, emitter, simulation.seen_buffer())
            };
            grids.extend(emitter.renderers.iter().zip(own).filter_map(layer));
        }
        Self {
            gpu: gpu.clone(),
            annotator: Annotator::new(gpu, simulation, overlay, &pipelines.overlay, layouts, &view_group),
            view,
            view_group,
            overlay: overlay.clone(),
            layers: layers(gpu, simulation, &pipelines, overlay),
            grids,
            solids: pipelines
                .solids
                .iter()
                .map(|solid| solid.bind(gpu, &layouts.collider, simulation.scene_buffer()))
                .collect(),
            pipelines,
            targets: None,
        }
    }

    pub fn set_overlay(&mut self, simulation: &Simulation, overlay: &Overlay) {
        let Overlay { range, color_map, arrow_scale, distance, .. } = self.overlay;
        if (Overlay { range, color_map, arrow_scale, distance, ..overlay.clone() }) != self.overlay {
            let Pipelines { overlay: pipelines, layouts, .. } = &*self.pipelines;
            self.annotator = Annotator::new(&self.gpu, simulation, overlay, pipelines, layouts, &self.view_group);
            self.layers = layers(&self.gpu, simulation, &self.pipelines, overlay);
        }
        self.overlay.clone_from(overlay);
    }

    pub fn findings(&self) -> &Findings {
        &self.annotator.findings
    }

    /// Whether the overlay needs a measurement before each frame.
    pub fn needs_measuring(&self, simulation: &Simulation) -> bool {
        overlay::is_active(&self.overlay, simulation.program())
    }

    /// Measures the particles for the next frame. Without `wait`, the findings follow a frame or two behind.
    pub fn measure(&mut self, simulation: &Simulation, wait: bool) -> Result<(), String> {
        self.upload_view(simulation, &Camera::default().into(), Vec2::ONE);
        self.annotator.measure(simulation, &self.overlay, (&self.view, std::mem::offset_of!(View, extent) as u64), wait)
    }

    /// Call it after each step.
    pub fn follow(&self, simulation: &Simulation) {
        if self.overlay.paths {
            self.upload_view(simulation, &Camera::default().into(), Vec2::ONE);
            self.annotator.follow();
        }
    }

    /// Draws into a texture of [`picture::FORMAT`]. With timers, each part gets a pass of its own.
    pub fn draw(
        &mut self,
        simulation: &Simulation,
        camera: &Orbit,
        target: &wgpu::TextureView,
        text_scale: f32,
        mut timers: Option<&mut Timers>,
    ) {
        let size = [target.texture().width(), target.texture().height()];
        let pixels = Vec2::new(size[0] as f32, size[1] as f32);
        self.upload_view(simulation, camera, pixels);
        self.annotator.prepare(simulation, &self.overlay, camera, pixels, text_scale);
        let kept = self.targets.take().filter(|targets| targets.depth.texture().size() == target.texture().size());
        let targets = kept.unwrap_or_else(|| self.new_targets(size));
        self.gpu.submit(|encoder| {
            self.prepare(encoder, timers.as_deref_mut());
            // Volumes read the depth buffer, so what is transparent comes in passes that do not write it.
            let phases = [self.opaque_parts(), self.transparent_parts(&targets)];
            let size = if timers.is_some() { 1 } else { usize::MAX };
            let passes: Vec<(bool, &[Part<'_>])> = [true, false]
                .into_iter()
                .zip(&phases)
                .flat_map(|(writes, parts)| parts.chunks(size).map(move |parts| (writes, parts)))
                .collect();
            for (index, (writes_depth, parts)) in passes.iter().enumerate() {
                let store = wgpu::StoreOp::Store;
                let (load, depth_load) = if index == 0 {
                    (wgpu::LoadOp::Clear(wgpu::Color::BLACK), wgpu::LoadOp::Clear(0.0))
                } else {
                    (wgpu::LoadOp::Load, wgpu::LoadOp::Load)
                };
                let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                    color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                        view: targets.multisampled.as_ref().unwrap_or(target),
                        depth_slice: None,
                        resolve_target: targets
                            .multisampled
                            .as_ref()
                            .filter(|_| index + 1 == passes.len())
                            .map(|_| target),
                        ops: wgpu::Operations { load, store },
                    })],
                    depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                        view: &targets.depth,
                        depth_ops: writes_depth.then_some(wgpu::Operations { load: depth_load, store }),
                        stencil_ops: None,
                    }),
                    timestamp_writes: timers.as_mut().and_then(|timers| timers.render(parts[0].0, 1)),
                    ..Default::default()
                });
                pass.set_bind_group(0, &self.view_group, &[]);
                parts.iter().for_each(|(_, record)| record(&mut pass));
            }
            if self.needs_measuring(simulation) || self.overlay.distance.is_some() {
                let mut pass =
                    picture::flat_pass(encoder, target, timers.and_then(|timers| timers.render("draw/overlay", 1)));
                self.annotator.draw(&mut pass, &self.overlay, simulation.program());
            }
        });
        self.targets = Some(targets);
    }

    fn new_targets(&self, size: [u32; 2]) -> Targets {
        let samples = self.pipelines.samples;
        let texture = |format| {
            picture::texture(&self.gpu, size, format, samples, wgpu::TextureUsages::TEXTURE_BINDING)
                .create_view(&Default::default())
        };
        let (depth, layout) = (texture(DEPTH_FORMAT), &self.pipelines.layouts.depths[usize::from(samples > 1)]);
        let depth_group = self.gpu.bind_group(layout, [wgpu::BindingResource::TextureView(&depth)]);
        Targets { depth, depth_group, multisampled: (samples > 1).then(|| texture(picture::FORMAT)) }
    }

    fn prepare(&self, encoder: &mut wgpu::CommandEncoder, timers: Option<&mut Timers>) {
        let timestamp_writes =
            timers.and_then(|timers| timers.compute("draw/prepare", (self.layers.len() + self.grids.len()) as u32));
        let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
        for layer in &self.layers {
            pass.set_bind_group(0, &layer.results, &[]);
            pass.set_bind_group(1, &layer.fields, &[]);
            pass.set_pipeline(&self.pipelines.count);
            pass.dispatch_workgroups(1, 1, 1);
            if layer.sides.is_some() {
                pass.set_pipeline(&self.pipelines.transport);
                pass.dispatch_workgroups(STRIDING_GROUPS, 1, 1);
            }
        }
        pass.set_pipeline(&self.pipelines.shade_cells);
        pass.set_bind_group(0, &self.view_group, &[]);
        self.grids.iter().for_each(|grid| grid.shade(&mut pass));
    }

    fn opaque_parts(&self) -> Vec<Part<'_>> {
        let mut parts: Vec<Part<'_>> = vec![(
            "draw/background",
            Box::new(|pass| {
                pass.set_pipeline(&self.pipelines.ground);
                pass.draw(0..3, 0..1);
            }),
        )];
        for (solid, group) in self.pipelines.solids.iter().zip(&self.solids) {
            parts.push((
                "draw/colliders",
                Box::new(move |pass| {
                    pass.set_pipeline(&solid.pipeline);
                    pass.set_bind_group(1, group, &[]);
                    pass.draw(0..solid.vertices, 0..1);
                }),
            ));
        }
        self.grids
            .iter()
            .filter(|grid| !grid.is_volume)
            .for_each(|grid| parts.push((&grid.name, Box::new(|pass| grid.draw(pass)))));
        self.layers
            .iter()
            .filter(|layer| layer.is_opaque)
            .for_each(|layer| parts.push((&layer.name, Box::new(|pass| layer.draw(pass)))));
        parts
    }

    fn transparent_parts<'a>(&'a self, targets: &'a Targets) -> Vec<Part<'a>> {
        let mut parts: Vec<Part<'_>> = Vec::new();
        for volume in self.grids.iter().filter(|grid| grid.is_volume) {
            parts.push((
                &volume.name,
                Box::new(|pass| {
                    pass.set_bind_group(2, &targets.depth_group, &[]);
                    volume.draw(pass);
                }),
            ));
        }
        self.layers
            .iter()
            .filter(|layer| !layer.is_opaque)
            .for_each(|layer| parts.push((&layer.name, Box::new(|pass| layer.draw(pass)))));
        parts
    }

    /// All but the measured range, which the GPU fills in.
    fn upload_view(&self, simulation: &Simulation, camera: &Orbit, size: Vec2) {
        let view = View {
            to_clip: camera.clip_matrix(size),
            eye_and_pixel: camera.eye().extend(camera.pixel(size)),
            right_and_focus: camera.right().extend(camera.distance),
            up_and_arrow_length: camera.up().extend(0.06 * camera.distance * self.overlay.arrow_scale),
            forward: camera.forward(),
            step: simulation.step,
            ramp: RAMPS[self.overlay.color_map].map(|color| Vec3::from(color).extend(1.0)),
            size,
            shade_range: self.overlay.range.unwrap_or_default(),
            extent: [0; 4],
        };
        self.gpu.queue.write_buffer(&self.view, 0, &bytemuck::bytes_of(&view)[..std::mem::offset_of!(View, extent)]);
    }
}
