//! Outputs destroy nothing, mix no runs, and keep names as text.

use crate::support::*;

#[test]
fn no_output_replaces_an_input_however_it_is_spelled() {
    let spawn = "particle_spawn = [{ module = 'table_location', table = 'in/p1.csv' }]\nrenderer = [{ type = 'sprite', texture = 't2.png' }]";
    let project = Project::new(&burst(1, spawn));
    project.write("in/p1.csv", "x,y\n1,2");
    image::RgbImage::new(1, 1)
        .save(project.path("t2.png"))
        .unwrap();
    let contents = || {
        ["in/p1.csv", "t2.png", "scene.toml"].map(|path| std::fs::read(project.path(path)).unwrap())
    };
    let before = contents();
    for arguments in [
        "sim scene.toml --steps 1 -o ../project/in/./p1.csv",
        "sim scene.toml --steps 1 -o in/p#.csv",
        "render scene.toml --steps 1 --size 8x8 -o in/../t2.png",
        "render scene.toml --steps 3 --size 8x8 -o t%d.png",
        "profile scene.toml --steps 1 --trace scene.toml",
    ] {
        let output = project.run(arguments);
        assert!(
            output.status.code() == Some(1) && stderr(&output).contains("the scene reads"),
            "{arguments}"
        );
    }
    let reply = project
        .live()
        .send(r#"{"cmd": "screenshot", "file": "t2.png"}"#);
    assert!(reply["error"].is_string() && contents() == before && !project.path("t1.png").exists());
}

#[test]
fn a_sequence_names_its_files_and_those_of_an_earlier_run() {
    let code = "particle_update = [{ wgsl = 'assert(Particle.age < User.limit);' }]";
    let project = Project::new(&format!(
        "user.limit = 9\ncamera.fov = 40\n{}",
        burst(1, code)
    ));
    let render = |arguments: &str| {
        stderr(&project.run(&format!("render scene.toml {arguments} -o f#2.png")))
    };
    assert_eq!(
        render("--steps 4 --size 8x8"),
        "wrote 4 files, f12.png to f42.png\n"
    );
    assert!(render("--steps 4 --size 9x9 --set User.limit=0.04").contains("assertion"));
    assert_eq!(project.picture("f12.png").width(), 8);
    assert!(render("--steps 2 --size 7x7").contains("did not write 2 files, f32.png to f42.png"));
    assert_eq!(
        ["f22.png", "f32.png"].map(|name| project.picture(name).width()),
        [7, 8]
    );
}

#[test]
fn an_emitters_name_stays_text() {
    let names = ["=1+1", "..", "a:b"];
    let project = Project::new(
        &names
            .map(|name| burst(1, "").replace("'e'", &format!("'{name}'")))
            .concat(),
    );
    project.lines("sim scene.toml --steps 1 -o a.csv");
    assert!(
        std::fs::read_to_string(project.path("a.csv"))
            .unwrap()
            .contains(",'=1+1,")
    );
    project.lines("sim scene.toml --steps 1 -o a.npz");
    let archive =
        String::from_utf8_lossy(&std::fs::read(project.path("a.npz")).unwrap()).into_owned();
    assert!(
        archive.contains("%2E%2E/id.npy")
            && archive.contains("=1+1/id.npy")
            && !archive.contains("../")
    );
    for condition in [
        "a:b: Particle.id > 0",
        "a:b:noise::vector(Particle.position).x > 9.0",
    ] {
        let output = project
            .command("sim scene.toml --steps 1 --expect")
            .arg(condition)
            .output()
            .unwrap();
        assert!(
            stderr(&output).contains("particle 0 of `a:b`"),
            "{}",
            stderr(&output)
        );
    }
}
