//! Finds places in TOML text. Edits splice the text, because writing a parsed document out again
//! would reorder its dotted keys.

use std::ops::Range;

use toml_edit::{Item, Key, Table};

pub type Document<'a> = toml_edit::Document<&'a str>;

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Key(String),
    Index(usize),
}

/// The way from the root of a document to one of its values.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Route(pub Vec<Step>);

impl Route {
    pub fn key(&self, key: &str) -> Self {
        Self([&self.0[..], &[Step::Key(key.into())]].concat())
    }

    pub fn index(&self, index: usize) -> Self {
        Self([&self.0[..], &[Step::Index(index)]].concat())
    }

    /// For an entry of a list, the list and the index.
    pub fn in_list(&self) -> Option<(Self, usize)> {
        match self.0.split_last()? {
            (Step::Index(index), list) => Some((Self(list.into()), *index)),
            _ => None,
        }
    }

    pub fn find<'a>(&self, document: &'a Document<'_>) -> Option<&'a Item> {
        self.0
            .iter()
            .try_fold(document.as_item(), |item, step| match step {
                Step::Key(key) => item.as_table_like()?.get(key),
                Step::Index(index) => item.get(index),
            })
    }

    /// Such as `emitter.renderer`.
    pub fn header(&self) -> String {
        let keys = self.0.iter().filter_map(|step| match step {
            Step::Key(key) => Some(quoted_key(key)),
            Step::Index(_) => None,
        });
        keys.collect::<Vec<_>>().join(".")
    }

    /// The route to the table that has a value starting at `offset`.
    pub fn to_table_with(item: &Item, offset: usize) -> Option<Self> {
        let children = children(item);
        let starts_there = |child: &Item| child.span().is_some_and(|span| span.start == offset);
        if item.is_table_like() && children.iter().any(|(_, child)| starts_there(child)) {
            return Some(Self::default());
        }
        children.into_iter().find_map(|(step, child)| {
            Some(Self(
                [vec![step], Self::to_table_with(child, offset)?.0].concat(),
            ))
        })
    }
}

pub fn parse(text: &str) -> Result<Document<'_>, String> {
    Document::parse(text)
        .map_err(|error| format!("the scene would not be valid TOML: {}", error.message()))
}

pub fn children(item: &Item) -> Vec<(Step, &Item)> {
    match item.as_table_like() {
        Some(table) => table
            .iter()
            .map(|(key, child)| (Step::Key(key.into()), child))
            .collect(),
        None => (0..)
            .map_while(|index| Some((Step::Index(index), item.get(index)?)))
            .collect(),
    }
}

pub fn quoted_key(key: &str) -> String {
    Key::new(key).to_string()
}

pub fn quoted(text: &str) -> String {
    toml_edit::Value::from(text).to_string()
}

pub fn inline_table(keys: &[(String, String)]) -> String {
    let entries = keys
        .iter()
        .map(|(key, value)| format!("{} = {value}", quoted_key(key)));
    format!("{{ {} }}", entries.collect::<Vec<_>>().join(", "))
}

/// A value as it is written. Tables with headers or dotted keys become inline ones.
pub fn inline(text: &str, item: &Item) -> String {
    let is_dotted = item.as_table_like().is_some_and(|table| table.is_dotted());
    if let Some(span) = item
        .as_value()
        .and_then(|value| value.span())
        .filter(|_| !is_dotted)
    {
        return text[span].into();
    }
    let entries = children(item)
        .into_iter()
        .map(|(_, child)| inline(text, child));
    match &entries.collect::<Vec<_>>()[..] {
        _ if item.is_table_like() => inline_table(&keys_of(text, item)),
        [only] => format!("[{only}]"),
        entries => format!("[\n  {},\n]", entries.join(",\n  ")),
    }
}

pub fn keys_of(text: &str, table: &Item) -> Vec<(String, String)> {
    let entries = table
        .as_table_like()
        .into_iter()
        .flat_map(|table| table.iter());
    entries
        .map(|(key, child)| (key.into(), inline(text, child)))
        .collect()
}

pub fn line_start(text: &str, offset: usize) -> usize {
    text[..offset].rfind('\n').map_or(0, |newline| newline + 1)
}

/// Before the line break.
pub fn line_end(text: &str, offset: usize) -> usize {
    text[offset..]
        .find('\n')
        .map_or(text.len(), |newline| offset + newline)
}

/// The lines that a range touches, with the last one's line break.
pub fn whole_lines(text: &str, range: Range<usize>) -> Range<usize> {
    line_start(text, range.start)..(line_end(text, range.end) + 1).min(text.len())
}

pub fn indent_at(text: &str, offset: usize) -> &str {
    let line = &text[line_start(text, offset)..offset];
    &line[..line.len() - line.trim_start().len()]
}

/// The start of the comment lines directly above a line, or else of that line.
pub fn comments_above(text: &str, line: usize) -> usize {
    // A line that starts with `#` can also be the end of a multi-line string.
    let is_comment = |line: &&str| {
        line.trim_start().starts_with('#') && !line.contains("'''") && !line.contains("\"\"\"")
    };
    line - text[..line]
        .split_inclusive('\n')
        .rev()
        .take_while(is_comment)
        .map(str::len)
        .sum::<usize>()
}

/// The lines of every table with a header that is in or below an item, in the order of the file.
pub fn sections(text: &str, item: &Item) -> Vec<Range<usize>> {
    let of_table = |table: &Table| {
        let header = table
            .span()
            .filter(|_| !table.is_implicit() && !table.is_dotted())?;
        let ends = table
            .get_values()
            .into_iter()
            .filter_map(|(_, value)| Some(value.span()?.end));
        Some(whole_lines(
            text,
            header.start..ends.max().unwrap_or(header.start),
        ))
    };
    let below = children(item)
        .into_iter()
        .filter(|(_, child)| !child.is_value());
    let mut all: Vec<_> = below
        .flat_map(|(_, child)| sections(text, child))
        .chain(item.as_table().and_then(of_table))
        .collect();
    all.sort_by_key(|section| section.start);
    all
}

/// The text with ranges replaced. The ranges must not overlap.
pub fn spliced(text: &str, mut changes: Vec<(Range<usize>, String)>) -> String {
    changes.sort_by_key(|(range, _)| (range.start, range.end));
    let mut text = text.to_owned();
    changes
        .into_iter()
        .rev()
        .for_each(|(range, new)| text.replace_range(range, &new));
    text
}

/// Widens a section by the blank line that sets it off.
pub fn with_blank_line(text: &str, section: Range<usize>) -> Range<usize> {
    match () {
        () if text[..section.start].ends_with("\n\n") => section.start - 1..section.end,
        () if section.start == 0 && text[section.end..].starts_with('\n') => 0..section.end + 1,
        () => section,
    }
}

/// Adds a section after a line break, or at the end of the text.
pub fn with_section_at(text: &str, offset: usize, section: &str) -> String {
    let gap = match &text[..offset] {
        "" => "",
        before if before.ends_with("\n\n") => "",
        before if before.ends_with('\n') => "\n",
        _ => "\n\n",
    };
    spliced(text, vec![(offset..offset, format!("{gap}{section}"))])
}
