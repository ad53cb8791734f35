//! Animated glTF surfaces: `.posed`, the modules that use it, and drawing.

use std::f64::consts::FRAC_PI_2;

use glam::{DQuat, DVec3};
use serde_json::{Value, json};

use crate::renderers::*;
use crate::support::*;

#[derive(Default)]
pub struct Gltf {
    bytes: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl Gltf {
    pub fn view(&mut self, bytes: &[u8]) -> usize {
        self.views
            .push(json!({"buffer": 0, "byteOffset": self.bytes.len(), "byteLength": bytes.len()}));
        self.bytes.extend(bytes);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        self.views.len() - 1
    }

    fn accessor(&mut self, ty: &str, component: u32, count: usize, bytes: &[u8]) -> usize {
        let view = self.view(bytes);
        self.accessors.push(json!({"bufferView": view, "componentType": component, "type": ty, "count": count, "min": [0, 0, 0], "max": [1, 1, 1]}));
        self.accessors.len() - 1
    }

    pub fn floats(&mut self, ty: &str, values: &[f32]) -> usize {
        let size = if ty == "MAT4" {
            16
        } else {
            ty[3..].parse().unwrap_or(1)
        };
        self.accessor(ty, 5126, values.len() / size, bytemuck::cast_slice(values))
    }

    /// As `d.gltf`.
    pub fn write(self, project: &Project, mut file: Value) {
        file["asset"] = json!({"version": "2.0"});
        file["buffers"] = json!([{"uri": "d.bin", "byteLength": self.bytes.len()}]);
        (file["bufferViews"], file["accessors"]) = (self.views.into(), self.accessors.into());
        std::fs::write(project.path("d.bin"), self.bytes).unwrap();
        project.write("d.gltf", &file.to_string());
    }
}

/// The triangle (0, 0), (1, 0), (0, 1). In one second:
/// - a morph target lifts its corner on y by 0.5 along z;
/// - a joint at x = 0.25 turns by a right angle about z. It moves the corner on x wholly, and that on y by half.
fn project(data: &str, scene: &str) -> Project {
    let (project, mut file) = (
        Project::new(&framed(&format!(
            "data.d = {{ file = 'd.gltf', {data} }}\n{scene}"
        ))),
        Gltf::default(),
    );
    let attributes = json!({
        "POSITION": file.floats("VEC3", &[0., 0., 0., 1., 0., 0., 0., 1., 0.]),
        "JOINTS_0": file.accessor("VEC4", 5121, 3, &[0, 1, 0, 0].repeat(3)),
        "WEIGHTS_0": file.floats("VEC4", &[1., 0., 0., 0., 0., 1., 0., 0., 0.5, 0.5, 0., 0.]),
    });
    let target = json!({"POSITION": file.floats("VEC3", &[0., 0., 0., 0., 0., 0., 0., 0., 0.5])});
    let inverses = file.floats(
        "MAT4",
        [0.0, -0.25]
            .map(|x| glam::Mat4::from_translation(glam::Vec3::X * x).to_cols_array())
            .as_flattened(),
    );
    let times = file.floats("SCALAR", &[0., 1.]);
    let turns = file.floats(
        "VEC4",
        &[0., 0., 0., 1., 0., 0., 0.5_f32.sqrt(), 0.5_f32.sqrt()],
    );
    let channels = json!([{"sampler": 0, "target": {"node": 2, "path": "rotation"}}, {"sampler": 1, "target": {"node": 0, "path": "weights"}}]);
    file.write(&project, json!({
        "scenes": [{"nodes": [0, 1]}], "nodes": [{"mesh": 0, "skin": 0}, {"children": [2]}, {"translation": [0.25, 0, 0]}],
        "meshes": [{"primitives": [{"attributes": attributes, "targets": [target]}]}], "skins": [{"joints": [1, 2], "inverseBindMatrices": inverses}],
        "animations": [{"name": "Wave", "channels": channels, "samplers": [{"input": times, "output": turns}, {"input": times, "output": times}]}],
    }));
    project
}

/// Where a point of the rest pose is at a time.
fn posed(rest: DVec3, time: f64) -> DVec3 {
    let turned = |point: DVec3| {
        DQuat::from_rotation_z(FRAC_PI_2 * time) * (point - 0.25 * DVec3::X) + 0.25 * DVec3::X
    };
    let lifted = DVec3::new(0.0, 1.0, 0.5 * time);
    rest.x * turned(DVec3::X) + rest.y * (lifted + turned(lifted)) / 2.0
}

fn velocity(rest: DVec3, time: f64) -> DVec3 {
    (posed(rest, time + 1e-6) - posed(rest, time - 1e-6)) / 2e-6
}

const BORN: &str = "particle_spawn = [{ module = 'posed_location', mesh = 'd' }, { wgsl = 'var<particle> rest: vec3f; Particle.rest = Data.d.point(Particle.mesh_choice).position;' }]";
const STUCK: &str = "particle_update = [{ module = 'gravity' }, { module = 'solve_forces' }, { module = 'stick_to_mesh', mesh = 'd' }]";

#[track_caller]
fn assert_on_surface(state: &Value, emitter: &str, place: impl Fn(DVec3) -> [DVec3; 2]) {
    let [rests, positions, velocities] =
        ["rest", "position", "velocity"].map(|name| vectors(of(state, emitter, name)));
    assert_eq!(rests.len(), 20);
    for (index, rest) in rests.into_iter().enumerate() {
        assert_close(positions[index], place(rest)[0].into(), 1e-4);
        assert_close(velocities[index], place(rest)[1].into(), 1e-3);
    }
}

#[test]
fn a_stuck_particle_follows_the_morphed_and_skinned_surface_with_its_velocity() {
    // At this rate, steps fall between the sampled poses.
    let scene = format!("step_rate = 47\n{}", burst(20, &format!("{BORN}\n{STUCK}")));
    let (looping, once) = (project("", &scene), project("loop = false", &scene));
    for (steps, time) in [(11, 10.0 / 47.0), (40, 39.0 / 47.0), (61, 13.0 / 47.0)] {
        assert_on_surface(&looping.sim(steps), "e", |rest| {
            [posed(rest, time), velocity(rest, time)]
        });
    }
    assert_on_surface(&once.sim(61), "e", |rest| [posed(rest, 1.0), DVec3::ZERO]);
}

#[test]
fn a_particle_is_born_on_the_present_pose_with_its_velocity() {
    let project = project("", &burst(20, &format!("start = 0.5\n{BORN}")));
    assert_on_surface(&project.sim(31), "e", |rest| {
        [posed(rest, 0.5), velocity(rest, 0.5)]
    });
}

#[test]
fn each_instance_poses_the_mesh_at_its_own_time_and_place() {
    let project = project(
        "",
        "[[effect]]\nname = 'fox'\nfrom = 'inner.toml'\ninstances = [{ time = 0.25, position = [1, 2, 3], rotation = [0, 90, 0], scale = 2 }]",
    );
    project.write(
        "inner.toml",
        &format!(
            "data.d = 'd.gltf'\n{}",
            burst(20, &format!("position = [0, 1, 0]\n{BORN}\n{STUCK}"))
        ),
    );
    let turn = DQuat::from_rotation_y(FRAC_PI_2);
    assert_on_surface(&project.sim(46), "fox/e", |rest| {
        [
            DVec3::new(1.0, 2.0, 3.0) + turn * (posed(rest, 0.5) + DVec3::Y) * 2.0,
            turn * velocity(rest, 0.5) * 2.0,
        ]
    });
}

#[test]
fn a_rigid_node_turns_its_normals_and_a_still_mesh_is_its_own_pose() {
    let project = project("", &burst(20, &format!("{BORN}\n{STUCK}")));
    let mut file = Gltf::default();
    let positions = file.floats("VEC3", &[0., 0., 0., 1., 0., 0., 0., 0., -1.]);
    let sampler = json!({"input": file.floats("SCALAR", &[0., 1.]), "output": file.floats("VEC4", &[0., 0., 0., 1., 0., 0., 0.5_f32.sqrt(), 0.5_f32.sqrt()])});
    file.write(&project, json!({
        "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0, "rotation": [1, 0, 0, 0]}], "meshes": [{"primitives": [{"attributes": {"POSITION": positions}}]}],
        "animations": [{"channels": [{"sampler": 0, "target": {"node": 0, "path": "rotation"}}], "samplers": [sampler]}],
    }));
    assert_close(
        vectors(column(&project.sim(21), "normal"))[0],
        [-0.5, 0.75_f64.sqrt(), 0.0],
        1e-4,
    );
    project.write("d.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3");
    project.edit("scene.toml", "d.gltf", "d.obj");
    assert_on_surface(&project.sim(5), "e", |rest| [rest, DVec3::ZERO]);
}

#[test]
fn the_mesh_is_drawn_in_the_pose_that_particles_see() {
    let drawn = |keys: &str, steps: u32| {
        red_box(&picture_of(
            &project(
                "",
                &emitter(
                    "e",
                    1,
                    "",
                    &format!("{{ type = 'mesh', lit = false, color = '#f00', {keys} }}"),
                ),
            ),
            steps,
        ))
    };
    for (keys, time) in [
        ("mesh = 'd'", 0.75),
        ("mesh = 'd.gltf', size = 1, animation = 'Wave'", 0.75),
        ("mesh = 'Data.d', time = 2.4", 0.4),
        ("mesh = 'd.gltf', size = 1", 0.0),
    ] {
        let corners = [DVec3::ZERO, DVec3::X, DVec3::Y].map(|rest| posed(rest, time));
        let [low, high] =
            [DVec3::min, DVec3::max].map(|pick| 100.0 * corners.into_iter().reduce(pick).unwrap());
        let expected = [200.0 + low.x, 200.0 - high.y, 200.0 + high.x, 200.0 - low.y];
        drawn(keys, 46)
            .into_iter()
            .zip(expected)
            .for_each(|(found, expected)| assert_near(found.into(), expected, 2.0));
    }
}

#[test]
fn a_wrong_animation_is_an_error_at_its_key() {
    for (keys, words) in [
        (
            "mesh = 'd.gltf', animation = 'Walk'",
            "no animation `Walk`, only `Wave`",
        ),
        ("mesh = 'box', animation = true", "has no animation"),
    ] {
        project(
            "",
            &emitter("e", 1, "", &format!("{{ type = 'mesh', {keys} }}")),
        )
        .assert_refused("scene.toml:11:", words);
    }
}

#[test]
fn a_particle_from_mesh_location_sticks_to_its_own_point() {
    let born = "particle_spawn = [{ module = 'mesh_location', mesh = 'd' }, { wgsl = 'var<particle> rest: vec3f; Particle.rest = Particle.position;' }]";
    let (project, time) = (project("", &burst(20, &format!("{born}\n{STUCK}"))), 0.5);
    assert_on_surface(&project.sim(31), "e", |rest| {
        [posed(rest, time), velocity(rest, time)]
    });
}
