//! Overlays, from the scene file and from `render`.

use image::RgbImage;

use crate::support::*;

/// A metre is 100 pixels, and the origin is in the middle, at (400, 200).
const CAMERA: &str = "[camera]\nposition = [0, 0, 10]\ntarget = [0, 0, 0]\nfov = 22.62\n";

fn render(scene: &str, flags: &[&str]) -> (RgbImage, String) {
    let project = Project::new(&format!("{CAMERA}{scene}"));
    let output = project
        .command("render scene.toml --steps 10 --size 800x400 -o a.png")
        .args(flags)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", stderr(&output));
    (project.picture("a.png"), stderr(&output))
}

/// Three green discs at x = 0, 1 and 2.
fn row(rest: &str) -> String {
    burst(3, &format!("particle_spawn = [{{ wgsl = 'Particle.position.x = f32(Particle.id); Particle.color = vec4f(0, 1, 0, 1); Particle.size = 0.3;' }}]
renderer = [{{ type = 'sprite' }}]\n{rest}"))
}

/// How many pixels of a box differ from the plain picture's.
fn added(scene: &str, flags: &[&str], [x, y, width, height]: [u32; 4]) -> usize {
    let [plain, marked] = [&[], flags].map(|flags| {
        image::imageops::crop_imm(&render(scene, flags).0, x, y, width, height).to_image()
    });
    plain
        .pixels()
        .zip(marked.pixels())
        .filter(|(a, b)| a != b)
        .count()
}

fn is_dark(picture: &RgbImage, x: u32, y: u32) -> bool {
    picture[(x, y)].0.iter().all(|channel| *channel < 90)
}

#[test]
fn a_struct_member_of_a_transient_is_coloured_filtered_and_counted() {
    let scene = row(
        "particle_update = [{ wgsl = 'struct S { a: f32, heat: f32 } @transient var<particle> s: S; Particle.s.heat = 5 * Particle.position.x;' }]",
    );
    let (picture, words) = render(
        &format!(
            "[overlay]\ncolor = 's.heat'\ncolor_map = 'grey'\nfilter = 'Particle.s.heat > 1.0'\n{scene}"
        ),
        &[],
    );
    assert!(
        words.contains("from 5 to 10") && is_dark(&picture, 400, 195),
        "{words}"
    );
    // 0.03 is 48.4 in sRGB.
    assert!(matches!(
        [picture[(500, 200)].0, picture[(600, 200)].0],
        [[48 | 49, 48 | 49, 48 | 49], [255, 255, 255]]
    ));
    // The histogram has a bar at each end, and none between.
    assert!(
        picture[(209, 330)][0] > 240 && picture[(21, 330)][0] > 45 && picture[(116, 330)][0] < 30
    );
    let (fixed, _) = render(
        &scene,
        &[
            "--overlay",
            "s.heat",
            "--range",
            "0,5",
            "--color-map",
            "grey",
        ],
    );
    assert_eq!(fixed[(500, 200)].0, [255; 3]);
}

#[test]
fn labels_bounds_and_paths_stand_at_their_particles() {
    assert!(added(&row(""), &["--labels", "position"], [600, 178, 60, 20]) > 200);
    // The filter hides the disc too, whose bloom would reach the box.
    let sharp = row("[image]\nbloom = 0");
    assert_eq!(
        added(
            &sharp,
            &["--labels", "position", "--filter", "Particle.id < 2"],
            [600, 160, 60, 20]
        ),
        0
    );
    assert!(added(&row(""), &["--show", "bounds"], [420, 182, 60, 6]) >= 60);
    let rising = row("particle_update = [{ wgsl = 'Particle.position.y += 0.1;' }]");
    assert!(added(&rising, &["--show", "paths"], [497, 130, 6, 50]) >= 50);
}

#[test]
fn modules_draw_lines_and_points_for_one_step() {
    let scene = row("particle_update = [{ wgsl = '''let y = 0.1 * f32(Engine.step + 1);
        debug_line(vec3f(-1, y, 0), vec3f(1, y, 0), vec4f(1, 0, 0, 1)); debug_point(vec3f(-2, y, 0), vec4f(0, 0, 1, 1));''' }]");
    let (picture, _) = render(&scene, &[]);
    assert!((200..=400).contains(&pixels_of(&picture, 0)) && picture[(200, 100)].0 == [0, 0, 255]);
    assert_eq!(
        pixels_of(
            &render(&format!("[overlay]\ndebug_lines = false\n{scene}"), &[]).0,
            0
        ),
        0
    );
}

#[test]
fn contacts_and_the_distance_slice_follow_the_colliders() {
    let scene = row(
        "particle_update = [{ module = 'sdf_collision' }]\n[[collider]]\nshape = 'sphere'\ncenter = [2, -0.9, 0]\nradius = 1\nvisible = false",
    );
    assert!(added(&scene, &["--show", "contacts"], [590, 150, 20, 45]) > 40);
    assert_eq!(
        added(&scene, &["--show", "contacts"], [300, 100, 250, 200]),
        0
    );
    let (picture, _) = render(&scene, &["--distance", "z=0"]);
    let [inside, surface, outside] = [(605, 285), (500, 290), (450, 295)].map(|at| picture[at].0);
    assert!(
        inside[0] > inside[2]
            && surface.iter().all(|channel| *channel > 200)
            && outside[2] > outside[0],
        "{inside:?} {surface:?} {outside:?}"
    );
}

#[test]
fn occupied_cells_of_the_neighbour_grid_get_a_box() {
    let scene = row("cell_size = 0.9\nparticle_update = [{ module = 'flock' }]");
    assert!(added(&scene, &["--show", "neighbours"], [590, 105, 60, 20]) > 60);
    assert_eq!(
        added(&scene, &["--show", "neighbours"], [250, 50, 140, 250]),
        0
    );
}

#[test]
fn stretch_is_measured_against_the_solvers_length() {
    let scene = burst(3, "links = 3\nparticle_spawn = [{ wgsl = 'Particle.position.x = array(0.0, 1.0, 2.5)[Particle.id]; Particle.pinned = true;' }]
stage = [{ name = 's', modules = [{ module = 'rope_two_sided', length = 2 }] }]");
    assert!(
        render(&scene, &["--overlay", "link_stretch"])
            .1
            .contains("from 0 to 50")
    );
}

#[test]
fn a_wrong_filter_is_explained() {
    Project::new(&format!(
        "[overlay]\nfilter = 'Particle.heet > 1'\n{}",
        row("")
    ))
    .assert_refused("scene.toml:2:10", "unknown attribute `Particle.heet`");
    let output =
        Project::new(&row("")).run("render scene.toml --steps 1 --filter Particle.age -o a.png");
    assert!(
        output.status.code() == Some(2) && stderr(&output).contains("this expression is `f32`")
    );
}
