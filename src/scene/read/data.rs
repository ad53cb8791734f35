//! Reads `[data]`: the sources that modules can read.

use std::collections::BTreeSet;

use super::table::{Node, Table};
use super::value::check_name;
use crate::data::{ReadOptions, formats};
use crate::scene::model::DataSource;
use crate::source::{Diagnostics, Spanned};

/// A source that cannot be read is left with neither a file nor columns.
pub fn read(parent: &mut Table<'_>, sink: &mut Diagnostics) -> Vec<DataSource> {
    let entries = parent
        .optional("data", sink, Node::table)
        .map(|mut table| table.rest())
        .unwrap_or_default();
    entries
        .into_iter()
        .map(|(name, node)| source(name, &node, sink))
        .collect()
}

fn source(name: Spanned<String>, node: &Node<'_>, sink: &mut Diagnostics) -> DataSource {
    check_name("a source", &name, sink);
    let mut source = DataSource {
        span: name.span.clone(),
        name,
        file: None,
        read_options: ReadOptions::default(),
        columns: Vec::new(),
        capacity: 0,
    };
    let mut file = node.string().ok();
    let table = file.is_none().then(|| {
        node.table()
            .map_err(|_| node.expected("a file's path, or a table"))
    });
    if let Some(mut table) = table.and_then(|table| sink.accept(table)) {
        if let Some(mut columns) = table.optional("columns", sink, Node::table) {
            let size = |(name, node): (Spanned<String>, Node<'_>)| {
                Some((name.value, sink.accept(node.whole(1..=4))?))
            };
            source.columns = columns.rest().into_iter().filter_map(size).collect();
            source.capacity = table
                .required("capacity", sink, |node| node.whole(1..=u32::MAX))
                .unwrap_or(1);
        } else {
            file = table.required("file", sink, Node::string);
            let ReadOptions {
                decimal_mark,
                missing,
                animation,
                loops,
            } = &mut source.read_options;
            *decimal_mark = table.optional("decimal", sink, |node| {
                node.choice(&[(".", '.'), (",", ',')])
            });
            *missing = table
                .optional("missing", sink, Node::number)
                .map(|number| (number as f32).to_bits());
            *animation = table
                .optional("animation", sink, Node::string)
                .map(|name| name.value);
            table.update("loop", loops, sink, Node::boolean);
            file.iter()
                .for_each(|file| refuse_foreign_keys(&table, &file.value, sink));
        }
        table.finish("a source", sink);
    }
    if let Some(Spanned { value, span }) = file {
        (source.file, source.span) = (Some(value), span);
    }
    source
}

/// Reports the keys that belong to other file formats.
fn refuse_foreign_keys(table: &Table<'_>, file: &str, sink: &mut Diagnostics) {
    let keys: BTreeSet<&str> = formats()
        .flat_map(|(_, format)| format.keys)
        .copied()
        .collect();
    for key in keys.into_iter().filter(|key| table.has(key)) {
        let formats = formats().filter(|(_, format)| format.keys.contains(&key));
        let endings: Vec<String> = formats
            .flat_map(|(_, format)| format.extensions)
            .map(|extension| format!(".{extension}"))
            .collect();
        if !endings
            .iter()
            .any(|ending| file.to_lowercase().ends_with(ending))
        {
            sink.error(
                &table.span_of(key),
                format!("`{key}` is for {} files", endings.join(", ")),
            );
        }
    }
}
