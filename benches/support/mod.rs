//! Drives the real command, so that a time includes everything that a user waits for.

use std::error::Error;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Instant;

use serde_json::Value;

pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

pub const PLUNGE: &str = env!("CARGO_BIN_EXE_plunge");

pub struct Plunge {
    pub process: Child,
    replies: BufReader<ChildStdout>,
}

impl Plunge {
    pub fn headless(scene: &str, flags: &[&str]) -> Result<Self> {
        Self::start(
            Command::new(PLUNGE)
                .args(["run", scene, "--stdio", "--headless", "--paused"])
                .args(flags),
        )
    }

    pub fn start(command: &mut Command) -> Result<Self> {
        let mut process = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let replies = BufReader::new(process.stdout.take().ok_or("no output")?);
        Ok(Self { process, replies })
    }

    pub fn ask(&mut self, request: &Value) -> Result<Value> {
        writeln!(self.process.stdin.as_mut().ok_or("no input")?, "{request}")?;
        loop {
            let reply = self.next_event()?;
            if reply.get("reply").is_some() {
                return reply
                    .get("error")
                    .map_or(Ok(reply.clone()), |error| Err(error.to_string().into()));
            }
        }
    }

    /// The next line, which is an event unless something has been asked.
    pub fn next_event(&mut self) -> Result<Value> {
        Ok(serde_json::from_str(
            &(&mut self.replies).lines().next().ok_or("plunge ended")??,
        )?)
    }
}

impl Drop for Plunge {
    fn drop(&mut self) {
        drop(self.process.stdin.take());
        _ = self.process.wait();
    }
}

pub fn milliseconds<T>(work: impl FnOnce() -> Result<T>) -> Result<f64> {
    let started = Instant::now();
    work().map(|_| started.elapsed().as_secs_f64() * 1e3)
}

pub fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}
