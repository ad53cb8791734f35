//! Records a frame: what is prepared, the shadows, what is opaque, what is blended, developing, and the overlay.

use std::sync::{Arc, LazyLock};

use glam::Vec2;

use super::grids::GridLayer;
use super::layers::Layer;
use super::overlay::{self, Annotator, Findings};
use super::pass::Pass;
use super::targets::Targets;
use super::views::{EXTENT_OFFSET, Views};
use super::{Orbit, Pipelines};
use crate::scene::{Camera, Overlay};
use crate::sim::{Gpu, Simulation, Timers};

/// Something that is drawn and timed as one.
type Part<'a> = (&'a str, Box<dyn Fn(&mut wgpu::RenderPass<'_>) + 'a>);

/// Draws one simulation. A steady frame creates nothing.
pub struct Painter {
    /// Whether the sky and the ground are left out, so that the picture is clear there.
    pub is_cut_out: bool,
    gpu: Gpu,
    pipelines: Arc<Pipelines>,
    views: Views,
    overlay: Overlay,
    /// Made when an overlay first needs it.
    annotator: Option<Annotator>,
    /// Made at the first frame, since a run that is never drawn needs none.
    layers: Option<(Vec<Layer>, Vec<GridLayer>)>,
    /// One for each of the pipelines' solids.
    solids: Vec<wgpu::BindGroup>,
    targets: Option<Targets>,
}

impl Painter {
    pub fn new(gpu: &Gpu, simulation: &Simulation, pipelines: Arc<Pipelines>, overlay: &Overlay) -> Self {
        let (layouts, solids) = (&pipelines.layouts, pipelines.solids.iter());
        let views = Views::new(gpu, layouts);
        Self {
            is_cut_out: false,
            gpu: gpu.clone(),
            annotator: None,
            views,
            overlay: overlay.clone(),
            layers: None,
            solids: solids.map(|solid| solid.bind(gpu, &layouts.collider, simulation.scene_buffer())).collect(),
            pipelines,
            targets: None,
        }
    }

    pub fn set_overlay(&mut self, overlay: &Overlay) {
        let Overlay { range, color_map, arrow_scale, distance, .. } = self.overlay;
        if (Overlay { range, color_map, arrow_scale, distance, ..overlay.clone() }) != self.overlay {
            (self.annotator, self.layers) = (None, None);
        }
        self.overlay.clone_from(overlay);
    }

    pub fn findings(&self) -> &Findings {
        static NOTHING: LazyLock<Findings> = LazyLock::new(Findings::default);
        self.annotator.as_ref().map_or(&NOTHING, |annotator| &annotator.findings)
    }

    /// The caller puts it back.
    fn take_annotator(&mut self, simulation: &Simulation) -> Annotator {
        let Pipelines { overlay: pipelines, layouts, .. } = &*self.pipelines;
        let new = || Annotator::new(&self.gpu, simulation, &self.overlay, pipelines, layouts, &self.views.unshaded);
        self.annotator.take().unwrap_or_else(new)
    }

    /// Whether the overlay needs a measurement before each frame.
    pub fn needs_measuring(&self, simulation: &Simulation) -> bool {
        overlay::is_active(&self.overlay, simulation.program())
    }

    /// Measures the particles for the next frame. Without `wait`, the findings follow a frame or two behind.
    pub fn measure(&mut self, simulation: &Simulation, wait: bool) -> Result<(), String> {
        self.views.upload(simulation, &self.overlay, &Camera::default().into(), Vec2::ONE);
        let annotator = self.take_annotator(simulation);
        self.annotator.insert(annotator).measure(
            simulation,
            &self.overlay,
            (&self.views.camera, EXTENT_OFFSET as u64),
            wait,
        )
    }

    /// Call it after each step.
    pub fn follow(&mut self, simulation: &Simulation) {
        if self.overlay.paths {
            self.views.upload(simulation, &self.overlay, &Camera::default().into(), Vec2::ONE);
            let annotator = self.take_annotator(simulation);
            self.annotator.insert(annotator).follow();
        }
    }

    fn new_layers(&self, simulation: &Simulation) -> (Vec<Layer>, Vec<GridLayer>) {
        let (gpu, layouts, (mut layers, mut grids)) = (&self.gpu, &self.pipelines.layouts, (Vec::new(), Vec::new()));
        for (index, (emitter, own)) in simulation.program().emitters.iter().zip(&self.pipelines.looks).enumerate() {
            for (place, (look, pipelines)) in emitter.looks.iter().zip(own).enumerate() {
                if look.style.figure.shows_grid() {
                    grids.extend(GridLayer::new(
                        gpu,
                        layouts,
                        look,
                        &pipelines.draw,
                        emitter,
                        simulation.seen_buffer(),
                    ));
                } else {
                    layers.push(Layer::new(gpu, layouts, pipelines, simulation, (index, place), &self.overlay));
                }
            }
        }
        (layers, grids)
    }

    /// Draws into a texture of [`super::FORMAT`]. With timers, each part gets a pass of its own.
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
        self.views.upload(simulation, &self.overlay, camera, pixels);
        let is_annotated = self.needs_measuring(simulation) || self.overlay.distance.is_some();
        if is_annotated {
            let annotator = self.take_annotator(simulation);
            self.annotator.insert(annotator).prepare(simulation, &self.overlay, camera, pixels, text_scale);
        }
        let kept = self.targets.take().filter(|targets| targets.size == size);
        let targets = kept.unwrap_or_else(|| Targets::new(&self.gpu, &self.pipelines, &self.views, size));
        let (layers, grids) = self.layers.take().unwrap_or_else(|| self.new_layers(simulation));
        layers.iter().for_each(|layer| layer.upload(&self.gpu, simulation));
        self.gpu.submit(|encoder| {
            let timestamp_writes =
                timers.as_mut().and_then(|timers| timers.compute("draw/prepare", layers.len() as u32));
            let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
            pass.set_bind_group(0, &self.views.unshaded, &[]);
            layers.iter().for_each(|layer| layer.prepare(&mut pass, &self.pipelines.count));
            drop(pass);
            let sorted = layers.iter().filter_map(|layer| Some((&layer.sort_name, layer.sorter.as_ref()?)));
            sorted.for_each(|(name, sorter)| sorter.record(encoder, &self.pipelines.sort, name, timers.as_deref_mut()));
            self.cast_shadows(encoder, &targets, &layers, timers.as_deref_mut());
            self.shade_cells(encoder, &targets, &grids, timers.as_deref_mut());
            let phases = [self.opaque_parts(&targets, &layers, &grids), blended_parts(&targets, &layers, &grids)];
            self.draw_parts(encoder, &targets, target, &phases, timers.as_deref_mut());
            if let Some((film, pipelines)) = targets.film.as_ref().zip(self.pipelines.develop.as_ref()) {
                film.develop(encoder, pipelines, &targets.view, target, timers.as_deref_mut());
            }
            if let Some(annotator) = self.annotator.as_ref().filter(|_| is_annotated) {
                let mut pass = Pass::over(target).begin(encoder, "draw/overlay", timers);
                annotator.draw(&mut pass, &self.overlay, simulation.program());
            }
        });
        (self.targets, self.layers) = (Some(targets), Some((layers, grids)));
    }

    fn cast_shadows(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        targets: &Targets,
        layers: &[Layer],
        timers: Option<&mut Timers>,
    ) {
        let Some(map) = &targets.shadow_map else { return };
        let mut pass =
            Pass { color: None, depth: Some((map, true)), ..Pass::onto(map) }.begin(encoder, "draw/shadows", timers);
        pass.set_bind_group(0, &self.views.of_sun, &[]);
        for (solid, group) in self.pipelines.solids.iter().zip(&self.solids) {
            solid.shadow.iter().for_each(|pipeline| solid.draw(&mut pass, pipeline, group));
        }
        pass.set_bind_group(3, &targets.no_depth, &[]);
        layers.iter().for_each(|layer| layer.draw_shadow(&mut pass));
    }

    fn shade_cells(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        targets: &Targets,
        grids: &[GridLayer],
        timers: Option<&mut Timers>,
    ) {
        if grids.is_empty() {
            return;
        }
        let timestamp_writes = timers.and_then(|timers| timers.compute("draw/cells", grids.len() as u32));
        let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
        pass.set_pipeline(&self.pipelines.shade_cells);
        pass.set_bind_group(0, &targets.view, &[]);
        grids.iter().for_each(|grid| grid.shade(&mut pass));
    }

    /// Volumes and soft edges read the depth buffer, so what is blended comes in passes that do not write it.
    fn draw_parts(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        targets: &Targets,
        target: &wgpu::TextureView,
        phases: &[Vec<Part<'_>>; 2],
        mut timers: Option<&mut Timers>,
    ) {
        let size = if timers.is_some() { 1 } else { usize::MAX };
        let of_phase = |phase: usize| phases[phase].chunks(size).map(move |parts| (phase == 0, parts));
        let passes: Vec<(bool, &[Part<'_>])> = of_phase(0).chain(of_phase(1)).collect();
        let resolved = targets.film.as_ref().map_or(target, |film| &film.light);
        let background = if self.is_cut_out { wgpu::Color::TRANSPARENT } else { self.pipelines.background_color };
        for (index, (writes_depth, parts)) in passes.iter().enumerate() {
            let pass = Pass {
                color: Some(targets.multisampled.as_ref().unwrap_or(resolved)),
                resolved: Some(resolved).filter(|_| targets.multisampled.is_some() && index + 1 == passes.len()),
                depth: targets.depth.as_ref().map(|depth| (depth, *writes_depth)),
                cleared_to: (index == 0).then_some(background),
            };
            let mut pass = pass.begin(encoder, parts[0].0, timers.as_deref_mut());
            pass.set_bind_group(0, &targets.view, &[]);
            parts.iter().for_each(|(_, record)| record(&mut pass));
        }
    }

    fn opaque_parts<'a>(&'a self, targets: &'a Targets, layers: &'a [Layer], grids: &'a [GridLayer]) -> Vec<Part<'a>> {
        let background = |pass: &mut wgpu::RenderPass<'_>| {
            if let Some(pipeline) = self.pipelines.background.as_ref().filter(|_| !self.is_cut_out) {
                pass.set_pipeline(pipeline);
                pass.draw(0..3, 0..1);
            }
        };
        let mut parts: Vec<Part<'_>> = vec![("draw/background", Box::new(background))];
        for (solid, group) in self.pipelines.solids.iter().zip(&self.solids) {
            parts.push(("draw/colliders", Box::new(move |pass| solid.draw(pass, &solid.pipeline, group))));
        }
        for slice in grids.iter().filter(|grid| !grid.is_volume) {
            parts.push((&slice.name, Box::new(|pass| slice.draw(pass))));
        }
        for layer in layers.iter().filter(|layer| layer.is_opaque) {
            parts.push((&layer.name, Box::new(|pass| layer.draw(pass, &targets.no_depth))));
        }
        parts
    }
}

fn blended_parts<'a>(targets: &'a Targets, layers: &'a [Layer], grids: &'a [GridLayer]) -> Vec<Part<'a>> {
    let mut parts: Vec<Part<'_>> = Vec::new();
    for volume in grids.iter().filter(|grid| grid.is_volume) {
        let draw = |pass: &mut wgpu::RenderPass<'_>| {
            pass.set_bind_group(2, &targets.depth_group, &[]);
            volume.draw(pass);
        };
        parts.push((&volume.name, Box::new(draw)));
    }
    for layer in layers.iter().filter(|layer| !layer.is_opaque) {
        parts.push((&layer.name, Box::new(|pass| layer.draw(pass, &targets.depth_group))));
    }
    parts
}
