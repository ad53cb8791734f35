//! `plunge bake`: the frames of an atlas, its framing and its files.

use glam::{DVec2, DVec4};
use serde_json::{Value, json};

use crate::renderers::*;
use crate::support::*;

/// With `--ortho 4`, a metre is 16 pixels.
pub const ONE_FRAME: &str = "--frames 1x1 --size 64x64 --ortho 4";

/// An image's numbers as they are stored, from 0 to 1 for PNG.
pub struct Texels(pub image::Rgba32FImage);

impl Texels {
    pub fn read(project: &Project, name: &str) -> Self {
        Self(image::open(project.path(name)).unwrap().into_rgba32f())
    }

    pub fn at(&self, x: u32, y: u32) -> DVec4 {
        self.0[(x, y)].0.map(f64::from).into()
    }

    /// The centre and the sum of the alpha in a frame of 64 pixels.
    fn centroid(&self, frame: u32) -> (DVec2, f64) {
        let columns = self.0.width() / 64;
        let pixels = (0..64 * 64).map(|at| (at % 64, at / 64));
        let weighted = pixels.map(|(x, y)| {
            glam::dvec3(f64::from(x) + 0.5, f64::from(y) + 0.5, 1.0)
                * self
                    .at(frame % columns * 64 + x, frame / columns * 64 + y)
                    .w
        });
        let sum: glam::DVec3 = weighted.sum();
        (sum.truncate() / sum.z, sum.z)
    }
}

/// Returns what it says.
pub fn bake(project: &Project, arguments: &str) -> String {
    let output = project.run(&format!("bake scene.toml {arguments}"));
    assert!(output.status.success(), "{}", stderr(&output));
    stderr(&output)
}

pub fn description(project: &Project, name: &str) -> Value {
    serde_json::from_slice(&std::fs::read(project.path(name)).unwrap()).unwrap()
}

/// One particle, which `code` places in each step.
pub fn moving(code: &str, renderer: &str) -> String {
    framed(&burst(
        1,
        &format!("particle_update = [{{ wgsl = '''{code}''' }}]\nrenderer = [{renderer}]"),
    ))
}

const SQUARE: &str = "{ type = 'mesh', mesh = 'quad', size = 0.5, lit = false, color = '#f80' }";
const WALKING: &str = "Particle.position += vec3f(0.1, 0.05, 0);";

#[test]
fn frames_run_row_by_row_and_show_the_states_after_their_steps() {
    let project = Project::new(&moving(WALKING, SQUARE));
    let said = bake(
        &project,
        "--frames 3x2 --size 192x128 --ortho 4 --from 3 --every 2 -o out/new/a.png",
    );
    let atlas = Texels::read(&project, "out/new/a.png");
    for frame in 0..6 {
        let (steps, (center, area)) = (f64::from(3 + (frame + 1) * 2), atlas.centroid(frame));
        assert_close(
            center.extend(area / 64.0),
            [32.0 + 1.6 * steps, 32.0 - 0.8 * steps, 1.0],
            0.06,
        );
    }
    let file = description(&project, "out/new/a.json");
    assert_eq!(
        json!([
            file["columns"],
            file["rows"],
            file["frames_per_second"],
            file["height"],
            file["maps"]
        ]),
        json!([3, 2, 30.0, 4.0, {"color": "a.png"}])
    );
    assert!(!said.contains("warning"), "{said}");
}

#[test]
fn empty_pixels_have_no_alpha_and_the_colour_of_their_own_frame() {
    let renderer = "{ type = 'mesh', size = 0.7, lit = false, color = 'vec4f(f32(Particle.age < 0.02), 0.216, f32(Particle.age > 0.02), 1)' }";
    let scene = moving("", renderer)
        .replace("bloom = 0", "bloom = 0.5, vignette = 1")
        .replace("grid = false", "color = '#fff'");
    let project = Project::new(&scene);
    bake(&project, "--frames 2x1 --size 128x64 --ortho 4 -o a.png");
    let (atlas, mut partial) = (Texels::read(&project, "a.png"), 0);
    for (x, y, _) in atlas.0.enumerate_pixels() {
        let (texel, away) = (
            atlas.at(x, y),
            (f64::from(x % 64) - 31.5).hypot(f64::from(y) - 31.5),
        );
        assert_close(
            texel.truncate(),
            [f64::from(x < 64), 0.5, f64::from(x >= 64)],
            0.02,
        );
        assert!((away < 7.0 || texel.w == 0.0) && (away > 4.0 || texel.w == 1.0));
        partial += u32::from(texel.w.fract() > 0.0);
    }
    assert!(partial > 40);
}

#[test]
fn exr_is_linear_and_premultiplied_and_png_raises_alpha_for_additive_light() {
    let square = |x: i32, keys: &str| {
        format!(
            "{{ type = 'mesh', name = 'at{x}', mesh = 'quad', position = [{x}, 0, 0], size = 0.9, {keys} }}"
        )
    };
    let renderers = [
        square(-1, "blend = 'alpha', color = [0.8, 0.4, 0.2, 0.5]"),
        square(0, "blend = 'additive', color = [0.4, 0.2, 0, 1]"),
        square(1, "lit = false, color = [6, 0, 0, 1]"),
    ];
    let project = Project::new(&moving("", &renderers.join(", ")));
    let srgb = |light: f64| 1.055 * light.powf(1.0 / 2.4) - 0.055;
    let expected = [
        (
            "a.exr",
            [
                [0.4, 0.2, 0.1, 0.5],
                [0.4, 0.2, 0.0, 0.0],
                [6.0, 0.0, 0.0, 1.0],
            ],
        ),
        (
            "a.png",
            [
                [srgb(0.8), srgb(0.4), srgb(0.2), 0.5],
                [1.0, srgb(0.5), 0.0, 0.4],
                [1.0, 0.0, 0.0, 1.0],
            ],
        ),
    ];
    for (name, texels) in expected {
        bake(&project, &format!("{ONE_FRAME} -o {name}"));
        for (x, texel) in [16, 32, 48].into_iter().zip(texels) {
            let found = Texels::read(&project, name).at(x, 32);
            assert!(
                found.abs_diff_eq(texel.into(), 0.006),
                "{name} at {x}: {found}"
            );
        }
    }
}

#[test]
fn a_fitted_view_holds_the_whole_life_and_a_given_one_warns_at_its_edge() {
    let scene = moving(&format!("{WALKING} Particle.lifetime = 1.19;"), SQUARE);
    for (scene, flag) in [
        (scene.as_str(), "--fit"),
        (scene.split_once('\n').unwrap().1, ""),
    ] {
        let project = Project::new(scene);
        let said = bake(
            &project,
            &format!("--frames 4x2 --size 256x128 --every auto {flag} -o a.png"),
        );
        assert!(!said.contains("warning"), "{said}");
        // It dies in step 72, so the frames show steps 9 to 63, and then nothing.
        assert_near(
            description(&project, "a.json")["frames_per_second"]
                .as_f64()
                .unwrap(),
            60.0 / 9.0,
            1e-9,
        );
        let atlas = Texels::read(&project, "a.png");
        assert!(
            atlas.centroid(0).0.x < 10.0
                && atlas.centroid(6).0.x > 54.0
                && atlas.centroid(7).1 == 0.0
        );
    }
    let said = bake(
        &Project::new(&scene),
        "--frames 2x1 --size 128x64 --ortho 4 --every 9 -o a.png",
    );
    assert!(
        said.contains(
            "warning: the effect touches the right edge in 1 of 2 frames, first in frame 1"
        ) && !said.contains("top"),
        "{said}"
    );
}

#[test]
fn a_loop_changes_no_more_at_its_seam_than_between_other_frames() {
    let project = Project::new(&moving(
        "Particle.color = vec4f(Particle.age, 0, 0, 1);",
        "{ type = 'mesh', mesh = 'quad', size = 2, lit = false }",
    ));
    bake(
        &project,
        "--frames 16x1 --size 256x16 --ortho 4 --loop -o a.exr",
    );
    let atlas = Texels::read(&project, "a.exr");
    let red = |frame: u32| 60.0 * atlas.at(frame % 16 * 16 + 8, 8).x;
    // Without the loop, it would fall by 15 at the seam.
    assert!((0..16).all(|frame| (red(frame + 1) - red(frame)).abs() < 1.05));
    assert_near(red(15) - red(8), 7.0, 0.05);
    assert_eq!(description(&project, "a.json")["loop"], true);
}

#[test]
fn only_the_chosen_emitters_are_drawn() {
    let scene = emitter("a", 1, "Particle.position.x = -1;", SQUARE)
        + &emitter("b", 1, "Particle.position.x = 1;", SQUARE);
    let project = Project::new(&framed(
        &(scene + "[[collider]]\nshape = 'sphere'\nradius = 0.3"),
    ));
    for (flag, expected) in [
        ("", [1.0, 1.0, 1.0]),
        ("--emitters b", [0.0, 0.0, 1.0]),
        ("--holdout", [1.0, 0.0, 1.0]),
    ] {
        bake(&project, &format!("{ONE_FRAME} {flag} -o a.png"));
        assert_eq!(
            [16, 32, 48].map(|x| Texels::read(&project, "a.png").at(x, 32).w),
            expected
        );
    }
}

#[test]
fn what_cannot_work_is_refused_with_what_would() {
    let project = Project::new(&moving("", SQUARE));
    for (arguments, status, words) in [
        (
            "--frames 8x8 --size 1001x1000 -o a.png",
            2,
            "1000x1000 or 1008x1000 would work",
        ),
        (
            "--frames 7x7 --size 70000x700 -o a.png",
            2,
            "8190x700 would work",
        ),
        ("--frames 0x8 -o a.png", 2, "at least one frame"),
        ("--frames 4000000000x1 -o a.png", 2, "1 to 256 columns"),
        ("--ortho -1 -o a.png", 2, "metres high"),
        ("--maps colour -o a.png", 2, "color"),
        ("--emitters f -o a.png", 2, "`f`"),
        ("-o a.jpg", 2, ".png or .exr"),
        ("--maps motion -o a.glb", 2, "`--maps` is for a flipbook"),
        (
            "--every auto -o a.png",
            1,
            "give the steps in a frame as a number",
        ),
    ] {
        let output = project.run(&format!("bake scene.toml {arguments}"));
        assert!(
            output.status.code() == Some(status) && stderr(&output).contains(words),
            "{arguments}: {}",
            stderr(&output)
        );
    }
    assert_eq!(std::fs::read_dir(project.path("")).unwrap().count(), 1);
}

#[test]
fn a_bake_that_fails_or_is_interrupted_leaves_the_earlier_files() {
    let project = Project::new(&moving(
        "Particle.position.x = 1e-30 / f32(Particle.age < 0.1);",
        SQUARE,
    ));
    bake(
        &project,
        &format!("{ONE_FRAME} --maps color,motion -o out/a.png"),
    );
    let files = || {
        let entries = std::fs::read_dir(project.path("out"))
            .unwrap()
            .map(|entry| entry.unwrap().path());
        std::collections::BTreeMap::from_iter(
            entries.map(|path| (path.clone(), std::fs::read(path).unwrap())),
        )
    };
    let before = files();
    let failed =
        project.run("bake scene.toml --frames 4x4 --size 64x64 --maps color,motion -o out/a.png");
    assert!(
        failed.status.code() == Some(1) && stderr(&failed).contains("position"),
        "{}",
        stderr(&failed)
    );
    assert!(before.len() == 3 && files() == before);

    #[cfg(unix)]
    {
        use std::io::BufRead;
        project.write("scene.toml", &moving("", SQUARE));
        let mut command = project
            .command("bake scene.toml --frames 8x8 --size 64x64 --every 1000000 -o out/a.png");
        let mut process = Process(
            command
                .stderr(std::process::Stdio::piped())
                .spawn()
                .unwrap(),
        );
        let mut lines = std::io::BufReader::new(process.0.stderr.take().unwrap()).lines();
        assert!(lines.any(|line| line.unwrap().starts_with("baking: ")));
        assert!(
            std::process::Command::new("kill")
                .args(["-INT", &process.0.id().to_string()])
                .status()
                .unwrap()
                .success()
        );
        assert_eq!(process.0.wait().unwrap().code(), Some(130));
        assert!(files() == before);
    }
}

#[test]
fn points_can_be_baked_into_every_map_and_keep_their_size() {
    let project = Project::new(&burst(1, ""));
    for samples in [1, 4] {
        bake(
            &project,
            &format!(
                "{ONE_FRAME} --supersample {samples} --maps color,normal,motion,six-way,emission,albedo -o a.png"
            ),
        );
        // A disc of four pixels.
        assert_near(
            Texels::read(&project, "a.png").centroid(0).1,
            4.0 * std::f64::consts::PI,
            3.0,
        );
    }
}

#[test]
fn a_whole_life_has_lingering_trails_and_late_emitters_but_not_the_next_loop() {
    let lives = |seconds: f64| format!("{WALKING} Particle.lifetime = {seconds};");
    let late = emitter("late", 1, "Particle.lifetime = 0.49;", SQUARE)
        .replace("emitter_spawn", "start = 3\nemitter_update");
    let looping = format!(
        "system = {{ duration = 0.5, loop = true }}\n{}",
        moving("Particle.lifetime = 0.48;", SQUARE).replace("emitter_spawn", "emitter_update")
    );
    let trail = moving(
        &lives(0.49),
        "{ type = 'trail', duration = 0.5, linger = true }",
    );
    for (scene, every) in [
        (trail, 8),
        (moving(&lives(0.1), SQUARE) + &late, 27),
        (looping, 4),
    ] {
        let project = Project::new(&scene);
        bake(
            &project,
            "--frames 8x1 --size 512x64 --ortho 4 --every auto -o a.png",
        );
        assert_near(
            60.0 / description(&project, "a.json")["frames_per_second"]
                .as_f64()
                .unwrap(),
            every.into(),
            1e-6,
        );
        assert_eq!(Texels::read(&project, "a.png").centroid(7).1, 0.0);
    }
}

#[test]
fn a_tiny_effect_far_from_the_target_is_fitted() {
    let project = Project::new(&moving(
        "Particle.position = vec3f(1, 30, -900);",
        &SQUARE.replace("0.5", "0.005"),
    ));
    bake(&project, "--frames 1x1 --size 64x64 --fit -o a.png");
    assert!(Texels::read(&project, "a.png").centroid(0).1 > 0.7 * 64.0 * 64.0);
}

#[test]
fn a_bake_says_what_it_would_lose() {
    let project = Project::new(&moving("", "{ type = 'sprite', blend = 'additive' }"));
    assert!(
        bake(&project, &format!("{ONE_FRAME} --maps albedo -o a.png"))
            .contains("add the map `emission`")
    );
    assert!(
        stderr(&project.run("bake scene.toml -o a.glb"))
            .contains("a.json describes another kind of bake")
    );
    assert_eq!(description(&project, "a.json")["columns"], 1);
}
