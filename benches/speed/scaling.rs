//! Plunge against itself: another solver, or another size.

use std::process::Command;

use crate::scenes::{self, Scene, at_once, falling};
use crate::support::*;
use crate::{Row, Target};

/// Steps of two scenes in turns, each divided by a weight.
fn in_turns(scenes: [&Scene; 2], weights: [f64; 2], turns: u32) -> Result<Vec<[f64; 2]>> {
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

pub fn ropes() -> Result<Vec<Row>> {
    let scene = |solve: &str, substeps: u32| {
        Scene::new(&format!(
            "[[emitter]]\nname = 'e'\nlinks = 64\ncapacity = 131072\n{}
            particle_spawn = [{{ module = 'chain_line', start = [0, 0, 0], end = 'vec3f(2 * cos(f32(Particle.ribbon_id)), 0, 2 * sin(f32(Particle.ribbon_id)))' }}]
            particle_update = [{{ module = 'gravity' }}, {{ module = 'solve_forces' }}, {{ module = 'pin_ends' }}]
            stage = [{{ name = 'solve', {solve} }}, {{ name = 'finish', modules = [{{ module = 'accurate_velocity' }}] }}]",
            at_once(2048) + &format!("\nsubsteps = {substeps}")
        ))
    };
    let row = |(name, solves, substeps, most): (&str, [&str; 2], u32, f64)| {
        let scenes = [&scene(solves[0], substeps)?, &scene(solves[1], substeps)?];
        let pairs = in_turns(scenes, [1.0; 2], 15)?;
        let has_fallen = "length(Particle.position) < 2.1 && (Particle.link_index < 63 || Particle.position.y < -0.03)";
        scenes
            .iter()
            .try_for_each(|scene| scene.require(6, 131_072, has_fallen))?;
        Ok(Row::ratio(
            &format!("2,048 ropes of 64: {name}"),
            &pairs,
            Target::AtMost(most),
        ))
    };
    let direct = "over = 'chains', modules = [{ module = 'rope_solver', length = 2 }]";
    let iterated = "iterations = 64, modules = [{ module = 'rope_two_sided', length = 2 }]";
    let rod =
        "over = 'chains', modules = [{ module = 'rod_solver', bending = 10, clamp_root = false }]";
    let stiff = "over = 'chains', modules = [{ module = 'rope_solver', length = 2, bending = 10 }]";
    [
        (
            "rope_solver / rope_two_sided at 64 iterations",
            [direct, iterated],
            1,
            0.5,
        ),
        (
            "rod_solver / rope_solver with bending",
            [rod, stiff],
            4,
            2.5,
        ),
    ]
    .into_iter()
    .map(row)
    .collect()
}

pub fn growth() -> Result<Vec<Row>> {
    let row = |(count, target): (u32, Target)| {
        let (scene, million) = (
            Scene::new(&scenes::burst(count))?,
            Scene::new(&scenes::burst(1_000_000))?,
        );
        let pairs = in_turns([&scene, &million], [f64::from(count) / 1e6, 1.0], 20)?;
        scene.require_falling(3, count)?;
        Ok(Row::ratio(
            &format!("ms for each million: {}M / 1M", f64::from(count) / 1e6),
            &pairs,
            target,
        ))
    };
    [(100_000, Target::None), (10_000_000, Target::AtMost(1.3))]
        .into_iter()
        .map(row)
        .collect()
}

pub fn neighbours() -> Result<Vec<Row>> {
    // A thousand in a cubic metre, so that each has about four others in reach.
    let [large, small] = [1_000_000, 100_000].map(|count: u32| {
        Scene::new(&format!(
            "[[emitter]]\nname = 'e'\ncapacity = {count}\n{}\nparticle_spawn = [{{ wgsl = 'Particle.position = {} * vec3f(random(), random(), random());' }}]
particle_update = [{{ wgsl = '''var<input> others: Reader; var<particle> found: u32; var near = others.near(Particle.position, 0.1);
    Particle.found = 0; while others.next(&near) {{ Particle.found++; }}''' }}]",
            at_once(count), (f64::from(count) / 1e3).cbrt()
        ))
    });
    let (large, small) = (large?, small?);
    let pairs = in_turns([&large, &small], [1.0, 0.1], 9)?;
    for (scene, count) in [(&large, 1_000_000), (&small, 100_000)] {
        scene.require(1, count, "Particle.found >= 1 && Particle.found < 30")?;
    }
    Ok(vec![Row::ratio(
        "neighbour grid, ms for each million: 1M / 0.1M",
        &pairs,
        Target::AtMost(1.3),
    )])
}

pub fn spare_capacity() -> Result<Vec<Row>> {
    let [roomy, tight] = [1_000_000, 1000]
        .map(|capacity| Scene::new(&falling("e", capacity, &at_once(1000), "1e6", "")));
    let (roomy, tight) = (roomy?, tight?);
    let pairs = in_turns([&roomy, &tight], [1.0; 2], 500)?;
    roomy.require_falling(10, 1000)?;
    Ok(vec![Row::ratio(
        "1,000 alive: in a capacity of 1M / of 1,000",
        &pairs,
        Target::AtMost(1.2),
    )])
}

/// From the command to the end of the first step, with the driver's cache off.
pub fn colliders() -> Result<Vec<Row>> {
    let [many, few] = [64, 3].map(|count| {
        let spheres: String = (0..count)
            .map(|at| format!("[[collider]]\nshape = 'sphere'\ncenter = [{at}, 0, 0]\n"))
            .collect();
        let falling = falling("e", 1000, &at_once(1000), "1e6", "");
        Scene::new(
            &(spheres
                + &falling.replace(
                    "'solve_forces' }",
                    "'solve_forces' }, { module = 'sdf_collision' }",
                )),
        )
    });
    let (many, few) = (many?, few?);
    let start = |scene: &Scene| {
        let mut command = Command::new(PLUNGE);
        command
            .arg(scene.path())
            .args(["--stdio", "--headless", "--paused"])
            .env("MESA_SHADER_CACHE_DISABLE", "true");
        milliseconds(|| Plunge::start(&mut command)?.time_step())
    };
    let pairs = (0..5)
        .map(|_| Ok([start(&many)?, start(&few)?]))
        .collect::<Result<Vec<_>>>()?;
    many.require(2, 1000, "scene_distance(Particle.position) > -1e-3")?;
    Ok(vec![Row::ratio(
        "to the first step: 64 sphere colliders / 3",
        &pairs,
        Target::AtMost(2.0),
    )])
}
