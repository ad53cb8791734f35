//! `plunge profile`.

use std::path::PathBuf;
use std::time::Instant;

use serde_json::{Map, Value, json};

use super::batch::{Progress, Setup, refuse_fault};
use super::{Failure, print};
use crate::compile::{self, Options};
use crate::gpu::{PassTiming, Timers};
use crate::live::{METHOD, Profile, Running, Samples, Session};
use crate::program::{Emitter, Program};
use crate::render::{self, brief};
use crate::sim::Status;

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
    /// Also estimate each module's share of its stage.
    #[arg(long)]
    modules: bool,
    /// Print JSON instead of a table.
    #[arg(long)]
    json: bool,
    /// Write each pass as a Perfetto trace. Without a file name, print it instead of the table.
    #[arg(long, value_name = "FILE")]
    trace: Option<Option<PathBuf>>,
}

#[derive(Default)]
struct Measured {
    wall: Samples,
    /// The CPU time of a step, before the wait for the GPU.
    cpu: Samples,
    /// Each step's start and end on the CPU's clock, and its timings if it had any.
    steps: Vec<([f64; 2], Vec<PassTiming>)>,
}

pub fn execute(arguments: &Arguments) -> Result<(), Failure> {
    let mut session = arguments.setup.open(Options::default())?;
    if let Some(Some(path)) = &arguments.trace {
        session.inputs()?.check_output(path)?;
    }
    Progress::new(arguments.warmup).advance(&mut session, arguments.warmup)?;
    let measured = measure(&mut session, arguments)?;
    refuse_fault(&session)?;
    let mut report = report(&mut session, &measured)?;
    if arguments.modules {
        let estimate = session.estimate()?;
        report["modules"] = json!(compile::with_deep_stack(|| estimate.run())??);
        report["modules_method"] = METHOD.into();
    }
    match &arguments.trace {
        Some(None) => return Ok(print(perfetto(&measured))?),
        Some(Some(path)) => std::fs::write(path, perfetto(&measured).to_string())
            .map_err(|error| format!("cannot write {}: {error}", path.display()))?,
        None => {}
    }
    Ok(if arguments.json {
        print(report)
    } else {
        table(&report)
    }?)
}

/// Timestamps split a step into many passes, which adds overhead. So every other step runs without
/// them, to measure the wall time.
fn measure(session: &mut Session, arguments: &Arguments) -> Result<Measured, Failure> {
    let gpu = session.gpu.clone();
    let target = arguments.draw.then(|| {
        render::color_texture(&gpu, DRAW_SIZE, render::FORMAT).create_view(&Default::default())
    });
    let (mut timers, mut measured, clock) =
        (Timers::new(&gpu), Measured::default(), Instant::now());
    let now = || clock.elapsed().as_secs_f64() * 1e3;
    for index in 0..arguments.steps {
        let camera = target
            .as_ref()
            .map(|_| session.framing(DRAW_SIZE))
            .transpose()?;
        let (is_timed, started) = ((arguments.steps - index) % 2 == 1, now());
        session.submit_step(is_timed.then_some(&mut timers));
        if let Some((camera, target)) = camera.zip(target.as_ref()) {
            let Running {
                scene_renderer,
                simulation,
                ..
            } = session.require_running()?;
            scene_renderer.draw(
                simulation,
                &camera,
                target,
                1.0,
                is_timed.then_some(&mut timers),
            );
        }
        let submitted = now();
        gpu.wait();
        if !is_timed || arguments.steps <= 2 {
            measured.wall.0.push_back(now() - started);
            measured.cpu.0.push_back(submitted - started);
        }
        measured.steps.push(([started, now()], timers.wait()));
        session.require_running()?.simulation.sync()?;
    }
    Ok(measured)
}

fn report(session: &mut Session, measured: &Measured) -> Result<Value, Failure> {
    let mut profile = Profile::new(usize::MAX);
    measured
        .steps
        .iter()
        .filter(|(_, timings)| !timings.is_empty())
        .for_each(|(_, timings)| profile.add(timings));
    let (gpu, simulation) = (session.gpu.clone(), &session.require_running()?.simulation);
    let (program, status) = (simulation.program(), simulation.read_status()?);
    let stages = profile.stages.iter().map(|stage| {
        let (gpu_ms, p95_ms, rate) = (stage.samples.median(), stage.samples.percentile(95.0), stage.throughput(program, &status));
        json!({"name": stage.name, "gpu_ms": gpu_ms, "p95_ms": p95_ms, "dispatches": stage.dispatches, "particles_per_second": rate})
    });
    let emitters = program
        .whole_emitters()
        .iter_enumerated()
        .map(|(index, emitter)| {
            (
                emitter.name.clone(),
                describe(
                    program,
                    emitter,
                    json!(status.whole_counts(program, index)),
                    &status,
                ),
            )
        });
    Ok(json!({
        "adapter": gpu.name(), "timestamps": gpu.has_timestamps(),
        "step_ms": measured.wall.median(), "step_p95_ms": measured.wall.percentile(95.0), "cpu_ms": measured.cpu.median(),
        "stages": stages.collect::<Value>(), "emitters": emitters.collect::<Map<_, _>>(), "buffer_bytes": simulation.buffer_bytes(),
    }))
}

fn describe(program: &Program, emitter: &Emitter, mut entry: Value, status: &Status) -> Value {
    entry["capacity"] = emitter.layout.living_slots().into();
    entry["bytes_per_particle"] = emitter.layout.bytes_per_particle().into();
    entry["memory"] = emitter.memory().collect();
    entry["events"] = status.counters(program, emitter, &emitter.events).collect();
    entry["events_dropped"] = status
        .counters(program, emitter, &emitter.handlers)
        .collect();
    entry
}

fn table(report: &Value) -> std::io::Result<()> {
    let number = |value: &Value| {
        value
            .as_f64()
            .map_or("-".into(), |number| format!("{number:.3}"))
    };
    let text = |value: &Value| value.as_str().unwrap_or("").to_owned();
    let rows = |key: &str| report[key].as_array().into_iter().flatten();
    let [step, p95, cpu] = ["step_ms", "step_p95_ms", "cpu_ms"].map(|key| number(&report[key]));
    print(format!(
        "{}\nmedian step: {step} ms of wall time, {cpu} ms of it on the CPU; 95th percentile {p95} ms",
        text(&report["adapter"])
    ))?;
    if report["timestamps"] == false {
        print(
            "This adapter has no timestamps, so GPU times are unavailable and there is only the wall time.",
        )?;
    }
    let width = rows("stages")
        .map(|stage| text(&stage["name"]).chars().count())
        .max()
        .unwrap_or(0)
        .max(8);
    let row = |name: &str, cells: [String; 4]| {
        print(format!(
            "{name:width$}{}",
            cells.map(|cell| format!("{cell:>13}")).concat()
        ))
    };
    print("")?;
    row(
        "stage",
        ["GPU ms", "95th", "dispatches", "particles/s"].map(String::from),
    )?;
    for stage in rows("stages") {
        let rate = stage["particles_per_second"]
            .as_f64()
            .map_or("-".into(), |rate| format!("{}M", brief(rate as f32 / 1e6)));
        row(
            &text(&stage["name"]),
            [
                number(&stage["gpu_ms"]),
                number(&stage["p95_ms"]),
                stage["dispatches"].to_string(),
                rate,
            ],
        )?;
    }
    print("")?;
    row(
        "emitter",
        ["alive", "spawned", "dropped", "bytes each"].map(String::from),
    )?;
    for (name, emitter) in report["emitters"].as_object().into_iter().flatten() {
        row(
            name,
            ["alive", "spawned", "dropped", "bytes_per_particle"]
                .map(|key| emitter[key].to_string()),
        )?;
        for (key, title) in [
            ("events", "events"),
            ("events_dropped", "events over a limit"),
            ("memory", "bytes"),
        ] {
            let entries = emitter[key]
                .as_object()
                .into_iter()
                .flatten()
                .filter(|(_, count)| **count != 0);
            let entries: Vec<String> = entries
                .map(|(name, count)| format!("{name} {count}"))
                .collect();
            entries.first().map_or(Ok(()), |_| {
                print(format!("  {title}: {}", entries.join(", ")))
            })?;
        }
    }
    report
        .get("modules_method")
        .map_or(Ok(()), |method| print(format!("\n{}", text(method))))?;
    rows("modules").try_for_each(|module| {
        let share = 100.0 * module["share"].as_f64().unwrap_or(0.0);
        print(format!(
            "{:width$}  {:<22}{:>9} ms{share:>6.0}%",
            text(&module["stage"]),
            text(&module["module"]),
            number(&module["gpu_ms"])
        ))
    })
}

/// Uses the Trace Event Format. To align the GPU and CPU clocks, a step's last pass ends when the
/// CPU saw the step end.
fn perfetto(measured: &Measured) -> Value {
    let thread = |tid: u32, name: &str| json!({"ph": "M", "name": "thread_name", "pid": 1, "tid": tid, "args": {"name": name}});
    let slice = |tid: u32, name: &str, [start, end]: [f64; 2]| json!({"ph": "X", "name": name, "pid": 1, "tid": tid, "ts": start * 1e3, "dur": (end - start) * 1e3});
    let mut events = vec![thread(1, "wall time"), thread(2, "GPU")];
    for (wall, timings) in &measured.steps {
        events.push(slice(1, "step", *wall));
        let shift = wall[1]
            - timings
                .iter()
                .flat_map(|timing| &timing.spans)
                .map(|span| span[1])
                .fold(0.0, f64::max);
        for PassTiming { name, spans, .. } in timings {
            events.extend(
                spans
                    .iter()
                    .map(|span| slice(2, name, span.map(|time| (time + shift).max(0.0)))),
            );
        }
    }
    json!({"traceEvents": events, "displayTimeUnit": "ms"})
}
