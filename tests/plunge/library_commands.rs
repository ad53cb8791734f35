//! `modules`, `eject` and `new`.

use crate::support::*;

#[test]
fn the_reference_page_is_current() {
    let made = String::from_utf8(Project::new("").run("modules --markdown").stdout).unwrap();
    let page = std::fs::read_to_string(format!("{ROOT}/docs/standard-modules.md")).unwrap();
    assert!(
        made == page,
        "run `plunge modules --markdown > docs/standard-modules.md`"
    );
}

#[test]
fn every_input_has_a_comment_and_every_number_a_unit_and_a_range() {
    let listing = Project::new("").lines("modules --json").remove(0);
    let modules = listing["modules"].as_array().unwrap();
    assert!(modules.len() > 80);
    for module in modules {
        assert_ne!(module["doc"], "", "{}", module["name"]);
        for input in module["inputs"].as_array().unwrap() {
            let is_number = input["type"].as_str().unwrap().contains(char::is_numeric);
            assert!(
                input["doc"] != ""
                    && (!is_number || input["unit"].is_string() && input["range"].is_array()),
                "{}: {input}",
                module["name"]
            );
        }
    }
}

#[test]
fn one_module_is_described_and_a_misspelt_one_is_guessed() {
    let project = Project::new("");
    assert!(
        String::from_utf8(project.run("modules drag").stdout)
            .unwrap()
            .contains("drag: f32 = 1.0   (1/s, 0 to 10)")
    );
    let output = project.run("modules gravty");
    assert!(output.status.code() == Some(1) && stderr(&output).contains("did you mean `gravity`"));
}

#[test]
fn an_ejected_module_takes_over_and_is_never_overwritten() {
    let project = Project::new(&burst(
        1,
        "particle_update = [{ module = 'gravity' }, { module = 'solve_forces' }]",
    ));
    assert!(project.run("eject gravity").status.success());
    project.edit("modules/gravity.wgsl", "-9.81", "60.0");
    assert_eq!(project.run("eject gravity").status.code(), Some(1));
    assert_near(vectors(column(&project.sim(1), "velocity"))[0].y, 1.0, 1e-6);
    assert!(project.run("eject rope").status.success() && project.check("emitters").is_empty());
    project.write(
        "scene.toml",
        &burst(1, "particle_update = [{ module = 'solve_forces' }]"),
    );
    assert!(
        project.run("eject solve_forces").status.success()
            && project.check("scene.toml").is_empty()
    );
}

#[test]
fn a_new_project_runs_and_is_never_overwritten() {
    let project = Project::new("");
    assert!(project.run("new fx").status.success() && project.check("fx").is_empty());
    assert!(
        project.lines("sim fx/scene.toml --steps 100")[0]["emitters"]["dust"]["alive"]
            .as_u64()
            .unwrap()
            > 0
    );
    project.write("fx/scene.toml", "mine");
    assert_eq!(project.run("new fx").status.code(), Some(1));
    assert_eq!(
        std::fs::read_to_string(project.path("fx/scene.toml")).unwrap(),
        "mine"
    );
}

#[test]
fn a_folder_stands_for_its_scene_and_a_misspelt_scene_gets_a_suggestion() {
    let project = Project::new("");
    assert!(project.run("new fx").status.success());
    assert_eq!(project.lines("sim fx --steps 2")[0]["step"], 2);
    assert!(stderr(&project.run("galaxi")).contains("did you mean `galaxy`"));
}
