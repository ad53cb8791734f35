//! Reads the cells of a column as numbers or colours.

use super::number;
use crate::color;
use crate::data::excerpt;
use crate::data::table::Column;

/// What is known of the decimal mark, which decides whether `1,250` is about one or about a
/// thousand.
#[derive(Clone, Copy)]
pub enum Notation {
    Certain(char),
    /// Too uncertain to treat the other mark as a thousands separator.
    Likely(char),
}

impl Notation {
    /// The notation for ambiguous columns, inferred from the other columns and from the delimiter.
    pub fn of_file(evident: &[char], delimiter: u8) -> Self {
        let shown = match ['.', ','].map(|mark| evident.contains(&mark)) {
            [true, false] => Some('.'),
            [false, true] => Some(','),
            _ => None,
        };
        match (shown, delimiter) {
            (Some(mark @ '.'), b';') | (Some(mark @ ','), b',') => Self::Likely(mark),
            (Some(mark), _) => Self::Certain(mark),
            (None, b',') if !evident.contains(&',') => Self::Certain('.'),
            (None, b';') => Self::Likely(','),
            (None, _) => Self::Likely('.'),
        }
    }

    /// The error completes "the cell is …,".
    fn read(self, cell: &str) -> Result<f32, &'static str> {
        let (Self::Certain(mark) | Self::Likely(mark)) = self;
        let number = number::parse(cell, mark).ok_or("not a number")?;
        match self {
            Self::Likely(_) if !cell.contains(mark) && cell.contains(['.', ',']) => {
                Err("which could be two numbers; give the source `decimal = \",\"` or `\".\"`")
            }
            _ => Ok(number),
        }
    }
}

/// A column that is being read: numbers, or the channels of colours such as `#ff8800`.
pub struct Growing {
    name: String,
    notation: Notation,
    values: Result<Vec<f32>, String>,
    is_color: bool,
    /// The rows without a value, and the message for the first of them.
    gaps: Vec<usize>,
    first_gap: Option<String>,
}

impl Growing {
    pub fn new(name: &str, notation: Notation) -> Self {
        Self {
            name: name.into(),
            notation,
            values: Ok(Vec::new()),
            is_color: false,
            gaps: Vec::new(),
            first_gap: None,
        }
    }

    fn channels(&self) -> usize {
        if self.is_color { 4 } else { 1 }
    }

    pub fn add(&mut self, cell: &str, line: u64) {
        let channels = self.channels();
        let Ok(values) = &mut self.values else { return };
        let describe = |why: &str| {
            let content = if cell.is_empty() {
                "empty".into()
            } else {
                format!("`{}`", excerpt(cell))
            };
            format!(
                "row {line} of the column `{}` is {content}{why}",
                excerpt(&self.name)
            )
        };
        if number::is_missing(cell) {
            self.gaps.push(values.len() / channels + self.gaps.len());
            self.first_gap
                .get_or_insert_with(|| describe("; `missing = 0` in the source fills such cells"));
            return;
        }
        match color::from_hex(cell) {
            Some(color) if self.is_color || values.is_empty() => {
                self.is_color = true;
                values.extend(color);
            }
            _ if self.is_color => self.values = Err(describe(", not a colour")),
            _ => match self.notation.read(cell) {
                Ok(number) => values.push(number),
                Err(why) => self.values = Err(describe(&format!(", {why}"))),
            },
        }
    }

    /// A column for each channel.
    pub fn finish(self, missing: Option<f32>) -> Vec<Column> {
        let channels = self.channels();
        let values = match (self.values, self.first_gap, missing) {
            (Err(why), ..) | (_, Some(why), None) => return vec![Column::new(self.name, Err(why))],
            (Ok(values), ..) => values,
        };
        let channel = |(first, axis): (usize, char)| {
            let (mut given, mut gaps) = (
                values.iter().skip(first).step_by(channels),
                self.gaps.iter().peekable(),
            );
            let filled = (0..).map_while(|row| {
                gaps.next_if_eq(&&row)
                    .and(missing)
                    .or_else(|| given.next().copied())
            });
            let name = if self.is_color {
                format!("{}_{axis}", self.name)
            } else {
                self.name.clone()
            };
            Column::new(name, Ok(filled.collect()))
        };
        "xyzw"
            .chars()
            .enumerate()
            .take(channels)
            .map(channel)
            .collect()
    }
}
