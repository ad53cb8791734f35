//! A sequence of numbered files. They appear together at the end, so a failed run changes none.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::source::{AtomicFile, PendingFile, Vfs};

const USUAL_DIGITS: usize = 4;

pub struct Sequence {
    path: PathBuf,
    /// The parts of the name around the number.
    prefix: String,
    suffix: String,
    digits: usize,
    inputs: Arc<Vfs>,
    written: Vec<PendingFile>,
}

/// Finds `####`, `%04d` or `%d`, and returns how many digits it stands for.
fn placeholder(name: &str) -> Option<(Range<usize>, usize)> {
    if let Some(end) = name.rfind('#').map(|last| last + 1) {
        let start = name[..end].trim_end_matches('#').len();
        return Some((start..end, end - start));
    }
    let start = name.rfind('%')?;
    let (digits, _) = name[start + 1..].split_once('d')?;
    Some((
        start..start + digits.len() + 2,
        if digits.is_empty() {
            1
        } else {
            digits.parse::<u8>().ok()?.into()
        },
    ))
}

impl Sequence {
    pub fn is_pattern(path: &Path) -> bool {
        placeholder(&path.file_name().unwrap_or_default().to_string_lossy()).is_some()
    }

    /// Creates its folder. A name without a placeholder gets the number before its extension.
    pub fn new(path: &Path, inputs: Arc<Vfs>) -> Result<Self, String> {
        path.parent()
            .map_or(Ok(()), std::fs::create_dir_all)
            .map_err(|error| format!("cannot write {}: {error}", path.display()))?;
        let mut name = path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        let (place, digits) = placeholder(&name).unwrap_or_else(|| {
            let dot = name.rfind('.').unwrap_or(name.len());
            name.insert(dot, '_');
            (dot + 1..dot + 1, USUAL_DIGITS)
        });
        let (prefix, suffix) = (name[..place.start].into(), name[place.end..].into());
        Ok(Self {
            path: path.into(),
            prefix,
            suffix,
            digits,
            inputs,
            written: Vec::new(),
        })
    }

    fn name(&self, number: usize) -> String {
        let Self {
            prefix,
            suffix,
            digits,
            ..
        } = self;
        format!("{prefix}{number:0digits$}{suffix}")
    }

    /// Adds a file. Numbers start at 1.
    pub fn add(
        &mut self,
        write: impl FnOnce(AtomicFile) -> Result<PendingFile, String>,
    ) -> Result<(), String> {
        let path = self.path.with_file_name(self.name(self.written.len() + 1));
        self.inputs.check_output(&path)?;
        self.written.push(write(AtomicFile::new(&path)?)?);
        Ok(())
    }

    /// Returns what to tell the user: which files it wrote, and which others look like a part of them.
    pub fn finish(mut self) -> Result<Vec<String>, String> {
        PendingFile::publish_all(&mut self.written)?;
        let own: Vec<usize> = (1..=self.written.len()).collect();
        let mut others = self.numbers_on_disk();
        others.retain(|number| !(1..=own.len()).contains(number));
        let warn = |others| {
            format!(
                "warning: this run did not write {others}; remove what an earlier run left, or a player will mix the two"
            )
        };
        Ok([
            self.describe(&own).map(|own| format!("wrote {own}")),
            self.describe(&others).map(warn),
        ]
        .into_iter()
        .flatten()
        .collect())
    }

    fn numbers_on_disk(&self) -> Vec<usize> {
        let entries = std::fs::read_dir(self.path.with_file_name("."))
            .into_iter()
            .flatten()
            .flatten();
        let number = |name: String| {
            let number = name
                .strip_prefix(&self.prefix)?
                .strip_suffix(&self.suffix)?
                .parse()
                .ok()?;
            Some(number).filter(|number| self.name(*number) == name)
        };
        let mut numbers: Vec<usize> = entries
            .filter_map(|entry| number(entry.file_name().into_string().ok()?))
            .collect();
        numbers.sort_unstable();
        numbers
    }

    fn describe(&self, numbers: &[usize]) -> Option<String> {
        let [first, last] = [numbers.first()?, numbers.last()?]
            .map(|number| self.path.with_file_name(self.name(*number)));
        Some(match numbers.len() {
            1 => first.display().to_string(),
            count => format!("{count} files, {} to {}", first.display(), last.display()),
        })
    }
}
