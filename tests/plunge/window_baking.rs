//! The Bake panel, in the real window.
#![cfg(target_os = "linux")]

use serde_json::json;

use crate::baking::*;
use crate::support::*;
use crate::window::Desktop;

#[test]
#[cfg_attr(
    not(has_xvfb),
    ignore = "needs Xvfb and xdotool, which scripts/test installs"
)]
fn the_panel_bakes_the_scene_with_its_set_values_plays_it_and_writes_its_files() {
    // Nothing is drawn at step 0, so any colour on the screen is the preview's.
    let renderer = "{ type = 'mesh', lit = false, color = 'vec4f(f32(Particle.age < 1), f32(Particle.age >= 1), User.blue, 1)' }";
    let project = Project::new(&format!("user.blue = 1\n{}", moving("", renderer)));
    let mut desktop = Desktop::open(project, "run scene.toml --paused", "1");
    desktop
        .live
        .ask(json!({"cmd": "set", "name": "User.blue", "value": 0}));
    desktop.xdotool("key b");
    desktop.await_picture("the panel", |picture| {
        picture[(500, 450)].0 == [0x1c, 0x1f, 0x26]
    });
    desktop.click(362, 350);
    for color in [[255, 0, 0], [0, 255, 0], [255, 0, 0]] {
        desktop.await_picture("the preview", |picture| picture[(808, 320)].0 == color);
    }
    desktop.click(428, 350);
    eventually("the files", || {
        desktop.project.path("baked/scene.json").exists()
    });
    let atlas = desktop.project.picture("baked/scene.png");
    assert_eq!(
        [atlas[(64, 64)].0, atlas[(960, 960)].0],
        [[255, 0, 0], [0, 255, 0]]
    );
    assert_eq!(desktop.step_count(), 0);
}
