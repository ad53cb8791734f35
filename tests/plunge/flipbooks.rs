//! A sprite that plays the JSON file of a bake.

use crate::baking::*;
use crate::renderers::*;
use crate::support::*;

const PUFFS: &str = "[[emitter]]\nname = 'e'\ncapacity = 12\nemitter_spawn = [{ module = 'spawn_burst', count = 12 }]
    particle_spawn = [{ module = 'cone_velocity', angle = 180, speed = 3 }]\nparticle_update = [{ module = 'solve_forces' }]
    renderer = [{ type = 'sprite', size = 1.2, lit = true, color = [0.6, 0.5, 0.4, 0.7] }, { type = 'sprite', name = 'fire', size = 0.6, blend = 'additive', color = [0.9, 0.3, 0, 1] }]";

fn mean_difference(first: &image::RgbImage, second: &image::RgbImage) -> f64 {
    mean(
        first
            .iter()
            .zip(second.iter())
            .map(|(first, second)| f64::from(first.abs_diff(*second))),
    )
}

/// The scene's picture after some steps, and that of its bake.
fn live_and_played(settings: &str, scene: &str, flags: &str, steps: u32) -> [image::RgbImage; 2] {
    let staged = |scene: &str| {
        framed(scene)
            .replace("tone_map = 'none'", settings)
            .replace("'#000'", "'#345'")
    };
    let project = Project::new(&staged(scene));
    bake(
        &project,
        &format!("--frames 2x2 --size 512x512 --supersample 1 --ortho 4 --every 6 {flags}"),
    );
    let live = picture_of(&project, steps);
    project.write(
        "scene.toml",
        &staged(&emitter(
            "e",
            1,
            "",
            "{ type = 'sprite', size = 4, texture = 'a.json' }",
        )),
    );
    [live, picture_of(&project, steps)]
}

#[test]
fn a_played_bake_looks_like_its_scene() {
    for (settings, flags) in [
        ("tone_map = 'none'", "-o a.exr"),
        ("exposure = 1", "-o a.exr"),
        ("exposure = 1", "--maps color,emission -o a.png"),
    ] {
        let [live, played] = live_and_played(settings, PUFFS, flags, 18);
        assert!(
            live.pixels().filter(|pixel| pixel[0] > 120).count() > 5000
                && mean_difference(&live, &played) < 0.5,
            "{settings} {flags}: {}",
            mean_difference(&live, &played)
        );
    }
}

#[test]
fn its_motion_map_fills_the_time_between_two_frames() {
    let [with, without] = ["color,motion", "color"].map(|maps| {
        let [live, played] = live_and_played(
            "tone_map = 'none'",
            PUFFS,
            &format!("--maps {maps} -o a.exr"),
            21,
        );
        mean_difference(&live, &played)
    });
    assert!(with < 0.6 * without, "{with} {without}");
}

#[test]
fn with_albedo_and_a_light_map_it_takes_the_light_of_the_scene_that_plays_it() {
    for map in ["normal", "six-way"] {
        let project = Project::new(&moving("", "{ type = 'mesh', size = 3, color = '#f00' }"));
        bake(
            &project,
            &format!("{ONE_FRAME} --maps color,albedo,{map} -o a.png"),
        );
        let player = emitter(
            "e",
            1,
            "",
            "{ type = 'sprite', size = 4, texture = 'a.json', roughness = 1 }",
        );
        for side in [-1, 1] {
            project.write(
                "scene.toml",
                &framed(&format!("sun.direction = [{side}, 0, 0]\n{player}")),
            );
            let picture = picture_of(&project, 1);
            let [toward, away] =
                [side, -side].map(|side: i32| light_at(&picture, (200 + 120 * side) as u32, 200));
            assert!(
                toward.x > 0.7 && toward.x > 1.4 * away.x && toward.y < 0.1,
                "{map}: {toward} {away}"
            );
        }
    }
}

#[test]
fn a_new_bake_reloads_and_a_broken_one_is_an_error_at_its_line() {
    let project = Project::new(&moving(
        "",
        "{ type = 'mesh', size = 3, lit = false, color = '#f00' }",
    ));
    bake(&project, &format!("{ONE_FRAME} -o a.png"));
    project.write(
        "player.toml",
        &framed(&emitter(
            "e",
            1,
            "",
            "{ type = 'sprite', size = 4, texture = 'a.json' }",
        )),
    );
    let mut live = Live::start(project.command("run player.toml --stdio --headless --paused"));
    live.expect("loaded");
    live.step(1);
    project.edit("scene.toml", "#f00", "#0f0");
    bake(&project, &format!("{ONE_FRAME} -o a.png"));
    live.reloaded();
    live.ask(serde_json::json!({"cmd": "screenshot", "file": "out.png", "size": [40, 40]}));
    assert_eq!(project.picture("out.png")[(20, 20)].0, [0, 255, 0]);

    let good = std::fs::read_to_string(project.path("a.json")).unwrap();
    for (text, words) in [
        ("{}", "missing field `columns`"),
        (&good.replace("a.png", "b.png"), "b.png"),
        (&good.replace("\"rows\": 1", "\"rows\": 0"), "from 1 to 256"),
    ] {
        project.write("a.json", text);
        let found = project.check("player.toml");
        assert!(
            found.len() == 1 && found[0].starts_with("player.toml:10:") && found[0].contains(words),
            "{found:?}"
        );
    }
    project.write("a.json", &format!("\u{feff}{}", good.replace('\n', "\r\n")));
    assert!(project.check("player.toml").is_empty());
}
