//! Reads the vertices of a text or binary PLY file.

use super::kind::ReadOptions;
use super::table::Column;
use super::{MAX_WORDS, excerpt, too_large};

/// Both names of each type, and its size.
const TYPES: [(&str, &str, usize); 8] = [
    ("char", "int8", 1),
    ("uchar", "uint8", 1),
    ("short", "int16", 2),
    ("ushort", "uint16", 2),
    ("int", "int32", 4),
    ("uint", "uint32", 4),
    ("float", "float32", 4),
    ("double", "float64", 8),
];

/// Types are indices into `TYPES`.
struct Property {
    name: String,
    ty: usize,
    /// For a list, the type of its length.
    length: Option<usize>,
}

struct Element {
    name: String,
    count: usize,
    properties: Vec<Property>,
}

#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    Text,
    LittleEndian,
    BigEndian,
}

struct Reader<'a> {
    bytes: &'a [u8],
    at: usize,
    encoding: Encoding,
}

impl Reader<'_> {
    fn header(&mut self) -> Result<Vec<Element>, String> {
        let mut elements: Vec<Element> = Vec::new();
        for (number, line) in (1..).zip(self.bytes.split_inclusive(|byte| *byte == b'\n')) {
            self.at += line.len();
            let text = String::from_utf8_lossy(line);
            let wrong = || {
                format!(
                    "line {number} of its header, `{}`, is not PLY",
                    excerpt(text.trim())
                )
            };
            let ty = |name: &str| {
                TYPES
                    .iter()
                    .position(|(old, new, _)| name == *old || name == *new)
                    .ok_or_else(wrong)
            };
            match text
                .trim_start_matches('\u{feff}')
                .split_whitespace()
                .collect::<Vec<_>>()[..]
            {
                ["ply"] if number == 1 => {}
                _ if number == 1 => return Err(wrong()),
                [] | ["comment" | "obj_info", ..] | ["format", "ascii", _] => {}
                ["format", "binary_little_endian", _] => self.encoding = Encoding::LittleEndian,
                ["format", "binary_big_endian", _] => self.encoding = Encoding::BigEndian,
                ["element", name, count] => elements.push(Element {
                    name: name.into(),
                    count: count.parse().map_err(|_| wrong())?,
                    properties: Vec::new(),
                }),
                ["property", "list", length, own, name] => {
                    elements
                        .last_mut()
                        .ok_or_else(wrong)?
                        .properties
                        .push(Property {
                            name: name.into(),
                            ty: ty(own)?,
                            length: Some(ty(length)?),
                        });
                }
                ["property", own, name] => {
                    elements
                        .last_mut()
                        .ok_or_else(wrong)?
                        .properties
                        .push(Property {
                            name: name.into(),
                            ty: ty(own)?,
                            length: None,
                        })
                }
                ["end_header"] => return Ok(elements),
                _ => return Err(wrong()),
            }
        }
        Err(format!(
            "it is cut short in its header, at byte {}",
            self.at
        ))
    }

    /// The error completes "it …".
    fn number(&mut self, ty: usize) -> Result<f64, String> {
        let cut_short = || format!("is cut short at byte {}", self.bytes.len());
        if self.encoding == Encoding::Text {
            let rest = self.bytes[self.at..].trim_ascii_start();
            let word = rest
                .split(u8::is_ascii_whitespace)
                .next()
                .filter(|word| !word.is_empty())
                .ok_or_else(cut_short)?;
            if self.is_at_end_of_line() {
                return Err("has fewer numbers than its header says".into());
            }
            self.at = self.bytes.len() - rest.len() + word.len();
            let word = String::from_utf8_lossy(word);
            return word
                .parse()
                .map_err(|_| format!("has `{}` for a number", excerpt(&word)));
        }
        let (size, mut raw) = (TYPES[ty].2, [0; 8]);
        raw[..size].copy_from_slice(
            self.bytes
                .get(self.at..self.at + size)
                .ok_or_else(cut_short)?,
        );
        self.at += size;
        if self.encoding == Encoding::BigEndian {
            raw[..size].reverse();
        }
        let bits = u64::from_le_bytes(raw);
        Ok(match TYPES[ty].0 {
            "char" => (bits as i8).into(),
            "short" => (bits as i16).into(),
            "int" => (bits as i32).into(),
            "float" => f32::from_bits(bits as u32).into(),
            "double" => f64::from_bits(bits),
            _ => bits as f64,
        })
    }

    fn is_at_end_of_line(&self) -> bool {
        self.bytes[self.at..]
            .iter()
            .find(|byte| !b" \t\r".contains(byte))
            .is_none_or(|byte| *byte == b'\n')
    }

    /// Goes past the end of a line of text.
    fn next_row(&mut self) -> Result<(), String> {
        if self.encoding == Encoding::Text {
            if !self.is_at_end_of_line() {
                return Err("has more numbers than its header says".into());
            }
            self.at = self.bytes.len() - self.bytes[self.at..].trim_ascii_start().len();
        }
        Ok(())
    }

    /// A list is skipped.
    fn property(&mut self, property: &Property) -> Result<f64, String> {
        let Some(length) = property.length else {
            return self.number(property.ty);
        };
        (0..self.number(length)? as u64)
            .try_for_each(|_| self.number(property.ty).map(drop))
            .map(|()| 0.0)
    }
}

pub fn columns(
    bytes: &[u8],
    options: &ReadOptions,
    warnings: &mut Vec<String>,
) -> Result<Vec<Column>, String> {
    let (missing, mut skipped) = (options.missing.map(f32::from_bits), 0);
    let (mut reader, mut vertices) = (
        Reader {
            bytes,
            at: 0,
            encoding: Encoding::Text,
        },
        None,
    );
    let elements = reader.header()?;
    _ = reader.next_row();
    for Element {
        name,
        count,
        properties,
    } in elements
        .into_iter()
        .filter(|element| !element.properties.is_empty())
    {
        let is_wanted = name == "vertex";
        let mut columns: Vec<Column> = properties.iter().map(empty_column).collect();
        for row in 1..=count {
            let in_row = |why: String| format!("it {why}, in {name} {row} of {count}");
            if is_wanted && row.saturating_mul(columns.len()) > MAX_WORDS {
                return Err(too_large());
            }
            let numbers = properties
                .iter()
                .map(|property| Ok(reader.property(property)? as f32));
            let numbers = numbers
                .collect::<Result<Vec<f32>, String>>()
                .map_err(in_row)?;
            reader.next_row().map_err(in_row)?;
            // A scanner marks a ray that hit nothing in this way.
            let is_lost = |(property, number): (&Property, &f32)| {
                matches!(&*property.name, "x" | "y" | "z") && !number.is_finite()
            };
            if !is_wanted || missing.is_none() && properties.iter().zip(&numbers).any(is_lost) {
                skipped += usize::from(is_wanted);
                continue;
            }
            for (column, number) in columns.iter_mut().zip(numbers) {
                // A splat that is fully opaque has an infinite logit.
                let number = if column.name == "opacity" {
                    number.clamp(f32::MIN, f32::MAX)
                } else {
                    number
                };
                match (
                    &mut column.values,
                    Some(number).filter(|number| number.is_finite()).or(missing),
                ) {
                    (Ok(values), Some(number)) => values.push(number),
                    (Ok(_), None) => {
                        let name = &column.name;
                        column.values = Err(format!(
                            "`{name}` of vertex {row} is not finite; `missing = 0` in the source fills such values"
                        ));
                    }
                    (Err(_), _) => {}
                }
            }
        }
        vertices = vertices.or(is_wanted.then_some(columns));
    }
    if !bytes[reader.at..].trim_ascii().is_empty() {
        return Err(format!(
            "it goes on after byte {}, where its header says that it ends",
            reader.at
        ));
    }
    warnings
        .extend((skipped > 0).then(|| {
            format!("{skipped} point(s) with a position that is not finite are left out")
        }));
    let mut columns = vertices.ok_or("it has no `vertex` element")?;
    columns.extend(splat_colors(&columns).unwrap_or_default());
    Ok(columns)
}

/// A Gaussian splat stores its colour as the constant term of spherical harmonics, and its opacity
/// as a logit.
fn splat_colors(columns: &[Column]) -> Option<Vec<Column>> {
    const CONSTANT_HARMONIC: f32 = 0.282_094_8;
    let find = |name: &str| columns.iter().find(|column| column.name == name);
    let convert = |from: &str, to: &str, convert: fn(f32) -> f32| {
        let values = find(from)?
            .values
            .clone()
            .map(|values| values.into_iter().map(convert).collect());
        Some(Column {
            white: Some(1.0),
            ..Column::new(to.into(), values)
        })
        .filter(|_| find(to).is_none())
    };
    let channel = |(from, to)| {
        convert(from, to, |term| {
            (0.5 + CONSTANT_HARMONIC * term).clamp(0.0, 1.0)
        })
    };
    let channels = [("f_dc_0", "red"), ("f_dc_1", "green"), ("f_dc_2", "blue")].map(channel);
    let mut channels: Vec<Column> = channels.into_iter().collect::<Option<_>>()?;
    channels.extend(convert("opacity", "alpha", |logit| {
        1.0 / (1.0 + (-logit).exp())
    }));
    Some(channels)
}

fn empty_column(Property { name, ty, length }: &Property) -> Column {
    let values = if length.is_some() {
        Err(format!("`{name}` is a list"))
    } else {
        Ok(Vec::new())
    };
    let white = [("uchar", 255.0), ("ushort", 65535.0)]
        .into_iter()
        .find(|(known, _)| *known == TYPES[*ty].0);
    Column {
        name: name.clone(),
        values,
        white: white.map(|(_, white)| white),
    }
}
