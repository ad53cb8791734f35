//! Mirrors, streaks, headings, flipbooks and framing. See `renderers` for the scale of the images.

use image::{Rgb, RgbImage};

use crate::renderers::{framed, light_at, red_box, render};
use crate::sprites::one;
use crate::support::*;

fn textured(scene: &str, texture: &RgbImage, steps: u32) -> RgbImage {
    let project = Project::new(&framed(scene));
    texture.save(project.path("t.png")).unwrap();
    project.lines(&format!(
        "render scene.toml --steps {steps} --size 400x400 -o a.png"
    ));
    project.picture("a.png")
}

#[test]
fn a_negative_scale_mirrors_a_sprites_texture() {
    let corner = RgbImage::from_fn(16, 16, |x, y| Rgb([255 * u8::from(x < 8 && y < 8), 0, 0]));
    for (scale, [x, y]) in [
        ("[1, 1, 1]", [175, 175]),
        ("[-1, 1, 1]", [225, 175]),
        ("[1, -1, 1]", [175, 225]),
    ] {
        let image = textured(
            &one(
                "",
                &format!("{{ type = 'sprite', texture = 't.png', scale = {scale} }}"),
            ),
            &corner,
            1,
        );
        assert!(
            image[(x, y)][0] > 240 && (2000..2600).contains(&pixels_of(&image, 0)),
            "{scale}"
        );
    }
}

#[test]
fn a_mirrored_sphere_is_lit_like_any_other() {
    for kind in ["type = 'mesh'", "type = 'sprite', blend = 'opaque'"] {
        let lit = |keys: &str| render(&one("", &format!("{{ {kind}, shadows = false, {keys} }}")));
        let plain = lit("scale = [1, 1, 1]");
        for keys in ["scale = [-1, 1, 1]", "scale = [1, -1, -1]", "size = -1"] {
            let mirrored = lit(keys);
            for (x, y) in [
                (165, 200),
                (235, 200),
                (200, 165),
                (200, 235),
                (153, 200),
                (200, 153),
            ] {
                assert_close(
                    light_at(&mirrored, x, y),
                    light_at(&plain, x, y).into(),
                    0.04,
                );
            }
        }
    }
}

#[test]
fn a_streak_toward_the_camera_points_away_from_the_middle() {
    let scene = one(
        "Particle.position.x = 1; Particle.size = 0.1; Particle.velocity = vec3f(0, 0, Engine.camera_position.z);",
        "{ type = 'sprite', stretch = 0.5, blend = 'opaque', lit = false }",
    );
    // It covers its distance to the camera in a second, so it crosses the screen at 1 m/s.
    let found = red_box(&render(&scene));
    found
        .iter()
        .zip([270, 195, 330, 205])
        .for_each(|(found, expected)| assert!(found.abs_diff(expected) <= 2, "{found}"));
}

#[test]
fn what_faces_its_velocity_keeps_its_heading_at_rest() {
    for renderer in [
        "type = 'sprite', blend = 'opaque', scale = [0.2, 1, 1]",
        "type = 'mesh', mesh = 'box', scale = [0.2, 0.2, 1]",
    ] {
        let scene = one(
            "",
            &format!("{{ {renderer}, facing = 'velocity', lit = false }}"),
        ) + "particle_update = [{ wgsl = 'Particle.velocity.x = f32(Engine.step < 2);' }]";
        let [left, top, right, bottom] = red_box(&textured(&scene, &RgbImage::new(1, 1), 5));
        assert!(right - left > 95 && bottom - top < 25, "{renderer}");
    }
}

#[test]
fn a_flipbook_shows_neither_an_empty_cell_nor_its_neighbour() {
    // Five red frames of 33 pixels, and a green cell that is not a frame.
    let sheet = RgbImage::from_fn(99, 66, |x, y| {
        if x >= 66 && y >= 33 {
            Rgb([0, 255, 0])
        } else {
            Rgb([255, 0, 0])
        }
    });
    for size in [2.0, 0.3, 0.07, 0.03] {
        let scene = one(
            "Particle.color = vec4f(1);",
            &format!("{{ type = 'sprite', texture = 't.png', frames = [3, 2], size = {size} }}"),
        ) + "particle_update = [{ module = 'flipbook', frames = 5, rate = 270 }]";
        let image = textured(&scene, &sheet, 1);
        assert!(
            image[(200, 200)][0] > 240 && image.pixels().all(|pixel| pixel[1] < 3),
            "{size}"
        );
    }
}

#[test]
fn a_local_grid_is_drawn_where_its_emitter_is() {
    for scale in [2, -2] {
        let image = render(&format!(
            "[[emitter]]\nname = 'e'\ncapacity = 1\nposition = [1, 0, 0]\nrotation = [0, 0, 90]\nscale = {scale}
            grid = [{{ name = 'g', resolution = [8, 2, 1], space = 'local' }}]
            stage = [{{ name = 's', over = 'g', modules = [{{ wgsl = 'var<cell> density: f32; Cell.density = 1.0;' }}] }}]
            renderer = [{{ type = 'volume', color = '#000', density = 100, glow = 'density', glow_color = '#f00' }}]"
        ));
        red_box(&image)
            .iter()
            .zip([280, 120, 320, 280])
            .for_each(|(found, expected)| assert!(found.abs_diff(expected) <= 4, "{found}"));
    }
}

#[test]
fn the_automatic_camera_frames_what_is_drawn() {
    for renderer in [
        "type = 'mesh', mesh = 'away.obj'",
        "type = 'mesh', scale = [30, 30, 30]",
        "type = 'sprite', blend = 'opaque', position = 'Particle.position + 50.0'",
        "type = 'sprite', blend = 'opaque', size = 40",
    ] {
        let project = Project::new(&one("", &format!("{{ {renderer}, lit = false }}")));
        project.write("away.obj", "v 20 20 0\nv 21 20 0\nv 20 21 0\nf 1 2 3");
        project.lines("render scene.toml --steps 1 --size 100x100 -o a.png");
        let red = pixels_of(&project.picture("a.png"), 0);
        assert!((800..6000).contains(&red), "{renderer}: {red}");
    }
}
