//! Delimited text as spreadsheets save it.

use ::csv::{ReaderBuilder, StringRecord, Trim};

use super::table::Column;
use super::{decode, excerpt, number};
use crate::scene::{Literal, Reading};

/// The rarer in text, the sooner it is tried.
const DELIMITERS: [u8; 4] = *b"\t;,|";
/// The header is looked for among so many rows.
const OPENING_ROWS: usize = 64;
const MAX_COLUMNS: usize = 4096;

/// The rows that have something in them, each with its line.
fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = (u64, StringRecord)> {
    let mut reader = ReaderBuilder::new();
    reader.delimiter(delimiter).has_headers(false).flexible(true).trim(Trim::All);
    let numbered = reader.from_reader(text.as_bytes()).into_records().flatten().map(|row| {
        // A row's position is before the empty lines that were skipped to reach it.
        let (byte, line) = row.position().map_or((0, 0), |start| (start.byte() as usize, start.line()));
        (line + text.as_bytes()[byte..].iter().take_while(|byte| **byte == b'\n').count() as u64, row)
    });
    numbered.filter(|(_, row)| width(row) > 0 && !row[0].starts_with("# "))
}

/// Without the empty cells at its end.
fn width(row: &StringRecord) -> usize {
    row.len() - row.iter().rev().take_while(|cell| cell.is_empty()).count()
}

/// A space after a delimiter hides the quotes from the reader.
fn unquoted(cell: &str) -> &str {
    cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell)
}

fn is_total(row: &StringRecord) -> bool {
    ["total", "totals", "grand total", "sum", "summe", "gesamt"]
        .iter()
        .any(|word| word.eq_ignore_ascii_case(row[0].trim_end_matches(':')))
}

fn has_value(row: &StringRecord) -> bool {
    row.iter().map(unquoted).any(|cell| number::is_number(cell) || Literal::from_hex(cell).is_some())
}

/// The header's place among the rows, and its width. It is the first row that is as wide as the numbers right under it, and has none itself.
/// `is_lenient` lets some of its names be numbers, as years are.
fn find_header(rows: &[StringRecord], is_lenient: bool) -> Option<(usize, usize)> {
    let mut widths: Vec<usize> = rows.iter().filter(|row| has_value(row)).map(width).collect();
    widths.sort_unstable();
    let usual = widths.get(widths.len() / 2).copied().unwrap_or(0);
    let is_header = |at: &usize| {
        let has_names = if is_lenient {
            !rows[*at].iter().all(|cell| cell.is_empty() || number::is_number(cell))
        } else {
            !has_value(&rows[*at])
        };
        has_names && width(&rows[*at]) >= usual && rows.get(at + 1).is_some_and(has_value)
    };
    // Only a title may stand above it.
    let last = rows.iter().position(|row| has_value(row) && width(row) >= usual).map_or(rows.len(), |first| first + 2);
    (0..last.min(rows.len())).find(is_header).map(|at| (at, width(&rows[at])))
}

/// The delimiter and the header's place.
fn find_shape(text: &str, delimiters: &[u8]) -> Result<(u8, usize), String> {
    let opening = |delimiter: u8| rows(text, delimiter).take(OPENING_ROWS).map(|(_, row)| row).collect::<Vec<_>>();
    for (least_width, is_lenient) in [(2, false), (1, false), (2, true)] {
        for delimiter in delimiters {
            let rows = opening(*delimiter);
            let found = find_header(&rows, is_lenient).filter(|(_, width)| *width >= least_width);
            // A first row of data with a word in it is no header: its numbers are not all whole.
            let is_plausible = |at: usize| {
                !is_lenient
                    || rows[at]
                        .iter()
                        .filter(|cell| number::is_number(cell))
                        .all(|cell| cell.len() == 4 && cell.parse::<u16>().is_ok())
            };
            if let Some((at, _)) = found.filter(|(at, _)| is_plausible(*at)) {
                return Ok((*delimiter, at));
            }
        }
    }
    Err(match rows(text, b',').next() {
        None => "it is empty".into(),
        Some((line, _)) if delimiters.iter().any(|delimiter| opening(*delimiter).iter().any(has_value)) => {
            format!("no row from row {line} on is a header; the row above the numbers must name every column")
        }
        Some((line, _)) => {
            format!("it has no rows of numbers after row {line}; cells are parted by commas, semicolons, tabs or bars")
        }
    })
}

pub fn columns(bytes: &[u8], reading: &Reading) -> Result<Vec<Column>, String> {
    let mut text = decode(bytes)?;
    let declared = text.lines().next().and_then(|line| line.trim_matches('"').strip_prefix("sep=")?.bytes().next());
    if declared.is_some() {
        text.drain(..text.find('\n').unwrap_or(text.len()));
    }
    let (delimiter, header_at) = find_shape(&text, declared.as_ref().map_or(&DELIMITERS, std::slice::from_ref))?;
    let body = || rows(&text, delimiter).skip(header_at + 1).filter(|(_, row)| !is_total(row));
    let mut opening: Vec<StringRecord> = rows(&text, delimiter).take(header_at + 1).map(|(_, row)| row).collect();
    let last = opening.pop().ok_or("it is empty")?;
    // A row of units may stand between the names and the numbers.
    let header = opening
        .pop()
        .filter(|above| {
            width(above) >= width(&last).max(3)
                && !has_value(above)
                && above.iter().skip(1).take(width(above) - 1).all(|name| !name.is_empty())
        })
        .unwrap_or(last);
    if width(&header) > MAX_COLUMNS {
        return Err(format!("it has more columns than the limit of {MAX_COLUMNS}"));
    }
    let evident = || body().find_map(|(_, row)| row.iter().find_map(|cell| number::evident_mark(unquoted(cell))));
    let decimal_mark = reading.decimal_mark.or_else(evident).or((delimiter == b',').then_some('.'));
    let mut columns: Vec<Growing> = header.iter().take(width(&header)).map(Growing::new).collect();
    for (line, row) in body() {
        if row.len() < columns.len() || width(&row) > columns.len() {
            let cause = if row.len() < columns.len() { "; is the file cut short?" } else { "" };
            return Err(format!("row {line} has {} cells, and the header has {}{cause}", width(&row), columns.len()));
        }
        for (column, cell) in columns.iter_mut().zip(&row) {
            column.add(unquoted(cell), line, (decimal_mark, delimiter), reading);
        }
    }
    Ok(columns.into_iter().flat_map(Growing::finish).collect())
}

/// A column so far: numbers, or the channels of colours such as `#ff8800`.
struct Growing {
    name: String,
    values: Result<Vec<f32>, String>,
    is_color: bool,
}

impl Growing {
    fn new(name: &str) -> Self {
        Self { name: unquoted(name).into(), values: Ok(Vec::new()), is_color: false }
    }

    fn add(&mut self, cell: &str, line: u64, (decimal_mark, delimiter): (Option<char>, u8), reading: &Reading) {
        let Ok(values) = &mut self.values else { return };
        let color = Literal::from_hex(cell).filter(|_| self.is_color || values.is_empty());
        let [with_dot, with_comma] = ['.', ',']
            .map(|mark| decimal_mark.is_none_or(|known| known == mark).then(|| number::parse(cell, mark)).flatten());
        // Where nothing in the file shows its decimal mark, a dot is one, and so is a comma between semicolons.
        let is_doubtful = with_dot.zip(with_comma).is_some() && cell.contains(',') && delimiter != b';';
        let number = if cell.contains(',') { with_comma.or(with_dot) } else { with_dot.or(with_comma) };
        let place = || format!("row {line} of the column `{}`", excerpt(&self.name));
        match (color, number.or(reading.missing.map(f32::from_bits)).filter(|_| !self.is_color)) {
            (Some(Literal::Color(channels)), _) => {
                self.is_color = true;
                values.extend(channels);
            }
            _ if is_doubtful => {
                self.values = Err(format!(
                    "{} is `{cell}`, which could be two numbers; give the source `decimal = \",\"` or `\".\"`",
                    place()
                ))
            }
            (_, Some(number)) => values.push(number),
            _ if cell.is_empty() => {
                self.values = Err(format!("{} is empty; `missing = 0` in the source fills such cells", place()))
            }
            _ => {
                self.values = Err(format!(
                    "{} is `{}`, not a {}",
                    place(),
                    excerpt(cell),
                    if self.is_color { "colour" } else { "number" }
                ))
            }
        }
    }

    fn finish(self) -> Vec<Column> {
        match self.values {
            Ok(values) if self.is_color => {
                let channel = |(first, axis)| {
                    Column::new(
                        format!("{}_{axis}", self.name),
                        Ok(values.iter().skip(first).step_by(4).copied().collect()),
                    )
                };
                "xyzw".chars().enumerate().map(channel).collect()
            }
            values => vec![Column::new(self.name, values)],
        }
    }
}
