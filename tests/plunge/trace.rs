//! `plunge trace`, and the data flow of `explain`.

use serde_json::json;

use crate::support::*;

#[test]
fn a_trace_lists_what_each_module_changed() {
    let project = Project::new(&burst(3, "particle_spawn = [{ module = 'initialize', mass = 'f32(Particle.id)+1' }]
particle_update = [{ module = 'gravity', acceleration = [0, -60, 0] }, { module = 'drag', drag = 0 }, { module = 'solve_forces' }]"));
    let trace = project
        .lines("trace scene.toml --step 1 --particle e:1 --json")
        .remove(0);
    let found: Vec<_> = trace["modules"]
        .as_array()
        .unwrap()
        .iter()
        .map(|entry| json!([entry["stage"], entry["module"], entry["changes"]]))
        .collect();
    assert_eq!(
        found[..3],
        [
            json!(["particle_spawn", "initialize", {"mass": [1.0, 2.0]}]),
            json!(["particle_update", "gravity", {"force": [[0.0, 0.0, 0.0], [0.0, -120.0, 0.0]]}]),
            json!(["particle_update", "drag", {}]),
        ]
    );
    assert_near(found[3][2]["velocity"][1][1].as_f64().unwrap(), -1.0, 1e-6);
    assert!(trace["before"].is_null() && found.len() == 4);
    let missing = project.run("trace scene.toml --step 2 --particle e:3");
    assert!(missing.status.code() == Some(1) && stderr(&missing).contains("has spawned only 3"));
    assert_eq!(
        project
            .run("trace scene.toml --step 2 --particle f:0")
            .status
            .code(),
        Some(2)
    );
}

#[test]
fn a_trace_runs_through_substeps_iterations_chains_and_handlers_to_the_state_of_sim() {
    let project = Project::new("[[emitter]]\nname = 'e'\nfrom = 'rope'\nlinks = 8\ncapacity = 16\nsubsteps = 2\noverride = { spawn_burst = { count = 2 } }
stage = [{ name = 'shake', iterations = 3, modules = [{ wgsl = 'var<event> ping; Particle.size += random(); emit(ping);' }] }]
on_event = [{ event = 'ping', apply = 'source', modules = [{ wgsl = 'Particle.size *= 0.5;' }] }]");
    let (trace, state) = (
        project
            .lines("trace scene.toml --step 20 --particle e:13 --json")
            .remove(0),
        project.sim(20),
    );
    let entries = trace["modules"].as_array().unwrap();
    let shakes: Vec<_> = entries
        .iter()
        .filter(|entry| entry["stage"] == "shake")
        .map(|entry| json!([entry["substep"], entry["iteration"]]))
        .collect();
    assert_eq!(
        json!(shakes),
        json!([[0, 0], [0, 1], [0, 2], [1, 0], [1, 1], [1, 2]])
    );
    for name in ["position", "velocity", "size"] {
        let mut value = &trace["before"][name];
        for change in entries
            .iter()
            .filter_map(|entry| entry["changes"].get(name))
        {
            assert_eq!(
                change[0], *value,
                "each module starts where the last left {name}"
            );
            value = &change[1];
        }
        assert!(
            *value == column(&state, name)[13]
                && *value == trace["after"][name]
                && *value != trace["before"][name],
            "{name}"
        );
    }
}

#[test]
fn the_step_of_a_fault_or_a_death_can_be_traced() {
    let project = Project::new(&burst(
        2,
        "particle_update = [{ wgsl = 'Particle.alive = Particle.id == 0; Particle.size = 1 / (1 - f32(Engine.step));' }]",
    ));
    let death = project
        .lines("trace scene.toml --step 1 --particle e:1 --json")
        .remove(0);
    assert!(
        death["after"].is_null() && death["modules"][0]["changes"]["alive"] == json!([true, false])
    );
    let fault = project.run("trace scene.toml --step 2 --particle e:0 --json");
    assert_eq!(
        (
            fault.status.code(),
            &json_lines(&fault)[0]["modules"][0]["changes"]["size"]
        ),
        (Some(1), &json!([1.0, "inf"]))
    );
}

#[test]
fn the_data_flow_has_attributes_readers_and_events() {
    let dot = String::from_utf8(Project::new("").run("explain fireworks --dot").stdout).unwrap();
    for edge in [
        r#""stars/particle_update/gravity" -> "stars: Particle.force";"#,
        r#""stars: Particle.force" -> "stars/particle_update/solve_forces";"#,
        r#""stars: Particle.position" -> "star_trails/particle_spawn/particle_location" [style=dashed];"#,
        r#""rockets: event death" -> "stars/on_death/handler" [style=dashed];"#,
        r#""rockets: Particle.shell" -> "stars/on_death/wgsl" [style=dashed];"#,
    ] {
        assert!(dot.starts_with("digraph") && dot.contains(edge), "{edge}");
    }
}
