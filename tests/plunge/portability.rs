//! The shipped scenes are clean, and every shader that they give the driver also suits Metal and Direct3D.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;

use naga::back::{hlsl, msl, spv};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{AddressSpace, Module};

use crate::support::*;

pub fn files_in(folder: &str) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(format!("{ROOT}/{folder}")).unwrap();
    entries
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_file())
        .collect()
}

#[test]
fn shipped_files_have_no_diagnostics() {
    let folders = ["scenes", "modules"].map(|folder| format!("{ROOT}/{folder}"));
    let output = Project::new("")
        .command("check --json")
        .args(folders)
        .output()
        .unwrap();
    assert_eq!(json_lines(&output)[0]["diagnostics"], serde_json::json!([]));
}

/// `cargo install --git` looks at every package outside hidden folders, and wants only one with a binary.
#[test]
fn only_one_package_has_a_binary() {
    fn manifests(folder: &std::path::Path) -> Vec<PathBuf> {
        let entries = std::fs::read_dir(folder)
            .unwrap()
            .map(|entry| entry.unwrap().path());
        let found = entries.flat_map(|path| match path.file_name().unwrap().to_str().unwrap() {
            "Cargo.toml" => vec![path],
            name if path.is_dir() && name != "target" && !name.starts_with('.') => manifests(&path),
            _ => Vec::new(),
        });
        found.collect()
    }
    let (all, mut binaries) = (manifests(ROOT.as_ref()), Vec::new());
    for manifest in &all {
        let arguments =
            "metadata --no-deps --offline --format-version 1 --manifest-path".split(' ');
        let output = Command::new(env!("CARGO"))
            .args(arguments)
            .arg(manifest)
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", stderr(&output));
        let targets = json_lines(&output)[0]["packages"][0]["targets"]
            .as_array()
            .unwrap()
            .clone();
        binaries.extend(
            targets
                .into_iter()
                .filter(|target| target["kind"][0] == "bin")
                .map(|target| target["name"].clone()),
        );
    }
    assert!(all.len() >= 3, "{all:?}");
    assert_eq!(binaries, ["plunge"]);
}

#[test]
fn the_bare_library_has_no_window_and_no_watcher() {
    let arguments = "tree --locked --no-default-features --edges normal --prefix none".split(' ');
    let output = Command::new(env!("CARGO"))
        .args(arguments)
        .current_dir(ROOT)
        .output()
        .unwrap();
    let tree = String::from_utf8_lossy(&output.stdout);
    let has = |name: &str| tree.lines().any(|line| line.starts_with(name));
    assert_eq!(
        ["wgpu ", "winit", "imgui", "notify", "lsp-server"].map(has),
        [true, false, false, false, false],
        "{}",
        stderr(&output)
    );
}

/// Types and combinations of keys that the gallery lacks.
const RARE: &str = "particle_update = [{ wgsl = '''struct S { on: vec2<bool>, m: mat3x2f, list: array<i32, 3> }
var<particle> s: S; Particle.s.m[0].x += 1; Particle.alive = Particle.s.on.x;''' },
  { wgsl = 'debug_line(Data.field.at(Particle.position), Data.image.at(vec2f()).rgb, vec4f(1));' }]
renderer = [{ type = 'sprite', blend = 'opaque', facing = 'velocity' }, { type = 'sprite', soft = 1, lit = true },
  { type = 'trail', shape = 'tube', blend = 'alpha' }, { type = 'mesh', blend = 'additive' }]
[[emitter]]\nname = 'air'\nfrom = 'smoke'\noverride.volume.sort_group = 'all'
[[collider]]\nshape = 'sphere'\n[data]\nfield = 'field.fga'\nimage = 'image.png'";

/// What the driver is given, by file name.
fn dumped_shaders(project: &Project) -> BTreeMap<String, String> {
    let dump = project.path("../dump");
    std::fs::create_dir(&dump).unwrap();
    let run = |arguments: &str, scene: PathBuf| {
        let mut command = project.command(arguments);
        let output = command
            .arg(scene)
            .env("PLUNGE_DUMP_SHADERS", &dump)
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", stderr(&output));
    };
    let scenes = files_in("scenes")
        .into_iter()
        .chain(files_in("tests/snapshots/scenes"));
    scenes.for_each(|scene| run("sim --steps 0", scene));
    run("sim --steps 0", project.path("scene.toml"));
    run(
        "render --steps 0 --size 16x16 --overlay age --distance y=0 -o a.png",
        project.path("scene.toml"),
    );
    run(
        "render --steps 0 --size 16x16 --show overdraw -o a.png",
        project.path("scene.toml"),
    );
    run(
        "bake --frames 1 --size 8x8 --maps color,normal,motion,six-way,emission,albedo --ortho 1 -o b.png",
        project.path("scene.toml"),
    );
    run("trace --step 1 --particle e:0", project.path("scene.toml"));
    let files = std::fs::read_dir(dump).unwrap().map(|entry| entry.unwrap());
    files
        .map(|file| {
            (
                file.file_name().into_string().unwrap(),
                std::fs::read_to_string(file.path()).unwrap(),
            )
        })
        .collect()
}

/// WebGPU's defaults, where wgpu does not check them. A software driver allows more.
fn assert_within_limits(name: &str, module: &Module, info: &ModuleInfo) {
    let limits = plunge::wgpu::Limits::default();
    for index in 0..module.entry_points.len() {
        let uses = info.get_entry_point(index);
        let used = module
            .global_variables
            .iter()
            .filter(|(handle, _)| !uses[*handle].is_empty());
        let shared = used.filter(|(_, variable)| variable.space == AddressSpace::WorkGroup);
        let size = |ty| {
            module.types[ty]
                .inner
                .size(module.to_ctx())
                .next_multiple_of(16)
        };
        let bytes: u32 = shared.map(|(_, variable)| size(variable.ty)).sum();
        assert!(
            bytes <= limits.max_compute_workgroup_storage_size,
            "{name}: {bytes} bytes of workgroup memory"
        );
    }
}

/// Returns the SPIR-V.
fn translate(name: &str, module: &Module, info: &ModuleInfo) -> Vec<u32> {
    // The oldest versions that wgpu runs on.
    let metal = msl::Options {
        lang_version: (2, 1),
        ..Default::default()
    };
    let (_, translation) =
        msl::write_string(module, info, &metal, &Default::default()).expect(name);
    assert!(
        translation.entry_point_names.iter().all(Result::is_ok),
        "{name}"
    );
    let reflection = hlsl::Writer::new(String::new(), &Default::default(), &Default::default())
        .write(module, info, None)
        .expect(name);
    assert!(
        reflection.entry_point_names.iter().all(Result::is_ok),
        "{name}"
    );
    spv::write_vec(module, info, &Default::default(), None).expect(name)
}

#[test]
#[cfg_attr(
    not(has_spirv_val),
    ignore = "needs spirv-val, which scripts/test installs"
)]
fn every_shader_is_used_within_the_limits_and_translates() {
    let project = Project::new(&burst(1, RARE));
    project.write("field.fga", "1,1,1, 0,0,0, 1,1,1, 0,1,0");
    image::RgbImage::new(1, 1)
        .save(project.path("image.png"))
        .unwrap();
    let shaders = dumped_shaders(&project);
    for (name, code) in &shaders {
        let module = naga::front::wgsl::parse_str(code).expect(name);
        let capabilities = Capabilities::default() | Capabilities::SHADER_FLOAT16_IN_FLOAT32;
        let info = Validator::new(ValidationFlags::all(), capabilities)
            .validate(&module)
            .expect(name);
        assert_within_limits(name, &module, &info);
        let binary = project.path("shader.spv");
        std::fs::write(
            &binary,
            bytemuck::cast_slice(&translate(name, &module, &info)),
        )
        .unwrap();
        let output = Command::new("spirv-val")
            .args(["--target-env", "vulkan1.1"])
            .arg(binary)
            .output();
        let output = output.expect("spirv-val is installed by scripts/test");
        assert!(output.status.success(), "{name}: {}", stderr(&output));
    }

    let folders =
        "bake common data groups instances kernel overlay post_process render sim sort".split(' ');
    let mut unused: Vec<PathBuf> = folders
        .flat_map(|folder| files_in(&format!("shaders/{folder}")))
        .collect();
    unused.retain(|path| {
        let text = format!("\n{}", std::fs::read_to_string(path).unwrap());
        let body = text
            .rsplit_once("\nimport ")
            .map_or(&text[..], |(_, rest)| rest.split_once(';').unwrap().1);
        !shaders.values().any(|code| code.contains(body.trim()))
    });
    // Only a host reaches these, and the library's tests run them.
    unused.retain(|path| {
        ![
            "log_events",
            "depth_shape",
            "capture_depth",
            "encode",
            "light_host",
        ]
        .iter()
        .any(|name| path.ends_with(format!("{name}.wgsl")))
    });
    assert!(unused.is_empty(), "no scene of this test uses {unused:#?}");
}
