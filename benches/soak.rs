//! Memory over a thousand edits, good and broken, to a running scene. It reads `/proc`, so it needs Linux.

#[path = "../tests/plunge/edits.rs"]
mod edits;
#[allow(dead_code, reason = "nothing is timed here")]
mod support;

use std::process::ExitCode;
use std::time::Duration;

use serde_json::json;
use support::{Plunge, Result};

const MOST_GROWTH: f64 = 1.1;

fn resident_megabytes(plunge: &Plunge) -> Result<f64> {
    let status = std::fs::read_to_string(format!("/proc/{}/status", plunge.process.id()))?;
    let kilobytes = status
        .split("VmRSS:")
        .nth(1)
        .and_then(|rest| rest.split_whitespace().next())
        .ok_or("no size")?;
    Ok(kilobytes.parse::<f64>()? / 1e3)
}

fn main() -> Result<ExitCode> {
    let folder = tempfile::tempdir()?;
    let mut author = edits::Author::new(folder.path());
    let mut plunge = Plunge::headless(&folder.path().join("scene.toml").to_string_lossy(), &[])?;
    let picture =
        json!({"cmd": "screenshot", "file": folder.path().join("a.png"), "size": [64, 64]});
    let mut sizes = Vec::new();
    for round in 1..=10 {
        for _ in 0..100 {
            author.edit();
            std::thread::sleep(author.pause() + Duration::from_millis(30));
            // A fault refuses steps until the next good save.
            _ = plunge.ask(&json!({"cmd": "step"}));
            plunge.ask(&picture)?;
        }
        author.mend(round);
        std::thread::sleep(Duration::from_secs(1));
        plunge.ask(&json!({"cmd": "step"}))?;
        sizes.push(resident_megabytes(&plunge)?);
    }
    let growth = sizes[9] / sizes[4];
    println!(
        "MB after each 100 edits: {sizes:.0?}\nafter 1,000 / after 500: {growth:.3}, at most {MOST_GROWTH}"
    );
    Ok(if growth <= MOST_GROWTH {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}
