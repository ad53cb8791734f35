//! Blended renderers that are sorted together.

use glam::DVec3;

use crate::renderers::*;
use crate::support::*;

const LAYER: &str = "Particle.position.z = random_range(-1, 1); Particle.color = vec4f(random(), random(), random(), 0.4);";

fn project(scene: &str) -> Project {
    // The vignette is too weak to see, and gives the frame its float target.
    let project = Project::new(&framed(scene).replace("bloom = 0", "bloom = 0, vignette = 1e-6"));
    save_image(&project, "white.png", [4; 2], |_, _| [255; 4]);
    project
}

/// The emitters' particles, laid over each other from back to front. Those of `light` add.
fn composited(state: &serde_json::Value, emitters: &[&str]) -> [f64; 3] {
    let mut layers = Vec::new();
    for name in emitters {
        let colors = of(state, name, "color")
            .as_array()
            .unwrap()
            .iter()
            .map(numbers);
        layers.extend(
            vectors(of(state, name, "position"))
                .iter()
                .zip(colors)
                .map(|(position, color)| (position.z, color, *name == "light")),
        );
    }
    layers.sort_by(|first, second| first.0.total_cmp(&second.0));
    let over = |behind: DVec3, (_, color, adds): (f64, Vec<f64>, bool)| {
        DVec3::from_slice(&color) * color[3] + behind * if adds { 1.0 } else { 1.0 - color[3] }
    };
    layers
        .into_iter()
        .fold(DVec3::ZERO, over)
        .min(DVec3::ONE)
        .into()
}

#[test]
fn sprites_meshes_and_instances_of_one_group_blend_from_back_to_front() {
    let sprite = "{ type = 'sprite', texture = 'white.png', size = 1, sort_group = 'all' }";
    let scene = [
        emitter("smoke", 60, LAYER, sprite),
        emitter(
            "light",
            5,
            LAYER,
            &sprite.replace("size", "blend = 'additive', size"),
        ),
        emitter(
            "panes",
            40,
            LAYER,
            "{ type = 'mesh', mesh = 'quad', blend = 'alpha', size = 1, sort_group = 'all' }",
        ),
        "[[effect]]\nname = 'puff'\nfrom = 'puff.toml'\ninstances = [{}, {}, {}]".into(),
    ];
    for seed in 0..3 {
        let project = project(&format!("seed = {seed}\n{}", scene.concat()));
        project.write("puff.toml", &emitter("e", 20, LAYER, sprite));
        let expected = composited(&project.sim(1), &["smoke", "light", "panes", "puff/e"]);
        assert_close(light_at(&picture_of(&project, 1), 210, 210), expected, 0.02);
    }
}

#[test]
fn without_a_common_group_the_later_renderer_is_on_top() {
    let pair = |groups: [&str; 2]| {
        let near = emitter(
            "near",
            1,
            "Particle.position.z = 1;",
            &format!(
                "{{ type = 'sprite', size = 1, color = '#f00', sort_group = '{}' }}",
                groups[0]
            ),
        );
        render(
            &(near
                + &emitter(
                    "far",
                    1,
                    "",
                    &format!(
                        "{{ type = 'sprite', size = 1, color = '#00f', sort_group = '{}' }}",
                        groups[1]
                    ),
                )),
        )[(200, 200)]
            .0
    };
    assert_eq!(
        [pair(["a", "a"]), pair(["a", "b"])],
        [[255, 0, 0], [0, 0, 255]]
    );
}

#[test]
fn ribbons_trails_and_volumes_take_their_places_in_a_group() {
    let ribbon = emitter(
        "e",
        2,
        "Particle.position.x = f32(Particle.id) - 0.5;",
        "{ type = 'ribbon', blend = 'alpha', width = 1, color = '#f00', sort_group = 'g' }",
    );
    let trail = emitter(
        "e",
        1,
        "",
        "{ type = 'trail', width = 1, color = '#f00', fade = 0, taper = 0, sort_group = 'g' }",
    ) + "particle_update = [{ wgsl = 'Particle.position.x = 12 * Particle.age - 0.5;' }]\n";
    let volume = "[[emitter]]\nname = 'e'\ncapacity = 1\ngrid = [{ name = 'air', resolution = [4, 4, 4], cell_size = 0.125 }]
        stage = [{ name = 'fill', over = 'air', modules = [{ wgsl = 'var<cell> density: f32; Cell.density = 1;' }] }]
        renderer = [{ type = 'volume', density = 50, color = '#000', glow = 'density', glow_color = '#f00', sort_group = 'g' }]\n";
    // Half-transparent blue in front, and green behind.
    let code = "let front = f32(Particle.id); Particle.position.z = 2 * front - 1; Particle.color = vec4f(0, 1 - front, front, 1 - 0.5 * front);";
    let pair = emitter(
        "pair",
        2,
        code,
        "{ type = 'sprite', size = 2, sort_group = 'g' }",
    );
    for middle in [&ribbon, &trail, volume] {
        assert_close(
            light_at(&picture_of(&project(&(pair.clone() + middle)), 5), 200, 200),
            [0.5, 0.0, 0.5],
            0.02,
        );
    }
}

#[test]
fn a_large_group_looks_like_one_emitter_also_with_more_descents_than_slices() {
    let code = |index: &str| {
        format!(
            "let n = {index}; Particle.position = 3 * vec3f((vec3u(n) * vec3u(53685, 43977, 36025)) & vec3u(65535)) / 65536 - 1.5; Particle.color = vec4f(f32(n % 2), 0, f32(1 - n % 2), 0.8);"
        )
    };
    let error = |count: u32, group: &str| {
        let sprite = format!("{{ type = 'sprite', size = 0.08, {group} }}");
        let halves = emitter("a", count, &code("2 * Particle.id"), &sprite)
            + &emitter("b", count, &code("2 * Particle.id + 1"), &sprite);
        let whole = render(&emitter(
            "a",
            2 * count,
            &code("Particle.id"),
            "{ type = 'sprite', size = 0.08 }",
        ));
        mean(
            render(&halves)
                .iter()
                .zip(whole.iter())
                .map(|(found, expected)| f64::from(found.abs_diff(*expected))),
        )
    };
    assert!(error(3000, "sort_group = 'g'") < 0.001);
    // A pixel has 12 layers, and two of them share one of over 2,000 slices less than once in 100.
    assert!(error(10_000, "sort_group = 'g'") < 0.02 * error(10_000, ""));
}

#[test]
fn an_opaque_renderer_in_a_group_gets_a_warning() {
    Project::new(&emitter("e", 1, "", "{ type = 'mesh', sort_group = 'g' }"))
        .assert_refused("scene.toml:6:", "warning: this renderer is opaque");
}
