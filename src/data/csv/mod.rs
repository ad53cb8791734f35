//! Reads CSV and other delimited text, as spreadsheets save it.

mod cells;
mod number;
mod shape;

use self::cells::{Growing, Notation};
use self::shape::{Shape, width};
use super::kind::ReadOptions;
use super::table::Column;
use crate::source::decode;

const MAX_COLUMNS: usize = 4096;

/// The CSV reader does not strip quotes that follow a space after the delimiter.
fn unquoted(cell: &str) -> &str {
    cell.strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
        .unwrap_or(cell)
}

/// Blanks the lines that a table has when it is pasted from Markdown, so that rows keep their numbers.
fn without_markdown(text: &str, options: &ReadOptions, warnings: &mut Vec<String>) -> String {
    let mut kept = String::with_capacity(text.len());
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        let has_only_dashes = line
            .chars()
            .all(|c| c.is_whitespace() || "-–—|:+,;".contains(c));
        // One or two dashes can also stand for a missing value.
        let is_long = line.contains("---") || line.contains(['–', '—']);
        let is_rule = has_only_dashes
            && (is_long || number == 2 && options.missing.is_none() && line.contains('-'));
        let cause = match ["```", "~~~"]
            .iter()
            .any(|fence| line.trim_start().starts_with(fence))
        {
            true => Some("a Markdown code fence"),
            false => is_rule.then_some("a row of dashes, as in a Markdown table"),
        };
        warnings.extend(
            cause
                .filter(|_| warnings.len() < 3)
                .map(|cause| format!("row {number} is {cause}, and is skipped")),
        );
        kept += if cause.is_some() { "\n" } else { line };
    }
    kept
}

pub fn columns(
    bytes: &[u8],
    read_options: &ReadOptions,
    warnings: &mut Vec<String>,
) -> Result<Vec<Column>, String> {
    if bytes.starts_with(b"PK\x03\x04") {
        return Err("it is a workbook or an archive; save it as CSV".into());
    }
    let mut text = without_markdown(&decode(bytes)?, read_options, warnings);
    let declared = text
        .lines()
        .next()
        .and_then(|line| line.trim_matches('"').strip_prefix("sep=")?.bytes().next());
    if declared.is_some() {
        text.drain(..text.find('\n').unwrap_or(text.len()));
    }
    let shape = Shape::find(&text, declared)?;
    let count = width(&shape.header);
    if count > MAX_COLUMNS {
        return Err(format!(
            "it has more columns than the limit of {MAX_COLUMNS}"
        ));
    }
    shape.require_closed_quotes(&text)?;
    let (mut evident, mut is_text) = (vec![None; count], vec![false; count]);
    for (line, row) in shape.body(&text) {
        if row.len() < count || width(&row) > count {
            let cause = if row.len() < count {
                "; is the file cut short?"
            } else {
                ""
            };
            return Err(format!(
                "row {line} has {} cells, and the header has {count}{cause}",
                width(&row)
            ));
        }
        for (column, cell) in row.iter().map(unquoted).enumerate().take(count) {
            is_text[column] =
                is_text[column] || !number::is_number(cell) && !number::is_missing(cell);
            evident[column] = evident[column].or_else(|| number::evident_mark(cell));
        }
    }
    let shown: Vec<char> = evident
        .iter()
        .zip(is_text)
        .filter_map(|(mark, is_text)| mark.filter(|_| !is_text))
        .collect();
    let of_file = Notation::of_file(&shown, shape.delimiter);
    let notation = |own: &Option<char>| {
        read_options
            .decimal_mark
            .or(*own)
            .map_or(of_file, Notation::Certain)
    };
    let mut columns: Vec<Growing> = shape
        .header
        .iter()
        .zip(&evident)
        .map(|(name, own)| Growing::new(unquoted(name), notation(own)))
        .collect();
    for (line, row) in shape.body(&text) {
        columns
            .iter_mut()
            .zip(&row)
            .for_each(|(column, cell)| column.add(unquoted(cell), line));
    }
    Ok(columns
        .into_iter()
        .flat_map(|column| column.finish(read_options.missing.map(f32::from_bits)))
        .collect())
}
