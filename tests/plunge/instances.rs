//! Effects: a scene that is played many times.

use glam::{DQuat, DVec3};
use serde_json::{Value, json};

use crate::renderers::{framed, picture_of, red_area, red_box};
use crate::support::*;

/// Uses random numbers, the timeline, user curves, system and emitter attributes, events, a reader,
/// neighbours and a rope.
const BUSY: &str = "user = { power = 2, pulse = { curve = [[0, 0], [0.3, 3]] } }
[system]\nupdate = [{ wgsl = 'var<system> sum: f32; System.sum += random();' }]
[[emitter]]\nname = 'a'\ncapacity = 40\ncell_size = 0.5\nstart = 0.05\nduration = 0.1\nloop = 2
position = 'vec3f(Emitter.loop_age, 0, 0)'
emitter_update = [{ module = 'spawn_rate', rate = 200 }]
particle_spawn = [{ module = 'initialize', lifetime = { random = [0.05, 0.3] } }, { module = 'cone_velocity', speed = 'User.power + User.pulse + System.sum' }]
particle_update = [{ module = 'flock' }, { module = 'gravity' }, { module = 'solve_forces' }]
[[emitter]]\nname = 'b'\ncapacity = 90
emitter_update = [{ module = 'spawn_from', source = 'a', rate = 10 }]
particle_spawn = [{ module = 'initialize', lifetime = 0.2 }, { module = 'particle_location', source = 'a' }]
on_event = [{ source = 'a', event = 'death', spawn = 2, modules = [{ wgsl = 'Particle.velocity = Event.velocity * random();' }] }]
[[emitter]]\nname = 'rope'\nfrom = 'rope'";

/// Two particles that live for `User.life`, at x = 1 and moving along x.
const PAIR: &str = "user = { life = 0.1, power = 1 }
[[emitter]]\nname = 'e'\ncapacity = 2\nemitter_spawn = [{ module = 'spawn_burst', count = 2 }]
particle_spawn = [{ wgsl = '''Particle.lifetime = User.life; Particle.position.x = 1; Particle.velocity.x = User.power;
    Particle.size = random(); Particle.color = vec4f(1, 0, 0, 1);''' }]";

fn playing(inner: &str, rest: &str) -> Project {
    let project = Project::new(&format!(
        "[[effect]]\nname = 'hit'\nfrom = 'inner.toml'\n{rest}"
    ));
    project.write("inner.toml", inner);
    project
}

fn counts(state: &Value, effect: &str) -> [u64; 3] {
    ["alive", "spawned", "dropped"].map(|key| state["effects"][effect][key].as_u64().unwrap())
}

/// An attribute of one instance's particles.
fn in_instance(state: &Value, emitter: &str, attribute: &str, instance: usize) -> Value {
    let owners = of(state, emitter, "instance").as_array().unwrap();
    let all = owners
        .iter()
        .zip(of(state, emitter, attribute).as_array().unwrap());
    all.filter(|(owner, _)| **owner == instance)
        .map(|(_, value)| value.clone())
        .collect()
}

#[test]
fn each_instance_equals_its_scene_run_alone() {
    // All three are in one place, so any leak between them would show.
    let project = playing(
        BUSY,
        "instances = [{ seed = 7 }, { seed = 8, user = { power = 5 } }, { seed = 7, time = 0.1 }]",
    );
    let together = project.repeatable(24);
    for (instance, seed, steps, flags) in [
        (0, 7, 24, ""),
        (1, 8, 24, "--set User.power=5"),
        (2, 7, 18, ""),
    ] {
        project.write("alone.toml", &format!("seed = {seed}\n{BUSY}"));
        let alone = project
            .lines(&format!("sim alone.toml --steps {steps} {flags}"))
            .remove(0);
        for (name, emitter) in alone["emitters"].as_object().unwrap() {
            assert!(emitter["alive"].as_u64() > Some(5), "{name}");
            for (attribute, values) in emitter["particles"].as_object().unwrap() {
                assert_eq!(
                    &in_instance(&together, &format!("hit/{name}"), attribute, instance),
                    values,
                    "{name} {attribute} {instance}"
                );
            }
        }
    }
}

#[test]
fn a_thousand_instances_take_the_dispatches_and_draws_of_two() {
    let stages = |count: usize| {
        let project = playing(BUSY, &format!("instances = [{}]", "{},".repeat(count)));
        let report = project
            .lines("profile scene.toml --steps 2 --warmup 4 --draw --json")
            .remove(0);
        assert_eq!(report["emitters"]["hit/rope"]["alive"], 32 * count);
        let stages = report["stages"].as_array().unwrap().iter();
        Vec::from_iter(stages.map(|stage| (stage["name"].clone(), stage["dispatches"].clone())))
    };
    assert_eq!(stages(2), stages(1000));
}

#[test]
fn the_transform_stands_outside_the_emitters_own() {
    let inner = format!("{PAIR}\nposition = [0, 0, 1]\nrotation = [0, 0, 90]");
    let state = playing(
        &inner,
        "instances = [{ position = [10, 0, 0], rotation = [90, 0, 0], scale = 2 }, {}]",
    )
    .sim(1);
    let turn = DQuat::from_rotation_x(90_f64.to_radians());
    let [positions, velocities] =
        ["position", "velocity"].map(|name| vectors(of(&state, "hit/e", name)));
    assert_close(
        positions[0],
        (DVec3::X * 10.0 + turn * DVec3::new(0.0, 2.0, 2.0)).into(),
        1e-5,
    );
    assert_close(velocities[0], (turn * DVec3::Y * 2.0).into(), 1e-5);
    assert_close(positions[2], [0.0, 1.0, 1.0], 1e-5);
    assert_eq!(
        [of(&state, "hit/e", "instance"), of(&state, "hit/e", "id")],
        [&json!([0, 0, 1, 1]), &json!([0, 1, 0, 1])]
    );
    assert_ne!(
        in_instance(&state, "hit/e", "size", 0),
        in_instance(&state, "hit/e", "size", 1),
        "each has its own seed"
    );
}

#[test]
fn an_instance_frees_its_place_and_overflow_harms_none() {
    let list = "capacity = 2\ninstances = [{ user = { life = 1 } }, {}, { time = 0.05 }, { time = 0.2, user = { power = 9 } }]";
    let states = playing(PAIR, list).every_step(14);
    assert_eq!(
        [1, 4, 8, 13].map(|step| counts(&states[step], "hit")),
        [[2, 2, 0], [2, 2, 1], [1, 2, 1], [2, 3, 1]]
    );
    assert_eq!(of(&states[13], "hit/e", "instance"), &json!([0, 0, 2, 2]));
    assert_eq!(in_instance(&states[13], "hit/e", "id", 2), json!([0, 1]));
    assert_eq!(in_instance(&states[13], "hit/e", "velocity", 2)[0][0], 9.0);
    assert_eq!(
        in_instance(&states[13], "hit/e", "size", 0),
        in_instance(&states[1], "hit/e", "size", 0)
    );
}

#[test]
fn an_instance_lasts_while_it_can_still_spawn() {
    let emitter = "[[emitter]]\nname = 'e'\ncapacity = 9\nparticle_spawn = [{ module = 'initialize', lifetime = 0.05 }]\n";
    for (timing, births, last_alive) in [
        (
            "emitter_update = [{ module = 'spawn_burst', count = 1, time = 0.25 }]",
            1,
            15..19,
        ),
        (
            "start = 0.25\nemitter_spawn = [{ module = 'spawn_burst', count = 1 }]",
            1,
            15..19,
        ),
        (
            "duration = 0.25\nemitter_update = [{ module = 'spawn_rate', rate = 8 }]",
            2,
            14..19,
        ),
        (
            "duration = 0.2\nloop = 2\nemitter_update = [{ module = 'spawn_burst', count = 1 }]",
            2,
            12..16,
        ),
    ] {
        let states = playing(&format!("{emitter}{timing}"), "instances = [{}]").every_step(40);
        let last = states
            .iter()
            .rposition(|state| counts(state, "hit")[0] == 1)
            .unwrap();
        assert!(last_alive.contains(&last), "{timing}: {last}");
        assert_eq!(
            states[39]["emitters"]["hit/e"]["spawned"], births,
            "{timing}"
        );
    }
}

#[test]
fn events_start_instances_with_their_values() {
    let handler = "capacity = 3\non_event = [{ source = 'e', event = 'death', scale = 2, orientation = [0, 0, 1, 0], user = { power = 'f32(Event.id)', life = 5 } }]\n";
    let source = burst(
        5,
        "particle_spawn = [{ wgsl = 'Particle.lifetime = 0.05; Particle.position.y = f32(Particle.id);' }]",
    );
    let state = playing(PAIR, &format!("{handler}{source}")).repeatable(6);
    assert_eq!(counts(&state, "hit"), [3, 3, 2]);
    for instance in 0..3 {
        let first = |name| vectors(&in_instance(&state, "hit/e", name, instance))[0];
        assert_close(first("position"), [-2.0, instance as f64, 0.0], 1e-5);
        assert_close(first("velocity"), [-2.0 * instance as f64, 0.0, 0.0], 1e-5);
    }
}

#[test]
fn effects_nest_and_their_transforms_compose() {
    let middle = "[[effect]]\nname = 'in'\nfrom = 'pair.toml'\ncapacity = 2\ninstances = [{ position = [0, 1, 0] }, { time = 0.2 }]";
    let project = playing(
        middle,
        "capacity = 3\ninstances = [{ scale = 2 }, { position = [0, 0, 5], rotation = [0, 0, 90] }]",
    );
    project.write("pair.toml", PAIR);
    let states = project.every_step(25);
    let positions = vectors(of(&states[2], "hit/in/e", "position"));
    assert_close(positions[0], [2.0, 2.0, 0.0], 1e-5);
    assert_close(positions[2], [-1.0, 1.0, 5.0], 1e-5);
    let alive =
        [2, 10, 14, 24].map(|step| ["hit", "hit/in"].map(|name| counts(&states[step], name)[0]));
    assert_eq!(alive, [[2, 2], [2, 0], [2, 2], [0, 0]]);
}

#[test]
fn instances_meet_the_outer_colliders_only() {
    let inner = format!(
        "collider = [{{ shape = 'plane' }}]\n{}",
        burst(
            1,
            "particle_update = [{ module = 'gravity' }, { module = 'solve_forces' }, { module = 'sdf_collision' }]"
        )
    );
    let state = playing(&inner, "instances = [{ position = [0, 0.5, 0] }]\n[[collider]]\nshape = 'box'\ncenter = [0, -2, 0]\nsize = [2, 2, 2]").sim(60);
    assert_close(
        vectors(of(&state, "hit/e", "position"))[0],
        [0.0, -1.0, 0.0],
        1e-3,
    );
}

#[test]
fn what_cannot_be_instanced_is_refused_at_its_line() {
    let effect = |from: &str, capacity: u32| {
        format!("[[effect]]\nname = 'x'\nfrom = '{from}'\ncapacity = {capacity}")
    };
    for (inner, rest, place, words) in [
        (effect("scene.toml", 1), "", "inner.toml:3", "cycle"),
        (
            effect("fountain", 1000),
            "capacity = 1000",
            "inner.toml:4",
            "1000000 instances",
        ),
        (
            burst(1_000_000, ""),
            "capacity = 100",
            "scene.toml:4",
            "the limit is",
        ),
        (
            format!("[system]\nwarmup = 1\n{}", burst(1, "")),
            "",
            "scene.toml:3",
            "warmup",
        ),
        (
            format!("step_rate = 30\n{}", burst(1, "")),
            "",
            "scene.toml:3",
            "step_rate",
        ),
        (
            burst(
                1,
                "grid = [{ name = 'air', resolution = [4, 4], cell_size = 1 }]",
            ),
            "",
            "scene.toml:3",
            "grid",
        ),
        (
            PAIR.into(),
            "instances = [{ user = { powr = 1 } }]",
            "scene.toml:4",
            "`powr` is not in",
        ),
        (
            PAIR.into(),
            "instances = [{ user = { power = [1, 2] } }]",
            "scene.toml:4",
            "`power` is `f32`",
        ),
        (
            PAIR.into(),
            "on_event = [{ source = 'gun', event = 'death' }]",
            "scene.toml:4",
            "gun",
        ),
    ] {
        playing(&inner, rest).assert_refused(place, words);
    }
    Project::new(&effect("nowhere.toml", 1)).assert_refused("scene.toml:3", "nowhere.toml");
    let deep = Project::new(&effect("1.toml", 1));
    (1..7).for_each(|level| {
        deep.write(
            &format!("{level}.toml"),
            &effect(&format!("{}.toml", level + 1), 1),
        )
    });
    deep.assert_refused("4.toml:3", "deeper");
}

#[test]
fn a_spawn_request_is_replayed_by_seeking_and_survives_a_save() {
    let project = playing(
        &format!("{PAIR}\nparticle_update = [{{ wgsl = 'Particle.position.y += 1.0;' }}]"),
        "",
    );
    let mut live = project.live();
    live.step(3);
    live.ask(json!({"cmd": "spawn", "effect": "hit", "position": [0, 10, 0], "user": {"life": 5}}));
    for wrong in [
        json!({"effect": "hat"}),
        json!({"effect": "hit", "user": {"lif": 1}}),
        json!({"effect": "hit", "position": [1]}),
    ] {
        let mut request = wrong.clone();
        request["cmd"] = "spawn".into();
        assert!(live.send(request)["error"].is_string(), "{wrong}");
    }
    let later = live.step(4);
    assert_eq!(of(&later, "hit/e", "position")[0], json!([1.0, 14.0, 0.0]));
    live.ask(json!({"cmd": "seek", "step": 2}));
    assert_eq!(counts(&live.state(), "hit"), [0, 0, 0]);
    live.ask(json!({"cmd": "seek", "step": 7}));
    assert_eq!(live.state(), later);

    project.edit("inner.toml", "Particle.position.y += 1.0;", "var<particle> mark: f32 = 3.0; Particle.position.y += Particle.mark; Particle.mark += 1.0;");
    live.reloaded();
    let saved = live.step(2);
    assert_eq!(of(&saved, "hit/e", "position")[1], json!([1.0, 21.0, 0.0]));
    project.edit("scene.toml", "name = 'hit'", "name = 'hit'\ncapacity = 200");
    live.reloaded();
    assert_eq!(
        of(&live.step(1), "hit/e", "position")[1],
        json!([1.0, 26.0, 0.0])
    );
}

#[test]
fn faults_traces_and_explain_know_the_instances() {
    let inner = format!(
        "{PAIR}\nparticle_update = [{{ name = 'root', wgsl = 'Particle.position.y = sqrt(User.power - f32(Particle.id) * Particle.age);' }}]"
    );
    let project = playing(
        &inner,
        "capacity = 10\ninstances = [{ user = { power = 4 } }, { user = { power = 9 } }, { user = { power = 0.04 } }]",
    );
    let failed = project.run("sim scene.toml --steps 5");
    let fault = &json_lines(&failed)[0]["faults"][0];
    assert_eq!(
        ["emitter", "instance", "particle", "step"].map(|key| &fault[key]),
        [&json!("hit/e"), &json!(2), &json!(1), &json!(3)]
    );
    let trace = project
        .lines("trace scene.toml --step 2 --particle hit/e:1:0 --json")
        .remove(0);
    assert_eq!(
        (&trace["instance"], &trace["after"]["position"]),
        (&json!(1), &json!([1.0, 3.0, 0.0]))
    );

    let explained = project.lines("explain scene.toml --json").remove(0);
    let particles = 10
        * 2
        * explained["emitters"]["hit/e"]["bytes_per_particle"]
            .as_u64()
            .unwrap();
    assert!(explained["effects"]["hit"]["bytes"].as_u64().unwrap() > particles);
}

#[test]
fn instances_are_drawn_at_their_own_scale_and_with_their_own_values() {
    let inner = format!(
        "user = {{ side = 1 }}\n{}",
        burst(
            1,
            "renderer = [{ type = 'mesh', mesh = 'quad', size = 'User.side', color = '#f00', lit = false }]"
        )
    );
    let project = playing(&inner, "");
    project.write("scene.toml", &framed("[[effect]]\nname = 'hit'\nfrom = 'inner.toml'
        instances = [{ position = [-1, 0, 0], scale = 0.5 }, { position = [1, 1, 0], user = { side = 0.8 } }]"));
    let picture = picture_of(&project, 1);
    assert_near(red_area(&picture), 0.25 + 0.64, 0.02);
    assert_eq!(red_box(&picture), [75, 60, 340, 225]);
}

#[test]
fn the_points_that_modules_are_given_follow_the_instance() {
    let inner = format!(
        "{PAIR}\nparticle_update = [{{ module = 'vortex', center = [0, 0, 1], axis = [1, 0, 0] }}, {{ module = 'point_attraction', center = [0, 2, 0] }}, {{ module = 'solve_forces' }}]"
    );
    let state = playing(
        &inner,
        "instances = [{}, { position = [50, 0, 0], rotation = [0, 0, 90] }]",
    )
    .sim(5);
    let [plain, moved] =
        [0, 1].map(|instance| vectors(&in_instance(&state, "hit/e", "position", instance))[0]);
    assert!(plain.y.abs() > 0.01);
    assert_close(moved, [50.0 - plain.y, plain.x, plain.z], 1e-4);
}

#[test]
fn removing_a_listed_instance_leaves_the_others_in_their_own_places() {
    let project = playing(
        &PAIR.replace("life = 0.1", "life = 9"),
        "instances = [{ position = [10, 0, 0] }, { position = [20, 0, 0] }]",
    );
    let mut live = project.live();
    live.step(2);
    project.edit("scene.toml", "{ position = [10, 0, 0] }, ", "");
    live.reloaded();
    assert_eq!(
        of(&live.step(2), "hit/e", "position"),
        &json!([[21.0, 0.0, 0.0], [21.0, 0.0, 0.0]])
    );
}

#[test]
fn an_instance_in_the_last_step_starts_and_a_later_one_gets_a_warning() {
    let project = playing(
        PAIR,
        "instances = [{ time = 0.099 }, { time = 0.1 }]\n[system]\nduration = 0.1",
    );
    project.assert_refused("scene.toml:2", "never starts");
    assert_eq!(counts(&project.sim(9), "hit")[1], 1);
}

#[test]
fn a_fault_in_an_effects_handler_names_the_handler() {
    let project = playing(
        PAIR,
        &format!(
            "on_event = [{{ source = 'e', event = 'birth', scale = '1 / f32(Event.id)' }}]\n{}",
            burst(1, "")
        ),
    );
    let state = json_lines(&project.run("sim scene.toml --steps 3")).remove(0);
    assert!(
        state["faults"][0]["stage"]
            .as_str()
            .unwrap()
            .ends_with("on_birth"),
        "{}",
        state["faults"]
    );
}

#[test]
fn a_fault_halts_every_instance() {
    let project =
        Project::new("[[effect]]\nname = 'hit'\nfrom = 'inner.toml'\ninstances = [{}, {}]");
    project.write("inner.toml", &burst(2, "particle_update = [{ wgsl = 'Particle.size = select(0.0, 1 / Particle.position.x, Particle.age > 0.04);' }]"));
    let state = json_lines(&project.run("sim scene.toml --steps 40")).remove(0);
    let ages = numbers(&state["emitters"]["hit/e"]["particles"]["age"]);
    assert!(
        ages.len() == 4 && ages.iter().all(|age| (age - 0.05).abs() < 1e-6),
        "{ages:?}"
    );
}
