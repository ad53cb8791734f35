//! `plunge profile`.

use crate::support::*;

fn project() -> Project {
    Project::new(&burst(20000, "particle_spawn = [{ module = 'sphere_location' }]
particle_update = [{ module = 'gravity' }, { name = 'heavy', wgsl = 'Particle.force += noise::fractal(Particle.position, 12);' }, { module = 'solve_forces' }]
on_event = [{ event = 'birth', apply = 'source', limit = 5 }]"))
}

#[test]
fn stages_renderers_memory_and_events_are_reported() {
    let report = project()
        .lines("profile scene.toml --steps 6 --draw --json")
        .remove(0);
    let stage = |name: &str| {
        report["stages"]
            .as_array()
            .unwrap()
            .iter()
            .find(|stage| stage["name"] == name)
            .unwrap()
    };
    for name in ["e/particle_update", "e/events", "e/points"] {
        let [median, high, rate] = ["gpu_ms", "p95_ms", "particles_per_second"]
            .map(|key| stage(name)[key].as_f64().unwrap());
        assert!(
            high >= median && (rate * median / 2e7 - 1.0).abs() < 1e-6,
            "{name}"
        );
    }
    let emitter = &report["emitters"]["e"];
    assert_eq!(
        [
            &emitter["memory"]["position"],
            &emitter["events"]["birth"],
            &emitter["events_dropped"]["on_birth"]
        ],
        [240000, 20000, 19995]
    );
}

#[test]
fn a_trace_has_a_slice_for_each_pass_in_order() {
    let trace = project()
        .lines("profile scene.toml --steps 4 --warmup 1 --trace")
        .remove(0);
    let passes: Vec<_> = trace["traceEvents"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|event| event["ph"] == "X" && event["tid"] == 2)
        .collect();
    assert_eq!(
        passes
            .iter()
            .filter(|pass| pass["name"] == "e/particle_update")
            .count(),
        2
    );
    assert!(
        passes
            .iter()
            .map(|pass| pass["ts"].as_f64().unwrap())
            .is_sorted()
            && passes
                .iter()
                .all(|pass| pass["dur"].as_f64().unwrap() >= 0.0)
    );
}

#[test]
fn each_module_of_a_fused_stack_gets_a_share_and_the_method_is_stated() {
    let report = project()
        .lines("profile scene.toml --steps 1 --modules --json")
        .remove(0);
    let shares = report["modules"].as_array().unwrap();
    assert_eq!(
        shares
            .iter()
            .map(|share| &share["module"])
            .collect::<Vec<_>>(),
        ["gravity", "heavy", "solve_forces"]
    );
    assert!(
        shares
            .iter()
            .all(|share| (0.0..=1.0).contains(&share["share"].as_f64().unwrap()))
            && report["modules_method"].is_string()
    );
}

#[test]
fn without_timestamps_there_is_wall_time_and_a_word_about_it() {
    let run = |flags: &str| {
        project()
            .command(&format!("profile scene.toml --steps 2 {flags}"))
            .env("PLUNGE_NO_TIMESTAMPS", "1")
            .output()
            .unwrap()
    };
    let report = json_lines(&run("--json")).remove(0);
    assert!(
        report["timestamps"] == false
            && report["step_ms"].is_number()
            && report["stages"][0]["gpu_ms"].is_null()
    );
    assert!(
        String::from_utf8(run("").stdout)
            .unwrap()
            .contains("no timestamps")
    );
}

#[test]
fn the_phases_of_a_reload_add_up() {
    let project = project();
    let mut live = project.live();
    project.edit("scene.toml", "12", "11");
    let event = live.expect("reloaded");
    assert_near(
        event["phases"]
            .as_object()
            .unwrap()
            .values()
            .map(|ms| ms.as_f64().unwrap())
            .sum(),
        event["ms"].as_f64().unwrap(),
        0.1,
    );
}
