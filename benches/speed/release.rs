//! Plunge against its first release, which this builds from the git history.

use std::path::PathBuf;
use std::process::Command;

use serde_json::json;

use crate::scenes::{self, Scene};
use crate::support::*;
use crate::{Row, Target};

const COMMIT: &str = "88315d2";
const ROOT: &str = env!("CARGO_MANIFEST_DIR");

struct Release {
    folder: PathBuf,
}

impl Release {
    /// The first time takes as long as Plunge's own build.
    fn build() -> Result<Self> {
        let folder = PathBuf::from(format!("{ROOT}/target/{COMMIT}"));
        let run = |command: &mut Command| -> Result<()> {
            if command.status()?.success() {
                Ok(())
            } else {
                Err(format!("{command:?} failed").into())
            }
        };
        if !folder.join("Cargo.toml").exists() {
            std::fs::create_dir_all(&folder)?;
            run(Command::new("git")
                .args(["archive", COMMIT, "-o"])
                .arg(folder.join("source.tar"))
                .current_dir(ROOT))?;
            run(Command::new("tar")
                .args(["-xf", "source.tar"])
                .current_dir(&folder))?;
        }
        run(Command::new(env!("CARGO"))
            .args("build --quiet --release --locked --target-dir target".split(' '))
            .current_dir(&folder))?;
        Ok(Self { folder })
    }

    /// The release's command, and then this version's.
    fn commands(&self) -> [Command; 2] {
        [
            Command::new(self.folder.join("target/release/plunge")),
            Command::new(PLUNGE),
        ]
    }

    /// Both versions run the release's file, each with its own standard modules.
    fn gallery_scene(&self, name: &str) -> Result<Scene> {
        Scene::new(&std::fs::read_to_string(
            self.folder.join(format!("scenes/{name}.toml")),
        )?)
    }

    fn race(&self, what: &str, scene: &Scene, warmup: u32, turns: u32) -> Result<Row> {
        let start = |mut command: Command| -> Result<Plunge> {
            let mut plunge = Plunge::start(command.arg(scene.path()).args([
                "--stdio",
                "--headless",
                "--paused",
            ]))?;
            plunge.ask(&json!({"cmd": "step", "steps": warmup}))?;
            Ok(plunge)
        };
        let [then, now] = self.commands().map(start);
        let (mut then, mut now) = (then?, now?);
        let pairs = (0..turns)
            .map(|_| Ok([then.time_step()?, now.time_step()?]))
            .collect::<Result<Vec<_>>>()?;
        Ok(Row::ratio(
            &format!("{what}: release / now"),
            &pairs,
            Target::AtLeast(2.0),
        ))
    }
}

pub fn neighbours() -> Result<Vec<Row>> {
    let release = Release::build()?;
    let (million, dam, flock) = (
        Scene::new(&scenes::searching(1_000_000))?,
        release.gallery_scene("dam")?,
        release.gallery_scene("flock")?,
    );
    let rows = vec![
        release.race("neighbour search at 1M", &million, 2, 9)?,
        release.race("a step of `dam`", &dam, 30, 60)?,
        release.race("a step of `flock`", &flock, 60, 200)?,
    ];
    million.require_found(1_000_000)?;
    dam.require(
        60,
        3840,
        "Particle.density > 0 && Particle.position.y > -0.01",
    )?;
    flock.require(60, 2500, "length(Particle.velocity) > 1.5")?;
    Ok(rows)
}

/// From the command to a written picture of the first step, with the driver's cache off.
pub fn first_frame() -> Result<Vec<Row>> {
    let (release, folder) = (Release::build()?, tempfile::tempdir()?);
    let row = |name: &str| {
        let time = |mut command: Command| {
            command
                .args(["render", name, "--steps", "1", "-o", "a.png"])
                .current_dir(&folder)
                .env("MESA_SHADER_CACHE_DISABLE", "true");
            let time = milliseconds(|| Ok(command.output()?))?;
            image::open(folder.path().join("a.png"))?;
            std::fs::remove_file(folder.path().join("a.png"))?;
            Ok::<_, Box<dyn std::error::Error>>(time)
        };
        let turn = |_| {
            let [then, now] = release.commands().map(time);
            Ok([now?, then?])
        };
        let pairs = (0..7).map(turn).collect::<Result<Vec<_>>>()?;
        Ok(Row::ratio(
            &format!("to the first frame of `{name}`: now / release"),
            &pairs,
            Target::AtMost(0.5),
        ))
    };
    ["fountain", "creature"].into_iter().map(row).collect()
}
