//! The files that the editor has open, and the URIs and positions by which it refers to files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use gen_lsp_types::{Location, Position, Range, TextDocumentContentChangeEvent as Change};
use url::Url;

use super::positions;
use crate::source::{SourceFile, Span, Vfs};

const BYTE_ORDER_MARK: char = '\u{feff}';

pub struct Document {
    /// As the editor wrote it.
    pub uri: Url,
    pub path: PathBuf,
    pub version: i32,
    /// With `\n` line ends. Positions are the same as with `\r\n`.
    text: String,
}

impl Document {
    pub fn new(uri: Url, path: PathBuf, version: i32, text: &str) -> Self {
        Self {
            uri,
            path,
            version,
            text: text.replace("\r\n", "\n"),
        }
    }

    pub fn change(&mut self, change: Change) {
        let (range, text) = match change {
            Change::TextDocumentContentChangeWholeDocument(whole) => {
                (0..self.text.len(), whole.text)
            }
            Change::TextDocumentContentChangePartial(part) => {
                let [start, end] =
                    [part.range.start, part.range.end].map(|at| positions::offset(&self.text, at));
                (start.min(end)..start.max(end), part.text)
            }
        };
        self.text.replace_range(range, &text.replace("\r\n", "\n"));
    }
}

/// By real path.
#[derive(Default)]
pub struct Documents(pub BTreeMap<PathBuf, Document>);

impl Documents {
    /// The disk, with the open documents laid over it.
    pub fn vfs(&self) -> Vfs {
        self.0
            .iter()
            .fold(Vfs::on_disk(), |vfs, (real_path, document)| {
                vfs.with_file(real_path, &document.text)
                    .with_file(&document.path, &document.text)
            })
    }

    pub fn get(&self, path: &Path) -> Option<&Document> {
        self.0.get(&real_path(path))
    }

    /// A `SourceFile` has no byte-order mark, but the editor counts one that it has sent.
    fn hidden_units(&self, file: &SourceFile, line: u32) -> u32 {
        let has_mark = |document: &Document| document.text.starts_with(BYTE_ORDER_MARK);
        u32::from(line == 0 && self.get(&file.path).is_some_and(has_mark))
    }

    pub fn offset(&self, file: &SourceFile, mut position: Position) -> usize {
        position.character = position
            .character
            .saturating_sub(self.hidden_units(file, position.line));
        positions::offset(&file.text, position)
    }

    pub fn range(&self, span: &Span) -> Range {
        let [start, end] = [span.range.start, span.range.end].map(|offset| {
            let mut position = positions::position(&span.file.text, offset);
            position.character += self.hidden_units(&span.file, position.line);
            position
        });
        Range { start, end }
    }

    pub fn uri(&self, file: &SourceFile) -> Option<Url> {
        match self.get(&file.path) {
            Some(document) => Some(document.uri.clone()),
            None if file.is_built_in() => Url::from_file_path(copy_to_disk(file).ok()?).ok(),
            None => Url::from_file_path(&file.path).ok(),
        }
    }

    pub fn location(&self, span: &Span) -> Option<Location> {
        Some(Location {
            uri: self.uri(&span.file)?,
            range: self.range(span),
        })
    }
}

pub fn real_path(path: &Path) -> PathBuf {
    Vfs::on_disk().real_path(path)
}

/// `None` for a URI that is not a file's. A copy of a built-in file stands for the original.
pub fn path_of(uri: &Url) -> Option<PathBuf> {
    let path = (uri.scheme() == "file").then(|| uri.to_file_path().ok())??;
    Some(match path.strip_prefix(folder_of_copies()) {
        Ok(inner) => Vfs::standard_path("").join(inner),
        Err(_) => Vfs::on_disk().normalize(&path),
    })
}

fn folder_of_copies() -> PathBuf {
    let cache = dirs::cache_dir().unwrap_or_else(std::env::temp_dir);
    cache.join("plunge").join("standard")
}

/// An editor cannot open a file that is built into the binary, so it gets a copy.
fn copy_to_disk(file: &SourceFile) -> std::io::Result<PathBuf> {
    let path = folder_of_copies().join(PathBuf::from_iter(file.path.iter().skip(1)));
    if Vfs::on_disk().bytes(&path).as_deref() != Ok(file.text.as_bytes()) {
        path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        std::fs::write(&path, &file.text)?;
    }
    Ok(path)
}
