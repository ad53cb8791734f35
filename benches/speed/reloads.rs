//! From a save to the end of the first step that has it, with the driver's cache off.

use std::process::Command;
use std::time::Duration;

use serde_json::json;

use crate::scenes::{self, Scene};
use crate::support::*;
use crate::{Row, Target};

const SAVES: u32 = 15;

fn module(number: u32) -> String {
    format!(
        "var<input> gain: f32; var<emitter> unused: f32;\nfn main() {{ Particle.mass = gain + {number}.0; }}"
    )
}

/// For each save: all of the time, and the driver's share of it.
fn time_saves(emitters: u32, changes_code: bool) -> Result<Vec<[f64; 2]>> {
    let text = |gain: u32| {
        scenes::many(emitters).replacen(
            "{ module = 'gravity' }",
            &format!("{{ module = 'own.wgsl', gain = {gain} }}"),
            1,
        )
    };
    let scene = Scene::new(&text(1))?;
    let own = scene.0.path().join("own.wgsl");
    std::fs::write(&own, module(0))?;
    let mut command = Command::new(PLUNGE);
    let mut plunge = Plunge::start(
        command
            .arg(scene.path())
            .args(["--stdio", "--headless", "--paused"])
            .env("MESA_SHADER_CACHE_DISABLE", "true"),
    )?;
    plunge.median_step(3)?;
    let mut pairs = Vec::new();
    for number in 1..=SAVES {
        std::thread::sleep(Duration::from_millis(100));
        let (path, contents) = if changes_code {
            (&own, module(number))
        } else {
            (&scene.path(), text(1 + number))
        };
        let mut event = json!({});
        let reloading = milliseconds(|| {
            std::fs::write(path, contents)?;
            event = plunge.next_event()?;
            Ok(())
        })?;
        let (first, usual) = (plunge.time_step()?, plunge.median_step(5)?);
        if plunge.ask(&json!({"cmd": "state", "attributes": ["mass"]}))?["emitters"]["e0"]["particles"]
            ["mass"][0]
            != f64::from(1 + number)
        {
            return Err(format!("the save did not take effect: {event}").into());
        }
        // A software driver compiles at the first dispatch.
        let driver = event["phases"]["driver"].as_f64().ok_or("no phases")? + first - usual;
        pairs.push([reloading + first, if changes_code { driver } else { 0.0 }]);
    }
    Ok(pairs)
}

pub fn rows() -> Result<Vec<Row>> {
    let row = |(what, emitters, changes_code, target): (&str, u32, bool, Target)| {
        Ok(Row::of(
            what,
            &time_saves(emitters, changes_code)?,
            |whole, driver| whole - driver,
            target,
        ))
    };
    [
        (
            "saved module: all - the driver's compile",
            1,
            true,
            Target::AtMost(40.0),
        ),
        (
            "saved module, 50 emitters: all - the driver's compile",
            50,
            true,
            Target::AtMost(40.0),
        ),
        ("saved literal", 1, false, Target::AtMost(30.0)),
        (
            "saved literal, 50 emitters",
            50,
            false,
            Target::AtMost(30.0),
        ),
    ]
    .into_iter()
    .map(row)
    .collect()
}
