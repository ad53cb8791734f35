//! Records a frame: preparation and sorting, shadows, opaque and then blended draws,
//! post-processing, and the overlay.

use std::collections::BTreeSet;

use crate::program::Emitter;
use std::sync::{Arc, LazyLock};

use glam::Vec2;

use super::Lens;
use super::grids::GridDraw;
use super::overlay::{self, Measurements, OverlayRenderer};
use super::particles::ParticleDraw;
use super::pass::Pass;
use super::targets::Targets;
use super::views::{EXTENT_OFFSET, Views};
use super::{Orbit, Pipelines};
use crate::gpu::Encoder;
use crate::gpu::{Gpu, Timers};
use crate::scene::{Camera, Overlay};
use crate::sim::Simulation;

const SCENERY_PARTS: [&str; 4] = [
    "draw/shadows",
    "draw/background",
    "draw/colliders",
    "draw/resolve",
];

/// Something that is drawn and timed as one.
type Part<'a> = (&'a str, Box<dyn Fn(&mut wgpu::RenderPass<'_>) + 'a>);

fn renderer_of<'a>((name, _): &Part<'a>) -> Option<&'a str> {
    Some(*name).filter(|name| !SCENERY_PARTS.contains(name))
}

/// The timers, set to count the next passes for a renderer.
fn charged_to<'t>(
    timers: &'t mut Option<&mut Timers>,
    renderer: Option<&str>,
) -> Option<&'t mut Timers> {
    timers
        .as_deref_mut()
        .map(|timers| timers.charged_to(renderer))
}

/// What a frame's renderers are drawn into.
pub struct Attachments<'a> {
    pub color: &'a wgpu::TextureView,
    /// Where a multisampled `color` is resolved to.
    pub resolved: Option<&'a wgpu::TextureView>,
    pub depth: Option<&'a wgpu::TextureView>,
    /// `None` keeps the colour and the depth that are there.
    pub cleared_to: Option<wgpu::Color>,
    /// The corner and the size of the only area that is drawn to.
    pub scissor: Option<[glam::UVec2; 2]>,
}

/// Draws one simulation. In the steady state, a frame creates no GPU resources.
pub struct SceneRenderer {
    /// Whether the sky and the ground are left out, so the background is transparent.
    pub is_transparent: bool,
    gpu: Gpu,
    pipelines: Arc<Pipelines>,
    views: Views,
    overlay: Overlay,
    /// The names of the renderers that are left out.
    hidden: BTreeSet<String>,
    /// Made when an overlay first needs it.
    overlay_renderer: Option<OverlayRenderer>,
    /// Made at the first frame, since a run that is never drawn needs none.
    particle_draws: Option<(Vec<ParticleDraw>, Vec<GridDraw>)>,
    /// One bind group for each collider that is drawn.
    colliders: Vec<wgpu::BindGroup>,
    targets: Option<Targets>,
}

impl SceneRenderer {
    pub fn new(
        gpu: &Gpu,
        simulation: &Simulation,
        pipelines: Arc<Pipelines>,
        overlay: &Overlay,
    ) -> Self {
        let (layouts, colliders) = (&pipelines.layouts, pipelines.colliders.iter());
        let views = Views::new(gpu, layouts);
        Self {
            is_transparent: false,
            gpu: gpu.clone(),
            hidden: BTreeSet::new(),
            overlay_renderer: None,
            views,
            overlay: overlay.clone(),
            particle_draws: None,
            colliders: colliders
                .map(|collider_draw| {
                    collider_draw.bind(gpu, &layouts.collider, simulation.scene_buffer())
                })
                .collect(),
            pipelines,
            targets: None,
        }
    }

    pub fn set_overlay(&mut self, overlay: &Overlay) {
        let Overlay {
            range,
            color_map,
            arrow_scale,
            distance,
            ..
        } = self.overlay;
        if (Overlay {
            range,
            color_map,
            arrow_scale,
            distance,
            ..overlay.clone()
        }) != self.overlay
        {
            (self.overlay_renderer, self.particle_draws) = (None, None);
        }
        self.overlay.clone_from(overlay);
    }

    pub fn hide(&mut self, renderers: BTreeSet<String>) {
        if renderers != self.hidden {
            (self.hidden, self.overlay_renderer, self.particle_draws) = (renderers, None, None);
        }
    }

    /// Whether an emitter has renderers and all are left out. It then has no overlay either.
    pub fn hides(&self, emitter: &Emitter) -> bool {
        !emitter.renderers.is_empty()
            && emitter
                .renderers
                .iter()
                .all(|renderer| self.hidden.contains(&renderer.name))
    }

    pub fn measurements(&self) -> &Measurements {
        static NOTHING: LazyLock<Measurements> = LazyLock::new(Measurements::default);
        self.overlay_renderer
            .as_ref()
            .map_or(&NOTHING, |overlay_renderer| &overlay_renderer.measurements)
    }

    /// The caller puts it back.
    fn take_overlay_renderer(&mut self, simulation: &Simulation) -> OverlayRenderer {
        let earlier = self.overlay_renderer.take();
        let new = || {
            OverlayRenderer::new(
                &self.gpu,
                simulation,
                &self.overlay,
                &self.pipelines,
                &self.views.without_shadows,
                |emitter| self.hides(emitter),
            )
        };
        earlier.unwrap_or_else(new)
    }

    /// For the overlay's jobs, which need the step but no camera.
    fn upload_any_view(&self, simulation: &Simulation) {
        let lens = Lens::of_orbit(&Camera::default().into(), Vec2::ONE);
        self.gpu
            .submit(|encoder| self.views.upload(encoder, simulation, &self.overlay, &lens));
    }

    /// Whether the overlay needs a measurement before each frame.
    pub fn needs_measuring(&self, simulation: &Simulation) -> bool {
        overlay::is_active(&self.overlay, simulation.program())
    }

    /// Measures the particles for the next frame. Without `wait`, the measurements lag by a frame
    /// or two.
    pub fn measure(&mut self, simulation: &Simulation, wait: bool) -> Result<(), String> {
        self.upload_any_view(simulation);
        let overlay_renderer = self.take_overlay_renderer(simulation);
        self.overlay_renderer.insert(overlay_renderer).measure(
            simulation,
            &self.overlay,
            (&self.views.camera, EXTENT_OFFSET as u64),
            wait,
        )
    }

    /// Call it after each step.
    pub fn follow(&mut self, simulation: &Simulation) {
        if self.overlay.paths {
            self.upload_any_view(simulation);
            let overlay_renderer = self.take_overlay_renderer(simulation);
            self.overlay_renderer.insert(overlay_renderer).follow();
        }
    }

    fn new_draws(&self, simulation: &Simulation) -> (Vec<ParticleDraw>, Vec<GridDraw>) {
        let (gpu, layouts, (mut particle_draws, mut grids)) =
            (&self.gpu, &self.pipelines.layouts, (Vec::new(), Vec::new()));
        for ((index, emitter), own) in simulation
            .program()
            .emitters
            .iter_enumerated()
            .zip(&self.pipelines.renderers)
        {
            for (place, (renderer, pipelines)) in emitter.renderers.iter().zip(own).enumerate() {
                if self.hidden.contains(&renderer.name) {
                    continue;
                }
                if renderer.cells.is_some() {
                    grids.extend(GridDraw::new(
                        gpu,
                        layouts,
                        renderer,
                        &pipelines.draw,
                        emitter,
                        simulation.shared_buffer(),
                    ));
                } else {
                    particle_draws.push(ParticleDraw::new(
                        gpu,
                        layouts,
                        pipelines,
                        simulation,
                        (index, place),
                        &self.overlay,
                    ));
                }
            }
        }
        (particle_draws, grids)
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

        let has_overlay = self.needs_measuring(simulation)
            || self.overlay.distance.is_some()
            || self.overlay.overdraw;
        if has_overlay {
            let overlay_renderer = self.take_overlay_renderer(simulation);
            self.overlay_renderer.insert(overlay_renderer).prepare(
                simulation,
                &self.overlay,
                camera,
                pixels,
                text_scale,
            );
        }
        self.gpu.clone().submit(|encoder| {
            self.prepare(
                encoder,
                simulation,
                &Lens::of_orbit(camera, pixels),
                timers.as_deref_mut(),
            );
            let Some(targets) = &self.targets else { return };
            let light = targets
                .post_targets
                .as_ref()
                .map_or(target, |post_targets| &post_targets.light);
            let attachments = Attachments {
                color: targets.multisampled.as_ref().unwrap_or(light),
                resolved: targets.multisampled.as_ref().map(|_| light),
                depth: targets.depth.as_ref(),
                cleared_to: Some(if self.is_transparent {
                    wgpu::Color::TRANSPARENT
                } else {
                    self.pipelines.background_color
                }),
                scissor: None,
            };
            self.draw_parts(
                encoder,
                &attachments,
                &targets.depth_group,
                timers.as_deref_mut(),
            );
            if let Some((post_targets, pipelines)) = targets
                .post_targets
                .as_ref()
                .zip(self.pipelines.post_process.as_ref())
            {
                post_targets.post_process(
                    encoder,
                    pipelines,
                    &targets.view,
                    target,
                    charged_to(&mut timers, None),
                );
            }
            if let Some(overlay_renderer) = self.overlay_renderer.as_ref().filter(|_| has_overlay) {
                let mut pass = Pass::over(target).begin(
                    encoder,
                    "draw/overlay",
                    charged_to(&mut timers, None),
                );
                overlay_renderer.draw(&mut pass, &self.overlay, simulation.program());
            }
        });
    }

    /// In the view of overdraw: the last frame's fragments for each pixel. This waits for the GPU.
    pub fn overdraw(&self) -> Result<f64, String> {
        let targets = self
            .targets
            .as_ref()
            .and_then(|targets| targets.post_targets.as_ref());
        super::textures::mean_red(
            &self.gpu,
            targets.ok_or("no overdraw was drawn")?.light.texture(),
        )
    }

    /// Draws the renderers into a host's attachments. `readable_depth` is the depth's view for sampling,
    /// if it can be sampled.
    pub fn draw_for_host(
        &mut self,
        encoder: &mut Encoder,
        simulation: &Simulation,
        lens: &Lens,
        attachments: &Attachments<'_>,
        readable_depth: Option<&wgpu::TextureView>,
    ) -> Result<(), String> {
        self.prepare(encoder, simulation, lens, None);
        let Some((targets, (particle_draws, grids))) =
            self.targets.as_ref().zip(self.particle_draws.as_ref())
        else {
            return Ok(());
        };
        let soft = particle_draws
            .iter()
            .filter(|draw| draw.is_soft)
            .map(|draw| &draw.name);
        let mut readers = soft.chain(
            grids
                .iter()
                .filter(|grid| grid.is_volume)
                .map(|grid| &grid.name),
        );
        let depth_group = match (readable_depth, readers.next()) {
            (_, None) => targets.no_depth.clone(),
            (None, Some(name)) => {
                return Err(format!(
                    "`{name}` reads the depth buffer, which therefore needs the usage `TEXTURE_BINDING`"
                ));
            }
            (Some(depth), _) => {
                let layout =
                    &self.pipelines.layouts.depths[usize::from(self.pipelines.output.samples > 1)];
                self.gpu
                    .bind_group(layout, [wgpu::BindingResource::TextureView(depth)])
            }
        };
        self.draw_parts(encoder, attachments, &depth_group, None);
        Ok(())
    }

    /// Everything before the draws: uniforms, sorting, shadows and the grids' textures.
    fn prepare(
        &mut self,
        encoder: &mut Encoder,
        simulation: &Simulation,
        lens: &Lens,
        mut timers: Option<&mut Timers>,
    ) {
        let size = lens.size.as_uvec2().to_array();
        let reusable = self.targets.take().filter(|targets| targets.size == size);
        let targets =
            reusable.unwrap_or_else(|| Targets::new(&self.gpu, &self.pipelines, &self.views, size));
        let (particle_draws, grids) = self
            .particle_draws
            .take()
            .unwrap_or_else(|| self.new_draws(simulation));
        self.views.upload(encoder, simulation, &self.overlay, lens);
        particle_draws
            .iter()
            .for_each(|draw| draw.upload(encoder, simulation));

        for draw in &particle_draws {
            draw.prepare(
                encoder,
                &self.views.without_shadows,
                charged_to(&mut timers, Some(&draw.name)),
            );
        }
        self.cast_shadows(encoder, &targets, &particle_draws, timers.as_deref_mut());
        grids
            .iter()
            .for_each(|grid| grid.follow_emitter(encoder, simulation));
        for grid in grids.iter().filter(|grid| grid.may_be_seen(lens)) {
            self.shade_cells(
                encoder,
                &targets,
                grid,
                charged_to(&mut timers, Some(&grid.name)),
            );
        }
        (self.targets, self.particle_draws) = (Some(targets), Some((particle_draws, grids)));
    }

    fn cast_shadows(
        &self,
        encoder: &mut Encoder,
        targets: &Targets,
        particle_draws: &[ParticleDraw],
        mut timers: Option<&mut Timers>,
    ) {
        let Some(map) = &targets.shadow_map else {
            return;
        };
        let colliders = |pass: &mut wgpu::RenderPass<'_>| {
            for (collider_draw, group) in self.pipelines.colliders.iter().zip(&self.colliders) {
                collider_draw
                    .shadow
                    .iter()
                    .for_each(|pipeline| collider_draw.draw(pass, pipeline, group));
            }
        };
        let mut parts: Vec<Part<'_>> = vec![("draw/shadows", Box::new(colliders))];
        for draw in particle_draws.iter().filter(|draw| draw.casts_shadow()) {
            parts.push((&draw.name, Box::new(|pass| draw.draw_shadow(pass))));
        }
        for (index, parts) in parts
            .chunks(if timers.is_some() { 1 } else { usize::MAX })
            .enumerate()
        {
            let pass = Pass {
                color: None,
                depth: Some((map, true)),
                resolved: None,
                cleared_to: (index == 0).then_some(wgpu::Color::TRANSPARENT),
            };
            let mut pass = pass.begin(
                encoder,
                "draw/shadows",
                charged_to(&mut timers, renderer_of(&parts[0])),
            );
            pass.set_bind_group(0, &self.views.of_sun, &[]);
            pass.set_bind_group(3, &targets.no_depth, &[]);
            parts.iter().for_each(|(_, record)| record(&mut pass));
        }
    }

    fn shade_cells(
        &self,
        encoder: &mut Encoder,
        targets: &Targets,
        grid: &GridDraw,
        timers: Option<&mut Timers>,
    ) {
        let Some(pipeline) = &self.pipelines.shade_cells else {
            return;
        };
        let timestamp_writes = timers.and_then(|timers| timers.compute("draw/cells", 1));
        let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
            label: None,
            timestamp_writes,
        });
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &targets.view, &[]);
        grid.shade(&mut pass);
    }

    /// Volumes and soft edges read the depth buffer, so blended parts are drawn in passes that do
    /// not write it.
    fn draw_parts(
        &self,
        encoder: &mut Encoder,
        attachments: &Attachments<'_>,
        depth_group: &wgpu::BindGroup,
        mut timers: Option<&mut Timers>,
    ) {
        let Some((targets, (particle_draws, grids))) =
            self.targets.as_ref().zip(self.particle_draws.as_ref())
        else {
            return;
        };
        let mut blended = blended_parts(depth_group, particle_draws, grids);
        // Or the last renderer's time would include it.
        if timers.is_some() && attachments.resolved.is_some() {
            blended.push(("draw/resolve", Box::new(|_| {})));
        }
        let phases = &[self.opaque_parts(targets, particle_draws, grids), blended];
        let size = if timers.is_some() { 1 } else { usize::MAX };
        let of_phase = |phase: usize| {
            phases[phase]
                .chunks(size)
                .map(move |parts| (phase == 0, parts))
        };
        let passes: Vec<(bool, &[Part<'_>])> = of_phase(0).chain(of_phase(1)).collect();
        for (index, (writes_depth, parts)) in passes.iter().enumerate() {
            let pass = Pass {
                color: Some(attachments.color),
                resolved: attachments.resolved.filter(|_| index + 1 == passes.len()),
                depth: attachments.depth.map(|depth| (depth, *writes_depth)),
                cleared_to: attachments.cleared_to.filter(|_| index == 0),
            };
            let mut pass = pass.begin(
                encoder,
                parts[0].0,
                charged_to(&mut timers, renderer_of(&parts[0])),
            );
            if let Some([corner, size]) = attachments.scissor {
                pass.set_scissor_rect(corner.x, corner.y, size.x, size.y);
            }
            pass.set_bind_group(0, &targets.view, &[]);
            parts.iter().for_each(|(_, record)| record(&mut pass));
        }
    }

    fn opaque_parts<'a>(
        &'a self,
        targets: &'a Targets,
        particle_draws: &'a [ParticleDraw],
        grids: &'a [GridDraw],
    ) -> Vec<Part<'a>> {
        let background = |pass: &mut wgpu::RenderPass<'_>| {
            if let Some(pipeline) = self
                .pipelines
                .background
                .as_ref()
                .filter(|_| !self.is_transparent)
            {
                pass.set_pipeline(pipeline);
                pass.draw(0..3, 0..1);
            }
        };
        let mut parts: Vec<Part<'_>> = vec![("draw/background", Box::new(background))];
        for (collider_draw, group) in self.pipelines.colliders.iter().zip(&self.colliders) {
            parts.push((
                "draw/colliders",
                Box::new(move |pass| collider_draw.draw(pass, &collider_draw.pipeline, group)),
            ));
        }
        for slice in grids.iter().filter(|grid| !grid.is_volume) {
            parts.push((&slice.name, Box::new(|pass| slice.draw(pass))));
        }
        for draw in particle_draws.iter().filter(|draw| draw.is_opaque) {
            parts.push((
                &draw.name,
                Box::new(|pass| draw.draw(pass, &targets.no_depth)),
            ));
        }
        parts
    }
}

fn blended_parts<'a>(
    depth_group: &'a wgpu::BindGroup,
    particle_draws: &'a [ParticleDraw],
    grids: &'a [GridDraw],
) -> Vec<Part<'a>> {
    let mut parts: Vec<Part<'_>> = Vec::new();
    for volume in grids.iter().filter(|grid| grid.is_volume) {
        let draw = move |pass: &mut wgpu::RenderPass<'_>| {
            pass.set_bind_group(2, depth_group, &[]);
            volume.draw(pass);
        };
        parts.push((&volume.name, Box::new(draw)));
    }
    for draw in particle_draws.iter().filter(|draw| !draw.is_opaque) {
        parts.push((
            &draw.name,
            Box::new(move |pass| draw.draw(pass, depth_group)),
        ));
    }
    parts
}
