//! `render --alpha` and `--holdout`.

use crate::baking::Texels;
use crate::renderers::*;
use crate::support::*;

fn with_alpha(project: &Project, flags: &str) -> Texels {
    project.lines(&format!(
        "render scene.toml --steps 1 --size 400x400 --alpha {flags} -o a.png"
    ));
    Texels::read(project, "a.png")
}

#[test]
fn a_picture_laid_over_a_background_matches_the_scene_drawn_over_it() {
    assert_composites(
        "{ type = 'mesh', size = 0.2 }, { type = 'sprite', name = 'cut', blend = 'opaque', size = 0.4, lit = false, color = '#024' }",
    );
    assert_composites("{ type = 'distortion', size = 1 }");
}

fn assert_composites(renderer: &str) {
    let scattered = "Particle.position = vec3f(random(), random(), random()) * 2.4 - 1.2;";
    let renderers =
        &format!("{{ type = 'sprite', size = 1, color = [0.9, 0.5, 0.1, 0.4] }}, {renderer}");
    let scene = framed(&emitter("e", 30, scattered, renderers));
    let project = Project::new(&scene.replace("'#000'", "[0.2, 0.8, 0.6]"));
    let (layer, whole) = (with_alpha(&project, ""), picture_of(&project, 1));
    let colors = project.picture("a.png");
    let mut worst = 0.0_f64;
    for (x, y, _) in whole.enumerate_pixels() {
        let laid = glam::dvec3(0.2, 0.8, 0.6).lerp(light_at(&colors, x, y), layer.at(x, y).w);
        worst = worst.max((laid - light_at(&whole, x, y)).abs().max_element());
    }
    assert!(worst < 0.03, "{worst}");
}

#[test]
fn empty_pixels_have_no_alpha_with_the_default_tone_map_and_bloom() {
    let scene = framed(&emitter("e", 1, "", "{ type = 'sprite', size = 0.5 }"))
        .replace("tone_map = 'none', bloom = 0", "");
    let layer = with_alpha(&Project::new(&scene), "");
    assert!(layer.at(200, 200).w == 1.0);
    assert!(
        layer
            .0
            .enumerate_pixels()
            .all(|(x, y, texel)| x.abs_diff(200).max(y.abs_diff(200)) < 100 || texel[3] == 0.0)
    );
}

#[test]
fn a_holdout_hides_what_is_behind_it_and_is_not_drawn() {
    let wall = emitter(
        "e",
        1,
        "",
        "{ type = 'mesh', mesh = 'quad', size = 3, lit = false }",
    );
    let scene =
        framed(&(wall + "[[collider]]\nshape = 'sphere'\ncenter = [1, 1, 2]\nradius = 0.8"));
    let project = Project::new(&scene.replace("grid = false", "color = '#888', height = -1"));
    let alphas = |flags: &str| {
        let layer = with_alpha(&project, flags);
        // The wall, its buried part, the sphere in front of it, and the sphere beside it.
        [[150, 150], [200, 330], [300, 100], [365, 100]].map(|[x, y]| layer.at(x, y).w)
    };
    assert_eq!(alphas(""), [1.0; 4]);
    assert_eq!(alphas("--holdout"), [1.0, 0.0, 0.0, 0.0]);
}
