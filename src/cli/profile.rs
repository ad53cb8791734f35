//! `plunge profile`.

use std::time::Instant;

use serde_json::json;

use super::batch::{Progress, Setup, refuse_fault};
use super::{Failure, print};
use crate::draw;
use crate::live::Session;
use crate::sim::{Timers, Timing};

const DRAW_SIZE: [u32; 2] = [1280, 720];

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
    /// Print JSON instead of a table.
    #[arg(long)]
    json: bool,
}

#[derive(serde::Serialize)]
struct Stage {
    name: String,
    gpu_ms: Option<f64>,
    dispatches: u32,
}

pub fn execute(arguments: &Arguments) -> Result<(), Failure> {
    let mut session = arguments.setup.open([])?;
    Progress::new(arguments.warmup).advance(&mut session, arguments.warmup)?;
    let (wall_times, timings) = measure(&mut session, arguments)?;
    refuse_fault(&session)?;
    let (adapter, step_ms, stages) = (session.gpu.name(), median(wall_times), stages(&timings));
    let simulation = &session.require_running()?.simulation;
    let (program, status) = (simulation.program(), simulation.read_status()?);
    let emitters = program.emitters.iter().enumerate().map(|(index, emitter)| (emitter, status.counts(program, index)));
    if arguments.json {
        let emitters = emitters.map(|(emitter, counts)| {
            let mut entry = json!(counts);
            entry["capacity"] = emitter.layout.capacity.into();
            entry["bytes_per_particle"] = emitter.layout.bytes_per_particle().into();
            (emitter.name.clone(), entry)
        });
        let emitters: serde_json::Map<_, _> = emitters.collect();
        return Ok(print(json!({"adapter": adapter, "step_ms": step_ms, "stages": stages, "emitters": emitters}))?);
    }
    let width = stages.iter().map(|stage| stage.name.chars().count()).max().unwrap_or(0).max(8);
    print(format!(
        "{adapter}\nmedian step: {:.3} ms of wall time\n\n{:width$} {:>11} {:>10}",
        step_ms.unwrap_or(0.0),
        "stage",
        "GPU ms",
        "dispatches"
    ))?;
    for Stage { name, gpu_ms, dispatches } in &stages {
        print(format!(
            "{name:width$} {:>11} {dispatches:>10}",
            gpu_ms.map_or("unavailable".into(), |ms| format!("{ms:.3}"))
        ))?;
    }
    print(format!("\n{:width$} {:>11} {:>10} {:>10} {:>10}", "emitter", "alive", "spawned", "dropped", "bytes each"))?;
    for (emitter, counts) in emitters {
        let bytes = emitter.layout.bytes_per_particle();
        print(format!(
            "{:width$} {:>11} {:>10} {:>10} {bytes:>10}",
            emitter.name, counts.alive, counts.spawned, counts.dropped
        ))?;
    }
    Ok(())
}

/// Timestamps split a step into many passes, which costs time. So every other step has none, and gives the wall time.
fn measure(session: &mut Session, arguments: &Arguments) -> Result<(Vec<f64>, Vec<Timing>), Failure> {
    let gpu = session.gpu.clone();
    let target =
        arguments.draw.then(|| draw::color_texture(&gpu, DRAW_SIZE, draw::FORMAT).create_view(&Default::default()));
    let (mut timers, mut wall_times, mut timings) = (Timers::new(&gpu), Vec::new(), Vec::new());
    for index in 0..arguments.steps {
        let camera = target.as_ref().map(|_| session.framing(DRAW_SIZE)).transpose()?;
        let (is_timed, started) = ((arguments.steps - index) % 2 == 1, Instant::now());
        session.submit_step(is_timed.then_some(&mut timers));
        if let Some((camera, target)) = camera.zip(target.as_ref()) {
            session.require_running()?.painter.draw(&camera, target, is_timed.then_some(&mut timers));
        }
        gpu.wait();
        wall_times.extend((!is_timed || arguments.steps <= 2).then(|| started.elapsed().as_secs_f64() * 1e3));
        timings.extend(timers.wait());
        session.require_running()?.simulation.settle()?;
    }
    Ok((wall_times, timings))
}

fn stages(timings: &[Timing]) -> Vec<Stage> {
    let mut stages: Vec<Stage> = Vec::new();
    for Timing { name, .. } in timings {
        if stages.iter().all(|stage| stage.name != *name) {
            let runs = timings.iter().filter(|timing| timing.name == *name);
            let dispatches = runs.clone().next_back().map_or(0, |last| last.dispatches);
            stages.push(Stage {
                name: name.clone(),
                gpu_ms: median(runs.filter_map(|run| run.milliseconds).collect()),
                dispatches,
            });
        }
    }
    stages
}

fn median(mut samples: Vec<f64>) -> Option<f64> {
    samples.sort_by(f64::total_cmp);
    Some(samples.get(samples.len() / 2)?.midpoint(samples[(samples.len() - 1) / 2]))
}
