//! The requests of `run --stdio`.

use serde_json::json;

use crate::support::*;

const SCENE: &str = "[user]\nwind = [1, 0, 0]\n[[emitter]]\nname = 'e'\ncapacity = 200
    emitter_update = [{ module = 'spawn_rate', rate = 200 }]
    particle_spawn = [{ module = 'initialize', lifetime = 'random_range(0.1, 0.6)' }]
    particle_update = [{ module = 'gravity', acceleration = 'User.wind' }, { module = 'solve_forces' }]";

#[test]
fn seeking_replays_the_values_that_were_set() {
    let project = Project::new(SCENE);
    let mut live = project.live();
    let early = live.step(20);
    assert_eq!(early["emitters"], project.sim(20)["emitters"]);
    live.ask(json!({"cmd": "set", "name": "User.wind", "value": [0, 0, 9]}));
    let late = live.step(20);
    assert!(
        vectors(column(&late, "velocity"))
            .iter()
            .all(|velocity| velocity.z > 0.0)
    );
    for (step, expected) in [(20, &early), (40, &late)] {
        live.ask(json!({"cmd": "seek", "step": 5}));
        live.ask(json!({"cmd": "seek", "step": step}));
        assert_eq!(live.state(), *expected);
    }
    live.ask(json!({"cmd": "restart"}));
    assert_eq!(
        live.step(20)["emitters"],
        project.lines("sim scene.toml --steps 20 --set User.wind=[0,0,9]")[0]["emitters"]
    );
}

#[test]
fn state_can_ask_for_attributes_that_are_not_stored() {
    let project = Project::new(SCENE);
    let mut live = project.live();
    let before = live.step(10);
    let request = json!({"cmd": "state", "attributes": ["normalized_age", "force"]});
    let shares = numbers(column(&live.ask(request.clone()), "normalized_age"));
    assert_near(
        shares[0],
        numbers(column(&before, "age"))[0] / numbers(column(&before, "lifetime"))[0],
        1e-6,
    );
    assert_eq!(live.state(), before);
    live.step(1);
    assert_eq!(
        column(&live.ask(request), "force")[0],
        json!([1.0, 0.0, 0.0])
    );
}

#[test]
fn bad_requests_get_errors_and_end_nothing() {
    let project = Project::new(SCENE);
    let mut live = project.live();
    for (line, reply, error) in [
        ("not json", json!(null), "not JSON"),
        ("[1]", json!(null), "`cmd`"),
        (r#"{"cmd": "dance"}"#, json!("dance"), "dance"),
        (r#"{"cmd": "step", "steps": -1}"#, json!("step"), "-1"),
        (
            r#"{"cmd": "set", "name": "User.wnd", "value": 1}"#,
            json!("set"),
            "did you mean `User.wind`?",
        ),
        (
            r#"{"cmd": "set", "name": "User.wind", "value": 1}"#,
            json!("set"),
            "an array of 3",
        ),
        (
            r#"{"cmd": "state", "attributes": ["postion"]}"#,
            json!("state"),
            "did you mean `position`?",
        ),
        (
            r#"{"cmd": "screenshot", "file": "no/such/folder.png"}"#,
            json!("screenshot"),
            "cannot write",
        ),
    ] {
        let answer = live.send(line);
        assert!(
            answer["reply"] == reply && answer["error"].as_str().unwrap().contains(error),
            "{answer}"
        );
    }
    live.ask(json!({"cmd": "play"}));
    eventually("steps are taken", || {
        live.state()["step"].as_u64() > Some(3)
    });
    let paused_at = live.ask(json!({"cmd": "pause"}))["step"].clone();
    live.expect_silence(std::time::Duration::from_millis(200));
    assert_eq!(live.state()["step"], paused_at);
    drop(live.process.0.stdin.take());
    assert!(live.process.0.wait().unwrap().success());
}
