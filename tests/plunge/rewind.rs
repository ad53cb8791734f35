//! Going back through checkpoints.

use serde_json::json;

use crate::support::*;

/// Has births, deaths, events that wait for a step, a grid, a moving collider and a user value.
const BUSY: &str = "[user]\nlift = 0\n[[collider]]\nshape = 'sphere'\ncenter = 'vec3f(sin(System.age), 2, 0)'
[[emitter]]\nname = 'e'\nfrom = 'fountain'\ncapacity = 300\noverride = { spawn_rate = { rate = 200 }, initialize = { lifetime = 'random()' }, gravity = { acceleration = 'vec3f(0, User.lift, 0)' } }
grid = [{ name = 'air', resolution = [2, 2], cell_size = 5 }]
particle_update = [{ module = 'sdf_collision' }, { module = 'smoke_emit' }]\non_event = [{ event = 'birth', spawn = 'u32(random() < 0.3)' }]";

#[test]
fn seeking_gives_the_bits_of_a_straight_run_whatever_the_memory() {
    let project = Project::new(BUSY);
    let straight = project.every_step(700);
    for memory in [256, 0] {
        let mut live = Live::start(project.command(&format!(
            "run scene.toml --stdio --headless --paused --rewind-memory {memory}"
        )));
        for step in [700, 699, 31, 30, 650, 1, 100] {
            live.ask(json!({"cmd": "seek", "step": step}));
            assert_eq!(
                live.state()["emitters"],
                straight[step - 1]["emitters"],
                "step {step} with {memory} MiB"
            );
        }
    }
}

#[test]
fn a_value_that_is_set_after_going_back_makes_a_new_future() {
    let project = Project::new(BUSY);
    let run = |detour: bool| {
        let mut live = project.live();
        live.step(if detour { 100 } else { 40 });
        live.ask(json!({"cmd": "seek", "step": 40}));
        live.ask(json!({"cmd": "set", "name": "User.lift", "value": -5}));
        if detour {
            live.ask(json!({"cmd": "seek", "step": 120}));
            // Watching an attribute makes a new version, whose checkpoints are the old one's.
            live.ask(json!({"cmd": "state", "attributes": ["force"]}));
        }
        live.ask(json!({"cmd": "seek", "step": 95}));
        live.state()
    };
    assert_eq!(run(true), run(false));
}

#[test]
fn going_back_after_a_save_shows_what_was_seen_and_before_it_uses_the_new_files() {
    let project = Project::new(&burst(
        1,
        "particle_update = [{ wgsl = 'var<particle> n: u32; Particle.n += 1;' }]",
    ));
    let mut live = project.live();
    live.step(40);
    project.edit("scene.toml", "+= 1", "+= 100");
    live.reloaded();
    live.step(5);
    for (step, expected) in [(42, 240), (39, 3900), (45, 4500)] {
        live.ask(json!({"cmd": "seek", "step": step}));
        assert_eq!(column(&live.state(), "n")[0], expected);
    }
}

#[test]
fn a_restart_has_the_latest_value_also_after_going_back_before_it() {
    let project = Project::new(&format!(
        "[user]\nv = 1\n{}",
        burst(
            1,
            "particle_update = [{ wgsl = 'Particle.size = User.v;' }]"
        )
    ));
    let mut live = project.live();
    live.step(20);
    live.ask(json!({"cmd": "set", "name": "User.v", "value": 5}));
    live.ask(json!({"cmd": "seek", "step": 19}));
    live.ask(json!({"cmd": "restart"}));
    assert_eq!(column(&live.step(1), "size")[0], 5.0);
}
