//! Keeps what one simulation is drawn with, and draws it for the window, a picture or a host.

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock};

use glam::Vec2;

use super::draws::{Context, Draw, Draws};
use super::frame::{Attachments, Frame};
use super::lights::LightCounts;
use super::overlay::{self, Measurements, OverlayRenderer};
use super::pass::{Pass, charged_to};
use super::purpose::Shown;
use super::targets::{DepthGroups, Targets};
use super::views::{EXTENT_OFFSET, Views};
use super::{Lens, Orbit, Pipelines};
use crate::gpu::{Encoder, Gpu, Timers};
use crate::program::Emitter;
use crate::scene::{Camera, Overlay, Phase};
use crate::sim::Simulation;

/// Draws one simulation. In the steady state, a frame creates no GPU resources.
pub struct SceneRenderer {
    /// Whether the frame goes to a file, and so must not depend on earlier ones.
    pub is_saved: bool,
    pub views: Views,
    gpu: Gpu,
    pipelines: Arc<Pipelines>,
    overlay: Overlay,
    /// The names of the renderers that are left out.
    hidden: BTreeSet<String>,
    /// Made when an overlay first needs it.
    overlay_renderer: Option<OverlayRenderer>,
    /// Made at the first frame, since a run that is never drawn needs none.
    draws: Option<Draws>,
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
            is_saved: false,
            gpu: gpu.clone(),
            hidden: BTreeSet::new(),
            overlay_renderer: None,
            views,
            overlay: overlay.clone(),
            draws: None,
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
            (self.overlay_renderer, self.draws) = (None, None);
        }
        self.overlay.clone_from(overlay);
    }

    pub fn hide(&mut self, renderers: BTreeSet<String>) {
        if renderers != self.hidden {
            (self.hidden, self.overlay_renderer, self.draws) = (renderers, None, None);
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
                &self.views.unlit,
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

    /// The lights of the last frame, if the scene has any. Without `wait`, they lag by a frame or two.
    pub fn light_counts(&self, wait: bool) -> Option<LightCounts> {
        let lights = self.draws.as_ref()?.lights.as_ref()?;
        if wait {
            lights.counts(&self.gpu).ok()
        } else {
            Some(lights.recent_counts())
        }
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
            self.draw_scene(
                encoder,
                simulation,
                &Lens::of_orbit(camera, pixels),
                target,
                timers.as_deref_mut(),
            );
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

    /// All but the overlay.
    pub fn draw_scene(
        &mut self,
        encoder: &mut Encoder,
        simulation: &Simulation,
        lens: &Lens,
        target: &wgpu::TextureView,
        mut timers: Option<&mut Timers>,
    ) {
        self.prepare(encoder, simulation, lens, timers.as_deref_mut());
        let Some(frame @ Frame { targets, .. }) = self.frame() else {
            return;
        };
        let light = targets
            .post_targets
            .as_ref()
            .map_or(target, |post_targets| &post_targets.light);
        let attachments = Attachments {
            color: targets.multisampled.as_ref().unwrap_or(light),
            resolved: targets.multisampled.as_ref().map(|_| light),
            depth: targets.depth.as_ref(),
            cleared_to: Some(if self.views.backdrop.ground != Shown::Drawn {
                wgpu::Color::TRANSPARENT
            } else {
                self.pipelines.background_color
            }),
            scissor: None,
        };
        frame.draw(
            encoder,
            &attachments,
            &targets.depth_groups,
            false,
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
    }

    /// Lists and sorts what a lens sees, and draws nothing.
    pub(super) fn list(&mut self, simulation: &Simulation, lens: &Lens) -> Option<Frame<'_>> {
        self.gpu
            .clone()
            .submit(|encoder| self.prepare(encoder, simulation, lens, None));
        self.frame()
    }

    /// For `Layer::Motion`: gives each draw of particles its moves to the next frame. They come in the
    /// order of `GeometryReader::poses`.
    pub fn set_moves(&mut self, simulation: &Simulation, moves: &[Vec<(u32, glam::Affine3A)>]) {
        let context = Context {
            gpu: &self.gpu,
            layouts: &self.pipelines.layouts,
            simulation,
            overlay: &self.overlay,
            view: &self.views.unlit,
        };
        let draws = self
            .draws
            .get_or_insert_with(|| Draws::new(&context, &self.pipelines, &self.hidden));
        let particles = draws
            .all
            .iter()
            .filter(|draw| draw.phase != Phase::Decal)
            .filter_map(Draw::particles);
        particles
            .zip(moves)
            .for_each(|(draw, moves)| draw.set_moves(&self.gpu, moves));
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
    /// if it can be sampled, and `albedo` the share of a light that the host's surfaces reflect.
    pub fn draw_for_host(
        &mut self,
        encoder: &mut Encoder,
        simulation: &Simulation,
        lens: &Lens,
        attachments: &Attachments<'_>,
        (readable_depth, albedo): (Option<&wgpu::TextureView>, f32),
    ) -> Result<(), String> {
        self.views.host_albedo = albedo;
        self.prepare(encoder, simulation, lens, None);
        let Some(frame) = self.frame() else {
            return Ok(());
        };
        let all = || frame.draws.all.iter();
        if let Some(draw) = all().find(|draw| draw.reads_depth && readable_depth.is_none()) {
            return Err(format!(
                "`{}` reads the depth buffer, which therefore needs the usage `TEXTURE_BINDING`",
                draw.name
            ));
        }
        let color = attachments.color.texture();
        let can_be_copied =
            color.sample_count() > 1 || color.usage().contains(wgpu::TextureUsages::COPY_SRC);
        if let Some(draw) = all().find(|draw| draw.phase == Phase::Distortion && !can_be_copied) {
            return Err(format!(
                "`{}` bends the colour target, which therefore needs the usage `COPY_SRC`",
                draw.name
            ));
        }
        let depths = DepthGroups::new(
            &self.gpu,
            &self.pipelines,
            readable_depth,
            frame.targets.distortion.as_ref(),
        );
        frame.draw(
            encoder,
            attachments,
            &depths,
            readable_depth.is_some() && albedo > 0.0,
            None,
        );
        Ok(())
    }

    /// `None` before the first `prepare`.
    fn frame(&self) -> Option<Frame<'_>> {
        Some(Frame {
            pipelines: &self.pipelines,
            views: &self.views,
            targets: self.targets.as_ref()?,
            draws: self.draws.as_ref()?,
            colliders: if self.views.backdrop.colliders == Shown::Absent {
                &[]
            } else {
                &self.colliders
            },
        })
    }

    /// Everything before the draws: uniforms, sorting, lights, shadows and the grids' textures.
    fn prepare(
        &mut self,
        encoder: &mut Encoder,
        simulation: &Simulation,
        lens: &Lens,
        mut timers: Option<&mut Timers>,
    ) {
        let (gpu, pipelines, size) = (&self.gpu, &*self.pipelines, lens.size.as_uvec2().to_array());
        self.targets.take_if(|targets| targets.size != size);
        let targets = self
            .targets
            .get_or_insert_with(|| Targets::new(gpu, pipelines, &self.views, size));
        let context = Context {
            gpu,
            layouts: &pipelines.layouts,
            simulation,
            overlay: &self.overlay,
            view: &self.views.unlit,
        };
        let draws = self
            .draws
            .get_or_insert_with(|| Draws::new(&context, pipelines, &self.hidden));
        self.views.upload(encoder, simulation, &self.overlay, lens);
        draws.prepare(
            encoder,
            &context,
            targets,
            self.is_saved,
            timers.as_deref_mut(),
        );
        if let Some(frame) = self.frame() {
            frame.light(encoder, lens, timers);
        }
    }
}
