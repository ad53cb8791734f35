//! The standard modules, scenes and shaders that are built into the binary.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use include_dir::{Dir, DirEntry, include_dir};

static FOLDERS: [(&str, Dir<'_>); 3] = [
    ("modules", include_dir!("$CARGO_MANIFEST_DIR/modules")),
    ("scenes", include_dir!("$CARGO_MANIFEST_DIR/scenes")),
    ("shaders", include_dir!("$CARGO_MANIFEST_DIR/shaders")),
];

/// Stands for the binary in the path of a built-in file.
const EMBEDDED: &str = "<plunge>";

/// Where the asset folders are: the checkout if the binary runs from inside one, so that they are live.
pub static ROOT: LazyLock<PathBuf> = LazyLock::new(|| {
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR"));
    let inside = std::env::current_exe().is_ok_and(|binary| binary.starts_with(checkout));
    let whole = FOLDERS.iter().all(|(name, _)| checkout.join(name).is_dir());
    if inside && whole { checkout.into() } else { EMBEDDED.into() }
});

pub fn is_embedded(path: &Path) -> bool {
    path.starts_with(EMBEDDED)
}

fn folder_of(path: &Path) -> Option<(&'static Dir<'static>, &Path)> {
    let path = path.strip_prefix(EMBEDDED).ok()?;
    FOLDERS.iter().find_map(|(name, folder)| Some((folder, path.strip_prefix(name).ok()?)))
}

pub fn read(path: &Path) -> Option<&'static [u8]> {
    let (folder, inner) = folder_of(path)?;
    Some(folder.get_file(inner)?.contents())
}

/// A folder's entries, and whether each is a folder.
pub fn list(path: &Path) -> Option<Vec<(PathBuf, bool)>> {
    let (folder, inner) = folder_of(path)?;
    let folder = if inner.as_os_str().is_empty() { folder } else { folder.get_dir(inner)? };
    let entry = |entry: &DirEntry<'_>| Some((path.join(entry.path().file_name()?), entry.as_dir().is_some()));
    folder.entries().iter().map(entry).collect()
}

/// Whether a standard module has exactly this text.
pub fn is_standard_text(text: &str) -> bool {
    fn holds(folder: &Dir<'_>, text: &[u8]) -> bool {
        folder.files().any(|file| file.contents() == text) || folder.dirs().any(|inner| holds(inner, text))
    }
    holds(&FOLDERS[0].1, text.as_bytes())
}
