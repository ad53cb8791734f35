//! An open scene: the running version, the files' diagnostics, and the events not yet collected.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use super::background::Background;
use super::builder::{Build, Builder};
use super::editing::Editing;
use super::history::History;
use super::playback::Clock;
use super::rewind::Rewind;
use super::visibility::Visibility;
use super::{Event, Osc};
use crate::compile::{self, Options};
use crate::gpu::Gpu;
use crate::render::SceneRenderer;
use crate::scene::Overlay;
use crate::sim::{Fault, Monitor, Simulation};
use crate::source::{Diagnostics, Vfs};

/// What happens to the running state when a save is applied.
#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum OnReload {
    /// Keep the particles.
    #[default]
    Keep,
    /// Restart from the beginning.
    Restart,
    /// Simulate again up to the current step.
    Replay,
}

/// How a live session starts.
#[derive(Clone, Copy)]
pub struct Settings {
    pub paused: bool,
    pub on_reload: OnReload,
    /// The memory budget for checkpoints.
    pub rewind_bytes: u64,
    pub checks_faults: bool,
}

/// The options of `plunge run`.
pub struct RunOptions {
    pub scene: PathBuf,
    pub shows_gallery: bool,
    pub settings: Settings,
    pub console: super::Console,
    pub osc: Option<std::net::SocketAddr>,
}

/// The last good version.
pub struct Running {
    pub simulation: Simulation,
    pub scene_renderer: SceneRenderer,
    pub monitor: Monitor,
    pub(super) build: Build,
}

pub struct Session {
    pub gpu: Gpu,
    pub scene: PathBuf,
    pub running: Option<Running>,
    /// The diagnostics of the current files.
    pub diagnostics: Diagnostics,
    pub playing: bool,
    pub on_reload: OnReload,
    pub events: Vec<Event>,
    pub rewind: Rewind,
    pub osc: Option<Osc>,
    pub editing: Editing,
    pub visibility: Visibility,
    /// The steps that playback loops over.
    pub preview: Option<Range<u64>>,
    /// Whether the owner calls `approach_goal` in every frame. Otherwise a reload finishes its own
    /// replay.
    pub has_frames: bool,
    pub(super) overlay: Overlay,
    pub(super) watchers: BTreeMap<&'static str, Vec<String>>,
    /// Whether the options have changed since they were last sent to the builder.
    pub(super) has_unsent_options: bool,
    pub(super) options: Options,
    pub(super) history: History,
    pub(super) clock: Clock,
    pub(super) background: Option<Background>,
    pub(super) last_loss: Option<Instant>,
}

impl Session {
    pub(super) fn new(gpu: &Gpu, scene: &Path, options: Options) -> Self {
        let (diagnostics, on_reload, events, overlay, history, clock) = Default::default();
        let (gpu, scene) = (gpu.clone(), scene.into());
        Self {
            gpu,
            scene,
            running: None,
            diagnostics,
            playing: false,
            on_reload,
            events,
            rewind: Rewind::new(0),
            osc: None,
            watchers: BTreeMap::new(),
            has_unsent_options: false,
            overlay,
            options,
            history,
            clock,
            editing: Editing::default(),
            visibility: Visibility::default(),
            preview: None,
            has_frames: false,
            background: None,
            last_loss: None,
        }
    }

    /// Builds a scene once.
    pub fn once(gpu: &Gpu, scene: &Path, options: Options) -> Result<Self, String> {
        let mut session = Self::new(gpu, scene, options);
        let builder = Builder::new(gpu, scene.into(), session.options.clone());
        let (outcome, _) = compile::with_deep_stack(|| builder.attempt(Instant::now()))
            .map_err(|error| error.to_string())?;
        session.receive(outcome);
        Ok(session)
    }

    /// Builds a scene and watches its files. `wake` is called, from another thread, when `poll` has
    /// work.
    pub fn live(
        gpu: &Gpu,
        scene: &Path,
        settings: Settings,
        wake: impl Fn() + Send + 'static,
    ) -> Result<Self, String> {
        let options = Options {
            unchecked: !settings.checks_faults,
            ..Options::default()
        };
        Self::with_builder(
            gpu,
            Builder::new(gpu, scene.into(), options),
            settings,
            wake,
        )
    }

    /// Like `live`, with the scene, its files and its options as the builder has them.
    pub fn with_builder(
        gpu: &Gpu,
        builder: Builder,
        settings: Settings,
        wake: impl Fn() + Send + 'static,
    ) -> Result<Self, String> {
        let mut session = Self::new(gpu, &builder.scene, builder.options.clone());
        (session.playing, session.on_reload, session.rewind.budget) =
            (!settings.paused, settings.on_reload, settings.rewind_bytes);
        let mut background = Background::start(builder, wake).map_err(|error| error.to_string())?;
        session.receive(background.next(true).ok_or("the compiler stopped")?);
        session.background = Some(background);
        Ok(session)
    }

    /// Puts a file in memory in place of any other at its path. It is built like a save.
    pub fn replace_file(&self, path: &Path, contents: Vec<u8>) {
        if let Some(background) = &self.background {
            background.replace_file(path, contents);
        }
    }

    pub fn require_running(&mut self) -> Result<&mut Running, String> {
        self.running
            .as_mut()
            .ok_or_else(|| "nothing is running, because the scene has errors".into())
    }

    /// The files that the running version was built from.
    pub fn inputs(&mut self) -> Result<Arc<Vfs>, String> {
        Ok(self.require_running()?.build.vfs.clone())
    }

    pub fn fault(&self) -> Option<&Fault> {
        self.running.as_ref()?.simulation.fault.as_ref()
    }
}
