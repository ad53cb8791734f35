//! An animated USD stage as text: points for each emitter, or curves for one with `links`.

mod names;
mod sample;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufWriter, Read, Result, Seek, SeekFrom, Write};
use std::ops::Range;

use self::names::{identifiers, quoted};
use self::sample::Sample;
pub use self::sample::attributes_to_read;
use crate::sim::Report;

/// The text of each attribute must stand in one piece, but arrives a state at a time. So it waits in a
/// temporary file.
pub struct Stage {
    spool: BufWriter<File>,
    spooled: u64,
    /// By the parts of their emitters' names.
    prims: BTreeMap<Vec<String>, Prim>,
    steps: Option<[u64; 2]>,
    step_rate: f64,
}

#[derive(Default)]
struct Prim {
    has_curves: bool,
    attributes: Vec<Attribute>,
}

struct Attribute {
    /// Such as `float[] widths`.
    declaration: String,
    metadata: String,
    /// Its samples in the spool.
    pieces: Vec<Range<u64>>,
}

impl Stage {
    /// The spool lies in `folder`, which is to have room for the stage too.
    pub fn new(folder: &std::path::Path) -> Result<Self> {
        Ok(Self {
            spool: BufWriter::new(tempfile::tempfile_in(folder)?),
            spooled: 0,
            prims: BTreeMap::new(),
            steps: None,
            step_rate: 1.0,
        })
    }

    pub fn add(&mut self, report: &Report<'_>) -> Result<()> {
        let (program, step) = (report.simulation.program(), report.simulation.step);
        (self.steps, self.step_rate) = (
            Some([self.steps.map_or(step, |[first, _]| first), step]),
            program.step_rate,
        );
        for (id, emitter) in program.whole_emitters().iter_enumerated() {
            let prim = self
                .prims
                .entry(emitter.name.split('/').map(String::from).collect())
                .or_default();
            prim.has_curves = emitter.links.is_some();
            for (index, value) in Sample::new(report, id).values().enumerate() {
                let text = format!("            {step}: [{}],\n", value.elements);
                self.spool.write_all(text.as_bytes())?;
                if index == prim.attributes.len() {
                    prim.attributes.push(Attribute {
                        declaration: value.declaration,
                        metadata: value.metadata,
                        pieces: Vec::new(),
                    });
                }
                prim.attributes[index]
                    .pieces
                    .push(self.spooled..self.spooled + text.len() as u64);
                self.spooled += text.len() as u64;
            }
        }
        Ok(())
    }

    pub fn finish(mut self, out: &mut impl Write) -> Result<()> {
        self.spool.flush()?;
        let ([first, last], rate) = (self.steps.unwrap_or_default(), self.step_rate);
        writeln!(
            out,
            "#usda 1.0\n(\n    defaultPrim = \"Effect\"\n    upAxis = \"Y\"\n    metersPerUnit = 1"
        )?;
        writeln!(
            out,
            "    startTimeCode = {first}\n    endTimeCode = {last}\n    timeCodesPerSecond = {rate}\n    framesPerSecond = {rate}\n)\n"
        )?;
        writeln!(out, "def Xform \"Effect\"\n{{")?;
        self.write_children(
            out,
            &Vec::from_iter(self.prims.iter().map(|(path, prim)| (&path[..], prim))),
        )?;
        writeln!(out, "}}")
    }

    /// The prims are sorted by their paths, which are relative to their parent. An effect is a scope.
    fn write_children(&self, out: &mut impl Write, prims: &[(&[String], &Prim)]) -> Result<()> {
        let children = Vec::from_iter(
            prims.chunk_by(|(first, _), (second, _)| first[0] == second[0] && first.len() > 1),
        );
        let names = Vec::from_iter(children.iter().map(|child| child[0].0[0].as_str()));
        for ((child, name), identifier) in children.iter().zip(&names).zip(identifiers(&names, &[]))
        {
            let own = Some(child[0].1).filter(|_| child[0].0.len() == 1);
            let kind = own.map_or("Scope", |prim| {
                if prim.has_curves {
                    "BasisCurves"
                } else {
                    "Points"
                }
            });
            writeln!(
                out,
                "    def {kind} \"{identifier}\" (\n        customData = {{ string name = {} }}\n    )\n    {{",
                quoted(name)
            )?;
            match own {
                Some(prim) => self.write_attributes(out, prim)?,
                None => self.write_children(
                    out,
                    &Vec::from_iter(child.iter().map(|(path, prim)| (&path[1..], *prim))),
                )?,
            }
            writeln!(out, "    }}")?;
        }
        Ok(())
    }

    fn write_attributes(&self, out: &mut impl Write, prim: &Prim) -> Result<()> {
        if prim.has_curves {
            writeln!(out, "        uniform token type = \"linear\"")?;
        }
        let mut spool = self.spool.get_ref();
        for Attribute {
            declaration,
            metadata,
            pieces,
        } in &prim.attributes
        {
            writeln!(out, "        {declaration}{metadata}")?;
            writeln!(
                out,
                "        {}.timeSamples = {{",
                declaration.trim_start_matches("custom ")
            )?;
            for piece in pieces {
                spool.seek(SeekFrom::Start(piece.start))?;
                std::io::copy(&mut spool.take(piece.end - piece.start), out)?;
            }
            writeln!(out, "        }}")?;
        }
        Ok(())
    }
}
