//! `rope_solver` against physics, at 4 substeps. With `--nocapture` these print the figures in docs/ropes.md.

use std::f64::consts::PI;

use glam::DVec3;

use crate::support::*;

pub const G: f64 = 9.81;

/// A scene with one emitter of chains, `e`. Its fields are TOML.
#[derive(Clone)]
pub struct Rope<'a> {
    pub links: u32,
    pub chains: u32,
    /// More keys of the emitter.
    pub keys: &'a str,
    /// WGSL, with `s` running from 0 at the root to 1 at the tip.
    pub birth: &'a str,
    pub forces: &'a str,
    pub pins: &'a str,
    /// The stages before the solver's, and what follows the emitter.
    pub stages: &'a str,
    pub rest: &'a str,
    pub solver: &'a str,
    pub inputs: &'a str,
}

pub const ROPE: Rope<'static> = Rope {
    links: 64,
    chains: 1,
    keys: "",
    birth: "Particle.position.x = 2 * s;",
    forces: "{ module = 'gravity' },",
    pins: "{ module = 'pin_ends' }",
    stages: "",
    rest: "",
    solver: "rope_solver",
    inputs: "length = 2",
};
const SOLVERS: [&str; 2] = ["rope_solver", "rope_two_sided"];
pub const DAMPED: &str = "{ module = 'gravity' }, { module = 'drag', drag = 4 },";

impl Rope<'_> {
    pub fn scene(&self) -> String {
        let Self {
            links,
            chains,
            keys,
            birth,
            forces,
            pins,
            stages,
            rest,
            solver,
            inputs,
        } = self;
        let stage = if solver.ends_with("sided") {
            "iterations = 16"
        } else {
            "over = 'chains'"
        };
        format!(
            "[[emitter]]\nname = 'e'\nlinks = {links}\ncapacity = {}\nsubsteps = 4\n{keys}
            emitter_spawn = [{{ module = 'spawn_burst', count = {chains} }}]
            particle_spawn = [{{ wgsl = '''let s = Particle.link_order; {birth}''' }}]
            particle_update = [{forces} {{ module = 'solve_forces' }}, {pins}]
            {stages}
            [[emitter.stage]]\nname = 'solve'\n{stage}\nmodules = [{{ module = '{solver}', {inputs} }}]
            [[emitter.stage]]\nname = 'finish'\nmodules = [{{ module = 'accurate_velocity' }}]
            {rest}",
            links * chains
        )
    }

    /// The positions and velocities after each step.
    pub fn run(&self, steps: u32) -> Vec<[Vec<DVec3>; 2]> {
        let states = Project::new(&self.scene()).lines(&format!(
            "sim scene.toml --steps {steps} --every 1 --attributes position,velocity"
        ));
        let frames: Vec<_> = states
            .iter()
            .map(|state| ["position", "velocity"].map(|name| vectors(column(state, name))))
            .collect();
        assert!(
            frames
                .iter()
                .all(|[positions, _]| positions.len() as u32 == self.links * self.chains),
            "a particle was lost"
        );
        frames
    }

    pub fn end(&self, steps: u32) -> Vec<DVec3> {
        vectors(column(&Project::new(&self.scene()).sim(steps), "position"))
    }
}

pub fn most(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(f64::MIN, f64::max)
}

/// The worst error in a link's length, in percent.
pub fn stretch(positions: &[DVec3], length: f64) -> f64 {
    let rest = length / (positions.len() - 1) as f64;
    most(
        positions
            .windows(2)
            .map(|link| (link[0].distance(link[1]) / rest - 1.0).abs() * 100.0),
    )
}

pub fn percent_off(found: f64, expected: f64) -> f64 {
    (found / expected - 1.0).abs() * 100.0
}

#[test]
fn a_swinging_rope_neither_stretches_nor_gains_energy() {
    for (solver, links, tip_mass) in SOLVERS.into_iter().flat_map(|solver| {
        [
            (solver, 64, 1.0),
            (solver, 64, 1e3),
            (solver, 256, 1.0),
            (solver, 256, 1e3),
        ]
    }) {
        let birth = format!(
            "Particle.position.x = 2 * s; Particle.mass = select(1.0, {tip_mass:?}, s == 1);"
        );
        let frames = Rope {
            links,
            birth: &birth,
            solver,
            ..ROPE
        }
        .run(300);
        let masses = || (1..=links).map(|number| if number == links { tip_mass } else { 1.0 });
        let energy = |[positions, velocities]: &[Vec<DVec3>; 2]| -> f64 {
            masses()
                .zip(positions.iter().zip(velocities))
                .map(|(mass, (p, v))| mass * (G * p.y + v.length_squared() / 2.0))
                .sum()
        };
        // It starts with none, and could release this much by hanging straight down.
        let available: f64 = masses()
            .zip(0..)
            .map(|(mass, index)| mass * G * 2.0 * f64::from(index) / f64::from(links - 1))
            .sum();
        let (worst, gain) = (
            most(frames.iter().map(|[positions, _]| stretch(positions, 2.0))),
            most(frames.iter().map(energy)) / available,
        );
        let kept = 1.0 + energy(&frames[59]) / available;
        println!(
            "swing, {solver}, {links} particles, tip {tip_mass}x: stretch {worst:.3}%, most energy {gain:+.1e}, kept after 1 s {kept:.3}"
        );
        assert!(solver != "rope_solver" || worst <= 0.15 && gain <= 0.0 && kept > 0.85);
    }
}

#[test]
fn a_hanging_rope_is_a_catenary() {
    // It starts slack, or squeezed into a straight line.
    let births = [
        "Particle.position = vec3f(1.5 * s, -1.32 * min(s, 1 - s), 0);",
        "Particle.position.x = 1.5 * s;",
    ];
    for (solver, birth) in SOLVERS
        .into_iter()
        .flat_map(|solver| births.map(|birth| (solver, birth)))
    {
        let positions = Rope {
            birth,
            forces: DAMPED,
            pins: "{ module = 'pin_ends', hold_tip = true }",
            solver,
            ..ROPE
        }
        .end(360);
        let error = percent_off(most(positions.iter().map(|p| -p.y)), 0.58867);
        println!("catenary, {solver}: sag off by {error:.3}%");
        assert!(solver != "rope_solver" || error <= 0.1);
    }
}

#[test]
fn a_hanging_chain_swings_with_its_natural_period() {
    // The first mode is J0(2.4048 sqrt(1 - s)). The tip stands for half a link, so it has half the mass.
    let birth = "let x = 1.4458 * (1 - s); let mode = 1 - x + x * x / 4 - x * x * x / 36 + x * x * x * x / 576;
        Particle.position.y = -2 * s; Particle.velocity.x = 0.05 * mode; Particle.mass = select(1.0, 0.5, s == 1);";
    for solver in SOLVERS {
        let sway: Vec<f64> = Rope {
            birth,
            solver,
            ..ROPE
        }
        .run(620)
        .iter()
        .map(|[positions, _]| mean(positions.iter().map(|p| p.x)))
        .collect();
        let crossings = sway
            .windows(2)
            .zip(0..)
            .filter(|(pair, _)| pair[0] > 0.0 && pair[1] <= 0.0);
        let times: Vec<f64> = crossings
            .map(|(pair, step)| (f64::from(step) + pair[0] / (pair[0] - pair[1])) / 60.0)
            .collect();
        let error = percent_off(
            (times[3] - times[0]) / 3.0,
            4.0 * PI / 2.4048 * (2.0 / G).sqrt(),
        );
        println!("period, {solver}: off by {error:.3}%");
        assert!(solver != "rope_solver" || error <= 0.2);
    }
}

#[test]
fn a_cantilever_sags_as_a_beam_does() {
    for links in [16, 32, 64] {
        // One kilogram a metre.
        let birth = "Particle.position.x = s; Particle.mass = select(1.0, 0.5, s == 1) / f32(Chain.count - 1);";
        let tip = Rope {
            links,
            birth,
            forces: DAMPED,
            inputs: "length = 1, bending = 100, root_direction = [1, 0, 0]",
            ..ROPE
        }
        .end(180)[links as usize - 1];
        let error = percent_off(-tip.y, G / (8.0 * 100.0));
        println!("cantilever, {links} particles: sag off by {error:.3}%");
        assert!(error <= 1.0);
    }
}

#[test]
fn a_rope_falls_over_a_sphere_without_entering_it() {
    let collision = "}, { module = 'sdf_collision', radius = 0.02";
    for (solver, extra) in [
        ("rope_solver", ", radius = 0.02"),
        (
            "rope_solver",
            ", radius = 0.02, friction = 0.4, bending = 2",
        ),
        ("rope_two_sided", collision),
    ] {
        for (pins, x) in [("", -0.9), ("{ module = 'pin_ends' }", -1.0)] {
            let (birth, inputs) = (
                format!("Particle.position = vec3f({x:?} + 2 * s, 1.2, 0.02);"),
                format!("length = 2 {extra}"),
            );
            let frames = Rope {
                birth: &birth,
                pins,
                solver,
                inputs: &inputs,
                rest: "[[collider]]\nshape = 'sphere'\nradius = 0.5",
                ..ROPE
            }
            .run(150);
            let depth = most(
                frames
                    .iter()
                    .flat_map(|[positions, _]| positions)
                    .map(|p| (0.52 - p.length()) * 1e3),
            );
            let worst = most(frames.iter().map(|[positions, _]| stretch(positions, 2.0)));
            println!("sphere, {solver} {extra} {pins}: {depth:.3} mm inside, stretch {worst:.3}%");
            assert!(depth > -1.0, "it never touched");
            assert!(solver != "rope_solver" || depth <= 1.0 && worst <= 0.5);
        }
    }
}

#[test]
fn friction_holds_a_half_wrap_up_to_the_capstan_ratio() {
    // The rope is light beside the two weights, hangs 0.4 m on each side, and runs 0.2 m from the cylinder's axis.
    let length = 0.8 + PI * 0.2;
    let slip = |share: f64| {
        let birth = format!(
            "let d = s * {length} - 0.4; let angle = clamp(d / 0.2, 0, {PI});
            Particle.position = vec3f(-0.2 * cos(angle), 0.2 * sin(angle) - abs(d - angle * 0.2), 0);
            Particle.mass = select(select(0.001, 1.0, s == 0), {}, s == 1);",
            share * (0.3 * PI).exp()
        );
        let inputs = format!("length = {length}, radius = 0.01, friction = 0.3");
        let frames = Rope {
            birth: &birth,
            pins: "",
            inputs: &inputs,
            rest: "[[collider]]\nshape = 'cylinder'\naxis = [0, 0, 1]\nradius = 0.19",
            ..ROPE
        }
        .run(45);
        let [early, middle, late] = [14, 29, 44].map(|step| -frames[step][0][63].y);
        (
            late - early,
            (late - 2.0 * middle + early) / 0.25_f64.powi(2),
        )
    };
    let slips = [0.8, 0.95, 1.05, 1.2].map(slip);
    // Sliding, the weights accelerate at g (m - r) / (m + r), which gives the ratio r that friction really holds.
    let held = 1.2 * (G - slips[3].1) / (G + slips[3].1);
    println!(
        "capstan: slid {:.5?} m at 0.8, 0.95, 1.05 and 1.2 times the ratio; sliding, it holds {held:.3} times it",
        slips.map(|slip| slip.0)
    );
    assert!(slips[0].0.abs() < 1e-3 && slips[3].0 > 0.1 && (0.95..1.05).contains(&held));
}

#[test]
fn a_rope_recovers_from_abuse() {
    let cases = [
        (
            "pulled apart",
            ROPE.birth,
            "{ module = 'pin_ends', end = 'vec3f(1.5 + 2 * max(sin(Engine.time * 6.2832), 0) * f32(Engine.step < 30), 0, 0)' }",
            30,
        ),
        (
            "held apart",
            ROPE.birth,
            "{ module = 'pin_ends', end = 'vec3f(select(1.5, 3.0, Engine.step < 30), 0, 0)' }",
            30,
        ),
        (
            "thrown",
            "Particle.position.y = -2 * s;",
            "{ module = 'pin_ends', start = 'vec3f(select(0.0, 10.0, Engine.step >= 10), 0, 0)' }",
            11,
        ),
        ("collapsed", "", ROPE.pins, 0),
        ("collapsed and free", "", "", 0),
    ];
    for (solver, extra) in [
        ("rope_solver", ""),
        ("rope_solver", ", bending = 1"),
        ("rope_two_sided", ""),
    ] {
        for (case, birth, pins, ends) in cases {
            // `sim` fails on anything that is not finite.
            let worst = stretch(
                &Rope {
                    birth,
                    pins,
                    solver,
                    inputs: &format!("length = 2 {extra}"),
                    ..ROPE
                }
                .end(ends + 60),
                2.0,
            );
            println!("{case}, {solver}{extra}: worst link off by {worst:.3}% after 60 steps");
            assert!(solver != "rope_solver" || worst <= 1.0);
        }
    }
}

#[test]
fn a_rope_comes_to_rest_across_a_taut_one() {
    for (solver, radius, height) in [
        ("rope_solver", 0.02, 0.3),
        ("rope_solver", 0.01, 1.0),
        ("rope_two_sided", 0.02, 0.3),
    ] {
        let birth = format!("Particle.position = select(vec3f(0.01, {height:?}, 2 * s - 1), vec3f(2 * s - 1, 0, 0), Particle.ribbon_id == 0);
            Particle.pinned = Particle.ribbon_id == 0 && (s == 0 || s == 1);");
        let stages = format!(
            "[[emitter.stage]]\nname = 'touch'\nmodules = [{{ module = 'rope_collision', radius = {radius} }}]"
        );
        let forces = "{ module = 'gravity' }, { module = 'drag', drag = 1.5 },";
        let frames = Rope {
            chains: 2,
            birth: &birth,
            forces,
            pins: "",
            stages: &stages,
            solver,
            ..ROPE
        }
        .run(420);
        let [positions, velocities] = &frames[419];
        let (taut, dropped) = positions.split_at(64);
        let top = dropped.iter().max_by(|a, b| a.y.total_cmp(&b.y)).unwrap();
        let above = top.y
            - taut
                .iter()
                .min_by(|a, b| a.distance(*top).total_cmp(&b.distance(*top)))
                .unwrap()
                .y;
        let (speed, worst) = (
            most(velocities.iter().map(|v| v.length())),
            most(
                frames
                    .iter()
                    .map(|[positions, _]| stretch(&positions[64..], 2.0)),
            ),
        );
        println!(
            "crossing, {solver}, radius {radius} from {height} m: rests {above:.4} m above, at {speed:.4} m/s; stretch {worst:.3}%"
        );
        assert!(above > radius && above < 3.5 * radius && speed < 0.05);
        assert!(solver != "rope_solver" || worst <= 0.5);
        assert!(
            dropped[0].y < -0.8 && dropped[63].y < -0.8,
            "both ends hang down"
        );
    }
}

const DIRECT: [(&str, &str); 2] = [
    ("rope_solver", "length = 2"),
    ("rod_solver", "bending = 0, clamp_root = false"),
];

#[test]
fn a_slow_swing_is_the_same_far_from_the_origin() {
    for (solver, inputs) in DIRECT {
        let [near, far, farther] = [0.0, 100.0, 500.0].map(|offset| {
            let birth = format!(
                "Particle.position = vec3f({offset:?}) + 2 * s * vec3f(sin(0.01), -cos(0.01), 0);"
            );
            let frames = Rope {
                links: 32,
                birth: &birth,
                solver,
                inputs,
                ..ROPE
            }
            .run(300);
            frames
                .iter()
                .map(|[positions, _]| positions[31].x - offset)
                .collect::<Vec<_>>()
        });
        let error = most(
            [far, farther]
                .iter()
                .flat_map(|swing| swing.iter().zip(&near).map(|(a, b)| (a - b).abs())),
        );
        println!(
            "far swing, {solver}: {:.3} mm from the swing of 20 mm at the origin",
            error * 1e3
        );
        assert!(near.iter().any(|x| *x < -0.015) && error < 5e-4);
    }
}

#[test]
fn a_large_force_on_a_light_particle_is_felt_in_full() {
    for (solver, inputs) in DIRECT {
        // The rope pulls a weight of 100 kg, in space.
        let birth = "Particle.position.x = 2 * s; Particle.mass = select(0.01, 100.0, s == 0);";
        let forces = "{ wgsl = 'Particle.force.x += 500 * f32(Particle.link_order == 1);' },";
        let state = Project::new(
            &Rope {
                birth,
                forces,
                pins: "",
                solver,
                inputs,
                ..ROPE
            }
            .scene(),
        )
        .sim(60);
        assert_near(
            vectors(column(&state, "velocity"))[0].x,
            500.0 / 100.63,
            0.01,
        );
        assert_near(numbers(column(&state, "link_tension"))[63], 500.0, 1.0);
    }
}

#[test]
fn an_overhand_knot_holds_many_times_the_ropes_weight() {
    // An open trefoil with straight tails, cut into equal links.
    let curve = |u: f64| {
        let t = u.clamp(0.45 - PI, PI - 0.45);
        let r = 2.0 - (3.0 * t).cos();
        0.06 * DVec3::new(
            r * (2.0 * t).cos(),
            r * (2.0 * t).sin() + 6.0 * (t - u),
            (3.0 * t).sin(),
        )
    };
    let mut points = vec![curve(-3.6)];
    for step in 0..72_000 {
        let point = curve(-3.6 + f64::from(step) * 1e-4);
        points.extend((point.distance(*points.last().unwrap()) >= 0.03).then_some(point));
    }
    let list: Vec<String> = points
        .iter()
        .map(|p| format!("vec3f({:.6}, {:.6}, {:.6})", p.x, p.y, p.z))
        .collect();
    let birth = format!(
        "Particle.position = array({})[Particle.link_index]; Particle.mass = 0.01;",
        list.join(", ")
    );
    let (links, length) = (points.len() as u32, 0.03 * (points.len() - 1) as f64);
    for (solver, inputs) in [
        ("rope_solver", format!("length = {length}")),
        ("rod_solver", "bending = 0.0001".into()),
    ] {
        for weights in [100.0, 700.0] {
            let load = weights * G * 0.01 * f64::from(links);
            let forces = format!(
                "{{ wgsl = 'Particle.force.y -= {load:?} * pow(saturate(Engine.time / 3), 3) * f32(Particle.link_order == 1);' }}, {{ module = 'drag', drag = 6 }},"
            );
            let stages = "[[emitter.stage]]\nname = 'touch'\nmodules = [{ module = 'rope_collision', radius = 0.02 }]";
            let rope = Rope {
                links,
                birth: &birth,
                forces: &forces,
                stages,
                solver,
                inputs: &inputs,
                ..ROPE
            };
            let positions = rope.end(300);
            let taken_up = length - positions[0].distance(positions[links as usize - 1]);
            println!(
                "knot, {solver}, {weights} weights: takes up {:.1} diameters",
                taken_up / 0.04
            );
            // A tight overhand knot takes up 10.1 diameters of an ideal rope, and one that has passed through none.
            assert_near(taken_up / 0.04, 10.1, 1.0);
        }
    }
}
