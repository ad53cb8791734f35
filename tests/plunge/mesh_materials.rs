//! The materials of mesh files, and several meshes in one renderer.

use glam::DVec3;
use serde_json::{Value, json};

use crate::renderers::*;
use crate::skins::Gltf;
use crate::support::*;

/// Lit from the camera's upper right, with no sky.
const SUN: DVec3 = DVec3::new(2.0 / 3.0, 1.0 / 3.0, 2.0 / 3.0);

/// `corners.png` is red, green, blue and transparent white, row by row.
fn project(keys: &str) -> Project {
    let scene = framed(&format!(
        "sun = {{ direction = {SUN}, color = '#fff' }}\n{}",
        emitter(
            "e",
            1,
            "",
            &format!("{{ type = 'mesh', size = 2, roughness = 1, {keys} }}")
        )
    ));
    let project = Project::new(&scene.replace(
        "top = '#000'",
        "ambient = '#000', bounce = '#000', top = '#000'",
    ));
    save_image(&project, "corners.png", [8; 2], |x, y| {
        [
            [255, 0, 0, 255],
            [0, 255, 0, 255],
            [0, 0, 255, 255],
            [255, 255, 255, 0],
        ][(x / 4 + y / 4 * 2) as usize]
    });
    save_image(&project, "tilt map.png", [4; 2], |_, _| {
        [204, 153, 226, 255]
    });
    project
}

fn quarters(project: &Project) -> [DVec3; 4] {
    let picture = picture_of(project, 1);
    [[150, 150], [250, 150], [150, 250], [250, 250]].map(|[x, y]| light_at(&picture, x, y))
}

#[track_caller]
fn assert_quarters(project: &Project, expected: [[f64; 3]; 4]) {
    quarters(project)
        .into_iter()
        .zip(expected)
        .for_each(|(found, expected)| assert_close(found, expected, 0.03));
}

/// A square with one material. Image 0 is `corners.png` inside the buffer, and image 1 the file `tilt map.png`.
fn write_gltf(project: &Project, material: Value) {
    let mut file = Gltf::default();
    let positions = file.floats(
        "VEC3",
        &[-1., 1., 0., -1., -1., 0., 1., 1., 0., 1., -1., 0.],
    );
    let uvs = file.floats("VEC2", &[0., 0., 0., 1., 1., 0., 1., 1.]);
    let image = file.view(&std::fs::read(project.path("corners.png")).unwrap());
    file.write(project, json!({
        "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}], "materials": [material],
        "meshes": [{"primitives": [{"attributes": {"POSITION": positions, "TEXCOORD_0": uvs}, "mode": 5, "material": 0}]}],
        "images": [{"bufferView": image, "mimeType": "image/png"}, {"uri": "tilt%20map.png"}], "textures": [{"source": 0}, {"source": 1}],
    }));
}

const SQUARES: &str = "mtllib old wood.mtl\nv -1 1 0\nv -1 -1 0\nv 0 -1 0\nv 0 1 0\nv 1 -1 0\nv 1 1 0\nvt 0 1\nvt 0 0\nvt 0.5 0\nvt 0.5 1\nvt 1 0\nvt 1 1
    usemtl left side\nf 1/1 2/2 3/3 4/4\nusemtl right\nf 4/4 3/3 5/5 6/6\n";

#[test]
fn a_gltf_brings_its_base_colour_and_emission_textures() {
    let project = project("mesh = 'd.gltf', lit = false");
    let base = json!({"baseColorTexture": {"index": 0}, "baseColorFactor": [1, 0.5, 1, 1]});
    write_gltf(&project, json!({"pbrMetallicRoughness": base}));
    assert_quarters(
        &project,
        [[1., 0., 0.], [0., 0.5, 0.], [0., 0., 1.], [1., 0.5, 1.]],
    );
    write_gltf(
        &project,
        json!({"pbrMetallicRoughness": base, "alphaMode": "MASK"}),
    );
    assert_quarters(
        &project,
        [[1., 0., 0.], [0., 0.5, 0.], [0., 0., 1.], [0.; 3]],
    );
    let strength = json!({"KHR_materials_emissive_strength": {"emissiveStrength": 2}});
    write_gltf(
        &project,
        json!({"pbrMetallicRoughness": {"baseColorFactor": [0, 0, 0, 1]}, "emissiveTexture": {"index": 0}, "emissiveFactor": [0.1, 0.2, 0.3], "extensions": strength}),
    );
    assert_quarters(
        &project,
        [[0.2, 0., 0.], [0., 0.4, 0.], [0., 0., 0.6], [0.2, 0.4, 0.6]],
    );
    project.edit(
        "scene.toml",
        "lit = false",
        "lit = false, materials = false",
    );
    assert_quarters(&project, [[0.; 3]; 4]);
}

#[test]
fn normal_textures_of_gltf_and_mtl_follow_the_texture_coordinates() {
    let normal = DVec3::new(0.6, 0.2, 0.7725).normalize();
    for (keys, turned) in [
        ("rotation = 0", normal),
        (
            "rotation = 1.5708",
            DVec3::new(-normal.y, normal.x, normal.z),
        ),
        ("scale = [1, -1, 1]", normal.with_y(-normal.y)),
    ] {
        let project = project(&format!("mesh = 'd.gltf', {keys}"));
        write_gltf(&project, json!({"normalTexture": {"index": 1}}));
        assert_quarters(&project, [[turned.dot(SUN); 3]; 4]);
    }
    let project = project("mesh = 'd.obj'");
    project.write("d.obj", SQUARES);
    project.write(
        "old wood.mtl",
        "newmtl left side\nmap_Bump -bm 1.0 tilt map.png\nnewmtl right\nbump height.png",
    );
    save_image(&project, "height.png", [4; 2], |_, _| [255; 4]);
    assert_quarters(
        &project,
        [normal.dot(SUN), SUN.z, normal.dot(SUN), SUN.z].map(|light| [light; 3]),
    );
}

#[test]
fn an_obj_brings_the_materials_of_its_mtl_file_which_reloads() {
    let project = project("mesh = 'd.obj', lit = false");
    project.write("d.obj", SQUARES);
    assert!(project.check("scene.toml").is_empty());
    assert_quarters(&project, [[1.; 3]; 4]);
    project.write("old wood.mtl", "\u{feff}newmtl right\r\nKd 0.5 0.25 0\r\nKe 0 0 0.5\r\n\r\nnewmtl left side\r\n  Kd 0 0 0\r\n  map_Kd -clamp on C:\\art\\corners.png\r\n");
    assert_quarters(
        &project,
        [
            [1., 0., 0.],
            [0.5, 0.25, 0.5],
            [0., 0., 1.],
            [0.5, 0.25, 0.5],
        ],
    );
    let mut live = project.live();
    live.step(1);
    project.edit("old wood.mtl", "Kd 0.5 0.25 0", "Kd 0 1 0");
    live.reloaded();
    live.ask(json!({"cmd": "screenshot", "file": "out.png", "size": [400, 400]}));
    assert_close(
        light_at(&project.picture("out.png"), 250, 150),
        [0.0, 1.0, 0.5],
        0.01,
    );
}

#[test]
fn a_mesh_whose_image_is_missing_still_opens_unless_its_materials_are_asked_for() {
    let project = project("mesh = 'd.gltf', lit = false");
    write_gltf(
        &project,
        json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 1}}}),
    );
    std::fs::remove_file(project.path("tilt map.png")).unwrap();
    project.assert_refused("scene.toml:11:", "warning: cannot use image 1");
    assert_quarters(&project, [[1.; 3]; 4]);
    project.edit("scene.toml", "lit = false", "materials = true");
    project.assert_refused("scene.toml:11:", "error: cannot use image 1");
}

#[test]
fn each_particle_chooses_one_of_several_meshes() {
    let row = |keys: &str| {
        render(&emitter(
            "e",
            3,
            "Particle.position.x = 1.2 * f32(Particle.id) - 1.2;",
            &format!(
                "{{ type = 'mesh', mesh = ['quad', 'torus'], size = 1, lit = false, color = '#f00', {keys} }}"
            ),
        ))
    };
    let are_solid = |keys: &str| [80, 200, 320].map(|x| row(keys)[(x, 200)][0] == 255);
    assert_eq!(
        [are_solid(""), are_solid("mesh_index = 'Particle.id + 5'")],
        [[true, false, true], [false, true, false]]
    );
    assert_near(
        red_area(&row("")),
        2.0 + std::f64::consts::PI * (0.25 - 0.0625),
        0.08,
    );

    // Blended, they are still drawn from back to front.
    let code = "Particle.position.z = 1 - f32(Particle.id); Particle.color = vec4f(vec3f(vec3u(Particle.id) == vec3u(0, 1, 2)), 0.5);";
    let stack = render(&emitter(
        "e",
        3,
        code,
        "{ type = 'mesh', mesh = ['quad', 'quad'], size = 1, blend = 'alpha' }",
    ));
    assert_close(light_at(&stack, 210, 190), [0.5, 0.25, 0.125], 0.01);
}

#[test]
fn emission_multiplies_that_of_a_file_and_an_image_that_breaks_keeps_the_last_good_version() {
    let project = project("mesh = 'd.obj', lit = false, emission = [0.5, 0.5, 0.5, 1]");
    project.write("d.obj", SQUARES);
    project.write(
        "old wood.mtl",
        "newmtl right\nKd 0 0 0\nKe 0 0 1\nd 0\nnewmtl left side\nmap_Kd corners.png",
    );
    assert_quarters(
        &project,
        [[1., 0., 0.], [0., 0., 0.5], [0., 0., 1.], [0., 0., 0.5]],
    );
    let mut live = project.live();
    live.step(1);
    project.write("corners.png", "not an image");
    assert!(live.expect("error").to_string().contains("corners.png"));
    live.ask(json!({"cmd": "screenshot", "file": "out.png", "size": [400, 400]}));
    assert_close(
        light_at(&project.picture("out.png"), 150, 150),
        [1.0, 0.0, 0.0],
        0.01,
    );
}

#[test]
fn keys_that_cannot_act_get_a_warning() {
    project("time = 1").assert_refused("scene.toml:11:", "warning: `time` has no effect");
    let unlit = project("lit = false, six_way = ['corners.png', 'corners.png']");
    unlit.edit("scene.toml", "'mesh'", "'sprite'");
    unlit.assert_refused("scene.toml:11:", "warning: `six_way` gives no light");
}
