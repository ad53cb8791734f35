//! Sprites, points and meshes, and the properties that all renderers share. See `renderers` for the scale of the pictures.

use std::f64::consts::PI;

use image::{Rgba, RgbaImage};

use crate::renderers::*;
use crate::support::*;

/// One red particle of size 1 at the origin, unless `code` changes that.
pub fn one(code: &str, renderer: &str) -> String {
    burst(
        1,
        &format!(
            "particle_spawn = [{{ wgsl = '''Particle.size = 1; Particle.color = vec4f(1, 0, 0, 1); {code}''' }}]\nrenderer = [{renderer}]"
        ),
    )
}

#[test]
fn a_point_is_four_pixels_wherever_it_is_bound() {
    let picture = render(&one(
        "var<particle> tip: vec3f; Particle.tip = vec3f(1, 1, 0);",
        "{ type = 'points', position = 'tip' }",
    ));
    assert_eq!(red_box(&picture), [298, 98, 302, 102]);
}

#[test]
fn sprites_blend_add_or_hide() {
    let middle = |blend: &str| {
        let scene = burst(2, &format!("particle_spawn = [{{ wgsl = '''Particle.position.z = -f32(Particle.id); Particle.size = 1;
            Particle.color = vec4f(f32(Particle.id == 0), 0, f32(Particle.id), 0.5);''' }}]\nrenderer = [{{ type = 'sprite', blend = '{blend}', lit = false }}]"));
        light_at(&render(&scene), 200, 200)
    };
    assert_close(middle("alpha"), [0.5, 0.0, 0.25], 0.02);
    assert_close(middle("additive"), [0.5, 0.0, 0.5], 0.02);
    assert_close(middle("opaque"), [1.0, 0.0, 0.0], 0.02);
    assert_near(
        red_area(&render(&one(
            "",
            "{ type = 'sprite', blend = 'opaque', lit = false }",
        ))),
        PI / 4.0,
        0.03,
    );
}

#[test]
fn overlapping_sprites_keep_their_order_as_the_camera_circles() {
    // Thousands of balls inside each other's outline, in shuffled slots, with a colour that tells where each is.
    let scene = burst(5000, "particle_spawn = [{ wgsl = '''let turn = 6.2831853 * f32(Particle.id * 1237 % 5000) / 5000;
        Particle.position = 0.2 * vec3f(sin(turn), 0, cos(turn)); Particle.size = 3;
        Particle.color = vec4f(0.5 + 0.5 * sin(turn), 0, 0.5 + 0.5 * cos(turn), 1);''' }]\nrenderer = [{ type = 'sprite' }]");
    let project = Project::new(&framed(&scene));
    project.lines("render scene.toml --steps 7 --turn 360 --size 8x8 -o f#.png");
    for frame in 1..=7 {
        let (sine, cosine) = (2.0 * PI * f64::from(frame) / 7.0).sin_cos();
        let found = light_at(&project.picture(&format!("f{frame}.png")), 4, 4);
        assert_close(found, [0.5 + 0.5 * sine, 0.0, 0.5 + 0.5 * cosine], 0.02);
    }
}

#[test]
fn the_whole_order_is_right_and_not_only_its_end() {
    // A sprite in each of 400 columns covers the two beside it too. The nearest of three must win.
    let depth = |id: u32| id * 7919 % 4001;
    let picture = render(&burst(4000, "particle_spawn = [{ wgsl = '''let id = Particle.id;
        Particle.position = vec3f(0.01 * f32(id % 400) - 1.995, 0.4 * f32(id / 400) - 1.8, -1e-5 * 3 * f32(id * 7919 % 4001));
        Particle.color = vec4f(vec3f(vec3u(id % 400 % 3) == vec3u(0, 1, 2)), 1);''' }]
        renderer = [{ type = 'sprite', size = 0.03, material = { wgsl = 'Surface.color.a = 1;' } }]"));
    for id in (0..4000).filter(|id| (1..399).contains(&(id % 400))) {
        let nearest = (id - 1..=id + 1).min_by_key(|id| depth(*id)).unwrap();
        assert!(
            picture[(id % 400, 380 - 40 * (id / 400))][(nearest % 400 % 3) as usize] > 250,
            "at {id}"
        );
    }
}

#[test]
fn sprites_face_the_camera_their_velocity_or_their_orientation() {
    let outline = |code: &str, keys: &str| {
        let [left, top, right, bottom] = red_box(&render(&one(
            code,
            &format!("{{ type = 'sprite', blend = 'opaque', lit = false, {keys} }}"),
        )));
        glam::DVec3::new(f64::from(right - left), f64::from(bottom - top), 0.0)
    };
    assert_close(outline("", "scale = [2, 1, 1]"), [200.0, 100.0, 0.0], 4.0);
    assert_close(
        outline("Particle.rotation = radians(90.0);", "scale = [2, 1, 1]"),
        [100.0, 200.0, 0.0],
        4.0,
    );
    assert_close(
        outline("Particle.velocity = vec3f(4, 0, 9);", "stretch = 0.5"),
        [300.0, 100.0, 0.0],
        5.0,
    );
    assert_close(
        outline(
            "Particle.velocity.x = 4;",
            "facing = 'velocity', scale = [0.5, 1, 1]",
        ),
        [100.0, 50.0, 0.0],
        4.0,
    );
    // Turned by 60 degrees about y.
    assert_close(
        outline(
            "Particle.orientation = vec4f(0, 0.5, 0, 0.866);",
            "facing = 'orientation'",
        ),
        [50.0, 100.0, 0.0],
        4.0,
    );
}

#[test]
fn a_flipbook_shows_its_frames_upright_and_blends_between_them() {
    let project = Project::new("");
    // Four frames. The upper half of each has its colour, and the lower half is clear.
    let colors = [[255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 0]];
    let texel = |x: u32, y: u32| {
        let [red, green, blue] = colors[(y / 16 * 2 + x / 16) as usize];
        Rgba([red, green, blue, if y % 16 < 8 { 255 } else { 0 }])
    };
    RgbaImage::from_fn(32, 32, texel)
        .save(project.path("book.png"))
        .unwrap();
    for (frame, expected) in [
        (0.0, [1.0, 0.0, 0.0]),
        (2.0, [0.0, 0.0, 1.0]),
        (1.25, [0.0, 0.75, 0.25]),
    ] {
        let code = format!(
            "var<particle> frame: f32; Particle.frame = {frame}; Particle.color = vec4f(1);"
        );
        project.write(
            "scene.toml",
            &framed(&one(
                &code,
                "{ type = 'sprite', texture = 'book.png', frames = [2, 2] }",
            )),
        );
        let picture = picture_of(&project, 1);
        assert_close(light_at(&picture, 153, 160), expected, 0.02);
        assert_close(light_at(&picture, 200, 230), [0.0; 3], 0.0);
    }
    project.write("book.png", "no picture");
    project.assert_refused("scene.toml:", "not a PNG or JPEG");
}

#[test]
fn a_soft_sprite_fades_toward_what_is_behind_it() {
    let wall = "[[collider]]\nshape = 'box'\ncenter = [0, 0, -0.75]\nsize = [4, 4, 1]\ncolor = '#000'\nroughness = 1";
    let red = |keys: &str| {
        light_at(
            &render(&(one("", &format!("{{ type = 'sprite'{keys} }}")) + wall)),
            200,
            200,
        )
        .x
    };
    assert_near(red(""), 1.0, 0.02);
    assert_near(red(", soft = 0.5"), 0.5, 0.03);
}

#[test]
fn every_mesh_has_its_outline() {
    let area = |code: &str, keys: &str| {
        red_area(&render(&one(
            code,
            &format!("{{ type = 'mesh', lit = false, {keys} }}"),
        )))
    };
    let wedge = format!(
        "mesh = '{}/tests/plunge/wedge.obj', size = 2",
        env!("CARGO_MANIFEST_DIR")
    );
    for (code, keys, expected) in [
        ("", "mesh = 'sphere', size = 2", PI),
        ("", "mesh = 'box', scale = [3, 0.5, 1]", 1.5),
        ("", "mesh = 'torus', size = 2", 0.75 * PI),
        ("", "mesh = 'quad'", 1.0),
        ("", "mesh = 'cone'", PI / 4.0),
        (
            "Particle.velocity.x = 1;",
            "mesh = 'cone', facing = 'velocity'",
            0.5,
        ),
        (
            "Particle.orientation = vec4f(0.7071, 0, 0, 0.7071);",
            "mesh = 'cylinder'",
            1.0,
        ),
        ("", &wedge, 2.0),
    ] {
        let found = area(code, keys);
        assert!(
            (found / expected - 1.0).abs() < 0.04,
            "{keys} covers {found} square metres"
        );
    }
}

#[test]
fn the_links_of_a_chain_interlock() {
    let picture = render(
        "[[emitter]]\nname = 'e'\nlinks = 3\ncapacity = 3\nemitter_spawn = [{ module = 'spawn_burst', count = 1 }]
        particle_spawn = [{ module = 'chain_line', start = [-1, 0, 0], end = [1, 0, 0] }]
        renderer = [{ type = 'mesh', mesh = 'link', facing = 'chain', lit = false, color = '#f00' }]",
    );
    // One shows its two sides and the hole between them, and the next only its edge. Each reaches a wire past its joints.
    let mut heights = [150, 250]
        .map(|x| rows(&picture, x))
        .map(|rows| (rows[rows.len() - 1] - rows[0], rows.contains(&200)));
    heights.sort_unstable();
    assert!(
        matches!(heights, [(22..=27, true), (80..=85, false)]),
        "{heights:?}"
    );
    let [left, _, right, _] = red_box(&picture);
    assert!(
        left.abs_diff(75) <= 2 && right.abs_diff(325) <= 2,
        "{left} to {right}"
    );
}

#[test]
fn renderers_of_one_emitter_are_bound_apart_and_follow_a_set_value() {
    let renderers = "{ type = 'mesh', mesh = 'quad', lit = false, size = 'heat', visible = 'User.shown > 0' },
        { type = 'mesh', mesh = 'quad', lit = false, size = 0.5, position = 'Particle.force', color = { at = 'User.shown', curve = [[0, '#f00'], [1, '#00f']] } }";
    let scene = one("var<particle> heat: f32; Particle.heat = 2;", renderers)
        + "particle_update = [{ wgsl = 'Particle.force.x = 1.5;' }]\n[user]\nshown = 1";
    let project = Project::new(&framed(&scene));
    let mut live = project.live();
    live.step(1);
    let shoot = |live: &mut Live| {
        live.ask(serde_json::json!({"cmd": "screenshot", "file": "a.png", "size": [400, 400]}));
        red_box(&project.picture("a.png"))
    };
    assert_eq!(shoot(&mut live), [100, 100, 300, 300]);
    live.ask(serde_json::json!({"cmd": "set", "name": "User.shown", "value": 0}));
    live.ask(serde_json::json!({"cmd": "set", "name": "e/mesh_2/size", "value": 0.2}));
    assert_eq!(shoot(&mut live), [340, 190, 360, 210]);
}
