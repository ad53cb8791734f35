//! Finds modules and libraries by name, and parses each file once.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Form, Module, parse};
use crate::source::{Diagnostic, Diagnostics, Snippet, Span, Vfs, beside, folder_behind_link, normalize};

pub struct ModuleFinder<'a> {
    pub vfs: &'a mut Vfs,
    /// The `modules` folders in order of preference, the standard library last.
    folders: Vec<PathBuf>,
    parsed: HashMap<PathBuf, (Arc<Module>, Diagnostics)>,
    listed: HashMap<PathBuf, Vec<PathBuf>>,
    /// Where each name has led, by the file that used it.
    found: HashMap<(String, PathBuf, usize), PathBuf>,
}

impl<'a> ModuleFinder<'a> {
    pub fn for_scene(vfs: &'a mut Vfs, scene: &Path) -> Self {
        let homes =
            [scene.parent().unwrap_or(Path::new("")).to_path_buf()].into_iter().chain(folder_behind_link(scene));
        let folders = homes.flat_map(|home| ["modules", "../modules"].map(|folder| normalize(&home.join(folder))));
        Self::new(vfs, folders.collect())
    }

    /// For a module that is checked without a scene.
    pub fn for_module(vfs: &'a mut Vfs, module: &Path) -> Self {
        let own_folder = module.ancestors().find(|folder| folder.ends_with("modules"));
        Self::new(vfs, own_folder.map(Path::to_path_buf).into_iter().collect())
    }

    fn new(vfs: &'a mut Vfs, mut folders: Vec<PathBuf>) -> Self {
        folders.push(Vfs::standard_path("modules"));
        Self { vfs, folders, parsed: HashMap::new(), listed: HashMap::new(), found: HashMap::new() }
    }

    /// The modules in the user's folders.
    pub fn user_modules(&mut self) -> Vec<PathBuf> {
        self.folders[..self.folders.len() - 1].iter().flat_map(|folder| self.vfs.find(folder, "wgsl")).collect()
    }

    /// The module that a stack item names.
    pub fn module(&mut self, reference: &str, named_at: &Span, sink: &mut Diagnostics) -> Option<Arc<Module>> {
        let path = match reference.ends_with(".wgsl") {
            true => beside(named_at, reference),
            false => sink.accept(self.search("module", reference, 0, named_at))?,
        };
        self.load(&path, named_at, sink)
    }

    /// The library that a module imports.
    pub fn library(&mut self, name: &str, named_at: &Span, sink: &mut Diagnostics) -> Option<Arc<Module>> {
        // A user's library cannot break a standard module by sharing a name with one that it needs.
        let first_folder = if named_at.file.standard { self.folders.len() - 1 } else { 0 };
        let neighbour = beside(named_at, &format!("{name}.wgsl"));
        let is_module_file = named_at.file.path.extension().is_some_and(|extension| extension == "wgsl");
        let path = if is_module_file && neighbour != named_at.file.path && self.vfs.bytes(&neighbour).is_ok() {
            neighbour
        } else {
            sink.accept(self.search("library", name, first_folder, named_at))?
        };
        self.load(&path, named_at, sink)
    }

    pub fn load(&mut self, path: &Path, named_at: &Span, sink: &mut Diagnostics) -> Option<Arc<Module>> {
        if !self.parsed.contains_key(path) {
            let file = sink.accept(self.vfs.text(path).map_err(|why| Diagnostic::error(named_at, why)))?;
            let mut problems = Diagnostics::default();
            let module = Arc::new(parse(&Snippet::whole(&file), Form::File, &mut problems));
            self.parsed.insert(path.into(), (module, problems));
        }
        let (module, problems) = self.parsed.get(path)?;
        sink.extend(problems.iter().cloned());
        Some(module.clone())
    }

    fn search(&mut self, kind: &str, name: &str, first_folder: usize, named_at: &Span) -> Result<PathBuf, Diagnostic> {
        let key = (name.to_owned(), named_at.file.path.clone(), first_folder);
        if let Some(path) = self.found.get(&key) {
            return Ok(path.clone());
        }
        let file_name = format!("{name}.wgsl");
        for folder in &self.folders[first_folder..] {
            let paths = self.listed.entry(folder.clone()).or_insert_with(|| self.vfs.find(folder, "wgsl"));
            let matches = |path: &&PathBuf| path.ends_with(&file_name) && **path != named_at.file.path;
            let mut matching: Vec<&PathBuf> = paths.iter().filter(matches).collect();
            matching.dedup_by(|first, second| {
                first.canonicalize().is_ok_and(|real| second.canonicalize().ok() == Some(real))
            });
            match matching[..] {
                [] => {}
                [path] => return Ok(self.found.entry(key).or_insert(path.clone()).clone()),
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
        let names = self.folders[first_folder..]
            .iter()
            .flat_map(|folder| &self.listed[folder])
            .filter_map(|path| path.file_stem()?.to_str());
        Err(Diagnostic::error(named_at, format!("unknown {kind} `{name}`")).suggest(name, names))
    }
}
