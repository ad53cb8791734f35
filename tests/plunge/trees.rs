//! Chains that branch, grow and break: their topology, their errors and how they are drawn.

use glam::DVec3;
use serde_json::json;

use crate::rod_physics::{HEAP, ROD, loaded, orientations};
use crate::rope_physics::{DAMPED, G, ROPE, Rope, most};
use crate::support::*;

fn chains(links: u32, rest: &str) -> String {
    format!(
        "[[emitter]]\nname = 'e'\nlinks = {links}\ncapacity = {}\nemitter_spawn = [{{ module = 'spawn_burst', count = 2 }}]\n{rest}\n",
        2 * links
    )
}

#[test]
fn parent_and_child_follow_the_tree_and_stop_at_a_cut() {
    let project = Project::new(&chains(
        6,
        "branching = true\nparticle_spawn = [{ wgsl = 'if Particle.link_index >= 3 { Particle.parent_index = array(0u, 1u, 4u)[Particle.link_index - 3]; }' }]
        particle_update = [{ wgsl = '''var<particle> around: vec2i;
            Particle.around = select(vec2i(-1), vec2i(vec2u(Parent.id, Child.id)), vec2(Parent.exists, Child.exists));
            Particle.link_broken = Particle.id == 11;''' }]",
    ));
    let [whole, cut] = &project.every_step(2)[..] else {
        panic!()
    };
    assert_eq!(
        column(whole, "parent_index"),
        &json!([0, 0, 1, 0, 1, 4, 0, 0, 1, 0, 1, 4])
    );
    let mut around = json!([
        [-1, 1],
        [0, 2],
        [1, -1],
        [0, -1],
        [1, 5],
        [4, -1],
        [-1, 7],
        [6, 8],
        [7, -1],
        [6, -1],
        [7, 11],
        [10, -1]
    ]);
    assert_eq!(column(whole, "around"), &around);
    (around[10][1], around[11][0]) = (json!(-1), json!(-1));
    assert_eq!(column(cut, "around"), &around);
}

#[test]
fn a_wrong_topology_is_an_error_or_a_fault_that_names_it() {
    let sets_parent = "[{ wgsl = 'Particle.parent_index = 0u;' }]";
    for (scene, words) in [
        (burst(4, "branching = true"), "needs `links`"),
        (burst(4, "columns = 2"), "needs `links`"),
        (chains(6, "columns = 4"), "whole rows of 4"),
        (
            chains(6, "columns = 3\nbranching = true"),
            "either a tree or a sheet",
        ),
        (chains(6, "renderer = [{ type = 'sheet' }]"), "`columns`"),
        (
            chains(6, &format!("particle_spawn = {sets_parent}")),
            "read-only",
        ),
        (
            chains(
                6,
                &format!("branching = true\nparticle_update = {sets_parent}"),
            ),
            "read-only",
        ),
        (
            burst(
                4,
                "particle_update = [{ wgsl = 'Particle.link_broken = true;' }]",
            ),
            "no `links`",
        ),
        (
            chains(
                6,
                "particle_update = [{ wgsl = 'var<event> a; emit(a, 1);' }]",
            ),
            "stage over chains",
        ),
    ] {
        Project::new(&scene).assert_refused("scene.toml:", words);
    }
    for parent in ["3u", "5u", "0xffffffffu"] {
        let birth = format!("if Particle.link_index == 3 {{ Particle.parent_index = {parent}; }}");
        let scene = chains(
            6,
            &format!("branching = true\nparticle_spawn = [{{ name = 'fork', wgsl = '{birth}' }}]"),
        );
        let output = Project::new(&scene).run("sim scene.toml --steps 2");
        let message = stderr(&output);
        assert!(
            !output.status.success()
                && message.contains("`fork`")
                && message.contains("`parent_index`")
                && message.contains("particle 3"),
            "{message}"
        );
    }
}

#[test]
fn a_users_attribute_with_the_name_of_a_links_stays_the_users() {
    let birth = "var<particle> link_broken: bool; var<particle> link_tension: f32; var<particle> parent_index: vec2f; var<particle> torque: f32;
        Particle.position.x = 2 * s; Particle.link_broken = true; Particle.link_tension = 7; Particle.parent_index.x = 3; Particle.torque = 2;";
    let state = Project::new(&Rope { birth, ..ROPE }.scene()).sim(20);
    assert_eq!(vectors(column(&state, "position")), ROPE.end(20));
    assert_eq!(numbers(column(&state, "link_tension")), [7.0; 64]);
}

#[test]
fn the_link_with_too_much_tension_snaps_and_both_parts_go_on() {
    let rest = "[[emitter]]\nname = 'dust'\ncapacity = 9\non_event = [{ source = 'e', event = 'snap', modules = [{ wgsl = 'var<particle> link: u32; Particle.link = Event.link_index;' }] }]";
    // A force on the tip rises by 100 N a second. Another holds the rope back above link 9.
    let forces = loaded(
        "Particle.force.y = Engine.time * (50 * f32(Particle.link_index == 8) - 100 * f32(Particle.link_index == 9));",
        0.0,
    );
    for (solver, inputs) in [
        ("rope_solver", "length = 1.5"),
        ("rope_solver", "length = 1.5, bending = 1"),
        ("rod_solver", "bending = 1"),
    ] {
        let inputs = format!("{inputs}, break_force = 100");
        let rope = Rope {
            links: 16,
            birth: "Particle.position.y = -1.5 * s;",
            forces: &forces,
            solver,
            inputs: &inputs,
            rest,
            ..ROPE
        };
        let states = Project::new(&rope.scene()).every_step(75);
        assert_eq!(states[57]["emitters"]["dust"]["alive"], 0);
        assert_near(numbers(column(&states[57], "link_tension"))[9], 96.0, 1.5);
        assert_eq!(of(&states[61], "dust", "link"), &json!([9]));
        let last = &states[74];
        assert_eq!(
            column(last, "link_broken"),
            &json!(Vec::from_iter((0..16).map(|link| link == 9)))
        );
        let p = vectors(column(last, "position"));
        assert!(p[8].distance(p[9]) > 0.3);
        (1..16)
            .filter(|link| *link != 9)
            .for_each(|link| assert_near(p[link].distance(p[link - 1]), 0.1, 1e-3));
    }
}

#[test]
fn a_weight_that_hangs_from_birth_breaks_a_rope_only_if_it_is_too_heavy() {
    let birth = "Particle.position.y = -2 * s; Particle.mass = select(0.01, 10.0, s == 1);";
    for (solver, inputs) in [("rope_solver", "length = 2"), ("rod_solver", "bending = 1")] {
        for (share, breaks) in [(1.1, false), (0.9, true)] {
            let inputs = format!("{inputs}, break_force = {}", share * G * 10.62);
            let state = Project::new(
                &Rope {
                    birth,
                    solver,
                    inputs: &inputs,
                    ..ROPE
                }
                .scene(),
            )
            .sim(30);
            assert_eq!(
                column(&state, "link_broken")[1],
                breaks,
                "{solver} at {share}"
            );
            assert_eq!(vectors(column(&state, "position"))[63].y < -2.1, breaks);
        }
    }
}

#[test]
fn a_hoist_carries_just_the_weight_and_needs_a_rod_solver() {
    let birth = "Particle.position.y = -2 * s; Particle.mass = select(0.01, 5.0, s == 1);";
    let hoist = |rope: Rope<'_>| {
        let winch =
            "modules = [{ module = 'winch', length = '2 - 0.4 * System.age' }, { module = 'ro";
        Project::new(
            &Rope { birth, ..rope }
                .scene()
                .replace("modules = [{ module = 'ro", winch),
        )
    };
    for state in &hoist(ROD).every_step(60)[20..] {
        assert_near(
            numbers(column(state, "link_tension"))[32],
            5.0 * G,
            0.1 * 5.0 * G,
        );
    }
    hoist(ROPE).assert_refused("scene.toml:", "without `rod_solver`");
}

#[test]
fn a_rod_lands_on_a_bar_with_much_longer_links() {
    let birth = "let is_bar = Particle.ribbon_id == 0; Particle.pinned = is_bar; Particle.mass = 0.05;
        Particle.position = select(vec3f(0.25, 0.15, 1.2 * s - 0.6), vec3f(8 * s - 4, 0, 0), is_bar);";
    let stages = "[[emitter.stage]]\nname = 'touch'\nmodules = [{ module = 'rope_collision' }]";
    let p = Rope {
        links: 17,
        chains: 2,
        birth,
        forces: DAMPED,
        pins: "",
        stages,
        inputs: "bending = 5",
        ..ROD
    }
    .end(90);
    assert_near(p[17 + 8].y, 0.04, 0.005);
}
#[test]
fn a_thread_that_snaps_does_not_stop_what_it_held() {
    let birth = "Particle.position.y = -2 * s; Particle.mass = select(0.001, 10.0, s == 1); Particle.velocity.y = -5 * f32(s == 1);";
    let frames = Rope {
        links: 16,
        birth,
        forces: "",
        inputs: "length = 2, break_force = 50",
        ..ROPE
    }
    .run(5);
    assert_near(frames[4][1][15].y, -5.0, 0.05);
}

#[test]
fn every_solver_follows_a_tree_and_a_cut() {
    let birth = format!("{HEAP} Particle.position.y *= -1;");
    let forces = format!(
        "{DAMPED} {{ wgsl = 'Particle.link_broken = Engine.step >= 10 && Particle.link_index == 3;' }},"
    );
    for solver in [
        "rope_follow",
        "rope_one_sided",
        "rope_two_sided",
        "rope_solver",
        "rod_solver",
    ] {
        let inputs = if solver == "rod_solver" {
            "bending = 5"
        } else {
            "length = 3"
        };
        let p = Rope {
            links: 16,
            keys: "branching = true",
            birth: &birth,
            forces: &forces,
            solver,
            inputs,
            ..ROPE
        }
        .end(90);
        assert!(p[3].y < -1.5 && p[2].y > -0.5, "{solver}: {p:?}");
        for i in (1..16).filter(|i| *i != 3) {
            assert!(p[i].distance(p[i / 2]) < 0.21, "{solver}: link {i}");
        }
    }
}

#[test]
fn layouts_are_trees_that_follow_their_seed() {
    let laid_out = |item: &str| {
        let state = Project::new(&chains(
            94,
            &format!("branching = true\nparticle_spawn = [{{ {item} }}]"),
        ))
        .sim(1);
        (
            vectors(column(&state, "position")),
            numbers(column(&state, "parent_index")),
        )
    };
    for (module, first_link, tips) in [("plant", 0.2, 13), ("coral", 0.25 / 3.0, 16)] {
        let (p, parents) = laid_out(&format!("module = '{module}', seed = 4"));
        assert_eq!(p[..94], p[94..]);
        assert_near(p[1].length(), first_link, 1e-4);
        for i in 1..94 {
            let link = p[i].distance(p[parents[i] as usize]);
            assert!(
                link > 0.1 * first_link && link < 1.3 * first_link,
                "{module}: link {i} is {link} m"
            );
        }
        assert_eq!(
            (0..94)
                .filter(|i| !parents.contains(&f64::from(*i)))
                .count(),
            tips
        );
        let (own, _) = laid_out(&format!("module = '{module}'"));
        assert!(own[93].distance(own[187]) > 0.01 && own[93].distance(p[93]) > 0.01);
    }
    let (p, _) = laid_out("module = 'coil', radius = 0.2, turns = 3");
    for (i, point) in p[..94].iter().enumerate() {
        assert_near(point.x.hypot(point.z), 0.2, 1e-5);
        assert_near(point.y, i as f64 / 93.0, 1e-5);
    }
    assert_close(p[31] - p[0], [0.0, 1.0 / 3.0, 0.0], 1e-4);
    assert!(p[0].cross(p[1]).y > 0.0, "it is right-handed");
}

#[test]
fn a_tree_grows_smoothly_into_the_shape_of_its_birth() {
    let birth = format!("{HEAP} Particle.mass = 0.05;");
    let tree = Rope {
        links: 32,
        keys: "branching = true",
        birth: &birth,
        forces: DAMPED,
        inputs: "bending = 30",
        ..ROD
    };
    let scene = tree.scene().replace(
        "{ module = 'rod_solver'",
        "{ module = 'grow', progress = 'Engine.time / 3' }, { module = 'rod_solver'",
    );
    let states = Project::new(&scene).every_step(240);
    let [positions, velocities] = ["position", "velocity"]
        .map(|name| Vec::from_iter(states.iter().map(|state| vectors(column(state, name)))));
    assert!(positions[0].iter().all(|p| p.length() < 0.005));
    let jolts = velocities
        .windows(2)
        .flat_map(|pair| pair[0].iter().zip(&pair[1]).map(|(a, b)| a.distance(*b)));
    // The growth covers 1.4 m in 3 s. A link that sprouted at once would reach that speed in one step.
    assert!(most(jolts) < 0.25 * 1.4 / 3.0);
    for (grown, born) in positions[239].iter().zip(tree.end(240)) {
        assert_close(*grown, born.into(), 2e-3);
    }
}

#[test]
fn a_winch_moves_its_load_at_the_speed_of_the_rope() {
    let birth = "Particle.position.y = -2 * s; Particle.mass = select(0.02, 20.0, s == 1);";
    let rope = Rope {
        birth,
        inputs: "bending = 0",
        ..ROD
    };
    let winch = "{ module = 'winch', length = '1.1 + 0.8 * cos(2 * Engine.time)' }, { module = 'rod_solver'";
    let states =
        Project::new(&rope.scene().replace("{ module = 'rod_solver'", winch)).every_step(200);
    for (step, state) in states.iter().enumerate().skip(10) {
        let angle = 2.0 * (step + 1) as f64 / 60.0;
        assert_near(
            vectors(column(state, "position"))[32].y,
            -1.1 - 0.8 * angle.cos(),
            0.03,
        );
        assert_near(
            vectors(column(state, "velocity"))[32].y,
            1.6 * angle.sin(),
            0.06,
        );
    }
}

/// Where the picture is red, in a view of 200 pixels that has 60 to a metre around the origin.
fn red_at(scene: &str, flags: &str, steps: u32) -> impl Fn(f64, f64) -> bool + use<> {
    let camera = "camera = { position = [0, 0, 100], target = [0, 0, 0], fov = 1.9097 }\nground = { grid = false }\n";
    let project = Project::new(&format!("{camera}{scene}"));
    let output = project.run(&format!(
        "render scene.toml --steps {steps} --size 200x200 -o a.png {flags}"
    ));
    assert!(output.status.success(), "{}", stderr(&output));
    let picture = project.picture("a.png");
    move |x, y| {
        let [red, green, _] = picture[((100.0 + 60.0 * x) as u32, (100.0 - 60.0 * y) as u32)].0;
        red > 150 && green < 80
    }
}

#[test]
fn every_renderer_follows_a_fork_and_shows_a_cut() {
    // A cross: the trunk runs up from (0, -1), with a branch to each side of the origin. The right one is cut off.
    let cross = "branching = true\nparticle_spawn = [{ wgsl = '''let i = Particle.link_index;
        Particle.position = vec3f(array(0.0, 0, 0, -0.6, -1.2, 0.6, 1.2)[i], array(-1.0, 0, 1, 0, 0, 0, 0)[i], 0);
        Particle.parent_index = array(0u, 0, 1, 1, 3, 1, 5)[i]; Particle.link_broken = i == 5; Particle.color = vec4f(1, 0, 0, 1);''' }]";
    for renderer in [
        "type = 'tube', width = 0.25",
        "type = 'ribbon', width = 0.25",
        "type = 'mesh', mesh = 'box', facing = 'chain', scale = [0.3, 0.3, 1]",
    ] {
        let is_red = red_at(
            &chains(
                7,
                &format!("{cross}\nrenderer = [{{ {renderer}, lit = false }}]"),
            ),
            "",
            1,
        );
        for (x, y) in [
            (0.0, -0.5),
            (0.0, 0.5),
            (-0.3, 0.05),
            (-0.9, 0.0),
            (0.9, 0.0),
        ] {
            assert!(is_red(x, y), "{renderer}: nothing at {x}, {y}");
        }
        // The cut, and where links would be if they followed the order of the particles.
        for (x, y) in [(0.3, 0.0), (-0.3, 0.5)] {
            assert!(!is_red(x, y), "{renderer}: something at {x}, {y}");
        }
    }
}

#[test]
fn a_tube_turns_with_the_twist_of_its_rod() {
    // Half a turn in all. The red half of the tube is on top at the root, and so below at the tip.
    let forces = loaded(
        "Particle.torque.x += 3.1416 * f32(Particle.link_order == 1);",
        4.0,
    );
    let rest = "[[emitter.renderer]]\ntype = 'tube'\nwidth = 0.4\nlit = false
        material = { wgsl = 'Surface.color = vec4f(f32(Surface.uv.y < 0.5), 0, 0, 1);' }";
    for keys in ["", "branching = true"] {
        let scene = Rope {
            keys,
            forces: &forces,
            inputs: "bending = 20, twisting = 1",
            rest,
            ..ROD
        }
        .scene();
        let tip = orientations(&Project::new(&scene).sim(10))[32];
        assert_close(tip * DVec3::Y, [0.0, -1.0, 0.0], 0.06);
        let is_red = red_at(&scene, "", 10);
        assert_eq!(
            [(0.05, 0.1), (0.05, -0.1), (0.95, 0.1), (0.95, -0.1)].map(|(x, y)| is_red(x, y)),
            [true, false, false, true]
        );
    }
}

#[test]
fn a_sheet_is_drawn_from_both_sides_and_the_overlay_shows_frames() {
    for along in [2, -2] {
        let sheet = format!(
            "columns = 3\nparticle_spawn = [{{ module = 'cloth_sheet', corner = [{}, 1, 0], along = [{along}, 0, 0], down = [0, -1.5, 0] }}]
            renderer = [{{ type = 'sheet', lit = false, color = [1, 0, 0, 1] }}]",
            -along / 2
        );
        let is_red = red_at(&chains(12, &sheet), "", 1);
        assert_eq!(
            [(-0.9, 0.9), (0.9, -0.4), (0.0, -0.6), (1.1, 0.0)].map(|(x, y)| is_red(x, y)),
            [true, true, false, false]
        );
    }
    // A quarter turn about z points the red x axis up.
    let is_red = red_at(
        &burst(
            1,
            "particle_spawn = [{ wgsl = 'Particle.orientation = vec4f(0, 0, 0.7071, 0.7071);' }]",
        ),
        "--show frames",
        1,
    );
    let is_on_line = |x: f64, y: f64| is_red(x, y) || is_red(x - 0.015, y + 0.015);
    assert!(is_on_line(0.0, 0.06) && !is_on_line(0.06, 0.0));
}
