//! A NaN or a runaway loop stops the run and names its cause.

use serde_json::{Value, json};

use crate::support::*;

pub fn fault_of(scene: &str) -> Value {
    let output = Project::new(scene).run("sim scene.toml --steps 100");
    assert_eq!(output.status.code(), Some(1), "{}", stderr(&output));
    json_lines(&output).pop().unwrap()
}

#[test]
fn a_nan_names_the_module_that_made_it_and_stops_at_its_step() {
    let state = fault_of(&burst(300, "particle_update = [{ module = 'gravity' },
        { name = 'bad', wgsl = 'if Particle.id >= 270 && Engine.step == 30 { Particle.force.x = bitcast<f32>(0x7fc00000u + Engine.step); }' },
        { module = 'drag' }, { module = 'solve_forces' }]"));
    let fault = json!({"kind": "non_finite", "emitter": "e", "stage": "particle_update", "module": "bad", "particle": 270, "attribute": "force", "step": 31});
    assert_eq!((&state["faults"], &state["step"]), (&json!([fault]), &json!(31)));
    assert_eq!(column(&state, "position")[270][0], "NaN");
    assert_near(numbers(column(&state, "age"))[0], 31.0 / 60.0, 1e-6);
}

#[test]
fn an_infinity_in_the_system_is_a_fault() {
    let state = fault_of("[system]\nupdate = [{ wgsl = 'var<system> x: f32 = 1; System.x *= -1e20;' }]");
    assert_eq!(
        (&state["system"]["x"], &state["faults"][0]["stage"], &state["step"]),
        (&json!("inf"), &json!("update"), &json!(2))
    );
}

#[test]
fn loops_have_a_budget() {
    let counting = |rounds: u32| {
        burst(
            1,
            &format!(
                "particle_update = [{{ wgsl = 'var<particle> n: u32; for (var i = 0; i < {rounds}; i++) {{ Particle.n++; }}' }}]"
            ),
        )
    };
    assert_eq!(column(&Project::new(&counting(60_000)).sim(1), "n")[0], 60_000);
    let nested =
        burst(1, "particle_update = [{ wgsl = 'loop { for (var i = 0; i < 2; i++) { Particle.size += 1; } }' }]");
    for scene in [counting(60_001), nested] {
        let fault = &fault_of(&scene)["faults"][0];
        assert_eq!([&fault["kind"], &fault["module"]], ["loop_budget", "wgsl"]);
    }
}

#[test]
fn mending_a_fault_goes_back_to_the_last_good_step() {
    let project =
        Project::new(&burst(1, "particle_update = [{ wgsl = 'Particle.size = 1.0 / (5.0 - f32(Engine.step));' }]"));
    let mut live = project.live();
    assert_eq!(live.step(50)["step"], 6);
    assert_eq!(live.expect("fault")["attribute"], "size");
    assert!(live.send(json!({"cmd": "step"}))["error"].is_string());
    project.edit("scene.toml", "5.0 -", "5.0 +");
    live.reloaded();
    let state = live.step(1);
    assert_eq!((&state["step"], &state["faults"], column(&state, "size")), (&json!(6), &json!([]), &json!([0.1])));
}
