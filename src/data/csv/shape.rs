//! Finds a table's delimiter, its header and its rows.

use csv::{ReaderBuilder, StringRecord, Trim};

use super::{number, unquoted};
use crate::color;

/// Delimiters that are rarer in ordinary text are tried first.
const DELIMITERS: [u8; 4] = *b"\t;,|";
/// The number of rows that are searched for the header.
const OPENING_ROWS: usize = 64;

/// A row with its line number.
type Row = (u64, StringRecord);

pub struct Shape {
    pub delimiter: u8,
    pub header: StringRecord,
    /// The last line above the data.
    line: u64,
}

/// The rows that are not empty.
fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = Row> {
    let mut reader = ReaderBuilder::new();
    reader
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .trim(Trim::All);
    let numbered = reader
        .from_reader(text.as_bytes())
        .into_records()
        .flatten()
        .map(|row| {
            // A row's position is before the empty lines that were skipped to reach it.
            let (byte, line) = row
                .position()
                .map_or((0, 0), |start| (start.byte() as usize, start.line()));
            (
                line + text.as_bytes()[byte..]
                    .iter()
                    .take_while(|byte| **byte == b'\n')
                    .count() as u64,
                row,
            )
        });
    numbered.filter(|(_, row)| width(row) > 0)
}

/// The number of cells, not counting empty ones at the end.
pub fn width(row: &StringRecord) -> usize {
    row.len() - row.iter().rev().take_while(|cell| cell.is_empty()).count()
}

fn is_remark(row: &StringRecord) -> bool {
    row[0].starts_with("# ")
}

fn is_total(row: &StringRecord) -> bool {
    let words = ["total", "totals", "grand total", "sum", "summe", "gesamt"];
    words
        .iter()
        .any(|word| word.eq_ignore_ascii_case(row[0].trim_end_matches(':')))
}

fn has_value(row: &StringRecord) -> bool {
    row.iter()
        .map(unquoted)
        .any(|cell| number::is_number(cell) || color::from_hex(cell).is_some())
}

fn is_absent(row: &StringRecord) -> bool {
    row.iter().skip(1).all(number::is_missing) && row.len() > 1
}

/// The index of the header: the first row that has no numbers and is as wide as the numeric rows
/// below it. `allows_years` lets some column names be years.
fn find_header(rows: &[Row], allows_years: bool) -> Option<usize> {
    let rows: Vec<&StringRecord> = rows.iter().map(|(_, row)| row).collect();
    let mut widths: Vec<usize> = rows
        .iter()
        .filter(|row| has_value(row))
        .map(|row| width(row))
        .collect();
    widths.sort_unstable();
    let usual = widths.get(widths.len() / 2).copied().unwrap_or(0);
    let is_header = |at: &usize| {
        let (row, numbers) = (rows[*at], || {
            rows[*at].iter().filter(|cell| number::is_number(cell))
        });
        let are_years = || numbers().all(|cell| cell.len() == 4 && cell.parse::<u16>().is_ok());
        let has_names =
            !has_value(row) || allows_years && numbers().count() < width(row) && are_years();
        let below = rows[at + 1..].iter().find(|row| !is_absent(row));
        has_names && width(row) >= usual && below.is_some_and(|row| has_value(row))
    };
    // Only a title may come before the header.
    let last = rows
        .iter()
        .position(|row| has_value(row) && width(row) >= usual)
        .map_or(rows.len(), |first| first + 2);
    (0..last.min(rows.len())).find(is_header)
}

impl Shape {
    pub fn find(text: &str, declared: Option<u8>) -> Result<Self, String> {
        let delimiters = declared
            .as_ref()
            .map_or(&DELIMITERS[..], std::slice::from_ref);
        // NumPy writes its header as a comment.
        for (least_width, allows_years, skips_remarks) in [
            (2, false, true),
            (2, false, false),
            (1, false, true),
            (2, true, true),
        ] {
            let try_with = |delimiter: &u8| {
                let kept =
                    rows(text, *delimiter).filter(|(_, row)| !(skips_remarks && is_remark(row)));
                let opening: Vec<Row> = kept.take(OPENING_ROWS).collect();
                Some(Self::at(
                    &opening[..=find_header(&opening, allows_years)?],
                    *delimiter,
                ))
            };
            // Text cells further down may contain another delimiter.
            let found = delimiters
                .iter()
                .filter_map(try_with)
                .filter(|shape| width(&shape.header) >= least_width);
            if let Some(shape) = found.min_by_key(|shape| shape.line) {
                return Ok(shape);
            }
        }
        let has_numbers = |delimiter: &u8| {
            rows(text, *delimiter)
                .take(OPENING_ROWS)
                .any(|(_, row)| has_value(&row))
        };
        Err(match rows(text, b',').next() {
            None => "it is empty".into(),
            Some((line, _)) if delimiters.iter().any(has_numbers) => {
                format!(
                    "no row from row {line} on is a header; the row above the numbers must name every column"
                )
            }
            Some((line, _)) => format!(
                "it has no rows of numbers after row {line}; cells are parted by commas, semicolons, tabs or bars"
            ),
        })
    }

    /// Builds the header from the rows above the data. The last of them may hold units.
    fn at(opening: &[Row], delimiter: u8) -> Self {
        let (line, last) = &opening[opening.len() - 1];
        let has_names = |above: &&StringRecord| {
            let named = above
                .iter()
                .take(width(above))
                .skip(1)
                .all(|name| !name.is_empty());
            width(above) >= width(last).max(3) && !has_value(above) && !is_remark(above) && named
        };
        let above = opening.iter().rev().nth(1).map(|(_, row)| row);
        Self {
            delimiter,
            header: above.filter(has_names).unwrap_or(last).clone(),
            line: *line,
        }
    }

    pub fn body(&self, text: &str) -> impl Iterator<Item = Row> {
        let is_data = |row: &StringRecord| {
            !is_total(row) && (!is_remark(row) || width(row) == width(&self.header))
        };
        rows(text, self.delimiter).filter(move |(line, row)| *line > self.line && is_data(row))
    }

    /// An unclosed quote would put the rest of the file into one cell.
    pub fn require_closed_quotes(&self, text: &str) -> Result<(), String> {
        let extended = text.contains('"').then(|| format!("{text}\nend"));
        match extended.and_then(|text| rows(&text, self.delimiter).last()) {
            Some((line, row)) if row.as_slice() != "end" => {
                Err(format!("a quote in row {line} is never closed"))
            }
            _ => Ok(()),
        }
    }
}
