//! Rebuilds what a renderer draws from the files of its vertex animation alone.

use glam::{DQuat, DVec3};
use serde_json::Value;

use crate::baking::*;
use crate::support::*;

struct Played {
    /// For each frame and vertex. `None` where it is not drawn.
    positions: Vec<Vec<Option<DVec3>>>,
    normals: Vec<Vec<DVec3>>,
    triangles: Vec<[usize; 3]>,
}

/// As the manual's shader does.
fn play(project: &Project) -> Played {
    let file = description(project, "a.json");
    let mesh = gltf::Gltf::open(project.path(file["mesh"].as_str().unwrap())).unwrap();
    let primitive = mesh.meshes().next().unwrap().primitives().next().unwrap();
    let reader = primitive.reader(|_| mesh.blob.as_deref());
    let vertices = reader
        .read_positions()
        .unwrap()
        .zip(reader.read_normals().unwrap())
        .zip(reader.read_tex_coords(1).unwrap().into_f32());
    let (vertices, frames) = (Vec::from_iter(vertices), file["frames"].as_u64().unwrap());
    let maps = ["position", "rotation", "scale", "normal"].map(|name| {
        file["maps"][name]
            .as_str()
            .map(|name| Texels::read(project, name))
    });
    let [low, high] = ["min", "max"].map(|end| DVec3::from_slice(&numbers(&file["bounds"][end])));
    let frame = |frame: u64| {
        let vertex = |((rest, normal), [u, v]): &(([f32; 3], [f32; 3]), [f32; 2])| {
            let texel = |map: &Texels| {
                map.at(
                    (u * map.0.width() as f32) as u32,
                    ((v + frame as f32 / frames as f32) * map.0.height() as f32) as u32,
                )
            };
            let [place, rotation, scale, direction] = maps
                .each_ref()
                .map(|map| map.as_ref().map(texel).unwrap_or_default());
            let (center, [rest, normal]) = (
                low + (high - low) * place.truncate(),
                [rest, normal].map(|own| DVec3::from(own.map(f64::from))),
            );
            let (position, normal) = match file["kind"] == "rigid" {
                true => (
                    center + DQuat::from_vec4(rotation) * (rest * scale.truncate()),
                    DQuat::from_vec4(rotation) * normal,
                ),
                false => (center, direction.truncate()),
            };
            (Some(position).filter(|_| place.w == 1.0), normal)
        };
        vertices.iter().map(vertex).collect::<(Vec<_>, Vec<_>)>()
    };
    let (positions, normals) = (0..frames).map(frame).collect();
    let indices = Vec::from_iter(
        reader
            .read_indices()
            .unwrap()
            .into_u32()
            .map(|index| index as usize),
    );
    Played {
        positions,
        normals,
        triangles: indices.as_chunks().0.to_vec(),
    }
}

fn baked_and_simulated(scene: &str) -> (Played, Vec<Value>) {
    let project = Project::new(scene);
    bake(&project, "--frames 6 --every 10 -o a.glb");
    (
        play(&project),
        project.lines("sim scene.toml --steps 60 --every 10"),
    )
}

fn assert_near_some(points: impl IntoIterator<Item = DVec3>, others: &[DVec3]) {
    for point in points {
        assert!(
            others.iter().any(|other| other.distance(point) < 1e-4),
            "{point}"
        );
    }
}

#[test]
fn rigid_meshes_are_born_tumble_and_die_and_hand_on_their_places() {
    let (played, states) = baked_and_simulated(
        "[[emitter]]\nname = 'e'\ncapacity = 40\nemitter_update = [{ module = 'spawn_rate', rate = 30 }]
        particle_spawn = [{ module = 'initialize', lifetime = 0.3, size = { random = [0.2, 0.5] } }, { module = 'cone_velocity', speed = 4 }]
        particle_update = [{ module = 'gravity' }, { module = 'solve_forces' }, { module = 'tumble' }]\nrenderer = [{ type = 'mesh', mesh = 'box', scale = [1, 2, -3] }]",
    );
    for (vertices, state) in played.positions.iter().zip(&states) {
        let (centers, sizes) = (
            vectors(column(state, "position")),
            numbers(column(state, "size")),
        );
        let corner = |at: usize| {
            let side = DVec3::from([1, 2, 4].map(|bit| f64::from(at & bit > 0) - 0.5))
                * DVec3::new(1.0, 2.0, 3.0);
            centers[at / 8]
                + DQuat::from_slice(&numbers(&column(state, "orientation")[at / 8]))
                    * (side * sizes[at / 8])
        };
        let (corners, vertices) = (
            Vec::from_iter((0..8 * centers.len()).map(corner)),
            Vec::from_iter(vertices.iter().flatten().copied()),
        );
        assert!(centers.len() > 3 && vertices.len() == 24 * centers.len());
        assert_near_some(corners.iter().copied(), &vertices);
        assert_near_some(vertices, &corners);
    }
    assert!(played.positions[0].len() < 24 * 25, "30 were born");
}

#[test]
fn a_tube_keeps_its_radius_around_its_rope_and_faces_outward() {
    let (played, states) = baked_and_simulated(
        "[[emitter]]\nname = 'e'\ncapacity = 12\nlinks = 6\nemitter_spawn = [{ module = 'spawn_burst', count = 2 }]
        particle_update = [{ wgsl = 'let x = f32(Particle.link_index); Particle.position = vec3f(x, 0.3 * sin(x + 5 * Particle.age), f32(Particle.id / 6));' }]
        renderer = [{ type = 'tube', width = 0.2, segments = 1 }]",
    );
    for ((vertices, normals), state) in played.positions.iter().zip(&played.normals).zip(&states) {
        let (particles, vertices) = (
            vectors(column(state, "position")),
            Vec::from_iter(vertices.iter().map(|vertex| vertex.unwrap())),
        );
        let on_axis = Vec::from_iter(
            vertices
                .iter()
                .zip(normals)
                .map(|(vertex, normal)| vertex - 0.1 * normal),
        );
        assert_near_some(particles.iter().copied(), &on_axis);
        assert_near_some(on_axis, &particles);
        let facing = |&[a, b, c]: &[usize; 3]| {
            (vertices[b] - vertices[a])
                .cross(vertices[c] - vertices[a])
                .dot(normals[a] + normals[b] + normals[c])
        };
        assert!(
            played.triangles.len() > 200
                && played
                    .triangles
                    .iter()
                    .all(|corners| facing(corners) > -1e-6)
        );
    }
}

#[test]
fn a_cloth_has_a_vertex_at_each_particle_also_over_several_rows_of_texels() {
    let (played, states) = baked_and_simulated(
        "[[emitter]]\nname = 'e'\ncapacity = 4800\nlinks = 1600\ncolumns = 40\nemitter_spawn = [{ module = 'spawn_burst', count = 3 }]
        particle_update = [{ wgsl = 'let x = f32(Particle.id % 40); Particle.position = vec3f(x, sin(0.2 * x + Particle.age), f32(Particle.id / 40));' }]
        renderer = [{ type = 'sheet' }]",
    );
    let sorted = |mut points: Vec<DVec3>| {
        points.sort_by_key(|point| [point.z, point.x].map(|place| place.round() as i32));
        points.dedup_by(|first, second| first.distance(*second) < 1e-3);
        points
    };
    for (vertices, state) in played.positions.iter().zip(&states) {
        let vertices = sorted(vertices.iter().flatten().copied().collect());
        assert_eq!(vertices.len(), 4800);
        vertices
            .into_iter()
            .zip(vectors(column(state, "position")))
            .for_each(|(vertex, particle)| assert_close(vertex, particle.into(), 1e-4));
    }
}

#[test]
fn it_holds_one_renderer_and_says_which_there_are() {
    let project = Project::new(&burst(
        1,
        "renderer = [{ type = 'mesh' }, { type = 'sprite' }, { type = 'light' }]",
    ));
    assert!(stderr(&project.run("bake scene.toml -o a.glb")).contains("`e/mesh`, `e/sprite`"));
    bake(&project, "--frames 2 --emitters e/sprite -o a.glb");
    assert_eq!(play(&project).triangles.len(), 2);
}

#[test]
fn a_flattened_mesh_stays_flat() {
    let (played, _) = baked_and_simulated(&burst(
        1,
        "renderer = [{ type = 'mesh', mesh = 'box', size = 2, scale = [1, 0, 3] }]",
    ));
    assert_near_some(
        played.positions[0]
            .iter()
            .map(|vertex| vertex.unwrap().abs()),
        &[DVec3::new(1.0, 0.0, 3.0)],
    );
}
