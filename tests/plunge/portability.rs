//! The shipped scenes are clean, and every shader translates for Vulkan, Metal and Direct3D.

use naga::back::{hlsl, msl, spv};
use naga::valid::Capabilities;

use crate::support::*;

fn translate(name: &str, code: &str) {
    let module = naga::front::wgsl::parse_str(code)
        .unwrap_or_else(|error| panic!("{name}: {}", error.emit_to_string(code)));
    let info = naga::valid::Validator::new(
        naga::valid::ValidationFlags::all(),
        Capabilities::default() | Capabilities::SHADER_FLOAT16_IN_FLOAT32,
    )
    .validate(&module)
    .expect(name);
    spv::write_vec(&module, &info, &Default::default(), None).expect(name);
    let (_, translation) = msl::write_string(
        &module,
        &info,
        &msl::Options {
            lang_version: (2, 1),
            ..Default::default()
        },
        &Default::default(),
    )
    .expect(name);
    assert!(
        translation.entry_point_names.iter().all(Result::is_ok),
        "{name}"
    );
    let reflection = hlsl::Writer::new(String::new(), &Default::default(), &Default::default())
        .write(&module, &info, None)
        .expect(name);
    assert!(
        reflection.entry_point_names.iter().all(Result::is_ok),
        "{name}"
    );
}

pub fn files_in(folder: &str) -> Vec<std::path::PathBuf> {
    std::fs::read_dir(format!("{ROOT}/{folder}"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_file())
        .collect()
}

#[test]
fn shipped_files_have_no_diagnostics() {
    let output = Project::new("")
        .command("check --json")
        .args(["scenes", "modules"].map(|folder| format!("{ROOT}/{folder}")))
        .output()
        .unwrap();
    assert_eq!(json_lines(&output)[0]["diagnostics"], serde_json::json!([]));
}

#[test]
fn every_generated_kernel_translates() {
    let mut translated = std::collections::HashSet::new();
    let types = Project::new(&burst(
        1,
        "particle_update = [{ wgsl = '''struct S { on: vec2<bool>, m: mat3x2f, list: array<i32, 3> }
        var<particle> s: S; Particle.s.m[0].x += 1; Particle.alive = Particle.s.on.x;''' }]",
    ));
    for scene in files_in("scenes")
        .into_iter()
        .chain([types.path("scene.toml")])
    {
        let output = types
            .command("explain --json")
            .arg(&scene)
            .output()
            .unwrap();
        for kernel in json_lines(&output)[0]["kernels"].as_array().unwrap() {
            let code = kernel["wgsl"].as_str().unwrap();
            if translated.insert(code.to_owned()) {
                translate(&format!("{} {}", scene.display(), kernel["name"]), code);
            }
        }
    }
    assert!(translated.len() > 10);
}

/// A shader's code with that of all the files that it says it uses.
fn with_what_it_uses(name: &str) -> String {
    let (mut names, mut code, mut read) = (vec![name.to_owned()], String::new(), 0);
    while let Some(name) = names.get(read) {
        let text = std::fs::read_to_string(format!("{ROOT}/shaders/{name}.wgsl")).unwrap();
        for used in text
            .lines()
            .filter_map(|line| line.strip_prefix("// Uses ")?.strip_suffix('.'))
            .flat_map(|list| list.split(", "))
        {
            if !names.iter().any(|name| name == used) {
                names.push(used.into());
            }
        }
        (code, read) = (code + &text, read + 1);
    }
    code
}

/// Stands for what is generated for a whole scene, and for a collider.
const GENERATED: &str = "alias Depth = texture_depth_multisampled_2d; const SHADOWS = true;
    fn user_distance(p: vec3f) -> f32 { return p.x; } fn load_values() {}";
const FLAGS: &str = "IS_POINTS IS_TRAIL IS_ALONG_CHAIN IS_SORTED IS_LIT IS_TEXTURED IS_SOFT IS_OVERLAID IS_FILTERED IS_MULTISAMPLED \
    HAS_MATERIAL HAS_SIZE HAS_STRETCH HAS_FRAMES IS_ALPHA_TESTED";

#[test]
fn every_other_shader_translates() {
    let stem = |path: std::path::PathBuf| path.file_stem().unwrap().to_string_lossy().into_owned();
    let drawing = ["render", "overlay", "sort", "post_process"]
        .into_iter()
        .flat_map(|folder| {
            files_in(&format!("shaders/{folder}"))
                .into_iter()
                .map(move |path| format!("{folder}/{}", stem(path)))
        });
    let flags: String = FLAGS
        .split(' ')
        .map(|flag| format!("const {flag} = true;"))
        .collect();
    let looks = ["creature", "gems", "tentacle"].map(|scene| {
        let explained = Project::new("")
            .lines(&format!("explain {scene} --json"))
            .remove(0);
        format!(
            "{flags} const BLEND = 0u; const FACING = 3u; const TRANSLUCENCY = 0.5; {}",
            explained["renderers"][0]["wgsl"].as_str().unwrap()
        )
    });
    for name in drawing.chain(["migrate".into(), "bake_sdf".into()]) {
        let code = with_what_it_uses(&name) + GENERATED;
        let own: &[String] = if code.contains("fn display_color_of") {
            &looks
        } else {
            &[String::new()]
        };
        if code.contains("@vertex") || code.contains("@compute") {
            own.iter()
                .for_each(|own| translate(&name, &format!("{code}{own}")));
        }
    }
}
