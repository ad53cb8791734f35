//! Materials, and the standard ones.

use serde_json::json;

use crate::renderers::*;
use crate::sprites::one;
use crate::support::*;

/// From x = -1.5 to 1.5, and one metre wide.
fn strand(keys: &str) -> String {
    format!("[[emitter]]\nname = 'e'\nlinks = 4\ncapacity = 4\nemitter_spawn = [{{ module = 'spawn_burst', count = 1 }}]
        particle_spawn = [{{ wgsl = 'var<particle> heat: f32; Particle.position.x = 3 * Particle.link_order - 1.5; Particle.heat = f32(Particle.link_index == 1);' }}]
        renderer = [{{ width = 1, lit = false, color = '#f00', {keys} }}]")
}

#[test]
fn a_ribbon_has_texture_coordinates_and_blends_attributes_between_joints() {
    let picture = render(&strand(
        "type = 'ribbon', material = { wgsl = 'Surface.color = vec4f(Surface.uv, Particle.heat, 1);' }",
    ));
    assert_close(light_at(&picture, 125, 175), [0.25, 0.25, 0.75], 0.02);
    assert_close(light_at(&picture, 275, 240), [0.75, 0.9, 0.0], 0.02);
}

#[test]
fn a_tube_does_not_twist_through_a_loop() {
    // In the plane of the picture, so the side that faces the camera must be the same side all the way round.
    let picture = render("[[emitter]]\nname = 'e'\nlinks = 32\ncapacity = 32\nemitter_spawn = [{ module = 'spawn_burst', count = 1 }]
        particle_spawn = [{ wgsl = 'let turn = 6 * Particle.link_order; Particle.position = 1.5 * vec3f(cos(turn), sin(turn), 0);' }]
        renderer = [{ type = 'tube', width = 0.6, sides = 32, lit = false, material = { wgsl = 'Surface.color = vec4f(Surface.uv.y, 0, 0, 1);' } }]");
    let sides = [0.3_f64, 1.57, 3.0, 4.7, 5.7].map(|turn| {
        light_at(
            &picture,
            (200.0 + 150.0 * turn.cos()) as u32,
            (200.0 - 150.0 * turn.sin()) as u32,
        )
        .x
    });
    assert!(
        sides[0] > 0.0 && sides.iter().all(|side| (side - sides[0]).abs() < 0.03),
        "{sides:?}"
    );
}

#[test]
fn a_material_reloads_and_a_broken_one_is_reported_at_its_line() {
    let project = Project::new(&framed(&one(
        "",
        "{ type = 'mesh', lit = false, material = 'paint' }",
    )))
    .module(
        "paint",
        "var<input> blue: f32 = 0.5;\nfn main() {\n    Surface.color.b = blue * Particle.size;\n}",
    );
    let mut live = project.live();
    live.step(1);
    let middle = |live: &mut Live| {
        live.ask(json!({"cmd": "screenshot", "file": "a.png", "size": [400, 400]}));
        light_at(&project.picture("a.png"), 200, 200)
    };
    assert_close(middle(&mut live), [1.0, 0.0, 0.5], 0.01);
    project.edit("modules/paint.wgsl", "color.b", "color.g");
    assert_eq!(live.reloaded(), ["e/mesh"]);
    for (from, to, words) in [
        ("Particle.size", "Particle.sise", "did you mean `size`"),
        (
            "Surface.color.g = blue * Particle.sise",
            "Particle.size = blue",
            "cannot write",
        ),
    ] {
        project.edit("modules/paint.wgsl", from, to);
        let error = &live.expect("error")["diagnostics"][0];
        assert!(
            error["line"] == 3 && error["message"].as_str().unwrap().contains(words),
            "{error}"
        );
        assert_close(middle(&mut live), [1.0, 0.5, 0.0], 0.01);
    }
}

#[test]
fn what_only_a_module_or_only_a_material_has_is_refused_in_the_other() {
    for (code, renderer, words) in [
        (
            "Particle.size = Surface.uv.x;",
            "{ type = 'sprite' }",
            "exists in a renderer's `material`",
        ),
        (
            "",
            "{ type = 'sprite', size = 'Surface.uv.x' }",
            "exists in a renderer's `material`",
        ),
        (
            "",
            "{ type = 'sprite', material = { wgsl = 'Surface.color.a = scene_distance(Surface.position);' } }",
            "that is for modules",
        ),
        (
            "",
            "{ type = 'sprite', size = 'velocity' }",
            "`size` is `f32`, but this expression is `vec3f`",
        ),
        (
            "",
            "{ type = 'mesh', mesh = 'spere' }",
            "did you mean `sphere`",
        ),
    ] {
        Project::new(&one(code, renderer)).assert_refused("scene.toml:", words);
    }
}

#[test]
fn an_endless_loop_in_a_material_is_cut_off() {
    let picture = render(&one(
        "",
        "{ type = 'mesh', mesh = 'quad', size = 0.1, lit = false, material = { wgsl = 'loop { Surface.color.b = 1; }' } }",
    ));
    assert_close(light_at(&picture, 200, 200), [1.0, 0.0, 1.0], 0.01);
}

#[test]
fn the_standard_materials_do_what_they_say() {
    let red_runs = |picture: &image::RgbImage| {
        let is_red: Vec<bool> = (45..355)
            .map(|x| light_at(picture, x, 200).distance(glam::DVec3::X) < 0.4)
            .collect();
        is_red.chunk_by(|a, b| a == b).filter(|run| run[0]).count()
    };
    let striped = render(&strand(
        "type = 'ribbon', material = { module = 'stripes', count = 5, cover = 0.3, color = '#00f' }",
    ));
    assert_eq!(red_runs(&striped), 6);
    assert_near(red_area(&striped), 2.1, 0.1);
    assert!((6..=7).contains(&red_runs(&render(&strand(
        "type = 'tube', material = { module = 'braid', strands = 3, turns = 2 }"
    )))));
    let rim = render(&one(
        "",
        "{ type = 'sprite', blend = 'opaque', lit = false, material = { module = 'rim_light', color = '#0f0', intensity = 1, sharpness = 1 } }",
    ));
    // At 0.8 of a ball's radius its normal is 0.6 toward the camera.
    assert_close(light_at(&rim, 240, 200), [1.0, 0.4, 0.0], 0.03);
    let left = [0.0, 0.5, 1.0].map(|amount| {
        red_area(&render(&strand(&format!(
            "type = 'ribbon', material = {{ module = 'dissolve', amount = {amount}, frequency = 30 }}"
        ))))
    });
    assert!(
        (left[0] - 3.0).abs() < 0.05 && (1.2..2.2).contains(&left[1]) && left[2] == 0.0,
        "{left:?}"
    );
}
