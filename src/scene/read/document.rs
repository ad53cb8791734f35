//! Parses a file as TOML, and checks its `format`.

use std::sync::Arc;

use toml::de::DeTable;

use super::table::Table;
use crate::source::{Diagnostic, Diagnostics, SourceFile};

const FORMAT: u32 = 1;

pub fn parse<'a>(
    file: &'a Arc<SourceFile>,
    if_empty: &str,
    sink: &mut Diagnostics,
) -> Option<DeTable<'a>> {
    let document = sink
        .accept(DeTable::parse(&file.text).map_err(|error| syntax_error(file, &error)))?
        .into_inner();
    if document.is_empty() {
        // An editor also leaves a file empty between truncating and writing it.
        sink.error(&file.span(0..0), if_empty);
    }
    Some(document).filter(|document| !document.is_empty())
}

/// A file's keys, if this release can read its format.
pub fn top_table<'a>(
    document: &'a DeTable<'a>,
    file: &Arc<SourceFile>,
    sink: &mut Diagnostics,
) -> Option<Table<'a>> {
    let mut table = Table::new(document, file.span(0..0));
    table.describe("format", |node| drop(node.whole(FORMAT..=FORMAT)));
    if let Some(format) = table.take("format")
        && sink.accept(format.whole(1..=u32::MAX))? != FORMAT
    {
        sink.error(
            &format.span,
            format!("this release reads format {FORMAT}; the scene needs a newer Plunge"),
        );
        return None;
    }
    Some(table)
}

fn syntax_error(file: &Arc<SourceFile>, error: &toml::de::Error) -> Diagnostic {
    let message = match error.message().trim() {
        message if message.contains("recursion") => {
            "arrays, tables or dotted keys nest deeper than the limit of 80".into()
        }
        message => message.replace('\n', ": "),
    };
    Diagnostic::error(&file.span(error.span().unwrap_or(0..0)), message)
}
