//! Plunge against itself: another solver, or another size.

use std::process::Command;

use crate::scenes::{self, Scene, at_once, falling, in_turns};
use crate::support::*;
use crate::{Row, Target};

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
    let (large, small) = (
        Scene::new(&scenes::searching(1_000_000))?,
        Scene::new(&scenes::searching(100_000))?,
    );
    let pairs = in_turns([&large, &small], [1.0, 0.1], 9)?;
    large.require_found(1_000_000)?;
    small.require_found(100_000)?;
    Ok(vec![Row::ratio(
        "neighbour grid, ms for each million: 1M / 0.1M",
        &pairs,
        Target::AtMost(1.3),
    )])
}

/// The grid is built over a heap in one cell. Each particle searches where there is nothing.
pub fn one_cell() -> Result<Vec<Row>> {
    let [large, small] = [200_000, 50_000].map(|count: u32| {
        Scene::new(&scenes::searching_at(
            count,
            "0.01",
            "Particle.position + vec3f(10, 0, 0)",
        ))
    });
    let (large, small) = (large?, small?);
    let pairs = in_turns([&large, &small], [1.0; 2], 15)?;
    large.require(1, 200_000, "Particle.found == 0")?;
    Ok(vec![Row::ratio(
        "all in one cell: 200k / 50k",
        &pairs,
        Target::AtMost(6.0),
    )])
}

/// Half of the small emitters have finished, and half begin in an hour.
pub fn idle() -> Result<Vec<Row>> {
    let small = |index: u32| {
        let spawning = match index % 4 {
            0 => at_once(1000),
            1 => {
                "duration = 0.02\nemitter_update = [{ module = 'spawn_rate', rate = 10000 }]".into()
            }
            _ => at_once(1000) + "\nstart = 3600",
        };
        falling(
            &format!("e{index}"),
            1000,
            &spawning,
            "0.01",
            &scenes::own_code(index),
        )
    };
    let alone = scenes::burst(100_000);
    let beside = Scene::new(&(alone.clone() + &(0..100).map(small).collect::<String>()))?;
    let pairs = in_turns([&beside, &Scene::new(&alone)?], [1.0; 2], 500)?;
    beside.require_falling(10, 100_000)?;
    Ok(vec![Row::ratio(
        "100,000 particles: beside 100 idle emitters / alone",
        &pairs,
        Target::AtMost(1.05),
    )])
}

pub fn sorting() -> Result<Vec<Row>> {
    let (sorted, unsorted) = (
        Scene::new(&scenes::sprites(true))?,
        Scene::new(&scenes::sprites(false))?,
    );
    let pairs = (0..7)
        .map(|_| Ok([sorted.median_frame()?, unsorted.median_frame()?]))
        .collect::<Result<Vec<_>>>()?;
    sorted.require_sprites()?;
    Ok(vec![Row::ratio(
        "100k alpha sprites: sorted / unsorted",
        &pairs,
        Target::AtMost(1.25),
    )])
}

/// Lights that reach 0.3 m, just above a ground of 10 by 8 m that fills most of the view.
pub fn lights() -> Result<Vec<Row>> {
    let [many, few] = [1000, 10].map(|count| {
        Scene::new(&format!(
            "camera = {{ position = [0, 7, 9], target = [0, 0, 0] }}\nground = {{ color = '#888', reach = 30 }}
            [[emitter]]\nname = 'e'\ncapacity = {count}\n{}\nparticle_spawn = [{{ module = 'box_location', size = [10, 0, 8], center = [0, 0.1, 0] }}]
            renderer = [{{ type = 'light', radius = 0.3, intensity = 0.05 }}]",
            at_once(count)
        ))
    });
    let (many, few) = (many?, few?);
    let pairs = (0..7)
        .map(|_| Ok([many.median_frame()?, few.median_frame()?]))
        .collect::<Result<Vec<_>>>()?;
    if many.profile("--steps 1 --draw")?["lights"]["used"] != 1000 {
        return Err("not all lights are in view".into());
    }
    Ok(vec![Row::ratio(
        "A frame with 1,000 small lights / with 10",
        &pairs,
        Target::AtMost(2.0),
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
