//! Durations, loops and keys.

use crate::support::*;

/// The steps, from 0, in which something is born. A step is a tenth of a second.
fn births(system: &str, emitter: &str, spawn: &str) -> Vec<usize> {
    let scene = format!(
        "step_rate = 10\n[system]\n{system}\n[[emitter]]\nname = 'e'\ncapacity = 99\n{emitter}\n{spawn}"
    );
    let spawned: Vec<u64> = Project::new(&scene)
        .every_step(16)
        .iter()
        .map(|state| state["emitters"]["e"]["spawned"].as_u64().unwrap())
        .collect();
    (0..16)
        .filter(|step| spawned[*step] > step.checked_sub(1).map_or(0, |before| spawned[before]))
        .collect()
}

const RATE: &str = "emitter_update = [{ module = 'spawn_rate', rate = 10 }]";
const BURST: &str = "emitter_spawn = [{ module = 'spawn_burst', count = 1, time = 0.1 }]";

#[test]
fn an_emitter_spawns_only_within_its_loops() {
    assert_eq!(births("", "start = 0.2\nduration = 0.3", RATE), [2, 3, 4]);
    assert_eq!(
        births(
            "",
            "start = 0.1\nduration = 0.2\nloop = 3\nloop_delay = 0.1",
            RATE
        ),
        [1, 2, 4, 5, 7, 8]
    );
    assert_eq!(
        births("", "duration = 0.4\nloop = true\nstop = 1.2", BURST),
        [1, 5, 9]
    );
}

#[test]
fn a_looping_system_starts_its_emitters_again() {
    assert_eq!(births("duration = 0.3", "", RATE), [0, 1, 2]);
    assert_eq!(
        births(
            "duration = 0.6\nloop = true",
            "start = 0.2\nstop = 0.4",
            RATE
        ),
        [2, 3, 8, 9, 14, 15]
    );
    assert_eq!(
        births(
            "duration = 0.5\nloop = 2\nloop_delay = 0.2",
            "start = 0.1\nduration = 0.2\nloop = true",
            BURST
        ),
        [2, 4, 9, 11]
    );
}

#[test]
fn modules_see_the_loop() {
    let scene = burst(
        1,
        "duration = 0.05\nloop = true\nparticle_update = [{ wgsl = 'Particle.position = vec3f(Emitter.loop_age * 60, f32(Emitter.loop_index), Emitter.loop_share);' }]",
    );
    assert_close(
        vectors(column(&Project::new(&scene).sim(8), "position"))[0],
        [2.0, 2.0, 2.0 / 3.0],
        1e-5,
    );
}

#[test]
fn keys_are_linear_stepped_or_smooth_on_the_timeline_and_in_inputs() {
    let keys = "curve = [[0, 0], [0.4, 4, 'stepped'], [0.6, 8, 'smooth'], [1, 0]]";
    let scene = format!("step_rate = 10\n[user]\nk = {{ {keys} }}\n[system]\nduration = 1.2\nloop = true
update = [{{ wgsl = 'var<input> k: f32; var<system> both: vec2f; System.both = vec2f(User.k, k);', k = {{ {keys}, at = 'Engine.timeline' }} }}]");
    let ease = |t: f64| 8.0 * (1.0 - t * t * (3.0 - 2.0 * t));
    let expected = [
        0.0,
        1.0,
        2.0,
        3.0,
        4.0,
        4.0,
        8.0,
        ease(0.25),
        ease(0.5),
        ease(0.75),
        0.0,
        0.0,
        0.0,
        1.0,
    ];
    for (state, expected) in Project::new(&scene).every_step(14).iter().zip(expected) {
        numbers(&state["system"]["both"])
            .into_iter()
            .for_each(|found| assert_near(found, expected, 1e-4));
    }
}

#[test]
fn a_smooth_curve_keeps_moving_through_a_key_and_never_overshoots() {
    let scene = burst(
        301,
        "particle_spawn = [{ module = 'initialize', size = { at = 'f32(Particle.id) / 100', interpolation = 'smooth', curve = [[0, 0], [1, 1], [2, 10], [3, 10]] } }]",
    );
    let sizes = numbers(column(&Project::new(&scene).sim(1), "size"));
    assert!(sizes.is_sorted() && sizes[100] == 1.0 && sizes[300] == 10.0);
    let (before, after) = (sizes[100] - sizes[99], sizes[101] - sizes[100]);
    assert!(
        before > 0.01 && (after / before - 1.0).abs() < 0.2,
        "{before} {after}"
    );
}

#[test]
fn a_loop_needs_a_duration() {
    Project::new(&burst(1, "loop = true")).assert_refused("scene.toml:5:8", "needs a `duration`");
}
