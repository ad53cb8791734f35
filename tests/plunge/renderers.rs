//! Strands, volumes and colliders, in pictures where a metre at the origin is 100 pixels.

use image::RgbImage;

use crate::support::*;

const PLAIN: &str = "tone_map = 'none', bloom = 0";

/// The scene against black, with its colours as they are.
pub fn framed(scene: &str) -> String {
    format!(
        "camera = {{ position = [0, 0, 100], target = [0, 0, 0], fov = 2.2915 }}\nimage = {{ {PLAIN} }}
        sky = {{ top = '#000', horizon = '#000' }}\nground = {{ grid = false }}\n{scene}"
    )
}

pub fn picture_of(project: &Project, steps: u32) -> RgbImage {
    project.lines(&format!(
        "render scene.toml --steps {steps} --size 400x400 -o out.png"
    ));
    project.picture("out.png")
}

/// An emitter whose particles are all born in the first step.
pub fn emitter(name: &str, count: u32, code: &str, renderer: &str) -> String {
    burst(
        count,
        &format!("particle_spawn = [{{ wgsl = '''{code}''' }}]\nrenderer = [{renderer}]"),
    )
    .replace("name = 'e'", &format!("name = '{name}'"))
}

/// The scene from straight above, over a white ground, with x to the right and z down. Only the sky lights it.
pub fn over_ground(sky: f64, scene: &str) -> String {
    format!(
        "camera = {{ position = [0, 100, 0.001], target = [0, 0, 0], fov = 2.2915 }}\nimage = {{ {PLAIN} }}\nsun = {{ intensity = 0 }}
        sky = {{ ambient = [{sky}, {sky}, {sky}], bounce = '#000' }}\nground = {{ color = '#fff', roughness = 1, reach = 10000 }}\n{scene}"
    )
}

pub fn save_image(
    project: &Project,
    name: &str,
    [width, height]: [u32; 2],
    pixel: impl Fn(u32, u32) -> [u8; 4],
) {
    image::RgbaImage::from_fn(width, height, |x, y| pixel(x, y).into())
        .save(project.path(name))
        .unwrap();
}

/// In steps of 8 bits.
pub fn largest_difference(first: &RgbImage, second: &RgbImage) -> u8 {
    first
        .iter()
        .zip(second.iter())
        .map(|(first, second)| first.abs_diff(*second))
        .max()
        .unwrap()
}

pub fn render_with(scene: &str, image: &str) -> RgbImage {
    picture_of(&Project::new(&framed(scene).replace(PLAIN, image)), 1)
}

pub fn render(scene: &str) -> RgbImage {
    render_with(scene, PLAIN)
}

/// A pixel as linear light.
pub fn light_at(picture: &RgbImage, x: u32, y: u32) -> glam::DVec3 {
    let linear = |share: f64| {
        if share <= 0.04045 {
            share / 12.92
        } else {
            ((share + 0.055) / 1.055).powf(2.4)
        }
    };
    picture[(x, y)]
        .0
        .map(|byte| linear(f64::from(byte) / 255.0))
        .into()
}

/// In square metres.
pub fn red_area(picture: &RgbImage) -> f64 {
    picture.pixels().filter(|pixel| is_red(pixel)).count() as f64 / 1e4
}

/// The left, top, right and bottom edges of what is red.
pub fn red_box(picture: &RgbImage) -> [u32; 4] {
    let red = picture
        .enumerate_pixels()
        .filter(|(_, _, pixel)| is_red(pixel));
    red.fold(
        [u32::MAX, u32::MAX, 0, 0],
        |[left, top, right, bottom], (x, y, _)| {
            [left.min(x), top.min(y), right.max(x + 1), bottom.max(y + 1)]
        },
    )
}

fn is_red(pixel: &image::Rgb<u8>) -> bool {
    pixel[0] > 50 && u32::from(pixel[0]) > 2 * u32::from(pixel[2])
}

/// The rows of a column that are red.
pub fn rows(picture: &RgbImage, x: u32) -> Vec<u32> {
    (0..400).filter(|y| is_red(&picture[(x, *y)])).collect()
}

#[test]
fn strands_taper_and_do_not_join_chains() {
    for kind in ["ribbon", "tube"] {
        let picture = render(&format!("[[emitter]]\nname = 'e'\nlinks = 4\ncapacity = 12\nemitter_spawn = [{{ module = 'spawn_burst', count = 2 }}]
            particle_spawn = [{{ wgsl = '''Particle.position = vec3f(3 * Particle.link_order - 1.5, 1 - 2 * f32(Particle.ribbon_id), 0);
                Particle.size = 0.4; Particle.color = vec4f(1, 0, 0, 1);''' }}]\nrenderer = [{{ type = '{kind}', taper = 0.6 }}]"));
        for (x, width) in [(60, 39.2), (200, 28.0), (340, 16.8)] {
            let rows = rows(&picture, x);
            assert_near(rows.len() as f64, 2.0 * width, 5.0);
            assert!(
                rows.iter()
                    .all(|y| y.abs_diff(100).min(y.abs_diff(300)) <= 21),
                "{kind} has a stray segment"
            );
        }
        let is_lit = picture[(100, 90)][0] > picture[(100, 112)][0].saturating_add(30);
        assert_eq!(
            (is_lit, !rows(&picture, 40).is_empty()),
            (true, kind == "tube"),
            "both are lit, and only a tube is capped"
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
        (
            "shape = 'box'\nsize = [1, 2, 1]\nrotation = [0, 0, 30]",
            2.0,
        ),
        ("shape = 'capsule'", 1.0 + PI / 4.0),
        ("shape = 'cylinder'\nheight = 3", 3.0),
        ("shape = 'cylinder'\naxis = [0, 0, 1]", PI / 4.0),
        (
            "shape = 'torus'\naxis = [0, 0, 1]\nradius = 1\ntube_radius = 0.25",
            PI,
        ),
        ("shape = 'plane'\nnormal = [0, 0, 1]", 16.0),
        (
            "shape = 'wgsl'\nwgsl = 'length(p) - User.r'",
            PI * 1.5 * 1.5,
        ),
        (&wedge, 2.0),
        ("shape = 'sphere'\nvisible = false", 0.0),
    ] {
        let picture = render(&format!(
            "[user]\nr = 1.5\n[[collider]]\ncolor = [4, 0, 0]\n{collider}"
        ));
        let found = red_area(&picture);
        assert!(
            (found - area).abs() <= 0.04 * area,
            "{collider} covers {found} square metres"
        );
    }
}

#[test]
fn a_trail_lies_along_its_particles_past_and_outlives_a_neighbour_and_a_save() {
    for keys in ["blend = 'opaque'", "shape = 'tube'"] {
        // The second particle draws a parabola, and moves into the slot of the first when that dies.
        let project = Project::new(&framed(&burst(2, &format!("particle_spawn = [{{ wgsl = 'Particle.lifetime = 0.7 + f32(Particle.id);' }}]
            particle_update = [{{ wgsl = 'let t = 3 * Particle.age - 1.5; Particle.position = vec3f(t, t * t * f32(Particle.id) - 1, 0);' }}]
            renderer = [{{ type = 'trail', {keys}, duration = 0.75, points = 12, segments = 3, width = 0.06, taper = 0, color = '#f00', lit = false }}]"))));
        let mut live = project.live();
        live.step(50);
        project.edit("scene.toml", "capacity = 2", "capacity = 5");
        live.reloaded();
        assert_eq!(
            live.step(8)["emitters"]["e"]["particles"]
                .as_object()
                .unwrap()
                .len(),
            4,
            "its ring is hidden"
        );
        live.ask(serde_json::json!({"cmd": "screenshot", "file": "a.png", "size": [400, 400]}));
        let picture = project.picture("a.png");
        let [left, _, right, _] = red_box(&picture);
        assert!(
            left.abs_diff(115) <= 4 && right.abs_diff(340) <= 4,
            "{keys}: from {left} to {right}"
        );
        for x in [130, 200, 260, 320] {
            let height = 2.0 - mean(rows(&picture, x).into_iter().map(f64::from)) / 100.0;
            assert_near(height, (f64::from(x) / 100.0 - 2.0).powi(2) - 1.0, 0.03);
        }
    }
}

#[test]
fn a_volume_is_lit_from_the_suns_side_and_hides_by_its_depth() {
    let scene = "[sun]\ndirection = [1, 0, 0]\n[[emitter]]\nname = 'e'\ncapacity = 1\ngrid = [{ name = 'g', resolution = [20, 20, 20] }]
        stage = [{ name = 's', over = 'g', modules = [{ wgsl = 'var<cell> density: f32; Cell.density = 1;' }] }]
        renderer = [{ type = 'volume', density = 0.5, color = '#fff' }]";
    let project = Project::new(&framed(scene));
    project.lines("render scene.toml --steps 1 --size 400x400 --alpha -o a.png");
    let picture = image::open(project.path("a.png")).unwrap().into_rgba8();
    assert_near(
        f64::from(picture[(120, 200)][3]) / 255.0,
        1.0 - (-1.0_f64).exp(),
        0.02,
    );
    assert!(picture[(280, 200)][0] > picture[(120, 200)][0] + 40 && picture[(90, 200)][3] == 0);
}
