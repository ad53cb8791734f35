//! However an editor saves a file, and wherever it lies, it reads alike.

use crate::support::*;

const SCENE: &str = "[user]\npush = { value = 2, range = [0, 5] }\n\n[[emitter]]\nname = \"e\"\ncapacity = 2
emitter_spawn = [{ module = \"spawn_burst\", count = 2 }]
particle_update = [\n    { module = \"grow\", by = \"User.push\" },\n    { wgsl = \"\"\"\n    // Half.\n    Particle.size *= 0.5;\"\"\" },\n]\n";
const GROW: &str =
    "//! Grows.\nvar<input> by: f32;\nfn main() {\n    Particle.size = by * 3.0; // Thrice.\n}\n";

#[track_caller]
fn assert_reads(project: &Project) {
    assert_eq!(numbers(column(&project.sim(1), "size")), [3.0, 3.0]);
}

#[test]
fn marks_line_ends_and_tabs_change_neither_results_nor_places() {
    let spellings: [fn(&str) -> String; 4] = [
        |text| format!("\u{feff}{text}"),
        |text| text.replace('\n', "\r\n"),
        |text| text.replace(' ', "\t"),
        |text| text.trim_end().into(),
    ];
    for spelled in spellings {
        let project = Project::new(&spelled(SCENE)).module("grow", &spelled(GROW));
        assert_reads(&project);
        project.edit("modules/grow.wgsl", "3.0", "oops");
        project.edit("scene.toml", "0.5", "oops");
        project.edit("scene.toml", "[user]", "a=1\n[user]");
        let found = project.check("scene.toml");
        let places: Vec<&str> = found
            .iter()
            .map(|error| error.split(' ').next().unwrap())
            .collect();
        assert_eq!(
            places,
            [
                "modules/grow.wgsl:4:26",
                "scene.toml:1:1",
                "scene.toml:13:22"
            ]
        );
    }
}

#[test]
fn every_spelling_of_a_table_is_the_same_scene() {
    for scene in [
        "user.push.value = 2.0\nemitter = [{ name = 'e', capacity = 0x2, emitter_spawn = [{ 'module' = 'spawn_burst', count = +2 }], \
            particle_update = [{ module = '''grow''', by = \"User\\u002epush\" }, { wgsl = 'Particle.size *= 0.5;' }] }]",
        "[[emitter]]\n\"name\" = 'e'\ncapacity = 0b1_0\n[[emitter.particle_update]]\nmodule = 'grow'\n[emitter.particle_update.by]\ncurve = [[0, 2e0]]
            [[ emitter . emitter_spawn ]]\nmodule = 'spawn_burst'\ncount = 2.0\n[user.push]\nvalue = 2
            [[emitter.particle_update]]\nwgsl = \"\"\"Particle.size \\\n  *= 0.5;\"\"\"",
        "user = {\n push = 2,\n}\n[[emitter]]\nname = 'e'\ncapacity = 2\nemitter_spawn = [{\n module = 'spawn_burst', # Two.\n count = 2,\n},]
            particle_update = [{ module = 'grow', by.curve = [[0, 2]], by.at = '0.0' }, { wgsl = 'Particle.size *= 0.5;' }]",
    ] {
        assert_reads(&Project::new(scene).module("grow", GROW));
    }
}

#[test]
fn utf16_is_named() {
    let project = Project::new("");
    for (mark, bytes_of) in [
        ("\u{feff}", u16::to_le_bytes as fn(u16) -> [u8; 2]),
        ("\u{feff}", u16::to_be_bytes),
        ("", u16::to_le_bytes),
    ] {
        let bytes: Vec<u8> = format!("{mark}{SCENE}")
            .encode_utf16()
            .flat_map(bytes_of)
            .collect();
        std::fs::write(project.path("scene.toml"), bytes).unwrap();
        project.assert_refused("scene.toml:1:1", "is UTF-16; save it as UTF-8");
    }
}

#[test]
fn what_editors_leave_behind_is_ignored() {
    let project = Project::new(SCENE).module("grow", GROW);
    let mut live = project.live();
    for name in [
        ".grow.wgsl.swp",
        "grow.wgsl~",
        "#grow.wgsl#",
        ".#grow.wgsl",
        "._grow.wgsl",
        "grow.wgsl.bak",
        "4913",
        ".history/grow.wgsl",
        "../scene.toml~",
    ] {
        project.write(&format!("modules/{name}"), "not \0 code");
    }
    live.expect_silence(std::time::Duration::from_millis(800));
    assert_eq!(project.check("."), [""; 0]);
}

#[cfg(unix)]
#[test]
fn accents_spaces_and_links_in_paths_are_followed() {
    use std::os::unix::fs::symlink;
    let project = Project::new("");
    project.write("mes scènes/à voir.toml", SCENE);
    project.write("../bibliothèque partagée/grow.wgsl", GROW);
    symlink(
        project.path("../bibliothèque partagée"),
        project.path("modules"),
    )
    .unwrap();
    // Two loops, which would double the search at each level.
    ["again", "and again"]
        .iter()
        .for_each(|name| symlink(".", project.path("modules").join(name)).unwrap());
    symlink("mes scènes/à voir.toml", project.path("lien é.toml")).unwrap();
    let mut command = project.command("run --stdio --headless --paused");
    command.arg("lien é.toml");
    let mut live = Live::start(command);
    live.expect("loaded");
    project.edit("../bibliothèque partagée/grow.wgsl", "3.0", "4.0");
    live.expect("reloaded");
    project.edit("mes scènes/à voir.toml", "value = 2", "value = 5");
    live.expect("reloaded");
    assert_eq!(numbers(column(&live.step(1), "size")), [10.0, 10.0]);
}

/// A write through a hard link in another folder raises no event in the watched one.
#[test]
fn a_save_that_nothing_reports_is_found() {
    let project = Project::new(SCENE).module("grow", GROW);
    project.write("../far/away/other", "");
    std::fs::hard_link(
        project.path("modules/grow.wgsl"),
        project.path("../far/away/grow.wgsl"),
    )
    .unwrap();
    let mut live = project.live();
    project.edit("../far/away/grow.wgsl", "3.0", "4.0");
    live.expect("reloaded");
    assert_eq!(numbers(column(&live.step(1), "size")), [4.0, 4.0]);
}

#[test]
#[cfg(unix)]
fn a_linked_scene_finds_what_lies_beside_its_target() {
    let project = Project::new("");
    project.write(
        "far/away/scene.toml",
        &burst(
            1,
            "particle_spawn = [{ module = 'grow' }, { module = 'twice.wgsl' }]",
        ),
    );
    project.write(
        "far/away/modules/grow.wgsl",
        "fn main() { Particle.size = 3.0; }",
    );
    project.write("far/away/twice.wgsl", "fn main() { Particle.size *= 2.0; }");
    std::fs::create_dir(project.path("far/away/modules/again")).unwrap();
    std::os::unix::fs::symlink(
        "../grow.wgsl",
        project.path("far/away/modules/again/grow.wgsl"),
    )
    .unwrap();
    std::os::unix::fs::symlink("far/away/scene.toml", project.path("link.toml")).unwrap();
    assert_eq!(
        numbers(column(&project.lines("sim link.toml --steps 1")[0], "size")),
        [6.0]
    );
}

#[test]
fn a_log_that_never_ends_does_not_hold_up_saves() {
    use std::io::Write;
    let project = Project::new(&format!(
        "data.log = 'log.csv'\n{}",
        burst(1, "particle_update = [{ module = 'grow' }]")
    ))
    .module("grow", "fn main() { Particle.size = 1.0; }");
    project.write("log.csv", "x\n1\n");
    let mut live = project.live();
    let open = || {
        std::fs::File::options()
            .append(true)
            .open(project.path("log.csv"))
            .unwrap()
    };
    for (stays_open, from, to) in [(true, 1.0, 2.0), (false, 2.0, 3.0)] {
        let (stop, stopped) = std::sync::mpsc::channel::<()>();
        std::thread::scope(|scope| {
            scope.spawn(move || {
                let mut log = open();
                while stopped.recv_timeout(std::time::Duration::from_millis(2))
                    == Err(std::sync::mpsc::RecvTimeoutError::Timeout)
                {
                    log.write_all(b"2\n").unwrap();
                    log = if stays_open { log } else { open() };
                }
            });
            let _stop = stop;
            project.edit(
                "modules/grow.wgsl",
                &format!("{from:?}"),
                &format!("{to:?}"),
            );
            eventually("the save", || {
                numbers(column(&live.step(1), "size")) == [to]
            });
        });
    }
}
