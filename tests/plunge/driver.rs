//! What Plunge asks of the driver, and what it does when the driver fails. See `tests/driver/unreliable.rs`.
#![cfg(target_os = "linux")]

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;

use serde_json::json;

use crate::support::*;
use crate::window::Desktop;

const PAINT: &str = "fn main() { Particle.color = vec4f(1, 0, 0, 1); Particle.size = 1.0; Particle.rotation += User.turn * random(); }";

static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR"));
    let mut rustc = Command::new("rustc");
    rustc
        .args([
            "--edition=2024",
            "--crate-type=cdylib",
            "tests/driver/unreliable.rs",
            "-o",
        ])
        .arg(folder.join("libvulkan.so.1"));
    assert!(rustc.current_dir(ROOT).status().unwrap().success());
    folder
});

pub fn on_unreliable_driver(mut project: Project) -> Project {
    let libraries = String::from_utf8(
        Command::new("/sbin/ldconfig")
            .arg("-p")
            .output()
            .unwrap()
            .stdout,
    )
    .unwrap();
    let loader = libraries
        .lines()
        .find(|line| line.contains("libvulkan.so.1 "))
        .unwrap()
        .rsplit(' ')
        .next()
        .unwrap();
    project.write("../driver/calls", "");
    project.environment = vec![
        ("LD_LIBRARY_PATH", FOLDER.clone()),
        ("REAL_LOADER", loader.into()),
        ("DRIVER_FOLDER", project.path("../driver")),
    ];
    project
}

/// How often each watched function has been called.
pub fn calls(project: &Project) -> BTreeMap<String, i64> {
    let mut counts = BTreeMap::new();
    for name in std::fs::read_to_string(project.path("../driver/calls"))
        .unwrap()
        .lines()
    {
        *counts.entry(name.into()).or_default() += 1;
    }
    counts
}

fn fail_once(project: &Project, function: &str) {
    project.write(&format!("../driver/{function}"), "");
}

fn project() -> Project {
    let scene = burst(
        4,
        "particle_update = [{ module = 'paint' }]\nrenderer = [{ type = 'sprite' }]",
    );
    let scene =
        format!("user.turn = 1\ncamera = {{ position = [0, 0, 4], target = [0, 0, 0] }}\n{scene}");
    on_unreliable_driver(Project::new(&scene).module("paint", PAINT))
}

#[test]
fn a_run_outlives_its_device_with_the_same_bits_even_while_its_files_are_broken() {
    for function in ["vkQueueSubmit", "vkWaitSemaphores"] {
        let project = project();
        let mut live = project.live();
        live.step(5);
        live.ask(json!({"cmd": "set", "name": "User.turn", "value": 3}));
        let before = live.step(5);
        project.edit("modules/paint.wgsl", "1.0", "oops");
        live.expect("error");
        fail_once(&project, function);
        assert!(
            live.send(json!({"cmd": "step", "steps": 20}))["error"]
                .as_str()
                .unwrap()
                .contains("lost")
        );
        assert!(
            live.expect("recovered")["message"]
                .as_str()
                .unwrap()
                .contains("from step 10")
        );
        assert_eq!(live.state(), before);
        project.edit("modules/paint.wgsl", "oops", "2.0");
        live.expect("reloaded");
        assert_eq!(numbers(column(&live.step(1), "size")), [2.0; 4]);

        fail_once(&project, function);
        live.send(json!({"cmd": "step", "steps": 20}));
        assert!(
            live.expect("recovered")["message"]
                .as_str()
                .unwrap()
                .contains("paused at its start")
        );
        assert_eq!(live.step(1)["step"], 1);
    }
}

#[test]
fn a_pipeline_that_the_driver_refuses_leaves_the_last_good_one() {
    let project = project();
    let mut live = project.live();
    live.step(3);
    fail_once(&project, "vkCreateComputePipelines");
    project.edit("modules/paint.wgsl", "1.0", "2.0");
    assert!(
        live.expect("error")["diagnostics"][0]["message"]
            .as_str()
            .unwrap()
            .contains("rejects `e/particle_update`")
    );
    live.expect("recovered");
    let state = live.step(1);
    assert_eq!(
        (&state["step"], numbers(column(&state, "size"))),
        (&json!(4), vec![1.0; 4])
    );
    project.edit("modules/paint.wgsl", "2.0", "3.0");
    live.expect("reloaded");
    assert_eq!(numbers(column(&live.step(1), "size")), [3.0; 4]);
}

#[test]
fn a_batch_command_names_a_lost_device() {
    for function in ["vkQueueSubmit", "vkWaitSemaphores"] {
        let project = project();
        fail_once(&project, function);
        let output = project.run("sim scene.toml --steps 100");
        assert!(
            output.status.code() == Some(3)
                && stderr(&output).contains("the GPU was lost")
                && !stderr(&output).contains("panicked"),
            "{}",
            stderr(&output)
        );
    }
}

#[test]
#[cfg_attr(not(has_xvfb), ignore = "needs Xvfb and xdotool")]
fn the_window_outlives_its_surface_and_its_device() {
    let mut desktop = Desktop::open(project(), "scene.toml", "1");
    let colors = ["1, 0, 0", "0, 1, 0", "0, 0, 1"];
    for (turn, (function, words)) in [
        ("vkAcquireNextImageKHR", "surface"),
        ("vkQueueSubmit", "new device"),
    ]
    .into_iter()
    .enumerate()
    {
        fail_once(&desktop.project, function);
        assert!(
            desktop.live.expect("recovered")["message"]
                .as_str()
                .unwrap()
                .contains(words)
        );
        desktop
            .project
            .edit("modules/paint.wgsl", colors[turn], colors[turn + 1]);
        desktop.live.expect("reloaded");
        desktop.await_picture("the new colour", |picture| {
            pixels_of(picture, turn + 1) > 1000
        });
    }
}

#[test]
#[cfg_attr(not(has_xvfb), ignore = "needs Xvfb and xdotool")]
fn a_steady_frame_creates_nothing_and_a_paused_window_idles() {
    let mut desktop = Desktop::open(project(), "scene.toml --rewind-memory 0", "1");
    let count = |desktop: &Desktop, names: &[&str]| {
        names
            .iter()
            .map(|name| calls(&desktop.project)[*name])
            .collect::<Vec<_>>()
    };
    let await_frames = |more: i64| {
        let goal = count(&desktop, &["vkQueuePresentKHR"])[0] + more;
        eventually("frames", || {
            count(&desktop, &["vkQueuePresentKHR"])[0] > goal
        });
    };
    // wgpu makes a staging buffer of its own for each upload.
    let creations = [
        "vkCreateComputePipelines",
        "vkCreateGraphicsPipelines",
        "vkCreateImage",
        "vkAllocateDescriptorSets",
        "buffers that are not for uploads",
    ];
    await_frames(20);
    let before = count(&desktop, &creations);
    await_frames(20);
    assert_eq!(count(&desktop, &creations), before);
    desktop.live.ask(json!({"cmd": "pause"}));
    eventually("two idle seconds", || {
        let before = calls(&desktop.project);
        std::thread::sleep(Duration::from_secs(2));
        calls(&desktop.project) == before
    });
}
