//! Sets and removes one key in TOML text.

use std::ops::Range;

use toml_edit::{Item, Table, TableLike};

use super::document::{self, Route, Step, indent_at, line_end, line_start, quoted_key, spliced};

/// The order in which people write these keys. A new one goes after those that are listed before it.
const USUAL_ORDER: [&str; 27] = [
    "name",
    "from",
    "enabled",
    "capacity",
    "links",
    "branching",
    "columns",
    "substeps",
    "cell_size",
    "start",
    "stop",
    "duration",
    "loop",
    "loop_delay",
    "space",
    "position",
    "rotation",
    "scale",
    "jump_distance",
    "emitter_spawn",
    "emitter_update",
    "particle_spawn",
    "particle_update",
    "stage",
    "on_event",
    "grid",
    "renderer",
];

/// Whether an item has no braces or header of its own, and exists only through its children's keys.
fn is_implied(item: &Item) -> bool {
    item.as_table_like().is_some_and(TableLike::is_dotted)
        || item.as_table().is_some_and(Table::is_implicit)
}

/// Missing tables on the route are created inline.
pub fn set(text: &str, route: &Route, value: &str) -> Result<String, String> {
    let document = document::parse(text)?;
    let misplaced = || format!("`{}` cannot be added to this file", route.header());
    // The last table on the route that has a header or braces, and the keys from there on.
    let (mut item, mut host, mut keys) = (document.as_item(), document.as_item(), Vec::new());
    for (depth, step) in route.0.iter().enumerate() {
        let child = match step {
            Step::Index(index) => Some(item.get(index).ok_or_else(misplaced)?),
            Step::Key(key) => {
                keys.push(quoted_key(key));
                item.as_table_like().ok_or_else(misplaced)?.get(key)
            }
        };
        let Some(child) = child else {
            let nest = |value: String, step: &Step| match step {
                Step::Key(key) => document::inline_table(&[(key.clone(), value)]),
                Step::Index(_) => value,
            };
            let value = route.0[depth + 1..].iter().rev().fold(value.into(), nest);
            let insertion = insertion(text, host, &keys.join("."), &value).ok_or_else(misplaced)?;
            return Ok(spliced(text, vec![insertion]));
        };
        item = child;
        if !is_implied(item) {
            (host, keys) = (item, Vec::new());
        }
    }
    match item
        .as_value()
        .and_then(|value| value.span())
        .filter(|_| !is_implied(item))
    {
        Some(span) => Ok(spliced(text, vec![(span, value.into())])),
        None => set(&remove(text, route)?, route, value),
    }
}

fn insertion(text: &str, table: &Item, key: &str, value: &str) -> Option<(Range<usize>, String)> {
    let values = table.as_table_like()?.get_values();
    let last_of = |is_wanted: &dyn Fn(&str) -> bool| {
        let wanted = values.iter().filter(|(keys, _)| is_wanted(keys[0].get()));
        wanted
            .filter_map(|(_, value)| value.span())
            .max_by_key(|span| span.end)
    };
    let rank = |key: &str| USUAL_ORDER.iter().position(|known| *known == key);
    let is_earlier = |other: &str| {
        rank(other)
            .zip(rank(key))
            .is_some_and(|(other, own)| other < own)
    };
    let (at, entry) = match (table.is_inline_table(), last_of(&|_| true)) {
        (true, Some(last)) => (last.end, format!(", {key} = {value}")),
        (true, None) => (table.span()?.start + 1, format!(" {key} = {value} ")),
        (false, Some(last)) => {
            let after = last_of(&is_earlier).unwrap_or(last);
            (
                line_end(text, after.end),
                format!("\n{}{key} = {value}", indent_at(text, after.start)),
            )
        }
        (false, None) => match table
            .span()
            .filter(|span| text[span.start..].starts_with('[') && !span.is_empty())
        {
            Some(header) => (line_end(text, header.start), format!("\n{key} = {value}")),
            None => (0, format!("{key} = {value}\n")),
        },
    };
    Some((at..at, entry))
}

/// A key that is not there is no error. An `override` that is left empty goes too.
pub fn remove(text: &str, route: &Route) -> Result<String, String> {
    let mut text = text.to_owned();
    // A key with dotted keys or headers below it is written in several places.
    while let Some(range) = written_range(&text, route)? {
        text.replace_range(range, "");
    }
    let parent = Route(route.0[..route.0.len().saturating_sub(1)].into());
    let is_empty = parent
        .find(&document::parse(&text)?)
        .and_then(Item::as_inline_table)
        .is_some_and(|table| table.is_empty());
    match is_empty && parent.0.contains(&Step::Key("override".into())) {
        true => remove(&text, &parent),
        false => Ok(text),
    }
}

/// One of the places where a key is written.
fn written_range(text: &str, route: &Route) -> Result<Option<Range<usize>>, String> {
    let document = document::parse(text)?;
    let Some(item) = route.find(&document) else {
        return Ok(None);
    };
    if let Some(section) = document::sections(text, item).pop() {
        return Ok(Some(document::with_blank_line(text, section)));
    }
    let mut leaf = item;
    while let Some((_, child)) = document::children(leaf).pop().filter(|_| is_implied(leaf)) {
        leaf = child;
    }
    let mut tables = (0..route.0.len())
        .rev()
        .filter_map(|depth| Route(route.0[..depth].into()).find(&document));
    let host = tables
        .find(|table| !is_implied(table))
        .unwrap_or(document.as_item());
    Ok(leaf.span().and_then(|value| match host.is_inline_table() {
        true => entry_in_braces(text, host, value),
        false => Some(document::whole_lines(
            text,
            line_start(text, value.start)..value.end,
        )),
    }))
}

/// An entry of an inline table, with one comma.
fn entry_in_braces(text: &str, table: &Item, value: Range<usize>) -> Option<Range<usize>> {
    let ends = table
        .as_table_like()?
        .get_values()
        .into_iter()
        .filter_map(|(_, other)| Some(other.span()?.end));
    let previous = ends.filter(|end| *end <= value.start).max();
    let gap_start = previous
        .unwrap_or(table.span()?.start + 1)
        .max(line_start(text, value.start));
    let key_start = value.start
        - text[gap_start..value.start]
            .trim_start_matches([' ', '\t', ','])
            .len();
    Some(
        match text[value.end..]
            .trim_start_matches([' ', '\t'])
            .strip_prefix(',')
        {
            Some(rest) => key_start..text.len() - rest.trim_start_matches([' ', '\t']).len(),
            None => gap_start..value.end,
        },
    )
}
