//! Source files and ranges of them.

use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A hash for cache keys. It may differ between releases, so never store it.
pub fn hash_of(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// A text file, with `\n` line ends and no byte-order mark.
#[derive(Debug, PartialEq, Eq)]
pub struct SourceFile {
    /// A hash of the other fields.
    pub hash: u64,
    pub path: PathBuf,
    pub text: String,
    /// Whether it ships with Plunge.
    pub standard: bool,
}

impl SourceFile {
    pub fn new(path: PathBuf, text: &str, standard: bool) -> Arc<Self> {
        let text = text
            .strip_prefix('\u{feff}')
            .unwrap_or(text)
            .replace("\r\n", "\n");
        Arc::new(Self {
            hash: hash_of((&path, &text, standard)),
            path,
            text,
            standard,
        })
    }

    /// Stands in for a file that cannot be read, so that a diagnostic can name it.
    pub fn empty(path: &Path) -> Arc<Self> {
        Self::new(path.into(), "", false)
    }

    /// Another version of this file.
    pub fn with_text(&self, text: &str) -> Arc<Self> {
        Self::new(self.path.clone(), text, self.standard)
    }

    pub fn span(self: &Arc<Self>, range: Range<usize>) -> Span {
        let start = self.text.floor_char_boundary(range.start);
        let end = self.text.ceil_char_boundary(range.end.max(start));
        Span {
            file: self.clone(),
            range: start..end,
        }
    }

    pub fn is_built_in(&self) -> bool {
        super::embedded::is_embedded(&self.path)
    }

    pub fn stem(&self) -> String {
        self.path
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    }
}

/// A range of bytes in a file.
#[derive(Clone, PartialEq)]
pub struct Span {
    pub file: Arc<SourceFile>,
    pub range: Range<usize>,
}

impl Span {
    /// The line, from 1.
    pub fn line(&self) -> usize {
        self.file.text[..self.range.start].matches('\n').count() + 1
    }

    /// The column in characters, from 1.
    pub fn column(&self) -> usize {
        self.file.text[self.line_range().start..self.range.start]
            .chars()
            .count()
            + 1
    }

    /// The whole line on which the span starts, without its line end.
    pub fn line_range(&self) -> Range<usize> {
        let (before, after) = self.file.text.split_at(self.range.start);
        let start = before.rfind('\n').map_or(0, |newline| newline + 1);
        start..self.range.start + after.find('\n').unwrap_or(after.len())
    }

    pub fn text(&self) -> &str {
        &self.file.text[self.range.clone()]
    }

    pub fn holding<T>(&self, value: T) -> Spanned<T> {
        Spanned {
            value,
            span: self.clone(),
        }
    }
}

impl fmt::Debug for Span {
    /// `{:#?}` adds the exact range, and which version of the file it is in.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}:{}:{}",
            self.file.path.display(),
            self.line(),
            self.column()
        )?;
        if f.alternate() {
            write!(f, " {:?} of {:x}", self.range, self.file.hash)
        } else {
            Ok(())
        }
    }
}

/// Moves spans from an earlier version of a file to the present one, for a range of text that has
/// not changed.
///
/// This lets a cached result, which holds spans, be used after an edit elsewhere in its file.
#[derive(Clone)]
pub struct Relocation {
    pub from: Span,
    pub to: Span,
}

impl Relocation {
    /// A span outside the range stays as it is.
    pub fn apply(&self, span: &Span) -> Span {
        let (from, to) = (&self.from.range, &self.to.range);
        if span.file != self.from.file || span.range.start < from.start || span.range.end > from.end
        {
            return span.clone();
        }
        let moved = |offset: usize| offset - from.start + to.start;
        Span {
            file: self.to.file.clone(),
            range: moved(span.range.start)..moved(span.range.end),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Spanned<T> {
    pub value: T,
    pub span: Span,
}

/// Code that is a whole file, or the decoded contents of a string in one.
#[derive(Debug)]
pub struct Snippet {
    pub text: String,
    pub file: Arc<SourceFile>,
    /// The file offset of each byte of `text`, and of its end. Empty for a whole file.
    offsets: Vec<usize>,
}

impl Snippet {
    pub fn whole(file: &Arc<SourceFile>) -> Arc<Self> {
        Arc::new(Self {
            text: file.text.clone(),
            file: file.clone(),
            offsets: Vec::new(),
        })
    }

    /// Generated code whose errors are reported at `at`.
    pub fn implied(text: &str, at: &Span) -> Arc<Self> {
        Self::embedded(text.into(), &at.file, vec![at.range.start])
    }

    pub fn embedded(text: String, file: &Arc<SourceFile>, offsets: Vec<usize>) -> Arc<Self> {
        Arc::new(Self {
            text,
            file: file.clone(),
            offsets,
        })
    }

    pub fn span(&self, range: Range<usize>) -> Span {
        let in_file = |offset: usize| {
            *self
                .offsets
                .get(offset)
                .or(self.offsets.last())
                .unwrap_or(&offset)
        };
        self.file.span(in_file(range.start)..in_file(range.end))
    }
}
