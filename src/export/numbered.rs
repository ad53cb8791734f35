//! The names of a sequence of files.

use std::ops::Range;
use std::path::{Path, PathBuf};

const USUAL_DIGITS: usize = 4;

pub struct Numbered {
    path: PathBuf,
    name: String,
    /// The range of the name that the number replaces.
    place: Range<usize>,
    digits: usize,
    count: u32,
}

/// Finds `####`, `%04d` or `%d`, and says how many digits it stands for.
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

impl Numbered {
    pub fn is_pattern(path: &Path) -> bool {
        placeholder(&path.file_name().unwrap_or_default().to_string_lossy()).is_some()
    }

    /// Creates the folder. A name without a placeholder gets one before its extension.
    pub fn new(path: &Path) -> Result<Self, String> {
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
        Ok(Self {
            path: path.into(),
            name,
            place,
            digits,
            count: 0,
        })
    }

    /// The next path. Numbers start at 1.
    pub fn next(&mut self) -> PathBuf {
        self.count += 1;
        let Self {
            name,
            place,
            digits,
            count,
            ..
        } = &*self;
        self.path.with_file_name(format!(
            "{}{count:0digits$}{}",
            &name[..place.start],
            &name[place.end..]
        ))
    }
}
