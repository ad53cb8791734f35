//! The open documents, and what `check` has made of the scenes and modules around them.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::documents::{Documents, real_path};
use super::project::Projects;
use crate::compile::{self, Checked, Options, Stack};
use crate::source::{Diagnostics, Memo, Vfs};

/// The memo is pruned after this many checks. Doing so after each would drop the other scenes' parts.
const CHECKS_BETWEEN_PRUNING: usize = 64;

/// The result of checking a scene, or a module alone.
pub struct Analysis {
    /// `None` for a module.
    pub checked: Option<Checked>,
    /// The real paths of the files that it read.
    pub files: BTreeSet<PathBuf>,
    /// For a scene, this includes the errors of lowering, which only diagnostics need.
    diagnostics: OnceCell<Diagnostics>,
    vfs: Vfs,
}

impl Analysis {
    pub fn diagnostics(&self, memo: &Memo) -> &Diagnostics {
        self.diagnostics.get_or_init(|| {
            let mut all = Diagnostics::default();
            if let Some(checked) = &self.checked {
                all.extend(checked.diagnostics.iter().cloned());
                all.extend(compile::lower(checked, memo).err().into_iter().flatten());
            }
            all
        })
    }

    /// Whether a file's mistakes would be among the diagnostics. A disabled item's are not.
    pub fn covers(&self, real: &Path) -> bool {
        let Some(checked) = self
            .checked
            .as_ref()
            .filter(|checked| !checked.scene.has_syntax_error)
        else {
            return false;
        };
        let is_it = |path: &Path| self.vfs.real_path(path) == real;
        self.files.contains(real)
            && (!is_wgsl(real)
                || self.stacks_with(real).next().is_some()
                || checked
                    .diagnostics
                    .iter()
                    .any(|diagnostic| is_it(&diagnostic.span.file.path)))
    }

    /// The stacks that run a module, or import a library.
    pub fn stacks_with<'a>(&'a self, real: &Path) -> impl Iterator<Item = &'a Stack> {
        self.checked.iter().flat_map(stacks).filter(move |stack| {
            let mut files = stack.calls().flat_map(|call| &call.linked.unit.files);
            files.any(|module| self.vfs.real_path(&module.snippet.file.path) == real)
        })
    }
}

/// All of a scene's stacks, materials too.
pub fn stacks(checked: &Checked) -> impl Iterator<Item = &Stack> {
    let renderers = checked
        .emitters
        .iter()
        .flat_map(|emitter| &emitter.renderers);
    checked
        .stacks()
        .chain(renderers.map(|renderer| &renderer.material))
}

pub fn is_wgsl(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension == "wgsl")
}

#[derive(Default)]
pub struct Workspace {
    pub documents: Documents,
    pub projects: Projects,
    pub memo: Memo,
    analyses: BTreeMap<PathBuf, Rc<Analysis>>,
    checks: usize,
}

impl Workspace {
    /// Call it when a document's text has changed.
    pub fn forget_uses_of(&mut self, real: &Path) {
        self.analyses
            .retain(|_, analysis| !analysis.files.contains(real));
    }

    /// Call it when files may have appeared or gone.
    pub fn forget_all(&mut self) {
        self.analyses.clear();
        self.projects.forget_listings();
    }

    /// Drops the analyses of files that another program has changed. Returns whether there were any.
    pub fn forget_stale(&mut self) -> bool {
        self.analyses
            .extract_if(.., |_, analysis| analysis.vfs.is_stale())
            .count()
            > 0
    }

    pub fn is_analysed(&self, path: &Path) -> bool {
        self.analyses.contains_key(path)
    }

    pub fn analysis(&mut self, path: &Path) -> Rc<Analysis> {
        if let Some(known) = self.analyses.get(path) {
            return known.clone();
        }
        self.checks += 1;
        if self.checks.is_multiple_of(CHECKS_BETWEEN_PRUNING) {
            self.memo.forget_unused();
        }
        let (vfs, memo) = (self.documents.vfs(), &self.memo);
        let (checked, diagnostics) = if is_wgsl(path) {
            (None, compile::check_module(path, &vfs, memo).into())
        } else {
            let options = Options {
                allows_missing_scene: true,
                ..Options::default()
            };
            (
                Some(compile::check(path, &options, &vfs, memo)),
                OnceCell::new(),
            )
        };
        let files = vfs
            .files_on_disk()
            .iter()
            .map(|path| vfs.real_path(path))
            .collect();
        let analysis = Rc::new(Analysis {
            checked,
            files,
            diagnostics,
            vfs,
        });
        self.analyses.insert(path.into(), analysis.clone());
        analysis
    }

    /// The scenes that use a file, up to `most` of them. Without any, a scene stands for itself.
    pub fn scenes_of(&mut self, path: &Path, most: usize) -> Vec<Rc<Analysis>> {
        let real = real_path(path);
        let mut possible = self.projects.possible_users(path, &self.documents.vfs());
        possible.sort_by_key(|scene| {
            (
                self.documents.get(scene).is_none(),
                !self.is_analysed(scene),
            )
        });
        let analyses = possible.iter().map(|scene| self.analysis(scene));
        let mut scenes = Vec::from_iter(
            analyses
                .filter(|analysis| analysis.files.contains(&real))
                .take(most),
        );
        if scenes.is_empty() && !is_wgsl(path) {
            scenes.push(self.analysis(path));
        }
        scenes
    }
}
