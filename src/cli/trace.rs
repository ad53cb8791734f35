//! `plunge trace`.

use serde_json::{Map, Value, json};

use super::batch::{Progress, Setup, refuse_fault};
use super::{Failure, print};
use crate::compile::Options;
use crate::sim::{AttributeValue, Selected, Trace};
use crate::source::did_you_mean;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    setup: Setup,
    /// The step to trace, counted from 1.
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    step: u32,
    /// The particle, as in `sparks:12`. In an effect its instance comes first: `hit/sparks:3:12`.
    #[arg(long, value_name = "EMITTER:ID", value_parser = particle)]
    particle: Selected,
    /// Print JSON.
    #[arg(long)]
    json: bool,
}

fn particle(text: &str) -> Result<Selected, String> {
    let parsed = text.rsplit_once(':').and_then(|(emitter, id)| {
        // Only an effect's emitters have a `/` in their names.
        let numbered = emitter
            .rsplit_once(':')
            .and_then(|(emitter, instance)| Some((emitter, instance.parse().ok()?)));
        let (emitter, instance) = match emitter.contains('/') {
            true => numbered.map_or((emitter, Some(0)), |(emitter, instance)| {
                (emitter, Some(instance))
            }),
            false => (emitter, None),
        };
        Some(Selected {
            emitter: emitter.into(),
            instance,
            id: id.parse().ok()?,
        })
    });
    parsed.ok_or_else(|| "expected an emitter's name and an id, as in `sparks:12`".into())
}

pub fn execute(arguments: &Arguments) -> Result<(), Failure> {
    let particle @ Selected {
        emitter,
        instance,
        id,
    } = &arguments.particle;
    let mut session = arguments.setup.open(Options {
        traced: Some(emitter.clone()),
        ..Options::default()
    })?;
    let program = session.require_running()?.simulation.program();
    let index = program.emitter_named(emitter).ok_or_else(|| {
        let hint = did_you_mean(
            emitter,
            program.emitters.iter().map(|emitter| emitter.name.as_str()),
        );
        Failure::Usage(format!("there is no emitter `{emitter}`{hint}"))
    })?;
    Progress::new(arguments.step).advance(&mut session, arguments.step - 1)?;
    refuse_fault(&session)?;
    session.select(Some(arguments.particle.clone()));
    let before = session.require_running()?.simulation.read_selected()?;
    session.step(1)?;
    let (trace, simulation) = (
        session.read_trace()?,
        &session.require_running()?.simulation,
    );
    let after = simulation.read_selected()?;
    if before.is_none() && after.is_none() && trace.entries.is_empty() {
        let spawned = simulation
            .read_status()?
            .counts(simulation.program(), index)
            .spawned;
        let why = if instance.is_some() {
            "its instance is not running, or has no living particle with that id".into()
        } else if u64::from(*id) < spawned {
            "it has died".into()
        } else {
            format!("`{emitter}` has spawned only {spawned}")
        };
        return Err(Failure::Run(format!(
            "there is no particle {particle} in step {}: {why}",
            arguments.step
        )));
    }
    let [before, after] =
        [before, after].map(|readings| readings.map(|readings| object(&readings)));
    if arguments.json {
        let (step, modules) = (arguments.step, trace.to_json());
        let mut report = json!({"step": step, "emitter": emitter, "particle": id, "before": before, "modules": modules, "after": after, "cut_short": trace.is_cut_short});
        instance.inspect(|instance| report["instance"] = (*instance).into());
        print(report)?;
    } else {
        print(format!("{particle} in step {}", arguments.step))?;
        list("before", before, "not yet born")?;
        table(&trace)?;
        list("after", after, "dead")?;
    }
    refuse_fault(&session)
}

fn object(readings: &[AttributeValue]) -> Map<String, Value> {
    readings
        .iter()
        .map(|reading| (reading.name.clone(), reading.to_json()))
        .collect()
}

fn list(
    title: &str,
    attributes: Option<Map<String, Value>>,
    otherwise: &str,
) -> std::io::Result<()> {
    let Some(attributes) = attributes else {
        return print(format!("\n{title}: {otherwise}"));
    };
    print(format!("\n{title}"))?;
    attributes
        .iter()
        .try_for_each(|(name, value)| print(format!("    {name:<20} {value}")))
}

fn table(trace: &Trace) -> std::io::Result<()> {
    for (title, entries) in trace.passes() {
        print(format!("\n{title}"))?;
        for entry in entries {
            print(format!(
                "  {}{}",
                entry.module,
                if entry.changes.is_empty() {
                    ": no change"
                } else {
                    ""
                }
            ))?;
            entry.changes.iter().try_for_each(|[before, after]| {
                print(format!(
                    "    {:<20} {} -> {}",
                    before.name,
                    before.to_json(),
                    after.to_json()
                ))
            })?;
        }
    }
    if trace.is_cut_short {
        print("\nThe rest of the step does not fit the trace.")
    } else {
        Ok(())
    }
}
