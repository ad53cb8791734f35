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

/// A running scene whose first emitter uses `own.wgsl`.
struct Editor {
    scene: Scene,
    emitters: u32,
    plunge: Plunge,
}

/// In milliseconds.
struct Save {
    /// Up to the end of the first step.
    whole: f64,
    /// A step takes this long with or without a save.
    usual_step: f64,
    driver: f64,
}

fn scene_text(emitters: u32, gain: u32) -> String {
    let own = format!("{{ module = 'own.wgsl', gain = {gain} }}");
    scenes::many(emitters).replacen("{ module = 'gravity' }", &own, 1)
}

impl Editor {
    fn open(emitters: u32) -> Result<Self> {
        let scene = Scene::new(&scene_text(emitters, 1))?;
        std::fs::write(scene.0.path().join("own.wgsl"), module(0))?;
        let mut command = Command::new(PLUNGE);
        command
            .arg(scene.path())
            .args(["--stdio", "--headless", "--paused"]);
        let mut plunge = Plunge::start(command.env("MESA_SHADER_CACHE_DISABLE", "true"))?;
        plunge.median_step(3)?;
        Ok(Self {
            scene,
            emitters,
            plunge,
        })
    }

    fn save(&mut self, number: u32, changes_code: bool) -> Result<Save> {
        std::thread::sleep(Duration::from_millis(100));
        let (path, contents) = match changes_code {
            true => (self.scene.0.path().join("own.wgsl"), module(number)),
            false => (self.scene.path(), scene_text(self.emitters, 1 + number)),
        };
        let (plunge, mut event) = (&mut self.plunge, json!({}));
        let reloading = milliseconds(|| {
            std::fs::write(path, contents)?;
            event = plunge.next_event()?;
            Ok(())
        })?;
        let (first_step, usual_step) = (plunge.time_step()?, plunge.median_step(5)?);
        let state = plunge.ask(&json!({"cmd": "state", "attributes": ["mass"]}))?;
        if state["emitters"]["e0"]["particles"]["mass"][0] != f64::from(1 + number) {
            return Err(format!("the save did not take effect: {event}").into());
        }
        // A software driver compiles at the first dispatch.
        let driver =
            event["phases"]["driver"].as_f64().ok_or("no phases")? + first_step - usual_step;
        Ok(Save {
            whole: reloading + first_step,
            usual_step,
            driver,
        })
    }
}

fn modules(what: &str, emitters: u32) -> Result<Row> {
    let mut editor = Editor::open(emitters)?;
    let time = |number| {
        editor
            .save(number, true)
            .map(|save| [save.whole, save.driver])
    };
    let pairs = (1..=SAVES).map(time).collect::<Result<Vec<_>>>()?;
    Ok(Row::of(
        what,
        &pairs,
        |whole, driver| whole - driver,
        Target::AtMost(40.0),
    ))
}

fn literals() -> Result<[Row; 3]> {
    let (mut many, mut one) = (Editor::open(50)?, Editor::open(1)?);
    let time = |number| Ok([many.save(number, false)?, one.save(number, false)?]);
    let saves = (1..=SAVES).map(time).collect::<Result<Vec<_>>>()?;
    let whole = |what, side: usize| {
        let pairs: Vec<_> = saves
            .iter()
            .map(|pair| [pair[side].whole, pair[side].usual_step])
            .collect();
        Row::of(what, &pairs, |whole, _| whole, Target::AtMost(30.0))
    };
    let delay = |pair: &[Save; 2]| pair.each_ref().map(|save| save.whole - save.usual_step);
    let delays: Vec<_> = saves.iter().map(delay).collect();
    Ok([
        whole("saved literal: all, and a usual step", 1),
        whole("saved literal, 50 emitters: all, and a usual step", 0),
        Row::ratio(
            "saved literal, without the usual step: 50 emitters / 1",
            &delays,
            Target::AtMost(2.0),
        ),
    ])
}

pub fn rows() -> Result<Vec<Row>> {
    let mut rows = vec![
        modules("saved module: all - the driver's compile", 1)?,
        modules("saved module, 50 emitters: all - the driver's compile", 50)?,
    ];
    rows.extend(literals()?);
    Ok(rows)
}
