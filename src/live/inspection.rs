//! A session's debugging state: overlays, watched attributes, probes and the selected particle.

use std::ops::RangeInclusive;
use std::path::Path;

use image::DynamicImage;

use super::{Running, Session};
use crate::gpu::Readback;
use crate::program::FILTER;
use crate::render::{self, Backdrop, Orbit, Shown};
use crate::scene::{Camera, Overlay};
use crate::sim::{Selected, Trace};

/// The number of times that a run is measured to frame it with the camera.
const FRAMING_SAMPLES: u64 = 12;

impl Session {
    /// Requests that attributes are stored even if transient or computed. Replaces the earlier
    /// request of `who`.
    pub fn watch(&mut self, who: &'static str, attributes: impl IntoIterator<Item = String>) {
        self.watchers.insert(who, attributes.into_iter().collect());
        let watched = self.watchers.values().flatten().cloned().collect();
        self.change_options(|options| options.watched = watched);
    }

    /// Starts storing those of the attributes that are stored only on demand, and waits for that.
    pub fn store_on_demand(&mut self, attributes: &[String]) -> Result<(), String> {
        let columns = self
            .require_running()?
            .simulation
            .program()
            .emitters
            .iter()
            .flat_map(|emitter| &emitter.layout.columns);
        let missing = columns.filter(|column| {
            column.on_demand && column.lanes.is_empty() && attributes.contains(&column.name)
        });
        let missing: Vec<String> = missing.map(|column| column.name.clone()).collect();
        if !missing.is_empty() {
            self.watch(
                "state",
                [
                    self.watchers.get("state").cloned().unwrap_or_default(),
                    missing,
                ]
                .concat(),
            );
        }
        self.await_options();
        Ok(())
    }

    /// Subscribes to an emitter's event with some attributes, or unsubscribes with `None`. Waits
    /// for the rebuild.
    pub fn subscribe(&mut self, emitter: &str, event: &str, attributes: Option<&[&str]>) {
        let key = (emitter.to_owned(), event.to_owned());
        self.change_options(|options| match attributes {
            Some(attributes) => drop(
                options
                    .subscriptions
                    .insert(key, attributes.iter().map(|name| (*name).into()).collect()),
            ),
            None => drop(options.subscriptions.remove(&key)),
        });
        self.await_options();
    }

    /// Sends subscribed events to the log from now on. Waits for the rebuild.
    pub fn log_events(&mut self) {
        self.change_options(|options| options.logs_events = true);
        self.await_options();
    }

    pub fn subscriptions(&self) -> Vec<(String, String)> {
        self.options.subscriptions.keys().cloned().collect()
    }

    /// Evaluates a condition for every particle, as the attribute `name`.
    pub fn probe(&mut self, name: &str, condition: Option<&str>) {
        self.change_options(|options| match condition {
            Some(condition) => drop(options.probes.insert(name.into(), condition.into())),
            None => drop(options.probes.remove(name)),
        });
    }

    pub fn overlay(&self) -> &Overlay {
        &self.overlay
    }

    pub fn set_overlay(&mut self, overlay: Overlay) {
        let Some(running) = &mut self.running else {
            return;
        };
        running.scene_renderer.set_overlay(&overlay);
        let in_file = running.simulation.program().overlay.clone();
        self.watch(
            "overlay",
            overlay
                .attributes()
                .filter(|name| in_file.attributes().all(|stored| stored != *name)),
        );
        self.probe(
            FILTER,
            (overlay.filter != in_file.filter).then_some(&overlay.filter),
        );
        self.change_options(|options| {
            options.has_sdf_slice = overlay.distance.is_some() && in_file.distance.is_none()
        });
        let is_colored = overlay.color.is_some();
        self.change_options(|options| {
            options.overlaid = (is_colored != in_file.color.is_some()).then_some(is_colored);
            options.overdraw = (overlay.overdraw != in_file.overdraw).then_some(overlay.overdraw);
        });
        self.overlay = overlay;
    }

    pub fn selected(&self) -> Option<&Selected> {
        self.running.as_ref()?.simulation.selected()
    }

    pub fn select(&mut self, selected: Option<Selected>) {
        self.running
            .iter_mut()
            .for_each(|running| running.simulation.select(selected.clone()));
    }

    /// Turns tracing on or off in the kernels of the selected particle's emitter.
    pub fn set_tracing(&mut self, is_tracing: bool) {
        let traced = self
            .selected()
            .filter(|_| is_tracing)
            .map(|selected| selected.emitter.clone());
        self.change_options(|options| options.traced = traced);
    }

    /// What the last step did to the selected particle. This waits for the GPU.
    pub fn read_trace(&mut self) -> Result<Trace, String> {
        let (gpu, simulation) = (self.gpu.clone(), &self.require_running()?.simulation);
        let words = Readback::now(
            &gpu,
            &[simulation.trace().ok_or("nothing is being traced")?],
        )?;
        Ok(Trace::decode(simulation.program(), &words))
    }

    /// The scene's camera, or else one that frames the particles. This waits for the GPU.
    pub fn framing(&mut self, size: [u32; 2]) -> Result<Orbit, String> {
        self.catch_up()?;
        let running = self.require_running()?;
        let camera = running.simulation.program().camera;
        let mut orbit = Orbit::from(camera.unwrap_or_default());
        running.scene_renderer.measure(&running.simulation, true)?;
        if let Some(bounds) = running
            .scene_renderer
            .measurements()
            .bounds()
            .filter(|_| camera.is_none())
        {
            orbit.frame(bounds, size[0] as f32 / size[1] as f32, 1.0);
        }
        Ok(orbit)
    }

    /// The scene's camera, or else one that frames the particles over a range of steps. The second
    /// case runs those steps and then restarts.
    pub fn framing_of_run(
        &mut self,
        size: [u32; 2],
        steps: RangeInclusive<u32>,
    ) -> Result<Orbit, String> {
        if let Some(camera) = self.require_running()?.simulation.program().camera {
            return Ok(camera.into());
        }
        let (mut orbit, mut whole) = (Orbit::from(Camera::default()), None::<[glam::Vec3; 2]>);
        for sample in 1..=FRAMING_SAMPLES {
            self.seek(
                u64::from(*steps.start())
                    + u64::from(steps.end() - steps.start()) * sample / FRAMING_SAMPLES,
            )?;
            if self.fault().is_some() {
                break;
            }
            self.framing(size)?;
            let now = self
                .require_running()?
                .scene_renderer
                .measurements()
                .bounds();
            whole = whole
                .into_iter()
                .chain(now)
                .reduce(|[low, high], [lower, higher]| [low.min(lower), high.max(higher)]);
        }
        whole.inspect(|bounds| orbit.frame(*bounds, size[0] as f32 / size[1] as f32, 1.0));
        self.restart().map(|()| orbit)
    }

    /// Renders an image of the scene alone. It has alpha unless the ground is drawn.
    pub fn picture(
        &mut self,
        size: [u32; 2],
        camera: Option<Orbit>,
        backdrop: Backdrop,
    ) -> Result<DynamicImage, String> {
        if size
            .iter()
            .any(|side| !(1..=render::MAX_SIDE).contains(side))
        {
            return Err(format!(
                "a picture's sides are from 1 to {} pixels",
                render::MAX_SIDE
            ));
        }
        self.await_options();
        let (framing, gpu) = (self.framing(size)?, self.gpu.clone());
        let Running {
            scene_renderer,
            simulation,
            ..
        } = self.require_running()?;
        (scene_renderer.views.backdrop, scene_renderer.is_saved) = (backdrop, true);
        let texture = gpu.with_error_scope(|| {
            let texture = render::color_texture(&gpu, size, render::FORMAT);
            let (view, text_scale) = (
                texture.create_view(&Default::default()),
                (size[1] / 720) as f32,
            );
            scene_renderer.draw(
                simulation,
                &camera.unwrap_or(framing),
                &view,
                text_scale,
                None,
            );
            texture
        });
        (scene_renderer.views.backdrop, scene_renderer.is_saved) = (Backdrop::SCENERY, false);
        render::read_image(&gpu, &texture?, backdrop.ground != Shown::Drawn)
    }

    /// The fragments that one renderer draws for each pixel of a picture. This leaves the view of
    /// overdraw on.
    pub fn overdraw_of(&mut self, renderer: &str, size: [u32; 2]) -> Result<f64, String> {
        self.set_overlay(Overlay {
            overdraw: true,
            ..self.overlay.clone()
        });
        self.build_here();
        let camera = self.framing(size)?;
        let Running {
            scene_renderer,
            simulation,
            ..
        } = self.require_running()?;
        let all = simulation.program().renderers();
        scene_renderer.hide(
            all.map(|other| other.name.clone())
                .filter(|other| other != renderer)
                .collect(),
        );
        self.picture(size, Some(camera), Backdrop::SCENERY)?;
        let overdraw = self.require_running()?.scene_renderer.overdraw();
        self.apply_visibility();
        overdraw
    }

    /// Of the last frame that was drawn, if it had lights. This waits for the GPU.
    pub fn light_counts(&self) -> Option<render::LightCounts> {
        self.running.as_ref()?.scene_renderer.light_counts(true)
    }

    pub fn save_image(
        &mut self,
        path: &Path,
        size: [u32; 2],
        camera: Option<Orbit>,
    ) -> Result<(), String> {
        self.inputs()?.check_output(path)?;
        render::save_png(&self.picture(size, camera, Backdrop::SCENERY)?, path)
    }
}
