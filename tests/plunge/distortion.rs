//! `distortion` renderers.

use image::RgbImage;

use crate::renderers::*;
use crate::support::*;

/// A wall whose red grows by 1/400 with each pixel to the right, and its green with each pixel down.
fn wall(blend: &str) -> String {
    let material = "material = { wgsl = 'Surface.color = vec4f(Surface.uv, 0, 1);' }";
    emitter(
        "wall",
        1,
        "Particle.position.z = -1;",
        &format!(
            "{{ type = 'mesh', mesh = 'quad', size = 4.04, lit = false, blend = '{blend}', {material} }}"
        ),
    )
}

/// `tilt.png` leans by 0.6 to the right, and by 0.2 upward.
fn picture(scene: &str) -> RgbImage {
    let project = Project::new(&framed(scene));
    save_image(&project, "tilt.png", [4; 2], |_, _| [204, 153, 226, 255]);
    save_image(&project, "white.png", [4; 2], |_, _| [255; 4]);
    picture_of(&project, 1)
}

fn haze(strength: f64) -> String {
    emitter(
        "haze",
        1,
        "",
        &format!(
            "{{ type = 'distortion', size = 2, strength = {strength}, texture = 'white.png', normal_map = 'tilt.png' }}"
        ),
    )
}

#[test]
fn what_is_behind_a_distortion_shifts_by_its_normal_times_its_strength_and_size() {
    for blend in ["opaque", "alpha"] {
        let (plain, bent) = (picture(&wall(blend)), picture(&(haze(0.25) + &wall(blend))));
        for [x, y] in [[110, 110], [200, 200], [290, 150]] {
            assert_close(
                light_at(&bent, x, y),
                light_at(&plain, x - 30, y + 10).into(),
                0.008,
            );
        }
        let is_outside = |x: u32, y: u32| !(100..300).contains(&x) || !(100..300).contains(&y);
        assert!(
            bent.enumerate_pixels()
                .all(|(x, y, pixel)| !is_outside(x, y) || *pixel == plain[(x, y)])
        );
        assert!(picture(&(haze(0.0) + &wall(blend))) == plain);
    }
}

#[test]
fn a_distortion_without_maps_is_a_lens_and_has_no_colour() {
    let lens = emitter(
        "haze",
        1,
        "",
        "{ type = 'distortion', size = 2, strength = 0.2, color = '#00f' }",
    );
    assert!(picture(&lens).iter().all(|byte| *byte == 0));
    let (plain, bent) = (picture(&wall("opaque")), picture(&(lens + &wall("opaque"))));
    assert!(
        light_at(&bent, 240, 200).x < light_at(&plain, 240, 200).x - 0.02
            && light_at(&bent, 160, 200).x > light_at(&plain, 160, 200).x + 0.02
    );
}

#[test]
fn what_is_in_front_of_a_distortion_is_neither_bent_nor_smeared() {
    let square = |keys: &str| {
        emitter(
            "front",
            1,
            "Particle.position.z = 1;",
            &format!(
                "{{ type = 'mesh', mesh = 'quad', size = 0.6, rotation = 0.3, lit = false, color = '#00f', {keys} }}"
            ),
        )
    };
    let smoke = "[[emitter]]\nname = 'front'\ncapacity = 1\ngrid = [{ name = 'air', resolution = [4, 4, 4], cell_size = 0.125, center = [0, 0, 1] }]
        stage = [{ name = 'fill', over = 'air', modules = [{ wgsl = 'var<cell> density: f32; Cell.density = 1;' }] }]\nrenderer = [{ type = 'volume', color = '#00f' }]\n";
    let sprite = emitter(
        "front",
        1,
        "Particle.position.z = 0.01;",
        "{ type = 'sprite', size = 0.8, color = '#00f' }",
    );
    for front in [
        &square("blend = 'opaque'"),
        &square("blend = 'alpha'"),
        &square("blend = 'additive'"),
        &sprite,
        smoke,
    ] {
        let scene = wall("opaque") + front;
        let (plain, bent) = (picture(&scene), picture(&(haze(0.25) + &scene)));
        assert!(plain[(200, 200)][2] > 100 && plain[(130, 130)] != bent[(130, 130)]);
        assert!(
            plain
                .pixels()
                .zip(bent.pixels())
                .all(|(plain, bent)| plain[2].abs_diff(bent[2]) <= 1),
            "{front}"
        );
    }
}

#[test]
fn a_shock_wave_bends_only_its_ring_and_heat_haze_moves() {
    let with = |material: &str| {
        emitter(
            "haze",
            1,
            "",
            &format!(
                "{{ type = 'distortion', size = 3, strength = 0.1, material = '{material}' }}"
            ),
        ) + &wall("opaque")
    };
    let (plain, ring) = (picture(&wall("opaque")), picture(&with("shock_wave")));
    let changed = ring
        .enumerate_pixels()
        .filter(|(x, y, pixel)| plain[(*x, *y)] != **pixel);
    let radii =
        Vec::from_iter(changed.map(|(x, y, _)| (f64::from(x) - 199.5).hypot(f64::from(y) - 199.5)));
    assert!(radii.len() > 25_000 && radii.iter().all(|radius| (104.0..151.0).contains(radius)));
    let project = Project::new(&framed(&with("heat_haze")));
    assert!(largest_difference(&picture_of(&project, 1), &picture_of(&project, 10)) > 5);
}

#[test]
fn a_distortion_keeps_the_order_in_which_blended_renderers_are_drawn() {
    let square = |name: &str, z: f64, color: &str| {
        let renderer =
            format!("{{ type = 'sprite', size = 3.9, texture = 'white.png', color = {color} }}");
        emitter(name, 1, &format!("Particle.position.z = {z};"), &renderer)
    };
    let scene = square("near", 1.0, "[1, 0, 0, 0.7]") + &square("far", -1.0, "[0, 0, 1, 0.6]");
    let bent = picture(&(haze(0.1) + &scene));
    assert_close(light_at(&bent, 200, 200), [0.7 * 0.4, 0.0, 0.6], 0.01);
    assert!(largest_difference(&bent, &picture(&scene)) <= 1);
}

#[test]
fn a_far_distortion_does_not_bend_what_is_between_it_and_a_near_one() {
    let near = emitter(
        "near",
        1,
        "Particle.position.z = 3;",
        "{ type = 'distortion', size = 3, strength = 0.5, material = { wgsl = 'Surface.color.a = 0;' } }",
    );
    for blend in ["opaque", "alpha"] {
        let bar = emitter(
            "bar",
            1,
            "Particle.position.z = 0.5;",
            &format!(
                "{{ type = 'mesh', mesh = 'quad', size = 0.6, lit = false, color = '#00f', blend = '{blend}' }}"
            ),
        );
        let scene = haze(0.25) + &wall("opaque") + &bar;
        assert!(picture(&(near.clone() + &scene)) == picture(&scene));
    }
}

#[test]
fn overlapping_distortions_leave_no_seams_in_even_smoke() {
    let lenses = emitter(
        "lenses",
        30,
        "Particle.position = vec3f(random(), random(), random()) * 2 - 1;",
        "{ type = 'distortion', size = 1, strength = 0.1 }",
    );
    let smoke = emitter(
        "smoke",
        5,
        "Particle.position.z = 0.4 * f32(Particle.id) - 0.8;",
        "{ type = 'sprite', size = 5, texture = 'white.png', color = [1, 0.5, 0, 0.2] }",
    );
    assert!(largest_difference(&picture(&(lenses + &smoke)), &picture(&smoke)) <= 2);
}

#[test]
fn a_bright_sprite_that_is_bent_away_leaves_no_trace() {
    // The first is drawn in 8 bits, and the second in half floats.
    for (image, layers, brightness) in [("bloom = 0", 1, 5), ("bloom = 0, exposure = 0.1", 30, 100)]
    {
        let drawn = |scene: &str| {
            let project = Project::new(
                &framed(&(haze(0.25) + &wall("opaque") + scene)).replace("bloom = 0", image),
            );
            save_image(&project, "tilt.png", [4; 2], |_, _| [204, 153, 226, 255]);
            save_image(&project, "white.png", [4; 2], |_, _| [255; 4]);
            picture_of(&project, 1)
        };
        let renderer = format!(
            "{{ type = 'sprite', size = 0.2, blend = 'additive', color = [{brightness}, {brightness}, {brightness}, 1] }}"
        );
        let (with, without) = (
            drawn(&emitter(
                "glow",
                layers,
                "Particle.position.z = -0.5;",
                &renderer,
            )),
            drawn(""),
        );
        assert_eq!(with[(230, 190)].0, [255; 3]);
        let [with, without] = [with, without]
            .map(|picture| image::imageops::crop_imm(&picture, 190, 190, 20, 20).to_image());
        assert!(
            largest_difference(&with, &without) <= 1,
            "{}",
            largest_difference(&with, &without)
        );
    }
}
