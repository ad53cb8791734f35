//! A profile's report as text.

use serde_json::Value;

use crate::cli::print;
use crate::render::brief;

pub fn table(report: &Value) -> std::io::Result<()> {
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
        print(
            format!(
                "{name:width$}{}",
                cells.map(|cell| format!("{cell:>13}")).concat()
            )
            .trim_end(),
        )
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
    for (index, renderer) in rows("renderers").enumerate() {
        if index == 0 {
            print("")?;
            row("renderer", ["GPU ms", "overdraw", "", ""].map(String::from))?;
        }
        row(
            &text(&renderer["name"]),
            [
                number(&renderer["gpu_ms"]),
                number(&renderer["overdraw"]),
                String::new(),
                String::new(),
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
