//! A build's one door to the disk. It remembers what it saw, so that the build can be told stale.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io::{ErrorKind, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, SystemTime};

use super::{Diagnostic, Snippet, SourceFile, Span, embedded};

const MAX_FOLDER_DEPTH: usize = 16;
const MAX_FILE_BYTES: u64 = 256 << 20;
/// Of a scene or a module.
const MAX_TEXT_BYTES: usize = 2 << 20;
/// A larger file is read again only when its time or its size has changed.
const SMALL_BYTES: u64 = 256 << 10;

/// Relative paths start from the working folder's name, which still means something after that folder is replaced.
static WORKING_FOLDER: LazyLock<PathBuf> = LazyLock::new(|| std::env::current_dir().unwrap_or_default());

/// A file's bytes, or why there are none.
type Contents = Result<Arc<[u8]>, String>;
/// A folder's sources and subfolders, and whether each is a folder.
type Listing = Vec<(PathBuf, bool)>;

type Stamp = (u64, SystemTime);

/// Files as they were when first asked for.
#[derive(Clone, Default)]
pub struct Vfs {
    contents: BTreeMap<PathBuf, Contents>,
    listings: BTreeMap<PathBuf, Listing>,
    real_folders: BTreeMap<PathBuf, PathBuf>,
    /// Of the large files, from just before they were read.
    stamps: BTreeMap<PathBuf, Stamp>,
    /// Every kernel asks for a dozen of these.
    shaders: HashMap<String, Arc<Snippet>>,
}

impl Vfs {
    /// The path of something that ships with Plunge, such as `modules`.
    pub fn standard_path(relative: &str) -> PathBuf {
        embedded::ROOT.join(relative)
    }

    pub fn bytes(&mut self, path: &Path) -> Contents {
        let first_read = || {
            self.stamps.extend(stamp(path).map(|stamp| (path.into(), stamp)));
            read(path)
        };
        self.contents.entry(path.into()).or_insert_with(first_read).clone()
    }

    /// Reads a text file. The error is a sentence that names it.
    pub fn text(&mut self, path: &Path) -> Result<Arc<SourceFile>, String> {
        let bytes = self.bytes(path)?;
        let standard = ["modules", "shaders"].iter().any(|folder| path.starts_with(Self::standard_path(folder)))
            || embedded::is_embedded(path);
        if bytes.len() > MAX_TEXT_BYTES {
            return Err(format!(
                "{} is over the limit of {} MiB for a scene or a module",
                path.display(),
                MAX_TEXT_BYTES >> 20
            ));
        }
        match str::from_utf8(&bytes) {
            _ if matches!(
                *bytes,
                [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [1..=127, 0, 1..=127, 0, ..] | [0, 1..=127, 0, 1..=127, ..]
            ) =>
            {
                Err(format!("{} is UTF-16; save it as UTF-8", path.display()))
            }
            Ok(text) => Ok(SourceFile::new(path.into(), text, standard)),
            Err(error) => {
                let line = bytes[..error.valid_up_to()].split(|byte| *byte == b'\n').count();
                Err(format!("{} is not UTF-8 text, from line {line}; save it as UTF-8", path.display()))
            }
        }
    }

    /// Reads a text file that no other file names, so the error points at the file itself.
    pub fn root(&mut self, path: &Path) -> Result<Arc<SourceFile>, Diagnostic> {
        self.text(path).map_err(|why| Diagnostic::error(&SourceFile::new(path.into(), "", false).span(0..0), why))
    }

    /// A folder stands for its `scene.toml`, and a bare name that is not a file for a scene of the gallery.
    pub fn find_scene(given: &Path) -> PathBuf {
        if given.join("scene.toml").is_file() {
            return given.join("scene.toml");
        }
        let in_gallery = Self::standard_path("scenes").join(given).with_extension("toml");
        let is_bare = !given.is_file() && given.extension().is_none() && given.is_relative();
        if is_bare && Self::default().bytes(&in_gallery).is_ok() { in_gallery } else { given.into() }
    }

    /// The scenes of the gallery.
    pub fn gallery(&mut self) -> Vec<PathBuf> {
        let folder = Self::standard_path("scenes");
        self.find(&folder, "toml").into_iter().filter(|path| path.parent() == Some(&folder)).collect()
    }

    /// One of the engine's own WGSL files.
    pub fn shader(&mut self, name: &str) -> Result<Arc<Snippet>, Diagnostic> {
        if let Some(known) = self.shaders.get(name) {
            return Ok(known.clone());
        }
        let shader = Snippet::whole(&self.root(&Self::standard_path("shaders").join(name))?);
        Ok(self.shaders.entry(name.into()).or_insert(shader).clone())
    }

    /// Every file with the extension at any depth below a folder, sorted. A missing folder has none.
    pub fn find(&mut self, folder: &Path, extension: &str) -> Vec<PathBuf> {
        let mut found = Vec::new();
        let mut pending = vec![(folder.to_path_buf(), 0)];
        let mut visited = BTreeSet::new();
        while let Some((folder, depth)) = pending.pop() {
            // A link can lead to a folder a second time.
            if !visited.insert(self.real_folder(&folder)) {
                continue;
            }
            for (path, is_folder) in self.listings.entry(folder).or_insert_with_key(|folder| list(folder)).iter() {
                if *is_folder && depth < MAX_FOLDER_DEPTH {
                    pending.push((path.clone(), depth + 1));
                } else if !is_folder && path.extension().is_some_and(|found| found == extension) {
                    found.push(path.clone());
                }
            }
        }
        found.sort();
        found
    }

    fn real_folder(&mut self, folder: &Path) -> PathBuf {
        let resolve = || absolute(folder).canonicalize().unwrap_or_else(|_| folder.into());
        self.real_folders.entry(folder.into()).or_insert_with(resolve).clone()
    }

    /// Whether reading everything again would give something else.
    pub fn is_stale(&self) -> bool {
        let is_untouched = |path: &Path| self.stamps.get(path).is_some_and(|known| stamp(path) == Some(*known));
        self.contents.iter().any(|(path, contents)| !is_untouched(path) && read(path) != *contents)
            || self.listings.iter().any(|(path, listing)| list(path) != *listing)
    }

    pub fn has_empty_file(&self) -> bool {
        self.contents.values().flatten().any(|bytes| bytes.is_empty())
    }

    /// Whether both read the same files with the same results, whatever else the folders held.
    pub fn same_contents(&self, other: &Self) -> bool {
        self.contents == other.contents
    }

    pub fn files_on_disk(&self) -> impl Iterator<Item = PathBuf> {
        self.contents.keys().filter(|path| !embedded::is_embedded(path)).map(|path| absolute(path))
    }

    pub fn folders_on_disk(&self) -> impl Iterator<Item = PathBuf> {
        self.listings.keys().filter(|path| !embedded::is_embedded(path)).map(|path| absolute(path))
    }
}

fn absolute(path: &Path) -> PathBuf {
    normalize(&WORKING_FOLDER.join(path))
}

/// `None` for a small file, and for one so new that another write could leave its time the same.
fn stamp(path: &Path) -> Option<Stamp> {
    let metadata = absolute(path).metadata().ok().filter(|metadata| metadata.len() > SMALL_BYTES)?;
    let is_settled = |time: &SystemTime| time.elapsed().is_ok_and(|age| age > Duration::from_secs(2));
    Some((metadata.len(), metadata.modified().ok().filter(is_settled)?))
}

fn read(path: &Path) -> Contents {
    let from_disk = || {
        let path = absolute(path);
        // Opening a pipe would block for good.
        if !path.metadata()?.is_file() {
            return Err(std::io::Error::other("it is not a file"));
        }
        let mut bytes = Vec::new();
        std::fs::File::open(path)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(std::io::Error::other(format!("it is over the limit of {} MiB", MAX_FILE_BYTES >> 20)));
        }
        Ok(bytes.into())
    };
    embedded::read(path).map_or_else(from_disk, |bytes| Ok(bytes.into())).map_err(|error| match error.kind() {
        ErrorKind::NotFound => format!("there is no file {}", path.display()),
        _ => format!("cannot read {}: {error}", path.display()),
    })
}

fn list(folder: &Path) -> Listing {
    let from_disk = || {
        let entries = std::fs::read_dir(absolute(folder)).into_iter().flatten().flatten();
        entries.map(|entry| (normalize(&folder.join(entry.file_name())), entry.path().is_dir())).collect()
    };
    let mut listing: Listing = embedded::list(folder).unwrap_or_else(from_disk);
    listing.retain(|(path, is_folder)| {
        // Editors' lock and swap files are hidden or have other extensions. Cargo tags its build folder.
        let hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        let source = path.extension().is_some_and(|extension| extension == "wgsl" || extension == "toml");
        !hidden && if *is_folder { !absolute(path).join("CACHEDIR.TAG").exists() } else { source }
    });
    listing.sort();
    listing
}

/// A path that is relative to the file that names it. If that is a link with nothing there beside it, its target counts.
pub fn beside(named_at: &Span, relative: &str) -> PathBuf {
    let within = |folder: &Path| normalize(&folder.join(relative));
    let near = within(named_at.file.path.parent().unwrap_or(Path::new("")));
    let far = folder_behind_link(&named_at.file.path).map(|folder| within(&folder));
    far.filter(|far| !near.exists() && far.exists()).unwrap_or(near)
}

/// The folder of the file that a symbolic link leads to.
pub fn folder_behind_link(path: &Path) -> Option<PathBuf> {
    Some(path.is_symlink().then(|| path.canonicalize())?.ok()?.parent()?.into())
}

/// Removes `.` and `folder/..`, so that messages show the path that a person would type.
pub fn normalize(path: &Path) -> PathBuf {
    let mut clean = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if clean.file_name().is_some() && !clean.is_symlink() => drop(clean.pop()),
            other => clean.push(other),
        }
    }
    if clean.as_os_str().is_empty() { ".".into() } else { clean }
}
