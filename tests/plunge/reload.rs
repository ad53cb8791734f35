//! Saves are applied to a running scene.

use std::io::Write;
use std::time::Duration;

use serde_json::json;

use crate::support::*;

const SCENE: &str = "[user]\npush = 1
[[emitter]]\nname = 'e'\ncapacity = 8
emitter_spawn = [{ module = 'spawn_burst', count = 5 }]
particle_spawn = [{ module = 'initialize', lifetime = 100 }, { module = 'box_location' }]
particle_update = [{ module = 'heat', gain = 1 }, { module = 'drag', drag = { curve = [[0, 0], [1, 1]] } }, { module = 'gravity' }, { module = 'solve_forces' }]

[[emitter]]\nname = 'other'\ncapacity = 4
emitter_spawn = [{ module = 'spawn_burst', count = 4 }]
particle_spawn = [{ wgsl = 'Particle.size = 1.0;' }]
";
const HEAT: &str = "var<input> gain: f32; var<particle> heat: f32;\nfn main() { Particle.heat += 1.0 * gain * User.push; }\n";
const NOTHING: [&str; 0] = [];
const A_WHILE: Duration = Duration::from_millis(900);

fn started() -> (Project, Live) {
    let project = Project::new(SCENE).module("heat", HEAT);
    let mut live = project.live();
    live.step(10);
    (project, live)
}

/// How much the next step adds to `heat`.
fn heating(live: &mut Live) -> f64 {
    let before = numbers(column(&live.state(), "heat"))[0];
    numbers(column(&live.step(1), "heat"))[0] - before
}

#[test]
fn only_the_changed_stage_compiles_and_the_state_stays() {
    let (project, mut live) = started();
    let before = live.state();
    project.edit("modules/heat.wgsl", "1.0", "3.0");
    assert_eq!(live.reloaded(), ["e/particle_update"]);
    assert_eq!(live.state(), before);
    assert_eq!(heating(&mut live), 3.0);
}

#[test]
fn values_and_comments_compile_nothing() {
    let (project, mut live) = started();
    for (file, from, to) in [
        ("scene.toml", "gain = 1", "gain = 2"),
        ("scene.toml", "push = 1", "first = true\npush = 5"),
        ("scene.toml", "[1, 1]]", "[0.5, 3], [1, 1]]"),
        (
            "scene.toml",
            "'gravity' }",
            "'gravity', acceleration = [0, 1, 0] }",
        ),
        ("scene.toml", "capacity = 8", "capacity = 300"),
        ("modules/heat.wgsl", "fn main() {", "fn main()\n{ // why\n"),
    ] {
        project.edit(file, from, to);
        assert_eq!(live.reloaded(), NOTHING, "{to}");
    }
    assert_eq!(heating(&mut live), 10.0);
    project.edit("scene.toml", "push", "push");
    project.write("modules/unused.wgsl", "nonsense");
    live.expect_silence(A_WHILE);
}

#[test]
fn particles_cross_layout_changes() {
    let (project, mut live) = started();
    let before = live.state();
    project.edit(
        "modules/heat.wgsl",
        "fn main() {",
        "var<particle> extra: mat2x3f = mat2x3f(1, 2, 3, 4, 5, 6); fn main() { Particle.extra[0].x += 1;",
    );
    assert_eq!(live.reloaded(), ["e/particle_update"]);
    let state = live.state();
    assert_eq!(
        column(&state, "extra")[4],
        json!([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]])
    );
    ["id", "age", "position", "velocity", "heat"]
        .iter()
        .for_each(|name| assert_eq!(column(&state, name), column(&before, name)));

    project.write(
        "modules/heat.wgsl",
        "var<input> gain: f32; var<particle> heat: u32 = 7; fn main() { Particle.heat++; }",
    );
    live.reloaded();
    assert_eq!(*column(&live.state(), "heat"), json!([7, 7, 7, 7, 7]));
    assert!(column(&live.state(), "extra").is_null());

    let (first, other) = SCENE.split_at(SCENE.rfind("[[emitter]]").unwrap());
    project.write(
        "scene.toml",
        &format!(
            "{}\n{other}\n{}",
            other.replace("other", "new"),
            first.replace("capacity = 8", "capacity = 3")
        ),
    );
    assert!(
        live.reloaded()
            .iter()
            .all(|stage| stage.starts_with("new/"))
    );
    let state = live.state();
    assert_eq!(
        vectors(column(&state, "position")),
        vectors(column(&before, "position"))[..3]
    );
    assert_eq!(state["emitters"]["other"], before["emitters"]["other"]);
    assert_eq!(live.step(1)["emitters"]["new"]["alive"], 4);
}

#[test]
fn an_emitter_restarts_only_when_the_edit_could_not_show() {
    let (project, mut live) = started();
    let mut ages_after = |from: &str, to: &str| {
        project.edit("scene.toml", from, to);
        let notices = live.expect("reloaded")["notices"].as_array().unwrap().len();
        let state = live.step(1);
        (
            ["e", "other"].map(|name| {
                (state["emitters"][name]["particles"]["age"][0]
                    .as_f64()
                    .unwrap()
                    * 60.0)
                    .round()
            }),
            notices,
        )
    };
    assert_eq!(
        ages_after("lifetime = 100", "lifetime = 50, size = 1"),
        ([11.0, 11.0], 0)
    );
    assert_eq!(ages_after("size = 1.0;", "size = 2.0;"), ([12.0, 1.0], 1));
    assert_eq!(ages_after("count = 5", "count = 6"), ([1.0, 2.0], 1));
}

#[test]
fn a_broken_save_keeps_the_last_good_version() {
    let (project, mut live) = started();
    project.edit("modules/heat.wgsl", "gain *", "gian *");
    assert_eq!(live.expect("error")["diagnostics"][0]["line"], 2);
    project.edit("scene.toml", "push = 1", "push = 2");
    live.expect("error");
    assert_eq!(heating(&mut live), 1.0);
    project.write("modules/heat.wgsl", HEAT);
    assert_eq!(live.reloaded(), NOTHING);
    assert_eq!(heating(&mut live), 2.0);

    std::fs::remove_file(project.path("scene.toml")).unwrap();
    live.expect("error");
    project.write("scene.toml", SCENE);
    live.reloaded();
    assert_eq!(heating(&mut live), 1.0);
}

#[test]
fn saves_by_rename_and_replaced_folders_are_followed() {
    let (project, mut live) = started();
    let rename =
        |from: &str, to: &str| std::fs::rename(project.path(from), project.path(to)).unwrap();
    for gain in [2.0, 3.0] {
        project.write(
            "modules/.heat.tmp",
            &HEAT.replace("1.0", &format!("{gain:?}")),
        );
        rename("modules/heat.wgsl", "modules/heat.wgsl~");
        rename("modules/.heat.tmp", "modules/heat.wgsl");
        live.reloaded();
        assert_eq!(heating(&mut live), gain);
    }
    project.write("fresh/deep/heat.wgsl", &HEAT.replace("1.0", "4.0"));
    rename("modules", "old");
    rename("fresh", "modules");
    live.reloaded();
    assert_eq!(heating(&mut live), 4.0);
    project.edit("modules/deep/heat.wgsl", "4.0", "5.0");
    live.reloaded();
    assert_eq!(heating(&mut live), 5.0);
}

#[test]
#[cfg(target_os = "linux")]
fn a_slow_writer_is_waited_for() {
    let (project, mut live) = started();
    let before = live.state();
    // The first half is a valid scene by itself, without the second emitter.
    let (first, second) = SCENE.split_at(SCENE.rfind("[[emitter]]").unwrap());
    let mut file = std::fs::File::create(project.path("scene.toml")).unwrap();
    file.write_all(first.replace("push = 1", "push = 2").as_bytes())
        .unwrap();
    live.expect_silence(A_WHILE);
    file.write_all(second.as_bytes()).unwrap();
    drop(file);
    live.reloaded();
    assert_eq!(live.state(), before);
    assert_eq!(heating(&mut live), 2.0);
}

#[test]
fn a_new_file_shadows_a_standard_module_until_it_is_removed() {
    let (project, mut live) = started();
    project.write(
        "../modules/forces/gravity.wgsl",
        "fn main() { Particle.force.y += 1000.0; }",
    );
    assert_eq!(live.reloaded(), ["e/particle_update"]);
    assert!(vectors(column(&live.step(1), "velocity"))[0].y > 0.0);
    std::fs::remove_dir_all(project.path("../modules")).unwrap();
    assert_eq!(live.reloaded(), ["e/particle_update"]);
}

#[test]
fn a_scene_that_is_broken_at_the_start_is_waited_for() {
    let project = Project::new(SCENE);
    let mut live = Live::start(project.command("run scene.toml --stdio --headless --paused"));
    live.expect("error");
    assert!(live.send(json!({"cmd": "step"}))["error"].is_string());
    project.write("modules/heat.wgsl", HEAT);
    live.expect("loaded");
    assert_eq!(live.step(1)["emitters"]["e"]["alive"], 5);
}

#[test]
fn a_value_set_by_hand_lasts_until_the_file_changes_it() {
    let (project, mut live) = started();
    live.ask(json!({"cmd": "set", "name": "User.push", "value": 4}));
    project.edit("scene.toml", "gain = 1", "gain = 2");
    live.reloaded();
    assert_eq!(heating(&mut live), 8.0);
    project.edit("scene.toml", "push = 1", "push = 3");
    live.reloaded();
    assert_eq!(heating(&mut live), 6.0);
}

#[test]
fn other_modes_restart_or_replay() {
    for (mode, step, heat) in [("restart", 0, json!(null)), ("replay", 10, json!(20.0))] {
        let project = Project::new(SCENE).module("heat", HEAT);
        let mut live = Live::start(project.command(&format!(
            "run scene.toml --stdio --headless --paused --on-reload {mode}"
        )));
        live.expect("loaded");
        live.step(10);
        project.edit("scene.toml", "gain = 1", "gain = 2");
        live.reloaded();
        let state = live.state();
        assert_eq!(
            (&state["step"], &column(&state, "heat")[0]),
            (&json!(step), &heat)
        );
    }
}

#[test]
fn switching_a_module_off_and_on_loses_nothing() {
    let (project, mut live) = started();
    let before = live.state();
    for (from, to) in [
        ("gain = 1", "gain = 1, enabled = false"),
        (", enabled = false", ""),
    ] {
        project.edit("scene.toml", from, to);
        live.reloaded();
        assert_eq!(live.state(), before);
    }
}

#[test]
fn the_working_folder_can_be_replaced() {
    let (project, mut live) = started();
    project.write("../copy/scene.toml", SCENE);
    project.write("../copy/modules/heat.wgsl", &HEAT.replace("1.0", "2.0"));
    std::fs::rename(project.path(""), project.path("../old")).unwrap();
    std::fs::rename(project.path("../copy"), project.path("../project")).unwrap();
    live.reloaded();
    assert_eq!(heating(&mut live), 2.0);
}

#[test]
fn edits_that_cannot_show_yet_get_a_notice() {
    let project = Project::new(&burst(1, "particle_spawn = [{ module = 'initialize' }]"));
    let mut live = project.live();
    live.step(1);
    project.edit(
        "scene.toml",
        "'initialize' }]",
        "'initialize', lifetime = 1 }]\n[system]\nspawn = [{ wgsl = 'System.age = 1;' }]",
    );
    let notices = live.expect("reloaded")["notices"].to_string();
    assert!(
        notices.contains("born endless") && notices.contains("`spawn` changed"),
        "{notices}"
    );
}
