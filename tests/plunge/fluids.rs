//! Smoke, liquid and flocks.

use glam::{DVec3, IVec3};

use crate::grids::cells;
use crate::support::*;

fn smoke(rest: &str) -> Project {
    Project::new(&format!("[[emitter]]\nname = 'e'\nfrom = 'smoke'\n{rest}"))
}

/// From the staggered velocities, over all cells but the last layers, which are outside.
fn rms_divergence(velocities: &[DVec3], sides: IVec3) -> f64 {
    let strides = [1, sides.x, sides.x * sides.y].map(|stride| stride as usize);
    let inside = (0..velocities.len()).filter(|index| {
        (0..3).all(|axis| index / strides[axis] % (sides[axis] as usize) < sides[axis] as usize - 1)
    });
    mean(inside.map(|index| {
        (0..3)
            .map(|axis| velocities[index + strides[axis]][axis] - velocities[index][axis])
            .sum::<f64>()
            .powi(2)
    }))
    .sqrt()
}

#[test]
fn the_projection_cuts_the_divergence_twentyfold() {
    let note = "[[emitter.stage]]\nname = 'measure'\nmodules = [{ wgsl = 'var<cell> before: vec3f; Cell.before = Cell.velocity;' }]";
    let stir = |code: &str| {
        format!(
            "[[emitter.stage]]\nname = 'move'\nmodules = [{{ wgsl = 'Cell.velocity += {code};', before = 'smoke_obstacles' }}]\n"
        )
    };
    let obstacles = "[[collider]]\nshape = 'plane'\n[[collider]]\nshape = 'sphere'\ncenter = [0, 0.8, 0]\nradius = 0.25";
    // From rest, where the last step's pressure is no help: the plume, white noise, and a broad outflow. Then a plume in motion.
    for (first, last, steps) in [
        (String::new(), "", 1),
        (stir("sampling::in_cube()"), "", 1),
        (stir("Cell.position"), "", 1),
        (String::new(), obstacles, 12),
    ] {
        let state = smoke(&format!("{first}{note}\n{last}"))
            .lines(&format!(
                "sim scene.toml --steps {steps} --attributes before,velocity"
            ))
            .remove(0);
        let [before, after] = ["before", "velocity"]
            .map(|name| rms_divergence(&vectors(cells(&state, name)), IVec3::new(32, 48, 32)));
        assert!(
            before > 20.0 * after && after > 0.0,
            "{first} {last}: from {before} to {after}"
        );
    }
}

const FLAT: &str = "grid = [{ name = 'air', resolution = [32, 48] }]";

#[test]
fn warm_smoke_rises_around_an_obstacle_and_carries_particles() {
    let project = smoke(&format!("{FLAT}\nemitter_spawn = [{{ module = 'spawn_burst', count = 1 }}]
particle_spawn = [{{ module = 'initialize', position = [0.05, 0.3, 0] }}]\nparticle_update = [{{ module = 'smoke_carry' }}, {{ module = 'solve_forces' }}]
[[collider]]\nshape = 'sphere'\ncenter = [0, 1, 0]\nradius = 0.25"));
    let states =
        project.lines("sim scene.toml --steps 150 --every 5 --attributes density,position");
    let density = numbers(cells(&states[29], "density"));
    let in_rows = |rows: std::ops::Range<usize>, columns: std::ops::Range<usize>| {
        rows.map(|row| density[32 * row..][columns.clone()].iter().sum::<f64>())
            .sum::<f64>()
    };
    assert!(in_rows(22..48, 0..32) > 10.0 && in_rows(14..18, 14..18) == 0.0);
    let path: Vec<DVec3> = states
        .iter()
        .map(|state| vectors(column(state, "position"))[0])
        .collect();
    assert!(
        path.iter().any(|point| point.y > 1.0)
            && path.iter().all(|point| point.distance(DVec3::Y) > 0.2),
        "{path:?}"
    );
}

#[test]
fn vorticity_keeps_more_spin_and_without_buoyancy_nothing_moves() {
    let after = |overrides: &str| smoke(&format!("{FLAT}\noverride = {{ {overrides} }}")).sim(80);
    let enstrophy = |strength: u32| {
        let state = after(&format!("smoke_vorticity = {{ strength = {strength} }}"));
        mean(
            numbers(cells(&state, "spin"))
                .iter()
                .map(|spin| spin * spin),
        )
    };
    assert!(enstrophy(15) > 2.0 * enstrophy(0));
    let still = after(
        "smoke_buoyancy = { enabled = false }, smoke_source = { flicker = 0, density = 1 }, smoke_advect = { thinning = 0.5 }",
    );
    assert!(
        vectors(cells(&still, "velocity"))
            .iter()
            .all(|velocity| *velocity == DVec3::ZERO)
    );
    assert_near(
        numbers(cells(&still, "density"))
            .into_iter()
            .fold(0.0, f64::max),
        2.0 * (1.0 - (-0.5 * 80.0 / 60.0_f64).exp()),
        0.01,
    );
}

#[test]
fn particles_give_off_smoke_by_volume() {
    let scene = burst(
        10,
        "grid = [{ name = 'air', resolution = [4, 4, 4] }]\nparticle_update = [{ module = 'smoke_emit', density = 0.02 }]",
    );
    assert_near(
        numbers(cells(&Project::new(&scene).sim(30), "density"))
            .iter()
            .sum::<f64>()
            * 0.001,
        10.0 * 0.02 * 0.5,
        1e-5,
    );
}

#[test]
fn the_liquid_settles_at_its_rest_density_and_loses_no_particle() {
    let state = Project::new(
        "[[emitter]]\nname = 'e'\nfrom = 'liquid'\ncapacity = 900
override = { grid_location = { center = [-0.07, 0.3, 0], count = [9, 10, 10] } }
[[collider]]\nshape = 'wgsl'\nwgsl = '-sdf::box(p - vec3f(0, 2, 0), vec3f(0.6, 4, 0.5))'",
    )
    .sim(240);
    let positions = vectors(column(&state, "position"));
    assert!(
        positions.len() == 900
            && positions
                .iter()
                .all(|p| p.x.abs() < 0.3 && p.z.abs() < 0.25 && (0.0..0.45).contains(&p.y))
    );
    assert!(
        mean(
            vectors(column(&state, "velocity"))
                .iter()
                .map(|velocity| velocity.length())
        ) < 0.1
    );
    // At rest each particle fills a cube of 5 cm, and the tank's floor is 0.3 m².
    let depth = 2.0 * mean(positions.iter().map(|position| position.y));
    assert_near(900.0 * 0.05_f64.powi(3) / (0.3 * depth), 1.0, 0.05);
    assert_near(mean(numbers(column(&state, "density"))), 1.0, 0.05);
}

#[test]
fn a_flock_aligns_and_keeps_its_distance() {
    let state = Project::new(&burst(60, "cell_size = 2\nparticle_spawn = [{ module = 'sphere_location', radius = 0.5 }, { module = 'cone_velocity', angle = 180 }]
particle_update = [{ module = 'flock', radius = 2 }, { module = 'limit_speed', least = 1, limit = 1 }, { module = 'solve_forces' }]")).sim(300);
    let (positions, velocities) = (
        vectors(column(&state, "position")),
        vectors(column(&state, "velocity")),
    );
    assert!(velocities.iter().sum::<DVec3>().length() > 0.95 * 60.0);
    let gaps: Vec<f64> = (0..60)
        .flat_map(|a| (0..a).map(move |b| (a, b)))
        .map(|(a, b)| positions[a].distance(positions[b]))
        .collect();
    // Left alone, they would be 10 m apart by now.
    assert!(gaps.iter().all(|gap| (0.12..4.0).contains(gap)));
}
