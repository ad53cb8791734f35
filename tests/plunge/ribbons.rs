//! Ribbons and tubes without `links`, and trails that linger.

use crate::renderers::{framed, light_at, picture_of, red_area, red_box, rows};
use crate::support::*;

/// One birth in each step.
fn strand(capacity: u32, spawn: &str, renderer: &str) -> String {
    format!("[[emitter]]\nname = 'e'\ncapacity = {capacity}\nemitter_update = [{{ wgsl = 'Emitter.spawn_count += 1u;' }}]
        particle_spawn = [{{ wgsl = 'let n = f32(Particle.id); Particle.color = vec4f(1, 0, 0, 1); {spawn}' }}]
        renderer = [{{ width = 0.1, segments = 1, lit = false, {renderer} }}]")
}

#[test]
fn particles_are_joined_by_ribbon_id_in_order_of_birth() {
    // Two rows take turns. Every third particle dies early, so the slots are reused out of order.
    let spawn = "Particle.ribbon_id = Particle.id % 2u; Particle.position = vec3f(0.1 * n - 1.5, 1 - 2 * f32(Particle.ribbon_id), 0);
        Particle.lifetime = select(9.0, 0.1, Particle.id % 3u == 2u);".replace('\n', " ");
    for kind in ["ribbon", "tube"] {
        let project = Project::new(&framed(&strand(
            26,
            &spawn,
            &format!("type = '{kind}', blend = 'additive', color = [0.25, 0, 0, 1]"),
        )));
        let picture = picture_of(&project, 30);
        let lone = light_at(&picture, 100, 100).x;
        for x in (65..325).step_by(7) {
            assert!(
                rows(&picture, x)
                    .iter()
                    .all(|y| y.abs_diff(100).min(y.abs_diff(300)) <= 6),
                "{kind} joins the rows at {x}"
            );
            // A join out of order would cover some places twice.
            [100, 300]
                .into_iter()
                .for_each(|y| assert_near(light_at(&picture, x, y).x, lone, 0.02));
        }
        assert!(lone > 0.2);
    }
}

#[test]
fn instances_are_never_joined() {
    let project = Project::new(&framed(
        "[[effect]]\nname = 'x'\nfrom = 'inner.toml'\ninstances = [{ position = [-1, 1, 0] }, { position = [-1, -1, 0], time = 0.17 }]",
    ));
    project.write(
        "inner.toml",
        &strand(40, "Particle.position.x = 0.1 * n;", "type = 'ribbon'"),
    );
    // They have 21 and 10 particles.
    assert_near(red_area(&picture_of(&project, 21)), 0.1 * (2.0 + 0.9), 0.01);
}

#[test]
fn texture_coordinates_stretch_or_tile_by_distance() {
    let u_at = |keys: &str| {
        let renderer = format!(
            "type = 'ribbon', {keys} material = {{ wgsl = 'Surface.color = vec4f(Surface.uv.x / 8, 0, 0, 1);' }}"
        );
        // The gaps grow, so distance and order differ. The newest is at x = 1.7.
        let picture = picture_of(
            &Project::new(&framed(&strand(
                9,
                "Particle.position.x = 0.2 * n * n - 1.5;",
                &renderer,
            ))),
            5,
        );
        [290, 130].map(|x| 8.0 * light_at(&picture, x, 200).x)
    };
    let ([near, far], [tiled_near, tiled_far]) = (u_at(""), u_at("tile_length = 0.5,"));
    assert_near(near, 0.25, 0.02);
    assert_near(far, 0.75, 0.02);
    assert_near((tiled_far - tiled_near).abs(), 1.6 / 0.5, 0.1);
}

#[test]
fn a_lingering_trail_runs_out_after_its_particle() {
    let scene = |linger| {
        burst(1, &format!("particle_spawn = [{{ module = 'initialize', lifetime = 0.5, position = [-1.5, 0, 0], color = '#f00' }}, {{ module = 'add_velocity', velocity = [6, 0, 0] }}]
        particle_update = [{{ module = 'solve_forces' }}]
        renderer = [{{ type = 'trail', duration = 0.4, width = 0.1, fade = 0, taper = 0, linger = {linger} }}]"))
    };
    assert_eq!(
        red_area(&picture_of(&Project::new(&framed(&scene(false))), 36)),
        0.0
    );
    let (alone, played) = (
        Project::new(&framed(&scene(true))),
        Project::new(&framed(
            "[[effect]]\nname = 'x'\nfrom = 'inner.toml'\ninstances = [{}]",
        )),
    );
    played.write("inner.toml", &scene(true));
    for project in [alone, played] {
        // The particle died at x = 1.5, and the tail goes on at 6 m/s, 0.4 s behind.
        for (steps, tail) in [(36, 170), (48, 290)] {
            let [left, _, right, _] = red_box(&picture_of(&project, steps));
            assert!(
                left.abs_diff(tail) <= 12 && right.abs_diff(350) <= 12,
                "{left} to {right} after {steps}"
            );
        }
        assert_eq!(red_area(&picture_of(&project, 57)), 0.0);
    }
}
