//! Builds a version of a scene: from files to pipelines.

use std::collections::BTreeSet;
use std::panic::AssertUnwindSafe;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use super::Phases;
use crate::compile::{self, Options};
use crate::gpu::Gpu;
use crate::render::Pipelines;
use crate::sim::Executable;
use crate::source::{Diagnostics, Memo, SourceFile, Vfs};

#[derive(Clone)]
pub struct Build {
    pub executable: Arc<Executable>,
    pub pipelines: Arc<Pipelines>,
    pub options: Options,
    pub phases: Phases,
    /// The files that it was built from.
    pub vfs: Arc<Vfs>,
}

impl Build {
    /// Each emitter's name with each attribute that it stores.
    pub fn stored(&self) -> BTreeSet<(String, String)> {
        let emitters = self.executable.program.emitters.iter();
        emitters
            .flat_map(|emitter| {
                emitter
                    .layout
                    .stored()
                    .map(|column| (emitter.name.clone(), column.name.clone()))
            })
            .collect()
    }
}

pub struct Outcome {
    pub build: Option<Build>,
    pub diagnostics: Diagnostics,
    /// When the save that caused it was noticed. `None` if the files did not change, only the
    /// options.
    pub saved_at: Option<Instant>,
}

pub struct Builder {
    pub scene: PathBuf,
    pub options: Options,
    /// The files of the last accepted attempt, and of the last attempt without errors.
    pub vfs: Arc<Vfs>,
    good_vfs: Option<Arc<Vfs>>,
    gpu: Gpu,
    memo: Memo,
    /// The number of times that the device has been replaced.
    pub moves: u32,
}

impl Builder {
    pub fn new(gpu: &Gpu, scene: PathBuf, options: Options) -> Self {
        Self {
            scene,
            options,
            vfs: Arc::new(Vfs::on_disk()),
            good_vfs: None,
            gpu: gpu.clone(),
            memo: Memo::default(),
            moves: 0,
        }
    }

    /// Builds from the disk as it is now. The files are not remembered until the attempt is
    /// accepted.
    pub fn attempt(&self, saved_at: Instant) -> (Outcome, Arc<Vfs>) {
        let vfs = Arc::new(Vfs::on_disk());
        (
            Outcome {
                saved_at: Some(saved_at),
                ..self.build(&vfs)
            },
            vfs,
        )
    }

    pub fn accept(&mut self, outcome: &Outcome, vfs: Arc<Vfs>) {
        if let Some(build) = &outcome.build {
            self.options.stored = build.stored();
            self.good_vfs = Some(vfs.clone());
        }
        self.vfs = vfs;
    }

    /// Builds the same files with other options. If those files have errors, it also builds the
    /// last good ones.
    pub fn apply(&mut self, options: Options) -> Outcome {
        self.options = Options {
            stored: std::mem::take(&mut self.options.stored),
            ..options
        };
        let mut outcome = self.build(&self.vfs);
        self.accept(&outcome, self.vfs.clone());
        if let Some(good_vfs) = self.good_vfs.as_ref().filter(|_| outcome.build.is_none()) {
            outcome.build = self.build(good_vfs).build;
        }
        outcome
    }

    /// Builds the last good files for another device. Later files may be what caused the loss of
    /// the old one.
    pub fn move_to(&mut self, gpu: &Gpu) -> Outcome {
        (self.gpu, self.memo, self.moves) = (gpu.clone(), Memo::default(), self.moves + 1);
        self.build(self.good_vfs.as_ref().unwrap_or(&self.vfs))
    }

    /// A panic in the compiler, or in naga, becomes an error, so that the session goes on.
    pub fn build(&self, vfs: &Arc<Vfs>) -> Outcome {
        std::panic::catch_unwind(AssertUnwindSafe(|| self.try_build(vfs))).unwrap_or_else(|_| {
            let mut diagnostics = Diagnostics::default();
            diagnostics.error(
                &SourceFile::empty(&self.scene).span(0..0),
                "the compiler failed on these files, which is a bug in Plunge",
            );
            Outcome {
                build: None,
                diagnostics,
                saved_at: None,
            }
        })
    }

    fn try_build(&self, vfs: &Arc<Vfs>) -> Outcome {
        let started = Instant::now();
        let (program, mut diagnostics) =
            compile::compile(&self.scene, &self.options, vfs, &self.memo);
        let compiling = started.elapsed().as_secs_f64() * 1e3;
        let build = program.and_then(|program| {
            let pipelines =
                Arc::new(diagnostics.accept(Pipelines::new(&program, &self.gpu, &self.memo))?);
            let executable =
                Arc::new(diagnostics.accept(Executable::new(program, &self.gpu, &self.memo))?);
            let phases = Phases {
                compiling,
                driver: started.elapsed().as_secs_f64() * 1e3 - compiling,
                ..Phases::default()
            };
            self.memo.forget_unused();
            Some(Build {
                executable,
                pipelines,
                options: self.options.clone(),
                phases,
                vfs: vfs.clone(),
            })
        });
        Outcome {
            build,
            diagnostics,
            saved_at: None,
        }
    }
}
