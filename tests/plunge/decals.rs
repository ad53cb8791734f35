//! `decal` renderers.

use image::RgbImage;

use crate::renderers::*;
use crate::support::*;

/// `square.png` is red, but for a green top left quarter.
fn project(scene: &str) -> Project {
    let project = Project::new(scene);
    save_image(&project, "square.png", [64; 2], |x, y| {
        if x < 32 && y < 32 {
            [0, 255, 0, 255]
        } else {
            [255, 0, 0, 255]
        }
    });
    project
}

fn decal(code: &str, keys: &str) -> String {
    emitter(
        "e",
        1,
        code,
        &format!("{{ type = 'decal', texture = 'square.png', lit = false, {keys} }}"),
    )
}

fn on_ground(scene: &str) -> RgbImage {
    picture_of(&project(&over_ground(0.0, scene)), 1)
}

#[test]
fn a_decal_paints_its_picture_on_the_ground_near_it_and_on_nothing_else() {
    let picture = on_ground(&decal(
        "Particle.position = vec3f(0.5, 0.1, 0);",
        "size = 1, scale = [2, 1, 1]",
    ));
    assert_eq!(red_box(&picture), [150, 150, 350, 250]);
    assert!(picture[(170, 170)].0 == [0, 255, 0] && (red_area(&picture) - 1.5).abs() < 0.03);
    assert_eq!(
        on_ground(&decal("", "size = 1, rotation = 1.5708"))[(170, 230)].0,
        [0, 255, 0]
    );
    assert_eq!(
        red_box(&on_ground(&decal("", "size = 0.1"))),
        [195, 195, 205, 205]
    );
    assert_eq!(
        red_area(&on_ground(&decal("Particle.position.y = 0.6;", "size = 1"))),
        0.0
    );
    assert_eq!(
        red_area(&picture_of(&project(&framed(&decal("", "size = 1"))), 1)),
        0.0
    );
}

#[test]
fn a_decal_follows_a_sphere_and_fades_on_its_steep_sides() {
    let ball = "[[collider]]\nshape = 'sphere'\nradius = 1\ncenter = [0, 5, 0]\ncolor = '#000'\n";
    let picture =
        on_ground(&(decal("Particle.position.y = 5;", "size = 4, max_angle = 70") + ball));
    for degrees in [10.0_f64, 35.0, 50.0, 56.0, 62.0, 75.0] {
        let x = 200.0
            + 100.0 * degrees.to_radians().sin() * 100.0 / (95.0 - degrees.to_radians().cos());
        let past = ((degrees / 70.0 - 0.6) / 0.4).clamp(0.0, 1.0);
        assert_near(
            light_at(&picture, x as u32, 204).x,
            1.0 - past * past * (3.0 - 2.0 * past),
            0.13,
        );
    }
}

#[test]
fn a_decal_faces_its_normal_or_its_orientation_or_its_instance() {
    let wall =
        "[[collider]]\nshape = 'box'\nsize = [4, 4, 1]\ncenter = [0, 0, -0.5]\ncolor = '#000'\n";
    let instance = "[[effect]]\nname = 'hit'\nfrom = 'hit.toml'\ninstances = [{ rotation = [90, 0, 0], scale = 2 }]\n";
    for scene in [
        &decal("", "size = 1, normal = [0, 0, 1]"),
        &decal("Particle.orientation = vec4f(0, 0, 0, 1);", "size = 1"),
        instance,
    ] {
        let project = project(&framed(&(scene.to_owned() + wall)));
        project.write("hit.toml", &decal("", "size = 0.5"));
        let picture = picture_of(&project, 1);
        assert!(
            red_box(&picture) == [150, 150, 250, 250] && picture[(170, 170)].0 == [0, 255, 0],
            "{scene}"
        );
    }
    assert_eq!(
        red_area(&picture_of(
            &project(&framed(&(decal("", "size = 1") + wall))),
            1
        )),
        0.0
    );
}

#[test]
fn a_decal_fades_at_the_end_of_its_life_and_newer_ones_cover_it() {
    let project = project(&over_ground(
        0.0,
        &decal("Particle.lifetime = 1;", "size = 1, fade_out = 0.5"),
    ));
    for (steps, expected) in [(30, 1.0), (45, 0.5), (57, 0.1)] {
        assert_near(
            light_at(&picture_of(&project, steps), 220, 220).x,
            expected,
            0.01,
        );
    }
    // The older one is nearer to the camera, and in the later slot.
    let code = "Particle.age = f32(Particle.id); Particle.position.y = 0.1 * Particle.age; Particle.color = vec4f(Particle.age, 0, 1 - Particle.age, 1);";
    assert_eq!(
        on_ground(&emitter(
            "e",
            2,
            code,
            "{ type = 'decal', size = 2, lit = false }"
        ))[(200, 200)]
            .0,
        [0, 0, 255]
    );
}

#[test]
fn a_decal_is_lit_like_the_surface_under_it() {
    let light = emitter(
        "lamp",
        1,
        "Particle.position.y = 1.2;",
        "{ type = 'light' }",
    );
    let picture = picture_of(
        &project(&over_ground(
            0.1,
            &(decal("", "size = 1, roughness = 1").replace("lit = false,", "") + &light),
        )),
        1,
    );
    let bare = picture_of(&project(&over_ground(0.1, &light)), 1);
    assert_near(
        light_at(&picture, 248, 200).x,
        light_at(&bare, 248, 200).x,
        0.01,
    );
    assert!(light_at(&picture, 248, 200).x > 0.5 && light_at(&picture, 248, 200).z < 0.03);
}
