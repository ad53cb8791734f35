//! `plunge profile`.

mod compare;
mod measure;
mod perfetto;
mod report;
mod table;

use std::path::PathBuf;

use serde_json::json;

use self::measure::{DRAW_SIZE, Run};
use self::perfetto::perfetto;
use self::report::report;
use super::batch::{Setup, refuse_fault};
use super::{Failure, print};
use crate::compile;
use crate::live::METHOD;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    setup: Setup,
    /// How many steps to measure.
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    steps: u32,
    /// How many steps to take before measuring.
    #[arg(long, value_name = "M", default_value_t = 0)]
    warmup: u32,
    /// Draw each step too, at 1280x720.
    #[arg(long)]
    draw: bool,
    /// Also estimate each module's share of its stage.
    #[arg(long)]
    modules: bool,
    /// Set the times beside those of another scene, or of a `.json` report that `--json` printed.
    #[arg(long, value_name = "SCENE_OR_REPORT")]
    compare: Option<PathBuf>,
    /// Print JSON instead of a table.
    #[arg(long)]
    json: bool,
    /// Write each pass as a Perfetto trace. Without a file name, print it instead of the table.
    #[arg(long, value_name = "FILE")]
    trace: Option<Option<PathBuf>>,
}

pub fn execute(arguments: &Arguments) -> Result<(), Failure> {
    let is_report = |path: &&PathBuf| {
        path.extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
    };
    let saved = arguments
        .compare
        .as_ref()
        .filter(is_report)
        .map(|path| compare::read(path))
        .transpose()?;
    if let Some((compared, Some(trace))) = arguments.compare.as_ref().zip(arguments.trace.as_ref())
        && same_file::is_same_file(compared, trace).unwrap_or(false)
    {
        return Err(format!(
            "cannot write {}: --compare reads that file; choose another name",
            trace.display()
        )
        .into());
    }
    let other = arguments
        .compare
        .clone()
        .filter(|_| saved.is_none())
        .map(|scene| arguments.setup.of_other(scene));
    let setups = [&arguments.setup].into_iter().chain(&other);
    let mut runs = setups
        .map(|setup| Run::start(setup, arguments))
        .collect::<Result<Vec<_>, _>>()?;
    // In turns, so that both meet the same load and the same clock speed.
    for left in (1..=arguments.steps).rev() {
        runs.iter_mut()
            .try_for_each(|run| run.step(left, arguments.steps))?;
    }
    runs.iter().try_for_each(|run| refuse_fault(&run.session))?;
    let mut reports = runs
        .iter_mut()
        .map(|run| report(&mut run.session, &run.measured))
        .collect::<Result<Vec<_>, _>>()?;
    let (
        mut report,
        Run {
            session, measured, ..
        },
    ) = (reports.remove(0), &mut runs[0]);
    if arguments.modules {
        let estimate = session.estimate()?;
        report["modules"] = json!(compile::with_deep_stack(|| estimate.run())??);
        report["modules_method"] = METHOD.into();
    }
    for renderer in report
        .get_mut("renderers")
        .and_then(|list| list.as_array_mut())
        .into_iter()
        .flatten()
    {
        renderer["overdraw"] = session
            .overdraw_of(renderer["name"].as_str().unwrap_or(""), DRAW_SIZE)?
            .into();
    }
    if let Some((path, before)) = arguments.compare.as_ref().zip(saved.or(reports.pop())) {
        report["comparison"] = compare::comparison(&report, &before, path);
    }
    match &arguments.trace {
        Some(None) => return Ok(print(perfetto(measured))?),
        Some(Some(path)) => std::fs::write(path, perfetto(measured).to_string())
            .map_err(|error| format!("cannot write {}: {error}", path.display()))?,
        None => {}
    }
    Ok(match report.get("comparison") {
        _ if arguments.json => print(&report),
        Some(_) if !arguments.modules => compare::table(&report, &arguments.setup.scene),
        Some(_) => {
            table::table(&report).and_then(|()| compare::table(&report, &arguments.setup.scene))
        }
        None => table::table(&report),
    }?)
}
