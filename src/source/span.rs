//! Source files and ranges of them.

use std::fmt;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

/// A text file, with `\n` line ends and no byte-order mark.
#[derive(Debug, PartialEq)]
pub struct SourceFile {
    pub path: PathBuf,
    pub text: String,
    /// Whether it ships with Plunge.
    pub standard: bool,
}

impl SourceFile {
    pub fn new(path: PathBuf, text: &str, standard: bool) -> Arc<Self> {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text).replace("\r\n", "\n");
        Arc::new(Self { path, text, standard })
    }

    pub fn span(self: &Arc<Self>, range: Range<usize>) -> Span {
        let start = self.text.floor_char_boundary(range.start);
        let end = self.text.ceil_char_boundary(range.end.max(start));
        Span { file: self.clone(), range: start..end }
    }

    pub fn is_built_in(&self) -> bool {
        super::embedded::is_embedded(&self.path)
    }

    /// Also true for a copy that has not been edited.
    pub fn reads_as_standard(&self) -> bool {
        self.standard || super::embedded::is_standard_text(&self.text)
    }

    pub fn stem(&self) -> String {
        self.path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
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
        self.file.text[self.line_range().start..self.range.start].chars().count() + 1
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
        Spanned { value, span: self.clone() }
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file.path.display(), self.line(), self.column())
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
        Arc::new(Self { text: file.text.clone(), file: file.clone(), offsets: Vec::new() })
    }

    /// Code that the user did not write, but that is blamed on a place of theirs.
    pub fn implied(text: &str, at: &Span) -> Arc<Self> {
        Self::embedded(text.into(), &at.file, vec![at.range.start])
    }

    pub fn embedded(text: String, file: &Arc<SourceFile>, offsets: Vec<usize>) -> Arc<Self> {
        Arc::new(Self { text, file: file.clone(), offsets })
    }

    pub fn span(&self, range: Range<usize>) -> Span {
        let in_file = |offset: usize| *self.offsets.get(offset).or(self.offsets.last()).unwrap_or(&offset);
        self.file.span(in_file(range.start)..in_file(range.end))
    }
}
