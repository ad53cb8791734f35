//! Ties between ropes, particles and anchors, and cloth. With `--nocapture` these print the figures in docs/ropes.md.

use glam::DVec3;

use crate::rod_physics::ROD;
use crate::rope_physics::{DAMPED, G, ROPE, Rope, most};
use crate::support::*;

/// An emitter of one particle at (0, -2, 0), which the ties of `e` pull.
fn ball(birth: &str, forces: &str) -> String {
    format!(
        "[[emitter]]\nname = 'ball'\ncapacity = 1\nemitter_spawn = [{{ module = 'spawn_burst', count = 1 }}]
        particle_spawn = [{{ wgsl = 'Particle.position.y = -2; {birth}' }}]
        particle_update = [{forces} {{ module = 'tie_pull', others = 'e' }}, {{ module = 'solve_forces' }}]\n"
    )
}

const TIED_TO_BALL: Rope<'static> = Rope {
    links: 16,
    birth: "Particle.position.y = -2 * s; Particle.mass = 0.02;",
    stages: "[[emitter.stage]]\nname = 'tie'\nmodules = [{ module = 'tie', others = 'ball' }]",
    ..ROPE
};

fn both_orders(rope: &Rope<'_>, ball: &str) -> [String; 2] {
    [rope.scene() + "\n" + ball, ball.to_owned() + &rope.scene()]
}

#[test]
fn a_rope_carries_a_particle_of_another_emitter_and_feels_its_weight() {
    for mass in [0.01, 1.0, 200.0] {
        let ball = ball(&format!("Particle.mass = {mass:?};"), DAMPED);
        for scene in both_orders(
            &Rope {
                forces: DAMPED,
                ..TIED_TO_BALL
            },
            &ball,
        ) {
            let state = Project::new(&scene).sim(240);
            let gap = vectors(of(&state, "ball", "position"))[0]
                .distance(vectors(column(&state, "position"))[15]);
            println!("tie, {mass} kg: open by {:.1} mm", gap * 1e3);
            assert!(gap < 0.012 && vectors(of(&state, "ball", "velocity"))[0].length() < 1e-3);
            let weight = G * (mass + 15.0 * 0.02);
            assert_near(
                numbers(column(&state, "link_tension"))[1],
                weight,
                0.005 * weight,
            );
        }
    }
}

#[test]
fn a_tie_shares_momentum_and_lets_go_of_the_dead() {
    let ball = ball(
        "Particle.mass = 2; Particle.velocity.y = -0.2; Particle.lifetime = 1.5;",
        "",
    );
    let rope = Rope {
        birth: "Particle.position.y = -2 * s; Particle.mass = 0.125;",
        forces: "",
        pins: "",
        ..TIED_TO_BALL
    };
    for scene in both_orders(&rope, &ball) {
        let states = Project::new(&scene).every_step(120);
        assert_near(
            vectors(of(&states[80], "ball", "velocity"))[0].y,
            -0.1,
            0.001,
        );
        assert_eq!(states[119]["emitters"]["ball"]["alive"], 0);
        assert_eq!(numbers(&column(&states[119], "tie_point")[15])[3], 0.0);
        assert_near(vectors(column(&states[119], "velocity"))[0].y, -0.1, 0.001);
    }
}

#[test]
fn a_net_of_knotted_ropes_holds_a_load_and_comes_to_rest() {
    // Four ropes each way cross at every third particle. Those along x are slack between pins, and carry the others.
    let birth = "let lane = 0.3 * f32(Particle.ribbon_id % 4 + 1); let is_first = Particle.ribbon_id < 4;
        Particle.position = select(vec3f(lane, 0, 1.5 * s), vec3f(1.5 * s, 0, lane), is_first);
        Particle.pinned = is_first && (s == 0 || s == 1); Particle.mass = select(0.02, 3.0, Particle.id == 5 * 16 + 7);";
    let forces = format!("{DAMPED} {{ module = 'tie_pull' }},");
    let stages = "[[emitter.stage]]\nname = 'knot'\nmodules = [{ module = 'tie_nearby' }]";
    let net = Rope {
        links: 16,
        chains: 8,
        birth,
        forces: &forces,
        pins: "",
        stages,
        inputs: "length = 'select(1.5, 1.5 + 0.1 * saturate(Engine.time), Chain[0].pinned)'",
        ..ROPE
    };
    let state = Project::new(&net.scene()).sim(480);
    let (p, tension) = (
        vectors(column(&state, "position")),
        numbers(column(&state, "link_tension")),
    );
    let knots = (0..4)
        .flat_map(|a| (0..4).map(move |b| (16 * a + 3 * (b + 1), 16 * (4 + b) + 3 * (a + 1))));
    let gap = most(knots.map(|(a, b)| p[a].distance(p[b])));
    let speed = most(
        vectors(column(&state, "velocity"))
            .iter()
            .map(|v| v.length()),
    );
    // The upward pull of the links at the pins.
    let ends = (0..4).flat_map(|rope| {
        [
            (16 * rope + 1, 16 * rope, 16 * rope + 1),
            (16 * rope + 15, 16 * rope + 15, 16 * rope + 14),
        ]
    });
    let held: f64 = ends
        .map(|(link, pin, next)| tension[link] * (p[pin] - p[next]).normalize().y)
        .sum();
    println!(
        "net: knots open by {:.1} mm, speed {speed:.4} m/s",
        gap * 1e3
    );
    assert!(gap < 0.012 && speed < 0.01);
    assert_near(held, G * (3.0 + 119.0 * 0.02), 0.5);
}

#[test]
fn a_swing_through_a_tie_never_rises_above_its_start() {
    let gravity = "{ module = 'gravity' },";
    let level = Rope {
        birth: "Particle.position.x = 2 * s; Particle.mass = 0.02;",
        ..TIED_TO_BALL
    };
    let stages = TIED_TO_BALL
        .stages
        .replace("'tie', others", "'tie_nearby', others");
    let weight = ball("Particle.position = vec3f(2, 0, 0);", gravity);
    // A second rope, whose light root is tied and whose tip is heavy.
    let rope = Rope {
        links: 16,
        birth: "Particle.position.x = 2 + 2 * s; Particle.mass = select(0.02, 5.0, s == 1);",
        pins: "",
        ..ROPE
    };
    let second = Rope {
        forces: &format!("{gravity} {{ module = 'tie_pull', others = 'e' }},"),
        ..rope
    }
    .scene();
    let second = second.replace("name = 'e'", "name = 'ball'") + "\n";
    for (scene, length) in [
        (
            both_orders(
                &Rope {
                    stages: &stages,
                    ..level.clone()
                },
                &weight,
            ),
            2.0,
        ),
        (both_orders(&level, &second), 4.0),
    ] {
        for scene in scene {
            let states = Project::new(&scene)
                .lines("sim scene.toml --steps 600 --every 2 --attributes position");
            let heights = Vec::from_iter(
                states
                    .iter()
                    .map(|state| vectors(of(state, "ball", "position")).last().unwrap().y),
            );
            let (lowest, back) = (
                -most(heights.iter().map(|y| -y)),
                most(heights[30..].iter().copied()),
            );
            println!("swing through a tie: down to {lowest:.3} m, and back up to {back:.3} m");
            assert!(back < 0.0 && (lowest + length).abs() < 0.08);
        }
    }
}
#[test]
fn two_emitters_share_the_weight_of_one_particle() {
    let rope = Rope {
        forces: DAMPED,
        ..TIED_TO_BALL
    }
    .scene();
    let ball = ball(
        "Particle.mass = 10;",
        &format!("{DAMPED} {{ module = 'tie_pull', others = 'f', give = 0.002 }},"),
    );
    let state = Project::new(&format!(
        "{rope}\n{ball}{}",
        rope.replace("name = 'e'", "name = 'f'")
    ))
    .sim(240);
    for emitter in ["e", "f"] {
        assert_near(
            numbers(of(&state, emitter, "link_tension"))[1],
            G * (5.0 + 15.0 * 0.02),
            0.5,
        );
    }
}
#[test]
fn a_tie_that_cannot_close_stays_finite() {
    let ball = ball("Particle.position.y = -2.08; Particle.pinned = true;", "");
    let state = Project::new(&both_orders(&TIED_TO_BALL, &ball)[0]).sim(300);
    assert_near(vectors(column(&state, "position"))[15].y, -2.04, 0.04);
    assert!(
        vectors(column(&state, "velocity"))
            .iter()
            .all(|v| v.length() < 0.01)
    );
}

#[test]
fn a_rod_moves_and_turns_with_its_anchor_until_it_is_let_go() {
    let pins = "{ module = 'pin_to', position = 'vec3f(-0.5, smoothstep(0.1, 1.0, Engine.time), 0)', when = 'Particle.link_index == 0 && Engine.time < 2',
        orientation = 'quaternion::from_axis_angle(vec3f(0, 0, 1), 1.5708 * smoothstep(0.1, 1.0, Engine.time))' }".replace('\n', "");
    let frames = Rope {
        forces: DAMPED,
        pins: &pins,
        ..ROD
    }
    .run(180);
    assert_close(frames[115][0][0], [-0.5, 1.5, 0.0], 1e-3);
    assert_close(frames[115][0][32], [-0.5, 2.5, 0.0], 2e-3);
    assert!(frames[179][0][0].y < 0.0);
}

#[test]
fn a_rope_is_pinned_to_a_particle_wherever_its_emitter_is_in_the_scene() {
    let ball = "[[emitter]]\nname = 'ball'\ncapacity = 1\nemitter_spawn = [{ module = 'spawn_burst', count = 1 }]
        particle_spawn = [{ wgsl = 'Particle.velocity.z = 3; Particle.lifetime = 1;' }]\nparticle_update = [{ module = 'solve_forces' }]\n";
    for scene in both_orders(
        &Rope {
            pins: "{ module = 'pin_to_particle', others = 'ball' }",
            ..ROPE
        },
        ball,
    ) {
        let states = Project::new(&scene).every_step(90);
        assert_close(
            vectors(column(&states[39], "position"))[0],
            [0.0, 0.0, 2.0],
            1e-4,
        );
        assert!(vectors(column(&states[89], "position"))[0].y < -0.5);
    }
}

/// A level sheet of 1 m, with `side` particles each way.
fn cloth(side: u32, birth: &str, forces: &str, solve: &str) -> String {
    format!(
        "[[emitter]]\nname = 'e'\nlinks = {count}\ncolumns = {side}\ncapacity = {count}\nsubsteps = 16\nemitter_spawn = [{{ module = 'spawn_burst', count = 1 }}]
        particle_spawn = [{{ module = 'cloth_sheet', down = [0, 0, 1] }}, {{ wgsl = '''let i = Particle.link_index; {birth}''' }}]
        particle_update = [{forces} {{ module = 'solve_forces' }}]
        stage = [{{ name = 'solve', modules = [{solve}, {{ module = 'accurate_velocity' }}] }}]\n",
        count = side * side
    )
}

#[test]
fn cloth_swings_from_two_corners_with_little_stretch() {
    let scene = cloth(
        32,
        "Particle.pinned = i == 0 || i == 31;",
        "{ module = 'gravity' },",
        "{ module = 'cloth_solver' }",
    );
    let states = Project::new(&scene)
        .lines("sim scene.toml --steps 120 --every 1 --attributes position,velocity");
    let (mut worst, mut lowest) = (0.0, 0.0f64);
    for state in &states {
        let [p, v] = ["position", "velocity"].map(|name| vectors(column(state, name)));
        let threads = (0..1024)
            .flat_map(|i| {
                [
                    (i % 32 < 31).then_some((i, i + 1)),
                    (i < 992).then_some((i, i + 32)),
                ]
            })
            .flatten();
        worst = most(
            threads
                .map(|(a, b)| 100.0 * (31.0 * p[a].distance(p[b]) - 1.0))
                .chain([worst]),
        );
        lowest = lowest.min(p[1008].y);
        assert!(
            mean(
                p.iter()
                    .zip(&v)
                    .map(|(p, v)| G * p.y + v.length_squared() / 2.0)
            ) <= 0.0
        );
    }
    println!("cloth: worst stretch {worst:.2}%");
    assert!(worst <= 5.0 && lowest < -0.95);
}

#[test]
fn cloth_bends_and_shears_by_its_stiffness() {
    // Two pinned rows clamp it. Each particle stands for the cloth between particles, which gives the density.
    let sag = |inputs: &str, birth: &str, gravity: [f64; 3]| {
        let forces = format!(
            "{{ module = 'gravity', acceleration = {gravity:?} }}, {{ module = 'drag', drag = 5 }},"
        );
        let solve = format!("{{ module = 'cloth_solver', tethers = false, {inputs} }}");
        let scene = cloth(
            9,
            &format!("Particle.mass = 0.2 / 64; {birth}"),
            &forces,
            &solve,
        );
        vectors(column(&Project::new(&scene).sim(200), "position"))[76]
    };
    // Joint j carries the moment of the rows beyond it, and turns by the spacing times that over the stiffness.
    let (link, row_weight) = (0.125, 0.2 * 0.125 * 0.1);
    let bent: f64 = (1..8)
        .map(|beyond| {
            row_weight * link * f64::from(beyond * (beyond + 1) / 2) * link / 0.1
                * link
                * f64::from(beyond)
        })
        .sum();
    assert_near(
        sag(
            "bending = 0.1",
            "Particle.pinned = i < 18;",
            [0.0, -0.1, 0.0],
        )
        .y,
        -bent,
        0.03 * bent,
    );
    // Each square has two diagonals, which resist its shear with half their stiffness each.
    let sheared: f64 = (1..9)
        .map(|beyond| f64::from(beyond) * 9.0 * 0.2 / 64.0 / (8.0 * 10.0))
        .sum();
    assert_near(
        sag(
            "shearing = 10, bending = 0",
            "Particle.pinned = i < 9;",
            [1.0, 0.0, 0.0],
        )
        .x - 0.5,
        sheared,
        0.05 * sheared,
    );
}

#[test]
fn cloth_falls_through_still_air_at_a_flat_plates_terminal_speed_and_lands() {
    let forces = "{ module = 'gravity' }, { module = 'cloth_wind', velocity = [0, 0, 0] },";
    let solve = "{ module = 'cloth_solver' }, { module = 'sdf_collision', radius = 0.01 }";
    // The particles at the edges have less of the area, and so of the mass.
    let birth = "let is_edge = vec2u(i % 8, i / 8) % 7 == vec2u(); let share = select(vec2f(1), vec2f(0.5), is_edge); Particle.mass = 0.2 / 49 * share.x * share.y;";
    let states = Project::new(
        &(cloth(8, birth, forces, solve) + "[[collider]]\nshape = 'plane'\ncenter = [0, -2, 0]"),
    )
    .every_step(120);
    let terminal = (0.2 * G / (0.5 * 1.2 * 1.28)).sqrt();
    assert_near(
        mean(
            vectors(column(&states[50], "velocity"))
                .iter()
                .map(|v| -v.y),
        ),
        terminal,
        0.02 * terminal,
    );
    vectors(column(&states[119], "position"))
        .iter()
        .for_each(|p| assert_near(p.y, -1.99, 1e-3));
}

#[test]
fn a_sheet_comes_to_rest_on_another() {
    let birth = "Particle.pinned = Particle.ribbon_id == 0; Particle.position += vec3f(0.01, 0.2, 0.02) * f32(Particle.ribbon_id);";
    let scene = cloth(
        12,
        birth,
        DAMPED,
        "{ module = 'cloth_solver' }, { module = 'cloth_collision', radius = 0.06 }",
    );
    let state = Project::new(
        &scene
            .replace("capacity = 144", "capacity = 288")
            .replace("count = 1", "count = 2"),
    )
    .sim(150);
    let [p, v]: [Vec<DVec3>; 2] =
        ["position", "velocity"].map(|name| vectors(column(&state, name)));
    assert!(
        (0.09..0.125).contains(&p[144 + 66].y) && v[144 + 66].length() < 0.01,
        "{} {}",
        p[210],
        v[210]
    );
}
