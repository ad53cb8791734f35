//! Streams states to files, so memory use does not grow with the number of steps.

mod npz;
mod ply;
mod rows;
mod sequence;
mod text;
mod usd;

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use self::rows::Rows;
pub use self::sequence::Sequence;
pub use self::usd::attributes_to_read;
use crate::sim::Report;
use crate::source::{AtomicFile, PendingFile, Vfs, lowercase_extension};

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    JsonLines,
    /// With this delimiter.
    Text(u8),
    Ply,
    Npz,
    Usd,
}

impl Format {
    pub fn of(path: &Path) -> Result<Self, String> {
        Ok(match lowercase_extension(path).as_str() {
            "jsonl" | "ndjson" | "json" => Self::JsonLines,
            "csv" => Self::Text(b','),
            "tsv" => Self::Text(b'\t'),
            "ply" => Self::Ply,
            "npz" => Self::Npz,
            "usda" | "usd" => Self::Usd,
            _ => {
                return Err(format!(
                    "{} does not end in .jsonl, .csv, .tsv, .ply, .npz or .usda",
                    path.display()
                ));
            }
        })
    }
}

/// If it is dropped before `finish`, no partial file is left.
pub struct Export {
    format: Format,
    target: Target,
}

enum Target {
    One(Box<File>),
    /// One file per state. All are published together, so files from two runs are never mixed.
    Sequence(Sequence),
}

struct File {
    output: AtomicFile,
    /// Whether it is for more than one state.
    has_steps: bool,
    /// Known from the first state on.
    rows: Option<Rows>,
    points: ply::Points,
    archive: Option<npz::Archive>,
    stage: Option<usd::Stage>,
}

impl Export {
    /// It replaces none of the `inputs`.
    pub fn start(
        path: &Path,
        format: Format,
        has_steps: bool,
        inputs: Arc<Vfs>,
    ) -> Result<Self, String> {
        let target = if Sequence::is_pattern(path) {
            Target::Sequence(Sequence::new(path, inputs)?)
        } else {
            inputs.check_output(path)?;
            Target::One(File::new(AtomicFile::new(path)?, format, has_steps)?.into())
        };
        Ok(Self { format, target })
    }

    pub fn add(&mut self, report: &Report<'_>) -> Result<(), String> {
        match &mut self.target {
            Target::One(file) => file.add(report, self.format),
            Target::Sequence(sequence) => sequence.add(|output| {
                let mut file = File::new(output, self.format, false)?;
                file.add(report, self.format)?;
                file.close()
            }),
        }
    }

    /// Returns what to tell the user.
    pub fn finish(self) -> Result<Vec<String>, String> {
        match self.target {
            Target::One(file) => file.close()?.publish().map(|()| Vec::new()),
            Target::Sequence(sequence) => sequence.finish(),
        }
    }
}

impl File {
    fn new(output: AtomicFile, format: Format, has_steps: bool) -> Result<Self, String> {
        let archive = (format == Format::Npz)
            .then(|| npz::Archive::new(output.writer.get_ref()))
            .transpose();
        let stage = (format == Format::Usd)
            .then(|| usd::Stage::new(output.path().parent().unwrap_or(Path::new("."))))
            .transpose();
        Ok(Self {
            stage: stage.map_err(|error| output.failure(error))?,
            archive: archive.map_err(|error| output.failure(error))?,
            output,
            has_steps,
            rows: None,
            points: ply::Points::default(),
        })
    }

    fn add(&mut self, report: &Report<'_>, format: Format) -> Result<(), String> {
        let (is_first, out) = (self.rows.is_none(), &mut self.output.writer);
        let rows = self.rows.get_or_insert_with(|| Rows::new(report));
        let written = match (format, &mut self.archive, &mut self.stage) {
            (_, Some(archive), _) => archive.add(report, self.has_steps),
            (.., Some(stage)) => stage.add(report),
            (Format::Text(delimiter), ..) => text::add(out, delimiter, rows, report, is_first),
            (Format::Ply, ..) => self.points.add(out, rows, report, self.has_steps),
            _ => serde_json::to_writer(&mut *out, report)
                .map_err(Into::into)
                .and_then(|()| writeln!(out)),
        };
        written.map_err(|error| self.output.failure(error))
    }

    fn close(mut self) -> Result<PendingFile, String> {
        let closed = match (self.archive, self.stage) {
            (Some(archive), _) => archive.finish(),
            (_, Some(stage)) => stage.finish(&mut self.output.writer),
            _ => self.points.finish(&mut self.output.writer),
        };
        closed.map_err(|error| self.output.failure(error))?;
        self.output.close()
    }
}
