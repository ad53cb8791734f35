//! What the debugger costs when no one is using it: the fault checks, and panels that are closed. Needs Xvfb and xdotool.

mod support;

use std::io::{BufRead, BufReader};
use std::process::{Command, ExitCode, Stdio};
use std::time::{Duration, Instant};

use serde_json::json;
use support::*;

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
    server: std::process::Child,
    display: String,
    _settings: tempfile::TempDir,
}

impl Window {
    /// Paused, after some keys. They all hide the docks in the end, so that the view has one size.
    fn open(keys: &str) -> Result<Self> {
        let mut server = Command::new("Xvfb")
            .args("-displayfd 1 -nolisten tcp -screen 0 1280x720x24".split(' '))
            .stdout(Stdio::piped())
            .spawn()?;
        let display = format!(
            ":{}",
            BufReader::new(server.stdout.take().ok_or("no output")?)
                .lines()
                .next()
                .ok_or("no display")??
        );
        let settings = tempfile::tempdir()?;
        let plunge = Plunge::start(
            Command::new(PLUNGE)
                .args(["run", "fountain", "--stdio"])
                .env("DISPLAY", &display)
                .env("XDG_CONFIG_HOME", settings.path()),
        )?;
        let mut window = Self {
            plunge,
            server,
            display,
            _settings: settings,
        };
        window.plunge.ask(&json!({"cmd": "step", "steps": 200}))?;
        let typed = keys.split(' ').flat_map(|key| ["sleep", "1", "key", key]);
        Command::new("xdotool")
            .args(["search", "--sync", "--name", "Plunge", "windowfocus"])
            .args(typed)
            .env("DISPLAY", &window.display)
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

    fn close(mut self) -> Result<()> {
        drop(self.plunge);
        self.server.kill()?;
        Ok(self.server.wait().map(drop)?)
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
    windows.into_iter().try_for_each(Window::close)?;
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
