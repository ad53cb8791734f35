//! A profile as JSON.

use serde_json::{Map, Value, json};

use super::measure::Measured;
use crate::cli::Failure;
use crate::live::{Profile, Samples, Session};
use crate::program::{Emitter, Program};
use crate::sim::Status;

pub fn report(session: &mut Session, measured: &Measured) -> Result<Value, Failure> {
    let [mut profile, mut renderers] = [usize::MAX; 2].map(Profile::new);
    for (_, timings) in measured
        .steps
        .iter()
        .filter(|(_, timings)| !timings.is_empty())
    {
        profile.add(timings);
        renderers.add_renderers(timings);
    }
    let noise = |samples: &Samples| samples.measurement()?.noise;
    let lights = session.light_counts();
    let (gpu, simulation) = (session.gpu.clone(), &session.require_running()?.simulation);
    let (program, status) = (simulation.program(), simulation.read_status()?);
    let stages = profile.stages.iter().map(|stage| {
        let (gpu_ms, p95_ms, rate) = (stage.samples.median(), stage.samples.percentile(95.0), stage.throughput(program, &status));
        json!({"name": stage.name, "gpu_ms": gpu_ms, "p95_ms": p95_ms, "noise_ms": noise(&stage.samples), "dispatches": stage.dispatches, "particles_per_second": rate})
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
    let mut report = json!({
        "adapter": gpu.name(), "timestamps": gpu.has_timestamps(),
        "step_ms": measured.wall.median(), "step_p95_ms": measured.wall.percentile(95.0),         "step_noise_ms": noise(&measured.wall),
    "cpu_ms": measured.cpu.median(),
        "stages": stages.collect::<Value>(), "emitters": emitters.collect::<Map<_, _>>(), "buffer_bytes": simulation.buffer_bytes(),
    });
    if measured.is_drawn {
        let all = program.whole_emitters().iter().flat_map(|emitter| &emitter.renderers).map(|renderer| {
        let times = renderers.stages.iter().find(|times| times.name == renderer.name);
        json!({"name": renderer.name, "gpu_ms": times.and_then(|times| times.samples.median())})
    });
        report["renderers"] = all.collect();
        if let Some(lights) = lights {
            report["lights"] = json!(lights);
        }
    }
    Ok(report)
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
