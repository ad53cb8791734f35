//! Events and their handlers.

use serde_json::json;

use crate::support::*;

fn with_handler(source: String, capacity: u32, handler: &str) -> Project {
    Project::new(&format!(
        "{source}\n[[emitter]]\nname = 'h'\ncapacity = {capacity}\n[[emitter.on_event]]\nsource = 'e'\n{handler}"
    ))
}

const NOTE_SOURCE: &str = "modules = [{ wgsl = 'var<particle> from: vec2u; Particle.from = vec2u(Event.id, Event.index);' }]";

fn pairs(state: &serde_json::Value) -> Vec<[u32; 2]> {
    serde_json::from_value(of(state, "h", "from").clone()).unwrap()
}

#[test]
fn a_thousand_deaths_give_three_thousand_births_in_that_step_in_order() {
    // The odd ones die first, so that the survivors have had to move.
    let source = burst(
        2000,
        "particle_spawn = [{ wgsl = 'Particle.lifetime = select(0.1, 0.05, Particle.id % 2 == 1); Particle.position.x = f32(Particle.id);' }]",
    );
    let project = with_handler(
        source,
        9000,
        &format!("event = 'death'\nspawn = 3\n{NOTE_SOURCE}"),
    );
    let spawned: Vec<_> = project
        .every_step(7)
        .iter()
        .map(|state| state["emitters"]["h"]["spawned"].as_u64().unwrap())
        .collect();
    assert_eq!(spawned, [0, 0, 3000, 3000, 3000, 6000, 6000]);
    let state = project.repeatable(6);
    let expected: Vec<[u32; 2]> = [1, 0]
        .into_iter()
        .flat_map(|first| (first..2000).step_by(2))
        .flat_map(|id| [0, 1, 2].map(|index| [id, index]))
        .collect();
    assert_eq!(pairs(&state), expected);
    assert!(
        vectors(of(&state, "h", "position"))
            .iter()
            .zip(&expected)
            .all(|(position, [id, _])| position.x == f64::from(*id))
    );
    assert_eq!(
        numbers(of(&state, "h", "age"))[3000..],
        [0.0; 3000],
        "they are first updated in the next step"
    );
    assert_eq!(state["emitters"]["e"]["events"], json!({"death": 2000}));
}

#[test]
fn an_event_carries_attributes_as_they_were_at_its_first_raising() {
    let source = burst(
        4,
        "substeps = 3\nparticle_spawn = [{ module = 'initialize', lifetime = 1 }]
particle_update = [{ wgsl = '''var<event> ping; var<particle> n: u32;
    Particle.force.x = 7; Particle.n += 1;
    if Particle.id == 2 && Engine.substep > 0 { emit(ping); emit(ping); }
    Particle.force.x = 8;''' }]",
    );
    let state = with_handler(source, 9, "event = 'ping'\nmodules = [{ wgsl = 'Particle.velocity = vec3f(Event.force.x, f32(Event.n), 180 * Event.normalized_age);' }]").sim(2);
    let found = vectors(of(&state, "h", "velocity"));
    assert_eq!(found.len(), 2);
    assert_close(found[0], [7.0, 2.0, 2.0], 1e-4);
    assert_close(found[1], [7.0, 5.0, 5.0], 1e-4);
    assert!(column(&state, "force").is_null());
}

#[test]
fn births_and_deaths_carry_transients() {
    let source = burst(
        1,
        "particle_spawn = [{ wgsl = 'Particle.force.y = 2;' }]\nparticle_update = [{ wgsl = 'Particle.force.y = 3; Particle.alive = false;' }]",
    );
    let copy = "modules = [{ wgsl = 'Particle.size = Event.force.y;' }]";
    let project = with_handler(
        source,
        9,
        &format!(
            "event = 'death'\n{copy}\n[[emitter.on_event]]\nsource = 'e'\nevent = 'birth'\n{copy}"
        ),
    );
    assert_eq!(numbers(of(&project.sim(3), "h", "size")), [3.0, 2.0]);
}

#[test]
fn what_a_handler_raises_is_handled_in_the_next_step_even_across_a_reload() {
    let project = Project::new(
        &burst(
            100,
            "[[emitter.on_event]]\nevent = 'birth'\nspawn = 2
modules = [{ wgsl = 'var<particle> generation: u32; Particle.generation = Event.generation + 1;' }]",
        )
        .replace("count = 100", "count = 1"),
    );
    let mut live = project.live();
    assert_eq!(live.step(2)["emitters"]["e"]["spawned"], 7);
    project.edit("scene.toml", "+ 1;", "+ 10 * u32(Event.mass);");
    live.reloaded();
    project.edit("scene.toml", "capacity = 100", "capacity = 200");
    live.reloaded();
    assert_eq!(
        numbers(column(&live.step(1), "generation")),
        [&[0.0, 1.0, 1.0][..], &[2.0; 4], &[12.0; 8]].concat()
    );
}

#[test]
fn spawn_is_worked_out_for_each_event_and_overflow_is_counted() {
    let project = |capacity, rest: &str| {
        with_handler(
            burst(300, ""),
            capacity,
            &format!("event = 'birth'\nspawn = 'Event.id % 3'\n{rest}\n{NOTE_SOURCE}"),
        )
    };
    let expected: Vec<[u32; 2]> = (0..300)
        .flat_map(|id| (0..id % 3).map(move |index| [id, index]))
        .collect();
    assert_eq!(pairs(&project(999, "").sim(1)), expected);
    let full = project(100, "").sim(1);
    assert_eq!(
        (pairs(&full), &full["emitters"]["h"]["dropped"]),
        (expected[..100].into(), &json!(200))
    );
    let limited = project(999, "limit = 30").sim(2);
    assert_eq!(
        (pairs(&limited), &limited["emitters"]["h"]["events_dropped"]),
        (expected[..30].into(), &json!({"on_birth": 270}))
    );
}

#[test]
fn only_roots_raise_and_spawn_counts_chains() {
    let source = burst(
        8,
        "links = 4\nparticle_update = [{ wgsl = 'Particle.position.y = f32(Particle.id); Particle.alive = false;' }]",
    )
    .replace("count = 8", "count = 2");
    let project = with_handler(
        source,
        99,
        &format!("event = 'death'\nspawn = 2\n{NOTE_SOURCE}"),
    );
    project.edit("scene.toml", "capacity = 99", "capacity = 99\nlinks = 3");
    let state = project.sim(1);
    assert_eq!(
        pairs(&state),
        [[0, 0], [0, 1], [4, 0], [4, 1]]
            .map(|pair| [pair; 3])
            .concat()
    );
    assert_eq!(vectors(of(&state, "h", "position"))[11].y, 4.0);
}

#[test]
fn a_stage_over_chains_raises_for_its_root() {
    let source = burst(
        8,
        "links = 4\nstage = [{ name = 's', over = 'chains', modules = [{ wgsl = 'var<event> snap; if Chain[0].id == 4 { emit(snap); }' }] }]",
    );
    assert_eq!(
        pairs(&with_handler(source, 9, &format!("event = 'snap'\n{NOTE_SOURCE}")).sim(1)),
        [[4, 0]]
    );
}

#[test]
fn handlers_act_on_existing_particles() {
    let source = burst(5, "particle_update = [{ wgsl = 'var<event> ping; if Particle.id % 2 == 1 { emit(ping); } Particle.alive &= Particle.id != 1;' }]
[[emitter.on_event]]\nevent = 'ping'\napply = 'source'\nmodules = [{ wgsl = 'Particle.size = 9; Particle.alive = false;' }]");
    let project = with_handler(
        source,
        2,
        "event = 'ping'\napply = 'all'\nmodules = [{ wgsl = 'var<particle> log: u32; Particle.log = Particle.log * 10 + Event.id;' }]",
    );
    project.edit(
        "scene.toml",
        "name = 'h'",
        "name = 'h'\nemitter_spawn = [{ module = 'spawn_burst', count = 2 }]",
    );
    let states = project.every_step(3);
    assert_eq!(*column(&states[0], "size"), json!([0.1, 0.1, 9.0, 0.1]));
    assert_eq!(*column(&states[1], "id"), json!([0, 2, 4]));
    assert_eq!(*of(&states[2], "h", "log"), json!([13, 13]));
}

#[test]
fn a_collision_is_raised_for_a_hit_and_not_for_resting() {
    let source = burst(2, "particle_spawn = [{ wgsl = 'Particle.position = vec3f(3, f32(Particle.id), 0);' }]
particle_update = [{ module = 'gravity' }, { module = 'solve_forces' }, { module = 'sdf_collision' }]\n[[collider]]\nshape = 'plane'");
    let project = with_handler(
        source,
        99,
        "event = 'collision'\nmodules = [{ wgsl = 'Particle.velocity = Event.collision_normal * Event.collision_speed;' }]",
    );
    let state = project.sim(60);
    assert_eq!(state["emitters"]["h"]["spawned"], 1);
    assert_close(
        vectors(of(&state, "h", "position"))[0],
        [3.0, 0.0, 0.0],
        1e-4,
    );
    // The speed is that at the end of the step, so it can be one step of gravity over.
    assert_close(
        vectors(of(&state, "h", "velocity"))[0],
        [0.0, (2.0 * 9.81_f64).sqrt(), 0.0],
        9.81 / 60.0,
    );
    project.edit(
        "scene.toml",
        "'sdf_collision'",
        "'sdf_collision', kill = true",
    );
    assert_eq!(*column(&project.sim(60), "id"), json!([0]));
}

#[test]
fn mistakes_with_events_point_at_their_cause() {
    let handler = |text: &str| with_handler(burst(1, ""), 1, text);
    handler("event = 'deth'").assert_refused("scene.toml:12:9", "did you mean `death`");
    handler("event = 'death'\nmodules = [{ wgsl = 'Event.size = 1;' }]")
        .assert_refused("scene.toml:13", "cannot write `Event.size`");
    handler("event = 'death'\nmodules = [{ wgsl = 'Particle.size = Event.siz;' }]")
        .assert_refused("scene.toml:13", "did you mean `size`");
    handler("event = 'death'\napply = 'source'")
        .assert_refused("scene.toml:10", "belongs to the emitter that raises");
    handler("").assert_refused("scene.toml:10", "needs the key `event`");
    let stack = |stack: &str, code: &str| {
        Project::new(&burst(1, &format!("{stack} = [{{ wgsl = '{code}' }}]")))
    };
    stack("particle_update", "emit(ping);").assert_refused("scene.toml:5", "unknown event `ping`");
    stack("emitter_update", "var<event> ping; emit(ping);")
        .assert_refused("scene.toml:5", "only particles raise");
    stack("particle_spawn", "Particle.size = Event.size;")
        .assert_refused("scene.toml:5", "on_event");
}

#[test]
fn a_burst_flies_out_from_its_event_and_a_negative_spawn_is_none() {
    let source = burst(
        3,
        "particle_spawn = [{ module = 'initialize', position = [10, 0, 0] }]",
    );
    let project = with_handler(source, 99, "event = 'birth'\nspawn = 'i32(Event.id) - 1'");
    project.edit(
        "scene.toml",
        "name = 'h'",
        "name = 'h'\nparticle_spawn = [{ wgsl = 'Particle.position.y += 1;' }, { module = 'radial_velocity' }]",
    );
    assert_eq!(
        *of(&project.sim(1), "h", "velocity"),
        json!([[0.0, 1.0, 0.0]])
    );
}
