//! Emitters and effects with nothing to do cost no dispatches, and wake up on time.

use serde_json::{Value, json};

use crate::support::*;

/// Each is empty for a while between births.
const EMITTERS: [&str; 6] = [
    "emitter_spawn = [{ module = 'spawn_burst', count = 3 }]",
    "emitter_spawn = [{ module = 'spawn_burst', count = 3, time = 'User.late' }]",
    "duration = 0.05\nloop = 3\nloop_delay = 0.2\nemitter_update = [{ module = 'spawn_rate', rate = 100 }]",
    "duration = 0.3\nloop = true\nemitter_update = [{ module = 'spawn_burst', count = 2, time = 0.15 }]",
    "emitter_update = [{ wgsl = 'Emitter.spawn_count += u32(Engine.step % 17 == 16);' }]",
    "emitter_update = [{ module = 'spawn_rate', rate = 'User.rate' }]",
];

/// The CPU cannot foresee an emitter whose `start` is a user value, so it leaves nothing out for those.
fn scene(system: &str, start: &str) -> Project {
    let emitter = |(index, spawning): (usize, &str)| {
        format!(
            "[[emitter]]\nname = 'e{index}'\ncapacity = 20\nstart = {start}\n{spawning}
particle_spawn = [{{ module = 'initialize', lifetime = 0.04 }}, {{ module = 'cone_velocity' }}]
particle_update = [{{ module = 'solve_forces' }}]\n"
        )
    };
    let emitters: String = EMITTERS.into_iter().enumerate().map(emitter).collect();
    Project::new(&format!(
        "user = {{ start = 0.1, late = 0.4, rate = 0 }}\n{system}\n{emitters}"
    ))
}

fn spawned(state: &Value) -> Vec<u64> {
    Vec::from_iter((0..6).map(|index| {
        state["emitters"][format!("e{index}")]["spawned"]
            .as_u64()
            .unwrap()
    }))
}

#[test]
fn leaving_out_dispatches_changes_no_result() {
    for system in ["", "[system]\nduration = 0.6\nloop = true"] {
        let [foreseen, unforeseen] =
            ["0.1", "'User.start'"].map(|start| scene(system, start).every_step(90));
        for (step, (found, expected)) in foreseen.iter().zip(&unforeseen).enumerate() {
            assert_eq!(found, expected, "step {step} of `{system}`");
        }
        assert!(
            !system.is_empty() || spawned(&foreseen[89]) == [3, 3, 15, 10, 5, 0],
            "{:?}",
            spawned(&foreseen[89])
        );
    }
}

#[test]
fn a_value_a_save_and_a_seek_wake_an_idle_emitter() {
    let project = scene("", "0.1");
    let mut live = project.live();
    let take = |live: &mut Live, steps: u32| (0..steps).map(|_| live.step(1)).last().unwrap();
    let early = take(&mut live, 8);
    take(&mut live, 40);
    live.ask(json!({"cmd": "seek", "step": 3}));
    assert_eq!(take(&mut live, 5), early);
    assert_eq!(spawned(&take(&mut live, 40))[1], 3);
    live.ask(json!({"cmd": "set", "name": "User.rate", "value": 60}));
    assert_eq!(spawned(&take(&mut live, 4))[5], 4);
    project.edit(
        "scene.toml",
        EMITTERS[0],
        &format!(
            "{}\nemitter_update = [{{ module = 'spawn_rate', rate = 120 }}]",
            EMITTERS[0]
        ),
    );
    live.reloaded();
    assert_eq!(spawned(&take(&mut live, 2))[0], 3 + 4);
}

#[test]
fn finished_emitters_and_effects_take_no_dispatches() {
    let short = burst(
        5,
        "particle_spawn = [{ module = 'initialize', lifetime = 0.04 }]\nparticle_update = [{ module = 'solve_forces' }]",
    );
    let project = Project::new(&format!(
        "{short}[[effect]]\nname = 'hit'\nfrom = 'inner.toml'\ninstances = [{{}}]"
    ));
    project.write("inner.toml", &short);
    let dispatches = |warmup: u32| -> u64 {
        let report = project
            .lines(&format!(
                "profile scene.toml --warmup {warmup} --steps 1 --json"
            ))
            .remove(0);
        report["stages"]
            .as_array()
            .unwrap()
            .iter()
            .map(|stage| stage["dispatches"].as_u64().unwrap())
            .sum()
    };
    // The clocks of the system and of the emitter go on.
    assert!(
        dispatches(1) > 8 && dispatches(20) == 2,
        "{} {}",
        dispatches(1),
        dispatches(20)
    );

    let mut live = project.live();
    (0..20).for_each(|_| drop(live.step(1)));
    live.ask(json!({"cmd": "spawn", "effect": "hit"}));
    assert_eq!(live.step(1)["emitters"]["hit/e"]["alive"], 5);
}

#[test]
fn a_late_instance_starts_beside_steady_ones_and_a_moved_one_comes_to_rest() {
    let project = Project::new(
        "[[effect]]\nname = 'hit'\nfrom = 'inner.toml'\ninstances = [{ position = [1, 0, 0] }, { time = 0.2 }]",
    );
    project.write(
        "inner.toml",
        &burst(
            1,
            "particle_update = [{ wgsl = 'Particle.velocity = Emitter.velocity;' }]",
        ),
    );
    let mut live = project.live();
    let alive = Vec::from_iter((0..20).map(|_| live.step(1)["effects"]["hit"]["alive"].clone()));
    assert_eq!([&alive[11], &alive[12]], [1, 2]);
    project.edit("scene.toml", "[1, 0, 0]", "[2, 0, 0]");
    live.reloaded();
    let state = (0..5).map(|_| live.step(1)).last().unwrap();
    assert_eq!(
        numbers(&state["emitters"]["hit/e"]["particles"]["velocity"][0]),
        [0.0; 3]
    );
}

#[test]
fn a_scan_that_was_fitted_to_few_particles_still_handles_many() {
    let project = Project::new(
        "[[emitter]]\nname = 'e'\ncapacity = 200000
        emitter_update = [{ module = 'spawn_burst', count = 100000, time = 0.05 }]
        particle_update = [{ wgsl = 'Particle.alive = Particle.id % 25000 == 7;' }]",
    );
    let states = project.every_step(6);
    assert_eq!(
        numbers(column(&states[5], "id")),
        [7.0, 25007.0, 50007.0, 75007.0]
    );
}
