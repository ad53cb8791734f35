//! The corners of glTF and OBJ that real exporters use.

use glam::DVec3;
use serde_json::{Value, json};

use crate::support::*;

fn sampled(file: &str) -> Project {
    let spawn = "particle_spawn = [{ module = 'mesh_location', mesh = 'd', inherit_color = true }, { wgsl = 'Particle.mass = Data.d.area;' }]";
    Project::new(&format!("[data]\nd = {file}\n{}", burst(400, spawn)))
}

/// A right triangle with legs of 1 along x and y. Accessors 1 to 7 are at hand for `change`.
fn triangle(change: impl FnOnce(&mut Value)) -> Project {
    let floats = |values: &[f32]| -> Vec<u8> {
        values
            .iter()
            .flat_map(|value| value.to_le_bytes())
            .collect()
    };
    let inverse_bind = glam::Mat4::from_translation(glam::Vec3::NEG_Z).to_cols_array();
    let parts = [
        (
            floats(&[0., 0., 0., 1., 0., 0., 0., 1., 0.]),
            5126,
            "VEC3",
            3,
        ),
        ([0, 1, 0, 0].repeat(3), 5121, "VEC4", 3),
        (floats(&[0.5, 0.5, 0., 0.].repeat(3)), 5126, "VEC4", 3),
        (floats(&inverse_bind.repeat(2)), 5126, "MAT4", 2),
        (floats(&[0., 0., 0., 0., 0., 5.]), 5126, "VEC3", 2),
        (
            [0_i16, 0, 0, 200, 0, 0, 0, 200, 0, 0]
                .map(i16::to_le_bytes)
                .concat(),
            5122,
            "VEC3",
            3,
        ),
        (floats(&[0., 1.]), 5126, "SCALAR", 2),
        (floats(&[1., 0.].repeat(3)), 5126, "VEC2", 3),
    ];
    let (mut bytes, mut accessors) = (Vec::new(), Vec::new());
    for (data, component, ty, count) in parts {
        accessors.push(json!({"bufferView": 0, "byteOffset": bytes.len(), "componentType": component, "type": ty, "count": count, "min": [0, 0, 0], "max": [1, 1, 1]}));
        bytes.extend(data);
    }
    let mut file = json!({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}], "accessors": accessors,
        "bufferViews": [{"buffer": 0, "byteLength": bytes.len()}], "buffers": [{"uri": "d.bin", "byteLength": bytes.len()}],
    });
    change(&mut file);
    let project = sampled("'d.gltf'");
    std::fs::write(project.path("d.bin"), bytes).unwrap();
    project.write("d.gltf", &format!("\u{feff}{file}"));
    project
}

/// The area, and the mean height along z.
fn measures(project: &Project) -> (f64, f64) {
    let state = project.sim(1);
    (
        numbers(column(&state, "mass"))[0],
        mean(vectors(column(&state, "position")).iter().map(|p| p.z)),
    )
}

#[test]
fn a_skin_is_posed_by_its_joints_and_not_by_its_node() {
    let (area, height) = measures(&triangle(|file| {
        file["nodes"] = json!([{"mesh": 0, "skin": 0, "scale": [0.01, 0.01, 0.01]}, {"scale": [2, 2, 2]}, {"scale": [4, 4, 4], "translation": [0, 0, 10]}]);
        file["skins"] = json!([{"joints": [1, 2], "inverseBindMatrices": 3}]);
        file["meshes"][0]["primitives"][0]["attributes"] =
            json!({"POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2});
    }));
    assert_near(area, 0.5 * 3.0 * 3.0, 1e-5);
    assert_near(height, 0.5 * -2.0 + 0.5 * (10.0 - 4.0), 1e-5);
}

#[test]
fn default_morph_weights_apply_and_a_nodes_own_win() {
    for (node, scale) in [
        (json!({"mesh": 0}), 1.5),
        (json!({"mesh": 0, "weights": [2, 1]}), 3.0),
    ] {
        let project = triangle(|file| {
            file["accessors"]
                .as_array_mut()
                .unwrap()
                .push(json!({"componentType": 5126, "type": "VEC3", "count": 3}));
            file["meshes"][0]["primitives"][0]["targets"] =
                json!([{"POSITION": 0}, {"POSITION": 8}]);
            (file["meshes"][0]["weights"], file["nodes"][0]) = (json!([0.5, 1]), node);
        });
        assert_near(measures(&project).0, 0.5 * scale * scale, 1e-5);
    }
}

#[test]
fn instances_and_quantised_positions_are_placed_and_hidden_nodes_are_not() {
    let (area, height) = measures(&triangle(|file| {
        file["extensionsRequired"] = json!(["EXT_mesh_gpu_instancing", "KHR_mesh_quantization"]);
        file["meshes"][0]["primitives"][0]["attributes"]["POSITION"] = 5.into();
        file["scenes"][0]["nodes"] = json!([0, 1]);
        file["nodes"] = json!([
            {"mesh": 0, "scale": [0.01, 0.01, 1], "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 4}}}},
            {"mesh": 0, "extensions": {"KHR_node_visibility": {"visible": false}}},
        ]);
    }));
    assert_near(area, 2.0 * 2.0, 1e-4);
    assert_near(height, 2.5, 0.5);
}

#[test]
fn extensions_of_materials_and_an_empty_scene_do_not_refuse_a_file() {
    let state = triangle(|file| {
        file["extensionsRequired"] = json!(["KHR_materials_unlit", "KHR_texture_transform", "EXT_texture_webp"]);
        file["scenes"] = json!([{"nodes": [0]}, {"name": "empty"}]);
        file["textures"] = json!([{"extensions": {"EXT_texture_webp": {"source": 0}}}]);
        let transform = json!({"offset": [0.25, 0.5], "scale": [0.5, 1], "rotation": std::f64::consts::FRAC_PI_2});
        let texture = json!({"index": 0, "extensions": {"KHR_texture_transform": transform}});
        file["materials"] = json!([{"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1], "baseColorTexture": texture}}]);
        file["meshes"][0]["primitives"][0] = json!({"attributes": {"POSITION": 0, "TEXCOORD_0": 7, "_OWN": 0}, "material": 0});
        file["meshes"][0]["primitives"].as_array_mut().unwrap().push(json!({"attributes": {"NORMAL": 0}}));
    })
    .sim(1);
    assert_close(vectors(column(&state, "color"))[0], [1.0, 0.0, 0.0], 1e-4);
    // The rotation is anticlockwise in the image, whose v points down.
    let uv = numbers(&column(&state, "uv")[0]);
    assert_close(DVec3::new(uv[0], uv[1], 0.0), [0.25, 0.0, 0.0], 1e-5);
}

#[test]
fn a_pointer_animates_a_node_and_a_wrong_name_lists_the_animations() {
    let pointer = |path: &str| json!({"sampler": 0, "target": {"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": path}}}});
    let project = triangle(|file| {
        let channels = [
            pointer("/nodes/0/translation"),
            pointer("/materials/0/emissiveFactor"),
        ];
        file["animations"] = json!([{"name": "Rise", "samplers": [{"input": 6, "output": 4}], "channels": channels}]);
    });
    let update =
        "particle_update = [{ wgsl = 'Particle.position = Data.d.node.node_0.position;' }]";
    project.write(
        "scene.toml",
        &format!(
            "data.d = {{ file = 'd.gltf', animation = 'Rise' }}\n{}",
            burst(1, update)
        ),
    );
    assert_close(
        vectors(column(&project.sim(31), "position"))[0],
        [0.0, 0.0, 2.5],
        1e-4,
    );
    project.edit("scene.toml", "Rise", "Gallop");
    project.assert_refused("scene.toml:1:", "only `Rise`");
}

#[test]
fn compression_and_unknown_extensions_are_refused_with_a_remedy() {
    for (extension, words) in [
        ("KHR_draco_mesh_compression", "without compression"),
        ("EXT_meshopt_compression", "meshopt"),
        ("ACME_voxels", "`ACME_voxels`"),
    ] {
        triangle(|file| file["extensionsRequired"] = json!([extension]))
            .assert_refused("scene.toml:2:", words);
    }
}

#[test]
fn obj_lines_may_continue_and_vertices_may_differ_in_their_colours() {
    let project = sampled("'d.obj'");
    let text = "mtllib C:\\art\\\rv 0 0 0 # origin\rv 1 0 0 1.0\rv 0 1 \\\r 0\rv 0 0 5 1 0 0 0.5\rv 1 0 5 1 0 0 0.5\rv 0 1 5 1 0 0 0.5\r\
        vt 0.25\rf 1 2 3 # bare\rf -3/1 -2/1 \\\r -1/1\r";
    project.write("d.obj", text);
    let state = project.sim(1);
    assert_near(numbers(column(&state, "mass"))[0], 1.0, 1e-6);
    for (index, position) in vectors(column(&state, "position")).iter().enumerate() {
        let found = [
            numbers(&column(&state, "color")[index]),
            numbers(&column(&state, "uv")[index]),
        ]
        .concat();
        let expected = if position.z > 1.0 {
            [1.0, 0.0, 0.0, 0.5, 0.25, 1.0]
        } else {
            [1.0, 1.0, 1.0, 1.0, 0.0, 0.0]
        };
        found
            .iter()
            .zip(expected)
            .for_each(|(found, expected)| assert_near(*found, expected, 1e-4));
    }
    project.write("d.obj", "v 0 0 0\nsurf 0 1 0 1 1 1 1 1");
    project.assert_refused("scene.toml:2:", "NURBS");
}
