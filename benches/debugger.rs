//! What the debugger costs when no one is using it: the fault checks, and panels that are closed. Needs Xvfb and xdotool.

#[path = "support/display.rs"]
mod display;
mod support;

use std::process::ExitCode;
use std::time::{Duration, Instant};

use crate::display::Display;
use crate::support::*;
use serde_json::json;

const MILLION: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/million.toml");
const MOST_FOR_CHECKS: f64 = 1.10;
/// The noise between two equal windows.
const MOST_FOR_CLOSED: f64 = 1.05;

fn fault_checks(scene: &str, warmup: u32) -> Result<f64> {
    let mut sides = [
        Plunge::headless(scene, &[])?,
        Plunge::headless(scene, &["--no-fault-checks"])?,
    ];
    let mut ratios = Vec::new();
    for round in 0..200 {
        let step = json!({"cmd": "step", "steps": if round == 0 { warmup } else { 1 }});
        let [with, without] = &mut sides;
        ratios.push(milliseconds(|| with.ask(&step))? / milliseconds(|| without.ask(&step))?);
    }
    Ok(median(ratios))
}

struct Window {
    plunge: Plunge,
    display: Display,
}

impl Window {
    /// Paused, after some keys. They all hide the docks in the end, so that the view has one size.
    fn open(keys: &str) -> Result<Self> {
        let display = Display::open()?;
        let mut window = Self {
            plunge: Plunge::start(&mut display.window("fountain"))?,
            display,
        };
        window.plunge.ask(&json!({"cmd": "step", "steps": 200}))?;
        let typed = keys.split(' ').flat_map(|key| ["sleep", "1", "key", key]);
        window
            .display
            .command("xdotool")
            .args(["search", "--sync", "--name", "Plunge", "windowfocus"])
            .args(typed)
            .status()?;
        window.plunge.ask(&json!({"cmd": "pause"}))?;
        Ok(window)
    }

    /// The milliseconds that a frame takes while it plays. A reply waits for the end of a frame.
    fn frame_time(&mut self) -> Result<f64> {
        let play = json!({"cmd": "play"});
        let (mut last, mut frames, started) = (self.plunge.ask(&play)?, 0, Instant::now());
        while frames < 15 {
            let now = self.plunge.ask(&play)?;
            frames += u32::from(now != last);
            last = now;
        }
        let elapsed = started.elapsed();
        self.plunge.ask(&json!({"cmd": "pause"}))?;
        // Until it idles.
        std::thread::sleep(elapsed + Duration::from_millis(100));
        Ok(elapsed.as_secs_f64() * 1e3 / f64::from(frames))
    }
}

fn closed_panels() -> Result<f64> {
    // One has had every panel in view and then closed; the other has hidden them from the start.
    let mut windows = [
        Window::open("d 3 6 7 8 9 9 8 8 7 7 6 6 5 5 4 3 2 2 1 Tab")?,
        Window::open("Tab")?,
    ];
    let ratios = (0..24)
        .map(|turn| {
            // Each goes first in turn.
            let (first, second) = (
                windows[turn % 2].frame_time()?,
                windows[1 - turn % 2].frame_time()?,
            );
            Ok(if turn % 2 == 0 {
                first / second
            } else {
                second / first
            })
        })
        .collect::<Result<_>>();

    Ok(median(ratios?))
}

fn main() -> Result<ExitCode> {
    let mut holds = true;
    for (name, scene, warmup) in [
        ("a million particles", MILLION, 5),
        ("galaxy", "galaxy", 200),
        ("pile", "pile", 100),
    ] {
        let ratio = fault_checks(scene, warmup)?;
        println!(
            "a step with fault checks over one without, {name:<20} {ratio:.3}  (at most {MOST_FOR_CHECKS})"
        );
        holds &= ratio <= MOST_FOR_CHECKS;
    }
    let ratio = closed_panels()?;
    println!(
        "a frame with panels closed over one that never had them          {ratio:.3}  (at most {MOST_FOR_CLOSED})"
    );
    Ok(if holds && ratio <= MOST_FOR_CLOSED {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}
