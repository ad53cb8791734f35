//! What each standard module does to particles.

use glam::DVec3;

use crate::support::*;

fn born(attribute: &str, item: &str) -> Vec<DVec3> {
    let scene = burst(
        4000,
        &format!(
            "particle_spawn = [{{ wgsl = 'Particle.{attribute} = vec3f(0, 0, 10);' }}, {item}]"
        ),
    );
    vectors(column(&Project::new(&scene).sim(1), attribute))
        .into_iter()
        .map(|vector| vector - 10.0 * DVec3::Z)
        .collect()
}

fn share(all: &[DVec3], holds: impl Fn(&DVec3) -> bool) -> f64 {
    mean(all.iter().map(|vector| f64::from(holds(vector))))
}

#[test]
fn spawn_rate_carries_fractions() {
    let rates = [0.1, 1.0, 7.5, 100.0, 1001.0];
    let emitter = |rate| {
        format!(
            "[[emitter]]\nname = '{rate}'\ncapacity = 20000\nemitter_update = [{{ module = 'spawn_rate', rate = {rate} }}]\n"
        )
    };
    let states = Project::new(&rates.map(emitter).concat())
        .lines("sim scene.toml --steps 600 --every 20 --attributes id");
    for (state, rate) in states
        .iter()
        .flat_map(|state| rates.map(|rate| (state, rate)))
    {
        let due = rate * state["step"].as_f64().unwrap() / 60.0;
        assert_eq!(
            state["emitters"][rate.to_string()]["spawned"],
            (due + 1e-9) as u64,
            "{rate} by step {}",
            state["step"]
        );
    }
}

#[test]
fn spawn_burst_fires_once_in_either_stack() {
    for (stack, (time, first_step)) in ["emitter_spawn", "emitter_update"]
        .into_iter()
        .flat_map(|stack| [(0.0, 0), (0.1, 6)].map(|when| (stack, when)))
    {
        let scene = format!(
            "[[emitter]]\nname = 'e'\ncapacity = 99\n{stack} = [{{ module = 'spawn_burst', count = 7, time = {time} }}]"
        );
        for (step, state) in Project::new(&scene).every_step(9).iter().enumerate() {
            assert_eq!(
                state["emitters"]["e"]["spawned"],
                if step >= first_step { 7 } else { 0 },
                "{stack} at {time}, step {step}"
            );
        }
    }
}

#[test]
fn initialize_sets_only_what_is_given() {
    let state = Project::new(&burst(
        1,
        "particle_spawn = [{ module = 'initialize', position = [1, 2, 3], color = [1, 0, 0, 1], size = 2, mass = 3 }]",
    ))
    .sim(1);
    let expected = serde_json::json!({"id": [0], "age": column(&state, "age"), "position": [[1.0, 2.0, 3.0]], "mass": [3.0], "color": [[1.0, 0.0, 0.0, 1.0]], "size": [2.0]});
    assert_eq!(state["emitters"]["e"]["particles"], expected);
}

#[test]
fn shapes_are_filled_evenly() {
    let ball = born(
        "position",
        "{ module = 'sphere_location', radius = 2, center = [1, 0, 0] }",
    );
    assert_eq!(share(&ball, |p| p.distance(DVec3::X) <= 2.0001), 1.0);
    assert_near(
        share(&ball, |p| p.distance(DVec3::X) < 1.0),
        1.0 / 8.0,
        0.02,
    );
    let shell = born("position", "{ module = 'sphere_location', surface = true }");
    assert_eq!(share(&shell, |p| (p.length() - 1.0).abs() < 1e-4), 1.0);
    assert_near(share(&shell, |p| p.y > 0.5), 0.25, 0.025);

    let block = born("position", "{ module = 'box_location', size = [2, 4, 6] }");
    assert_eq!(
        share(&block, |p| p.abs().cmple(DVec3::new(1.0, 2.0, 3.0)).all()),
        1.0
    );
    assert_near(
        share(&block, |p| p.x > 0.0 && p.y > 0.0 && p.z > 1.5),
        1.0 / 16.0,
        0.015,
    );

    let ring = born(
        "position",
        "{ module = 'disc_location', normal = [3, 0, 0], radius = 3, inner_radius = 1 }",
    );
    assert_eq!(
        share(&ring, |p| p.x.abs() < 1e-5
            && (0.9999..3.0001).contains(&p.length())),
        1.0
    );
    assert_near(share(&ring, |p| p.length() < 2.0), 3.0 / 8.0, 0.025);
}

#[test]
fn velocities_are_added() {
    assert_eq!(
        born(
            "velocity",
            "{ module = 'add_velocity', velocity = [1, 2, 3] }"
        )[0],
        DVec3::new(1.0, 2.0, 3.0)
    );
    let cone = born(
        "velocity",
        "{ module = 'cone_velocity', direction = [2, 0, 0], angle = 60, speed = 3 }",
    );
    assert_eq!(
        share(&cone, |v| (v.length() - 3.0).abs() < 1e-4 && v.x >= 1.4999),
        1.0
    );
    assert_near(share(&cone, |v| v.x > 2.25), 0.5, 0.025);
}

#[test]
fn drag_decays_exponentially_for_every_mass_and_strength() {
    let scene = burst(3, "particle_spawn = [{ wgsl = 'Particle.velocity.x = 10; Particle.mass = f32(1 + 9 * Particle.id);' }]
        particle_update = [{ module = 'gravity' }, { module = 'drag', drag = 'array(0.5, 3.0, 5000.0)[Particle.id]' }, { module = 'solve_forces' }]");
    for (velocity, drag) in vectors(column(&Project::new(&scene).sim(60), "velocity"))
        .into_iter()
        .zip([0.5_f64, 3.0, 5000.0])
    {
        assert_near(velocity.x, 10.0 * (-drag).exp(), 1e-3);
        // Gravity's 60 kicks, each of which has decayed since.
        assert_near(
            velocity.y,
            (0..60)
                .map(|since| -9.81 / 60.0 * (-drag * f64::from(since) / 60.0).exp())
                .sum(),
            1e-3,
        );
    }
}

#[test]
fn curl_noise_has_no_divergence() {
    // Each six particles stand on either side of a point, along the three axes.
    let scene = burst(
        600,
        "particle_spawn = [{ wgsl = '''Particle.position = f32(Particle.id / 6) * vec3f(0.031, 0.017, 0.023);
            Particle.position[Particle.id % 3] += select(-0.005, 0.005, Particle.id % 6 < 3);''' }]
        particle_update = [{ module = 'curl_noise', strength = 2, frequency = 3 }]",
    );
    let forces = vectors(column(
        &Project::new(&scene).lines("sim scene.toml --steps 1 --attributes force")[0],
        "force",
    ));
    let slopes: Vec<DVec3> = forces
        .chunks(6)
        .map(|six| DVec3::from([0, 1, 2].map(|axis| (six[axis] - six[axis + 3])[axis] / 0.01)))
        .collect();
    assert!(
        mean(slopes.iter().map(|slope| slope.element_sum().abs()))
            < 0.01 * mean(slopes.iter().map(|slope| slope.abs().element_sum()))
    );
    assert_near(mean(forces.iter().map(|force| force.length())), 2.0, 1.0);
}

#[test]
fn colour_and_size_scale_their_values_at_birth() {
    let at_quarter_life = |color: &str, scale: &str| {
        let scene = burst(
            1,
            &format!(
                "particle_spawn = [{{ module = 'initialize', lifetime = 2, size = 2, color = [1, 0.5, 1, 1] }}]
            particle_update = [{{ module = 'color_over_life' {color} }}, {{ module = 'size_over_life' {scale} }}]"
            ),
        );
        let state = Project::new(&scene).sim(30);
        [
            numbers(&column(&state, "color")[0]),
            numbers(column(&state, "size")),
        ]
        .concat()
    };
    assert_eq!(at_quarter_life("", ""), [1.0, 0.5, 1.0, 0.75, 1.5]);
    let curves = at_quarter_life(
        ", color = { curve = [[0, '#ffffff'], [0.5, '#ff000000']] }",
        ", scale = { curve = [[0, 1], [1, 5]] }",
    );
    assert_eq!(curves, [1.0, 0.25, 0.5, 0.5, 4.0]);
}

#[test]
fn round_shapes_are_filled_evenly() {
    let cone = born(
        "position",
        "{ module = 'cone_location', axis = [1, 0, 0], height = 2, radius = 1 }",
    );
    assert_eq!(
        share(&cone, |p| p.x <= 2.0001
            && p.y.hypot(p.z) <= p.x / 2.0 + 1e-4),
        1.0
    );
    assert_near(share(&cone, |p| p.x < 1.0), 1.0 / 8.0, 0.02);
    let cylinder = born(
        "position",
        "{ module = 'cylinder_location', height = 4, radius = 2 }",
    );
    assert_eq!(
        share(&cylinder, |p| p.y.abs() <= 2.0 && p.x.hypot(p.z) <= 2.0001),
        1.0
    );
    assert_near(
        share(&cylinder, |p| p.y > 0.0 && p.x.hypot(p.z) < 1.0),
        1.0 / 8.0,
        0.02,
    );
    let torus = born(
        "position",
        "{ module = 'torus_location', radius = 1, tube_radius = 0.8, surface = true }",
    );
    assert_eq!(
        share(&torus, |p| ((p.x.hypot(p.z) - 1.0).hypot(p.y) - 0.8).abs()
            < 1e-4),
        1.0
    );
    // By Pappus's theorem, the outer half has 1/2 + r/πR of the area.
    assert_near(
        share(&torus, |p| p.x.hypot(p.z) > 1.0),
        0.5 + 0.8 / std::f64::consts::PI,
        0.025,
    );
}

#[test]
fn a_lattice_is_filled_in_order() {
    let points = born(
        "position",
        "{ module = 'grid_location', count = [2, 3, 2], spacing = 2, center = [1, 2, 1] }",
    );
    let expected: Vec<DVec3> = (0..12)
        .map(|index| 2.0 * glam::IVec3::new(index % 2, index / 4, index / 2 % 2).as_dvec3())
        .collect();
    assert_eq!(points[..24], expected.repeat(2));
}

#[test]
fn a_mesh_is_covered_evenly_by_area() {
    let project = Project::new(&burst(
        4000,
        "particle_spawn = [{ module = 'mesh_location', mesh = 'two.obj', speed = 2 }]",
    ));
    project.write(
        "two.obj",
        "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 5 0\nv 0 5 1\nv 3 5 0\nf 1 2 3\nf 4 5 6\n",
    );
    let state = project.sim(1);
    let points = vectors(column(&state, "position"));
    assert_near(share(&points, |p| p.y > 4.0), 0.75, 0.025);
    assert_near(
        share(&points, |p| p.y > 4.0 && p.x > 1.5),
        0.75 / 4.0,
        0.025,
    );
    for (p, velocity) in points.iter().zip(vectors(column(&state, "velocity"))) {
        let (inside, normal) = if p.y > 4.0 {
            (p.x / 3.0 + p.z, DVec3::Y)
        } else {
            (p.x + p.y, DVec3::Z)
        };
        assert!(
            inside <= 1.0001 && p.min_element() >= -1e-6 && velocity.distance(2.0 * normal) < 1e-5
        );
    }
    project.edit("scene.toml", "two.obj", "gone.obj");
    project.assert_refused("scene.toml:5", "there is no file gone.obj");
}

#[test]
fn radial_velocity_points_away_even_from_the_point_itself() {
    let velocities = born(
        "velocity",
        "{ module = 'initialize', position = [4, 4, 0] }, { module = 'radial_velocity', center = [1, 0, 0], speed = 10 }",
    );
    assert_close(velocities[0], [6.0, 8.0, 0.0], 1e-5);
    let scattered = born("velocity", "{ module = 'radial_velocity' }");
    assert!(
        share(&scattered, |v| (v.length() - 1.0).abs() < 1e-4) == 1.0
            && scattered.iter().sum::<DVec3>().length() < 200.0
    );
}

#[test]
fn a_beam_bows_and_kinks_between_fixed_ends() {
    let beam = |inputs: &str| {
        vectors(column(
            &Project::new(&burst(
                5,
                &format!("links = 5\nparticle_update = [{{ module = 'beam', end = [4, 0, 0], {inputs} }}]"),
            ))
            .sim(1),
            "position",
        ))
    };
    assert_eq!(
        beam("bow = [0, 4, 0]"),
        [[0.0, 0.0], [1.0, 3.0], [2.0, 4.0], [3.0, 3.0], [4.0, 0.0]]
            .map(|[x, y]| DVec3::new(x, y, 0.0))
    );
    let kinked = beam("jitter = 0.5");
    assert!(
        kinked[0] == DVec3::ZERO
            && kinked[4] == 4.0 * DVec3::X
            && (0.01..0.9).contains(&kinked[2].distance(2.0 * DVec3::X))
    );
}

#[test]
fn particles_spawn_from_another_emitter_along_its_paths() {
    let state = Project::new(&burst(3, "particle_spawn = [{ wgsl = 'Particle.position.y = f32(Particle.id); Particle.velocity.x = 60; Particle.color.g = 0;' }]
particle_update = [{ module = 'solve_forces' }]\n[[emitter]]\nname = 't'\ncapacity = 999
emitter_update = [{ module = 'spawn_from', source = 'e', rate = 1200 }]
particle_spawn = [{ module = 'particle_location', source = 'e', inherit_velocity = 0.5, inherit_color = true }]")).sim(5);
    let points = vectors(of(&state, "t", "position"));
    assert!(points.len() == 300 && share(&points, |p| p.y == 2.0) == 1.0 / 3.0);
    assert!(
        points
            .iter()
            .enumerate()
            .all(|(index, p)| (0.0..=1.0).contains(&(p.x - (index / 60) as f64)))
    );
    assert_near(mean(points.iter().map(|p| p.x.fract())), 0.5, 0.06);
    assert_eq!(
        (
            numbers(&of(&state, "t", "velocity")[0])[0],
            numbers(&of(&state, "t", "color")[0])[1]
        ),
        (30.0, 0.0)
    );
}
