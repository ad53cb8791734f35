//! Writes a file atomically: either all of it appears, or none.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::fs::File;
use std::io::BufWriter;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::TempPath;

/// The temporary files that exist. They are tracked because no destructor runs when a signal ends
/// the process.
static UNFINISHED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

fn unfinished() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A file being written.
pub struct AtomicFile {
    pub writer: BufWriter<File>,
    hidden: PendingFile,
}

/// A hidden temporary file beside its destination, with the same extension. It is removed if
/// dropped before `publish`.
pub struct PendingFile {
    path: TempPath,
    destination: PathBuf,
}

impl AtomicFile {
    pub fn new(destination: &Path) -> Result<Self, String> {
        // A symbolic link stays, and its target is replaced.
        let real = destination
            .canonicalize()
            .unwrap_or_else(|_| destination.into());
        let mut unfinished = unfinished();
        let create = || {
            if real
                .metadata()
                .is_ok_and(|old| !old.is_file() || old.permissions().readonly())
            {
                return Err(std::io::Error::other("it is read-only, or not a file"));
            }
            let suffix = format!(
                ".{}",
                real.extension().unwrap_or_default().to_string_lossy()
            );
            let folder = real
                .parent()
                .filter(|folder| !folder.as_os_str().is_empty())
                .unwrap_or(Path::new("."));
            folder.metadata()?;
            // Unlike a plain temporary file, this one gets the usual permissions.
            let output = tempfile::Builder::new()
                .prefix(".plunge-")
                .suffix(&suffix)
                .make_in(folder, |path| File::create_new(path))?;
            real.metadata().map_or(Ok(()), |old| {
                output.as_file().set_permissions(old.permissions())
            })?;
            Ok(output.into_parts())
        };
        let (file, path) =
            create().map_err(|error| format!("cannot write {}: {error}", destination.display()))?;
        unfinished.insert(path.to_path_buf());
        Ok(Self {
            writer: BufWriter::new(file),
            hidden: PendingFile {
                path,
                destination: real,
            },
        })
    }

    /// The temporary path.
    pub fn path(&self) -> &Path {
        &self.hidden.path
    }

    pub fn failure(&self, cause: impl Display) -> String {
        self.hidden.failure(cause)
    }

    /// Finishes writing, but does not publish the file yet.
    pub fn close(self) -> Result<PendingFile, String> {
        self.writer
            .into_inner()
            .map_err(|error| self.hidden.failure(error.error()))?;
        Ok(self.hidden)
    }

    pub fn finish(self) -> Result<(), String> {
        self.close()?.publish()
    }

    /// Removes every temporary file and ends the process.
    pub fn abandon_all(status: i32) -> ! {
        let unfinished = unfinished();
        unfinished
            .iter()
            .for_each(|path| _ = std::fs::remove_file(path));
        unsafe extern "C" {
            safe fn _exit(status: i32) -> !;
        }
        // `exit` would unload the driver while other threads are in it.
        _exit(status)
    }
}

impl PendingFile {
    fn failure(&self, cause: impl Display) -> String {
        format!("cannot write {}: {cause}", self.destination.display())
    }

    pub fn publish(self) -> Result<(), String> {
        Self::publish_all(&mut [self])
    }

    /// A signal waits until all are in place.
    pub fn publish_all(files: &mut [Self]) -> Result<(), String> {
        let _signals_wait = unfinished();
        for (done, file) in files.iter_mut().enumerate() {
            let earlier = if done > 0 {
                format!("; the {done} before it are new, and the rest are not")
            } else {
                String::new()
            };
            std::fs::rename(&file.path, &file.destination)
                .map_err(|error| file.failure(error) + &earlier)?;
            file.path.disable_cleanup(true);
        }
        Ok(())
    }
}

impl Drop for PendingFile {
    fn drop(&mut self) {
        unfinished().remove(&*self.path);
    }
}
