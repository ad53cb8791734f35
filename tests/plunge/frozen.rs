//! What users stored with format 1 keeps its meaning. `state.json` is what its release made of it.

use serde_json::Value;

use crate::support::*;

/// Later releases may add keys, and drivers round differently.
fn assert_holds(expected: &Value, found: &Value, path: &str) {
    match expected {
        Value::Object(entries) => entries
            .iter()
            .for_each(|(key, value)| assert_holds(value, &found[key], &format!("{path}/{key}"))),
        Value::Array(items) => {
            assert_eq!(found.as_array().map(Vec::len), Some(items.len()), "{path}");
            items.iter().enumerate().for_each(|(index, item)| {
                assert_holds(item, &found[index], &format!("{path}/{index}"))
            });
        }
        Value::Number(number) if number.is_f64() => {
            let number = number.as_f64().unwrap();
            assert!(
                found
                    .as_f64()
                    .is_some_and(|found| (found - number).abs() < 1e-3 * number.abs().max(1.0)),
                "{path}: {found}, not {number}"
            );
        }
        _ => assert_eq!(found, expected, "{path}"),
    }
}

#[test]
fn the_projects_of_format_1_give_their_states_and_can_be_drawn() {
    [
        "frozen",
        "frozen_tuning",
        "frozen_rods",
        "frozen_effects",
        "frozen_drawing",
        "frozen_baking",
    ]
    .into_iter()
    .for_each(assert_unchanged);
}

fn assert_unchanged(name: &str) {
    let (project, folder) = (Project::new(""), format!("{ROOT}/tests/{name}"));
    let output = project
        .command("sim scene.toml --steps 30")
        .current_dir(&folder)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", stderr(&output));
    let expected =
        serde_json::from_slice(&std::fs::read(format!("{folder}/state.json")).unwrap()).unwrap();
    assert_holds(&expected, &json_lines(&output)[0], "");
    let output = project
        .command("render --steps 2 --size 64x64 -o a.png")
        .arg(format!("{folder}/scene.toml"))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", stderr(&output));
}
