//! `from`, `override`, templates and the emitter's transform.

use serde_json::json;

use crate::support::*;

const LOG: &str = "var<input> digit: u32; var<particle> log: u32; fn main() { Particle.log = Particle.log * 10 + digit; }";

fn family(child: &str) -> Project {
    let project = Project::new(&format!(
        "[[emitter]]\nname = 'e'\nfrom = 'emitters/parent.toml'\n{child}"
    ))
    .module("log", LOG);
    project.write(
        "emitters/base/grandparent.toml",
        "capacity = 1\nemitter_spawn = [{ module = 'spawn_burst', count = 5 }]
particle_update = [{ module = 'log', name = 'a', digit = 1 }, { module = 'log', name = 'b', digit = 2 }]
stage = [{ name = 's', modules = [{ module = 'log', digit = 7 }] }]",
    );
    project.write(
        "emitters/parent.toml",
        "from = 'base/grandparent.toml'\noverride = { a = { digit = 3 } }
particle_update = [{ module = 'log', name = 'c', digit = 4, before = 'b' }]",
    );
    project
}

#[test]
fn each_level_changes_what_it_inherits() {
    let log = |child: &str| column(&family(child).sim(1), "log").clone();
    assert_eq!(log(""), json!([3427]));
    assert_eq!(
        log("capacity = 2\noverride = { c = { enabled = false }, 's/log' = { digit = '4 + 4' } }"),
        json!([328, 328])
    );
    assert_eq!(
        log(
            "particle_update = [{ module = 'log', digit = 5 }, { module = 'log', digit = 6, after = 'a' }]"
        ),
        json!([364257])
    );
    assert_eq!(
        log("override = { b = { before = 'a' }, s = { iterations = 2 } }"),
        json!([23477])
    );
    assert_eq!(
        log(
            "stage = [{ name = 's', modules = [{ module = 'log', digit = 8 }] }, { name = 't', before = 's', modules = [{ module = 'log', digit = 9 }] }]"
        ),
        json!([342978])
    );
}

#[test]
fn editing_a_grandparent_updates_every_child_live() {
    let project = family(
        "[[emitter]]\nname = 'f'\nfrom = 'emitters/parent.toml'\noverride = { s = { enabled = false } }",
    );
    let mut live = project.live();
    live.step(1);
    project.edit("emitters/base/grandparent.toml", "digit = 2", "digit = 9");
    assert!(live.reloaded().is_empty());
    let state = live.step(1);
    assert_eq!(
        (column(&state, "log"), of(&state, "f", "log")),
        (&json!([34273497]), &json!([342349]))
    );
    assert!(project.check(".").is_empty());
}

#[test]
fn mistakes_in_inheritance_point_at_their_cause() {
    let cycle = family("");
    cycle.edit(
        "emitters/base/grandparent.toml",
        "capacity = 1",
        "from = '../parent.toml'",
    );
    cycle.assert_refused(
        "emitters/base/grandparent.toml:1:8",
        "cycle: emitters/parent.toml -> emitters/base/grandparent.toml -> emitters/parent.toml",
    );
    family("override = { spawn_brust = { count = 1 } }")
        .assert_refused("scene.toml:4:14", "did you mean `spawn_burst`");
    family("override = { a = { digt = 1 } }")
        .assert_refused("scene.toml:4:20", "did you mean `digit`");
    let twice = family("override = { log = { digit = 1 } }");
    twice.edit("emitters/parent.toml", "name = 'c', ", "");
    twice.assert_refused("scene.toml:4:14", "`particle_update/log`, `s/log`");
    Project::new("[[emitter]]\nname = 'e'\nfrom = 'fountian'")
        .assert_refused("scene.toml:3:8", "did you mean `fountain`");
    Project::new("[[emitter]]\nname = 'e'\nfrom = 'rope'\nlinks = 7")
        .assert_refused("scene.toml:4:9", "multiple of `links`");
    Project::new(&burst(1, "override = { a = {} }")).assert_refused("scene.toml:5", "needs `from`");
}

#[test]
fn every_template_shows_something_with_only_a_name() {
    for template in ["fountain", "burst", "trail", "rope", "tentacle", "grass"] {
        let states = Project::new(&format!("[[emitter]]\nname = 'e'\nfrom = '{template}'"))
            .lines("sim scene.toml --steps 30 --every 15");
        let [earlier, later] = [0, 1].map(|index| vectors(column(&states[index], "position")));
        assert!(
            earlier.len() > 20
                && earlier
                    .iter()
                    .zip(&later)
                    .any(|(a, b)| a.distance(*b) > 0.01),
            "{template}"
        );
    }
}

#[test]
fn the_newborn_are_moved_turned_and_scaled_into_the_world() {
    let state = Project::new(&burst(
        1,
        "position = [1, 2, 3]\nrotation = [90, 90, 0]\nscale = 2
particle_spawn = [{ wgsl = 'Particle.position = vec3f(0, 1, 0); Particle.velocity = vec3f(1, 0, 0);' }]",
    ))
    .sim(1);
    assert_close(
        vectors(column(&state, "position"))[0],
        [3.0, 2.0, 3.0],
        1e-5,
    );
    assert_close(
        vectors(column(&state, "velocity"))[0],
        [0.0, 0.0, -2.0],
        1e-5,
    );
}

fn flying(spawn: &str, rest: &str) -> serde_json::Value {
    Project::new(&format!("[[emitter]]\nname = 'e'\ncapacity = 999\nposition = {{ curve = [[0, [0, 0, 0]], [1, [60, 0, 0]]] }}\nemitter_update = [{spawn}]\n{rest}")).sim(5)
}

#[test]
fn a_fast_emitter_spreads_its_births_along_its_path() {
    let state = flying(
        "{ module = 'spawn_rate', rate = 240 }",
        "rotation = [0, 90, 0]\nparticle_spawn = [{ module = 'inherit_velocity', amount = 0.5 }]",
    );
    for (index, (position, velocity)) in vectors(column(&state, "position"))
        .into_iter()
        .zip(vectors(column(&state, "velocity")))
        .enumerate()
    {
        assert_close(position, [(index + 1) as f64 / 4.0, 0.0, 0.0], 1e-4);
        assert_close(velocity, [30.0, 0.0, 0.0], 1e-2);
    }
}

#[test]
fn spawn_distance_keeps_its_spacing_across_steps() {
    let positions = vectors(column(
        &flying("{ module = 'spawn_distance', spacing = 0.3 }", ""),
        "position",
    ));
    assert_eq!(positions.len(), 16);
    positions
        .iter()
        .zip(1..)
        .for_each(|(position, nth)| assert_near(position.x, 0.3 * f64::from(nth), 1e-4));
}

#[test]
fn a_declared_emitter_position_moves_nothing() {
    let scene = burst(
        1,
        "emitter_update = [{ wgsl = 'var<emitter> position: vec3f; Emitter.position.x = 4;' }]\nparticle_spawn = [{ wgsl = 'Particle.position = Emitter.position;' }]",
    );
    assert_eq!(
        *column(&Project::new(&scene).sim(1), "position"),
        json!([[4.0, 0.0, 0.0]])
    );
}

#[test]
fn a_saved_position_is_a_jump_and_a_later_start_restarts() {
    let project =
        Project::new("[[emitter]]\nname = 'e'\nfrom = 'fountain'\nposition = [0, 0, 0]\nstart = 0");
    let mut live = project.live();
    live.step(2);
    project.edit("scene.toml", "[0, 0, 0]", "[50, 0, 0]");
    live.reloaded();
    assert!(
        vectors(column(&live.step(1), "position"))
            .iter()
            .all(|position| (position.x - 25.0).abs() > 24.0)
    );
    project.edit("scene.toml", "start = 0", "start = 9");
    live.reloaded();
    assert_eq!(live.step(1)["emitters"]["e"]["alive"], 0);
}
