//! An open scene: the running version, the files' diagnostics, and the events not yet collected.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use super::background::Background;
use super::builder::{Build, Builder};
use super::history::{Change, History};
use super::playback::Clock;
use super::rewind::Rewind;
use super::{Event, Osc};
use crate::compile::{self, Options};
use crate::gpu::Gpu;
use crate::program::{Curve, ItemOutline};
use crate::render::SceneRenderer;
use crate::scene::{Literal, Overlay};
use crate::sim::{Fault, Monitor, Simulation};
use crate::source::{Diagnostics, Vfs, did_you_mean};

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
    pub(super) overlay: Overlay,
    pub(super) watchers: BTreeMap<&'static str, Vec<String>>,
    /// Whether the options have changed since they were last sent to the builder.
    pub(super) has_unsent_options: bool,
    pub(super) options: Options,
    pub(super) history: History,
    /// The values that have been written to the file, which has not reloaded yet.
    pub(super) saved: BTreeSet<String>,
    pub(super) clock: Clock,
    pub(super) background: Option<Background>,
    pub(super) last_loss: Option<Instant>,
}

impl Session {
    fn new(gpu: &Gpu, scene: &Path, options: Options) -> Self {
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
            saved: BTreeSet::new(),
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
        let mut session = Self::new(
            gpu,
            scene,
            Options {
                unchecked: !settings.checks_faults,
                ..Options::default()
            },
        );
        (session.playing, session.on_reload, session.rewind.budget) =
            (!settings.paused, settings.on_reload, settings.rewind_bytes);
        let mut background = Background::start(
            Builder::new(gpu, scene.into(), session.options.clone()),
            wake,
        )
        .map_err(|error| error.to_string())?;
        session.receive(background.next(true).ok_or("the compiler stopped")?);
        session.background = Some(background);
        Ok(session)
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

    /// Sets a user value or an input by its path.
    pub fn set(&mut self, path: &str, literal: &Literal) -> Result<(), String> {
        let executable = self.require_running()?.simulation.executable.clone();
        let program = &executable.program;
        let Some(index) = program.value_at(path) else {
            let hint = did_you_mean(path, program.values.iter().map(|value| value.path.as_str()));
            return Err(format!("the scene has no value `{path}`{hint}"));
        };
        let ty = &program.values[index].ty;
        let words = compile::to_words(literal, ty)
            .map_err(|why| format!("`{path}` is `{ty}`, so it {why}"))?;
        self.set_words(path, Some(words));
        self.await_options();
        Ok(())
    }

    /// Overrides a value. `None` restores the value in the file.
    pub fn set_words(&mut self, path: &str, words: Option<Vec<u32>>) {
        let Some(Running { simulation, .. }) = &mut self.running else {
            return;
        };
        let awaits_given = simulation
            .program()
            .value_at(path)
            .is_some_and(|index| simulation.values()[index].awaits_given);
        let is_set = words.is_some();
        self.rewind.forget_from(simulation.step + 1);
        self.history
            .record(simulation.step, Change::Value(path.into(), words));
        for emitter in self.history.catch_up(simulation) {
            let name = &simulation.program().emitters[emitter].name;
            self.events.push(Event::Notice(format!(
                "`{name}` restarted, so that the change shows"
            )));
        }
        self.edit(|options| match is_set {
            true => options.given.extend(awaits_given.then(|| path.into())),
            false => drop(options.given.remove(path)),
        });
    }

    /// Keeps only the values as they are now, for a run that will not be played again.
    pub fn forget_history(&mut self) {
        self.history.start_over();
    }

    pub fn is_set_by_hand(&self, path: &str) -> bool {
        self.unsaved().any(|unsaved| unsaved == path)
    }

    pub fn is_enabled(&self, item: &ItemOutline) -> bool {
        *self
            .options
            .switches
            .get(&item.path)
            .unwrap_or(&item.enabled_in_file)
    }

    pub fn switch(&mut self, item: &ItemOutline, enabled: bool) {
        self.edit(|options| match enabled == item.enabled_in_file {
            true => drop(options.switches.remove(&item.path)),
            false => drop(options.switches.insert(item.path.clone(), enabled)),
        });
    }

    /// Overrides a curve. `None` restores the curve in the file.
    pub fn set_curve(&mut self, path: &str, curve: Option<Curve>) {
        self.edit(|options| match curve {
            Some(curve) => drop(options.curves.insert(path.into(), curve)),
            None => drop(options.curves.remove(path)),
        });
    }

    pub fn edited_curve(&self, path: &str) -> Option<&Curve> {
        self.options.curves.get(path)
    }
}
