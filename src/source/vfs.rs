//! The virtual file system, through which all scenes, modules, shaders and data are read.
//!
//! A `Vfs` is a snapshot: it caches the result of each query. So one build sees one version of each
//! file, and can later be checked for staleness.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::diagnostic::Diagnostic;
use super::embedded;
use super::span::{SourceFile, Span, hash_of};
use super::storage::{self, Contents, Listing, Metadata, Stamp, Storage, absolute};

const MAX_FOLDER_DEPTH: usize = 16;
/// The limit for a scene or a module.
const MAX_TEXT_BYTES: usize = 2 << 20;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Question {
    Contents,
    Metadata,
    RealPath,
    /// The files with this extension below a folder.
    Find(&'static str),
}

/// A query about a path, with a hash of its result.
#[derive(Clone)]
pub struct Dependency {
    question: Question,
    path: Arc<Path>,
    answer: u64,
    /// A hash of all three. Emitters share most of their dependencies, and paths are slow to compare.
    key: u64,
}

#[derive(Clone)]
struct File {
    contents: Contents,
    /// Computed on demand, since a data file can be large.
    hash: OnceLock<u64>,
    /// Taken just before the file was read.
    stamp: Option<Stamp>,
}

/// A result of `find`, with its hash.
type Found = (Arc<[PathBuf]>, u64);

#[derive(Clone, Default)]
struct Snapshot {
    files: HashMap<PathBuf, File>,
    listings: HashMap<PathBuf, Listing>,
    metadata: HashMap<PathBuf, Metadata>,
    real_paths: HashMap<PathBuf, Option<PathBuf>>,
    found: HashMap<(PathBuf, &'static str), Found>,
    /// The keys of the dependencies that are known to hold.
    verified: HashSet<u64>,
}

pub struct Vfs {
    storage: Storage,
    snapshot: Mutex<Snapshot>,
    /// The queries made during `record`.
    log: Mutex<Option<Vec<Dependency>>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Clone for Vfs {
    fn clone(&self) -> Self {
        Self {
            storage: self.storage.clone(),
            snapshot: self.snapshot().clone().into(),
            log: Mutex::default(),
        }
    }
}

impl Vfs {
    pub fn on_disk() -> Self {
        Self::new(true)
    }

    /// It has only the files given to `with_file`, and those built into the binary.
    pub fn in_memory() -> Self {
        Self::new(false)
    }

    fn new(has_disk: bool) -> Self {
        Self {
            storage: Storage {
                has_disk,
                memory: BTreeMap::new(),
            },
            snapshot: Mutex::default(),
            log: Mutex::default(),
        }
    }

    /// Adds a file in memory, which hides any other at that path. This starts a new snapshot.
    pub fn with_file(mut self, path: &Path, contents: impl AsRef<[u8]>) -> Self {
        self.storage
            .memory
            .insert(absolute(path), contents.as_ref().into());
        Self {
            snapshot: Mutex::default(),
            ..self
        }
    }

    /// A new snapshot of the same disk and the same files in memory.
    pub fn refreshed(&self) -> Self {
        Self {
            storage: self.storage.clone(),
            snapshot: Mutex::default(),
            log: Mutex::default(),
        }
    }

    fn snapshot(&self) -> MutexGuard<'_, Snapshot> {
        lock(&self.snapshot)
    }

    /// The path of something that ships with Plunge, such as `modules`.
    pub fn standard_path(relative: &str) -> PathBuf {
        embedded::ROOT.join(relative)
    }

    fn with_contents<T>(&self, path: &Path, read: impl FnOnce(&File) -> T) -> T {
        let mut snapshot = self.snapshot();
        if let Some(file) = snapshot.files.get(path) {
            return read(file);
        }
        let file = File {
            stamp: self.storage.stamp(path),
            contents: self.storage.read(path),
            hash: OnceLock::new(),
        };
        read(snapshot.files.entry(path.into()).or_insert(file))
    }

    pub fn bytes(&self, path: &Path) -> Contents {
        self.note(Question::Contents, path);
        self.with_contents(path, |file| file.contents.clone())
    }

    /// Reads a text file. The error is a sentence that names the file.
    pub fn text(&self, path: &Path) -> Result<Arc<SourceFile>, String> {
        let bytes = self.bytes(path)?;
        let standard = embedded::is_standard(path);
        if bytes.len() > MAX_TEXT_BYTES {
            return Err(format!(
                "{} is over the limit of {} MiB for a scene or a module",
                path.display(),
                MAX_TEXT_BYTES >> 20
            ));
        }
        let is_utf16 = matches!(
            *bytes,
            [0xff, 0xfe, ..]
                | [0xfe, 0xff, ..]
                | [1..=127, 0, 1..=127, 0, ..]
                | [0, 1..=127, 0, 1..=127, ..]
        );
        match str::from_utf8(&bytes) {
            _ if is_utf16 => Err(format!("{} is UTF-16; save it as UTF-8", path.display())),
            Ok(text) => Ok(SourceFile::new(path.into(), text, standard)),
            Err(error) => {
                let line = bytes[..error.valid_up_to()]
                    .split(|byte| *byte == b'\n')
                    .count();
                Err(format!(
                    "{} is not UTF-8 text, from line {line}; save it as UTF-8",
                    path.display()
                ))
            }
        }
    }

    /// Reads a text file that no other file names, so the error points at the file itself.
    pub fn root(&self, path: &Path) -> Result<Arc<SourceFile>, Diagnostic> {
        self.text(path)
            .map_err(|why| Diagnostic::error(&SourceFile::empty(path).span(0..0), why))
    }

    pub fn metadata(&self, path: &Path) -> Metadata {
        self.note(Question::Metadata, path);
        self.unlogged_metadata(path)
    }

    fn unlogged_metadata(&self, path: &Path) -> Metadata {
        *self
            .snapshot()
            .metadata
            .entry(path.into())
            .or_insert_with(|| self.storage.metadata(path))
    }

    /// The path without links, which identifies a file. A path that is not on the disk stays as it
    /// is.
    pub fn real_path(&self, path: &Path) -> PathBuf {
        self.note(Question::RealPath, path);
        self.unlogged_real_path(path)
    }

    fn unlogged_real_path(&self, path: &Path) -> PathBuf {
        let real = self
            .snapshot()
            .real_paths
            .entry(path.into())
            .or_insert_with(|| self.storage.real_path(path))
            .clone();
        real.unwrap_or_else(|| path.into())
    }

    /// Every file with the extension at any depth below a folder, sorted. A missing folder has
    /// none.
    pub fn find(&self, folder: &Path, extension: &'static str) -> Arc<[PathBuf]> {
        self.note(Question::Find(extension), folder);
        self.unlogged_find(folder, extension).0
    }

    fn unlogged_find(&self, folder: &Path, extension: &'static str) -> Found {
        let key = (folder.to_path_buf(), extension);
        if let Some(known) = self.snapshot().found.get(&key) {
            return known.clone();
        }
        let (mut found, mut visited) = (Vec::new(), BTreeSet::new());
        let mut pending = vec![(
            storage::normalize(folder, |path| self.unlogged_metadata(path).is_link),
            0,
        )];
        while let Some((folder, depth)) = pending.pop() {
            // A link can lead to a folder a second time.
            if !visited.insert(self.unlogged_real_path(&folder)) {
                continue;
            }
            let mut snapshot = self.snapshot();
            for (path, is_folder) in snapshot
                .listings
                .entry(folder)
                .or_insert_with_key(|folder| self.storage.list(folder))
            {
                if *is_folder && depth < MAX_FOLDER_DEPTH {
                    pending.push((path.clone(), depth + 1));
                } else if !*is_folder && path.extension().is_some_and(|found| found == extension) {
                    found.push(path.clone());
                }
            }
        }
        found.sort();
        let hash = hash_of(&found);
        self.snapshot()
            .found
            .entry(key)
            .or_insert((found.into(), hash))
            .clone()
    }

    /// Removes `.` and `folder/..`, so that messages show the path that a person would type.
    pub fn normalize(&self, path: &Path) -> PathBuf {
        storage::normalize(path, |path| self.metadata(path).is_link)
    }

    /// Resolves a path relative to the file that names it. If that file is a link and nothing is
    /// found beside the link, the folder of the link's target is tried.
    pub fn beside(&self, named_at: &Span, relative: &str) -> PathBuf {
        let within = |folder: &Path| self.normalize(&folder.join(relative));
        let near = within(named_at.file.path.parent().unwrap_or(Path::new("")));
        let far = self
            .folder_behind_link(&named_at.file.path)
            .map(|folder| within(&folder));
        far.filter(|far| !self.metadata(&near).is_file && self.metadata(far).is_file)
            .unwrap_or(near)
    }

    /// The folder of the file that a symbolic link leads to.
    pub fn folder_behind_link(&self, path: &Path) -> Option<PathBuf> {
        Some(
            self.metadata(path)
                .is_link
                .then(|| self.real_path(path))?
                .parent()?
                .into(),
        )
    }

    /// Resolves a scene argument. A folder means its `scene.toml`, and a bare name that is not a
    /// file means a gallery scene.
    pub fn find_scene(&self, given: &Path) -> PathBuf {
        if self.metadata(&given.join("scene.toml")).is_file {
            return given.join("scene.toml");
        }
        let in_gallery = Self::standard_path("scenes")
            .join(given)
            .with_extension("toml");
        let is_bare =
            !self.metadata(given).is_file && given.extension().is_none() && given.is_relative();
        if is_bare && self.bytes(&in_gallery).is_ok() {
            in_gallery
        } else {
            given.into()
        }
    }

    /// The scenes of the gallery.
    pub fn gallery(&self) -> Vec<PathBuf> {
        let folder = Self::standard_path("scenes");
        self.find(&folder, "toml")
            .iter()
            .filter(|path| path.parent() == Some(&folder))
            .cloned()
            .collect()
    }

    /// Runs a job, and also returns the file queries that it made.
    pub(super) fn record<T>(&self, job: impl FnOnce() -> T) -> (T, Vec<Dependency>) {
        let outer = lock(&self.log).replace(Vec::new());
        let result = job();
        let mut log = lock(&self.log);
        let mut asked = std::mem::replace(&mut *log, outer).unwrap_or_default();
        let mut distinct = HashSet::new();
        asked.retain(|dependency| distinct.insert(dependency.key));
        log.iter_mut()
            .for_each(|outer| outer.extend(asked.iter().cloned()));
        (result, asked)
    }

    /// Whether this snapshot gives the same results. If so, they are recorded as dependencies.
    pub(super) fn still_holds(&self, dependencies: &[Dependency]) -> bool {
        // Dependencies are in query order, so this reads no file that the job would not read now.
        let holds = dependencies.iter().all(
            |Dependency {
                 question,
                 path,
                 answer,
                 key,
             }| {
                let is_verified = self.snapshot().verified.contains(key);
                is_verified
                    || self.answer(*question, path) == *answer
                        && self.snapshot().verified.insert(*key)
            },
        );
        lock(&self.log)
            .iter_mut()
            .filter(|_| holds)
            .for_each(|log| log.extend_from_slice(dependencies));
        holds
    }

    fn note(&self, question: Question, path: &Path) {
        // Built-in files never change, so nothing depends on them.
        if let Some(log) = lock(&self.log)
            .as_mut()
            .filter(|_| !embedded::is_embedded(path))
        {
            let answer = self.answer(question, path);
            log.push(Dependency {
                question,
                path: path.into(),
                answer,
                key: hash_of((question, path, answer)),
            });
        }
    }

    fn answer(&self, question: Question, path: &Path) -> u64 {
        match question {
            Question::Contents => self.with_contents(path, |file| {
                *file.hash.get_or_init(|| hash_of(&file.contents))
            }),
            Question::Metadata => hash_of(self.unlogged_metadata(path)),
            Question::RealPath => hash_of(self.unlogged_real_path(path)),
            Question::Find(extension) => self.unlogged_find(path, extension).1,
        }
    }

    /// Whether a new snapshot would give a different result for any query so far.
    pub fn is_stale(&self) -> bool {
        let (storage, snapshot) = (&self.storage, self.snapshot());
        let has_changed = |(path, file): (&PathBuf, &File)| {
            file.stamp
                .is_none_or(|stamp| storage.stamp(path) != Some(stamp))
                && storage.read(path) != file.contents
        };
        changeable(&snapshot.files).any(has_changed)
            || changeable(&snapshot.listings).any(|(path, listing)| storage.list(path) != *listing)
            || snapshot
                .metadata
                .iter()
                .any(|(path, metadata)| storage.metadata(path) != *metadata)
            || snapshot
                .real_paths
                .iter()
                .any(|(path, real)| storage.real_path(path) != *real)
    }

    /// Fails if writing to the path would replace a file that was read or asked about, under any name.
    pub fn check_output(&self, output: &Path) -> Result<(), String> {
        let Some(existing) = self.storage.identity(output) else {
            return Ok(());
        };
        let mut inputs = self.files_on_disk();
        inputs.extend(absolute_paths(&self.snapshot().metadata));
        match inputs
            .iter()
            .find(|input| self.storage.identity(input).as_ref() == Some(&existing))
        {
            Some(input) => Err(format!(
                "cannot write {}: the scene reads that file ({}); choose another name",
                output.display(),
                input.display()
            )),
            None => Ok(()),
        }
    }

    pub fn has_same_memory(&self, other: &Self) -> bool {
        self.storage.memory == other.storage.memory
    }

    pub fn has_empty_file(&self) -> bool {
        self.snapshot()
            .files
            .values()
            .any(|file| file.contents.as_ref().is_ok_and(|bytes| bytes.is_empty()))
    }

    /// Whether both read the same files with the same results, whatever else the folders held.
    pub fn same_contents(&self, other: &Self) -> bool {
        let [ours, theirs] = [self, other].map(|vfs| {
            changeable(&vfs.snapshot().files)
                .map(|(path, file)| (path.clone(), file.contents.clone()))
                .collect::<HashMap<_, _>>()
        });
        ours == theirs
    }

    /// The absolute paths of the files that were read, without the built-in ones.
    pub fn files_on_disk(&self) -> Vec<PathBuf> {
        absolute_paths(&self.snapshot().files)
    }

    pub fn folders_on_disk(&self) -> Vec<PathBuf> {
        absolute_paths(&self.snapshot().listings)
    }
}

/// The answers about paths that are not built in.
fn changeable<T>(answers: &HashMap<PathBuf, T>) -> impl Iterator<Item = (&PathBuf, &T)> {
    answers
        .iter()
        .filter(|(path, _)| !embedded::is_embedded(path))
}

fn absolute_paths<T>(answers: &HashMap<PathBuf, T>) -> Vec<PathBuf> {
    changeable(answers)
        .map(|(path, _)| absolute(path))
        .collect()
}
