//! The window's frames while a save compiles and swaps. Needs Xvfb.

use std::time::{Duration, Instant};

use serde_json::json;

use crate::display::Display;
use crate::scenes::Scene;
use crate::support::*;
use crate::{Row, Target};

const FOUNTAIN: &str = include_str!("../../scenes/fountain.toml");
const SAVES: u32 = 7;
/// A save has long taken effect after this.
const WATCHED: Duration = Duration::from_secs(4);

/// The scene with one more module, which stores a number in an attribute.
fn marked(attribute: &str, number: u32) -> String {
    let last = "{ module = \"solve_forces\" },";
    FOUNTAIN.replace(last, &format!("{last} {{ wgsl = 'var<particle> {attribute}: f32; Particle.{attribute} = {number};' }},"))
}

/// A reply waits for the end of a frame, and has the step that the frame got to.
fn frame_times(plunge: &mut Plunge) -> Result<Vec<f64>> {
    let (play, started, mut times) = (json!({"cmd": "play"}), Instant::now(), Vec::new());
    let mut last = plunge.ask(&play)?;
    while started.elapsed() < WATCHED {
        times.push(milliseconds(|| {
            while std::mem::replace(&mut last, plunge.ask(&play)?) == last {}
            Ok(())
        })?);
    }
    Ok(times)
}

pub fn rows() -> Result<Vec<Row>> {
    let row = |(what, is_new_layout, is_cached): (&str, bool, bool)| {
        let (display, scene) = (Display::open()?, Scene::new(&marked("mark", 0))?);
        let mut plunge = Plunge::start(
            display
                .window(scene.path())
                .env("MESA_SHADER_CACHE_DISABLE", (!is_cached).to_string()),
        )?;
        plunge.ask(&json!({"cmd": "step", "steps": 200}))?;
        frame_times(&mut plunge)?;
        let mut save = |number: u32| {
            let attribute = if is_new_layout {
                format!("mark{number}")
            } else {
                "mark".into()
            };
            std::fs::write(scene.path(), marked(&attribute, number))?;
            let times = frame_times(&mut plunge)?;
            let state = plunge.ask(&json!({"cmd": "state", "attributes": [attribute]}))?;
            if state["emitters"]["sparks"]["particles"][&attribute][0] != f64::from(number) {
                return Err("the save did not take effect".into());
            }
            Ok([times.iter().copied().fold(0.0, f64::max), median(times)])
        };
        // Lavapipe compiles on the queue that draws the frames. With its cache filled, more of a hitch is Plunge's own.
        if is_cached {
            (1..=SAVES).try_for_each(|number| save(number).map(drop))?;
        }
        let pairs = (1..=SAVES).map(save).collect::<Result<Vec<_>>>()?;
        Ok(Row::ratio(
            &format!("frames during a save of {what}: longest / median"),
            &pairs,
            Target::AtMost(2.0),
        ))
    };
    [
        ("new code", false, false),
        ("a new layout", true, false),
        ("a new layout, driver cache warm", true, true),
    ]
    .into_iter()
    .map(row)
    .collect()
}
