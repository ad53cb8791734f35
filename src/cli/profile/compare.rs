//! Sets two reports side by side, stage by stage.

use std::path::Path;

use serde_json::{Value, json};

use crate::cli::{Failure, print};
use crate::live::Measurement;
use crate::source::{Vfs, decode};

pub fn read(path: &Path) -> Result<Value, Failure> {
    let not_a_report = |why: String| {
        Failure::Run(format!(
            "{} is not a report of `plunge profile --json`: {why}",
            path.display()
        ))
    };
    let text = decode(&Vfs::on_disk().bytes(path)?).map_err(not_a_report)?;
    let report: Value =
        serde_json::from_str(&text).map_err(|error| not_a_report(error.to_string()))?;
    match report["stages"]
        .as_array()
        .is_some_and(|stages| stages.iter().all(|stage| stage["name"].is_string()))
    {
        true => Ok(report),
        false => Err(not_a_report("it has no list of `stages` with names".into())),
    }
}

/// `keys` name the median, its noise and the 95th percentile. The last stands in for the noise in a
/// report that has none.
fn measurement(entry: &Value, [median, noise, p95]: [&str; 3]) -> Option<Measurement> {
    let median = entry[median].as_f64()?;
    Some(Measurement {
        median,
        noise: entry
            .get(noise)
            .map_or_else(|| Some(entry[p95].as_f64()? - median), Value::as_f64),
    })
}

fn row(name: &Value, entries: [Option<&Value>; 2], keys: [&str; 3]) -> Value {
    let [now, before] = entries.map(|entry| measurement(entry?, keys));
    let verdict = match (entries, now.zip(before)) {
        ([_, None], _) => json!("added"),
        ([None, _], _) => json!("removed"),
        (_, both) => json!(both.map(|(now, before)| now.verdict(before))),
    };
    let [ms, before_ms] = [now, before].map(|side| side.map(|side| side.median));
    json!({"name": name, "ms": ms, "before_ms": before_ms, "change": now.zip(before).filter(|(_, before)| before.median > 0.0).map(|(now, before)| now.change_from(before)), "verdict": verdict})
}

pub fn comparison(now: &Value, before: &Value, path: &Path) -> Value {
    fn stages(report: &Value) -> impl Iterator<Item = &Value> {
        report["stages"].as_array().into_iter().flatten()
    }

    let find = |report, name: &Value| stages(report).find(|stage| stage["name"] == *name);
    let removed = stages(before).filter(|stage| find(now, &stage["name"]).is_none());
    let rows = stages(now).chain(removed).map(|stage| {
        row(
            &stage["name"],
            [now, before].map(|report| find(report, &stage["name"])),
            ["gpu_ms", "noise_ms", "p95_ms"],
        )
    });
    let mut step = row(
        &"whole step".into(),
        [Some(now), Some(before)],
        ["step_ms", "step_noise_ms", "step_p95_ms"],
    );
    let is_drawn = |report| find(report, &"draw/background".into()).is_some();
    if is_drawn(now) != is_drawn(before) {
        (step["change"], step["verdict"]) = (Value::Null, "only_one_drawn".into());
    }
    json!({
        "with": path.display().to_string(),
        "adapter": before["adapter"],
        "step": step,
        "stages": rows.collect::<Value>(),
    })
}

pub fn table(report: &Value, scene: &Path) -> std::io::Result<()> {
    let (comparison, text) = (&report["comparison"], |value: &Value| {
        value.as_str().unwrap_or("").to_owned()
    });
    print(format!(
        "{}\nbefore: {}\nnow:    {}",
        text(&report["adapter"]),
        text(&comparison["with"]),
        scene.display()
    ))?;
    if comparison["adapter"].is_string() && comparison["adapter"] != report["adapter"] {
        print(format!(
            "The report was measured on another adapter: {}",
            text(&comparison["adapter"])
        ))?;
    }
    let rows = || {
        comparison["stages"]
            .as_array()
            .into_iter()
            .flatten()
            .chain([&comparison["step"]])
    };
    let width = rows()
        .map(|row| text(&row["name"]).chars().count())
        .max()
        .unwrap_or(0);
    print(format!(
        "\n{:width$}{:>13}{:>13}{:>9}",
        "stage", "before, ms", "now, ms", "change"
    ))?;
    rows().try_for_each(|row| {
        let [before, now] = ["before_ms", "ms"].map(|key| {
            row[key]
                .as_f64()
                .map_or("-".into(), |time| format!("{time:.3}"))
        });
        let change = row["change"]
            .as_f64()
            .map_or("-".into(), |change| format!("{:+.0}%", 100.0 * change));
        let verdict = match row["verdict"].as_str() {
            Some("within_noise") => "within the noise",
            Some("too_few_samples") => "too few steps to tell",
            Some("only_one_drawn") => "only one side has --draw",
            other => other.unwrap_or("not timed"),
        };
        print(format!(
            "{:width$}{before:>13}{now:>13} {change:>8}  {verdict}",
            text(&row["name"])
        ))
    })
}
