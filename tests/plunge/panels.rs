//! The debugger's panels in the real window.
#![cfg(target_os = "linux")]

use image::RgbImage;
use serde_json::json;

use crate::support::*;
use crate::window::Desktop;

/// Two discs, which are 131 pixels to either side of the middle of the view, at (652, 279).
const SCENE: &str = "\u{feff}# Mine.\r\n[user]\r\nspeed = { value  =  1.0, range = [0, 10] }   # m/s\r\nbeat = { curve = [[0, 0], [1, 1]] }\r
[camera]\r\nposition = [0, 0, 5]\r\ntarget = [0, 0, 0]\r\n[[emitter]]\r\nname = 'e'\r\nfrom = 'parent.toml'\r
particle_update = [ { module = 'spin' } ] # last";
const PARENT: &str = "capacity = 2\nemitter_spawn = [{ module = 'spawn_burst', count = 2 }]\nrenderer = [{ type = 'sprite' }]
particle_spawn = [{ wgsl = 'Particle.position.x = 2 * f32(Particle.id) - 1; Particle.color = vec4f(0, 1, 0, 1); Particle.size = 0.5;' }]";
const MARK: [u8; 3] = [0xf2, 0xc1, 0x5c];

fn open() -> Desktop {
    let project = Project::new(SCENE);
    project.write("parent.toml", PARENT);
    let mut desktop = Desktop::open(project, "run scene.toml --paused", "1").with_debugging();
    desktop.live.step(40);
    desktop
}

fn count(picture: &RgbImage, [x, y, width, height]: [u32; 4], color: [u8; 3]) -> usize {
    image::imageops::crop_imm(picture, x, y, width, height)
        .to_image()
        .pixels()
        .filter(|pixel| (0..3).all(|channel| pixel[channel].abs_diff(color[channel]) < 30))
        .count()
}

#[test]
#[cfg_attr(
    not(has_xvfb),
    ignore = "needs Xvfb and xdotool, which scripts/test installs"
)]
fn a_click_picks_a_particle_and_so_does_a_row_of_the_sorted_spreadsheet() {
    let desktop = open();
    let is_marked = |picture: &RgbImage, x: u32| count(picture, [x - 12, 267, 24, 24], MARK) > 5;
    desktop.click(521, 279);
    desktop.await_picture("a ring on the left", |picture| {
        is_marked(picture, 521) && !is_marked(picture, 783)
    });
    desktop.xdotool("key 7");
    desktop.await_picture("a trace of the rotation", |picture| {
        count(picture, [306, 545, 690, 170], [0xc9, 0xa8, 0xf5]) > 0
    });
    desktop.xdotool("key 6");
    desktop.await_picture("the table's header", |picture| {
        count(picture, [330, 578, 300, 2], [0x2a, 0x2e, 0x38]) > 500
            && picture[(340, 579)].0 == [0x2a, 0x2e, 0x38]
    });
    desktop.click(340, 585);
    // Another thread sorts the rows.
    eventually("a ring on the right", || {
        desktop.click(340, 603);
        let picture = desktop.picture();
        is_marked(&picture, 783) && !is_marked(&picture, 521)
    });
}

#[test]
#[cfg_attr(
    not(has_xvfb),
    ignore = "needs Xvfb and xdotool, which scripts/test installs"
)]
fn an_overlay_is_chosen_and_a_filter_typed() {
    let desktop = open();
    desktop.click(1180, 81);
    desktop.click(1140, 128);
    desktop.await_picture("a legend, and no pure green", |picture| {
        picture[(521, 279)][0] > 40 && picture[(516, 476)][0] > 200
    });
    desktop.click(1180, 201);
    desktop.xdotool("type Particle.id==1");
    desktop.xdotool("key Return");
    desktop.await_picture("one particle", |picture| {
        picture[(521, 270)][1] < 60 && picture[(783, 270)][1] > 100
    });
}

#[test]
#[cfg_attr(
    not(has_xvfb),
    ignore = "needs Xvfb and xdotool, which scripts/test installs"
)]
fn scrubbing_and_stepping_back_give_the_bits_of_a_straight_run() {
    let mut desktop = open();
    // The timeline shows 300 steps over 548 pixels, from x = 438.
    desktop.xdotool(
        "mousemove 800 560 sleep 0.3 mousedown 1 sleep 1 mousemove 548 560 sleep 1 mouseup 1",
    );
    eventually("the playhead", || desktop.step_count() == 60);
    desktop.xdotool("key comma");
    eventually("a step back", || desktop.step_count() == 59);
    assert_eq!(
        desktop.live.state()["emitters"],
        desktop.project.sim(59)["emitters"]
    );
}

#[test]
#[cfg_attr(
    not(has_xvfb),
    ignore = "needs Xvfb and xdotool, which scripts/test installs"
)]
fn saving_changes_one_value_and_no_other_byte_and_never_a_newer_file() {
    let mut desktop = open();
    let mut expected = SCENE.to_owned();
    let on_disk =
        |desktop: &Desktop| std::fs::read_to_string(desktop.project.path("scene.toml")).unwrap();
    desktop.click(207, 105);
    let set = |desktop: &mut Desktop, name: &str, value: f64| {
        desktop
            .live
            .ask(json!({"cmd": "set", "name": name, "value": value}))
    };
    for (name, from, to) in [
        ("", "=  1.0,", "=  5,"),
        (
            "e/particle_update/spin/rate",
            "'spin' }",
            "'spin', rate = 2 }",
        ),
        (
            "e/emitter_spawn/spawn_burst/time",
            "# last",
            "# last\r\noverride = { spawn_burst = { time = 2 } }",
        ),
    ] {
        if !name.is_empty() {
            set(&mut desktop, name, 2.0);
        }
        desktop.xdotool("key ctrl+s");
        desktop.live.reloaded();
        expected = expected.replace(from, to);
        assert_eq!(on_disk(&desktop), expected);
    }
    set(&mut desktop, "User.speed", 7.0);
    desktop.project.write("scene.toml", "half = ");
    desktop.live.expect("error");
    desktop.xdotool("key ctrl+s sleep 1");
    assert_eq!(on_disk(&desktop), "half = ");
}

#[test]
#[cfg_attr(
    not(has_xvfb),
    ignore = "needs Xvfb and xdotool, which scripts/test installs"
)]
fn a_curve_is_edited_and_saved() {
    let desktop = open();
    desktop.click(200, 126);
    desktop
        .xdotool("mousemove 400 150 sleep 0.5 click --repeat 2 --delay 120 1 sleep 1 key ctrl+s");
    let on_disk = || std::fs::read_to_string(desktop.project.path("scene.toml")).unwrap();
    eventually("a save", || on_disk() != SCENE);
    let saved = on_disk();
    assert!(
        saved.contains("curve = [[0, 0], [0.49, 0.49], [1, 1]] }\r\n"),
        "{saved}"
    );
}

#[test]
#[cfg_attr(
    not(has_xvfb),
    ignore = "needs Xvfb and xdotool, which scripts/test installs"
)]
fn an_error_opens_in_the_editor_at_its_line() {
    let mut desktop = open();
    desktop
        .project
        .edit("parent.toml", "Particle.size", "Particle.sise");
    desktop.live.expect("error");
    desktop.xdotool("sleep 1");
    desktop.click(360, 88);
    eventually("the editor", || {
        desktop.project.path("parent.toml.line4").exists()
    });
}

#[test]
#[cfg_attr(
    not(has_xvfb),
    ignore = "needs Xvfb and xdotool, which scripts/test installs"
)]
fn the_layout_is_remembered_and_a_damaged_one_is_ignored() {
    let has_stacks = |picture: &RgbImage| picture[(150, 450)].0 == [0x1c, 0x1f, 0x26];
    let reopen = |mut desktop: Desktop, damage: bool| {
        desktop.live.ask(json!({"cmd": "quit"}));
        desktop.live.process.0.wait().unwrap();
        if damage {
            desktop.project.edit(
                "../config/plunge/layout.ini",
                "Parent=0x00000002",
                "Parent=0x00000005",
            );
        }
        Desktop::open(desktop.close(), "run scene.toml", "1")
    };
    let desktop = open();
    desktop.await_picture("the stacks", has_stacks);
    desktop.xdotool("key 1");
    desktop.await_picture("the stacks closed", |picture| !has_stacks(picture));
    let desktop = reopen(desktop, false);
    assert!(!has_stacks(&desktop.picture()));
    reopen(desktop, true).await_picture("the stacks again", has_stacks);
}

/// The first release wrote it, with wider Stacks, Stats and Profiler closed, and Help floating.
#[test]
#[cfg_attr(
    not(has_xvfb),
    ignore = "needs Xvfb and xdotool, which scripts/test installs"
)]
fn a_layout_of_the_first_release_opens_whole() {
    let (project, path) = (Project::new(&burst(1, "")), "../config/plunge/layout.ini");
    let stored = include_str!("../frozen_layouts/format_1.ini");
    project.write(path, stored);
    let mut desktop = Desktop::open(project, "run scene.toml --paused", "1");
    // By default the view, or a tab bar, is at each of these points.
    desktop.await_picture("Stacks, Help and a tall Overlay", |picture| {
        [(380, 450), (820, 300), (1200, 340)]
            .iter()
            .all(|point| picture[*point].0 == [0x1c, 0x1f, 0x26])
    });
    desktop.live.ask(json!({"cmd": "quit"}));
    desktop.live.process.0.wait().unwrap();
    let saved = std::fs::read_to_string(desktop.project.path(path)).unwrap();
    let places = stored.lines().filter(|line| {
        ["; closed", "DockId=", "Size="]
            .iter()
            .any(|key| line.starts_with(key))
    });
    places.for_each(|line| assert!(saved.contains(line), "{line} is not in {saved}"));
}

#[test]
#[cfg_attr(
    not(has_xvfb),
    ignore = "needs Xvfb and xdotool, which scripts/test installs"
)]
fn a_restored_layout_opens_each_dock_on_its_selected_tab() {
    let tabs = |picture: &RgbImage| {
        [(0, 520), (1000, 40)]
            .map(|(x, y)| image::imageops::crop_imm(picture, x, y, 990, 19).to_image())
    };
    let mut desktop = open();
    let usual = tabs(&desktop.picture());
    desktop.xdotool("key 7 sleep 1 key 3 sleep 1");
    desktop.click(150, 600);
    let chosen = tabs(&desktop.picture());
    assert!(chosen[0] != usual[0] && chosen[1] != usual[1]);
    desktop.live.ask(json!({"cmd": "quit"}));
    desktop.live.process.0.wait().unwrap();
    let desktop = Desktop::open(desktop.close(), "run scene.toml --paused", "1");
    desktop.click(150, 600);
    desktop.await_picture("the same tabs", |picture| tabs(picture) == chosen);
}

#[test]
#[cfg_attr(
    not(has_xvfb),
    ignore = "needs Xvfb and xdotool, which scripts/test installs"
)]
fn a_text_field_pastes_from_the_systems_clipboard() {
    let desktop = open();
    let _owner = desktop.copy("Particle.id==1");
    desktop.click(1180, 153);
    desktop.xdotool("keydown ctrl sleep 0.5 key v sleep 0.5 keyup ctrl sleep 0.5 key Return");
    desktop.await_picture("one particle", |picture| {
        picture[(521, 270)][1] < 60 && picture[(783, 270)][1] > 100
    });
}
