//! Ribbons, tubes and colliders, in pictures where a metre at the origin is 100 pixels.

use image::RgbImage;

use crate::support::*;

fn render(scene: &str) -> RgbImage {
    let project = Project::new(&format!("{scene}\n[camera]\nposition = [0, 0, 100]\ntarget = [0, 0, 0]\nfov = 2.2915"));
    project.lines("render scene.toml --steps 1 --size 400x400 -o out.png");
    project.picture("out.png")
}

fn is_red(pixel: &image::Rgb<u8>) -> bool {
    pixel[0] > 50 && u32::from(pixel[0]) > 2 * u32::from(pixel[2])
}

/// The rows of a column that are red.
fn rows(picture: &RgbImage, x: u32) -> Vec<u32> {
    (0..400).filter(|y| is_red(&picture[(x, *y)])).collect()
}

#[test]
fn strands_taper_and_do_not_join_chains() {
    for kind in ["ribbon", "tube"] {
        let picture = render(&format!("[[emitter]]\nname = 'e'\nlinks = 4\ncapacity = 12\nemitter_spawn = [{{ module = 'spawn_burst', count = 2 }}]
            particle_spawn = [{{ wgsl = '''Particle.position = vec3f(3 * Particle.link_order - 1.5, 1 - 2 * f32(Particle.ribbon_id), 0);
                Particle.size = 0.4; Particle.color = vec4f(3, 0, 0, 1);''' }}]\nrenderer = [{{ type = '{kind}', taper = 0.6 }}]"));
        for (x, width) in [(60, 39.2), (200, 28.0), (340, 16.8)] {
            let rows = rows(&picture, x);
            assert_near(rows.len() as f64, 2.0 * width, 5.0);
            assert!(rows.iter().all(|y| y.abs_diff(100).min(y.abs_diff(300)) <= 21), "{kind} has a stray segment");
        }
        let is_lit = picture[(100, 90)][0] > picture[(100, 112)][0].saturating_add(30);
        assert_eq!(
            (is_lit, !rows(&picture, 40).is_empty()),
            (kind == "tube", kind == "tube"),
            "only a tube is lit and capped"
        );
    }
}

#[test]
fn a_strand_curves_through_its_joints() {
    let picture = render("[[emitter]]\nname = 'e'\nlinks = 3\ncapacity = 3\nemitter_spawn = [{ module = 'spawn_burst', count = 1 }]
        particle_spawn = [{ wgsl = 'let x = 2 * Particle.link_order - 1; Particle.position = vec3f(x, 1 - abs(x), 0); Particle.color = vec4f(1, 0, 0, 1);' }]
        renderer = [{ type = 'tube', width = 0.06, segments = 8 }]");
    let height = |x| 2.0 - mean(rows(&picture, x).into_iter().map(f64::from)) / 100.0;
    assert_near(height(200), 1.0, 0.02);
    // A Hermite curve that leaves at 45 degrees and arrives level is 0.625 high halfway, not 0.5.
    assert_near(height(150), 0.625, 0.02);
}

#[test]
fn every_collider_is_drawn_with_its_outline() {
    use std::f64::consts::PI;
    let wedge = format!(
        "shape = 'mesh'\nresolution = 8\nfile = '{}/tests/plunge/wedge.obj'\nscale = 2",
        env!("CARGO_MANIFEST_DIR")
    );
    for (collider, area) in [
        ("shape = 'sphere'\nradius = 1", PI),
        ("shape = 'box'\nsize = [1, 2, 1]\nrotation = [0, 0, 30]", 2.0),
        ("shape = 'capsule'", 1.0 + PI / 4.0),
        ("shape = 'cylinder'\nheight = 3", 3.0),
        ("shape = 'cylinder'\naxis = [0, 0, 1]", PI / 4.0),
        ("shape = 'torus'\naxis = [0, 0, 1]\nradius = 1\ntube_radius = 0.25", PI),
        ("shape = 'plane'\nnormal = [0, 0, 1]", 16.0),
        ("shape = 'wgsl'\nwgsl = 'length(p) - User.r'", PI * 1.5 * 1.5),
        (&wedge, 2.0),
        ("shape = 'sphere'\nvisible = false", 0.0),
    ] {
        let picture = render(&format!("[user]\nr = 1.5\n[[collider]]\ncolor = [4, 0, 0]\n{collider}"));
        let found = picture.enumerate_pixels().filter(|(_, _, pixel)| is_red(pixel)).count() as f64 / 1e4;
        assert!((found - area).abs() <= 0.04 * area, "{collider} covers {found} square metres");
    }
}
