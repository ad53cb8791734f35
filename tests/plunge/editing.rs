//! Edits through `--stdio`, with undo, saving, and a text editor at work on the same file.

use serde_json::{Value, json};

use crate::support::*;

const SCENE: &str = r#"# Sparks.
[user]
power   = 2.0   # tuned by eye

[[emitter]]
name = "e"
capacity = 4
emitter_spawn = [{ module = "spawn_burst", count = 4 }]
particle_spawn = [{ wgsl = "Particle.velocity.x = User.power;" }]
particle_update = [
  # Falling.
  { module = "gravity" }, # the Earth's
  { module = "solve_forces" },
]
"#;

fn add_drag() -> Value {
    json!({"cmd": "add", "stack": "e/particle_update", "module": "drag", "before": "solve_forces", "inputs": {"drag": 2}})
}

fn with_drag() -> String {
    SCENE.replace(
        "  { module = \"solve",
        "  { module = \"drag\", drag = 2 },\n  { module = \"solve",
    )
}

fn text(project: &Project) -> String {
    std::fs::read_to_string(project.path("scene.toml")).unwrap()
}

fn saved(live: &mut Live, project: &Project) -> String {
    live.ask(json!({"cmd": "save"}));
    text(project)
}

#[test]
fn an_edit_runs_at_once_and_reaches_the_file_only_when_saved() {
    let project = Project::new(SCENE);
    let mut live = project.live();
    live.ask(add_drag());
    assert_eq!(
        live.step(9)["emitters"],
        Project::new(&with_drag()).sim(9)["emitters"]
    );
    assert_eq!(text(&project), SCENE);
    assert_eq!(saved(&mut live, &project), with_drag());
    assert_eq!(live.state()["step"], 9);
}

#[test]
fn undo_and_redo_cover_edits_and_values_and_go_past_a_save() {
    let project = Project::new(SCENE);
    let mut live = project.live();
    let mut versions = vec![SCENE.to_owned()];
    for request in [
        add_drag(),
        json!({"cmd": "set", "name": "User.power", "value": 3.5}),
        json!({"cmd": "move", "item": "e/particle_update/gravity", "after": "drag"}),
        json!({"cmd": "edit", "item": "e/particle_update/drag", "keys": {"drag": {"random": [1, 2]}, "enabled": false}}),
        json!({"cmd": "duplicate", "item": "e"}),
        json!({"cmd": "add_renderer", "emitter": "e", "type": "sprite"}),
        json!({"cmd": "add_emitter", "name": "new \"one\""}),
        json!({"cmd": "add_collider", "shape": "sphere"}),
        json!({"cmd": "remove", "item": "e/particle_update/drag"}),
        json!({"cmd": "remove", "item": "e"}),
    ] {
        live.ask(request.clone());
        let now = saved(&mut live, &project);
        assert!(!versions.contains(&now), "{request}");
        versions.push(now);
    }
    assert_eq!(versions[2], with_drag().replace("2.0 ", "3.5 "));
    for version in versions.iter().rev().skip(1) {
        live.ask(json!({"cmd": "undo"}));
        assert_eq!(saved(&mut live, &project), *version);
    }
    assert_eq!(
        live.send(json!({"cmd": "undo"}))["error"],
        "there is nothing to undo"
    );
    assert_eq!(live.step(5)["emitters"], project.sim(5)["emitters"]);
    for version in &versions[1..] {
        live.ask(json!({"cmd": "redo"}));
        assert_eq!(saved(&mut live, &project), *version);
    }
}

#[test]
fn an_edit_that_would_break_the_scene_changes_nothing() {
    let project = Project::new(SCENE);
    let mut live = project.live();
    let before = live.step(3);
    let stack = "e/particle_update";
    for (request, words) in [
        (
            json!({"cmd": "add", "stack": stack, "module": "darg"}),
            "did you mean `drag`",
        ),
        (
            json!({"cmd": "add", "stack": stack, "module": "drag", "inputs": {"drag": "1 +"}}),
            "expected",
        ),
        (
            json!({"cmd": "add", "stack": "e/emitter_update", "module": "gravity"}),
            "Particle",
        ),
        (
            json!({"cmd": "add", "stack": stack, "module": "drag", "after": "nothing"}),
            "nothing",
        ),
        (
            json!({"cmd": "move", "item": "e/particle_update/gravity"}),
            "`before` or `after`",
        ),
        (
            json!({"cmd": "remove", "item": "e/particle_update/gravty"}),
            "gravity",
        ),
        (
            json!({"cmd": "edit", "item": "e", "keys": {"capacity": null}}),
            "capacity",
        ),
    ] {
        let reply = live.send(&request);
        assert!(
            reply["error"]
                .as_str()
                .is_some_and(|error| error.contains(words)),
            "{request}: {reply}"
        );
    }
    assert_eq!(live.state(), before);
    assert_eq!(saved(&mut live, &project), SCENE);
    assert!(live.send(json!({"cmd": "undo"}))["error"].is_string());
}

#[test]
fn a_file_from_windows_keeps_its_mark_and_line_ends() {
    let as_saved = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let project = Project::new(&as_saved(SCENE));
    let mut live = project.live();
    live.ask(add_drag());
    assert_eq!(saved(&mut live, &project), as_saved(&with_drag()));
}

#[test]
fn a_save_in_a_text_editor_merges_with_unsaved_edits_and_undo_leaves_it() {
    let project = Project::new(SCENE);
    let mut live = project.live();
    live.ask(add_drag());
    live.expect("reloaded");
    project.edit("scene.toml", "2.0 ", "7.0 ");
    live.expect("reloaded");
    let both = with_drag().replace("2.0 ", "7.0 ");
    assert_eq!(
        live.step(4)["emitters"],
        Project::new(&both).sim(4)["emitters"]
    );
    assert_eq!(saved(&mut live, &project), both);
    live.ask(json!({"cmd": "undo"}));
    assert_eq!(saved(&mut live, &project), SCENE.replace("2.0 ", "7.0 "));
}

#[test]
fn when_both_change_one_value_the_file_runs_and_the_edit_is_kept_beside_it() {
    let project = Project::new(SCENE);
    let mut live = project.live();
    live.ask(json!({"cmd": "edit", "item": "e", "keys": {"capacity": 8}}));
    project.edit("scene.toml", "capacity = 4", "capacity = 6");
    eventually("the copy", || project.path("scene.toml.unsaved").exists());
    assert_eq!(
        saved(&mut live, &project),
        SCENE.replace("capacity = 4", "capacity = 6")
    );
    let kept = std::fs::read_to_string(project.path("scene.toml.unsaved")).unwrap();
    assert_eq!(kept, SCENE.replace("capacity = 4", "capacity = 8"));
}

#[test]
fn a_broken_file_is_not_saved_over_and_the_edits_outlast_it() {
    let project = Project::new(SCENE);
    let mut live = project.live();
    live.ask(add_drag());
    project.edit("scene.toml", "# Sparks.", "seed = ");
    assert!(live.send(json!({"cmd": "save"}))["error"].is_string());
    assert_eq!(text(&project), SCENE.replace("# Sparks.", "seed = "));
    project.edit("scene.toml", "seed = ", "seed = 1");
    assert_eq!(
        saved(&mut live, &project),
        with_drag().replace("# Sparks.", "seed = 1")
    );
}

#[test]
fn an_inherited_item_is_changed_in_the_scene_and_never_in_its_own_file() {
    let project = Project::new("[[emitter]]\nname = 'e'\nfrom = 'base.toml'\n");
    let base = "capacity = 4\nemitter_spawn = [{ module = 'spawn_burst', count = 4 }]
particle_update = [{ module = 'gravity' }, { module = 'solve_forces' }]\n";
    project.write("base.toml", base);
    let mut live = project.live();
    live.ask(add_drag());
    live.ask(json!({"cmd": "remove", "item": "e/particle_update/gravity"}));
    live.ask(json!({"cmd": "set", "name": "e/emitter_spawn/spawn_burst/count", "value": 2}));
    live.ask(json!({"cmd": "save"}));
    assert_eq!(
        std::fs::read_to_string(project.path("base.toml")).unwrap(),
        base
    );
    assert_eq!(
        column(&project.sim(9), "velocity"),
        &json!([[0.0, 0.0, 0.0], [0.0, 0.0, 0.0]])
    );
    assert!(
        text(&project).contains("module = \"drag\""),
        "{}",
        text(&project)
    );
}

#[test]
fn a_renamed_emitter_and_a_copy_keep_the_values_that_were_set_by_hand() {
    let project = Project::new(SCENE);
    let mut live = project.live();
    live.ask(json!({"cmd": "set", "name": "e/emitter_spawn/spawn_burst/count", "value": 3}));
    live.ask(json!({"cmd": "edit", "item": "e", "keys": {"name": "f"}}));
    live.ask(json!({"cmd": "set", "name": "f/emitter_spawn/spawn_burst/time", "value": 0.5}));
    live.ask(json!({"cmd": "duplicate", "item": "f"}));
    assert_eq!(
        saved(&mut live, &project)
            .matches("count = 3, time = 0.5 }")
            .count(),
        2
    );
}

#[test]
fn a_value_that_the_file_may_not_have_is_never_saved() {
    let scene = format!(
        "user.delay = 0\n{}",
        burst(
            1,
            "start = 'User.delay'\nstage = [{ name = 's', iterations = 2, modules = [{ wgsl = 'Particle.size += 1;' }] }]"
        )
    );
    let project = Project::new(&scene);
    let mut live = project.live();
    let refusal = live.send(json!({"cmd": "set", "name": "User.delay", "value": -1}));
    assert!(refusal["error"].as_str().unwrap().contains("`start`"));
    live.ask(json!({"cmd": "set", "name": "e/s/iterations", "value": 5000}));
    assert!(
        live.send(json!({"cmd": "save"}))["error"]
            .as_str()
            .unwrap()
            .contains("limit of 4096")
    );
    assert_eq!(
        std::fs::read_to_string(project.path("scene.toml")).unwrap(),
        scene
    );
}
