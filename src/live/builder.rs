//! Builds a version of a scene: from files to pipelines.

use std::collections::BTreeSet;
use std::panic::AssertUnwindSafe;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use super::Phases;
use crate::compile::{self, Cache, Options, Program};
use crate::render::{DrawCache, Pipelines};
use crate::sim::{Executable, Gpu, PipelineCache};
use crate::source::{Diagnostic, Diagnostics, SourceFile, Vfs};

#[derive(Clone)]
pub struct Build {
    pub executable: Arc<Executable>,
    pub pipelines: Arc<Pipelines>,
    pub options: Options,
    pub phases: Phases,
}

impl Build {
    /// Each emitter's name with each attribute that it stores.
    pub fn stored(&self) -> BTreeSet<(String, String)> {
        let emitters = self.executable.program.emitters.iter();
        emitters
            .flat_map(|emitter| emitter.layout.stored().map(|column| (emitter.name.clone(), column.name.clone())))
            .collect()
    }
}

pub struct Outcome {
    pub build: Option<Build>,
    pub diagnostics: Diagnostics,
    /// When the save that caused it was noticed. `None` if the files did not change, only the edits.
    pub saved_at: Option<Instant>,
}

pub struct Builder {
    pub scene: PathBuf,
    pub options: Options,
    /// What the last accepted attempt read, and the last one that succeeded.
    pub vfs: Vfs,
    good_vfs: Option<Vfs>,
    cache: Cache,
    kernels: PipelineCache,
    drawing: DrawCache,
    /// How often the device has been replaced.
    pub moves: u32,
}

impl Builder {
    pub fn new(gpu: &Gpu, scene: PathBuf, options: Options) -> Self {
        let (kernels, drawing) = (PipelineCache::new(gpu), DrawCache::new(gpu));
        Self {
            scene,
            options,
            vfs: Vfs::default(),
            good_vfs: None,
            cache: Cache::default(),
            kernels,
            drawing,
            moves: 0,
        }
    }

    /// Builds from the disk. Nothing is remembered until the attempt is accepted.
    pub fn attempt(&mut self, saved_at: Instant) -> (Outcome, Vfs) {
        let mut vfs = Vfs::default();
        (Outcome { saved_at: Some(saved_at), ..self.build(&mut vfs) }, vfs)
    }

    pub fn accept(&mut self, outcome: &Outcome, vfs: Vfs) {
        if let Some(build) = &outcome.build {
            self.options.stored = build.stored();
            self.good_vfs = Some(vfs.clone());
        }
        self.vfs = vfs;
    }

    /// Builds the same files with other edits. While they are broken, the edits go to the last good ones.
    pub fn apply(&mut self, options: Options) -> Outcome {
        self.options = Options { stored: std::mem::take(&mut self.options.stored), ..options };
        let mut vfs = self.vfs.clone();
        let mut outcome = self.build(&mut vfs);
        self.accept(&outcome, vfs);
        if let Some(mut good_vfs) = self.good_vfs.clone().filter(|_| outcome.build.is_none()) {
            outcome.build = self.build(&mut good_vfs).build;
        }
        outcome
    }

    /// Builds the last good files for another device. Later ones may be what lost the old one.
    pub fn move_to(&mut self, gpu: &Gpu) -> Outcome {
        (self.kernels, self.drawing, self.moves) = (PipelineCache::new(gpu), DrawCache::new(gpu), self.moves + 1);
        self.build(&mut self.good_vfs.clone().unwrap_or_else(|| self.vfs.clone()))
    }

    /// A bug in the compiler, or in naga, must not end the live loop.
    fn build(&mut self, vfs: &mut Vfs) -> Outcome {
        std::panic::catch_unwind(AssertUnwindSafe(|| self.try_build(vfs))).unwrap_or_else(|_| {
            let mut diagnostics = Diagnostics::default();
            let start = SourceFile::new(self.scene.clone(), "", false).span(0..0);
            diagnostics.error(&start, "the compiler failed on these files, which is a bug in Plunge");
            Outcome { build: None, diagnostics, saved_at: None }
        })
    }

    fn try_build(&mut self, vfs: &mut Vfs) -> Outcome {
        let started = Instant::now();
        let (program, mut diagnostics) = compile::compile(&self.scene, vfs, &self.options, &mut self.cache);
        let build = program.and_then(|program| diagnostics.accept(self.hand_to_driver(program, vfs, started)));
        Outcome { build, diagnostics, saved_at: None }
    }

    fn hand_to_driver(&mut self, program: Program, vfs: &mut Vfs, started: Instant) -> Result<Build, Diagnostic> {
        let compiling = started.elapsed().as_secs_f64() * 1e3;
        let start = program.file.span(0..0);
        let pipelines = Arc::new(self.drawing.build(&program, vfs)?);
        let (migrate, bake) = (vfs.shader("migrate.wgsl")?, vfs.shader("bake_sdf.wgsl")?);
        let executable = self.kernels.build(program, &migrate, &bake).map_err(|why| Diagnostic::error(&start, why))?;
        let phases =
            Phases { compiling, driver: started.elapsed().as_secs_f64() * 1e3 - compiling, ..Phases::default() };
        Ok(Build { executable: Arc::new(executable), pipelines, options: self.options.clone(), phases })
    }
}
