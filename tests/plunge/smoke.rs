//! What gives sprites form: normal, six-way, emission and motion maps, erosion, and soft shadows.

use glam::DVec3;
use image::RgbImage;
use serde_json::json;

use crate::renderers::*;
use crate::support::*;

fn project(scene: &str) -> Project {
    let project = Project::new(scene);
    for (name, pixel) in [
        ("white", [255; 4]),
        ("tilt", [204, 153, 226, 255]),
        ("a", [51, 102, 153, 255]),
        ("b", [204, 255, 26, 0]),
    ] {
        save_image(&project, &format!("{name}.png"), [4; 2], |_, _| pixel);
    }
    project
}

fn under_sun(direction: DVec3, keys: &str) -> f64 {
    let scene = framed(&format!(
        "sun = {{ direction = {direction}, color = '#fff' }}\n{}",
        emitter(
            "e",
            1,
            "",
            &format!("{{ type = 'sprite', size = 2, roughness = 1, {keys} }}")
        )
    ));
    light_at(
        &picture_of(
            &project(&scene.replace(
                "top = '#000'",
                "ambient = '#000', bounce = '#000', top = '#000'",
            )),
            1,
        ),
        230,
        180,
    )
    .x
}

#[test]
fn a_normal_map_has_red_to_the_right_and_green_up_and_turns_with_its_sprite() {
    let (normal, sun) = (
        DVec3::new(0.6, 0.2, 0.7725).normalize(),
        DVec3::new(2.0, 1.0, 2.0) / 3.0,
    );
    for (keys, turned) in [
        ("rotation = 0", normal),
        (
            "rotation = 1.5708",
            DVec3::new(-normal.y, normal.x, normal.z),
        ),
        ("scale = [1, -1, 1]", normal.with_y(-normal.y)),
    ] {
        assert_near(
            under_sun(
                sun,
                &format!("texture = 'white.png', normal_map = 'tilt.png', {keys}"),
            ),
            turned.dot(sun),
            0.025,
        );
    }
}

#[test]
fn six_way_maps_are_weighted_by_the_squares_of_the_direction_to_the_light() {
    let keys = "six_way = ['a.png', 'b.png']";
    assert_near(
        under_sun(DVec3::new(1.0, 2.0, -3.0), keys),
        (0.2 + 4.0 * 0.4 + 9.0 * 0.6) / 14.0,
        0.01,
    );
    assert_near(
        under_sun(DVec3::new(-1.0, -2.0, 3.0), keys),
        (0.8 + 4.0 + 9.0 * 0.102) / 14.0,
        0.01,
    );
    // A quarter turn brings the sprite's bottom to the right.
    assert_near(
        under_sun(DVec3::X, &format!("{keys}, rotation = 1.5708")),
        1.0,
        0.01,
    );
}

#[test]
fn frames_are_blended_along_their_motion_vectors() {
    let scene = |keys: &str| {
        framed(&emitter(
            "e",
            1,
            "",
            &format!(
                "{{ type = 'sprite', size = 2.56, color = '#f00', texture = 'dot.png', frames = [2, 1], frame = 0.25, {keys} }}"
            ),
        ))
    };
    let project = Project::new(&scene("motion_map = 'motion.png', motion_scale = 0.5"));
    // A square of 16 texels moves by half a frame to the right, and by 0.3 down.
    save_image(&project, "dot.png", [512, 256], |x, y| {
        let corner = [[32, 32], [256 + 160, 109]][x as usize / 256];
        [
            255,
            255,
            255,
            255 * u8::from(
                (corner[0]..corner[0] + 16).contains(&x)
                    && (corner[1]..corner[1] + 16).contains(&y),
            ),
        ]
    });
    save_image(&project, "motion.png", [32, 16], |_, _| [255, 204, 0, 255]);
    let picture = picture_of(&project, 1);
    let [left, top, right, bottom] = red_box(&picture).map(f64::from);
    assert_close(
        DVec3::new(left + right, top + bottom, 0.0) / 2.0,
        [72.0 + 40.0 + 32.0, 72.0 + 40.0 + 19.2, 0.0],
        1.0,
    );
    assert!(right - left < 19.0 && picture[(144, 131)][0] == 255);
}

#[test]
fn erosion_takes_the_thinnest_alpha_first_and_emission_adds_light() {
    let project = project(&framed(&emitter(
        "e",
        1,
        "Particle.mass = 0.4;",
        "{ type = 'sprite', size = 2.56, color = [1, 0, 0, 0.5], texture = 'ramp.png', erosion = 'mass', emission_map = 'a.png', emission = [0, 2, 0, 1] }",
    )));
    save_image(&project, "ramp.png", [256, 4], |x, _| {
        [255, 255, 255, x as u8]
    });
    let picture = picture_of(&project, 1);
    for texel in [20, 100, 130, 200, 250] {
        let alpha = 0.5 * ((f64::from(texel) / 255.0 - 0.4) / 0.6).max(0.0);
        // 102 is 0.133 in linear light.
        assert_close(
            light_at(&picture, 72 + texel, 200),
            [alpha, alpha * 2.0 * 0.133, 0.0],
            0.01,
        );
    }
}

/// The sun is 45 degrees up toward +x, so a shadow falls as far to the left as its caster is high.
fn sunlit(scene: &str) -> RgbImage {
    picture_of(
        &project(
            &over_ground(0.0, scene)
                .replace("intensity = 0", "direction = [1, 1, 0], color = '#fff'"),
        ),
        1,
    )
}

fn sunlight_at(picture: &RgbImage, x: u32) -> f64 {
    light_at(picture, x, 200).x / light_at(picture, 380, 380).x
}

#[test]
fn blended_sprites_and_volumes_cast_shadows_as_dark_as_they_are_opaque() {
    let smoke = |count: u32, keys: &str| {
        emitter(
            "e",
            count,
            "Particle.position = vec3f(0.3, 0.3, 0) * f32(Particle.id) + vec3f(0, 1.2, 0);",
            &format!(
                "{{ type = 'sprite', size = 0.6, texture = 'white.png', color = [1, 1, 1, 0.4], {keys} }}"
            ),
        )
    };
    assert_near(
        sunlight_at(&sunlit(&smoke(1, "shadows = true")), 80),
        0.6,
        0.015,
    );
    assert_near(
        sunlight_at(&sunlit(&smoke(3, "shadows = true")), 80),
        0.216,
        0.015,
    );
    assert_near(sunlight_at(&sunlit(&smoke(3, "")), 80), 1.0, 0.015);
    let volume = "[[emitter]]\nname = 'e'\ncapacity = 1\ngrid = [{ name = 'air', resolution = [16, 4, 8], cell_size = 0.0625, center = [0, 1.2, 0] }]
        stage = [{ name = 'fill', over = 'air', modules = [{ wgsl = 'var<cell> density: f32; Cell.density = 1;' }] }]\nrenderer = [{ type = 'volume', density = 3, shadows = true }]\n";
    assert_near(
        sunlight_at(&sunlit(volume), 80),
        (-3.0 * 0.25 * 2.0_f64.sqrt()).exp(),
        0.015,
    );
    assert_near(
        sunlight_at(&sunlit(&volume.replace(", shadows = true", "")), 80),
        1.0,
        0.015,
    );
}

#[test]
fn smoke_shades_the_smoke_behind_it_and_not_that_toward_the_sun() {
    let pair = |shadows: bool| {
        let code = "Particle.position = vec3f(1, 1, 0) * (f32(Particle.id) + 0.5);";
        sunlit(&emitter(
            "e",
            2,
            code,
            &format!(
                "{{ type = 'sprite', size = 0.6, texture = 'white.png', lit = true, shadows = {shadows} }}"
            ),
        ))
    };
    let (shaded, plain) = (pair(true), pair(false));
    assert!(
        light_at(&shaded, 250, 200).x < 0.05 * light_at(&plain, 250, 200).x
            && light_at(&plain, 250, 200).x > 0.5
    );
    assert!(
        light_at(&shaded, 352, 200).x > 0.9 * light_at(&plain, 352, 200).x,
        "{}",
        light_at(&shaded, 352, 200).x / light_at(&plain, 352, 200).x
    );
}

#[test]
fn a_broken_map_is_an_error_at_its_line_and_the_last_version_keeps_running() {
    for (kind, key) in [
        ("sprite", "normal_map = 'x.png'"),
        ("sprite", "six_way = ['a.png', 'x.png']"),
        ("sprite", "motion_map = 'x.png'"),
        ("mesh", "emission_map = 'x.png'"),
        ("decal", "texture = 'x.png'"),
        ("distortion", "normal_map = 'x.png'"),
    ] {
        let project = project(&emitter(
            "e",
            1,
            "",
            &format!("{{ type = '{kind}', {key} }}"),
        ));
        project.assert_refused("scene.toml:6:", "x.png");
        project.write("x.png", "no picture");
        project.assert_refused("scene.toml:6:", "x.png");
    }
    let project = project(&framed(&emitter(
        "e",
        1,
        "",
        "{ type = 'sprite', size = 2, color = '#000', emission_map = 'a.png' }",
    )));
    let mut live = project.live();
    live.step(1);
    let shown = |live: &mut Live| {
        live.ask(json!({"cmd": "screenshot", "file": "out.png", "size": [64, 64]}));
        project.picture("out.png")[(32, 32)].0
    };
    project.write("a.png", "no picture");
    live.expect("error");
    assert_eq!(shown(&mut live), [51, 102, 153]);
    std::fs::rename(project.path("tilt.png"), project.path("a.png")).unwrap();
    live.reloaded();
    assert_eq!(shown(&mut live), [204, 153, 226]);
}
