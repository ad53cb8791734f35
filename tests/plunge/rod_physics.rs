//! `rod_solver` against the formulas of elastic rods, at 4 substeps. With `--nocapture` these print the figures in
//! docs/ropes.md.

use std::f64::consts::{PI, TAU};

use glam::{DQuat, DVec3};

use crate::rope_physics::{DAMPED, G, ROPE, Rope, most, percent_off, stretch};
use crate::support::*;

/// A rod of 1 m and 1 kg along x. Its tip stands for half a link.
pub const ROD: Rope<'static> = Rope {
    links: 33,
    birth: "Particle.position.x = s; Particle.mass = select(1.0, 0.5, s == 1) / f32(Chain.count - 1);",
    solver: "rod_solver",
    inputs: "bending = 100",
    ..ROPE
};

/// A binary tree in heap order, whose links are all 0.2 m long.
pub const HEAP: &str = "let i = Particle.link_index; Particle.parent_index = i / 2;
    for (var j = i; j > 0; j /= 2) { Particle.position += 0.2 * normalize(vec3f(sin(2.4 * f32(j)), 1, cos(2.4 * f32(j)))); }";

/// Forces for a rod without weight that settles under `load`, which is WGSL.
pub fn loaded(load: &str, drag: f64) -> String {
    format!("{{ wgsl = '''{load}''' }}, {{ module = 'drag', drag = {drag} }},")
}

pub fn orientations(state: &serde_json::Value) -> Vec<DQuat> {
    let list = column(state, "orientation").as_array().unwrap();
    list.iter()
        .map(|q| DQuat::from_slice(&numbers(q)))
        .collect()
}

#[test]
fn a_cantilever_sags_as_a_beam_does() {
    for (links, bending) in [(17, 100.0), (33, 100.0), (64, 100.0), (33, 3000.0)] {
        let inputs = format!("bending = {bending}");
        let forces = "{ module = 'gravity' }, { module = 'drag', drag = 8 },";
        let tip = Rope {
            links,
            forces,
            inputs: &inputs,
            ..ROD
        }
        .end(150)[links as usize - 1];
        let error = percent_off(-tip.y, G / (8.0 * bending));
        println!("cantilever, {links} particles, EI {bending}: sag off by {error:.3}%");
        assert!(error <= 0.5);
    }
}

#[test]
fn a_torque_twists_a_rod_by_tl_over_gj() {
    for torque in [0.2, 12.0] {
        let forces = loaded(
            &format!("Particle.torque.x += {torque:?} * f32(Particle.link_order == 1);"),
            4.0,
        );
        let rod = Rope {
            forces: &forces,
            inputs: "bending = 20, twisting = 2",
            ..ROD
        };
        let state = Project::new(&rod.scene()).sim(30);
        let frames = orientations(&state);
        let twist: f64 = frames[1..]
            .windows(2)
            .map(|pair| (pair[1] * pair[0].inverse()).to_scaled_axis().x)
            .sum();
        // From the middle of the first link to the middle of the last.
        let error = percent_off(twist, torque * (31.0 / 32.0) / 2.0);
        println!("torsion, {torque} N·m: off by {error:.4}%");
        assert!(error <= 0.1);
        assert_close(frames[32] * DVec3::Z, [1.0, 0.0, 0.0], 1e-5);
    }
}

#[test]
fn a_helical_spring_has_its_stiffness() {
    let (radius, turns, height, bending, twisting, load) = (0.1, 5.0, 0.25, 13.0, 10.0, 10.0);
    // Each end runs in to the axis over one link, so that the load is on the axis.
    let birth = format!(
        "let t = saturate((f32(Particle.link_index) - 1) / 80); let angle = t * {};
        Particle.position = vec3f(cos(angle), 0, sin(angle)) * {radius} * f32(s > 0 && s < 1) - vec3f(0, {height} * t, 0); Particle.mass = 0.01;",
        TAU * turns
    );
    let forces = loaded(
        &format!("Particle.force.y -= {load:?} * f32(Particle.link_order == 1);"),
        20.0,
    );
    let inputs = format!("bending = {bending}, twisting = {twisting}");
    let tip = Rope {
        links: 83,
        birth: &birth,
        forces: &forces,
        inputs: &inputs,
        ..ROD
    }
    .end(180)[82];
    // By Castigliano's theorem: the wire carries the moment F R, and each end is a cantilever.
    let pitch = f64::atan2(height, TAU * radius * turns);
    let wire = TAU * radius * turns / pitch.cos();
    let coil =
        radius * radius * wire * (pitch.cos().powi(2) / twisting + pitch.sin().powi(2) / bending);
    let error = percent_off(
        load / (-tip.y - height),
        1.0 / (coil + 2.0 * radius.powi(3) / (3.0 * bending)),
    );
    println!("spring: stiffness off by {error:.2}%");
    assert!(error <= 3.0);
}

#[test]
fn a_t_shaped_branch_bends_and_twists() {
    let (b, a, bending, twisting, load) = (1.0f64, 0.5f64, 50.0, 30.0, 1.0);
    // The stem has 32 links along x. Each arm has 16, along z and -z.
    let birth = "let i = f32(Particle.link_index); Particle.mass = 0.01;
        Particle.position = vec3f(min(i, 32), 0, select(max(i - 32, 0), 48 - i, i > 48)) / 32;
        if i == 49 { Particle.parent_index = 32; }";
    let forces = loaded(
        &format!("Particle.force.y -= {load:?} * f32(Particle.link_index == 48);"),
        20.0,
    );
    let inputs = format!("bending = {bending}, twisting = {twisting}");
    let ends = Rope {
        links: 65,
        keys: "branching = true",
        birth,
        forces: &forces,
        inputs: &inputs,
        ..ROD
    }
    .end(150);
    let (bent, twisted) = (
        load * b.powi(3) / (3.0 * bending),
        load * b * a * a / twisting,
    );
    let error = percent_off(
        -ends[48].y,
        load * a.powi(3) / (3.0 * bending) + bent + twisted,
    );
    println!("branch: off by {error:.2}%");
    assert!(error <= 1.5);
    assert_near(-ends[64].y, bent - twisted, 0.02 * twisted);
}

#[test]
fn a_clamped_rod_buckles_at_greenhills_torque() {
    // The last link slides in a sleeve: its particles are too heavy to move sideways. That leaves 1 m free.
    let birth = "Particle.position.x = s * 65 / 64; Particle.mass = 1.0 / 64; Particle.velocity.y = 0.002 * pow(sin(3.1416 * s), 4) * f32(s < 0.98);
        Particle.contact_mass.diagonal = vec3f(0, 1e9, 1e9) * f32(Particle.link_index >= 64);";
    let bow = |share: f64| {
        let forces = loaded(
            &format!(
                "Particle.torque.x += {:?} * f32(Particle.link_order == 1);",
                share * 8.987
            ),
            2.0,
        );
        let frames = Rope {
            links: 66,
            birth,
            forces: &forces,
            inputs: "bending = 1, twisting = 20",
            ..ROD
        }
        .run(240);
        [59, 239].map(|step| most(frames[step][0].iter().map(|p| p.y.hypot(p.z))))
    };
    let ([early, late], [_, buckled]) = (bow(0.99), bow(1.01));
    println!(
        "buckling: bows {early:.1e} then {late:.1e} m at 0.99 times the torque, and {buckled:.1e} m at 1.01 times"
    );
    assert!(late < 0.5 * early && buckled > 0.01);
}

#[test]
fn a_rod_swings_a_heavy_weight_without_stretching_or_gaining_energy() {
    for inputs in [
        "bending = 0, clamp_root = false",
        "bending = 1, clamp_root = false",
        "bending = 50",
    ] {
        let birth = "Particle.position.x = 2 * s; Particle.mass = select(1.0, 1000.0, s == 1);";
        let frames = Rope {
            links: 64,
            birth,
            inputs,
            ..ROD
        }
        .run(300);
        let worst = most(frames.iter().map(|[positions, _]| stretch(positions, 2.0)));
        let energy = |[positions, velocities]: &[Vec<DVec3>; 2]| -> f64 {
            let each = positions
                .iter()
                .zip(velocities)
                .map(|(p, v)| G * p.y + v.length_squared() / 2.0);
            each.zip(1..)
                .map(|(energy, number)| energy * if number == 64 { 1e3 } else { 1.0 })
                .sum()
        };
        let gain = most(frames.iter().map(energy));
        println!("heavy tip, {inputs}: stretch {worst:.4}%, most energy {gain:+.1e} J");
        assert!(worst <= 0.1 && gain <= 0.0);
    }
}

#[test]
fn a_shaken_tree_does_not_stretch() {
    let pins = "{ module = 'pin_ends', start = '0.2 * sin(vec3f(12, 7, 9) * Engine.time)' }";
    let birth = format!("{HEAP} Particle.mass = 0.05;");
    for (solver, inputs) in [
        ("rod_solver", "bending = 0.05"),
        ("rod_solver", "bending = 20"),
        ("rope_solver", "length = 12.6"),
    ] {
        let frames = Rope {
            links: 64,
            keys: "branching = true",
            birth: &birth,
            pins,
            solver,
            inputs,
            ..ROD
        }
        .run(240);
        let worst = most(
            frames
                .iter()
                .flat_map(|[p, _]| (1..64).map(|i| percent_off(p[i].distance(p[i / 2]), 0.2))),
        );
        println!("shaken tree, {solver}, {inputs}: stretch {worst:.3}%");
        assert!(worst <= 0.2);
    }
}

#[test]
fn a_vibrating_rod_keeps_its_frequency_and_most_of_its_amplitude() {
    // The first mode of a cantilever has ω = 3.516 √(EI / m L³).
    let inputs = format!("bending = {}", (TAU * 2.8 / 3.516).powi(2));
    let birth = format!(
        "{} let k = 1.8751 * s; Particle.velocity.y = 0.1 * (cosh(k) - cos(k) - 0.7341 * (sinh(k) - sin(k)));",
        ROD.birth
    );
    let frames = Rope {
        birth: &birth,
        forces: "",
        inputs: &inputs,
        ..ROD
    }
    .run(240);
    let tip: Vec<[f64; 2]> = frames.iter().map(|[p, v]| [p[32].y, v[32].y]).collect();
    let crossings: Vec<usize> = (1..240)
        .filter(|step| tip[step - 1][0] > 0.0 && tip[*step][0] <= 0.0)
        .collect();
    let time =
        |step: usize| (step as f64 + tip[step][0] / (tip[step - 1][0] - tip[step][0])) / 60.0;
    let amplitude = |step: usize| tip[step][0].hypot(tip[step][1] / (TAU * 2.8));
    let (first, last) = (crossings[0], crossings[10]);
    let lost = 100.0 * (1.0 - (amplitude(last) / amplitude(first)).powf(0.1));
    let error = percent_off(10.0 / (time(last) - time(first)), 2.8);
    println!("vibration: loses {lost:.2}% a period; frequency off by {error:.2}%");
    assert!(lost > 0.0 && lost <= 6.0 && error < 1.0);
}

#[test]
fn an_end_moment_bends_a_rod_into_a_circle_and_so_does_curl() {
    let bend = "Particle.torque.z += 3.14159 * f32(Particle.link_order == 1);";
    // The root's frame is the world's, so the links' y stays up.
    for (load, axis) in [
        (bend, DVec3::Y),
        ("Particle.rod_curl.y = 3.14159;", DVec3::NEG_Z),
    ] {
        let positions = Rope {
            forces: &loaded(load, 6.0),
            inputs: "bending = 1",
            ..ROD
        }
        .end(420);
        assert_near(positions[32].dot(axis), 2.0 / PI, 0.002);
        assert_near(positions[32].x, 0.0, 0.04);
    }
}

#[test]
fn a_rod_keeps_any_rest_shape_and_a_free_one_keeps_its_momentum() {
    let birth =
        "Particle.position = 0.3 * vec3f(sin(9 * s), 2 * s * s, cos(5 * s)); Particle.mass = 0.1;
        Particle.velocity = vec3f(1, 0, 0) + cross(vec3f(1, 3, 2), Particle.position);";
    let frames = Rope {
        birth,
        forces: "",
        pins: "",
        inputs: "bending = 2000",
        ..ROD
    }
    .run(120);
    let ([first, early], [last, late]) = (&frames[0], &frames[119]);
    for (a, b) in [(0, 32), (5, 20), (12, 27)] {
        assert_near(last[a].distance(last[b]), first[a].distance(first[b]), 1e-3);
    }
    assert_close(
        late.iter().sum::<DVec3>() / 33.0,
        (early.iter().sum::<DVec3>() / 33.0).into(),
        0.01,
    );
}

#[test]
fn a_tree_lies_on_a_slope_until_it_is_steeper_than_its_friction() {
    let slid = |friction: f64| {
        let birth = format!(
            "{HEAP} Particle.position = vec3f(Particle.position.x, 0.021, Particle.position.y); Particle.mass = 0.05;"
        );
        let inputs = format!("bending = 2, radius = 0.02, friction = {friction}");
        let forces = "{ module = 'gravity', acceleration = [4, -10, 0] },";
        let rest = "[[collider]]\nshape = 'plane'";
        let frames = Rope {
            links: 16,
            keys: "branching = true",
            birth: &birth,
            forces,
            pins: "",
            inputs: &inputs,
            rest,
            ..ROD
        }
        .run(90);
        assert!(
            frames
                .iter()
                .flat_map(|[positions, _]| positions)
                .all(|p| p.y > 0.019)
        );
        (
            frames[89][1][0].x - frames[29][1][0].x,
            frames[89][0][0].x - frames[29][0][0].x,
        )
    };
    assert_near(slid(0.5).1, 0.0, 1e-3);
    assert_near(slid(0.3).0, 4.0 - 0.3 * 10.0, 0.05);
}

#[test]
fn a_rod_falls_over_a_sphere_without_entering_it() {
    for inputs in [
        "bending = 0.01, radius = 0.02",
        "bending = 30, radius = 0.02, friction = 0.4",
    ] {
        let birth = "Particle.position = vec3f(2 * s - 0.9, 1.2, 0.02);";
        let rest = "[[collider]]\nshape = 'sphere'\nradius = 0.5";
        let frames = Rope {
            links: 64,
            birth,
            pins: "",
            inputs,
            rest,
            ..ROD
        }
        .run(150);
        let depth = most(
            frames
                .iter()
                .flat_map(|[positions, _]| positions)
                .map(|p| (0.52 - p.length()) * 1e3),
        );
        let worst = most(frames.iter().map(|[positions, _]| stretch(positions, 2.0)));
        println!("sphere, {inputs}: {depth:.3} mm inside, stretch {worst:.3}%");
        assert!(depth.abs() <= 1.0 && worst <= 0.5);
    }
}

#[test]
fn a_rod_recovers_from_abuse() {
    let pins = [
        "{ module = 'pin_ends', end = 'vec3f(select(0.8, 2.0, Engine.step < 30), 0, 0)' }",
        "{ module = 'pin_ends', start = 'vec3f(select(0.0, 10.0, Engine.step >= 10), 0, 0)' }",
        "{ module = 'pin_ends', end = [0, 0, 0] }",
    ];
    for inputs in [
        "bending = 0",
        "bending = 0.1",
        "bending = 1000, twisting = 30",
    ] {
        for pins in pins {
            let [positions, velocities] = &Rope {
                forces: DAMPED,
                pins,
                inputs,
                ..ROD
            }
            .run(150)[149];
            let (worst, speed) = (
                stretch(positions, 1.0),
                most(velocities.iter().map(|v| v.length())),
            );
            println!("{inputs}, {pins}: worst link off by {worst:.3}%, speed {speed:.3}");
            assert!(worst <= 1.0 && speed < 1.0);
        }
    }
}

#[test]
fn links_of_no_length_stay_closed() {
    for (birth, span) in [
        ("", 0.0),
        (
            "Particle.position.y = -floor(f32(Particle.link_index) / 4) / 8;",
            1.0,
        ),
    ] {
        let positions = Rope {
            birth,
            inputs: "bending = 1",
            ..ROD
        }
        .end(60);
        assert_near(positions[32].length(), span, 2e-3);
    }
}
