//! An emitter's motion where it is not smooth, and what goes through its transform.

use glam::DVec3;
use serde_json::json;

use crate::support::*;

/// Four births in each step, which keep their place and the velocity that they inherit.
fn moving(top: &str, keys: &str) -> Project {
    Project::new(&format!(
        "{top}\n[[emitter]]\nname = 'e'\ncapacity = 999\n{keys}
        emitter_update = [{{ module = 'spawn_rate', rate = 240 }}]\nparticle_spawn = [{{ module = 'inherit_velocity' }}]"
    ))
}

/// Each birth's x, and its speed along x.
fn births(state: &serde_json::Value) -> Vec<(f64, f64)> {
    let [positions, velocities] = ["position", "velocity"].map(|name| vectors(column(state, name)));
    positions
        .iter()
        .zip(velocities)
        .map(|(position, velocity)| (position.x, velocity.x))
        .collect()
}

#[test]
fn the_first_step_and_each_new_loop_move_like_any_other() {
    let looping = "duration = 0.1\nloop = true\n";
    let path = "system.update = [{ wgsl = 'var<system> x: f32; System.x += 0.5;' }]";
    for (top, keys, start, births_per_loop) in [
        (
            "",
            "position = 'vec3f(30.0 * Emitter.age, 0, 0)'".to_owned(),
            0.0,
            99,
        ),
        (
            "",
            "start = 0.1\nposition = 'vec3f(30.0 * System.age, 0, 0)'".into(),
            3.0,
            99,
        ),
        (
            path,
            "start = 0.1\nposition = 'vec3f(System.x, 0, 0)'".into(),
            3.0,
            99,
        ),
        (
            "",
            format!("{looping}position = {{ curve = [[0, [0, 0, 0]], [0.1, [3, 0, 0]]] }}"),
            0.0,
            24,
        ),
        (
            "",
            format!("{looping}position = 'vec3f(3.0 * Emitter.loop_share, 0, 0)'"),
            0.0,
            24,
        ),
        ("", format!("{looping}position = 'vec3f(30.0 * System.age, 0, 0)'"), 0.0, 99),
        ("", format!("{looping}loop_delay = 0.05\nposition = 'vec3f(3.0 * Emitter.loop_share, 0, 0)'"), 0.0, 24),
        ("user.x.curve = [[0, 0], [1, 30]]", "position = 'vec3f(User.x, 0, 0)'".into(), -0.5, 99),
        ("", "position = 'vec3f(30.0 * Emitter.age, 0, 0)'\nrotation = 'vec3f(0, 720 * Emitter.age, 0)'".into(), 0.0, 99),
    ] {
        let found = births(&moving(top, &keys).sim(20));
        assert!(found.len() >= 56);
        for (index, (x, speed)) in found.into_iter().enumerate() {
            let expected = start + 0.125 * (index % births_per_loop + 1) as f64;
            assert!(
                (x - expected).abs() < 1e-3 && (speed - 30.0).abs() < 0.02,
                "{keys}: birth {index} at {x} with {speed}"
            );
        }
    }
}

#[test]
fn a_jump_flings_and_smears_nothing() {
    let teleport = "system.update = [{ wgsl = 'var<system> x: f32; System.x = select(0.0, 5.0, System.age > 0.11);' }]";
    for (top, position, speed, gap) in [
        (
            "",
            "{ interpolation = 'stepped', curve = [[0, [0, 0, 0]], [0.1, [0.3, 0, 0]]] }",
            0.0,
            0.001..0.299,
        ),
        (
            "",
            "'vec3f(3.0 * System.age + select(0.0, 0.5, System.age > 0.11), 0, 0)'",
            3.0,
            0.301..0.8,
        ),
        (teleport, "'vec3f(System.x, 0, 0)'", 0.0, 0.001..4.999),
    ] {
        let found = births(&moving(top, &format!("position = {position}")).sim(12));
        assert!(found.last().unwrap().0 > gap.end);
        assert!(
            found
                .iter()
                .all(|(x, found)| !gap.contains(x) && (found - speed).abs() < 0.01),
            "{position}: {found:?}"
        );
    }
}

#[test]
fn jumps_between_two_steps_are_jumps_however_the_clock_rounds() {
    for (top, x) in [
        ("", "0.5 * floor(10.0 * Emitter.age)"),
        ("", "0.5 * floor(20.0 * Engine.time)"),
        (
            "user.x = { interpolation = 'stepped', curve = [[0, 0], [0.1, 0.5], [0.3, 1], [0.7, 0], [1.1, 2]] }",
            "User.x",
        ),
    ] {
        let found = births(&moving(top, &format!("position = 'vec3f({x}, 0, 0)'")).sim(240));
        assert!(
            found
                .iter()
                .all(|(x, speed)| x % 0.5 == 0.0 && *speed == 0.0),
            "{x}: {found:?}"
        );
    }
}

#[test]
fn a_small_change_by_hand_is_motion_and_a_large_one_a_jump() {
    let project = moving(
        "user.at = [0, 0, 0]",
        "position = 'User.at'\njump_distance = 2",
    );
    let mut live = project.live();
    for (pause, x, speed) in [(1, 10.0, 0.0), (0, 0.0, 0.0), (3, 1.5, 90.0), (3, 4.0, 0.0)] {
        live.step(pause);
        live.ask(json!({"cmd": "set", "name": "User.at", "value": [x, 0, 0]}));
        assert_near(births(&live.step(1)).last().unwrap().1, speed, 1e-3);
    }
}

#[test]
fn directions_go_through_the_transform_and_its_mirror() {
    for (scale, mesh_scale, side) in [(2.0, 1.0, 1.0), (-2.0, 1.0, -1.0), (1.0, -1.0, -1.0)] {
        let project = Project::new(&burst(1, &format!(
            "rotation = [0, 0, 90]\nscale = {scale}\nparticle_spawn = [{{ module = 'mesh_location', mesh = 'floor.obj', speed = 1, scale = {mesh_scale} }},
            {{ module = 'face', up = [0, 0, 1] }}, {{ wgsl = '@direction var<particle> aim: vec3f; Particle.aim = normalize(Particle.velocity);' }}]
            particle_update = [{{ wgsl = 'var<particle> front: vec3f; Particle.front = quaternion::rotate(Particle.orientation, vec3f(0, 0, 1));' }}]"
        )));
        project.write("floor.obj", "v 0 0 0\nv 0 0 1\nv 1 0 0\nf 1 2 3");
        let state = project.sim(1);
        for name in ["normal", "aim", "front", "velocity"] {
            assert_close(
                vectors(column(&state, name))[0].normalize(),
                [-side, 0.0, 0.0],
                1e-4,
            );
        }
    }
}

#[test]
fn a_mirrored_collider_and_field_keep_their_inside() {
    let project = Project::new(&format!(
        "collider = [{{ shape = 'mesh', file = 'cube.obj', scale = -1, resolution = 16 }}]\n{}",
        burst(2, "particle_spawn = [{ wgsl = 'Particle.position = vec3f(-1, -1.5 + 2 * f32(Particle.id), -1);' }]
        particle_update = [{ module = 'vector_field', field = 'f.fga', scale = -1 }, { wgsl = '''Particle.color = scene_surface(Particle.position);
            Particle.velocity = Particle.force;''' }]")
    ));
    let corners: String = (0..8)
        .map(|at| format!("v {} {} {}\n", at % 2 * 2, at / 2 % 2 * 2, at / 4 * 2))
        .collect();
    project.write(
        "cube.obj",
        &format!("{corners}f 1 3 4 2\nf 5 6 8 7\nf 1 2 6 5\nf 3 7 8 4\nf 1 5 7 3\nf 2 4 8 6"),
    );
    project.write("f.fga", "1,1,1, 0,0,0, 2,2,2, 1,2,3");
    let state = project.sim(1);
    for (id, up, distance, push) in [(0, -1.0, -0.5, -1.0), (1, 1.0, 0.5, 0.0)] {
        let surface = numbers(&column(&state, "color")[id]);
        assert_close(DVec3::from_slice(&surface), [0.0, up, 0.0], 0.02);
        assert_near(surface[3], distance, 0.02);
        assert_close(
            vectors(column(&state, "velocity"))[id],
            [push, 2.0 * push, 3.0 * push],
            1e-5,
        );
    }
}

#[test]
fn a_local_grid_follows_its_emitter() {
    let project = Project::new(&burst(1, "position = 'vec3f(60 * System.age, 0, 0)'\nrotation = [0, 0, 90]\nscale = -2
        grid = [{ name = 'g', resolution = [2, 1, 1], cell_size = 1, center = [1, 0, 0], space = 'local' }]
        stage = [{ name = 's', over = 'g', modules = [{ wgsl = 'var<cell> at: vec3f; Cell.at = Cell.position;' }] },
          { name = 't', modules = [{ wgsl = '''var<input> grid: Grid; Particle.velocity = grid.at(vec3f(60 * System.age, -2.5, 0)).at;
            Particle.position = grid.axes[0] * grid.cell_size;''' }] }]"));
    let state = project.sim(3);
    assert_close(
        vectors(column(&state, "velocity"))[0],
        [3.0, -2.5, 0.0],
        1e-4,
    );
    assert_close(
        vectors(column(&state, "position"))[0],
        [0.0, -2.0, 0.0],
        1e-4,
    );
}

#[test]
fn smoke_in_a_turned_grid_still_rises() {
    let project = Project::new(&burst(1, "rotation = [0, 0, 90]
        grid = [{ name = 'g', resolution = [4, 4, 4], space = 'local' }]
        stage = [{ name = 's', over = 'g', modules = [{ wgsl = 'Cell.temperature = 1.0;' }, { module = 'smoke_buoyancy', lift = 6 }] }]
        particle_update = [{ module = 'smoke_carry' }, { module = 'solve_forces' }]"));
    let velocity = vectors(column(&project.sim(5), "velocity"))[0];
    assert_close(velocity.normalize(), [0.0, 1.0, 0.0], 1e-4);
}
