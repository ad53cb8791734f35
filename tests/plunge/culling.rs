//! What is out of view is not drawn, what reaches into it is, and overdraw counts the rest.

use crate::renderers::{framed, light_at, picture_of, red_box};
use crate::support::*;

fn with_square(scene: &str) -> Project {
    let project = Project::new(&framed(scene));
    image::RgbImage::from_pixel(1, 1, [255; 3].into())
        .save(project.path("square.png"))
        .unwrap();
    project
}

/// The view is 4 m across. Each of these has its middle outside it, and ends at x = 1.5.
#[test]
fn what_reaches_into_the_view_is_drawn() {
    let strand = "links = 2\nparticle_spawn = [{ wgsl = 'Particle.position = vec3f(3, f32(Particle.link_index) - 0.5, 0);' }]";
    let point = "particle_spawn = [{ wgsl = 'Particle.position.x = 3; Particle.velocity.x = 1;' }]";
    for (emitter, renderer) in [
        (point, "type = 'sprite', size = 3"),
        (point, "type = 'sprite', size = 1, scale = [3, 1, 1]"),
        (
            point,
            "type = 'sprite', size = 0.5, facing = 'velocity', stretch = 2.5",
        ),
        (point, "type = 'mesh', mesh = 'quad', size = 3"),
        (strand, "type = 'ribbon', width = 3"),
        (strand, "type = 'tube', width = 3, sides = 32"),
    ] {
        let picture = picture_of(
            &with_square(&burst(
                2,
                &format!(
                    "{emitter}\nrenderer = [{{ {renderer}, color = '#f00', lit = false, texture = 'square.png' }}]"
                ),
            )),
            1,
        );
        let [left, _, right, _] = red_box(&picture);
        assert!(
            left.abs_diff(350) <= 2 && right == 400,
            "{renderer}: {left} to {right}"
        );
    }
}

/// All joints together take more iterations than one property may. The strand ends at x = 1.5.
#[test]
fn a_loop_in_a_property_has_its_budget_at_each_joint() {
    let project = Project::new(&framed(&burst(
        1,
        "renderer = [{ type = 'ribbon', width = 0.2, color = '#f00', lit = false, position = 'path::walk(31.5 * Particle.link_order)' }]",
    ).replace("capacity = 1", "links = 256\ncapacity = 256")))
    .module("path", "fn walk(by: f32) -> vec3f { var at = vec3f(-30, 0, 0); for (var i = 0; i < 40; i++) { at.x += by / 40; } return at; }");
    let [left, _, right, _] = red_box(&picture_of(&project, 1));
    assert!(left == 0 && right.abs_diff(350) <= 2, "{left} to {right}");
}

#[test]
fn a_ribbon_without_links_is_drawn_across_the_view_though_its_joints_are_outside() {
    let project = Project::new(&framed(&burst(
        2,
        "particle_spawn = [{ wgsl = 'Particle.position.x = 10 * f32(Particle.id) - 5;' }]
        renderer = [{ type = 'ribbon', width = 0.2, color = '#f00', lit = false }]",
    )));
    let [left, _, right, _] = red_box(&picture_of(&project, 1));
    assert_eq!([left, right], [0, 400]);
}

#[test]
fn what_is_out_of_view_still_casts_its_shadow_into_it() {
    let brightness = |x: u32| {
        let project = Project::new(&format!(
            "camera = {{ position = [0, 3, 3], target = [0, 0, 0], fov = 20 }}\nsun = {{ direction = [0, 1, 0] }}\nground = {{ color = '#fff', grid = false }}\n{}",
            burst(
                1,
                &format!(
                    "position = [{x}, 2, 0]\nrenderer = [{{ type = 'mesh', mesh = 'box', size = 0.5 }}]"
                )
            )
        ));
        light_at(&picture_of(&project, 1), 200, 200).y
    };
    assert!(
        brightness(0) < 0.7 * brightness(50),
        "{} {}",
        brightness(0),
        brightness(50)
    );
}

/// Three squares of 1 m² lie on each other, and a fourth is beside them.
fn squares() -> Project {
    with_square(&burst(4, "particle_spawn = [{ wgsl = 'Particle.position.x = f32(Particle.id / 3) * 1.25;' }]
renderer = [{ type = 'sprite', size = 1, texture = 'square.png' }, { type = 'sprite', name = 'away', position = [90, 0, 0] }]"))
}

#[test]
fn the_overdraw_view_colours_a_pixel_by_its_fragments() {
    let project = squares();
    project.lines(
        "render scene.toml --steps 1 --size 400x400 --show overdraw --color-map grey -o out.png",
    );
    let picture = project.picture("out.png");
    // The grey map's stops for 1, 2 and 4 fragments are 0.03, 0.09 and 0.2.
    for (x, expected) in [
        (50, 0.0),
        (325, 0.03),
        (200, 0.09 + (3_f64.log2() - 1.0) * 0.11),
    ] {
        assert_near(light_at(&picture, x, 200).x, expected, 0.004);
    }
}

#[test]
fn a_profile_gives_each_renderers_time_and_overdraw() {
    let report = squares()
        .lines("profile scene.toml --steps 3 --draw --json")
        .remove(0);
    let [near, away] = [0, 1].map(|index| &report["renderers"][index]);
    // The picture is 4 m high, and 16/9 times as wide.
    assert_near(
        near["overdraw"].as_f64().unwrap(),
        4.0 / (16.0 * 16.0 / 9.0),
        0.003,
    );
    assert!(
        near["gpu_ms"].as_f64().unwrap() > 0.0
            && away["name"] == "e/away"
            && away["overdraw"] == 0.0,
        "{report}"
    );
}
