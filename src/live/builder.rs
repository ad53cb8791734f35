//! Builds a version of a scene: from files to pipelines.

use std::collections::BTreeSet;
use std::panic::AssertUnwindSafe;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use super::Phases;
use super::draft::Draft;
use crate::compile::{self, Options};
use crate::gpu::{Gpu, Output};
use crate::render::{Pipelines, Purpose};
use crate::sim::Executable;
use crate::source::{Cause, Diagnostic, Diagnostics, Memo, SourceFile, Vfs};

#[derive(Clone)]
pub struct Build {
    pub executable: Arc<Executable>,
    pub pipelines: Arc<Pipelines>,
    pub options: Options,
    pub phases: Phases,
    /// The files that it was built from.
    pub vfs: Arc<Vfs>,
    /// The unsaved edits that it has. `None` also if they clashed with a change on the disk.
    pub draft: Option<Draft>,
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

/// Why a version was built.
#[derive(Clone, Copy, PartialEq)]
pub enum Trigger {
    /// The watcher noticed a change. The others are the session's requests.
    Watcher,
    Options,
    Edit,
    /// The session knows that the files have changed.
    Refresh,
}

pub struct Outcome {
    pub build: Option<Build>,
    pub diagnostics: Diagnostics,
    pub trigger: Trigger,
    /// When the change was noticed.
    pub started: Instant,
}

fn unread_images(diagnostics: &Diagnostics) -> impl Iterator<Item = &Diagnostic> {
    diagnostics
        .iter()
        .filter(|diagnostic| diagnostic.cause == Some(Cause::UnreadImage))
}

pub struct Builder {
    pub scene: PathBuf,
    pub options: Options,
    pub draft: Option<Draft>,
    /// Where files come from, and whether they are followed as they change.
    pub storage: Vfs,
    pub watches: bool,
    /// What a host draws into, if it draws into its own attachments.
    pub host_output: Option<Output>,
    /// The files of the last accepted attempt, and of the last attempt without errors.
    pub vfs: Arc<Vfs>,
    good_vfs: Option<Arc<Vfs>>,
    /// The warnings about meshes' images that the last good version had.
    unread_images: Option<Vec<String>>,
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
            storage: Vfs::on_disk(),
            watches: true,
            host_output: None,
            vfs: Arc::new(Vfs::on_disk()),
            draft: None,
            good_vfs: None,
            unread_images: None,
            gpu: gpu.clone(),
            memo: Memo::default(),
            moves: 0,
        }
    }

    /// Builds from the disk as it is now. The files are not remembered until the attempt is
    /// accepted.
    pub fn attempt(&self, started: Instant) -> (Outcome, Arc<Vfs>) {
        let vfs = Arc::new(self.storage.refreshed());
        (
            Outcome {
                trigger: Trigger::Watcher,
                started,
                ..self.build(&vfs)
            },
            vfs,
        )
    }

    pub fn accept(&mut self, outcome: &Outcome, vfs: Arc<Vfs>) {
        if let Some(build) = &outcome.build {
            self.options.stored = build.stored();
            self.draft.clone_from(&build.draft);
            self.good_vfs = Some(vfs.clone());
            self.unread_images = Some(
                unread_images(&outcome.diagnostics)
                    .map(|warning| warning.message.clone())
                    .collect(),
            );
        }
        self.vfs = vfs;
    }

    /// Builds what the session asks for. If the files have errors, it also builds the last good
    /// ones. An edit that does not build with those either is forgotten.
    pub fn apply(&mut self, options: Options, draft: Option<Draft>, trigger: Trigger) -> Outcome {
        self.options = Options {
            stored: std::mem::take(&mut self.options.stored),
            ..options
        };
        let earlier_draft = std::mem::replace(&mut self.draft, draft);
        let vfs = if trigger == Trigger::Refresh {
            Arc::new(self.storage.refreshed())
        } else {
            self.vfs.clone()
        };
        let mut outcome = Outcome {
            trigger,
            ..self.build(&vfs)
        };
        self.accept(&outcome, vfs);
        if let Some(good_vfs) = self
            .good_vfs
            .as_ref()
            .filter(|_| outcome.build.is_none() && trigger != Trigger::Refresh)
        {
            let fallback = self.build(good_vfs);
            if fallback.build.is_none() {
                outcome.diagnostics = fallback.diagnostics;
            }
            outcome.build = fallback.build;
        }
        if outcome.build.is_none() && trigger == Trigger::Edit {
            self.draft = earlier_draft;
        }
        outcome
    }

    /// Builds the last good files for another device. Later files may be what caused the loss of
    /// the old one.
    pub fn move_to(&mut self, gpu: &Gpu) -> Outcome {
        (self.gpu, self.memo, self.moves) = (gpu.clone(), Memo::default(), self.moves + 1);
        self.build(self.good_vfs.as_ref().unwrap_or(&self.vfs))
    }

    /// The unsaved edits are merged into the scene's file. If that breaks a file which has changed
    /// meanwhile, the file is built alone.
    pub fn build(&self, vfs: &Arc<Vfs>) -> Outcome {
        if let Some(draft) = self.draft.as_ref().filter(|draft| draft.is_changed())
            && let Some(merged) = vfs
                .text(&self.scene)
                .ok()
                .and_then(|disk| draft.rebased(&disk))
        {
            let is_same_file = merged.base == draft.base;
            let outcome = self.build_draft(vfs, Some(merged));
            if outcome.build.is_some() || is_same_file {
                return outcome;
            }
        }
        self.build_draft(vfs, None)
    }

    /// A panic in the compiler, or in naga, becomes an error, so that the session goes on.
    fn build_draft(&self, vfs: &Arc<Vfs>, draft: Option<Draft>) -> Outcome {
        std::panic::catch_unwind(AssertUnwindSafe(|| self.try_build(vfs, draft))).unwrap_or_else(
            |_| {
                let mut diagnostics = Diagnostics::default();
                diagnostics.error(
                    &SourceFile::empty(&self.scene).span(0..0),
                    "the compiler failed on these files, which is a bug in Plunge",
                );
                Outcome {
                    build: None,
                    diagnostics,
                    trigger: Trigger::Options,
                    started: Instant::now(),
                }
            },
        )
    }

    /// A scene opens without a mesh's images, but a running one does not give them up.
    fn refuse_lost_images(&self, diagnostics: &mut Diagnostics) -> bool {
        let is_new = |warning: &&Diagnostic| {
            self.unread_images
                .as_ref()
                .is_some_and(|known| !known.contains(&warning.message))
        };
        let lost = Vec::from_iter(unread_images(diagnostics).filter(is_new).cloned());
        let errors = lost.iter().map(|warning| {
            Diagnostic::error(&warning.span, &warning.message)
                .note("with `materials = false` the mesh is drawn without its images")
        });
        let others = std::mem::take(diagnostics)
            .into_iter()
            .filter(|other| !lost.contains(other));
        diagnostics.extend(errors.chain(others));
        !lost.is_empty()
    }

    fn try_build(&self, vfs: &Arc<Vfs>, draft: Option<Draft>) -> Outcome {
        let text = draft
            .as_ref()
            .map(|draft| draft.text.clone())
            .or(self.options.text.clone());
        let options = Options {
            text,
            ..self.options.clone()
        };
        let started = Instant::now();
        let (program, mut diagnostics) = compile::compile(&self.scene, &options, vfs, &self.memo);
        let compiling = started.elapsed().as_secs_f64() * 1e3;
        let build = program
            .filter(|_| !self.refuse_lost_images(&mut diagnostics))
            .and_then(|program| {
                let pipelines = Arc::new(diagnostics.accept(Pipelines::new(
                    &program,
                    &self.gpu,
                    &self.memo,
                    self.host_output.map_or(
                        Purpose::Picture {
                            keeps_alpha: options.keeps_alpha,
                        },
                        Purpose::Host,
                    ),
                ))?);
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
                    options,
                    phases,
                    vfs: vfs.clone(),
                    draft,
                })
            });
        Outcome {
            build,
            diagnostics,
            trigger: Trigger::Options,
            started,
        }
    }
}
