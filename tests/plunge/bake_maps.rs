//! The maps of a bake besides its colour.

use glam::{DVec2, DVec3};

use crate::baking::*;
use crate::renderers::*;
use crate::support::*;

/// A ball of smoke that drifts to the right at 6 m/s.
const CLOUD: &str = "[[emitter]]\nname = 'e'\ncapacity = 1\ngrid = [{ name = 'air', resolution = [32, 32, 32], cell_size = 0.1 }]
    stage = [{ name = 'fill', over = 'air', modules = [{ wgsl = '''var<cell> density: f32; var<cell> velocity: vec3f;
        Cell.density = saturate(3 * (1.2 - length(Cell.position))); Cell.velocity = vec3f(6, 0, 0);''' }] }]
    renderer = [{ type = 'volume', density = 4 }]";
const ROPE: &str = "[[emitter]]\nname = 'e'\ncapacity = 5\nlinks = 5\nemitter_spawn = [{ module = 'spawn_burst', count = 1 }]
    particle_update = [{ wgsl = 'let x = f32(Particle.link_index) - 2; Particle.position = vec3f(0.9 * x, x * Particle.age, 0);' }]
    renderer = [{ type = 'tube', width = 1 }]";

/// In pixels, at a pixel.
fn motion(scene: &str, flags: &str, [x, y]: [u32; 2]) -> DVec3 {
    let project = Project::new(scene);
    bake(
        &project,
        &format!("{ONE_FRAME} {flags} --maps color,motion -o a.png"),
    );
    let (file, texel) = (
        description(&project, "a.json"),
        Texels::read(&project, "a_motion.png").at(x, y),
    );
    assert_eq!(file["maps"]["motion"], "a_motion.png");
    (64.0 * (2.0 * DVec2::new(texel.x, texel.y) - 1.0) * file["motion_scale"].as_f64().unwrap())
        .extend(0.0)
}

#[test]
fn the_motion_map_has_the_move_to_the_next_frame_with_y_down() {
    for renderer in [
        "{ type = 'sprite', size = 2 }",
        "{ type = 'sprite', size = 2, blend = 'additive' }",
        "{ type = 'mesh', size = 2 }",
    ] {
        let scene = moving("Particle.position += vec3f(0.1, 0.05, 0);", renderer);
        assert_close(
            motion(&scene, "--every 3", [36, 30]),
            [4.8, -2.4, 0.0],
            0.05,
        );
    }
    // The centre of this pixel is 8.5 pixels right of the sprite's centre, and 0.5 below.
    let growing = moving(
        "Particle.size = 2 * pow(1.25, 60 * Particle.age);",
        "{ type = 'sprite' }",
    );
    assert_close(
        motion(&growing, "", [40, 32]),
        [0.25 * 8.5, 0.25 * 0.5, 0.0],
        0.06,
    );
    assert_close(
        motion(&framed(CLOUD), "--every 2", [32, 32]),
        [3.2, 0.0, 0.0],
        0.05,
    );
    assert_close(
        motion(&framed(ROPE), "--every 6", [46, 30]),
        [0.0, -1.6, 0.0],
        0.06,
    );
}

#[test]
fn the_normal_map_has_red_to_the_right_and_green_up() {
    let round = [
        moving("", "{ type = 'sprite', size = 2 }"),
        moving("", "{ type = 'mesh', size = 2 }"),
        framed(CLOUD),
    ];
    for (scene, tolerance) in round.iter().zip([0.02, 0.04, 0.15]) {
        let project = Project::new(scene);
        bake(&project, &format!("{ONE_FRAME} --maps normal -o a.png"));
        let (right, up) = (8.5 / 16.0, 4.5 / 16.0);
        let normal = 2.0 * Texels::read(&project, "a_normal.png").at(40, 27).truncate() - 1.0;
        assert_close(
            normal,
            [right, up, f64::sqrt(1.0 - right * right - up * up)],
            tolerance,
        );
    }
}

#[test]
fn six_way_maps_are_lit_from_the_right_top_and_back_and_from_the_left_bottom_and_front() {
    let lit = |scene: &str| {
        let project = Project::new(scene);
        bake(&project, &format!("{ONE_FRAME} --maps six-way -o a.png"));
        ["a_six_way_a.png", "a_six_way_b.png"].map(|name| Texels::read(&project, name).at(40, 27))
    };
    let [first, second] = lit(&moving("", "{ type = 'mesh', size = 2, color = '#f00' }"));
    assert_close(first.truncate(), [8.5 / 16.0, 4.5 / 16.0, 0.0], 0.05);
    assert_close(second.truncate(), [0.0, 0.0, 0.8], 0.05);
    let [first, second] = lit(&framed(CLOUD));
    assert!(
        first.x > 2.0 * second.x
            && first.y > 1.3 * second.y
            && second.z > 2.0 * first.z
            && first.w > 0.95,
        "{first} {second}"
    );
}

#[test]
fn an_emission_map_takes_its_light_out_of_the_colour_and_albedo_has_no_light() {
    let project = Project::new(&moving(
        "",
        "{ type = 'mesh', size = 2, color = [0.5, 0.25, 0, 1], emission = [0, 1, 3, 1] }",
    ));
    bake(&project, &format!("{ONE_FRAME} -o whole.exr"));
    bake(
        &project,
        &format!("{ONE_FRAME} --maps color,emission,albedo -o a.exr"),
    );
    let [whole, color, emission, albedo] = ["whole", "a", "a_emission", "a_albedo"].map(|name| {
        Texels::read(&project, &format!("{name}.exr"))
            .at(36, 28)
            .truncate()
    });
    assert_close(emission, [0.0, 1.0, 3.0], 0.005);
    assert_close(albedo, [0.5, 0.25, 0.0], 0.005);
    assert_close(color + emission, whole.into(), 0.005);
}
