//! `plunge sim`.

use std::io::{BufWriter, Write};
use std::path::PathBuf;

use super::Failure;
use super::batch::{Progress, Setup, refuse_fault};
use super::expect::Expectations;
use crate::compile::Options;
use crate::export::{Export, Format, attributes_to_read};
use crate::live::say;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    setup: Setup,
    /// How many steps to take.
    #[arg(long, value_name = "N")]
    steps: u32,
    /// Output the state after every Kth step, not only after the last.
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u32).range(1..))]
    every: Option<u32>,
    /// The particle attributes to output. The default is all that are stored.
    #[arg(long, value_delimiter = ',', value_name = "A,B")]
    attributes: Option<Vec<String>>,
    /// Fail unless every particle meets a WGSL condition in each of those states. Can be repeated.
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    expect: Vec<String>,
    /// Write a .jsonl, .csv, .tsv, .ply, .npz or .usda file instead of printing. A name such as
    /// `frame_####.ply` gives a sequence.
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn execute(arguments: &Arguments) -> Result<(), Failure> {
    let output = arguments
        .output
        .as_ref()
        .map(|path| Ok((path, Format::of(path)?)))
        .transpose()
        .map_err(Failure::Usage)?;
    let mut attributes = arguments.attributes.clone();
    let lacks_position = |names: &&mut Vec<String>| names.iter().all(|name| name != "position");
    if let (Some(names), Some((_, Format::Ply))) =
        (attributes.as_mut().filter(lacks_position), output)
    {
        names.insert(0, "position".into());
    }
    let (attributes, expectations) = (attributes.as_deref(), Expectations(&arguments.expect));
    let watched = attributes.unwrap_or_default().iter().cloned().collect();
    let mut session = arguments.setup.open(Options {
        watched,
        probes: expectations.probes(),
        ..Options::default()
    })?;
    session.prepare_report(attributes).map_err(Failure::Usage)?;
    expectations.require_sense(&session.require_running()?.simulation)?;
    let program = session.require_running()?.simulation.program();
    let for_stage =
        matches!(output, Some((_, Format::Usd))).then(|| attributes_to_read(program, attributes));
    let attributes = for_stage.as_deref().or(attributes);
    let inputs = session.inputs()?;
    let mut export = output
        .map(|(path, format)| Export::start(path, format, arguments.every.is_some(), inputs))
        .transpose()?;
    let (progress, mut out) = (
        Progress::new(arguments.steps),
        BufWriter::new(std::io::stdout().lock()),
    );
    let mut left = arguments.steps;
    loop {
        let steps = arguments.every.unwrap_or(left).min(left);
        progress.advance(&mut session, steps)?;
        left -= steps;
        let is_sampled = arguments
            .every
            .is_none_or(|every| steps == every || every > arguments.steps);
        let simulation = &session.require_running()?.simulation;
        // A failure takes priority over a closed pipe.
        let mut printed = Ok(());
        if is_sampled || simulation.fault.is_some() {
            let report = simulation.report(attributes)?;
            match export.as_mut().filter(|_| simulation.fault.is_none()) {
                Some(export) => export.add(&report)?,
                None => {
                    printed = progress.aside(|| {
                        serde_json::to_writer(&mut out, &report)?;
                        writeln!(out).and_then(|()| out.flush())
                    })
                }
            }
            if simulation.fault.is_none() {
                expectations.check(simulation)?;
            }
        }
        refuse_fault(&session)?;
        printed?;
        if left == 0 {
            let messages = export.map(Export::finish).transpose()?;
            messages.iter().flatten().for_each(|message| say(message));
            return Ok(());
        }
    }
}
