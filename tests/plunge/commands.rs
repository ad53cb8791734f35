//! The commands that run once.

use crate::support::*;

const TWO_DOTS: &str = "particle_spawn = [{ wgsl = '''var<particle> heat: f32; Particle.heat = f32(Particle.id);
    Particle.position = vec3f(100.0 + f32(Particle.id), 50, 0); Particle.velocity.y = 1; Particle.color = vec4f(0, 1, 0, 1); Particle.size = 0.5;''' }]
    [[emitter.renderer]]\ntype = 'sprite'";

#[test]
fn exit_statuses_tell_the_cause() {
    let project = Project::new(&burst(1, ""));
    project.write("bad.toml", "[[emitter]]");
    for (arguments, status, message) in [
        ("sim bad.toml --steps 1", 1, "needs the key `name`"),
        (
            "sim absent.toml --steps 1",
            1,
            "there is no file absent.toml",
        ),
        (
            "run absent.toml --headless",
            1,
            "there is no file absent.toml",
        ),
        ("sim scene.toml", 2, "--steps"),
        ("chek", 2, "did you mean `check`?"),
        (
            "sim scene.toml --steps 1 --attributes sise",
            2,
            "did you mean `size`?",
        ),
        (
            "sim scene.toml --steps 1 --set User.x=1",
            2,
            "no value `User.x`",
        ),
        (
            "render scene.toml --steps 1 --size 0x9 -o a.png",
            2,
            "1280x720",
        ),
        (
            "render scene.toml --steps 1 --overlay nothing -o a.png",
            2,
            "`nothing`",
        ),
    ] {
        let output = project.run(arguments);
        assert!(
            output.status.code() == Some(status)
                && stderr(&output).contains(message)
                && output.stdout.is_empty(),
            "{arguments}: {output:?}"
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_missing_adapter_or_display_says_what_to_install() {
    let project = Project::new(&burst(1, ""));
    let without_driver = |arguments| {
        project
            .command(arguments)
            .envs(["VK_ICD_FILENAMES", "VK_DRIVER_FILES"].map(|name| (name, "/none")))
            .output()
            .unwrap()
    };
    for (output, package) in [
        (
            without_driver("sim scene.toml --steps 1"),
            "mesa-vulkan-drivers",
        ),
        (project.run("scene.toml"), "libxkbcommon"),
    ] {
        assert!(
            output.status.code() == Some(3) && stderr(&output).contains(package),
            "{output:?}"
        );
    }
    assert!(
        without_driver("check scene.toml").status.success()
            && without_driver("explain scene.toml").status.success()
    );
}

#[test]
fn render_frames_the_particles_and_shows_overlays() {
    let project = Project::new(&burst(2, TWO_DOTS));
    let render = |options: &str| {
        project.lines(&format!(
            "render scene.toml --steps 1 --size 321x200 {options} -o out.png"
        ));
        project.picture("out.png")
    };
    let halves = |picture: &image::RgbImage| {
        [0, 160].map(|x| image::imageops::crop_imm(picture, x, 0, 160, 200).to_image())
    };
    let plain = render("");
    assert_eq!(plain.dimensions(), (321, 200));
    assert!(halves(&plain).iter().all(|half| pixels_of(half, 1) > 200));

    let [cold, hot] = halves(&render("--overlay heat"));
    assert!(pixels_of(&hot, 0) > 200 && pixels_of(&cold, 0) == 0 && pixels_of(&cold, 1) == 0);
    assert!(cold.pixels().filter(|pixel| pixel[2] > 200).count() > 200);

    for (plain, arrows) in halves(&plain)
        .iter()
        .zip(halves(&render("--arrows velocity")))
    {
        let dot = mean(
            plain
                .enumerate_pixels()
                .filter(|(_, _, pixel)| pixel[1] > 180)
                .map(|(_, y, _)| f64::from(y)),
        );
        // The legend is below them.
        let changed = arrows
            .enumerate_pixels()
            .filter(|(x, y, pixel)| *y < 150 && plain[(*x, *y)] != **pixel);
        assert!(
            mean(changed.map(|(_, y, _)| f64::from(y))) < dot - 5.0,
            "the arrow points up from the dot"
        );
    }
}

#[test]
fn profile_times_each_stage() {
    let profile = Project::new(&burst(500, TWO_DOTS))
        .lines("profile scene.toml --steps 6 --warmup 2 --draw --json")
        .remove(0);
    let stages = profile["stages"].as_array().unwrap();
    let names: Vec<_> = stages
        .iter()
        .map(|stage| stage["name"].as_str().unwrap())
        .collect();
    assert_eq!(
        names[..4],
        [
            "system/update",
            "e/emitter_update",
            "e/particle_spawn",
            "e/particle_update"
        ]
    );
    assert_eq!(
        names[4..],
        [
            "draw/prepare",
            "e/sprite_sort",
            "draw/background",
            "e/sprite",
            "draw/bloom",
            "draw/tone_map"
        ]
    );
    let dispatches: Vec<_> = stages.iter().map(|stage| &stage["dispatches"]).collect();
    // The burst is over, so `particle_spawn` is left out.
    assert_eq!(dispatches, [1, 1, 0, 1, 1, 9, 1, 1, 11, 1]);
    assert!(
        stages
            .iter()
            .all(|stage| stage["gpu_ms"].as_f64() >= Some(0.0))
    );
    assert!(profile["step_ms"].as_f64() > Some(0.0) && profile["adapter"].is_string());
    assert_eq!(
        [
            &profile["emitters"]["e"]["alive"],
            &profile["emitters"]["e"]["bytes_per_particle"]
        ],
        [500, 4 + 4 + 4 + 12 + 12 + 16 + 4]
    );
}

#[test]
fn explain_shows_the_layout_and_the_fused_code() {
    let text = String::from_utf8(
        Project::new(&burst(2, TWO_DOTS))
            .run("explain scene.toml")
            .stdout,
    )
    .unwrap();
    assert!(
        text.contains("e: room for 2 particles of 56 bytes")
            && text.contains("== e/particle_spawn ==")
            && text.contains("vec3f(100.0 + f32(")
    );
}

#[test]
#[cfg(unix)]
fn every_scene_of_the_gallery_loads_from_a_binary_outside_its_checkout() {
    let project = Project::new("");
    let binary = project.path("plunge");
    // Another test's child process could inherit a file that this one writes, which would keep it from starting.
    assert!(
        std::process::Command::new("cp")
            .arg(env!("CARGO_BIN_EXE_plunge"))
            .arg(&binary)
            .status()
            .unwrap()
            .success()
    );
    let scenes = std::fs::read_dir(format!("{ROOT}/scenes"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let names = scenes
        .filter(|path| path.is_file())
        .map(|path| path.file_stem().unwrap().to_owned());
    let output = std::process::Command::new(binary)
        .arg("check")
        .args(names)
        .current_dir(project.path(""))
        .output()
        .unwrap();
    assert!(
        output.status.success() && stderr(&output).contains("0 errors, 0 warnings"),
        "{}",
        stderr(&output)
    );
}
