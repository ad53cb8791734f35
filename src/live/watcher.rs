//! Notices when the files of a build may have changed, and when their writers are done.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use notify::event::{AccessKind, AccessMode, CreateKind, EventKind, ModifyKind};
use notify::{RecursiveMode, Watcher as _};

use crate::source::{Vfs, is_standard};

/// Only Linux says when a writer closes its file.
pub const SEES_CLOSES: bool = cfg!(target_os = "linux");
/// A writer that keeps a file open without writing for this long counts as finished.
const WRITER_TIMEOUT: Duration = Duration::from_secs(3);
/// A data file that is opened again within this time is still being written.
const REOPEN_WINDOW: Duration = Duration::from_millis(250);

pub type FileEvent = notify::Event;
struct Writing {
    /// For code, the last write. For data, the first.
    since: Instant,
    closed_at: Option<Instant>,
}

impl Writing {
    fn goes_on(&self) -> bool {
        self.closed_at
            .is_none_or(|closed_at| closed_at.elapsed() < REOPEN_WINDOW)
    }

    fn is_endless(&self) -> bool {
        self.goes_on() && self.since.elapsed() >= WRITER_TIMEOUT
    }
}

pub struct Watcher {
    /// `None` if the OS provides no watcher. Only polling is used then.
    system: Option<notify::RecommendedWatcher>,
    watched: BTreeSet<PathBuf>,
    /// The files and folders that the build depends on, including the targets of symbolic links.
    files: BTreeSet<PathBuf>,
    folders: BTreeSet<PathBuf>,
    being_written: HashMap<PathBuf, Writing>,
}

impl Watcher {
    pub fn new(on_event: impl Fn(notify::Event) + Send + 'static) -> Self {
        let system = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            // Reads are reported too, and a build makes many.
            let is_read = |kind: EventKind| {
                kind.is_access() && kind != EventKind::Access(AccessKind::Close(AccessMode::Write))
            };
            event
                .into_iter()
                .filter(|event| !is_read(event.kind))
                .for_each(&on_event);
        });
        let (watched, files, folders, being_written) = Default::default();
        Self {
            system: system.ok(),
            watched,
            files,
            folders,
            being_written,
        }
    }

    /// Watches folders, not files, because an editor that saves by renaming would break a file's
    /// watch.
    pub fn follow(&mut self, vfs: &Vfs) {
        let mut real_folders = HashMap::new();
        self.files = vfs
            .files_on_disk()
            .into_iter()
            .flat_map(|path| path_and_real_path(path, &mut real_folders))
            .collect();
        self.folders = vfs
            .folders_on_disk()
            .into_iter()
            .flat_map(|path| path_and_real_path(path, &mut real_folders))
            .collect();
        // Ancestors are watched to notice when a folder is replaced or created.
        let parents = self.files.iter().filter_map(|file| file.parent());
        let wanted = parents
            .chain(self.folders.iter().map(PathBuf::as_path))
            .flat_map(|folder| folder.ancestors().take(3));
        let wanted: BTreeSet<&Path> = wanted.collect();
        let wanted: BTreeSet<PathBuf> = wanted
            .into_iter()
            .filter(|folder| folder.is_dir())
            .map(Path::to_path_buf)
            .collect();
        let Some(system) = &mut self.system else {
            return;
        };
        // A folder that cannot be watched is still polled.
        self.watched
            .difference(&wanted)
            .for_each(|folder| _ = system.unwatch(folder));
        wanted
            .difference(&self.watched)
            .for_each(|folder| _ = system.watch(folder, RecursiveMode::NonRecursive));
        self.watched = wanted;
    }

    /// Takes note of an event, and says whether it concerns the build.
    pub fn note(&mut self, event: &notify::Event) -> bool {
        let mut relevant = event.need_rescan();
        for path in &event.paths {
            let is_source = path
                .extension()
                .is_some_and(|extension| extension == "wgsl")
                && path
                    .parent()
                    .is_some_and(|folder| self.folders.contains(folder))
                && path
                    .file_name()
                    .is_some_and(|name| !name.as_encoded_bytes().starts_with(b"."));
            let is_new_folder = path
                .parent()
                .is_some_and(|folder| self.folders.contains(folder))
                && path.is_dir();
            if !(is_source
                || is_new_folder
                || self
                    .files
                    .iter()
                    .chain(&self.folders)
                    .any(|needed| needed.starts_with(path)))
            {
                continue;
            }
            let is_code = path
                .extension()
                .is_some_and(|extension| extension == "wgsl" || extension == "toml");
            self.being_written.retain(|_, writing| writing.goes_on());
            let known = self.being_written.get(path).filter(|_| !is_code);
            // A file that is appended to forever must not delay other saves. Polling picks up its
            // new rows.
            relevant |= !known.is_some_and(Writing::is_endless);
            let writing = Writing {
                since: known.map_or_else(Instant::now, |known| known.since),
                closed_at: None,
            };
            match event.kind {
                EventKind::Modify(ModifyKind::Data(_)) if SEES_CLOSES => {
                    self.being_written.insert(path.clone(), writing)
                }
                EventKind::Create(CreateKind::File) if SEES_CLOSES && !path.is_symlink() => {
                    self.being_written.insert(path.clone(), writing)
                }
                EventKind::Modify(ModifyKind::Metadata(_)) => None,
                _ => {
                    self.forget_watches_under(path);
                    self.being_written.insert(
                        path.clone(),
                        Writing {
                            closed_at: Some(Instant::now()),
                            ..writing
                        },
                    )
                }
            };
        }
        relevant
    }

    /// A watch follows a folder that is moved, so a new folder at the old path needs a new watch.
    fn forget_watches_under(&mut self, path: &Path) {
        for folder in self
            .watched
            .extract_if(.., |folder| folder.starts_with(path))
        {
            self.system
                .iter_mut()
                .for_each(|system| _ = system.unwatch(&folder));
        }
    }

    pub fn is_being_written(&self) -> bool {
        self.being_written
            .values()
            .any(|writing| writing.closed_at.is_none() && !writing.is_endless())
    }

    /// Whether a file has been written to for so long that it may never finish.
    pub fn has_endless_writer(&self) -> bool {
        self.being_written.values().any(Writing::is_endless)
    }
}

/// A path as it is written, and with symbolic links resolved.
fn path_and_real_path(
    path: PathBuf,
    real_folders: &mut HashMap<PathBuf, Option<PathBuf>>,
) -> impl Iterator<Item = PathBuf> + use<> {
    let real = match path
        .parent()
        .zip(path.file_name())
        .filter(|_| is_standard(&path) || !path.is_symlink())
    {
        Some((folder, name)) => {
            let real = real_folders
                .entry(folder.into())
                .or_insert_with(|| folder.canonicalize().ok());
            real.as_ref().map(|real| real.join(name))
        }
        None => path.canonicalize().ok(),
    };
    real.into_iter().chain([path])
}
