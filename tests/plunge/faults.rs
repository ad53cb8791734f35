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
    assert_eq!(
        (&state["faults"], &state["step"]),
        (&json!([fault]), &json!(31))
    );
    assert_eq!(column(&state, "position")[270][0], "NaN");
    assert_near(numbers(column(&state, "age"))[0], 31.0 / 60.0, 1e-6);
}

#[test]
fn an_infinity_in_the_system_is_a_fault() {
    let state =
        fault_of("[system]\nupdate = [{ wgsl = 'var<system> x: f32 = 1; System.x *= -1e20;' }]");
    assert_eq!(
        (
            &state["system"]["x"],
            &state["faults"][0]["stage"],
            &state["step"]
        ),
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
    assert_eq!(
        column(&Project::new(&counting(60_000)).sim(1), "n")[0],
        60_000
    );
    let nested = burst(
        1,
        "particle_update = [{ wgsl = 'loop { for (var i = 0; i < 2; i++) { Particle.size += 1; } }' }]",
    );
    for scene in [counting(60_001), nested] {
        let fault = &fault_of(&scene)["faults"][0];
        assert_eq!([&fault["kind"], &fault["module"]], ["loop_budget", "wgsl"]);
    }
}

#[test]
fn mending_a_fault_goes_back_to_the_last_good_step() {
    let project = Project::new(&burst(
        1,
        "particle_update = [{ wgsl = 'Particle.size = 1.0 / (5.0 - f32(Engine.step));' }]",
    ));
    let mut live = project.live();
    assert_eq!(live.step(50)["step"], 6);
    assert_eq!(live.expect("fault")["attribute"], "size");
    assert!(live.send(json!({"cmd": "step"}))["error"].is_string());
    project.edit("scene.toml", "5.0 -", "5.0 +");
    live.reloaded();
    let state = live.step(1);
    assert_eq!(
        (&state["step"], &state["faults"], column(&state, "size")),
        (&json!(6), &json!([]), &json!([0.1]))
    );
}

#[test]
fn the_culprit_is_found_in_a_stack_an_iteration_a_chain_and_a_handler() {
    let five = |of: &str, when: &str| {
        let plain = |name| {
            format!("{{ name = '{name}', wgsl = '{of}.size += 1; {of}.rotation = {of}.size;' }}")
        };
        let bad = format!(
            "{{ name = 'third', wgsl = 'if {of}.id == 6 && Engine.step == 3 && {when} {{ {of}.size = sqrt(-{of}.size); }}' }}"
        );
        format!(
            "[{}, {}, {bad}, {}, {}]",
            plain("first"),
            plain("second"),
            plain("fourth"),
            plain("fifth")
        )
    };
    for (stage, rest) in [
        (
            "particle_update",
            format!("particle_update = {}", five("Particle", "true")),
        ),
        (
            "s",
            format!(
                "substeps = 2\nstage = [{{ name = 's', iterations = 4, modules = {} }}]",
                five("Particle", "Engine.iteration == 2")
            ),
        ),
        (
            "s",
            format!(
                "links = 4\nstage = [{{ name = 's', over = 'chains', modules = {} }}]",
                five("Chain[2]", "true")
            ),
        ),
        (
            "on_ping",
            format!(
                "particle_update = [{{ wgsl = 'var<event> ping; emit(ping);' }}]\non_event = [{{ event = 'ping', apply = 'source', modules = {} }}]",
                five("Particle", "true")
            ),
        ),
    ] {
        let fault = json!({"kind": "non_finite", "emitter": "e", "stage": stage, "module": "third", "particle": 6, "attribute": "size", "step": 4});
        assert_eq!(
            fault_of(&burst(8, &rest))["faults"],
            json!([fault]),
            "{rest}"
        );
    }
    let spawned = fault_of(&burst(9, "on_event = [{ event = 'birth', modules = [{ name = 'bad', wgsl = 'Particle.size = 1 / Event.rotation;' }] }]").replace("count = 9", "count = 2"));
    assert_eq!(
        [
            &spawned["faults"][0]["module"],
            &spawned["faults"][0]["particle"]
        ],
        [&json!("bad"), &json!(2)]
    );
}

#[test]
fn a_failed_assertion_names_its_line() {
    let project = Project::new(&burst(9, "particle_update = [{ module = 'guard' }]"))
        .module("guard", "fn main() {\n    assert(Particle.id < 99);\n    assert(Particle.id * Engine.step < 20);\n}");
    let output = project.run("sim scene.toml --steps 9");
    let fault = &json_lines(&output)[0]["faults"][0];
    assert_eq!(
        [
            &fault["kind"],
            &fault["module"],
            &fault["particle"],
            &fault["step"]
        ],
        [&json!("assertion"), &json!("guard"), &json!(7), &json!(4)]
    );
    assert!(stderr(&output).contains("modules/guard.wgsl:3:5"));
}

#[test]
fn mending_keeps_the_past_unless_it_is_beyond_saving() {
    let mended = |from: &str, to: &str| {
        let project = Project::new(&burst(
            1,
            "particle_update = [{ wgsl = 'var<particle> x: f32 = 1; Particle.x *= 16.0;' }]",
        ));
        let mut live = project.live();
        assert_eq!(live.step(50)["step"], 32);
        live.expect("fault");
        project.edit("scene.toml", from, to);
        live.reloaded();
        numbers(column(&live.step(1), "x"))[0].log2().round()
    };
    assert_eq!(mended("16.0", "0.5"), 4.0 * 31.0 - 1.0);
    assert_eq!(mended("*= 16.0", "*= Particle.x"), 0.0);
}

#[test]
fn the_blame_follows_a_nan_that_is_handed_on_and_then_cleared() {
    let maker =
        "{ name = 'maker', wgsl = 'Particle.force.x = bitcast<f32>(0x7fc00000u + Engine.step);' }";
    for rest in [
        "{ module = 'solve_forces' }, { wgsl = 'Particle.force = vec3f(); Particle.velocity = vec3f();' }]",
        "{ wgsl = 'var<event> ping; emit(ping);' }]\non_event = [{ event = 'ping', apply = 'source', modules = [{ wgsl = 'Particle.velocity = Event.force;' }] }]",
    ] {
        let fault =
            &fault_of(&burst(2, &format!("particle_update = [{maker}, {rest}")))["faults"][0];
        assert_eq!([&fault["module"], &fault["attribute"]], ["maker", "force"]);
    }
}

#[test]
fn a_mend_that_still_faults_loses_nothing() {
    let project = Project::new(&burst(2, "particle_update = [{ module = 'm' }]")).module(
        "m",
        "var<particle> heat: f32; fn main() { Particle.heat += 1.0; }",
    );
    let mut live = project.live();
    live.step(20);
    for (from, to) in [("1.0;", "1.0; loop {}"), ("loop {}", "loop { let x = 1; }")] {
        project.edit("modules/m.wgsl", from, to);
        live.expect("reloaded");
        live.step(1);
        assert_eq!(live.expect("fault")["step"], 21);
    }
    project.edit("modules/m.wgsl", "1.0; loop { let x = 1; }", "2.0;");
    live.expect("reloaded");
    assert_eq!(numbers(column(&live.step(1), "heat")), [22.0; 2]);
}

#[test]
fn a_save_that_faults_at_the_same_step_keeps_the_state() {
    let code = "fn main() { Particle.position.x += 1.0; assert(Engine.step != 12u); }";
    let project = Project::new(&burst(1, "particle_update = [{ module = 'm' }]")).module("m", code);
    let mut live = project.live();
    live.step(13);
    live.expect("fault");
    project.edit("modules/m.wgsl", "1.0", "100.0");
    live.expect("reloaded");
    assert_eq!(vectors(column(&live.state(), "position"))[0].x, 12.0);
}
