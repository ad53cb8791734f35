//! Inserts, removes and moves the tables of a list in TOML text, in the style that the list has:
//! on one line, one to a line, or under `[[headers]]`.

use std::ops::Range;

use toml_edit::Item;

use super::document::{
    self, Route, comments_above, indent_at, line_end, line_start, quoted_key, spliced,
};
use super::{Keys, keys};

/// One entry's text.
#[derive(Default)]
pub struct Entry {
    /// Whole lines.
    comments_above: String,
    /// An inline table, or sections with their headers.
    body: String,
    comment_after: String,
}

/// How a list is written if the file does not have it yet.
#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    OneLine,
    OneToALine,
    Headers,
}

/// An entry of an inline array.
struct Element {
    body: Range<usize>,
    /// The end of the comma after it.
    comma: Option<usize>,
    /// Its lines, if it has them to itself.
    lines: Option<Range<usize>>,
}

fn elements(text: &str, array: &Item) -> Vec<Element> {
    let bodies = document::children(array)
        .into_iter()
        .filter_map(|(_, child)| child.span());
    let element = |body: Range<usize>| {
        let mut rest = text[body.end..].trim_start();
        while rest.starts_with('#') {
            rest = rest[line_end(rest, 0)..].trim_start();
        }
        let comma = rest.strip_prefix(',').map(|rest| text.len() - rest.len());
        let end = line_end(text, body.end);
        let after = text[body.end..end].trim_start_matches([' ', '\t', ',']);
        let is_alone = text[line_start(text, body.start)..body.start]
            .trim()
            .is_empty()
            && (after.is_empty() || after.starts_with('#'))
            && comma.is_none_or(|comma| comma <= end);
        Element {
            lines: is_alone.then(|| document::whole_lines(text, body.clone())),
            body,
            comma,
        }
    };
    bodies.map(element).collect()
}

fn section(list: &Route, keys: &Keys) -> String {
    let lines = keys
        .iter()
        .map(|(key, value)| format!("{} = {value}\n", quoted_key(key)));
    format!("[[{}]]\n{}", list.header(), lines.collect::<String>())
}

pub fn length(text: &str, list: &Route) -> Result<usize, String> {
    Ok(list
        .find(&document::parse(text)?)
        .map_or(0, |list| document::children(list).len()))
}

/// Inserts a new table, and creates the list if need be. Only a list at the top level of the file
/// can be created with headers.
pub fn insert_new(
    text: &str,
    list: &Route,
    index: usize,
    keys: &Keys,
    style: Style,
) -> Result<String, String> {
    let document = document::parse(text)?;
    let body = match (list.find(&document), style) {
        (None, Style::Headers) => {
            return Ok(document::with_section_at(
                text,
                text.len(),
                &section(list, keys),
            ));
        }
        (None, Style::OneLine) => {
            return keys::set(text, list, &format!("[{}]", document::inline_table(keys)));
        }
        (None, Style::OneToALine) => {
            return insert_new(&keys::set(text, list, "[\n]")?, list, index, keys, style);
        }
        (Some(Item::ArrayOfTables(_)), _) => section(list, keys),
        (Some(_), _) => document::inline_table(keys),
    };
    insert(
        text,
        list,
        index,
        &Entry {
            body,
            ..Entry::default()
        },
    )
}

/// The entry must be in the list's style. It goes above the comments of the entry at `index`.
pub fn insert(text: &str, list: &Route, index: usize, entry: &Entry) -> Result<String, String> {
    let document = document::parse(text)?;
    let array = list
        .find(&document)
        .filter(|array| array.is_array() || array.is_array_of_tables());
    let array = array.ok_or_else(|| format!("`{}` is not a list", list.header()))?;
    if array.is_array() {
        return Ok(spliced(text, insertion_in_array(text, array, index, entry)));
    }
    let (above, body) = (&entry.comments_above, &entry.body);
    let next = array
        .get(index)
        .and_then(|next| document::sections(text, next).into_iter().next());
    Ok(match next.map(|next| comments_above(text, next.start)) {
        Some(at) => spliced(text, vec![(at..at, format!("{above}{body}\n"))]),
        None => {
            let end = document::sections(text, array)
                .pop()
                .map_or(text.len(), |last| last.end);
            document::with_section_at(text, end, &format!("{above}{body}"))
        }
    })
}

fn insertion_in_array(
    text: &str,
    array: &Item,
    index: usize,
    entry: &Entry,
) -> Vec<(Range<usize>, String)> {
    let Entry {
        comments_above: above,
        body,
        comment_after: after,
    } = entry;
    let (elements, span) = (elements(text, array), array.span().unwrap_or_default());
    let at = |offset: usize, new: String| (offset..offset, new);
    let has_comments = !above.is_empty() || !after.is_empty();
    let Some(neighbour) = elements.get(index).or(elements.last()) else {
        return vec![match text[span.clone()].contains('\n') {
            true => at(
                line_start(text, span.end),
                format!("{above}{}  {body},{after}\n", indent_at(text, span.end - 1)),
            ),
            false => (span.start + 1..span.end - 1, body.clone()),
        }];
    };
    let (indent, is_last) = (
        indent_at(text, neighbour.body.start),
        index >= elements.len(),
    );
    match &neighbour.lines {
        Some(lines) if !is_last => vec![at(
            comments_above(text, lines.start),
            format!("{above}{indent}{body},{after}\n"),
        )],
        Some(lines) if neighbour.comma.is_some() => {
            vec![at(lines.end, format!("{above}{indent}{body},{after}\n"))]
        }
        Some(lines) => vec![
            at(neighbour.body.end, ",".into()),
            at(lines.end, format!("{above}{indent}{body}{after}\n")),
        ],
        None if has_comments && is_last => vec![at(
            neighbour.body.end,
            format!(",\n{above}{indent}{body}{after}\n"),
        )],
        None if has_comments => vec![at(
            neighbour.body.start,
            format!("\n{above}{indent}{body},{after}\n{indent}"),
        )],
        None if is_last => vec![at(neighbour.body.end, format!(", {body}"))],
        None => vec![at(neighbour.body.start, format!("{body}, "))],
    }
}

/// An entry without its comments.
pub fn copy(text: &str, list: &Route, index: usize) -> Result<Entry, String> {
    Ok(Entry {
        body: cut(text, list, index, false)?.1.body,
        ..Entry::default()
    })
}

/// The comments above the entry stay.
pub fn remove(text: &str, list: &Route, index: usize) -> Result<String, String> {
    Ok(cut(text, list, index, false)?.0)
}

/// The entry's comments move with it. `to` is its index afterwards.
pub fn move_entry(text: &str, list: &Route, from: usize, to: usize) -> Result<String, String> {
    if from == to {
        return Ok(text.into());
    }
    let (text, entry) = cut(text, list, from, true)?;
    insert(&text, list, to, &entry)
}

/// The text without an entry, and the entry.
fn cut(
    text: &str,
    list: &Route,
    index: usize,
    takes_comments: bool,
) -> Result<(String, Entry), String> {
    let document = document::parse(text)?;
    let found = list
        .find(&document)
        .and_then(|array| Some((array, array.get(index)?)));
    let (array, table) = found.ok_or_else(|| format!("`{}` has no such entry", list.header()))?;
    let top = |line: usize| {
        if takes_comments {
            comments_above(text, line)
        } else {
            line
        }
    };
    let mut entry = Entry::default();
    let mut removed = Vec::new();
    if array.is_array() {
        let elements = elements(text, array);
        let (Element { body, comma, lines }, previous) = (
            &elements[index],
            index.checked_sub(1).map(|before| &elements[before]),
        );
        entry.body = text[body.clone()].into();
        // A list without a comma at its end stays so.
        let last_comma = previous
            .and_then(|previous| previous.comma)
            .filter(|_| comma.is_none());
        match (lines, comma) {
            (Some(lines), _) => {
                entry.comments_above = text[top(lines.start)..lines.start].into();
                entry.comment_after = text[comma.unwrap_or(body.end)..lines.end].trim_end().into();
                removed.push(top(lines.start)..lines.end);
            }
            (None, Some(comma)) => removed.extend([
                body.clone(),
                comma - 1..text.len() - text[*comma..].trim_start_matches(' ').len(),
            ]),
            (None, None) => removed.push(text[..body.start].trim_end_matches(' ').len()..body.end),
        }
        removed.extend(last_comma.map(|comma| comma - 1..comma));
    } else {
        for section in document::sections(text, table) {
            let is_first = entry.body.is_empty();
            let start = if is_first {
                top(section.start)
            } else {
                section.start
            };
            entry.comments_above += &text[start..section.start];
            entry.body += &format!(
                "{}{}\n",
                if is_first { "" } else { "\n" },
                text[section.clone()].trim_end_matches('\n')
            );
            let range = document::with_blank_line(text, start..section.end);
            removed.push(
                range
                    .start
                    .max(removed.last().map_or(0, |last: &Range<usize>| last.end))
                    ..range.end,
            );
        }
    }
    Ok((
        spliced(
            text,
            removed
                .into_iter()
                .map(|range| (range, String::new()))
                .collect(),
        ),
        entry,
    ))
}
