//! Tables: columns of numbers. The layout is the number of rows, the length of a row, and then the
//! rows.

use super::kind::{Contents, DataFile, DataKind, Format, Member, PartKind, ReadOptions};
use super::{MAX_WORDS, Parts, identifier, too_large};
use crate::color::srgb_to_linear;

/// The row offset that marks a component missing from the file. It reads as 0.
const ABSENT: u32 = u32::MAX;

pub static KIND: DataKind = DataKind {
    name: "Table",
    shader: "table",
    members: &[Member::value("count", "u32")],
    part_kind: Some(PartKind::Column),
    formats: &[
        Format {
            extensions: &["csv", "tsv", "txt"],
            keys: &["decimal", "missing"],
            read: |file| read(file, super::csv::columns),
        },
        Format {
            extensions: &["ply"],
            keys: &["missing"],
            read: |file| read(file, super::ply::columns),
        },
    ],
};

/// Reads a file's columns, and adds warnings to the list.
type Reader = fn(&[u8], &ReadOptions, &mut Vec<String>) -> Result<Vec<Column>, String>;

fn read(file: &DataFile<'_>, columns: Reader) -> Result<Contents, String> {
    let mut warnings = Vec::new();
    let contents = columns(file.bytes, file.options, &mut warnings).and_then(pack);
    Ok(Contents {
        warnings,
        ..contents.map_err(|why| file.error(why))?
    })
}

pub struct Column {
    pub name: String,
    /// The values, or why the column is not numeric.
    pub values: Result<Vec<f32>, String>,
    /// For a colour's channel, the value that stands for 1, if the file says.
    pub white: Option<f32>,
}

impl Column {
    pub fn new(name: String, values: Result<Vec<f32>, String>) -> Self {
        Self {
            name,
            values,
            white: None,
        }
    }
}

pub fn blank(columns: &[(String, u32)], capacity: u32) -> Result<Contents, String> {
    let mut stride = 0;
    let mut place = |size: u32| {
        (0..size)
            .map(|_| {
                stride += 1;
                stride - 1
            })
            .collect()
    };
    let parts = columns
        .iter()
        .map(|(name, size)| (identifier(name), Ok(place(*size))))
        .collect();
    let length =
        Some(2 + capacity as usize * stride as usize).filter(|length| *length <= MAX_WORDS);
    let mut words = vec![0; length.ok_or_else(too_large)?];
    words[1] = stride;
    Ok(Contents {
        parts,
        ..words.into()
    })
}

fn pack(mut columns: Vec<Column>) -> Result<Contents, String> {
    for (index, column) in columns.iter_mut().enumerate() {
        column.name = Some(identifier(&column.name))
            .filter(|name| !name.is_empty())
            .unwrap_or_else(|| format!("column_{}", index + 1));
    }
    columns.extend(color(&columns));
    let (mut parts, mut numbers) = (Parts::new(), Vec::new());
    for Column { name, values, .. } in &columns {
        let place = values.as_ref().map_err(String::clone).map(|values| {
            numbers.push(values);
            vec![numbers.len() as u32 - 1]
        });
        if parts.insert(name.clone(), place).is_some() {
            parts.insert(
                name.clone(),
                Err(format!("two columns are called `{name}`")),
            );
        }
    }
    add_vectors(&mut parts);
    let rows = numbers.first().map_or(0, |values| values.len());
    if rows * numbers.len() > MAX_WORDS {
        return Err(too_large());
    }
    let cells = (0..rows).flat_map(|row| numbers.iter().map(move |values| values[row].to_bits()));
    let words = [rows as u32, numbers.len() as u32]
        .into_iter()
        .chain(cells)
        .collect();
    Ok(Contents {
        words,
        parts,
        ..Contents::default()
    })
}

/// Linear channels from `red`, `green`, `blue` and `alpha` in sRGB, unless there is a colour
/// already.
fn color(columns: &[Column]) -> Vec<Column> {
    let find = |name: &str| columns.iter().find(|column| column.name == name);
    let spellings = [
        ["red", "green", "blue", "alpha"],
        ["r", "g", "b", "a"],
        [
            "diffuse_red",
            "diffuse_green",
            "diffuse_blue",
            "diffuse_alpha",
        ],
    ]
    .map(|names| names.map(find));
    let channels = spellings
        .into_iter()
        .find(|channels| channels[..3].iter().all(Option::is_some));
    let Some(channels) = channels.filter(|_| find("color").or(find("color_x")).is_none()) else {
        return Vec::new();
    };
    let is_bytes = |channels: &[Option<&Column>]| {
        channels
            .iter()
            .flatten()
            .flat_map(|column| column.values.iter().flatten())
            .any(|value| *value > 1.0)
    };
    let whites = [&channels[..3], &channels[3..]]
        .map(|channels| if is_bytes(channels) { 255.0 } else { 1.0 });
    let rows = columns
        .iter()
        .find_map(|column| column.values.as_ref().ok())
        .map_or(0, Vec::len);
    let linear = |(index, axis): (usize, char)| {
        let values =
            channels[index].map_or(Ok(vec![1.0; rows]), |Column { values, white, .. }| {
                let shares = values
                    .clone()?
                    .into_iter()
                    .map(|value| value / white.unwrap_or(whites[index / 3]));
                Ok(shares
                    .map(|share| {
                        if index < 3 {
                            srgb_to_linear(share.into()) as f32
                        } else {
                            share
                        }
                    })
                    .collect())
            });
        Column::new(format!("color_{axis}"), values)
    };
    "xyzw".chars().enumerate().map(linear).collect()
}

/// Groups `name_x`, `name_y`, … into the vector `name`. Some vectors also have conventional short
/// names.
fn add_vectors(parts: &mut Parts) {
    let own = parts
        .keys()
        .filter_map(|name| name.strip_suffix("_x"))
        .map(|name| (name.to_owned(), format!("{name}_")));
    let usual = [("position", ""), ("normal", "n"), ("velocity", "v")]
        .map(|(name, prefix)| (name.into(), prefix.into()));
    for (name, prefix) in own.chain(usual).collect::<Vec<(String, String)>>() {
        let is_usual = !prefix.ends_with('_');
        let axes = if is_usual { "xyz" } else { "xyzw" };
        let found: Vec<_> = axes
            .chars()
            .map_while(|axis| parts.get(&format!("{prefix}{axis}")).cloned())
            .collect();
        let size = if is_usual { 3 } else { found.len() };
        if found.len() >= 2 && !parts.contains_key(&name) {
            let places = found.into_iter().collect::<Result<Vec<_>, _>>();
            parts.insert(
                name,
                places.map(|places| {
                    places
                        .concat()
                        .into_iter()
                        .chain([ABSENT])
                        .take(size)
                        .collect()
                }),
            );
        }
    }
}
