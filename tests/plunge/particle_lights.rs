//! `light` renderers.

use glam::DVec3;
use image::RgbImage;
use serde_json::json;

use crate::renderers::*;
use crate::support::*;

fn from_above(scene: &str) -> RgbImage {
    picture_of(&Project::new(&over_ground(0.0, scene)), 1)
}

/// What the manual says a light of intensity 1 gives the ground at a pixel.
fn irradiance(light: DVec3, radius: f64, [x, y]: [u32; 2]) -> f64 {
    let offset = light - DVec3::new(f64::from(x) - 199.5, 0.0, f64::from(y) - 199.5) / 100.0;
    let window = (1.0 - (offset.length() / radius).powi(4)).max(0.0).powi(2);
    window / (offset.length_squared() + 0.01) * offset.normalize().y
}

#[test]
fn a_light_falls_with_the_square_of_the_distance_and_ends_at_its_radius() {
    let picture = from_above(&emitter(
        "e",
        1,
        "Particle.position = vec3f(-0.3, 0.8, 0.2); Particle.color = vec4f(1, 0.5, 0, 0.5);",
        "{ type = 'light', intensity = 1.2, radius = 1.7 }",
    ));
    for x in (0..400).step_by(7) {
        let expected = 0.6 * irradiance(DVec3::new(-0.3, 0.8, 0.2), 1.7, [x, 230]);
        assert_close(
            light_at(&picture, x, 230),
            [expected, expected / 2.0, 0.0],
            0.03 * expected + 0.001,
        );
    }
    assert!(picture[(170, 220)][0] > 200 && picture[(321, 220)].0 == [0; 3]);
}

#[test]
fn a_thousand_lights_of_two_emitters_add_up_in_every_tile() {
    let code = "Particle.position = vec3f(random_range(-2.2, 2.2), random_range(0.05, 0.3), random_range(-2.2, 2.2));";
    let [first, second] = [("a", 0.2), ("b", 0.35)].map(|(name, radius)| {
        emitter(
            name,
            500,
            code,
            &format!("{{ type = 'light', intensity = 0.004, radius = {radius} }}"),
        )
    });
    let project = Project::new(&over_ground(0.0, &(first + &second)));
    let (state, picture) = (project.sim(1), picture_of(&project, 1));
    let lights = [("a", 0.2), ("b", 0.35)]
        .map(|(name, radius)| (vectors(of(&state, name, "position")), radius));
    for at in (0..400 * 400).step_by(211) {
        let pixel = [at % 400, at / 400];
        let expected: f64 = lights
            .iter()
            .flat_map(|(all, radius)| {
                all.iter()
                    .map(|light| 0.004 * irradiance(*light, *radius, pixel))
            })
            .sum();
        assert_near(
            light_at(&picture, pixel[0], pixel[1]).x,
            expected.min(1.0),
            0.05 * expected + 0.002,
        );
    }
}

#[test]
fn lights_reach_colliders_lit_renderers_and_volumes_but_not_unlit_ones() {
    let light = emitter(
        "lamp",
        1,
        "Particle.position.y = 1.5;",
        "{ type = 'light', color = '#f00' }",
    );
    let thing = |keys: &str| emitter("e", 1, "", &format!("{{ size = 1, {keys} }}"));
    let smoke = "[[emitter]]\nname = 'e'\ncapacity = 1\ngrid = [{ name = 'air', resolution = [8, 8, 8], cell_size = 0.125 }]
        stage = [{ name = 'fill', over = 'air', modules = [{ wgsl = 'var<cell> density: f32; Cell.density = 1;' }] }]\nrenderer = [{ type = 'volume', density = 30, color = '#fff' }]";
    let centre = |scene: &str| {
        light_at(
            &picture_of(
                &Project::new(
                    &over_ground(0.0, &(light.clone() + scene))
                        .replace("color = '#fff', roughness = 1", "grid = false"),
                ),
                1,
            ),
            200,
            200,
        )
    };
    // Each has its top a metre below the light.
    let expected = (1.0 - 1.0 / 81.0_f64).powi(2) / 1.01;
    for scene in [
        "[[collider]]\nshape = 'box'\nsize = [1, 1, 1]\ncolor = '#fff'\nroughness = 1",
        &thing("type = 'mesh', mesh = 'box', roughness = 1"),
    ] {
        assert_close(centre(scene), [expected, 0.0, 0.0], 0.03);
    }
    assert!((0.7..1.0).contains(&centre(smoke).x), "{}", centre(smoke));
    assert_close(
        centre(&thing("type = 'sprite', lit = false, color = '#00f'")),
        [0.0, 0.0, 1.0],
        0.02,
    );
}

#[test]
fn a_light_around_the_camera_lights_the_whole_picture() {
    let scene = over_ground(
        0.0,
        &emitter(
            "e",
            1,
            "Particle.position.y = 101;",
            "{ type = 'light', intensity = 5000, radius = 1000 }",
        ),
    );
    let picture = picture_of(&Project::new(&scene), 1);
    for [x, y] in [[0, 0], [399, 0], [200, 200], [399, 399]] {
        assert_near(light_at(&picture, x, y).x, 5000.0 / 101.0 / 101.0, 0.02);
    }
}

#[test]
fn an_instance_and_a_local_emitter_scale_their_lights() {
    let light = |height: f64, keys: &str| {
        emitter(
            "e",
            1,
            &format!("Particle.position.y = {height};"),
            &format!("{{ type = 'light', {keys} }}"),
        )
    };
    let expected = from_above(&light(
        1.0,
        "intensity = 0.8, radius = 1.6, source_radius = 0.2, position = [0.5, 1, 0]",
    ));
    let small = light(0.5, "intensity = 0.2, radius = 0.8");
    let project = Project::new(&over_ground(
        0.0,
        "[[effect]]\nname = 'lamp'\nfrom = 'lamp.toml'\ninstances = [{ position = [0.5, 0, 0], scale = 2 }]",
    ));
    project.write("lamp.toml", &small);
    assert!(
        largest_difference(&picture_of(&project, 1), &expected) <= 1
            && expected[(250, 200)][0] > 150
    );
    assert!(
        largest_difference(
            &from_above(&(small + "space = 'local'\nposition = [0.5, 0, 0]\nscale = 2")),
            &expected
        ) <= 1
    );
}

#[test]
fn past_the_limit_the_weakest_lights_are_left_out_and_counted_without_flicker() {
    // The first hundred give no light and die one by one, which moves the others to new slots.
    let code = "Particle.position = vec3f(random_range(-1.9, 0), 0.05, random_range(-1.9, 1.9));
        if Particle.id < 100 { Particle.lifetime = 0.03 + 0.001 * f32(Particle.id); Particle.color.a = 0; }";
    let many = emitter(
        "weak",
        3100,
        code,
        "{ type = 'light', intensity = 0.002, radius = 0.12 }",
    );
    let strong = emitter(
        "strong",
        1,
        "Particle.position = vec3f(1, 0.5, 0);",
        "{ type = 'light', intensity = 0.2, radius = 0.9 }",
    );
    let project = Project::new(&over_ground(0.0, &(many + &strong)));
    let mut live = project.live();
    let [before, after] = [1, 10].map(|steps| {
        live.step(steps);
        live.ask(json!({"cmd": "screenshot", "file": "a.png", "size": [400, 400]}));
        assert_eq!(
            live.state()["lights"],
            json!({"used": 2048, "left_out": 3001 - 2048})
        );
        project.picture("a.png")
    });
    assert!(
        largest_difference(&before, &after) <= 1
            && before.pixels().filter(|pixel| pixel[0] > 60).count() > 30_000
    );
    assert_near(
        light_at(&after, 300, 200).x,
        0.2 * irradiance(DVec3::new(1.0, 0.5, 0.0), 0.9, [300, 200]),
        0.02,
    );
    assert!(
        stderr(&project.run("render scene.toml --steps 1 --size 400x400 -o a.png"))
            .contains("953 weakest lights")
    );
}

/// Lights on a lattice of 64 columns, which do not overlap.
fn lattice(count: u32, keys: &str) -> Project {
    let code = "Particle.position = vec3f(f32(Particle.id % 64) * 0.06 - 1.9, 0.02, f32(Particle.id / 64) * 0.06 - 1.9);";
    Project::new(&over_ground(
        0.0,
        &emitter(
            "e",
            count,
            code,
            &format!("{{ type = 'light', radius = 0.04, {keys} }}"),
        ),
    ))
}

#[test]
fn no_light_fades_up_to_the_limit_and_similar_ones_past_it_keep_their_order() {
    let full = picture_of(&lattice(2048, "intensity = 0.01"), 1);
    let peaks =
        Vec::from_iter((0..2048).map(|id| light_at(&full, 10 + id % 64 * 6, 10 + id / 64 * 6).x));
    assert!(peaks[0] > 0.05);
    peaks
        .iter()
        .for_each(|peak| assert_near(*peak, peaks[0], 0.05 * peaks[0]));

    let flickering = lattice(
        3072,
        "intensity = '0.01 + 0.0002 * sin(20 * Engine.time + 6.28 * particle_random(0))'",
    );
    let [before, after] = [2, 3].map(|steps| picture_of(&flickering, steps));
    let changes = (0..3072).map(|id| {
        [&before, &after].map(|picture| light_at(picture, 10 + id % 64 * 6, 10 + id / 64 * 6).x)
    });
    assert!(
        changes
            .map(|[before, after]| (before - after).abs())
            .all(|change| change < 0.1 * peaks[0])
    );
}

#[test]
fn a_light_whose_source_radius_is_not_a_number_is_left_out() {
    let picture = picture_of(
        &lattice(
            2,
            "intensity = 0.01, source_radius = 'bitcast<f32>(0x7fc00000u * Particle.id)'",
        ),
        1,
    );
    assert!(light_at(&picture, 10, 10).x > 0.05 && light_at(&picture, 16, 10).x == 0.0);
}
