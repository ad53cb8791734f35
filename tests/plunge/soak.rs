//! A thousand edits, good and broken, to a running scene.
#![cfg(target_os = "linux")]

use serde_json::json;

use crate::driver::{calls, on_unreliable_driver};
use crate::edits::Author;
use crate::support::*;

/// The buffers, images, pipelines and bind groups that exist.
fn objects(project: &Project) -> [i64; 4] {
    let calls = calls(project);
    let count = |name: &str| calls.get(&format!("vk{name}")).copied().unwrap_or(0);
    [
        count("CreateBuffer") - count("DestroyBuffer"),
        count("CreateImage") - count("DestroyImage"),
        count("CreateComputePipelines") + count("CreateGraphicsPipelines")
            - count("DestroyPipeline"),
        count("AllocateDescriptorSets") - count("FreeDescriptorSets"),
    ]
}

#[test]
fn the_last_save_wins_and_nothing_piles_up() {
    let project = on_unreliable_driver(Project::new(""));
    let mut author = Author::new(&project.path(""));
    let mut live = Live::start(
        project.command("run scene.toml --stdio --headless --paused --rewind-memory 0"),
    );
    live.expect("loaded");
    let mut counts = Vec::new();
    for round in 1..=10 {
        for edit in 0..100 {
            author.edit();
            std::thread::sleep(author.pause());
            if edit % 10 == 0 {
                live.send(json!({"cmd": "screenshot", "file": "a.png", "size": [32, 32]}));
            }
            live.send(json!({"cmd": "step"}));
        }
        author.mend(round);
        eventually("the last save", || {
            live.send(json!({"cmd": "step"}));
            let state = live.state();
            column(&state, "version")[0] == f64::from(2 * round) && state["faults"] == json!([])
        });
        live.ask(json!({"cmd": "screenshot", "file": "a.png", "size": [32, 32]}));
        live.step(2);
        counts.push(objects(&project));
    }
    assert!(calls(&project)["vkCreateComputePipelines"] > 100);
    assert_eq!(counts[9], counts[1], "{counts:?}");
}
