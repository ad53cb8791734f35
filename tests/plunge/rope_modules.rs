//! What each of the smaller rope modules does to a chain.

use glam::DVec3;

use crate::rope_physics::{DAMPED, ROPE, Rope, stretch};
use crate::support::*;

/// Three particles at 0, 3 and 3.5 along x, with nothing acting on them.
const UNEVEN: Rope<'static> = Rope {
    links: 3,
    birth: "Particle.position.x = array(0, 3, 3.5)[Particle.link_index];",
    forces: "",
    pins: "",
    ..ROPE
};

fn after_one_pass(rope: &Rope<'_>) -> Vec<f64> {
    let scene = rope
        .scene()
        .replace("substeps = 4", "")
        .replace("iterations = 16", "");
    vectors(column(&Project::new(&scene).sim(1), "position"))
        .iter()
        .map(|position| position.x)
        .collect()
}

#[test]
fn the_simple_solvers_make_their_corrections() {
    assert_eq!(
        after_one_pass(&Rope {
            solver: "rope_one_sided",
            ..UNEVEN
        }),
        [0.0, 1.0, 3.5]
    );
    // The links are 2 too long and 0.5 too short. Each end takes half of that, and each particle the mean of its two.
    assert_eq!(
        after_one_pass(&Rope {
            solver: "rope_two_sided",
            ..UNEVEN
        }),
        [0.5, 2.375, 3.625]
    );
    assert_eq!(
        after_one_pass(&Rope {
            solver: "rope_two_sided",
            pins: ROPE.pins,
            ..UNEVEN
        }),
        [0.0, 1.875, 3.625]
    );
    assert_eq!(
        after_one_pass(&Rope {
            solver: "rope_follow",
            ..UNEVEN
        }),
        [0.0, 1.0, 2.0]
    );
}

#[test]
fn only_accurate_velocity_turns_corrections_into_speed() {
    let scene = Rope {
        solver: "rope_two_sided",
        ..UNEVEN
    }
    .scene()
    .replace("substeps = 4", "")
    .replace("iterations = 16", "");
    let speed = |scene: &str| vectors(column(&Project::new(scene).sim(1), "velocity"))[0].x;
    assert_near(speed(&scene), 30.0, 1e-4);
    assert_eq!(
        speed(&scene.replace("{ module = 'accurate_velocity' }", "")),
        0.0
    );
}

#[test]
fn follow_the_leader_keeps_its_length_and_settles() {
    let frames = Rope {
        solver: "rope_follow",
        links: 16,
        forces: DAMPED,
        ..ROPE
    }
    .run(300);
    assert!(
        frames
            .iter()
            .all(|[positions, _]| stretch(positions, 2.0) < 0.01)
    );
    assert!(frames[299][0][15].distance(-2.0 * DVec3::Y) < 0.02);
}

#[test]
fn chain_line_and_pin_ends_place_the_ends() {
    let scene = "[[emitter]]\nname = 'e'\nlinks = 3\ncapacity = 3\nsubsteps = 4\nemitter_spawn = [{ module = 'spawn_burst', count = 1 }]
        particle_spawn = [{ wgsl = 'Particle.position.z = 5;' }, { module = 'chain_line', start = [1, 0, 0], end = [3, 0, 0] }]
        particle_update = [{ module = 'gravity' }, { module = 'solve_forces' }, { module = 'pin_ends', end = 'vec3f(f32(Engine.step), 0, 0)' }]";
    let project = Project::new(scene);
    let mut live = project.live();
    let state = live.step(10);
    let positions = vectors(column(&state, "position"));
    assert_eq!(
        [positions[0], positions[1].with_y(0.0), positions[2]],
        [[1.0, 0.0, 5.0], [2.0, 0.0, 5.0], [9.0, 0.0, 0.0]].map(DVec3::from)
    );
    assert!(positions[1].y < -0.1);
    assert_near(vectors(column(&state, "velocity"))[2].x, 60.0, 1e-2);

    project.edit("scene.toml", ", end = 'vec3f(f32(Engine.step), 0, 0)'", "");
    live.reloaded();
    assert_eq!(
        *column(&live.step(1), "pinned"),
        serde_json::json!([true, false, false])
    );
}

#[test]
fn the_solver_honours_a_pin_in_the_middle() {
    let birth = "Particle.position.x = 2 * s; Particle.pinned = Particle.link_index == 5;";
    let positions = Rope {
        links: 21,
        birth,
        pins: "",
        forces: DAMPED,
        ..ROPE
    }
    .end(300);
    assert!(
        [(0, -0.5), (5, 0.0), (20, -1.5)]
            .iter()
            .all(|(index, y)| positions[*index].distance(DVec3::new(0.5, *y, 0.0)) < 0.01)
    );
}

#[test]
fn a_moving_collider_carries_a_rope_by_friction() {
    let belt = "[[collider]]\nshape = 'plane'\ncenter = 'vec3f(0, -0.02, 0.5 * System.age)'";
    let speed = |inputs| {
        Rope {
            links: 8,
            pins: "",
            inputs,
            rest: belt,
            ..ROPE
        }
        .run(30)[29][1][3]
            .z
    };
    assert_near(
        speed("length = 2, radius = 0.02, friction = 0.5"),
        0.5,
        1e-3,
    );
    assert_near(speed("length = 2, radius = 0.02"), 0.0, 1e-3);
}

#[test]
fn a_rope_collides_with_itself_and_with_another_emitter() {
    let touch = |others: &str| {
        format!(
            "[[emitter.stage]]\nname = 'touch'\nmodules = [{{ module = 'rope_collision', radius = 0.03, others = '{others}' }}]"
        )
    };
    let (floor, inputs) = (
        "[[collider]]\nshape = 'plane'",
        "length = 2, radius = 0.03, friction = 0.5",
    );
    // One and a quarter turns of a helix, whose end falls on its start.
    let birth = "Particle.position = vec3f(0.2537 * cos(7.854 * s), 0.03 + 0.17 * s, 0.2537 * sin(7.854 * s));";
    let coil = Rope {
        birth,
        pins: "",
        stages: &touch("e"),
        rest: floor,
        inputs,
        ..ROPE
    }
    .end(60);
    assert!(
        coil[..8]
            .iter()
            .all(|start| coil[48..].iter().all(|end| start.distance(*end) > 0.05))
    );

    let lower = Rope {
        birth: "Particle.position = vec3f(0, 0.03, 2 * s - 1);",
        pins: "",
        stages: &touch("upper"),
        rest: floor,
        inputs,
        ..ROPE
    }
    .scene();
    let rest = lower
        .replace("name = 'e'", "name = 'lower'")
        .replace("'upper'", "'e'");
    let upper = Rope {
        birth: "Particle.position = vec3f(2 * s - 1, 0.2, 0);",
        pins: "",
        stages: &touch("lower"),
        rest: &rest,
        inputs,
        ..ROPE
    }
    .end(90);
    assert_near(upper[31].y, 0.09, 0.01);
}

#[test]
fn reach_brings_the_tip_to_its_goal() {
    let forces = "{ module = 'reach', goal = [0.5, 1, 0.5] }, { module = 'drag', drag = 3 },";
    assert!(
        Rope {
            links: 16,
            forces,
            ..ROPE
        }
        .end(300)[15]
            .distance(DVec3::new(0.5, 1.0, 0.5))
            < 0.2
    );
}

#[test]
fn wave_pushes_across_the_chain_and_travels_to_the_tip() {
    let scene = "[[emitter]]\nname = 'e'\nlinks = 41\ncapacity = 41\nemitter_spawn = [{ module = 'spawn_burst', count = 1 }]
        particle_spawn = [{ module = 'chain_line', end = [0, 1, 0] }]\nparticle_update = [{ module = 'wave', strength = 3, frequency = 1, waves = 1, variety = 0 }]";
    let states =
        Project::new(scene).lines("sim scene.toml --steps 16 --every 1 --attributes force");
    let [first, later] = [0, 15].map(|step| vectors(column(&states[step], "force")));
    assert!(first.iter().all(|force| force.y.abs() < 1e-5));
    assert_near(first[10].x, 3.0, 1e-3);
    assert_near(later[20].x, 3.0, 1e-3);
}

#[test]
fn wind_and_keep_shape_balance() {
    let run = |steps, items: &str| {
        Project::new(&burst(
            200,
            &format!(
                "particle_spawn = [{{ module = 'box_location', size = [40, 40, 40] }}]
        particle_update = [{items}, {{ module = 'solve_forces' }}]"
            ),
        ))
        .sim(steps)
    };
    let gusty = vectors(column(
        &run(20, "{ module = 'wind', velocity = [3, 0, 0], drag = 20 }"),
        "velocity",
    ));
    assert_near(mean(gusty.iter().map(|v| v.x)), 3.0, 0.4);
    assert!(mean(gusty.iter().map(|v| (v.x - 3.0).abs())) > 0.3);

    let state = run(
        300,
        "{ module = 'wind', velocity = [3, 0, 0], drag = 6, gusts = 0 }, { module = 'keep_shape', frequency = 1 }",
    );
    let lean =
        vectors(column(&state, "position"))[0].x - numbers(&column(&state, "shape_home")[0])[0];
    assert_near(lean, 3.0 * 6.0 / 1.1 / std::f64::consts::TAU.powi(2), 1e-3);
}

#[test]
fn a_rope_that_is_born_in_the_floor_or_pinned_to_it_lies_still() {
    for pins in ["", ROPE.pins] {
        let frames = Rope {
            pins,
            inputs: "length = 2, radius = 0.05",
            rest: "[[collider]]\nshape = 'plane'",
            ..ROPE
        }
        .run(30);
        assert!(
            frames
                .iter()
                .flat_map(|[positions, _]| positions)
                .all(|position| position.y < 0.06)
        );
        assert!(stretch(&frames[29][0], 2.0) < 0.2);
        assert_near(frames[29][0][40].y, 0.05, 1e-3);
    }
}

#[test]
fn live_edits_shorten_and_release_a_rope_calmly() {
    let project = Project::new(
        &Rope {
            birth: "Particle.position.y = -2 * s;",
            ..ROPE
        }
        .scene(),
    );
    let mut live = project.live();
    live.step(5);
    project.edit("scene.toml", "length = 2", "length = 1");
    live.reloaded();
    let state = live.step(2);
    assert_near(vectors(column(&state, "position"))[63].y, -1.0, 0.01);
    assert!(
        vectors(column(&state, "velocity"))
            .iter()
            .all(|velocity| velocity.length() < 0.5)
    );
    project.edit("scene.toml", "'pin_ends'", "'pin_ends', enabled = false");
    live.reloaded();
    assert!(vectors(column(&live.step(30), "position"))[0].y < -1.0);
}
