//! The work that is timed, and checks that it was done.

use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::*;

/// A scene in a folder of its own.
pub struct Scene(pub tempfile::TempDir);

/// The peer's effect: a ball of particles under gravity and drag.
pub fn falling(name: &str, capacity: u32, spawning: &str, lifetime: &str, rest: &str) -> String {
    format!(
        "[[emitter]]\nname = '{name}'\ncapacity = {capacity}\n{spawning}
particle_spawn = [{{ module = 'initialize', lifetime = {lifetime} }}, {{ module = 'sphere_location', radius = 10 }},
  {{ module = 'add_velocity', velocity = 'vec3f(random(), random(), random()) * 16.0 - 8.0' }}]
particle_update = [{{ module = 'gravity' }}, {{ module = 'drag', drag = 0.5 }}, {rest}{{ module = 'solve_forces' }}]\n"
    )
}

pub fn at_once(count: u32) -> String {
    format!("emitter_spawn = [{{ module = 'spawn_burst', count = {count} }}]")
}

pub fn burst(count: u32) -> String {
    falling("e", count, &at_once(count), "1e6", "")
}

/// A module that makes an emitter's code differ from that of all others.
pub fn own_code(index: u32) -> String {
    format!("{{ wgsl = 'Particle.force.x += {index}e-3;' }}, ")
}

/// Each has code of its own.
pub fn many(emitters: u32) -> String {
    (0..emitters)
        .map(|index| {
            falling(
                &format!("e{index}"),
                1000,
                &at_once(1000),
                "1e6",
                &own_code(index),
            )
        })
        .collect()
}

/// A thousand in a cubic metre, so that each has about four others in reach.
pub fn searching(count: u32) -> String {
    searching_at(
        count,
        &(f64::from(count) / 1e3).cbrt().to_string(),
        "Particle.position",
    )
}

/// Particles in a cube, each of which counts those around a point.
pub fn searching_at(count: u32, side: &str, point: &str) -> String {
    format!(
        "[[emitter]]\nname = 'e'\ncapacity = {count}\n{}\nparticle_spawn = [{{ wgsl = 'Particle.position = {side} * vec3f(random(), random(), random());' }}]
        particle_update = [{{ wgsl = '''var<input> others: Reader; var<particle> found: u32;
            var near = others.near({point}, 0.1); Particle.found = 0; while others.next(&near) {{ Particle.found++; }}''' }}]",
        at_once(count)
    )
}

/// As the peer draws: two pixels across, on black, with no bloom and no tone map.
pub fn sprites(is_sorted: bool) -> String {
    format!(
        "camera = {{ position = [0, -4, 400], target = [0, -4, 0], fov = 10.29 }}\nimage = {{ bloom = 0, tone_map = 'none' }}
        sky = {{ top = '#000', horizon = '#000' }}\nground = {{ grid = false }}
        {}renderer = [{{ type = 'sprite', size = 0.2, sort = {is_sorted} }}]",
        burst(100_000)
    )
}

/// Steps of two scenes in turns, each divided by a weight.
pub fn in_turns(scenes: [&Scene; 2], weights: [f64; 2], turns: u32) -> Result<Vec<[f64; 2]>> {
    let (mut first, mut second) = (scenes[0].start(3)?, scenes[1].start(3)?);
    (0..turns)
        .map(|_| {
            Ok([
                first.time_step()? / weights[0],
                second.time_step()? / weights[1],
            ])
        })
        .collect()
}

impl Scene {
    pub fn new(text: &str) -> Result<Self> {
        let scene = Self(tempfile::tempdir()?);
        std::fs::write(scene.path(), text)?;
        Ok(scene)
    }

    pub fn path(&self) -> PathBuf {
        self.0.path().join("scene.toml")
    }

    /// Running as a user would run it, after some steps.
    pub fn start(&self, warmup: u32) -> Result<Plunge> {
        let mut plunge = Plunge::headless(&self.path().to_string_lossy(), &[])?;
        plunge.ask(&json!({"cmd": "step", "steps": warmup}))?;
        Ok(plunge)
    }

    fn run(&self, command: &str, arguments: &[&str]) -> Result<Vec<u8>> {
        let output = Command::new(PLUNGE)
            .arg(command)
            .arg(self.path())
            .args(arguments)
            .current_dir(&self.0)
            .output()?;
        if output.status.success() {
            Ok(output.stdout)
        } else {
            Err(String::from_utf8_lossy(&output.stderr).into())
        }
    }

    pub fn profile(&self, arguments: &str) -> Result<Value> {
        Ok(serde_json::from_slice(&self.run(
            "profile",
            &[arguments.split(' ').collect(), vec!["--json"]].concat(),
        )?)?)
    }

    /// A step and its picture.
    pub fn median_frame(&self) -> Result<f64> {
        Ok(self.profile("--warmup 30 --steps 30 --draw")?["step_ms"]
            .as_f64()
            .ok_or("no time")?)
    }

    pub fn require_found(&self, alive: u32) -> Result<()> {
        self.require(1, alive, "Particle.found >= 1 && Particle.found < 30")
    }

    /// Fails unless so many are alive after the steps, give or take a hundredth, and all meet the condition.
    pub fn require(&self, steps: u32, alive: u32, condition: &str) -> Result<()> {
        self.run(
            "sim",
            &[
                "--steps",
                &steps.to_string(),
                "--attributes",
                "id",
                "--expect",
                condition,
                "-o",
                "state.npz",
            ],
        )?;
        let profile = self.profile(&format!("--warmup {} --steps 1", steps - 1))?;
        let emitters = profile["emitters"].as_object().ok_or("no emitters")?;
        let found: f64 = emitters
            .values()
            .filter_map(|emitter| emitter["alive"].as_f64())
            .sum();
        if (found / f64::from(alive) - 1.0).abs() > 0.01 {
            Err(format!("{found} particles are alive, not {alive}").into())
        } else {
            Ok(())
        }
    }

    /// The ball of `sprites` is over 200 pixels across.
    pub fn require_sprites(&self) -> Result<()> {
        self.require_falling(60, 100_000)?;
        self.run("render", &["--steps", "45", "-o", "a.png"])?;
        let lit = image::open(self.0.path().join("a.png"))?
            .to_rgb8()
            .pixels()
            .filter(|pixel| pixel[0] > 8)
            .count();
        if lit < 30_000 {
            Err(format!("only {lit} pixels are lit").into())
        } else {
            Ok(())
        }
    }

    /// Drag has slowed each particle's own speed, at most 8 m/s on an axis, and gravity has added the same to all.
    pub fn require_falling(&self, steps: u32, alive: u32) -> Result<()> {
        self.require(steps, alive, "Particle.age > 0 && abs(Particle.velocity.y + 19.62 * (1 - exp(-0.5 * Particle.age))) < 0.1 + 8 * exp(-0.5 * Particle.age)")
    }
}

impl Plunge {
    pub fn time_step(&mut self) -> Result<f64> {
        milliseconds(|| self.ask(&json!({"cmd": "step"})))
    }

    pub fn median_step(&mut self, steps: u32) -> Result<f64> {
        Ok(median(
            (0..steps)
                .map(|_| self.time_step())
                .collect::<Result<_>>()?,
        ))
    }
}
