//! Ranges, `enabled`, `warmup`, times that follow user values, replays, solo and mute.

use serde_json::{Value, json};

use crate::support::*;

/// Sparks that fall, with a spawn value, a force and a timeline that follow user values.
const SPARKS: &str = "[user]
power = 2
delay = 0.1

[[emitter]]
name = 'e'
capacity = 500
start = 'User.delay'
emitter_update = [{ module = 'spawn_rate', rate = 100 }]
particle_spawn = [
  { module = 'initialize', lifetime = { random = [0.2, 0.5] } },
  { wgsl = 'Particle.velocity = vec3f(random(), User.power, 0.0);' },
]
particle_update = [{ module = 'gravity' }, { module = 'drag', drag = 'User.power' }, { module = 'solve_forces' }]
";

fn emitters(state: &Value) -> &Value {
    &state["emitters"]
}

fn ranges(inputs: &str) -> Project {
    let module = "var<input> a: f32; var<input> b: vec3f; var<input> n: u32;
        var<particle> a: f32; var<particle> b: vec3f; var<particle> n: u32;
        fn main() { Particle.a = a; Particle.b = b; Particle.n = n; }";
    Project::new(&burst(
        4000,
        &format!("particle_update = [{{ module = 'keep', {inputs} }}]"),
    ))
    .module("keep", module)
}

#[test]
fn a_range_is_uniform_and_is_drawn_at_each_call() {
    let inputs = "a = { random = [2, 6] }, b = { random = [[0, 0, 0], [1, 2, -4]] }, n = { random = [1, 3] }";
    let steps = ranges(inputs).every_step(2);
    let a = numbers(column(&steps[0], "a"));
    assert!(a.iter().all(|a| (2.0..6.0).contains(a)));
    // A uniform range of width w has the variance w² / 12.
    assert_near(mean(a.clone()), 4.0, 0.06);
    assert_near(mean(a.iter().map(|a| (a - 4.0).powi(2))), 16.0 / 12.0, 0.06);
    assert_ne!(column(&steps[0], "a"), column(&steps[1], "a"));

    let b = vectors(column(&steps[0], "b"));
    b.iter()
        .for_each(|b| assert_close(*b, [b.x, 2.0 * b.x, -4.0 * b.x], 1e-5));
    assert_near(
        mean(a.iter().zip(&b).map(|(a, b)| (a - 4.0) * (b.x - 0.5))),
        0.0,
        0.02,
    );
    let n = numbers(column(&steps[0], "n"));
    for value in [1.0, 2.0, 3.0] {
        assert_near(
            mean(n.iter().map(|n| f64::from(*n == value))),
            1.0 / 3.0,
            0.03,
        );
    }
}

#[test]
fn independent_components_are_uncorrelated() {
    let state =
        ranges("a = 0, n = 0, b = { random = [[-1, -1, 5], [1, 1, 5]], independent = true }")
            .sim(1);
    let b = vectors(column(&state, "b"));
    assert_near(mean(b.iter().map(|b| b.x * b.y)), 0.0, 0.02);
    assert_near(mean(b.iter().map(|b| b.y * b.y)), 1.0 / 3.0, 0.02);
    assert!(b.iter().all(|b| b.z == 5.0));
}

#[test]
fn the_ends_of_a_range_change_without_compiling() {
    let project = ranges("a = { random = [2, 6] }, b = [0, 0, 0], n = 0");
    let mut live = project.live();
    project.edit("scene.toml", "[2, 6]", "[10, 11]");
    assert!(live.reloaded().is_empty());
    live.ask(json!({"cmd": "set", "name": "e/particle_update/keep/a.high", "value": 10.5}));
    assert!(
        numbers(column(&live.step(1), "a"))
            .iter()
            .all(|a| (10.0..=10.5).contains(a))
    );
}

#[test]
fn a_wrong_range_is_an_error_at_its_line() {
    for range in [
        "[1]",
        "[1, 2, 3]",
        "[1, 'User.x']",
        "[0, [1, 1]]",
        "[0, 1], independant = true",
    ] {
        let found = ranges(&format!("a = {{ random = {range} }}, b = [0, 0, 0], n = 0"))
            .check("scene.toml");
        assert!(
            found.len() == 1 && found[0].starts_with("scene.toml:5:") && found[0].contains("error"),
            "{found:?}"
        );
    }
}

#[test]
fn a_disabled_emitter_is_empty_for_readers_and_handlers_and_has_no_dispatch() {
    let reader = "[[emitter]]
name = 'reader'
capacity = 9
emitter_spawn = [{ module = 'spawn_burst', count = 1 }]
particle_update = [{ wgsl = 'var<input> other: Reader; Particle.mass = f32(other.count) + other[0].heat;', other = 'e' }]
on_event = [{ source = 'e', event = 'birth' }]";
    let own = "enabled = false\nparticle_spawn = [{ wgsl = 'var<particle> heat: f32 = 0.5; Particle.heat = 1.0;' }]";
    let project = Project::new(&(burst(3, own) + reader));
    let mut live = project.live();
    let state = live.step(3);
    assert_eq!(emitters(&state)["e"]["alive"], 0);
    assert_eq!(of(&state, "reader", "mass"), &json!([0.5]));
    let stages = project
        .lines("profile scene.toml --steps 2 --json")
        .remove(0)
        .to_string();
    assert!(
        stages.contains("\"reader/") && !stages.contains("\"e/"),
        "{stages}"
    );

    project.edit("scene.toml", "enabled = false", "enabled = true");
    live.expect("reloaded");
    assert_eq!(emitters(&live.step(1))["e"]["alive"], 3);
    project.edit("scene.toml", "enabled = true", "enabled = false");
    live.expect("reloaded");
    assert_eq!(emitters(&live.step(1))["e"]["alive"], 0);
}

#[test]
fn a_warm_up_is_the_first_steps_of_the_same_scene() {
    // 0.51 s is 30.6 steps, so 31.
    let warm = Project::new(&format!("[system]\nwarmup = 0.51\n{SPARKS}"));
    let cold = Project::new(SPARKS);
    for steps in [0, 7] {
        let state = warm.sim(steps);
        assert_eq!(state["step"], steps);
        assert_eq!(
            emitters(&state)["e"]["particles"],
            emitters(&cold.sim(31 + steps))["e"]["particles"]
        );
    }
    let mut live = warm.live();
    let first = live.state();
    live.step(70);
    live.ask(json!({"cmd": "seek", "step": 0}));
    assert_eq!(live.state(), first);
    live.ask(json!({"cmd": "set", "name": "User.power", "value": 5, "replay": true}));
    cold.edit("scene.toml", "power = 2", "power = 5");
    assert_eq!(
        column(&live.state(), "position"),
        column(&cold.sim(31), "position")
    );
}

#[test]
fn times_that_follow_user_values_equal_literal_ones() {
    let scene = |keys: &str| {
        format!("[user]\na = 0.1\nb = 0.9\nc = 0.15\nd = 0.05\n[[emitter]]\nname = 'e'\ncapacity = 99\nloop = true\n{keys}
emitter_spawn = [{{ module = 'spawn_burst', count = 2 }}]")
    };
    let bound = Project::new(&scene(
        "start = 'User.a'\nstop = 'User.b'\nduration = 'User.c'\nloop_delay = 'User.d'",
    ));
    let plain = Project::new(&scene(
        "start = 0.1\nstop = 0.9\nduration = 0.15\nloop_delay = 0.05",
    ));
    assert_eq!(bound.every_step(70), plain.every_step(70));
    // Loops start at 0.1, 0.3, 0.5 and 0.7 s.
    assert_eq!(emitters(&bound.sim(70))["e"]["alive"], 8);
    bound.edit("scene.toml", "'User.a'", "'User.aa'");
    bound.assert_refused(
        "scene.toml:10:",
        "`User.aa` is not in the scene's `[user]` table",
    );
}

#[test]
fn a_replay_equals_a_fresh_run_to_the_bit() {
    let project = Project::new(SPARKS);
    let (mut live, fresh) = (project.live(), Project::new(SPARKS));
    live.step(20);
    // A value that is set part of the way through counts from the start in a replay of it.
    live.ask(json!({"cmd": "set", "name": "User.power", "value": 9}));
    live.step(70);
    for (name, value, from, to) in [
        ("User.power", 3.0, "power = 2", "power = 3"),
        ("User.delay", 0.7, "delay = 0.1", "delay = 0.7"),
        (
            "e/emitter_update/spawn_rate/rate",
            40.0,
            "rate = 100",
            "rate = 40",
        ),
    ] {
        let reply = live.ask(json!({"cmd": "set", "name": name, "value": value, "replay": true}));
        fresh.edit("scene.toml", from, to);
        assert_eq!(reply["step"], 90);
        assert_eq!(emitters(&live.state()), emitters(&fresh.sim(90)), "{name}");
    }
    live.ask(json!({"cmd": "seek", "step": 65}));
    assert_eq!(emitters(&live.state()), emitters(&fresh.sim(65)));
    live.ask(json!({"cmd": "undo"}));
    fresh.edit("scene.toml", "rate = 40", "rate = 100");
    assert_eq!(emitters(&live.state()), emitters(&fresh.sim(65)));
}

#[test]
fn a_save_can_replay_to_the_same_step() {
    let project = Project::new(SPARKS);
    let mut live = Live::start(
        project.command("run scene.toml --stdio --headless --paused --on-reload replay"),
    );
    live.expect("loaded");
    live.step(40);
    project.edit(
        "scene.toml",
        "random(), User.power",
        "random(), 2.0 * User.power",
    );
    live.expect("reloaded");
    assert_eq!(emitters(&live.state()), emitters(&project.sim(40)));
}

#[test]
fn playing_loops_in_the_preview_range() {
    let mut live = Project::new(SPARKS).live();
    live.ask(json!({"cmd": "preview", "steps": [10, 14]}));
    live.ask(json!({"cmd": "play"}));
    let (mut last, mut loops) = (0, 0);
    eventually("two loops", || {
        let step = live.state()["step"].as_u64().unwrap();
        assert!(step <= 14, "{step}");
        loops += u32::from(step < std::mem::replace(&mut last, step));
        loops == 2
    });
}

#[test]
fn solo_and_mute_change_the_picture_and_not_the_particles() {
    let emitter = |name: &str, x: i32, color: &str| {
        format!(
            "[[emitter]]\nname = '{name}'\ncapacity = 1\nposition = [{x}, 1, 0]
emitter_spawn = [{{ module = 'spawn_burst', count = 1 }}]
renderer = [{{ type = 'sprite', blend = 'opaque', color = '{color}', size = 1 }}]\n"
        )
    };
    let camera = "[camera]\nposition = [0, 1, 6]\ntarget = [0, 1, 0]\n";
    let project = Project::new(&format!(
        "{camera}{}{}",
        emitter("a", -1, "#f00"),
        emitter("b", 1, "#0f0")
    ));
    let mut live = project.live();
    let state = live.step(2);
    for (request, shown) in [
        (json!({"cmd": "solo", "item": "a"}), [true, false]),
        (
            json!({"cmd": "solo", "item": "a", "on": false}),
            [true, true],
        ),
        (json!({"cmd": "mute", "item": "a/sprite"}), [false, true]),
    ] {
        live.ask(request);
        live.ask(json!({"cmd": "screenshot", "file": "a.png", "size": [160, 90]}));
        assert_eq!(
            [0, 1].map(|channel| pixels_of(&project.picture("a.png"), channel) > 20),
            shown
        );
        assert_eq!(live.state(), state);
    }
    assert!(live.send(json!({"cmd": "mute", "item": "c"}))["error"].is_string());
}
