//! Building and tuning a scene with the mouse, in the real window.
#![cfg(target_os = "linux")]

use serde_json::json;

use crate::support::*;
use crate::window::Desktop;

fn saved(desktop: &Desktop) -> String {
    std::fs::read_to_string(desktop.project.path("scene.toml")).unwrap()
}

/// Waits for some frames, however slow they are. A popup takes a few to open and get the keyboard.
fn settle(desktop: &mut Desktop) {
    for _ in 0..4 {
        desktop
            .live
            .ask(json!({"cmd": "screenshot", "file": "../frame.png"}));
    }
}
fn drag(desktop: &Desktop, [x, y]: [u32; 2], [to_x, to_y]: [u32; 2]) {
    desktop.xdotool(&format!("mousemove {x} {y} sleep 0.5 mousedown 1 sleep 0.5 mousemove {to_x} {to_y} sleep 1 mouseup 1 sleep 0.5"));
}

#[test]
#[cfg_attr(
    not(has_xvfb),
    ignore = "needs Xvfb and xdotool, which scripts/test installs"
)]
fn an_emitter_is_built_from_nothing_and_quitting_asks_to_save_it() {
    let mut desktop = Desktop::open(Project::new("format = 1\n"), "run scene.toml --paused", "1");
    let mut click_and_type = |clicks: &[(u32, u32)], text: &str| {
        for (x, y) in clicks {
            desktop.click(*x, *y);
            settle(&mut desktop);
        }
        desktop.xdotool(&format!("type --delay 60 {text}"));
        settle(&mut desktop);
        desktop.xdotool("key Return");
        desktop.live.reloaded();
        settle(&mut desktop);
    };
    click_and_type(&[(50, 83), (80, 100)], "e");
    click_and_type(&[(282, 188)], "solve_f");
    click_and_type(&[(282, 188)], "gravity");
    click_and_type(&[(282, 188)], "drag");
    desktop.xdotool("key ctrl+z");
    desktop.live.reloaded();
    desktop.xdotool("key ctrl+q sleep 1");
    settle(&mut desktop);
    assert_eq!(saved(&desktop), "format = 1\n");
    desktop.click(515, 250);
    assert!(desktop.live.process.0.wait().unwrap().success());
    let stack =
        "particle_update = [\n  { module = \"gravity\" },\n  { module = \"solve_forces\" },\n]";
    assert_eq!(
        saved(&desktop),
        format!("format = 1\n\n[[emitter]]\nname = \"e\"\ncapacity = 1000\n{stack}\n")
    );
}

#[test]
#[cfg_attr(
    not(has_xvfb),
    ignore = "needs Xvfb and xdotool, which scripts/test installs"
)]
fn drags_of_a_bar_and_of_the_gizmo_replay_the_paused_frame() {
    let scene = format!(
        "[camera]\nposition = [0, 0, 5]\ntarget = [0, 0, 0]\n{}",
        burst(1, "")
    );
    let mut desktop = Desktop::open(
        Project::new(&scene),
        "run scene.toml --paused --on-reload replay",
        "1",
    );
    desktop.live.step(120);
    // The timeline has 166 pixels to a second, and the view 131 to a metre. Dragging a bar selects its emitter.
    drag(&desktop, [700, 578], [866, 578]);
    drag(&desktop, [850, 279], [981, 279]);
    let state = desktop.live.state();
    assert_eq!(state["step"], 120);
    assert_near(numbers(column(&state, "age"))[0], 1.0, 0.02);
    assert_close(
        vectors(column(&state, "position"))[0],
        [1.0, 0.0, 0.0],
        0.02,
    );
    desktop.live.ask(json!({"cmd": "save"}));
    assert_eq!(state["emitters"], desktop.project.sim(120)["emitters"]);
}
