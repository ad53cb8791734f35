//! Where a `Vfs` gets its files: the files built into the binary, then memory, then the disk.

use std::collections::BTreeMap;
use std::io::{ErrorKind, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, SystemTime};

use super::embedded;

const MAX_FILE_BYTES: u64 = 256 << 20;
/// A larger file is compared by its size and time, instead of being read again.
const SMALL_BYTES: u64 = 256 << 10;

/// Relative paths are joined to this, so they still work after the working folder has been
/// replaced.
static WORKING_FOLDER: LazyLock<PathBuf> =
    LazyLock::new(|| std::env::current_dir().unwrap_or_default());

/// A file's bytes, or why it cannot be read.
pub type Contents = Result<Arc<[u8]>, String>;
/// A folder's source files and subfolders, and whether each is a folder.
pub type Listing = Vec<(PathBuf, bool)>;
/// A file's size and modification time.
pub type Stamp = (u64, SystemTime);

#[derive(Clone, Copy, Default, PartialEq, Hash)]
pub struct Metadata {
    /// These two describe the target of a link.
    pub is_file: bool,
    pub is_folder: bool,
    pub is_link: bool,
}

#[derive(Clone)]
pub struct Storage {
    pub has_disk: bool,
    /// By absolute path.
    pub memory: BTreeMap<PathBuf, Arc<[u8]>>,
}

impl Storage {
    fn may_be_on_disk(&self, path: &Path) -> bool {
        // In a checkout, the standard files are on the disk.
        (self.has_disk || embedded::is_shipped(path)) && !embedded::is_embedded(path)
    }

    pub fn read(&self, path: &Path) -> Contents {
        let read = || {
            if embedded::is_embedded(path) {
                return Ok(embedded::read(path).ok_or(ErrorKind::NotFound)?.into());
            }
            // Unsaved text also replaces a file that is reached through a link.
            // Resolving a path is slow, and only a link to the file itself can change its name.
            let may_be_linked = || {
                self.memory
                    .keys()
                    .any(|key| key.file_name() == path.file_name())
                    || absolute(path).is_symlink()
            };
            let linked = || {
                self.memory
                    .get(&may_be_linked().then(|| self.real_path(path))??)
            };
            let in_memory =
                (!self.memory.is_empty()).then(|| self.memory.get(&absolute(path)).or_else(linked));
            match in_memory.flatten() {
                Some(bytes) => Ok(bytes.clone()),
                None if self.may_be_on_disk(path) => read_from_disk(&absolute(path)),
                None => Err(ErrorKind::NotFound.into()),
            }
        };
        read().map_err(|error| match error.kind() {
            ErrorKind::NotFound => format!("there is no file {}", path.display()),
            _ => format!("cannot read {}: {error}", path.display()),
        })
    }

    /// `None` for a user's small file, and for one so new that another write could leave its time
    /// the same.
    pub fn stamp(&self, path: &Path) -> Option<Stamp> {
        let metadata = self
            .may_be_on_disk(path)
            .then(|| absolute(path).metadata())?
            .ok()
            .filter(|metadata| metadata.len() > SMALL_BYTES || embedded::is_standard(path))?;
        let is_settled =
            |time: &SystemTime| time.elapsed().is_ok_and(|age| age > Duration::from_secs(2));
        Some((metadata.len(), metadata.modified().ok().filter(is_settled)?))
    }

    pub fn metadata(&self, path: &Path) -> Metadata {
        let (may_be_on_disk, path) = (self.may_be_on_disk(path), absolute(path));
        let on_disk = may_be_on_disk.then(|| path.metadata().ok()).flatten();
        Metadata {
            is_file: self.memory.contains_key(&path)
                || on_disk.as_ref().is_some_and(|metadata| metadata.is_file()),
            is_folder: on_disk.is_some_and(|metadata| metadata.is_dir()),
            is_link: may_be_on_disk && path.is_symlink(),
        }
    }

    /// The absolute path without links, if the disk has it.
    pub fn real_path(&self, path: &Path) -> Option<PathBuf> {
        self.may_be_on_disk(path)
            .then(|| absolute(path).canonicalize())?
            .ok()
    }

    /// Equal for two names of one file on the disk.
    pub fn identity(&self, path: &Path) -> Option<same_file::Handle> {
        self.metadata(path)
            .is_file
            .then(|| same_file::Handle::from_path(absolute(path)))?
            .ok()
    }

    pub fn list(&self, folder: &Path) -> Listing {
        let whole = absolute(folder);
        let inside = |name: &std::ffi::OsStr| {
            if folder == Path::new(".") {
                name.into()
            } else {
                folder.join(name)
            }
        };
        let from_disk = || {
            let entries = self
                .may_be_on_disk(folder)
                .then(|| std::fs::read_dir(&whole).ok())
                .flatten()
                .into_iter()
                .flatten()
                .flatten();
            let is_folder = |entry: &std::fs::DirEntry| {
                entry
                    .file_type()
                    .is_ok_and(|kind| kind.is_dir() || kind.is_symlink() && entry.path().is_dir())
            };
            entries
                .map(|entry| (inside(&entry.file_name()), is_folder(&entry)))
                .collect()
        };
        let mut listing: Listing = embedded::list(folder).unwrap_or_else(from_disk);
        listing.extend(self.memory.keys().filter_map(|path| {
            let mut rest = path.strip_prefix(&whole).ok()?.iter();
            Some((inside(rest.next()?), rest.next().is_some()))
        }));
        listing.retain(|(path, is_folder)| {
            // Editors' lock and swap files are hidden or have other extensions. Cargo tags its
            // build folder.
            let hidden = path
                .file_name()
                .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
            let source = path
                .extension()
                .is_some_and(|extension| extension == "wgsl" || extension == "toml");
            !hidden
                && if *is_folder {
                    !self.metadata(&path.join("CACHEDIR.TAG")).is_file
                } else {
                    source
                }
        });
        listing.sort();
        listing.dedup();
        listing
    }
}

fn read_from_disk(path: &Path) -> std::io::Result<Arc<[u8]>> {
    // Opening a pipe would block forever.
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(std::io::Error::other("it is not a file"));
    }
    let mut bytes = Vec::with_capacity(metadata.len().min(MAX_FILE_BYTES) as usize + 1);
    std::fs::File::open(path)?
        .take(MAX_FILE_BYTES + 1)
        .read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(std::io::Error::other(format!(
            "it is over the limit of {} MiB",
            MAX_FILE_BYTES >> 20
        )));
    }
    Ok(bytes.into())
}

pub fn absolute(path: &Path) -> PathBuf {
    normalize(&WORKING_FOLDER.join(path), Path::is_symlink)
}

/// Removes `.` and `folder/..`. The latter is kept if `folder` is a symbolic link, because it then
/// leads elsewhere.
pub fn normalize(path: &Path, is_link: impl Fn(&Path) -> bool) -> PathBuf {
    let mut clean = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if clean.file_name().is_some() && !is_link(&clean) => {
                clean.pop();
            }
            other => clean.push(other),
        }
    }
    if clean.as_os_str().is_empty() {
        ".".into()
    } else {
        clean
    }
}

/// Without its dot, and empty if there is none.
pub fn lowercase_extension(path: &Path) -> String {
    let extension = path.extension().unwrap_or_default();
    extension.to_string_lossy().to_lowercase()
}
