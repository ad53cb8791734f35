//! Binary PLY: a vertex for each particle.

use std::io::{Result, Seek, SeekFrom, Write};

use super::rows::Rows;
use crate::color::to_srgb_bytes;
use crate::module::Scalar;
use crate::sim::Report;

/// Bytes reserved for the vertex count, which is written last. A comment line pads the rest.
const COUNT_ROOM: usize = 56;

#[derive(Default)]
pub struct Points {
    /// The file offset of the reserved bytes, once the header is written.
    count_at: Option<u64>,
    count: u64,
}

/// The name that other programs expect: `x` for `position.x`, and only ASCII letters, digits and
/// `_`.
fn property_name(column: &str) -> String {
    let column = column
        .strip_prefix("position.")
        .filter(|axis| axis.len() == 1)
        .unwrap_or(column);
    let spell = |c: char| {
        if c.is_ascii() {
            if c.is_ascii_alphanumeric() {
                c.to_string()
            } else {
                "_".into()
            }
        } else {
            format!("u{:x}", u32::from(c))
        }
    };
    column.chars().filter(|c| *c != ']').map(spell).collect()
}

impl Points {
    pub fn add(
        &mut self,
        out: &mut (impl Write + Seek),
        rows: &Rows,
        report: &Report<'_>,
        has_steps: bool,
    ) -> Result<()> {
        let find = |name: String| {
            rows.columns
                .iter()
                .position(|column| *column == (name.clone(), Scalar::F32))
        };
        // Viewers require x, y and z, even if the particles do not have them.
        let absent_axes: Vec<char> = "xyz"
            .chars()
            .filter(|axis| find(format!("position.{axis}")).is_none())
            .collect();
        let color = "xyzw"
            .chars()
            .map(|axis| find(format!("color.{axis}")))
            .collect::<Option<Vec<usize>>>();
        let emitters = report.simulation.program().whole_emitters();
        let extras = [("emitter", emitters.len() > 1), ("step", has_steps)];
        if self.count_at.is_none() {
            writeln!(out, "ply\nformat binary_little_endian 1.0")?;
            (0..).zip(emitters).try_for_each(|(index, emitter)| {
                writeln!(
                    out,
                    "comment emitter {index} {}",
                    emitter.name.escape_default()
                )
            })?;
            self.count_at = Some(out.stream_position()?);
            out.write_all(&[b' '; COUNT_ROOM])?;
            let mut taken: Vec<String> = absent_axes.iter().map(char::to_string).collect();
            let mut properties: Vec<(&str, String)> =
                taken.iter().map(|axis| ("float", axis.clone())).collect();
            taken.extend(["red", "green", "blue", "alpha", "emitter", "step"].map(String::from));
            for (column, scalar) in &rows.columns {
                let mut name = property_name(column);
                while taken.contains(&name)
                    || ["x", "y", "z"].contains(&column.as_str()) && name == *column
                {
                    name.push('_');
                }
                taken.push(name.clone());
                properties.push((["float", "int", "uint", "uchar"][*scalar as usize], name));
            }
            properties.extend(
                color
                    .iter()
                    .flat_map(|_| ["red", "green", "blue", "alpha"])
                    .map(|name| ("uchar", name.into())),
            );
            properties.extend(
                extras
                    .iter()
                    .filter(|(_, is_there)| *is_there)
                    .map(|(name, _)| ("uint", (*name).into())),
            );
            properties
                .iter()
                .try_for_each(|(ty, name)| writeln!(out, "property {ty} {name}"))?;
            writeln!(out, "end_header")?;
        }
        rows.for_each(report, |emitter, words| {
            self.count += 1;
            out.write_all(&[0; 12][..4 * absent_axes.len()])?;
            for (at, (word, (_, scalar))) in words.iter().zip(&rows.columns).enumerate() {
                let is_color = color
                    .as_ref()
                    .is_some_and(|channels| channels.contains(&at));
                out.write_all(
                    &word.unwrap_or(f32::from(is_color).to_bits()).to_le_bytes()
                        [..if *scalar == Scalar::Bool { 1 } else { 4 }],
                )?;
            }
            if let Some(color) = &color {
                out.write_all(&to_srgb_bytes(
                    [0, 1, 2, 3].map(|channel| words[color[channel]].map_or(1.0, f32::from_bits)),
                ))?;
            }
            let values = [emitter.raw(), report.simulation.step as u32]
                .into_iter()
                .zip(extras);
            values
                .filter(|(_, (_, is_there))| *is_there)
                .try_for_each(|(value, _)| out.write_all(&value.to_le_bytes()))
        })
    }

    pub fn finish(&self, out: &mut (impl Write + Seek)) -> Result<()> {
        let Some(at) = self.count_at else {
            return Ok(());
        };
        let element = format!("\nelement vertex {}\n", self.count);
        out.seek(SeekFrom::Start(at))?;
        write!(
            out,
            "{:.<room$}{element}",
            "comment Plunge",
            room = COUNT_ROOM - element.len()
        )
    }
}
