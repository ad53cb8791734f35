//! Finds modules and libraries by name.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use super::Module;
use super::lex::fingerprint;
use super::parse::{Form, parse};
use crate::source::{
    Diagnostic, Diagnostics, Memo, Snippet, SourceFile, Span, Vfs, standard_texts,
};

pub struct ModuleFinder<'a> {
    pub vfs: &'a Vfs,
    pub memo: &'a Memo,
    /// The folders to search, in order. The standard library is last.
    pub folders: Vec<PathBuf>,
}

impl<'a> ModuleFinder<'a> {
    pub fn for_scene(vfs: &'a Vfs, memo: &'a Memo, scene: &Path) -> Self {
        let bases = [scene.parent().unwrap_or(Path::new("")).to_path_buf()]
            .into_iter()
            .chain(vfs.folder_behind_link(scene));
        let folders = bases.flat_map(|base| {
            ["modules", "../modules"].map(|folder| vfs.normalize(&base.join(folder)))
        });
        Self {
            vfs,
            memo,
            folders: folders.chain([Vfs::standard_path("modules")]).collect(),
        }
    }

    /// For a module that is checked without a scene.
    pub fn for_module(vfs: &'a Vfs, memo: &'a Memo, module: &Path) -> Self {
        let own_folder = module
            .ancestors()
            .find(|folder| folder.ends_with("modules"))
            .map(Path::to_path_buf);
        Self {
            vfs,
            memo,
            folders: own_folder
                .into_iter()
                .chain([Vfs::standard_path("modules")])
                .collect(),
        }
    }

    /// The modules in the user's folders.
    pub fn user_modules(&self) -> Vec<PathBuf> {
        self.folders[..self.folders.len() - 1]
            .iter()
            .flat_map(|folder| self.vfs.find(folder, "wgsl").to_vec())
            .collect()
    }

    /// Every module and library that a name can mean, by that name.
    pub fn all(&self) -> BTreeMap<String, Arc<Module>> {
        // An earlier folder hides a later one.
        let paths = self
            .folders
            .iter()
            .rev()
            .flat_map(|folder| self.vfs.find(folder, "wgsl").to_vec());
        let load = |path: PathBuf| {
            self.load(
                &path,
                &SourceFile::empty(&path).span(0..0),
                &mut Diagnostics::default(),
            )
        };
        paths
            .filter_map(load)
            .map(|module| (module.snippet.file.stem(), module))
            .collect()
    }

    /// The module that a stack item names.
    pub fn module(
        &self,
        reference: &str,
        named_at: &Span,
        sink: &mut Diagnostics,
    ) -> Option<Arc<Module>> {
        let path = match reference.ends_with(".wgsl") {
            true => self.vfs.beside(named_at, reference),
            false => sink.accept(self.search("module", reference, &self.folders, named_at))?,
        };
        self.load(&path, named_at, sink)
    }

    /// The file that `import name;` means: one beside the importing file, or else one in the
    /// folders.
    pub fn library_path(&self, name: &str, named_at: &Span) -> Result<PathBuf, Diagnostic> {
        let neighbour = self.vfs.beside(named_at, &format!("{name}.wgsl"));
        let is_wgsl_file = named_at
            .file
            .path
            .extension()
            .is_some_and(|extension| extension == "wgsl");
        if is_wgsl_file && neighbour != named_at.file.path && self.vfs.bytes(&neighbour).is_ok() {
            return Ok(neighbour);
        }
        // A standard module imports only standard libraries, so a user's file of the same name
        // cannot break it.
        let first = if named_at.file.standard {
            self.folders.len() - 1
        } else {
            0
        };
        self.search("library", name, &self.folders[first..], named_at)
    }

    pub fn load(
        &self,
        path: &Path,
        named_at: &Span,
        sink: &mut Diagnostics,
    ) -> Option<Arc<Module>> {
        let file = sink.accept(
            self.vfs
                .text(path)
                .map_err(|why| Diagnostic::error(named_at, why)),
        )?;
        let (module, problems) = &*self.memo.get(file.hash, || {
            let mut problems = Diagnostics::default();
            (
                Arc::new(parse(&Snippet::whole(&file), Form::File, &mut problems)),
                problems,
            )
        });
        sink.extend(problems.iter().cloned());
        Some(module.clone())
    }

    fn search(
        &self,
        kind: &str,
        name: &str,
        folders: &[PathBuf],
        named_at: &Span,
    ) -> Result<PathBuf, Diagnostic> {
        let (file_name, mut searched) = (format!("{name}.wgsl"), Vec::new());
        for folder in folders {
            let paths = searched.push_mut(self.vfs.find(folder, "wgsl"));
            let mut matching: Vec<&PathBuf> = paths
                .iter()
                .filter(|path| path.ends_with(&file_name) && **path != named_at.file.path)
                .collect();
            matching.dedup_by_key(|path| self.vfs.real_path(path));
            match matching[..] {
                [] => {}
                [path] => return Ok(path.clone()),
                [first, second, ..] => {
                    let message = format!(
                        "the {kind} `{name}` is ambiguous: both {} and {} match",
                        first.display(),
                        second.display()
                    );
                    return Err(Diagnostic::error(named_at, message));
                }
            }
        }
        let names = searched
            .iter()
            .flat_map(|paths| paths.iter())
            .filter_map(|path| path.file_stem()?.to_str());
        Err(Diagnostic::error(named_at, format!("unknown {kind} `{name}`")).suggest(name, names))
    }
}

/// Whether a file is a standard module, or a copy of one that differs only in comments and spacing.
pub fn has_standard_code(file: &SourceFile) -> bool {
    static STANDARD: LazyLock<HashSet<u64>> =
        LazyLock::new(|| standard_texts().into_iter().map(fingerprint).collect());
    file.standard || STANDARD.contains(&fingerprint(&file.text))
}
