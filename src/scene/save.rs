//! Writes new values into the text of a scene file, and preserves the rest of the text.

use std::ops::Range;

use toml_edit::{Document, Item, Key, Table, TableLike};

use super::model::Input;
use crate::source::{Span, Spanned};

/// Where an input's value is in its file, or would be inserted.
#[derive(Clone, Debug)]
pub enum SaveLocation {
    At(Span),
    /// The value is not in the file. The span is another value in the table that would hold it.
    Beside(Span),
}

impl SaveLocation {
    pub fn of(input: &Spanned<Input>) -> Self {
        Self::At(input.span.clone())
    }

    pub fn span(&self) -> &Span {
        let (Self::At(span) | Self::Beside(span)) = self;
        span
    }
}

/// Each holds new TOML.
pub enum Change {
    Replace(Span, String),
    /// Sets a possibly nested key in the table that has the value at `beside`. Missing tables are
    /// created inline.
    Set {
        beside: Span,
        keys: Vec<String>,
        value: String,
    },
}

#[derive(Clone)]
enum Step {
    Key(String),
    Index(usize),
}

pub fn rewritten(text: &str, changes: &[Change]) -> Result<String, String> {
    let original = Document::parse(text).map_err(|error| error.to_string())?;
    let mut replacements: Vec<_> = changes
        .iter()
        .filter_map(|change| {
            if let Change::Replace(span, value) = change {
                Some((span, value))
            } else {
                None
            }
        })
        .collect();
    replacements.sort_by_key(|(span, _)| std::cmp::Reverse(span.range.start));
    let mut new = text.to_owned();
    replacements
        .into_iter()
        .for_each(|(span, value)| new.replace_range(span.range.clone(), value));
    for change in changes {
        if let Change::Set {
            beside,
            keys,
            value,
        } = change
        {
            let table = path_to(original.as_item(), beside.range.start)
                .ok_or("the place for it is not in this file")?;
            let path: Vec<Step> = table
                .into_iter()
                .chain(keys.iter().cloned().map(Step::Key))
                .collect();
            let document = Document::parse(new.clone()).map_err(|error| error.to_string())?;
            let (range, text) = edit(&document, &path, value).ok_or("its table is not a table")?;
            new.replace_range(range, &text);
        }
    }
    Document::parse(&new).map_err(|error| {
        format!(
            "the value cannot be added to this table: {}",
            error.message()
        )
    })?;
    Ok(new)
}

/// The path to the table that has a value starting at `offset`.
fn path_to(item: &Item, offset: usize) -> Option<Vec<Step>> {
    let children: Vec<(Step, &Item)> = match item.as_table_like() {
        Some(table) => table
            .iter()
            .map(|(key, child)| (Step::Key(key.into()), child))
            .collect(),
        None => (0..)
            .map_while(|index| Some((Step::Index(index), item.get(index)?)))
            .collect(),
    };
    let is_it = |child: &Item| child.span().is_some_and(|span| span.start == offset);
    if item.is_table_like() && children.iter().any(|(_, child)| is_it(child)) {
        return Some(Vec::new());
    }
    children
        .into_iter()
        .find_map(|(step, child)| Some([vec![step], path_to(child, offset)?].concat()))
}

/// The one replacement in the text that sets the value at a path. Writing the whole document anew
/// would reorder dotted keys.
fn edit(document: &Document<String>, path: &[Step], value: &str) -> Option<(Range<usize>, String)> {
    // The last table on the way that has a header or braces, and the keys from there on.
    let (mut item, mut host, mut keys) = (document.as_item(), document.as_item(), Vec::new());
    for (depth, step) in path.iter().enumerate() {
        let child = match step {
            Step::Index(index) => Some(item.get(index)?),
            Step::Key(key) => {
                keys.push(Key::new(key).to_string());
                item.as_table_like()?.get(key)
            }
        };
        let Some(child) = child else {
            let nest = |value: String, step: &Step| match step {
                Step::Key(key) => format!("{{ {} = {value} }}", Key::new(key)),
                Step::Index(_) => value,
            };
            let value = path[depth + 1..].iter().rev().fold(value.into(), nest);
            return insertion(
                document.raw(),
                host,
                &format!("{} = {value}", keys.join(".")),
            );
        };
        item = child;
        if !item.as_table_like().is_some_and(TableLike::is_dotted)
            && !item.as_table().is_some_and(Table::is_implicit)
        {
            (host, keys) = (item, Vec::new());
        }
    }
    Some((item.as_value()?.span()?, value.into()))
}

/// Adds an entry after the last of a table's own.
fn insertion(text: &str, table: &Item, entry: &str) -> Option<(Range<usize>, String)> {
    let values = table.as_table_like()?.get_values();
    let last = values
        .iter()
        .filter_map(|(_, value)| value.span())
        .max_by_key(|span| span.end);
    let (at, entry) = match (table.is_inline_table(), last) {
        (true, Some(last)) => (last.end, format!(", {entry}")),
        (true, None) => (table.span()?.start + 1, format!(" {entry} ")),
        (false, last) => {
            let last = last.or(table.span())?;
            let line = text[..last.start].rsplit('\n').next().unwrap_or("");
            let indent = &line[..line.len() - line.trim_start().len()];
            (
                text[last.end..]
                    .find('\n')
                    .map_or(text.len(), |end| last.end + end),
                format!("\n{indent}{entry}"),
            )
        }
    };
    Some((at..at, entry))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::SourceFile;

    #[test]
    fn a_new_key_moves_no_other_line() {
        for (text, expected) in [
            (
                "[[e]]\nfrom = 'x'\noverride.a.b = 1\nname = 'e' # mine\noverride.c.d = 2\n",
                "override.c.d = 2\noverride.a.new = 5\n",
            ),
            (
                "[[e]]\n  from = 'x' # mine\n[user]\n[e.override.c]\nd = 2",
                "# mine\n  override.a = { new = 5 }\n[user]",
            ),
            (
                "[[e]]\nfrom = 'x'\n[e.override.a]\n[user]",
                "[e.override.a]\nnew = 5\n",
            ),
            (
                "e = [{ from = 'x', override = {}, b = 1 }]",
                "override = { a = { new = 5 } }, b",
            ),
            (
                "e = [{ from = 'x', override.a.b = 1 }]",
                "b = 1, override.a.new = 5 }",
            ),
        ] {
            let at = text.find("'x'").unwrap();
            let beside = SourceFile::new("a.toml".into(), text, false).span(at..at + 3);
            let keys = ["override", "a", "new"].map(String::from).into();
            let saved = rewritten(
                text,
                &[Change::Set {
                    beside,
                    keys,
                    value: "5".into(),
                }],
            )
            .unwrap();
            let shared = text
                .bytes()
                .zip(saved.bytes())
                .take_while(|(old, new)| old == new)
                .count();
            assert!(
                saved.contains(expected) && saved.ends_with(&text[shared..]),
                "{saved}"
            );
        }
    }
}
