//! Writes new values into the text of a scene file, and preserves the rest of the text.

use toml_edit::{Document, DocumentMut, InlineTable, Item, Value};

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
        let Change::Set {
            beside,
            keys,
            value,
        } = change
        else {
            continue;
        };
        let mut document: DocumentMut = new
            .parse()
            .map_err(|error: toml_edit::TomlError| error.to_string())?;
        let mut table = document.as_item_mut();
        for step in way_to(original.as_item(), beside.range.start)
            .ok_or("the place for it is not in this file")?
        {
            table = match step {
                Step::Key(key) => &mut table[&key],
                Step::Index(index) => &mut table[index],
            };
        }
        set(
            table,
            keys,
            value
                .parse()
                .map_err(|error: toml_edit::TomlError| error.to_string())?,
        )
        .ok_or("its table is not a table")?;
        let ends_bare = !new.ends_with('\n');
        new = document.to_string();
        new.truncate(if ends_bare {
            new.trim_end_matches('\n').len()
        } else {
            new.len()
        });
    }
    Ok(new)
}

/// The path to the table that has a value starting at `offset`.
fn way_to(item: &Item, offset: usize) -> Option<Vec<Step>> {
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
        .find_map(|(step, child)| Some([vec![step], way_to(child, offset)?].concat()))
}

fn set(item: &mut Item, keys: &[String], mut value: Value) -> Option<()> {
    let (key, deeper) = keys.split_first()?;
    match item.as_table_like_mut()?.get_mut(key) {
        Some(child) if !deeper.is_empty() => return set(child, deeper, value),
        Some(child) => {
            *value.decor_mut() = child
                .as_value()
                .map(|old| old.decor().clone())
                .unwrap_or_default();
            *child = Item::Value(value);
            return Some(());
        }
        None => {}
    }
    let mut value = deeper.iter().rev().fold(value, |value, key| {
        InlineTable::from_iter([(key, value)]).into()
    });
    // The space before an inline table's brace belongs to its last value.
    if let Some((_, last)) = item
        .as_inline_table_mut()
        .and_then(|table| table.iter_mut().last())
    {
        let suffix = last
            .decor()
            .suffix()
            .and_then(|suffix| suffix.as_str())
            .unwrap_or(" ")
            .to_owned();
        last.decor_mut().set_suffix("");
        value.decor_mut().set_suffix(suffix);
    }
    item.as_table_like_mut()?.insert(key, Item::Value(value));
    Some(())
}
