//! Warnings about valid scenes that cannot do what was meant.

use crate::support::*;

fn warnings(spawn: &str, update: &str) -> Vec<String> {
    Project::new(&burst(
        10,
        &format!("particle_spawn = [{spawn}]\nparticle_update = [{update}]"),
    ))
    .check("scene.toml")
}

#[track_caller]
fn assert_warns(found: &[String], line: u32, words: &str) {
    let is_right = |warning: &String| {
        warning.starts_with(&format!("scene.toml:{line}:"))
            && warning.contains(" warning: ")
            && warning.contains(words)
    };
    assert!(found.len() == 1 && is_right(&found[0]), "{found:?}");
}

#[test]
fn a_force_needs_a_solver_after_it() {
    let (push, solver) = (
        "{ wgsl = 'Particle.force.x += 1.0;' }",
        "{ module = 'solve_forces' }",
    );
    assert_warns(
        &warnings("", "{ module = 'gravity' }"),
        6,
        "add `solve_forces`",
    );
    assert_warns(
        &warnings(
            "",
            "{ module = 'gravity' }, { module = 'solve_forces', enabled = false }",
        ),
        6,
        "add `solve_forces`",
    );
    assert_warns(
        &warnings("", &format!("{push}, {solver},\n{push}")),
        7,
        "move it before `solve_forces`",
    );
    assert_warns(
        &warnings("", &format!("{solver},\n{{ module = 'gravity' }}")),
        6,
        "`solve_forces` should run after `gravity`",
    );
    let own_solver = "{ wgsl = 'Particle.position += Particle.force * Engine.dt;' }";
    for fine in [
        format!("{push}, {solver}"),
        format!("{push}, {own_solver}"),
        "{ module = 'gravity', enabled = false }".into(),
    ] {
        assert_eq!(warnings("", &fine), [""; 0]);
    }
}

#[test]
fn a_value_that_is_always_overwritten_is_reported_where_it_is_set() {
    let (sized, set) = (
        "{ module = 'initialize', size = 2 }",
        "{ wgsl = 'Particle.size = 3.0;' }",
    );
    assert_warns(
        &warnings(&format!("{sized},\n{set}"), ""),
        5,
        "overwrites the `Particle.size`",
    );
    assert_warns(&warnings(sized, set), 5, "overwrites the `Particle.size`");
    for code in [
        "Particle.size *= 3.0;",
        "if Particle.age > 1.0 { Particle.size = 3.0; }",
        "Particle.mass = Particle.size; Particle.size = 3.0;",
    ] {
        assert_eq!(warnings(sized, &format!("{{ wgsl = '{code}' }}")), [""; 0]);
    }
    let partly = warnings(
        "{ wgsl = 'Particle.velocity = vec3f(1.0);' }",
        "{ wgsl = 'Particle.velocity.x = 0.0;' }",
    );
    assert_eq!(partly, [""; 0]);
}

#[test]
fn a_curve_over_life_needs_a_lifetime() {
    let curve = |at: &str| {
        format!(
            "{{ wgsl = 'var<input> s: f32; Particle.size = s;', s = {{ curve = [[0, 1], [1, 0]]{at} }} }}"
        )
    };
    assert_warns(
        &warnings("", &curve("")),
        6,
        "give `initialize` a `lifetime`",
    );
    assert_warns(
        &warnings("{ module = 'initialize', mass = 2 }", &curve("")),
        6,
        "`lifetime`",
    );
    assert_eq!(
        warnings("{ module = 'initialize', lifetime = 2 }", &curve("")),
        [""; 0]
    );
    assert_eq!(warnings("", &curve(", at = 'Particle.age'")), [""; 0]);
}

#[test]
fn the_capacity_must_hold_rate_times_lifetime() {
    let project = |capacity: u32, lifetime: &str, rest: &str| {
        Project::new(&format!("[[emitter]]\nname = 'e'\ncapacity = {capacity}\n{rest}
emitter_update = [{{ module = 'spawn_rate', rate = 600 }}]\nparticle_spawn = [{{ module = 'initialize', lifetime = {lifetime} }}]"))
    };
    assert_warns(&project(299, "0.5", "").check("scene.toml"), 3, "need 300");
    assert_warns(
        &project(250, "{ random = [0.25, 0.75] }", "").check("scene.toml"),
        3,
        "need 300",
    );
    for fine in [
        project(300, "0.5", ""),
        project(60, "0.5", "duration = 0.1"),
    ] {
        assert_eq!(fine.check("scene.toml"), [""; 0]);
        assert_eq!(fine.sim(60)["emitters"]["e"]["dropped"], 0);
    }
}

#[test]
fn the_gallery_and_the_templates_raise_none() {
    assert_eq!(
        Project::new("").check(&format!("{ROOT}/scenes {ROOT}/modules")),
        [""; 0]
    );
}
