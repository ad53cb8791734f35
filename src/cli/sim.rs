//! `plunge sim`.

use std::io::{BufWriter, Write};

use super::Failure;
use super::batch::{Progress, Setup, refuse_fault};
use crate::compile::Edits;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    setup: Setup,
    /// How many steps to take.
    #[arg(long, value_name = "N")]
    steps: u32,
    /// Print a line after every Kth step, not only after the last.
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u32).range(1..))]
    every: Option<u32>,
    /// The particle attributes to print, instead of all that are stored.
    #[arg(long, value_delimiter = ',', value_name = "A,B")]
    attributes: Option<Vec<String>>,
}

pub fn execute(arguments: &Arguments) -> Result<(), Failure> {
    let attributes = arguments.attributes.as_deref();
    let mut session = arguments
        .setup
        .open(Edits { watched: attributes.unwrap_or_default().iter().cloned().collect(), ..Edits::default() })?;
    session.prepare_report(attributes).map_err(Failure::Usage)?;
    let (progress, mut out) = (Progress::new(arguments.steps), BufWriter::new(std::io::stdout().lock()));
    let mut left = arguments.steps;
    loop {
        let steps = arguments.every.unwrap_or(left).min(left);
        progress.advance(&mut session, steps)?;
        left -= steps;
        let is_sampled = arguments.every.is_none_or(|every| steps == every || every > arguments.steps);
        if is_sampled || session.fault().is_some() {
            let report = session.require_running()?.simulation.report(attributes)?;
            progress.aside(|| {
                serde_json::to_writer(&mut out, &report)?;
                writeln!(out).and_then(|()| out.flush())
            })?;
        }
        refuse_fault(&session)?;
        if left == 0 {
            return Ok(());
        }
    }
}
