//! Many emitters share dispatches, and behave as they do alone.

use crate::support::*;

fn emitter(index: u32, more: &str) -> String {
    format!(
        "[[emitter]]\nname = 'e{index}'\ncapacity = 200\nstart = {}
emitter_spawn = [{{ module = 'spawn_burst', count = {index}, time = 0.1 }}]
emitter_update = [{{ module = 'spawn_rate', rate = {} }}, {more}]
particle_spawn = [{{ module = 'initialize', lifetime = 'random_range(0.05, 0.3)' }}, {{ module = 'cone_velocity' }}]
particle_update = [{{ module = 'solve_forces' }}]\n",
        if index == 2 { 0.2 } else { 0.0 },
        300 * index
    )
}

#[test]
fn emitters_in_a_batch_have_the_bits_that_they_have_alone() {
    let project = Project::new(&(0..6).map(|index| emitter(index, "")).collect::<String>());
    let explained = project.lines("explain scene.toml --json")[0].to_string();
    assert!(explained.contains("batch/emitter_update") && explained.contains("batch/deaths"));
    let together = project.repeatable(40);
    assert!(together["emitters"]["e5"]["dropped"].as_u64().unwrap() > 0);
    for index in 0..6 {
        let (alone, name) = (
            Project::new(&emitter(index, "")).sim(40),
            format!("e{index}"),
        );
        assert_eq!(
            together["emitters"][&name], alone["emitters"][&name],
            "{name}"
        );
    }
}

#[test]
fn a_fault_in_a_batch_names_the_first_emitter_and_its_own_module() {
    let item = |name: &str, at: u32| {
        format!(
            "{{ name = '{name}', wgsl = 'var<input> at: f32; var<emitter> {name}: f32; Emitter.{name} = 1 / (at - f32(Engine.step));', at = {at} }}, "
        )
    };
    let steps = [(99, 99), (99, 99), (99, 99), (99, 5), (5, 99), (99, 99)];
    let emitters = (0..)
        .zip(steps)
        .map(|(index, (a, b))| emitter(index, &(item("a", a) + &item("b", b))));
    let state =
        json_lines(&Project::new(&emitters.collect::<String>()).run("sim scene.toml --steps 9"))
            .remove(0);
    let fault = &state["faults"][0];
    assert_eq!(
        serde_json::json!([fault["emitter"], fault["module"], fault["step"]]),
        serde_json::json!(["e3", "b", 6])
    );
}

#[test]
fn emitters_that_share_buffers_keep_their_particles_through_saves_and_seeks() {
    let scene = |indices: &[u32]| {
        indices
            .iter()
            .map(|index| emitter(*index, ""))
            .collect::<String>()
    };
    let (project, expected) = (
        Project::new(&scene(&[1, 2, 3, 4, 5])),
        Project::new(&emitter(3, "")).every_step(60),
    );
    let mut live = project.live();
    // The shared buffers grow, are given up, and come back in another order.
    for (round, indices) in [
        &[0, 1, 2, 3, 4, 5][..],
        &[3, 4],
        &[5, 3, 1, 0],
        &[3, 0, 1, 5],
    ]
    .into_iter()
    .enumerate()
    {
        live.step(5);
        project.write("scene.toml", &scene(indices));
        live.reloaded();
        assert_eq!(
            live.step(5)["emitters"]["e3"],
            expected[10 * round + 9]["emitters"]["e3"],
            "{indices:?}"
        );
    }
    live.step(20);
    live.ask(serde_json::json!({"cmd": "seek", "step": 45}));
    assert_eq!(
        live.state()["emitters"]["e3"],
        expected[44]["emitters"]["e3"]
    );
}
