//! Bakes a flipbook on another thread, plays it, and writes its files.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;

use imgui::{Drag, Ui};

use super::bake_preview::Preview;
use super::{theme, widgets};
use crate::bake::{Baked, BakedMap, Format, Progress, Settings};
use crate::compile::STACK_BYTES;
use crate::live::Session;
use crate::render::Orbit;

const CONTROLS_WIDTH: f32 = 300.0;
const CONTROL_X: f32 = 84.0;
const MAPS: [(BakedMap, &str); 6] = [
    (BakedMap::Color, "Colour"),
    (BakedMap::Normal, "Normal"),
    (BakedMap::Motion, "Motion"),
    (BakedMap::SixWay, "Six-way"),
    (BakedMap::Emission, "Emission"),
    (BakedMap::Albedo, "Albedo"),
];

#[derive(Clone, Copy, PartialEq)]
enum Framing {
    Fit,
    Perspective,
    Orthographic,
}

enum Outcome {
    Baked(Box<Baked>),
    Written(Vec<PathBuf>),
}

#[derive(Default)]
struct Status {
    /// The stage and its share.
    progress: Mutex<(&'static str, f32)>,
    is_cancelled: AtomicBool,
}

struct Job {
    status: Arc<Status>,
    thread: Option<JoinHandle<Result<Outcome, String>>>,
}

impl Job {
    fn start(
        work: impl FnOnce(Progress<'_>) -> Result<Outcome, String> + Send + 'static,
    ) -> Result<Self, String> {
        let status = Arc::<Status>::default();
        let shared = status.clone();
        let progress = move |stage, share| {
            *shared
                .progress
                .lock()
                .unwrap_or_else(PoisonError::into_inner) = (stage, share);
            if shared.is_cancelled.load(Ordering::Relaxed) {
                Err("Cancelled. No file was changed.".into())
            } else {
                Ok(())
            }
        };
        let thread = std::thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn(move || work(&progress));
        Ok(Self {
            status,
            thread: Some(thread.map_err(|error| error.to_string())?),
        })
    }
}

impl Drop for Job {
    /// Waits for the thread, because unloading a driver while it is in use is unsafe.
    fn drop(&mut self) {
        self.status.is_cancelled.store(true, Ordering::Relaxed);
        self.thread.take().map(JoinHandle::join);
    }
}

pub struct BakePanel {
    /// Its `size` is that of one frame, and its view is worked out when a bake starts.
    settings: Settings,
    framing: Framing,
    /// Empty until the panel is first shown.
    path: String,
    job: Option<Job>,
    /// With the settings that it was baked with.
    baked: Option<(Arc<Baked>, Settings)>,
    started_with: Option<Settings>,
    message: Option<([f32; 4], String)>,
    pub preview: Preview,
}

impl Default for BakePanel {
    fn default() -> Self {
        let settings = Settings {
            grid: [8; 2],
            size: [128; 2],
            from: 0,
            every: Some(2),
            camera: None,
            ortho: None,
            fits: false,
            maps: vec![BakedMap::Color],
            loops: false,
            has_holdout: false,
            samples: None,
        };
        Self {
            settings,
            framing: Framing::Fit,
            path: String::new(),
            job: None,
            baked: None,
            started_with: None,
            message: None,
            preview: Preview::default(),
        }
    }
}

fn label(ui: &Ui, text: &str, hint: &str) {
    ui.align_text_to_frame_padding();
    ui.text(text);
    widgets::tooltip(ui, hint);
    ui.same_line_with_pos(CONTROL_X);
    ui.set_next_item_width(-1.0);
}

impl BakePanel {
    pub fn is_busy(&self) -> bool {
        self.job.is_some()
    }

    pub fn is_playing(&self) -> bool {
        self.baked.is_some() && !self.preview.is_paused
    }

    /// Takes the result of a job that has ended.
    pub fn collect(&mut self) {
        let Some(mut job) = self
            .job
            .take_if(|job| job.thread.as_ref().is_some_and(JoinHandle::is_finished))
        else {
            return;
        };
        match job
            .thread
            .take()
            .and_then(|thread| thread.join().ok())
            .unwrap_or(Err("the bake failed".into()))
        {
            Ok(Outcome::Baked(baked)) => {
                self.message = (!baked.warnings.is_empty())
                    .then(|| (theme::WARNING, baked.warnings.join("\n")));
                self.baked = self
                    .started_with
                    .take()
                    .map(|settings| (baked.into(), settings));
                self.preview.start_over();
            }
            Ok(Outcome::Written(paths)) => {
                let folder = paths[0]
                    .parent()
                    .and_then(|folder| std::path::absolute(folder.join(".")).ok())
                    .unwrap_or_default();
                self.message = Some((
                    theme::GOOD,
                    format!("Wrote {} files to {}", paths.len(), folder.display()),
                ));
            }
            Err(why) => self.message = Some((theme::ERROR, why)),
        }
    }

    /// `camera` is the view's.
    pub fn show(&mut self, ui: &Ui, session: &mut Session, camera: Option<Orbit>) {
        if self.path.is_empty() && !ui.is_any_item_active() {
            let folder = session
                .scene
                .parent()
                .filter(|_| !crate::source::is_shipped(&session.scene))
                .unwrap_or(Path::new(""));
            self.path = folder
                .join("baked")
                .join(session.scene.file_name().unwrap_or_default())
                .with_extension("png")
                .display()
                .to_string();
        }
        let [width, _] = ui.content_region_avail();
        ui.child_window("controls")
            .size([CONTROLS_WIDTH.min(width), 0.0])
            .build(|| {
                self.controls(ui);
                ui.separator();
                self.actions(ui, session, camera);
            });
        ui.same_line();
        ui.child_window("preview").build(|| match &self.baked {
            Some((baked, _)) => self.preview.show(ui, baked),
            None => widgets::wrapped(ui, theme::DIM, "Bake to see the flipbook play here. It has the emitters that solo and mute leave in the view."),
        });
    }

    fn controls(&mut self, ui: &Ui) {
        let settings = &mut self.settings;
        let clamped = imgui::SliderFlags::ALWAYS_CLAMP;
        label(ui, "Frames", "The columns and the rows of the atlas.");
        Drag::new("##grid")
            .range(1, 64)
            .speed(0.05)
            .flags(clamped)
            .build_array(ui, &mut settings.grid);
        label(ui, "Frame size", "In pixels.");
        Drag::new("##size")
            .range(1, 4096)
            .flags(clamped)
            .build_array(ui, &mut settings.size);
        label(
            ui,
            "From step",
            "The steps to take before those of the first frame.",
        );
        Drag::new("##from")
            .range(0, 1_000_000)
            .flags(clamped)
            .build(ui, &mut settings.from);
        label(ui, "Every", "The steps in a frame.");
        let (mut spans_life, mut every) = (settings.every.is_none(), settings.every.unwrap_or(2));
        ui.checkbox("Whole life", &mut spans_life);
        if !spans_life {
            ui.same_line();
            ui.set_next_item_width(-1.0);
            Drag::new("##every")
                .range(1, 1000)
                .speed(0.05)
                .flags(clamped)
                .display_format("%d steps")
                .build(ui, &mut every);
        }
        settings.every = (!spans_life).then_some(every);
        label(ui, "View", "Each looks along the direction of the view.");
        let mut framing = self.framing as usize;
        ui.combo_simple_string(
            "##view",
            &mut framing,
            &["Fit all frames", "As it is", "As it is, orthographic"],
        );
        self.framing = [Framing::Fit, Framing::Perspective, Framing::Orthographic][framing];
        for (index, (map, name)) in MAPS.into_iter().enumerate() {
            if index % 3 > 0 {
                ui.same_line_with_pos(100.0 * (index % 3) as f32);
            }
            let mut is_on = settings.maps.contains(&map);
            if ui.checkbox(name, &mut is_on) {
                settings.maps.retain(|other| *other != map);
                settings.maps.extend(is_on.then_some(map));
                settings.maps.sort();
            }
        }
        ui.checkbox("Loop", &mut settings.loops);
        widgets::tooltip(ui, "Fades what follows the last frame into the first half.");
        ui.same_line_with_pos(100.0);
        ui.checkbox("Holdout", &mut settings.has_holdout);
        widgets::tooltip(
            ui,
            "The ground and the colliders hide what is behind them, and are not drawn.",
        );
        label(
            ui,
            "File",
            "A .png or .exr file. The other maps and the .json file go beside it.",
        );
        ui.input_text("##path", &mut self.path).build();
    }

    fn actions(&mut self, ui: &Ui, session: &mut Session, camera: Option<Orbit>) {
        if let Some(Job { status, .. }) = &self.job {
            if ui.button("Cancel") {
                status.is_cancelled.store(true, Ordering::Relaxed);
            }
            ui.same_line();
            let (stage, share) = *status
                .progress
                .lock()
                .unwrap_or_else(PoisonError::into_inner);
            return imgui::ProgressBar::new(share)
                .overlay_text(stage)
                .size([-1.0, 0.0])
                .build(ui);
        }
        let mut started = ui.button("Bake").then(|| self.bake(session, camera));
        ui.same_line();
        let is_current = self
            .baked
            .as_ref()
            .is_some_and(|(_, settings)| *settings == self.settings);
        ui.disabled(self.baked.is_none(), || {
            if ui.button("Write files") {
                started = Some(self.write(session));
            }
        });
        ui.same_line();
        let [width, height] = self.atlas_settings(None).size;
        ui.text_colored(theme::DIM, format!("{width} x {height}"));
        match started {
            Some(Ok(job)) => (self.job, self.message) = (Some(job), None),
            Some(Err(why)) => self.message = Some((theme::ERROR, why)),
            None => {}
        }
        if self.baked.is_some() && !is_current {
            widgets::wrapped(ui, theme::DIM, "The settings have changed since this bake.");
        }
        self.message
            .iter()
            .for_each(|(color, text)| widgets::wrapped(ui, *color, text));
    }

    fn atlas_settings(&self, camera: Option<Orbit>) -> Settings {
        Settings {
            size: [0, 1].map(|axis| self.settings.size[axis] * self.settings.grid[axis]),
            camera,
            ortho: camera
                .filter(|_| self.framing == Framing::Orthographic)
                .map(|camera| camera.height()),
            fits: self.framing == Framing::Fit,
            ..self.settings.clone()
        }
    }

    fn bake(&mut self, session: &mut Session, camera: Option<Orbit>) -> Result<Job, String> {
        let (settings, replica) = (self.atlas_settings(camera), session.replica()?);
        settings.check()?;
        self.started_with = Some(self.settings.clone());
        Job::start(move |progress| {
            Ok(Outcome::Baked(
                Baked::new(&replica, &settings, progress)?.into(),
            ))
        })
    }

    fn write(&self, session: &mut Session) -> Result<Job, String> {
        let (baked, settings) = self.baked.clone().ok_or("bake first")?;
        let path = PathBuf::from(self.path.trim());
        let format = Format::of(&path)
            .ok()
            .filter(|format| *format != Format::Glb)
            .ok_or("the file's name must end in .png or .exr")?;
        settings.check_files(&path, &*session.inputs()?)?;
        Job::start(move |progress| baked.write(&path, format, progress).map(Outcome::Written))
    }
}
