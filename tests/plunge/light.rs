//! The sun, the sky, the ground, and developing the image.

use crate::renderers::*;
use crate::sprites::one;
use crate::support::*;

/// Seen from above, with the sun 45 degrees up in the +x direction, so that shadows fall as far to the left as things are high.
fn from_above(scene: &str, sun: &str) -> image::RgbImage {
    let top = format!("camera = {{ position = [0, 100, 0.2], target = [0, 0, 0], fov = 2.2915 }}\nimage = {{ tone_map = 'none', bloom = 0 }}
        sun = {{ direction = [1, 1, 0], color = '#fff', {sun} }}\nsky = {{ ambient = [0, 0, 0.1], bounce = '#000' }}
        ground = {{ color = [0.5, 0.5, 0.5], roughness = 1, reach = 1000 }}\n");
    picture_of(&Project::new(&(top + scene)), 1)
}

#[test]
fn ropes_meshes_sprites_and_colliders_cast_and_receive_shadows() {
    let sunlit = 0.5 * 0.5_f64.sqrt();
    let at = |height: f64, x: f64, renderer: &str, name: &str| {
        format!("[[emitter]]\nname = '{name}'\nlinks = 2\ncapacity = 2\nemitter_spawn = [{{ module = 'spawn_burst', count = 1 }}]
            particle_spawn = [{{ module = 'chain_line', start = [{x}, {height}, 0], end = [{x}, {height}, -1] }}, {{ module = 'initialize', size = 0.4 }}]
            renderer = [{renderer}]\n")
    };
    let collider = |shape: &'static str| {
        move |height: f64, x: f64, _: &str| {
            format!("[[collider]]\n{shape}\ncenter = [{x}, {height}, 0]\ncolor = '#fff'\n")
        }
    };
    let renderer =
        |keys: &'static str| move |height: f64, x: f64, name: &str| at(height, x, keys, name);
    type Placing<'a> = &'a dyn Fn(f64, f64, &str) -> String;
    let things: [Placing<'_>; 6] = [
        &renderer("{ type = 'tube' }"),
        &renderer("{ type = 'ribbon' }"),
        &renderer("{ type = 'mesh' }"),
        &renderer("{ type = 'sprite', blend = 'opaque' }"),
        &collider("shape = 'sphere'\nradius = 0.2"),
        &collider("shape = 'wgsl'\nwgsl = 'length(p) - 0.2'"),
    ];
    for thing in things {
        let alone = from_above(&thing(1.0, 0.0, "a"), "");
        assert_near(light_at(&alone, 100, 196).x, 0.0, 0.01);
        assert_near(light_at(&alone, 100, 300).x, sunlit, 0.02);
        assert!(
            light_at(&alone, 200, 196).x > 0.6,
            "it shades itself: {}",
            thing(1.0, 0.0, "a")
        );
        let roof = "[[collider]]\nshape = 'box'\ncenter = [1, 2, 0]\nsize = [1, 0.1, 1]";
        let shaded = light_at(&from_above(&(thing(1.0, 0.0, "a") + roof), ""), 200, 196);
        assert!(
            shaded.x < 0.02 && shaded.z > 0.08,
            "{shaded}: {}",
            thing(1.0, 0.0, "a")
        );
    }
    assert_near(
        light_at(
            &from_above(&things[0](1.0, 0.0, "a"), "shadows = false, intensity = 2"),
            100,
            196,
        )
        .x,
        2.0 * sunlit,
        0.03,
    );
}

fn developed(brightness: f64, image: &str) -> image::RgbImage {
    let scene = one(
        &format!("Particle.color = vec4f(vec3f({brightness}), 1);"),
        "{ type = 'mesh', mesh = 'quad', lit = false, size = 0.4, rotation = 0.3 }",
    );
    render_with(&scene, image)
}

#[test]
fn exposure_is_in_stops_and_the_tone_map_keeps_bright_things_apart() {
    assert_near(
        light_at(
            &developed(4.0, "tone_map = 'none', bloom = 0, exposure = -3"),
            200,
            200,
        )
        .x,
        0.5,
        0.01,
    );
    let shown = [0.18, 1.0, 1.5, 2.5]
        .map(|brightness| light_at(&developed(brightness, "bloom = 0"), 200, 200).x);
    assert!(
        (shown[0] - 0.18).abs() < 0.04
            && shown.windows(2).all(|pair| pair[1] > pair[0] + 0.05)
            && shown[3] < 1.0,
        "{shown:?}"
    );
}

#[test]
fn bloom_moves_light_outward_and_adds_none() {
    let [sharp, soft] =
        ["0", "0.5"].map(|bloom| developed(0.8, &format!("tone_map = 'none', bloom = {bloom}")));
    let total = |picture: &image::RgbImage| {
        picture
            .enumerate_pixels()
            .map(|(x, y, _)| light_at(picture, x, y).x)
            .sum::<f64>()
    };
    assert!(light_at(&sharp, 235, 200).x == 0.0 && light_at(&soft, 235, 200).x > 0.01);
    assert_near(total(&soft) / total(&sharp), 1.0, 0.03);
}

#[test]
fn edges_are_smoothed_unless_that_is_switched_off() {
    let greys = |antialias: bool| {
        let picture = developed(
            1.0,
            &format!("tone_map = 'none', bloom = 0, antialias = {antialias}"),
        );
        picture
            .pixels()
            .filter(|pixel| (50..240).contains(&pixel[0]))
            .count()
    };
    assert!(greys(true) > 80 && greys(false) == 0);
}

#[test]
fn the_scenery_reloads_without_a_compile() {
    let project = Project::new(&format!(
        "image = {{ tone_map = 'none' }}\nground = {{ grid = false }}\nsky = {{ top = '#336699', horizon = '#336699' }}\n{}",
        burst(1, "")
    ));
    let mut live = project.live();
    for (before, after) in [
        ("#336699", [0x99, 0x33, 0x66]),
        ("#993366", [0x20, 0x80, 0x40]),
    ] {
        project.edit(
            "scene.toml",
            before,
            &format!("#{:02x}{:02x}{:02x}", after[0], after[1], after[2]),
        );
        assert!(live.reloaded().is_empty());
        live.ask(serde_json::json!({"cmd": "screenshot", "file": "a.png", "size": [64, 64]}));
        assert!(
            project.picture("a.png")[(5, 5)]
                .0
                .iter()
                .zip(after)
                .all(|(found, wanted)| found.abs_diff(wanted) <= 1)
        );
    }
}

#[test]
fn overlays_keep_their_colours_whatever_the_image_and_the_light() {
    let scene = one("", "{ type = 'mesh', glow = 9 }")
        + "[overlay]\ncolor = 'size'\nrange = [0, 1]\ncolor_map = 'heat'\nbounds = true";
    let plain = render(&scene);
    assert!(
        plain == render_with(&scene, "exposure = 3, bloom = 1, vignette = 1")
            && plain[(200, 200)][1] > 200
    );
}
