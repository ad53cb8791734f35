//! Time's edges, and what must not be lost in a long session.

use serde_json::json;

use crate::support::*;

fn bursting(top: &str, keys: &str, stack: &str, time: f64) -> Project {
    Project::new(&format!(
        "{top}\n[[emitter]]\nname = 'e'\ncapacity = 99\n{keys}\n{stack} = [{{ module = 'spawn_burst', count = 1, time = {time} }}]"
    ))
}

#[test]
fn a_burst_fires_once_in_each_loop_wherever_its_time_lies() {
    for (top, keys, end, loops) in [
        ("", "duration = 0.1\nloop = true", 0.1, 5),
        ("", "duration = 0.1\nloop = 2\nloop_delay = 0.05", 0.1, 2),
        ("", "duration = 0.01\nloop = 3", 0.01, 3),
        (
            "system = { duration = 0.1, loop = true }",
            "start = 0.05",
            0.05,
            5,
        ),
        ("", "stop = 0.1", 0.1, 1),
    ] {
        for (stack, share) in [
            ("emitter_spawn", 0.99),
            ("emitter_update", 0.99),
            ("emitter_update", 0.7),
        ] {
            let project = bursting(top, keys, stack, share * end);
            assert_eq!(
                project.sim(30)["emitters"]["e"]["spawned"],
                loops,
                "{top} {keys} {stack} {share}"
            );
            assert_eq!(project.check("scene.toml"), [""; 0]);
        }
    }
}

#[test]
fn what_can_never_fire_gets_a_warning() {
    for (top, keys, time, words) in [
        ("", "duration = 1\nloop = true", 1.0, "never fires"),
        ("", "start = 1\nstop = 2", 1.5, "`stop`"),
        ("system.duration = 1", "", 2.0, "the system's `duration`"),
        ("system.duration = 1", "start = 1", 0.0, "never spawns"),
    ] {
        let project = bursting(top, keys, "emitter_update", time);
        project.assert_refused("scene.toml:", words);
        assert_eq!(project.sim(200)["emitters"]["e"]["spawned"], 0);
    }
}

#[test]
fn ages_keep_time_for_a_year() {
    // Each age, with the precision of an f32 there.
    let ages = [
        (8190.0, 0.001),
        (131000.0, 0.016),
        (2.6e6, 0.25),
        (3.15e7, 2.0),
    ];
    let list = ages.map(|(age, _)| format!("{age:?}")).join(", ");
    let code = format!(
        "substeps = 16\nparticle_spawn = [{{ wgsl = 'Particle.age = array({list})[Particle.id];' }}]"
    );
    let found = numbers(column(&Project::new(&burst(4, &code)).sim(600), "age"));
    found
        .iter()
        .zip(ages)
        .for_each(|(found, (age, precision))| assert_near(*found, age + 10.0, precision));
}

#[test]
fn wrapped_time_starts_again_each_hour() {
    let code = "particle_update = [{ wgsl = 'Particle.position = vec3f(Engine.time, Engine.wrapped_time, 0);' }]";
    let state = Project::new(&format!("step_rate = 0.01\n{}", burst(1, code))).sim(40);
    assert_close(
        vectors(column(&state, "position"))[0],
        [3900.0, 300.0, 0.0],
        0.0,
    );
}

#[test]
fn noise_does_not_jump_at_the_hour() {
    let code = "particle_update = [{ wgsl = 'Particle.size = noise::clock();' }]";
    let states = Project::new(&format!("step_rate = 0.001\n{}", burst(1, code))).every_step(9);
    let clocks = states
        .iter()
        .map(|state| numbers(column(state, "size"))[0].round());
    assert_eq!(
        Vec::from_iter(clocks),
        [0., 1000., 2000., 3000., 3200., 2200., 1200., 200., 800.]
    );
}

#[test]
fn a_lower_step_rate_brings_no_surge_of_births() {
    let project = Project::new(
        "step_rate = 240\n[[emitter]]\nname = 'e'\ncapacity = 99\nemitter_update = [{ module = 'spawn_rate', rate = 1 }]",
    );
    let mut live = project.live();
    live.step(216);
    project.edit("scene.toml", "240", "30");
    live.expect("reloaded");
    assert_eq!(live.step(3)["emitters"]["e"]["spawned"], 1);
}

#[test]
fn a_saved_step_rate_keeps_the_timeline_where_it_is() {
    let emitter = |name: &str, keys: &str| {
        format!(
            "[[emitter]]\nname = '{name}'\ncapacity = 999\n{keys}\nemitter_update = [{{ module = 'spawn_rate', rate = 60 }}]\n"
        )
    };
    let emitters = [
        emitter("stops", "stop = 3.5"),
        emitter("starts", "start = 3.5"),
        emitter("loops", "duration = 0.5\nloop = true\nloop_delay = 0.3"),
    ];
    for rate in [30, 120] {
        let project = Project::new(&format!("step_rate = 60\n{}", emitters.concat()));
        let mut live = project.live();
        live.step(180);
        project.edit(
            "scene.toml",
            "step_rate = 60",
            &format!("step_rate = {rate}"),
        );
        assert_eq!(live.expect("reloaded")["notices"], json!([]));
        let state = live.step(rate);
        assert_eq!(
            ["stops", "starts", "loops"].map(|name| &state["emitters"][name]["spawned"]),
            [210, 30, 150]
        );
    }
}

#[test]
fn a_value_set_by_hand_outlives_going_back_and_setting_another() {
    let code = "particle_update = [{ wgsl = 'Particle.position = vec3f(User.p, User.q, 0);' }]";
    let project = Project::new(&format!("user = {{ p = 1, q = 1 }}\n{}", burst(1, code)));
    let mut live = project.live();
    live.step(20);
    live.ask(json!({"cmd": "set", "name": "User.p", "value": 7}));
    live.ask(json!({"cmd": "seek", "step": 3}));
    live.ask(json!({"cmd": "set", "name": "User.q", "value": 9}));
    assert_eq!(
        column(&live.step(17), "position"),
        &json!([[1.0, 9.0, 0.0]])
    );
    assert_eq!(column(&live.step(1), "position"), &json!([[7.0, 9.0, 0.0]]));
    live.ask(json!({"cmd": "restart"}));
    assert_eq!(column(&live.step(1), "position"), &json!([[7.0, 9.0, 0.0]]));
}

#[test]
fn a_value_set_by_hand_follows_its_item_or_its_loss_is_reported() {
    let project = Project::new(&burst(
        1,
        "particle_update = [{ wgsl = 'Particle.size = 0;' }, { module = 'digit', value = 1 }]",
    ))
    .module(
        "digit",
        "var<input> value: f32; fn main() { Particle.size = 10 * Particle.size + value; }",
    );
    let mut live = project.live();
    live.ask(json!({"cmd": "set", "name": "e/particle_update/digit/value", "value": 7}));
    for (from, to, size, notices) in [
        (
            "{ module = 'digit'",
            "{ module = 'digit', value = 2 }, { module = 'digit'",
            27.0,
            0,
        ),
        ("{ module = 'digit', value = 2 }, ", "", 7.0, 0),
        ("value = 1", "value = 3", 3.0, 1),
    ] {
        project.edit("scene.toml", from, to);
        let event = live.expect("reloaded");
        assert_eq!(
            event["notices"].as_array().unwrap().len(),
            notices,
            "{event}"
        );
        assert_eq!(column(&live.step(1), "size"), &json!([size]));
    }
}

#[test]
fn pending_events_survive_a_smaller_capacity_or_are_counted() {
    let handlers = "on_event = [{ event = 'birth', apply = 'source', modules = [{ wgsl = 'var<event> echo; emit(echo);' }] },
        { event = 'echo', apply = 'source', modules = [{ wgsl = 'Particle.mass += f32(Event.id);' }] }]";
    let project = Project::new(&burst(100, handlers));
    let mut live = project.live();
    live.step(1);
    project.edit("scene.toml", "capacity = 100", "capacity = 40");
    live.expect("reloaded");
    let state = live.step(2);
    assert_eq!(
        numbers(column(&state, "mass")),
        Vec::from_iter((1..=40).map(f64::from))
    );
    assert_eq!(
        [
            &state["emitters"]["e"]["events"]["echo"],
            &state["emitters"]["e"]["events_dropped"]["on_echo"]
        ],
        [100, 60]
    );
}

#[test]
fn an_unknown_key_is_warned_of_and_quit_interrupts_a_long_seek() {
    let project = Project::new(&burst(1, ""));
    let mut live = project.live();
    let reply = live.ask(json!({"cmd": "step", "stpes": 5}));
    assert!(
        reply["step"] == 1 && reply["warning"].as_str().unwrap().contains("`steps`"),
        "{reply}"
    );
    assert_eq!(
        live.ask(json!({"cmd": "step", "steps": 1})).get("warning"),
        None
    );
    let reply = live.send("{\"cmd\": \"seek\", \"step\": 4000000000}\n{\"cmd\": \"quit\"}");
    assert!(reply["error"].as_str().unwrap().contains("interrupted"));
    assert!(live.process.0.wait().unwrap().success());
}
