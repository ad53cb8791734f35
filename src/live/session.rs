//! A scene that is open: what runs, what is wrong with its files, and what has happened since anyone asked.

use std::path::{Path, PathBuf};
use std::time::Instant;

use super::Event;
use super::background::Background;
use super::builder::{Build, Builder};
use super::history::{Change, History};
use super::playback::Clock;
use crate::compile::{self, Edits};
use crate::draw::{self, Orbit, Overlay, Painter};
use crate::scene::Literal;
use crate::sim::{Fault, Gpu, Monitor, Simulation};
use crate::source::{Diagnostics, did_you_mean};

/// What happens to the running state when a save is applied.
#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum OnReload {
    /// Keep the particles.
    #[default]
    Keep,
    /// Start everything afresh.
    Restart,
    /// Simulate again up to the current step.
    Replay,
}

/// The last good version.
pub struct Running {
    pub simulation: Simulation,
    pub painter: Painter,
    pub monitor: Monitor,
    pub(super) build: Build,
}

pub struct Session {
    pub gpu: Gpu,
    pub scene: PathBuf,
    pub running: Option<Running>,
    /// Those of the files as they are now.
    pub diagnostics: Diagnostics,
    pub playing: bool,
    pub on_reload: OnReload,
    pub events: Vec<Event>,
    pub(super) overlay: Overlay,
    pub(super) edits: Edits,
    pub(super) history: History,
    pub(super) clock: Clock,
    pub(super) background: Option<Background>,
}

impl Session {
    fn new(gpu: &Gpu, scene: &Path, edits: Edits) -> Self {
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
            overlay,
            edits,
            history,
            clock,
            background: None,
        }
    }

    /// Builds a scene once.
    pub fn once(gpu: &Gpu, scene: &Path, edits: Edits) -> Result<Self, String> {
        let mut session = Self::new(gpu, scene, edits);
        let mut builder = Builder::new(gpu, scene.into(), session.edits.clone());
        let (outcome, _) =
            compile::with_deep_stack(|| builder.attempt(Instant::now())).map_err(|error| error.to_string())?;
        session.receive(outcome);
        Ok(session)
    }

    /// Builds a scene and follows its files. `wake` is called, from another thread, when `poll` has work.
    pub fn live(gpu: &Gpu, scene: &Path, wake: impl Fn() + Send + 'static) -> Result<Self, String> {
        let mut session = Self::new(gpu, scene, Edits::default());
        let mut background = Background::start(Builder::new(gpu, scene.into(), Edits::default()), wake)
            .map_err(|error| error.to_string())?;
        session.receive(background.next(true).ok_or("the compiler stopped")?);
        session.background = Some(background);
        Ok(session)
    }

    pub fn require_running(&mut self) -> Result<&mut Running, String> {
        self.running.as_mut().ok_or_else(|| "nothing is running, because the scene has errors".into())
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
        let words = compile::to_words(literal, ty).map_err(|why| format!("`{path}` is `{ty}`, so it {why}"))?;
        self.set_words(path, Some(words));
        self.await_edits();
        Ok(())
    }

    /// Sets a value by hand, or with `None` gives it back to the file.
    pub fn set_words(&mut self, path: &str, words: Option<Vec<u32>>) {
        let Some(Running { simulation, .. }) = &mut self.running else { return };
        let awaits_given =
            simulation.program().value_at(path).is_some_and(|index| simulation.values()[index].awaits_given);
        let is_set = words.is_some();
        self.history.record(simulation.step, Change::Value(path.into(), words));
        for emitter in self.history.catch_up(simulation) {
            let name = &simulation.program().emitters[emitter].name;
            self.events.push(Event::Notice(format!("`{name}` restarted, so that the change shows")));
        }
        self.edit(|edits| match is_set {
            true => edits.given.extend(awaits_given.then(|| path.into())),
            false => drop(edits.given.remove(path)),
        });
    }

    pub fn is_set_by_hand(&self, path: &str) -> bool {
        self.history.overrides.contains_key(path)
    }

    pub fn is_enabled(&self, item: &compile::ItemOutline) -> bool {
        *self.edits.switches.get(&item.path).unwrap_or(&item.enabled_in_file)
    }

    pub fn switch(&mut self, item: &compile::ItemOutline, enabled: bool) {
        self.edit(|edits| match enabled == item.enabled_in_file {
            true => drop(edits.switches.remove(&item.path)),
            false => drop(edits.switches.insert(item.path.clone(), enabled)),
        });
    }

    pub fn overlay(&self) -> &Overlay {
        &self.overlay
    }

    pub fn set_overlay(&mut self, overlay: Overlay) {
        if let Some(running) = &mut self.running {
            running.painter.set_overlay(&running.simulation, &overlay);
        }
        if !overlay.attributes().eq(self.overlay.attributes()) {
            self.edit(|edits| edits.watched = overlay.attributes().collect());
        }
        self.overlay = overlay;
    }

    /// The scene's camera, or else one that frames the particles. This waits for the GPU.
    pub fn framing(&mut self, size: [u32; 2]) -> Result<Orbit, String> {
        let running = self.require_running()?;
        let camera = running.simulation.program().camera;
        let mut orbit = Orbit::from(camera.unwrap_or_default());
        if let Some(bounds) = running.painter.measure_now()?.bounds.filter(|_| camera.is_none()) {
            orbit.frame(bounds, size[0] as f32 / size[1] as f32, 1.0);
        }
        Ok(orbit)
    }

    /// Saves a picture of the scene alone.
    pub fn save_picture(&mut self, path: &Path, size: [u32; 2], camera: Option<Orbit>) -> Result<(), String> {
        if size.iter().any(|side| !(1..=draw::MAX_SIDE).contains(side)) {
            return Err(format!("a picture's sides are from 1 to {} pixels", draw::MAX_SIDE));
        }
        let framing = self.framing(size)?;
        let texture = self.gpu.guarded(|| draw::color_texture(&self.gpu, size, draw::FORMAT))?;
        self.require_running()?.painter.draw(
            &camera.unwrap_or(framing),
            &texture.create_view(&Default::default()),
            None,
        );
        draw::save_png(&self.gpu, &texture, path)
    }
}
