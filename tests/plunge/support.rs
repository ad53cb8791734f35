//! A project in a temporary folder, and ways to run it.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");
/// Only a hang should reach it.
pub const PATIENCE: Duration = Duration::from_secs(120);

pub struct Project {
    folder: tempfile::TempDir,
    pub environment: Vec<(&'static str, PathBuf)>,
}

impl Project {
    pub fn new(scene: &str) -> Self {
        Self {
            folder: tempfile::tempdir().unwrap(),
            environment: Vec::new(),
        }
        .with("project/scene.toml", scene)
    }

    fn with(self, path: &str, text: &str) -> Self {
        self.write(&format!("../{path}"), text);
        self
    }

    pub fn module(self, name: &str, code: &str) -> Self {
        self.with(&format!("project/modules/{name}.wgsl"), code)
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        match relative.strip_prefix("../") {
            Some(outside) => self.folder.path().join(outside),
            None => self.folder.path().join("project").join(relative),
        }
    }

    pub fn write(&self, relative: &str, text: &str) {
        std::fs::create_dir_all(self.path(relative).parent().unwrap()).unwrap();
        std::fs::write(self.path(relative), text).unwrap();
    }

    pub fn edit(&self, relative: &str, from: &str, to: &str) {
        let text = std::fs::read_to_string(self.path(relative)).unwrap();
        assert!(text.contains(from), "{relative} has no {from}");
        self.write(relative, &text.replace(from, to));
    }

    /// `arguments` is split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_plunge"));
        command
            .args(arguments.split_whitespace())
            .current_dir(self.path(""))
            .env("XDG_CONFIG_HOME", self.path("../config"))
            .envs(self.environment.clone())
            .env_remove("DISPLAY")
            .env_remove("WAYLAND_DISPLAY");
        command
    }

    pub fn run(&self, arguments: &str) -> Output {
        self.command(arguments).output().unwrap()
    }

    /// The JSON lines of a command that must succeed.
    pub fn lines(&self, arguments: &str) -> Vec<Value> {
        let output = self.run(arguments);
        assert!(output.status.success(), "{}", stderr(&output));
        json_lines(&output)
    }

    pub fn sim(&self, steps: u32) -> Value {
        self.lines(&format!("sim scene.toml --steps {steps}"))
            .remove(0)
    }

    /// The state after the steps, which must be the same on 1 and 8 of the driver's threads.
    pub fn repeatable(&self, steps: u32) -> Value {
        let run = |threads| {
            self.command(&format!("sim scene.toml --steps {steps}"))
                .env("LP_NUM_THREADS", threads)
                .output()
                .unwrap()
        };
        let (one, eight) = (run("1"), run("8"));
        assert!(
            one.status.success() && one.stdout == eight.stdout,
            "{}",
            stderr(&one)
        );
        json_lines(&one).remove(0)
    }

    /// The scene has one diagnostic, at the place and with the words.
    #[track_caller]
    pub fn assert_refused(&self, place: &str, words: &str) {
        let found = self.check("scene.toml");
        assert!(
            found.len() == 1 && found[0].starts_with(place) && found[0].contains(words),
            "{found:?}"
        );
    }

    pub fn every_step(&self, steps: u32) -> Vec<Value> {
        self.lines(&format!("sim scene.toml --steps {steps} --every 1"))
    }

    /// Each diagnostic as `file:line:column severity: message`.
    pub fn check(&self, paths: &str) -> Vec<String> {
        let output = self.run(&format!("check {paths} --json"));
        let found = json_lines(&output).remove(0)["diagnostics"]
            .as_array()
            .unwrap()
            .clone();
        assert_eq!(
            output.status.code(),
            Some(found.iter().any(|d| d["severity"] == "error").into())
        );
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        found
            .iter()
            .map(|d| {
                format!(
                    "{}:{}:{} {}: {}",
                    text(&d["file"]),
                    d["line"],
                    d["column"],
                    text(&d["severity"]),
                    text(&d["message"])
                )
            })
            .collect()
    }

    pub fn picture(&self, relative: &str) -> image::RgbImage {
        image::open(self.path(relative)).unwrap().into_rgb8()
    }

    /// Headless and paused, once the scene has loaded.
    pub fn live(&self) -> Live {
        let mut live = Live::start(self.command("run scene.toml --stdio --headless --paused"));
        live.expect("loaded");
        live
    }
}

/// A scene with one emitter `e`, which starts with a burst that fills it.
pub fn burst(count: u32, rest: &str) -> String {
    format!(
        "[[emitter]]\nname = 'e'\ncapacity = {count}\nemitter_spawn = [{{ module = 'spawn_burst', count = {count} }}]\n{rest}\n"
    )
}

pub fn stderr(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into()
}

pub fn json_lines(output: &Output) -> Vec<Value> {
    output
        .stdout
        .lines()
        .map(|line| serde_json::from_str(&line.unwrap()).unwrap())
        .collect()
}

/// An attribute of the emitter `e`.
pub fn column<'a>(state: &'a Value, attribute: &str) -> &'a Value {
    &state["emitters"]["e"]["particles"][attribute]
}

/// An attribute of any emitter.
pub fn of<'a>(state: &'a Value, emitter: &str, attribute: &str) -> &'a Value {
    &state["emitters"][emitter]["particles"][attribute]
}

#[track_caller]
pub fn assert_close(found: glam::DVec3, expected: [f64; 3], tolerance: f64) {
    assert!(
        found.distance(expected.into()) <= tolerance,
        "{found} is not within {tolerance} of {expected:?}"
    );
}

pub fn numbers(list: &Value) -> Vec<f64> {
    list.as_array()
        .unwrap_or_else(|| panic!("{list} is no list"))
        .iter()
        .map(|number| number.as_f64().unwrap())
        .collect()
}

pub fn vectors(list: &Value) -> Vec<glam::DVec3> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|vector| glam::DVec3::from_slice(&numbers(vector)))
        .collect()
}

pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let values: Vec<f64> = values.into_iter().collect();
    values.iter().sum::<f64>() / values.len() as f64
}

#[track_caller]
pub fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!(
        (found - expected).abs() <= tolerance,
        "{found} is not within {tolerance} of {expected}"
    );
}

/// How many pixels are strongly red (0), green (1) or blue (2).
pub fn pixels_of(picture: &image::RgbImage, channel: usize) -> usize {
    picture
        .pixels()
        .filter(|pixel| {
            (0..3).all(|other| {
                if other == channel {
                    pixel[other] > 180
                } else {
                    pixel[other] < 70
                }
            })
        })
        .count()
}

pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < PATIENCE, "never happened: {what}");
        std::thread::sleep(Duration::from_millis(30));
    }
}

/// A child that ends with the test.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// `plunge run --stdio`.
pub struct Live {
    pub process: Process,
    lines: Receiver<Value>,
    events: VecDeque<Value>,
}

impl Live {
    pub fn start(mut command: Command) -> Self {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let (output, (sender, lines)) = (BufReader::new(child.stdout.take().unwrap()), channel());
        std::thread::spawn(move || {
            output
                .lines()
                .try_for_each(|line| sender.send(serde_json::from_str(&line.unwrap()).unwrap()))
        });
        Self {
            process: Process(child),
            lines,
            events: VecDeque::new(),
        }
    }

    /// The reply to a line, whether or not it is an error.
    pub fn send(&mut self, line: impl std::fmt::Display) -> Value {
        writeln!(self.process.0.stdin.as_mut().unwrap(), "{line}").unwrap();
        loop {
            match self.lines.recv_timeout(PATIENCE).unwrap() {
                reply if reply.get("reply").is_some() => return reply,
                event => self.events.push_back(event),
            }
        }
    }

    #[track_caller]
    pub fn ask(&mut self, request: Value) -> Value {
        let reply = self.send(&request);
        assert_eq!(
            (&reply["reply"], reply.get("error")),
            (&request["cmd"], None)
        );
        reply
    }

    pub fn state(&mut self) -> Value {
        self.ask(json!({"cmd": "state"}))
    }

    /// The state after the steps.
    pub fn step(&mut self, steps: u32) -> Value {
        self.ask(json!({"cmd": "step", "steps": steps}));
        self.state()
    }

    /// The next event, which must be of this kind.
    #[track_caller]
    pub fn expect(&mut self, kind: &str) -> Value {
        let event = self
            .events
            .pop_front()
            .unwrap_or_else(|| self.lines.recv_timeout(PATIENCE).unwrap());
        assert_eq!(event["event"], kind, "{event}");
        event
    }

    /// The stages that the next reload compiled.
    #[track_caller]
    pub fn reloaded(&mut self) -> Vec<String> {
        serde_json::from_value(self.expect("reloaded")["compiled"].clone()).unwrap()
    }

    #[track_caller]
    pub fn expect_silence(&mut self, time: Duration) {
        assert_eq!(
            self.events
                .pop_front()
                .or_else(|| self.lines.recv_timeout(time).ok()),
            None
        );
    }
}
