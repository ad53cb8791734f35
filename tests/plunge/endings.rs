//! A closed pipe, a full disk and Ctrl-C end a command cleanly.
#![cfg(target_os = "linux")]

use std::process::{Command, Stdio};

use crate::support::*;

fn project() -> Project {
    let project = Project::new(&burst(
        2000,
        "particle_update = [{ wgsl = 'Particle.position.x = random();' }]",
    ));
    ["out.csv", "out.png"]
        .iter()
        .for_each(|name| project.write(name, "earlier"));
    project
}

fn file_count(project: &Project) -> usize {
    std::fs::read_dir(project.path("")).unwrap().count()
}

#[track_caller]
fn assert_untouched(project: &Project) {
    assert_eq!(file_count(project), 3);
    ["out.csv", "out.png"]
        .iter()
        .for_each(|name| assert_eq!(std::fs::read(project.path(name)).unwrap(), b"earlier"));
}

#[test]
fn a_closed_pipe_ends_quietly_and_a_full_one_with_an_error() {
    let project = project();
    for arguments in [
        "sim scene.toml --steps 100000 --every 1",
        "explain scene.toml",
        "modules",
        "schema",
        "completions zsh",
        "profile scene.toml --steps 1",
        "run scene.toml --headless --stdio",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = project.command(arguments).stdout(writer).output().unwrap();
        assert_eq!(
            (output.status.code(), stderr(&output)),
            (Some(0), String::new()),
            "{arguments}"
        );
        let output = project
            .command(arguments)
            .stdout(std::fs::File::create("/dev/full").unwrap())
            .output()
            .unwrap();
        assert!(
            output.status.code() == Some(1) && stderr(&output).contains("No space left"),
            "{arguments}: {}",
            stderr(&output)
        );
    }
}

#[test]
fn a_write_that_fails_keeps_the_earlier_file() {
    let project = project();
    for arguments in [
        "sim scene.toml --steps 3000 --every 1 -o out.csv",
        "render scene.toml --steps 1 --size 2000x2000 -o out.png",
    ] {
        // A limit on the size of files fails a write as a full disk does. SwiftShader keeps its
        // compiled code in files, which need room below it.
        let script = format!("trap '' XFSZ; ulimit -f 1024; exec \"$0\" {arguments}");
        let mut shell = Command::new("sh");
        shell
            .args(["-c", &script, env!("CARGO_BIN_EXE_plunge")])
            .env("MESA_SHADER_CACHE_DISABLE", "true");
        let output = shell.current_dir(project.path("")).output().unwrap();
        assert!(
            output.status.code() == Some(1) && stderr(&output).contains("cannot write"),
            "{}",
            stderr(&output)
        );
        assert_untouched(&project);
    }
}

#[test]
fn a_signal_removes_what_is_unfinished() {
    for (signal, status, arguments) in [
        (
            "INT",
            130,
            "sim scene.toml --steps 100000000 --every 50 -o out.csv",
        ),
        (
            "INT",
            130,
            "render scene.toml --steps 100000 --size 64x64 -o out.gif",
        ),
        (
            "TERM",
            143,
            "render scene.toml --steps 100000 --size 64x64 -o f##.png",
        ),
        (
            "HUP",
            129,
            "sim scene.toml --steps 100000000 --every 50 -o out.csv",
        ),
    ] {
        let project = project();
        project.edit("scene.toml", "[[emitter]]", "camera.fov = 40\n[[emitter]]");
        let mut running = Process(
            project
                .command(arguments)
                .stderr(Stdio::null())
                .spawn()
                .unwrap(),
        );
        eventually("a draft", || file_count(&project) > 3);
        assert!(
            Command::new("sh")
                .args(["-c", &format!("kill -{signal} {}", running.0.id())])
                .status()
                .unwrap()
                .success()
        );
        assert_eq!(running.0.wait().unwrap().code(), Some(status));
        assert_untouched(&project);
    }
}

#[test]
fn a_failure_outranks_a_closed_pipe() {
    let project = Project::new(&burst(1, ""));
    project.write("bad.toml", "x =");
    for arguments in [
        "check bad.toml --json",
        "sim scene.toml --steps 1 --expect Particle.id>5",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert_eq!(
            project
                .command(arguments)
                .stdout(writer)
                .output()
                .unwrap()
                .status
                .code(),
            Some(1),
            "{arguments}"
        );
    }
}
