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

/// Each module's name and share, with a stack in which one module does a thousand times the work of the others.
fn shares(stack: &str) -> Vec<(String, f64)> {
    let project = Project::new(&burst(20000, &format!("particle_update = [{stack}]")))
        .module("light", "fn main() { Particle.size += 1.0; }")
        .module("heavy", "fn main() { for (var i = 0; i < 1000; i++) { Particle.rotation = cos(Particle.rotation); } }");
    let report = project
        .lines("profile scene.toml --steps 1 --modules --json")
        .remove(0);
    assert!(report["modules_method"].is_string());
    let share = |row: &serde_json::Value| {
        (
            row["module"].as_str().unwrap().into(),
            row["share"].as_f64().unwrap(),
        )
    };
    report["modules"]
        .as_array()
        .unwrap()
        .iter()
        .map(share)
        .collect()
}

#[test]
fn the_module_that_does_the_work_gets_the_share_wherever_it_stands() {
    let first = shares(
        "{ module = 'heavy' }, { module = 'light' }, { module = 'gravity', enabled = false }",
    );
    let last = shares("{ module = 'light' }, { module = 'heavy' }");
    assert_eq!([first.len(), last.len()], [2, 2]);
    for (heavy, light) in [(&first[0], &first[1]), (&last[1], &last[0])] {
        assert_eq!([&heavy.0, &light.0], ["heavy", "light"]);
        // Timing noise moves a share by far less than the gap between these.
        assert!(
            (0.8..=1.0).contains(&heavy.1) && (0.0..0.6).contains(&light.1),
            "{heavy:?} {light:?}"
        );
    }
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

#[test]
fn a_step_of_more_passes_than_one_submission_holds_is_timed_whole() {
    let stages = "substeps = 200\nstage = [{ name = 'a', modules = [{ module = 'gravity' }] }, { name = 'b', modules = [{ module = 'spin' }] }]";
    let report = Project::new(&burst(1, stages))
        .lines("profile scene.toml --steps 2 --json")
        .remove(0);
    let last = report["stages"].as_array().unwrap().last().unwrap();
    assert!(
        last["name"] == "e/b" && last["dispatches"] == 200 && last["gpu_ms"].is_number(),
        "{last}"
    );
}

#[test]
fn a_comparison_tells_a_change_from_noise() {
    let project = project();
    let report = project
        .lines("profile scene.toml --steps 12 --json")
        .remove(0);
    let compared = |median: f64, noise: f64| {
        let mut saved = report.clone();
        saved["stages"] = serde_json::json!([{"name": "e/particle_update", "gpu_ms": median, "noise_ms": noise}, {"name": "old", "gpu_ms": 1}]);
        project.write("saved.json", &format!("\u{feff}{saved}\r\n"));
        let rows = project
            .lines("profile scene.toml --steps 12 --compare saved.json --json")
            .remove(0)["comparison"]["stages"]
            .take();
        let verdict = |name: &str| {
            rows.as_array()
                .unwrap()
                .iter()
                .find(|row| row["name"] == name)
                .unwrap()["verdict"]
                .clone()
        };
        assert_eq!([verdict("old"), verdict("e/events")], ["removed", "added"]);
        verdict("e/particle_update")
    };
    assert_eq!(
        [compared(1e6, 1.0), compared(1e6, 2e6)],
        ["faster", "within_noise"]
    );

    project.write(
        "other.toml",
        &burst(10, "particle_update = [{ module = 'solve_forces' }]"),
    );
    let table = String::from_utf8(
        project
            .run("profile scene.toml --steps 2 --compare other.toml")
            .stdout,
    )
    .unwrap();
    assert!(
        table
            .lines()
            .any(|line| line.starts_with("e/particle_update")
                && line.ends_with("too few steps to tell")),
        "{table}"
    );
    // As Windows PowerShell redirects it.
    let utf16 = format!("\u{feff}{report}\r\n");
    std::fs::write(
        project.path("saved.json"),
        Vec::from_iter(utf16.encode_utf16().flat_map(u16::to_le_bytes)),
    )
    .unwrap();
    let drawn = project.lines("profile scene.toml --steps 2 --draw --compare saved.json --json");
    assert_eq!(drawn[0]["comparison"]["step"]["verdict"], "only_one_drawn");
    assert!(
        stderr(
            &project.run("profile scene.toml --steps 2 --compare saved.json --trace saved.json")
        )
        .contains("--compare reads that file")
    );

    project.write("saved.json", "{}");
    assert!(
        stderr(&project.run("profile scene.toml --steps 2 --compare saved.json"))
            .contains("saved.json is not a report")
    );
}

#[test]
fn resolving_the_samples_is_charged_to_no_renderer() {
    let report = Project::new(&burst(1, "renderer = [{ type = 'mesh' }]"))
        .lines("profile scene.toml --steps 2 --draw --json")
        .remove(0);
    let names = |list: &str| {
        Vec::from_iter(
            report[list]
                .as_array()
                .unwrap()
                .iter()
                .map(|entry| entry["name"].as_str().unwrap()),
        )
    };
    assert!(names("stages").contains(&"draw/resolve"), "{report}");
    assert_eq!(names("renderers"), ["e/mesh"]);
}
