//! The choices with which an effect is loaded.

use std::path::{Path, PathBuf};

use super::frame::Formats;
use super::{Effect, Error};
use crate::compile::Options;
use crate::gpu::Gpu;
use crate::live::{Builder, OnReload, Session, Settings};
use crate::scene::MAX_INSTANCES;
use crate::source::Vfs;

/// Says where a scene comes from, and what the host will do with it.
#[derive(Clone)]
#[must_use]
pub struct Loader {
    scene: PathBuf,
    files: Vfs,
    hot_reload: bool,
    formats: Option<Formats>,
    options: Options,
    subscriptions: Vec<(String, String, Vec<String>)>,
}

impl Loader {
    /// A scene file, or a scene of the gallery by its name.
    pub fn from_path(scene: impl AsRef<Path>) -> Self {
        let files = Vfs::on_disk();
        Self::new(files.find_scene(scene.as_ref()), files)
    }

    /// A scene's text. Nothing is read from the disk: `path` names the scene in errors, and the files
    /// that it uses are those given to [`file`](Self::file), found relative to `path`.
    pub fn from_memory(path: impl AsRef<Path>, text: impl AsRef<[u8]>) -> Self {
        Self::new(
            path.as_ref().into(),
            Vfs::in_memory().with_file(path.as_ref(), text),
        )
    }

    fn new(scene: PathBuf, files: Vfs) -> Self {
        let options = Options {
            logs_events: true,
            ..Options::default()
        };
        Self {
            scene,
            files,
            hot_reload: false,
            formats: None,
            options,
            subscriptions: Vec::new(),
        }
    }

    /// Adds a module, a texture or any other file. It hides one of that path on the disk.
    pub fn file(mut self, path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> Self {
        self.files = self.files.with_file(path.as_ref(), contents);
        self
    }

    /// Whether saved files are built and swapped in. By default they are not.
    pub fn hot_reload(self, hot_reload: bool) -> Self {
        Self { hot_reload, ..self }
    }

    /// Builds the pipelines for [`Effect::record_draw`], in place of those for [`Effect::draw`].
    pub fn formats(self, formats: Formats) -> Self {
        Self {
            formats: Some(formats),
            ..self
        }
    }

    /// Plays the scene only where it is [spawned](Effect::spawn), at most `capacity` times at once. It
    /// becomes an effect that is named after its file: `sparks` in `hit.toml` is then `hit/sparks`.
    pub fn instances(mut self, capacity: u32) -> Self {
        self.options.instances = Some(capacity);
        self
    }

    /// Makes the depth buffer given to [`Effect::record_depth`] a collider.
    pub fn collide_with_depth(mut self) -> Self {
        self.options.collides_with_depth = true;
        self
    }

    /// As [`Effect::listen`], but compiled with the rest.
    pub fn listen(mut self, emitter: &str, event: &str, attributes: &[&str]) -> Self {
        self.subscriptions.push((
            emitter.into(),
            event.into(),
            attributes.iter().map(|name| (*name).into()).collect(),
        ));
        self
    }

    /// The released way of loading, in which `step` waits for the events that are listened to.
    pub(super) fn waiting_for_events(mut self) -> Self {
        self.options.logs_events = false;
        self
    }

    /// Compiles the scene and creates all its pipelines. This blocks, so call it on a thread of its own
    /// if frames must go on meanwhile.
    pub fn load(mut self, device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Effect, Error> {
        if self
            .options
            .instances
            .is_some_and(|capacity| !(1..=MAX_INSTANCES).contains(&capacity))
        {
            return Err(Error(format!(
                "the capacity for instances is from 1 to {MAX_INSTANCES}"
            )));
        }
        for (emitter, event, attributes) in &self.subscriptions {
            self.options.subscriptions.insert(
                (emitter.clone(), event.clone()),
                attributes.iter().cloned().collect(),
            );
        }
        let (gpu, waits_for_events) = (Gpu::borrowed(device, queue), !self.options.logs_events);
        let mut builder = Builder::new(&gpu, self.scene, self.options);
        (builder.storage, builder.watches) = (self.files, self.hot_reload);
        builder.host_output = self.formats.map(Formats::output).transpose()?;
        let settings = Settings {
            paused: true,
            on_reload: OnReload::Keep,
            rewind_bytes: 0,
            checks_faults: true,
        };
        let mut session = Session::with_builder(&gpu, builder, settings, || {}).map_err(Error)?;
        session
            .running
            .as_ref()
            .ok_or_else(|| Error::of(&session.diagnostics))?;
        session.events.clear();
        let mut effect = Effect::new(session, self.formats, waits_for_events);
        for (emitter, event, attributes) in &self.subscriptions {
            effect.listen(
                emitter,
                event,
                &Vec::from_iter(attributes.iter().map(String::as_str)),
            )?;
        }
        Ok(effect)
    }
}
