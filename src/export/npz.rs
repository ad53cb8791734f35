//! NumPy's archive: an array for each attribute of each emitter and grid.

use std::fs::File;
use std::io::{BufWriter, Result, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::module::{Scalar, Type};
use crate::sim::Report;

pub struct Archive {
    zip: ZipWriter<BufWriter<File>>,
    steps: Vec<u32>,
    times: Vec<f64>,
}

/// The array shape and scalar type of a value. `None` if it contains a struct.
fn shape_of(ty: &Type) -> Option<(Vec<usize>, Scalar)> {
    let parts = ty.parts();
    match ty {
        Type::Scalar(scalar) => Some((Vec::new(), *scalar)),
        Type::Struct(_) => None,
        _ => shape_of(&parts.first()?.1)
            .map(|(inner, scalar)| ([vec![parts.len()], inner].concat(), scalar)),
    }
}

/// Percent-encodes a name that would lead out of its folder when the archive is unpacked. A name
/// that looks encoded already is encoded again, so that two names never become one.
fn as_folder(name: &str) -> String {
    let is_path = name.trim_end_matches(['.', ' ']).is_empty()
        || name.contains(['\\', '\0'])
        || name.get(1..2) == Some(":");
    if !is_path
        && !["%2E", "%5C", "%3A", "%00", "%20", "%25"]
            .iter()
            .any(|code| name.contains(code))
    {
        return name.into();
    }
    urlencoding::encode(name).replace('.', "%2E")
}

impl Archive {
    pub fn new(file: &File) -> Result<Self> {
        Ok(Self {
            zip: ZipWriter::new(BufWriter::new(file.try_clone()?)),
            steps: Vec::new(),
            times: Vec::new(),
        })
    }

    /// With `has_steps`, each name starts with the step.
    pub fn add(&mut self, report: &Report<'_>, has_steps: bool) -> Result<()> {
        let simulation = report.simulation;
        self.steps.push(simulation.step as u32);
        self.times.push(simulation.time());
        let prefix = if has_steps {
            format!("{}/", simulation.step)
        } else {
            String::new()
        };
        for (index, emitter) in simulation.program().whole_emitters().iter_enumerated() {
            for (column, words) in &report.particles[index] {
                self.attribute(
                    &format!("{prefix}{}/{}", as_folder(&emitter.name), column.name),
                    &column.ty,
                    &[report.alive(index)],
                    words,
                )?;
            }
            for (grid, columns) in emitter.grids.iter().zip(&report.cells[index]) {
                let sides = [2, 1, 0].map(|axis| grid.shape.resolution[axis] as usize);
                for (column, words) in columns {
                    self.attribute(
                        &format!(
                            "{prefix}{}/{}/{}",
                            as_folder(&emitter.name),
                            as_folder(&grid.name),
                            column.name
                        ),
                        &column.ty,
                        &sides,
                        words,
                    )?;
                }
            }
        }
        Ok(())
    }

    /// A struct becomes an array for each member.
    fn attribute(&mut self, name: &str, ty: &Type, sides: &[usize], words: &[u32]) -> Result<()> {
        let Some((inner, scalar)) = shape_of(ty) else {
            let mut first = 0;
            return ty.parts().iter().try_for_each(|(selector, part)| {
                let own: Vec<u32> = words
                    .chunks(ty.words())
                    .flat_map(|value| &value[first..][..part.words()])
                    .copied()
                    .collect();
                first += part.words();
                self.attribute(&format!("{name}{selector}"), part, sides, &own)
            });
        };
        let size = if scalar == Scalar::Bool { 1 } else { 4 };
        let bytes: Vec<u8> = words
            .iter()
            .flat_map(|word| word.to_le_bytes().into_iter().take(size))
            .collect();
        self.array(
            name,
            ["<f4", "<i4", "<u4", "|b1"][scalar as usize],
            &[sides, &inner].concat(),
            &bytes,
        )
    }

    fn array(&mut self, name: &str, dtype: &str, sides: &[usize], bytes: &[u8]) -> Result<()> {
        const MAGIC: &[u8] = b"\x93NUMPY\x01\x00";
        let sides: String = sides.iter().map(|side| format!("{side},")).collect();
        let header = format!("{{'descr': '{dtype}', 'fortran_order': False, 'shape': ({sides})}}");
        let length = (MAGIC.len() + 3 + header.len()).next_multiple_of(64) - MAGIC.len() - 2;
        self.zip
            .start_file(format!("{name}.npy"), SimpleFileOptions::default())?;
        self.zip
            .write_all(&[MAGIC, &(length as u16).to_le_bytes()].concat())?;
        writeln!(self.zip, "{header:<0$}", length - 1)?;
        self.zip.write_all(bytes)
    }

    pub fn finish(mut self) -> Result<()> {
        let steps: Vec<u8> = self
            .steps
            .iter()
            .flat_map(|step| step.to_le_bytes())
            .collect();
        let times: Vec<u8> = self
            .times
            .iter()
            .flat_map(|time| time.to_le_bytes())
            .collect();
        self.array("step", "<u4", &[self.steps.len()], &steps)?;
        self.array("time", "<f8", &[self.times.len()], &times)?;
        self.zip.finish()?.flush()
    }
}
