//! CSV and TSV: a row for each particle in each state.

use std::fmt::Write as _;
use std::io::{Result, Write};

use super::rows::Rows;
use crate::module::Scalar;
use crate::sim::Report;

/// A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
fn as_text(name: &str) -> String {
    let is_formula =
        name.trim_start().starts_with(['=', '+', '-', '@']) || name.starts_with(['\t', '\r']);
    format!("{}{name}", if is_formula { "'" } else { "" })
}

pub fn add(
    out: impl Write,
    delimiter: u8,
    rows: &Rows,
    report: &Report<'_>,
    is_first: bool,
) -> Result<()> {
    let mut out = csv::WriterBuilder::new()
        .delimiter(delimiter)
        .from_writer(out);
    if is_first {
        let own = ["step", "time", "emitter"].map(String::from);
        let apart = |(name, _): &(String, _)| {
            if own.contains(name) {
                format!("{name}_")
            } else {
                name.clone()
            }
        };
        out.write_record(own.iter().cloned().chain(rows.columns.iter().map(apart)))?;
    }
    let (simulation, mut cell) = (report.simulation, String::new());
    let [step, time] = [simulation.step.to_string(), simulation.time().to_string()];
    let names: Vec<String> = simulation
        .program()
        .emitters
        .iter()
        .map(|emitter| as_text(&emitter.name))
        .collect();
    rows.for_each(report, |emitter, words| {
        [&step, &time, &names[emitter.index()]]
            .iter()
            .try_for_each(|field| out.write_field(field))?;
        for (word, (_, scalar)) in words.iter().zip(&rows.columns) {
            cell.clear();
            _ = match (word, scalar) {
                (None, _) => Ok(()),
                (Some(word), Scalar::F32) => write!(cell, "{:?}", f32::from_bits(*word)),
                (Some(word), _) => write!(cell, "{}", scalar.number(*word)),
            };
            out.write_field(&cell)?;
        }
        Ok(out.write_record(None::<&[u8]>)?)
    })?;
    out.flush()
}
