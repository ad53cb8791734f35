//! The scene's distance field, and `sdf_collision`.

use glam::DVec3;
use serde_json::json;

use crate::support::*;

const MEASURE: &str = "particle_update = [{ wgsl = '''var<particle> gap: f32; var<particle> normal: vec3f; var<particle> motion: vec3f;
    Particle.gap = scene_distance(Particle.position); Particle.normal = scene_normal(Particle.position); Particle.motion = scene_velocity(Particle.position);''' }]";
const CUBE: &str =
    "v -1 -1 -1\nv 1 -1 -1\nv 1 1 -1\nv -1 1 -1\nv -1 -1 1\nv 1 -1 1\nv 1 1 1\nv -1 1 1
f 1 4 3 2\nf 5 6 7 8\nf 1 2 6 5\nf 2 3 7 6\nf 4 1 5 8\nf 3 4 8 7\n";

/// Particles all around the origin that measure the collider.
fn probes(collider: &str) -> Project {
    Project::new(&burst(
        500,
        &format!(
            "particle_spawn = [{{ module = 'box_location', size = [4, 4, 4] }}]\n{MEASURE}\n[[collider]]\n{collider}"
        ),
    ))
}

#[track_caller]
fn assert_field(project: &Project, tolerance: f64, exact: impl Fn(DVec3) -> f64) {
    let state = project.sim(1);
    let mut aligned = 0;
    for ((p, gap), normal) in vectors(column(&state, "position"))
        .into_iter()
        .zip(numbers(column(&state, "gap")))
        .zip(vectors(column(&state, "normal")))
    {
        assert_near(gap, exact(p), tolerance);
        let slope =
            DVec3::from(DVec3::AXES.map(|axis| exact(p + axis * 1e-6) - exact(p))).normalize();
        aligned += usize::from(slope.dot(normal) > 0.99);
    }
    // Where two surfaces are equally near, a sampled normal is a blend.
    assert!(
        aligned >= if tolerance < 1e-3 { 497 } else { 450 },
        "{aligned}"
    );
}

fn to_box(p: DVec3, half: DVec3) -> f64 {
    if p.abs().cmple(half).all() {
        (p.abs() - half).max_element()
    } else {
        p.distance(p.clamp(-half, half))
    }
}

#[test]
fn each_shape_has_its_exact_distance() {
    let exact = |collider: &str, distance: &dyn Fn(DVec3) -> f64| {
        assert_field(&probes(collider), 1e-4, distance)
    };
    exact("shape = 'sphere'\ncenter = [1, 0, 0]\nradius = 0.7", &|p| {
        p.distance(DVec3::X) - 0.7
    });
    exact(
        "shape = 'plane'\ncenter = [0, 1, 0]\nnormal = [3, 4, 0]",
        &|p| 0.6 * p.x + 0.8 * (p.y - 1.0),
    );
    let turned = glam::DQuat::from_rotation_z(0.3)
        * glam::DQuat::from_rotation_y(0.2)
        * glam::DQuat::from_rotation_x(0.1);
    exact(
        "shape = 'box'\nsize = [1, 2, 3]\nrotation = 'degrees(vec3f(0.1, 0.2, 0.3))'",
        &|p| to_box(turned.inverse() * p, DVec3::new(0.5, 1.0, 1.5)),
    );
    exact(
        "shape = 'capsule'\nstart = [-1, 0, 0]\nend = [1, 0, 0]",
        &|p| p.distance(DVec3::X * p.x.clamp(-1.0, 1.0)) - 0.5,
    );
    exact(
        "shape = 'cylinder'\naxis = [0, 0, 2]\nradius = 1\nheight = 3",
        &|p| {
            to_box(
                DVec3::new(p.x.hypot(p.y), p.z, 0.0),
                DVec3::new(1.0, 1.5, 9.0),
            )
        },
    );
    exact("shape = 'torus'\nradius = 1\ntube_radius = 0.4", &|p| {
        (p.x.hypot(p.z) - 1.0).hypot(p.y) - 0.4
    });
    exact(
        "shape = 'sphere'\n[[collider]]\nshape = 'plane'\ncenter = [0, -1, 0]\n[[collider]]\nshape = 'box'\nenabled = false",
        &|p| (p.length() - 0.5).min(p.y + 1.0),
    );
    for code in [
        "length(p) - User.r",
        "let d = length(p); return d - User.r;",
        "fn sdf(q: vec3f) -> f32 { return length(q) - User.r; }",
    ] {
        exact(
            &format!("shape = 'wgsl'\ncenter = [0, 1, 0]\nwgsl = '{code}'\n[user]\nr = 0.8"),
            &|p| p.distance(DVec3::Y) - 0.8,
        );
    }
}

#[test]
fn meshes_are_baked_from_obj_and_gltf() {
    let project = probes("shape = 'mesh'\nfile = 'cube.obj'\nscale = 1.2\nresolution = 24");
    project.write("cube.obj", CUBE);
    assert_field(&project, 0.05, |p| to_box(p, DVec3::splat(1.2)));

    let rows = |kind: &'static str| {
        CUBE.lines()
            .filter_map(move |line| line.strip_prefix(kind))
            .map(|row| {
                row.split_whitespace()
                    .map(|n| n.parse::<f32>().unwrap())
                    .collect::<Vec<_>>()
            })
    };
    let mut bytes: Vec<u8> = rows("v").flatten().flat_map(f32::to_le_bytes).collect();
    bytes
        .extend(rows("f").flat_map(|quad| [0, 1, 2, 0, 2, 3].map(|corner| quad[corner] as u8 - 1)));
    std::fs::write(project.path("the cube.bin"), bytes).unwrap();
    let gltf = json!({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}],
        "nodes": [{"translation": [0.5, 0, 0], "children": [1]}, {"mesh": 0, "scale": [-1, 0.5, 1]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "buffers": [{"uri": "the%20cube.bin", "byteLength": 132}],
        "bufferViews": [{"buffer": 0, "byteLength": 96}, {"buffer": 0, "byteOffset": 96, "byteLength": 36}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 8, "type": "VEC3", "min": [-1, -1, -1], "max": [1, 1, 1]},
                      {"bufferView": 1, "componentType": 5121, "count": 36, "type": "SCALAR"}]});
    project.write("cube.gltf", &gltf.to_string());
    project.edit("scene.toml", "cube.obj'\nscale = 1.2", "cube.gltf'");
    assert_field(&project, 0.05, |p| {
        to_box(p - 0.5 * DVec3::X, DVec3::new(1.0, 0.5, 1.0))
    });

    project.write("the cube.bin", "short");
    assert!(project.check("scene.toml")[0].contains("shorter than the file says"));
}

#[test]
fn a_mesh_with_a_hole_still_has_an_inside_and_reloads() {
    let project = Project::new(&burst(
        1,
        &format!("{MEASURE}\n[[collider]]\nshape = 'mesh'\nfile = 'cube.obj'\nresolution = 16"),
    ));
    project.write("cube.obj", &CUBE.replace("f 3 4 8 7\n", ""));
    let mut live = project.live();
    let gap = |live: &mut Live| numbers(column(&live.step(1), "gap"))[0];
    assert_near(gap(&mut live), -1.0, 0.01);
    project.write("cube.obj", "v 0 0 0\nf 1 2 3\n");
    assert!(live.expect("error").to_string().contains("not valid OBJ"));
    project.write("cube.obj", "v -1 2 -1\nv 1 2 -1\nv 0 2 1\nf 1 2 3\n");
    assert_eq!(live.reloaded(), [""; 0]);
    assert_near(gap(&mut live), 2.0, 0.01);
}

#[test]
fn colliders_move_and_their_literals_reload_without_a_compile() {
    let project = Project::new(&burst(
        1,
        &format!(
            "{MEASURE}\n[[collider]]\nshape = 'sphere'\nradius = 1
        center = 'vec3f(2 + 3 * System.age, 0, 0)'\nrotation = 'vec3f(0, 0, degrees(0.01 * System.age))'"
        ),
    ));
    let mut live = project.live();
    let state = live.step(60);
    assert_near(numbers(column(&state, "gap"))[0], 4.0, 1e-5);
    assert!(vectors(column(&state, "motion"))[0].distance(DVec3::new(3.0, -0.05, 0.0)) < 1e-3);
    project.edit("scene.toml", "radius = 1", "radius = 2");
    assert_eq!(live.reloaded(), [""; 0]);
    let state = live.step(1);
    assert_near(numbers(column(&state, "gap"))[0], 3.05, 1e-5);
    assert_near(vectors(column(&state, "motion"))[0].x, 3.0, 1e-3);
}

/// One particle's position and velocity after each step.
fn fall(birth: &str, inputs: &str, colliders: &str, steps: u32) -> Vec<[DVec3; 2]> {
    let scene = burst(1, &format!("particle_spawn = [{{ wgsl = '{birth}' }}]
        particle_update = [{{ module = 'gravity' }}, {{ module = 'solve_forces' }}, {{ module = 'sdf_collision', {inputs} }}]\n[[collider]]\n{colliders}"));
    Project::new(&scene)
        .every_step(steps)
        .iter()
        .map(|state| ["position", "velocity"].map(|name| vectors(column(state, name))[0]))
        .collect()
}

#[test]
fn a_particle_inside_is_put_on_the_surface_and_rests_there() {
    for [position, velocity] in fall(
        "Particle.position.y = -0.4;",
        "radius = 0.1, restitution = 0.8",
        "shape = 'box'\ncenter = [0, -1, 0]\nsize = [9, 2, 9]",
        30,
    ) {
        assert!(
            position.distance(0.1 * DVec3::Y) < 1e-5 && velocity.length() < 1e-5,
            "{position} {velocity}"
        );
    }
}

#[test]
fn a_thin_wall_stops_a_fast_particle() {
    let wall = "shape = 'box'\ncenter = [3, 0, 0]\nsize = [0.002, 50, 50]";
    for (height, radius, floor) in [
        (1.0, 0.0, ""),
        (0.02, 0.02, "\n[[collider]]\nshape = 'plane'"),
    ] {
        let birth = format!("Particle.position.y = {height}; Particle.velocity.x = 110;");
        let [position, velocity] = fall(
            &birth,
            &format!("radius = {radius}"),
            &format!("{wall}{floor}"),
            10,
        )[9];
        assert_near(position.x, 2.999 - radius, 1e-4);
        assert_near(velocity.x, 0.0, 1e-4);
    }
    let swept = fall(
        "",
        "radius = 0.01",
        "shape = 'box'\nsize = [0.002, 50, 50]\ncenter = 'vec3f(40 * System.age - 3, 0, 0)'",
        12,
    )[11];
    assert!(
        swept[0].x > 5.0 && (swept[1].x - 40.0).abs() < 0.01,
        "a moving wall takes it along: {swept:?}"
    );
}

#[test]
fn restitution_and_friction_follow_their_definitions() {
    let bounces = fall(
        "Particle.position.y = 2;",
        "restitution = 0.5",
        "shape = 'plane'",
        300,
    );
    assert_near(
        bounces[40..]
            .iter()
            .map(|[position, _]| position.y)
            .fold(0.0, f64::max),
        0.5,
        0.04,
    );
    assert!(bounces[299][0].length() < 1e-5 && bounces[299][1].length() < 1e-5);
    // The slope's tangent is 0.75.
    let slide = |friction: f64| {
        fall(
            "",
            &format!("friction = {friction}"),
            "shape = 'plane'\nnormal = [0.6, 0.8, 0]",
            60,
        )[59]
    };
    assert!(slide(0.8)[0].length() < 1e-4);
    assert_near(slide(0.5)[1].length(), 9.81 * (0.6 - 0.5 * 0.8), 1e-3);
}

#[test]
fn a_particle_gets_out_from_between_overlapping_colliders() {
    let [position, _] = fall(
        "Particle.position = vec3f(0.1, 0.2, 0);",
        "radius = 0.05",
        "shape = 'box'\ncenter = [0, 0.5, 0]\n[[collider]]\nshape = 'plane'",
        30,
    )[29];
    assert!(
        position.distance(DVec3::new(0.55, 0.05, 0.0)) < 0.01,
        "{position}"
    );
}

#[test]
fn a_collider_that_only_passes_by_moves_nothing() {
    let colliders = "shape = 'box'\nsize = [9, 9, 1]\ncenter = 'vec3f(20 * System.age, 0, 0.54)'\n[[collider]]\nshape = 'box'\ncenter = [0.2, 0, 0]\nsize = [0.02, 9, 9]";
    assert!(
        fall("", "radius = 0", colliders, 6)
            .iter()
            .all(|[position, _]| position.x == 0.0 && position.z == 0.0)
    );
}

#[test]
fn many_colliders_of_one_shape_give_the_nearest() {
    let spheres: String = (0..61)
        .map(|at| {
            format!(
                "[[collider]]\nshape = 'sphere'\ncenter = [{at}, 0, 0]\nradius = {}\n",
                0.1 + 0.001 * f64::from(at)
            )
        })
        .collect();
    let query = "particle_update = [{ wgsl = 'Particle.size = scene_distance(vec3f(f32(Particle.id), 0.3, 0));' }]";
    let scene = format!(
        "[[collider]]\nshape = 'box'\ncenter = [61, 0, 0]\n{spheres}{}",
        burst(62, query)
    );
    for (at, distance) in (0..).zip(numbers(column(&Project::new(&scene).sim(1), "size"))) {
        assert_near(
            distance,
            if at == 61 {
                -0.2
            } else {
                0.2 - 0.001 * f64::from(at)
            },
            1e-5,
        );
    }
}
