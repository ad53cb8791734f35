//! The standard modules, scenes and shaders that are built into the binary.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use include_dir::{Dir, DirEntry, include_dir};

static FOLDERS: [(&str, Dir<'_>); 3] = [
    ("modules", include_dir!("$CARGO_MANIFEST_DIR/modules")),
    ("scenes", include_dir!("$CARGO_MANIFEST_DIR/scenes")),
    ("shaders", include_dir!("$CARGO_MANIFEST_DIR/shaders")),
];

/// The first part of a built-in file's path.
const EMBEDDED: &str = "<plunge>";

/// Where these folders are. A binary inside its checkout reads them from the disk, so that edits to
/// them reload.
pub static ROOT: LazyLock<PathBuf> = LazyLock::new(|| {
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR"));
    let inside = std::env::current_exe().is_ok_and(|binary| binary.starts_with(checkout));
    let whole = FOLDERS.iter().all(|(name, _)| checkout.join(name).is_dir());
    if inside && whole {
        checkout.into()
    } else {
        EMBEDDED.into()
    }
});

pub fn is_embedded(path: &Path) -> bool {
    path.starts_with(EMBEDDED)
}

/// Whether a file ships with Plunge as a module or a shader, in the binary or in its checkout.
pub fn is_standard(path: &Path) -> bool {
    let inner = path.strip_prefix(&*ROOT);
    inner.is_ok_and(|inner| inner.starts_with("modules") || inner.starts_with("shaders"))
}

/// Whether a path is in one of the folders that ship with Plunge.
pub fn is_shipped(path: &Path) -> bool {
    let inner = path.strip_prefix(&*ROOT);
    inner.is_ok_and(|inner| FOLDERS.iter().any(|(name, _)| inner.starts_with(name)))
}

fn folder_of(path: &Path) -> Option<(&'static Dir<'static>, &Path)> {
    let path = path.strip_prefix(EMBEDDED).ok()?;
    FOLDERS
        .iter()
        .find_map(|(name, folder)| Some((folder, path.strip_prefix(name).ok()?)))
}

pub fn read(path: &Path) -> Option<&'static [u8]> {
    let (folder, inner) = folder_of(path)?;
    Some(folder.get_file(inner)?.contents())
}

/// A folder's entries, and whether each is a folder.
pub fn list(path: &Path) -> Option<Vec<(PathBuf, bool)>> {
    let (folder, inner) = folder_of(path)?;
    let folder = if inner.as_os_str().is_empty() {
        folder
    } else {
        folder.get_dir(inner)?
    };
    let entry = |entry: &DirEntry<'_>| {
        Some((
            path.join(entry.path().file_name()?),
            entry.as_dir().is_some(),
        ))
    };
    folder.entries().iter().map(entry).collect()
}

/// The text of every standard module and template.
pub fn standard_texts() -> Vec<&'static str> {
    fn collect(folder: &'static Dir<'static>) -> Vec<&'static str> {
        folder
            .files()
            .filter_map(|file| str::from_utf8(file.contents()).ok())
            .chain(folder.dirs().flat_map(collect))
            .collect()
    }
    collect(&FOLDERS[0].1)
}
