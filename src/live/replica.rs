//! Runs the session's present version again from its start, apart from the session.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::Session;
use super::builder::Build;
use super::history::History;
use crate::gpu::Gpu;
use crate::program::{Program, Renderer};
use crate::source::Vfs;

/// It can move to another thread.
#[derive(Clone)]
pub struct Replica {
    pub gpu: Gpu,
    /// The renderers that solo and mute leave out.
    pub hidden: BTreeSet<String>,
    scene: PathBuf,
    build: Build,
    history: History,
}

impl Session {
    /// It has the unsaved edits, and the values that were set by hand hold from its start.
    pub fn replica(&mut self) -> Result<Replica, String> {
        self.await_options();
        let (build, mut history) = (self.require_running()?.build.clone(), self.history.clone());
        history.start_over();
        Ok(Replica {
            gpu: self.gpu.clone(),
            hidden: self.visibility.hidden(&build.executable.program),
            scene: self.scene.clone(),
            build,
            history,
        })
    }
}

impl Replica {
    pub fn program(&self) -> &Program {
        &self.build.executable.program
    }

    pub fn shown(&self) -> impl Iterator<Item = &Renderer> {
        self.program()
            .renderers()
            .filter(|renderer| !self.hidden.contains(&renderer.name))
    }

    pub fn inputs(&self) -> Arc<Vfs> {
        self.build.vfs.clone()
    }

    /// At step 0, after any warm-up.
    pub fn start(&self) -> Result<Session, String> {
        let mut session = Session::new(&self.gpu, &self.scene, self.build.options.clone());
        session.start(self.build.clone(), self.history.clone(), false)?;
        session.catch_up().map(|()| session)
    }
}
