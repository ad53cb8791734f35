//! Reads `[data]`: the sources that modules can read.

use super::read::check_name;
use super::table::{Node, Table};
use crate::source::{Diagnostic, Diagnostics, Span, Spanned};

pub struct Source {
    pub name: Spanned<String>,
    /// `None` for a table that a program fills.
    pub file: Option<String>,
    /// The value of `file`, or else its name.
    pub span: Span,
    pub read_options: ReadOptions,
    /// For a table without a file: the numbers in each column, and the most rows.
    pub columns: Vec<(String, u32)>,
    pub capacity: u32,
}

/// How a file is to be understood.
#[derive(Clone, Hash)]
pub struct ReadOptions {
    pub decimal_mark: Option<char>,
    /// The bits of the number that stands for a cell that is none.
    pub missing: Option<u32>,
    pub animation: Option<String>,
    pub loops: bool,
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self { decimal_mark: None, missing: None, animation: None, loops: true }
    }
}

/// A source that cannot be read is left with neither a file nor columns.
pub fn read(parent: &mut Table<'_>, sink: &mut Diagnostics) -> Vec<Source> {
    let entries = parent.optional("data", sink, Node::table).map(|mut table| table.rest()).unwrap_or_default();
    entries.into_iter().map(|(name, node)| source(name, &node, sink)).collect()
}

fn source(name: Spanned<String>, node: &Node<'_>, sink: &mut Diagnostics) -> Source {
    check_name("a source", &name, sink);
    let mut source = Source {
        span: name.span.clone(),
        name,
        file: None,
        read_options: ReadOptions::default(),
        columns: Vec::new(),
        capacity: 0,
    };
    let mut file = node.string().ok();
    let table = file.is_none().then(|| node.table().map_err(|_| node.expected("a file's path, or a table")));
    if let Some(mut table) = table.and_then(|table| sink.accept(table)) {
        if let Some(mut columns) = table.optional("columns", sink, Node::table) {
            let size = |(name, node): (Spanned<String>, Node<'_>)| Some((name.value, sink.accept(node.whole(1..=4))?));
            source.columns = columns.rest().into_iter().filter_map(size).collect();
            source.capacity = table.required("capacity", sink, |node| node.whole(1..=u32::MAX)).unwrap_or(1);
        } else {
            file = table.required("file", sink, Node::string);
            let ReadOptions { decimal_mark, missing, animation, loops } = &mut source.read_options;
            *decimal_mark = table.optional("decimal", sink, |node| node.choice(&[(".", '.'), (",", ',')]));
            *missing = table.optional("missing", sink, Node::number).map(|number| (number as f32).to_bits());
            *animation = table.optional("animation", sink, Node::string).map(|name| name.value);
            table.update("loop", loops, sink, Node::boolean);
            file.iter().for_each(|file| refuse_foreign_keys(&table, &file.value, sink));
        }
        table.finish("a source", sink);
    }
    if let Some(Spanned { value, span }) = file {
        (source.file, source.span) = (Some(value), span);
    }
    source
}

fn refuse_foreign_keys(table: &Table<'_>, file: &str, sink: &mut Diagnostics) {
    let text = [".csv", ".tsv", ".txt"];
    let keys = [
        ("decimal", &text[..]),
        ("missing", &text),
        ("animation", &[".gltf", ".glb"]),
        ("loop", &[".gltf", ".glb", ".wav"]),
    ];
    for (key, endings) in keys {
        if table.has(key) && !endings.iter().any(|ending| file.to_lowercase().ends_with(ending)) {
            sink.push(Diagnostic::error(&table.span_of(key), format!("`{key}` is for {} files", endings.join(", "))));
        }
    }
}
