//! What the standard forces, limits, kill volumes and looks do to particles.

use glam::DVec3;
use serde_json::{Value, json};

use crate::support::*;

/// One particle of 2 kg.
fn after(
    steps: u32,
    position: [f64; 3],
    velocity: [f64; 3],
    items: &str,
    rest: &str,
) -> Vec<Value> {
    Project::new(&burst(1, &format!("particle_spawn = [{{ module = 'initialize', position = {position:?}, mass = 2 }}, {{ module = 'add_velocity', velocity = {velocity:?} }}]
particle_update = [{items}, {{ module = 'solve_forces' }}]\n{rest}"))).every_step(steps)
}

fn path(states: &[Value], attribute: &str) -> Vec<DVec3> {
    states
        .iter()
        .map(|state| vectors(column(state, attribute))[0])
        .collect()
}

#[test]
fn forces_accelerate_as_their_inputs_say() {
    for (items, expected) in [
        (
            "{ module = 'vortex', center = [1, 0, 0], strength = 3, pull = 1 }",
            [-1.0, 0.0, -3.0],
        ),
        (
            "{ module = 'vortex', axis = [0, 0, 5], center = [3, 3, 0], strength = 4, radius = 4 }",
            [-3.0, 0.0, 0.0],
        ),
        (
            "{ module = 'point_attraction', strength = 10 }",
            [-6.0, -8.0, 0.0],
        ),
        (
            "{ module = 'point_attraction', strength = -10, radius = 10 }",
            [3.0, 4.0, 0.0],
        ),
        (
            "{ module = 'point_attraction', center = [3, 4, 0] }",
            [0.0; 3],
        ),
        (
            "{ module = 'line_attraction', end = [0, 9, 0], strength = 2 }",
            [-2.0, 0.0, 0.0],
        ),
        (
            "{ module = 'line_attraction', start = [0, -9, 0], end = [0, 0, 0] }",
            [-3.0, -4.0, 0.0],
        ),
        (
            "{ module = 'gravity' }, { module = 'limit_force', limit = 3 }",
            [0.0, -1.5, 0.0],
        ),
        (
            "{ module = 'seek', goal = [3, 4, 9], agility = 7 }",
            [0.0, 0.0, 7.0],
        ),
    ] {
        assert_close(
            path(&after(1, [3.0, 4.0, 0.0], [0.0; 3], items, ""), "velocity")[0] * 60.0,
            expected,
            1e-4,
        );
    }
}

#[test]
fn a_spring_swings_at_its_frequency_about_its_length() {
    let swing = path(
        &after(
            60,
            [3.0, 0.0, 0.0],
            [0.0; 3],
            "{ module = 'spring', length = 2, frequency = 1, damping = 0 }",
            "",
        ),
        "position",
    );
    assert_near(swing[29].x, 1.0, 0.01);
    assert_near(swing[59].x, 3.0, 0.01);
    let settle = path(
        &after(
            90,
            [3.0, 0.0, 0.0],
            [0.0; 3],
            "{ module = 'spring', damping = 1 }",
            "",
        ),
        "position",
    );
    assert!(settle.iter().all(|position| position.x > 0.0) && settle[89].x < 0.02);
}

#[test]
fn limit_speed_holds_against_forces_and_seek_reaches_its_speed() {
    let speed = |velocity, items| path(&after(40, [0.0; 3], velocity, items, ""), "velocity")[39];
    assert_close(
        speed(
            [0.0; 3],
            "{ module = 'gravity' }, { module = 'limit_speed', limit = 2 }",
        ),
        [0.0, -2.0, 0.0],
        1e-4,
    );
    assert_close(
        speed([0.1, 0.0, 0.0], "{ module = 'limit_speed', least = 1 }"),
        [1.0, 0.0, 0.0],
        1e-4,
    );
    assert_close(
        speed(
            [0.0; 3],
            "{ module = 'seek', goal = [0, 0, 99], speed = 3 }",
        ),
        [0.0, 0.0, 3.0],
        1e-4,
    );
}

#[test]
fn an_obstacle_straight_ahead_is_passed() {
    let flight = path(
        &after(
            150,
            [-3.0, 0.0, 0.0],
            [3.0, 0.0, 0.0],
            "{ module = 'avoid_obstacles' }",
            "[[collider]]\nshape = 'sphere'",
        ),
        "position",
    );
    assert!(
        flight.iter().all(|position| position.length() > 0.55) && flight[149].x > 0.0,
        "{}",
        flight[149]
    );
}

#[test]
fn kill_volumes_kill_what_is_in_them_or_outside() {
    for (item, survivors) in [
        (
            "'kill_sphere', center = [2, 0, 0], radius = 1.5",
            json!([0, 4]),
        ),
        ("'kill_sphere', radius = 1.5, outside = true", json!([0, 1])),
        (
            "'kill_box', center = [3, 0, 0], size = [3, 1, 1]",
            json!([0, 1]),
        ),
        ("'kill_box', outside = true", json!([0])),
        (
            "'kill_plane', center = [2.5, 0, 0], normal = [1, 0, 0]",
            json!([3, 4]),
        ),
        ("'point_attraction', kill_radius = 1.5", json!([2, 3, 4])),
    ] {
        let scene = burst(
            5,
            &format!(
                "particle_spawn = [{{ wgsl = 'Particle.position.x = f32(Particle.id);' }}]\nparticle_update = [{{ module = {item} }}]"
            ),
        );
        assert_eq!(
            *column(&Project::new(&scene).sim(1), "id"),
            survivors,
            "{item}"
        );
    }
}

#[test]
fn looks_follow_speed_and_life_and_multiply_without_piling_up() {
    let state = Project::new(&burst(1, "particle_spawn = [{ module = 'initialize', lifetime = 1, size = 2 }, { module = 'add_velocity', velocity = [0, 2, 0] }]
particle_update = [
  { module = 'color_by_speed', slow_color = [1, 0, 0, 1], fast_color = [0, 0, 1, 1], slow_speed = 1 },
  { module = 'alpha_by_speed', fast_speed = 4 }, { module = 'alpha_over_life', fade_out = 0.5 },
  { module = 'size_by_speed', slow_scale = 1, fast_scale = 6 }, { module = 'size_over_life' },
]")).sim(45);
    assert_eq!(
        (column(&state, "color"), column(&state, "size")),
        (&json!([[0.75, 0.0, 0.25, 0.25]]), &json!([1.5]))
    );
}

#[test]
fn particles_spin_tumble_face_and_count_frames() {
    let one = |item: &str, attribute: &str| {
        let scene = burst(
            1,
            &format!(
                "particle_spawn = [{{ module = 'initialize', lifetime = 2 }}, {{ module = 'add_velocity', velocity = [3, 4, 0] }}]\nparticle_update = [{{ module = {item} }}]"
            ),
        );
        column(&Project::new(&scene).sim(30), attribute)[0].clone()
    };
    let turned = |item: &str, axis: DVec3| {
        glam::DQuat::from_slice(&numbers(&one(item, "orientation"))) * axis
    };
    assert_near(
        one("'spin', rate = 180", "rotation").as_f64().unwrap(),
        90.0_f64.to_radians(),
        1e-4,
    );
    assert_close(
        turned("'tumble', rate = 180, axis = [0, 0, 2]", DVec3::X),
        [0.0, 1.0, 0.0],
        1e-4,
    );
    assert_close(turned("'face'", DVec3::Z), [0.6, 0.8, 0.0], 1e-4);
    assert_close(turned("'face'", DVec3::Y), [-0.8, 0.6, 0.0], 1e-4);
    assert_close(
        turned("'face', goal = [0, 0, -5]", DVec3::Z),
        [0.0, 0.0, -1.0],
        1e-4,
    );
    assert_near(
        turned("'face', goal = [5, 0, 0], rate = 2", DVec3::Z)
            .angle_between(DVec3::X)
            .to_degrees(),
        90.0 * (-1.0_f64).exp(),
        0.1,
    );
    assert_eq!(one("'flipbook', frames = 8", "frame"), 2.0);
    assert_eq!(one("'flipbook', frames = 8, rate = 22", "frame"), 3.0);
}
