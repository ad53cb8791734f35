//! Builds and runs the crate in `benches/peer`, which times bevy_hanabi.

use std::process::Command;

use serde_json::Value;

use crate::support::Result;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

pub struct Peer;

impl Peer {
    /// The first time takes a quarter of an hour.
    pub fn build() -> Result<Self> {
        let mut cargo = Command::new(env!("CARGO"));
        cargo
            .args([
                "build",
                "--quiet",
                "--release",
                "--examples",
                "--locked",
                "--target-dir",
            ])
            .arg(format!("{ROOT}/target/peer"));
        if cargo
            .current_dir(format!("{ROOT}/benches/peer"))
            .status()?
            .success()
        {
            Ok(Self)
        } else {
            Err("the peer did not build".into())
        }
    }

    fn run(&self, arguments: &str) -> Result<Value> {
        let folder = tempfile::tempdir()?;
        let mut peer = Command::new(format!("{ROOT}/target/peer/release/examples/hanabi-bench"));
        Ok(serde_json::from_slice(
            &peer
                .args(arguments.split(' '))
                .current_dir(&folder)
                .output()?
                .stdout,
        )?)
    }

    pub fn median_frame(&self, arguments: &str) -> Result<f64> {
        Ok(self.run(&format!("{arguments} --frames 30"))?["median_ms"]
            .as_f64()
            .ok_or("the peer gave no time")?)
    }

    /// It has no way to read particles back, so this counts them in a picture, and compares their mean height with physics.
    pub fn require_falling(&self, arguments: &str, alive: u32) -> Result<()> {
        let shot = self.run(&format!(
            "{} --frames 1 --shot shot.ppm",
            arguments.replace(" --draw", "")
        ))?;
        let [found, height, expected] = ["alive_estimate", "mean_y", "expected_y"]
            .map(|key| shot[key].as_f64().unwrap_or(f64::NAN));
        let is_right =
            (found / f64::from(alive) - 1.0).abs() < 0.15 && (height - expected).abs() < 0.6;
        if is_right {
            Ok(())
        } else {
            Err(format!("the peer did not do its work: {shot}").into())
        }
    }
}
