//! `sim -o`, `--expect`, the schema and completions.

use std::io::Read;

use serde_json::{Value, json};

use crate::support::*;
use crate::tables::reading;

fn two_emitters() -> Project {
    Project::new(&(burst(3, "particle_spawn = [{ module = 'cone_velocity' }, { wgsl = 'Particle.color = vec4f(random(), 2, 0, 1);' }]
        particle_update = [{ module = 'gravity' }, { module = 'solve_forces' }]")
        + &burst(1, "particle_update = [{ wgsl = 'struct S { on: bool, n: vec2i } var<particle> s: S; Particle.s = S(true, vec2i(-4, 5));' }]").replace("'e'", "'f'")))
}

#[test]
fn json_lines_and_csv_have_what_sim_prints() {
    let project = two_emitters();
    let printed = project.run("sim scene.toml --steps 4 --every 2");
    assert!(
        project
            .lines("sim scene.toml --steps 4 --every 2 -o a.jsonl")
            .is_empty()
    );
    assert_eq!(
        std::fs::read(project.path("a.jsonl")).unwrap(),
        printed.stdout
    );
    project.lines("sim scene.toml --steps 4 --every 2 -o a.csv");
    let text = std::fs::read_to_string(project.path("a.csv")).unwrap();
    let rows: Vec<Vec<&str>> = text.lines().map(|line| line.split(',').collect()).collect();
    let cell = |row: usize, name: &str| {
        rows[row][rows[0].iter().position(|known| *known == name).unwrap()]
    };
    assert_eq!(
        (
            rows.len(),
            ["step", "emitter", "id", "s.on"].map(|name| cell(7, name))
        ),
        (9, ["4", "e", "2", ""])
    );
    assert_eq!(
        cell(7, "position.y").parse::<f64>().unwrap(),
        column(&json_lines(&printed)[1], "position")[2][1]
    );
    assert_eq!(
        ["emitter", "s.on", "s.n.x", "position.y"].map(|name| cell(8, name)),
        ["f", "1", "-4", ""]
    );
}

#[test]
fn an_exported_ply_loads_back_as_a_source() {
    let source = two_emitters();
    source.lines("sim scene.toml --steps 4 --every 2 -o cloud/p_###.ply");
    let path = source.path("cloud/p_002.ply");
    let back = reading(
        &format!("'{}'", path.display()),
        "Particle.color = Data.d[Particle.id].color; Particle.velocity = Data.d[Particle.id].velocity;",
    )
    .sim(1);
    let state = source.sim(4);
    for attribute in ["position", "velocity", "color"] {
        assert_eq!(
            column(&back, attribute).as_array().unwrap()[..3],
            column(&state, attribute).as_array().unwrap()[..]
        );
    }
    assert_eq!(back["emitters"]["e"]["alive"], 4);
}

#[test]
fn an_npz_has_an_array_for_each_attribute() {
    let project = two_emitters();
    project.lines("sim scene.toml --steps 4 -o a.npz");
    let mut archive =
        zip::ZipArchive::new(std::fs::File::open(project.path("a.npz")).unwrap()).unwrap();
    let mut array = |name: &str, described: &str| {
        let mut bytes = Vec::new();
        archive
            .by_name(name)
            .unwrap()
            .read_to_end(&mut bytes)
            .unwrap();
        let body = bytes.split_off(10 + usize::from(u16::from_le_bytes([bytes[8], bytes[9]])));
        assert!(
            bytes.starts_with(b"\x93NUMPY") && String::from_utf8_lossy(&bytes).contains(described),
            "{name}"
        );
        body
    };
    let positions: Vec<u8> = vectors(column(&project.sim(4), "position"))
        .iter()
        .flat_map(|p| p.as_vec3().to_array())
        .flat_map(f32::to_le_bytes)
        .collect();
    assert_eq!(
        array(
            "e/position.npy",
            "'<f4', 'fortran_order': False, 'shape': (3,3,)"
        ),
        positions
    );
    assert_eq!(
        array("f/s.n.npy", "'<i4'"),
        [-4, 5].map(i32::to_le_bytes).concat()
    );
    assert_eq!(array("f/s.on.npy", "'|b1'"), [1]);
}

#[test]
fn a_failed_run_leaves_the_earlier_file() {
    let project = Project::new(&burst(
        1,
        "particle_update = [{ wgsl = 'assert(Engine.step < 3);' }]",
    ));
    for name in ["a.csv", "1.ply", "a.npz", "a.jsonl"] {
        project.write(name, "good");
        let pattern = name.replace('1', "#");
        assert_eq!(
            project
                .run(&format!("sim scene.toml --steps 9 --every 1 -o {pattern}"))
                .status
                .code(),
            Some(1)
        );
        assert_eq!(std::fs::read(project.path(name)).unwrap(), b"good");
    }
    assert_eq!(std::fs::read_dir(project.path("")).unwrap().count(), 5);
    assert_eq!(
        project
            .run("sim scene.toml --steps 1 -o a.xls")
            .status
            .code(),
        Some(2)
    );
}

#[test]
fn an_expectation_names_the_first_particle_and_step_that_fail() {
    let project = Project::new(
        &(burst(
            9,
            "particle_update = [{ wgsl = 'Particle.position.y += f32(Particle.id); Particle.force.x = 1;' }]",
        ) + &burst(1, "").replace("'e'", "'f'")),
    );
    let run = |options: &str| project.run(&format!("sim scene.toml --steps 6 {options}"));
    assert!(
        run("--every 1 --expect Particle.position.y<=48 --expect e:Particle.force.x==1")
            .status
            .success()
    );
    let failed = run("--every 2 --expect Particle.age>0 --expect Particle.position.y<20");
    assert_eq!(
        (failed.status.code(), json_lines(&failed).len()),
        (Some(1), 2)
    );
    assert!(
        stderr(&failed).contains(
            "in step 4 for particle 5 of `e` (4 of 9 fail)\n  Particle.position = [0.0,20.0,0.0]"
        ),
        "{}",
        stderr(&failed)
    );
    let misspelt = run("--expect Particle.positon.y<1");
    assert!(
        misspelt.status.code() == Some(2) && stderr(&misspelt).contains("did you mean `position`")
    );
    assert!(stderr(&run("--expect g:true")).contains("no emitter `g`"));
    let heated = |ty: &str| {
        burst(
            1,
            &format!("particle_update = [{{ wgsl = 'var<particle> heat: {ty}; fn main() {{}}' }}]"),
        )
    };
    project.write(
        "scene.toml",
        &(heated("f32") + &heated("u32").replace("'e'", "'f'")),
    );
    assert_eq!(run("--expect Particle.heat<0.5").status.code(), Some(2));
}

/// The part of JSON Schema that Plunge's uses.
fn conforms(value: &Value, schema: &Value, root: &Value) -> bool {
    let is_a = |name: &Value| match name.as_str().unwrap() {
        "object" => value.is_object(),
        "array" => value.is_array(),
        "string" => value.is_string(),
        "boolean" => value.is_boolean(),
        "integer" => value.as_f64().is_some_and(|number| number.fract() == 0.0),
        _ => value.is_number(),
    };
    let entries = || value.as_object().into_iter().flatten();
    let length = value.as_array().map(Vec::len).map(|length| length as u64);
    schema.as_bool().unwrap_or_else(|| {
        schema
            .as_object()
            .unwrap()
            .iter()
            .all(|(word, rule)| match word.as_str() {
                "$ref" => conforms(
                    value,
                    root.pointer(&rule.as_str().unwrap()[1..])
                        .expect("a definition"),
                    root,
                ),
                "type" => rule
                    .as_array()
                    .map_or_else(|| is_a(rule), |names| names.iter().any(is_a)),
                "const" => value == rule,
                "enum" => rule.as_array().unwrap().contains(value),
                "anyOf" => rule
                    .as_array()
                    .unwrap()
                    .iter()
                    .any(|one| conforms(value, one, root)),
                "not" => !conforms(value, rule, root),
                "required" => value.get(rule[0].as_str().unwrap()).is_some(),
                "minimum" => !value.is_number() || value.as_f64() >= rule.as_f64(),
                "maximum" => value.as_f64() <= rule.as_f64(),
                "minItems" => length.is_none() || length >= rule.as_u64(),
                "maxItems" => length <= rule.as_u64(),
                "items" => value
                    .as_array()
                    .into_iter()
                    .flatten()
                    .all(|item| conforms(item, rule, root)),
                "properties" => entries()
                    .all(|(key, own)| rule.get(key).is_none_or(|rule| conforms(own, rule, root))),
                "additionalProperties" => entries().all(|(key, own)| {
                    schema["properties"].get(key).is_some() || conforms(own, rule, root)
                }),
                _ => true,
            })
    })
}

#[test]
fn the_schema_takes_every_shipped_file_and_refuses_mistakes() {
    let project = Project::new("");
    assert!(project.run("new fx").status.success());
    assert!(
        std::fs::read_to_string(project.path("fx/scene.toml"))
            .unwrap()
            .starts_with("#:schema ./schema/scene.json\n")
    );
    let fits = |text: &str, kind: &str| {
        let schema: Value = serde_json::from_slice(
            &std::fs::read(project.path(&format!("fx/schema/{kind}.json"))).unwrap(),
        )
        .unwrap();
        conforms(
            &json!(text.parse::<toml::Table>().unwrap()),
            &schema,
            &schema,
        )
    };
    for (folder, kind) in [
        ("scenes", "scene"),
        ("tests/frozen", "scene"),
        ("modules/templates", "emitter"),
        ("scenes/emitters", "emitter"),
    ] {
        for path in crate::portability::files_in(folder)
            .into_iter()
            .filter(|path| path.extension().unwrap() == "toml")
        {
            assert!(
                fits(&std::fs::read_to_string(&path).unwrap(), kind),
                "{}",
                path.display()
            );
        }
    }
    for wrong in [
        "sead = 1",
        "sun.shadows = 1",
        "camera.target = [1, 2]",
        "emitter = [{ substeps = 0 }]",
        "emitter = [{ stage = [{ ovre = 'x' }] }]",
        "collider = [{ shape = 'box', radius = 1 }]",
        "emitter = [{ renderer = [{ type = 'sprite', blend = 'add' }] }]",
        "user.a = { vaule = 1 }",
    ] {
        assert!(!fits(wrong, "scene"), "{wrong}");
    }
}

#[test]
fn completions_know_the_commands_and_their_flags() {
    let script = String::from_utf8(Project::new("").run("completions bash").stdout).unwrap();
    assert!(script.contains("--expect") && script.contains("eject"));
}
