//! Writes a file all or nothing.

use std::fmt::Display;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

/// A hidden file beside its destination. Dropped before `finish`, it is removed.
pub struct Draft {
    pub writer: BufWriter<File>,
    /// Where it is meanwhile. It has the destination's extension.
    pub path: TempPath,
    destination: PathBuf,
}

impl Draft {
    pub fn new(destination: &Path) -> Result<Self, String> {
        // A symbolic link stays, and its target is replaced.
        let real = destination.canonicalize().unwrap_or_else(|_| destination.into());
        let create = || {
            if real.metadata().is_ok_and(|old| !old.is_file() || old.permissions().readonly()) {
                return Err(std::io::Error::other("it is read-only, or not a file"));
            }
            let suffix = format!(".{}", real.extension().unwrap_or_default().to_string_lossy());
            let folder = real.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
            folder.metadata()?;
            // Unlike a plain temporary file, this one gets the usual permissions.
            let draft = tempfile::Builder::new()
                .prefix(".plunge-")
                .suffix(&suffix)
                .make_in(folder, |path| File::create_new(path))?;
            real.metadata().map_or(Ok(()), |old| draft.as_file().set_permissions(old.permissions()))?;
            Ok(draft.into_parts())
        };
        let (file, path) = create().map_err(|error| format!("cannot write {}: {error}", destination.display()))?;
        Ok(Self { writer: BufWriter::new(file), path, destination: real })
    }

    pub fn failure(&self, cause: impl Display) -> String {
        format!("cannot write {}: {cause}", self.destination.display())
    }

    pub fn finish(mut self) -> Result<(), String> {
        self.writer.flush().map_err(|error| self.failure(error))?;
        let failure = self.failure("");
        drop(self.writer);
        self.path.persist(&self.destination).map_err(|error| failure + &error.error.to_string())
    }
}
