//! Images, meshes, vector fields, sound and OSC as sources.

use std::f64::consts::{PI, TAU};

use serde_json::json;

use crate::support::*;

fn with_source(source: &str, count: u32, rest: &str) -> Project {
    Project::new(&format!("[data]\nd = {source}\n{}", burst(count, rest)))
}

#[test]
fn an_image_is_sampled_in_linear_light_and_spawned_from_by_its_brightness() {
    let project = with_source(
        "'d.png'",
        6000,
        "particle_spawn = [{ module = 'image_location', image = 'd', width = 4 }, { wgsl = 'Particle.velocity = Data.d.at(vec2f(0.25, 0.25)).rgb;' }]",
    );
    let pixels = [
        [255, 0, 0],
        [0, 0, 255],
        [0, 0, 0],
        [0, 0, 0],
        [0, 0, 0],
        [0, 0, 0],
        [0, 0, 0],
        [0, 102, 0],
    ];
    image::RgbImage::from_fn(4, 2, |x, y| image::Rgb(pixels[(4 * y + x) as usize]))
        .save(project.path("d.png"))
        .unwrap();
    let state = project.sim(1);
    assert_close(
        vectors(column(&state, "velocity"))[0],
        [0.5, 0.0, 0.5],
        1e-4,
    );
    let (positions, colors) = (
        vectors(column(&state, "position")),
        vectors(column(&state, "color")),
    );
    assert!(
        positions
            .iter()
            .zip(&colors)
            .all(|(p, color)| if color.y > 0.1 {
                p.x >= 1.0 && p.y <= 0.0
            } else {
                p.x <= 0.0 && p.y >= 0.0
            })
    );
    assert_near(
        mean(colors.iter().map(|color| f64::from(color.y > 0.1))),
        102.0 / 612.0,
        0.015,
    );
}

#[test]
fn points_of_a_mesh_have_its_colours_and_texture_coordinates() {
    let project = with_source(
        "'d.obj'",
        500,
        "particle_spawn = [{ module = 'mesh_location', mesh = 'd', inherit_color = true }]",
    );
    project.write(
        "d.obj",
        "v 0 0 0 0 0 1\nv 2 0 0 1 0 0\nv 0 2 0 0 1 0\nvt 0 1\nvt 1 1\nvt 0 0\nvn 0 0.6 0.8\nf 1/1/1 2/2/1 3/3/1\n",
    );
    let state = project.sim(1);
    for (index, p) in vectors(column(&state, "position")).into_iter().enumerate() {
        assert_close(
            glam::DVec3::from_slice(&numbers(&column(&state, "color")[index])),
            [p.x / 2.0, p.y / 2.0, 1.0 - (p.x + p.y) / 2.0],
            1e-4,
        );
        assert_close(
            glam::DVec2::from_slice(&numbers(&column(&state, "uv")[index])).extend(0.0),
            [p.x / 2.0, p.y / 2.0, 0.0],
            1e-4,
        );
    }
    assert_close(vectors(column(&state, "normal"))[0], [0.0, 0.6, 0.8], 1e-5);
}

#[test]
fn a_concave_face_keeps_its_area_and_a_broken_one_names_its_line() {
    let project = with_source(
        "'d.obj'",
        1,
        "particle_spawn = [{ wgsl = 'Particle.mass = Data.d.area;' }]",
    );
    let corners = "v 2 0 0\nv 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\n";
    project.write("d.obj", &format!("{corners}f 1 2 3 4 5 6\n"));
    assert_eq!(column(&project.sim(1), "mass"), &json!([3.0]));
    for rest in ["f 1 2 9\nf 1 2 3\n", "v 1 x 0\nf 1 2 3\n", "f 1 2"] {
        project.write("d.obj", &format!("{corners}{rest}"));
        project.assert_refused("scene.toml:2:5", "line 7");
    }
}

#[test]
fn a_bass_tone_is_heard_at_every_rate_and_from_a_stream() {
    let project = with_source(
        "'d.wav'",
        1,
        "particle_update = [{ wgsl = 'Particle.mass = Data.d.band(63.0);' }]",
    );
    for sample_rate in [44100, 48000, 96000] {
        let spec = hound::WavSpec {
            channels: 1,
            sample_rate,
            bits_per_sample: 16,
            sample_format: hound::SampleFormat::Int,
        };
        let tone = (0..sample_rate / 4)
            .map(|at| 16384.0 * (TAU * 63.0 * f64::from(at) / f64::from(sample_rate)).sin());
        let file = spec
            .into_header_for_infinite_file()
            .into_iter()
            .chain(tone.flat_map(|y| (y as i16).to_le_bytes()));
        std::fs::write(project.path("d.wav"), file.collect::<Vec<u8>>()).unwrap();
        // The band is half as wide as the window can tell apart, so it has a third to a half of the tone's power.
        assert_near(
            (numbers(column(&project.sim(8), "mass"))[0] / 0.5).powi(2),
            0.41,
            0.09,
        );
    }
}

#[test]
fn a_joint_moves_with_its_parents_animation() {
    let project = with_source(
        "{ file = 'd.gltf', animation = 'Turn' }",
        1,
        "particle_update = [{ wgsl = 'let hand = Data.d.node.rig_left_hand; Particle.position = hand.position; Particle.orientation = hand.orientation;' }]",
    );
    // A quarter turn about z in a second.
    let half = std::f32::consts::FRAC_1_SQRT_2;
    std::fs::write(
        project.path("d.bin"),
        [0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, half, half]
            .map(f32::to_le_bytes)
            .concat(),
    )
    .unwrap();
    project.write("d.gltf", &json!({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}],
        "nodes": [{"children": [1], "translation": [0, 5, 0], "scale": [2, 2, 2]}, {"name": "rig:Left Hand", "translation": [1, 0, 0]}],
        "animations": [{"name": "Turn", "samplers": [{"input": 0, "output": 1}], "channels": [{"sampler": 0, "target": {"node": 0, "path": "rotation"}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 2, "type": "SCALAR", "min": [0], "max": [1]}, {"bufferView": 0, "byteOffset": 8, "componentType": 5126, "count": 2, "type": "VEC4"}],
        "bufferViews": [{"buffer": 0, "byteLength": 40}], "buffers": [{"uri": "d.bin", "byteLength": 40}],
    }).to_string());
    for (steps, time) in [(21, 1.0 / 3.0), (106, 0.75)] {
        let (state, angle) = (project.sim(steps), PI / 2.0 * time);
        assert_close(
            vectors(column(&state, "position"))[0],
            [2.0 * angle.cos(), 5.0 + 2.0 * angle.sin(), 0.0],
            1e-3,
        );
        assert_near(
            numbers(&column(&state, "orientation")[0])[2].abs(),
            (angle / 2.0).sin(),
            1e-3,
        );
    }
    project.edit("scene.toml", "'Turn'", "'Trun'");
    project.assert_refused("scene.toml:2:", "did you mean `Turn`");
}

#[test]
fn a_vector_field_pushes_inside_its_box() {
    let project = with_source(
        "'d.fga'",
        3,
        "particle_spawn = [{ wgsl = 'Particle.position = vec3f(f32(Particle.id) * 1.25 - 0.25, 0.5, 0.1);' }]
        particle_update = [{ module = 'vector_field', field = 'd', strength = 60 }, { module = 'solve_forces' }]",
    );
    let field = "2,1,2,\n-2,0,-1,\n2,1,1,\n0,0,0,\n4,0,0,\n0,0,10,\n4,0,10,\n";
    project.write("d.fga", field);
    let velocities = vectors(column(&project.sim(1), "velocity"));
    [[1.5, 0.0, 6.0], [4.0, 0.0, 6.0], [0.0; 3]]
        .into_iter()
        .zip(velocities)
        .for_each(|(expected, found)| assert_close(found, expected, 1e-4));
    project.write("d.fga", &field[..field.len() - 8]);
    project.assert_refused(
        "scene.toml:2:5",
        "cut short: by line 6 it has 3 vectors, and its header says 4",
    );
}

#[test]
fn a_sound_has_the_level_and_the_pitch_of_the_moment() {
    let project = with_source(
        "{ file = 'd.wav', loop = false }",
        1,
        "particle_update = [{ wgsl = 'Particle.position = vec3f(Data.d.level, Data.d.band(250.0), Data.d.band(4000.0));' }]",
    );
    let spec = hound::WavSpec {
        channels: 2,
        sample_rate: 44100,
        bits_per_sample: 24,
        sample_format: hound::SampleFormat::Int,
    };
    let mut file = hound::WavWriter::create(project.path("d.wav"), spec).unwrap();
    for index in 0..2 * 44100 {
        let time = f64::from(index / 2) / 44100.0;
        let sample = if time < 0.5 {
            0.8 * (TAU * 250.0 * time).sin()
        } else {
            0.2 * (TAU * 4000.0 * time).sin()
        };
        file.write_sample((sample * f64::from(1 << 23)) as i32)
            .unwrap();
    }
    file.finalize().unwrap();
    let heard = vectors(
        &project
            .lines("sim scene.toml --steps 80 --every 20")
            .iter()
            .map(|state| column(state, "position")[0].clone())
            .collect(),
    );
    assert_close(heard[0], [0.8 / 2_f64.sqrt(), 0.8, 0.0], 0.03);
    assert_close(heard[1], [0.2 / 2_f64.sqrt(), 0.0, 0.2], 0.005);
    assert_close(heard[3], [0.0; 3], 0.0);
    let whole = std::fs::read(project.path("d.wav")).unwrap();
    std::fs::write(project.path("d.wav"), &whole[..1000]).unwrap();
    project.assert_refused("scene.toml:2:", "cut short at byte 1000");
}

#[test]
fn every_kind_of_file_is_refused_when_empty_or_of_another_kind() {
    for extension in ["csv", "ply", "png", "obj", "glb", "fga", "wav", "xlsx"] {
        let project = with_source(&format!("'d.{extension}'"), 1, "");
        for contents in ["", "<html>not found</html>\n"] {
            project.write(&format!("d.{extension}"), contents);
            project.assert_refused("scene.toml:2:5", &format!("cannot use d.{extension}: "));
        }
    }
    let project = with_source(
        "'d.csv'",
        1,
        "particle_spawn = [{ module = 'image_location', image = 'd' }]",
    );
    project.write("d.csv", "x\n1");
    project.assert_refused("scene.toml:7:", "type is `Image`, but that of d is `Table`");
}

#[test]
fn an_osc_packet_moves_the_particles_and_a_malformed_one_is_counted() {
    let project = Project::new(&format!(
        "[user]\nat = [0, 0, 0]\non = false\n{}",
        burst(
            1,
            "particle_update = [{ wgsl = 'Particle.position = User.at * f32(User.on);' }]"
        )
    ));
    assert!(project.live().state().get("osc").is_none());
    let mut live =
        Live::start(project.command("run scene.toml --stdio --headless --paused --osc 0"));
    let address: std::net::SocketAddr = live.state()["osc"]["address"]
        .as_str()
        .unwrap()
        .parse()
        .unwrap();
    assert!(address.ip().is_loopback());
    let vector = [
        &b"/User/at\0\0\0\0,fif\0\0\0\0"[..],
        &1.5_f32.to_be_bytes(),
        &2_i32.to_be_bytes(),
        &3_f32.to_be_bytes(),
    ]
    .concat();
    let bundle = [
        &b"#bundle\0\0\0\0\0\0\0\0\x01\0\0\0\x0c"[..],
        b"/on\0,i\0\0\0\0\0\x01",
    ]
    .concat();
    let not_finite = [&vector[..28], &f32::NAN.to_be_bytes()].concat();
    let socket = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
    for (packets, counts) in [
        (
            &[
                &b"junk"[..],
                &vector[..25],
                &vector,
                &bundle,
                b"/of\0,i\0\0\0\0\0\0",
            ][..],
            [3, 2, 1],
        ),
        (&[&not_finite], [4, 2, 2]),
    ] {
        packets
            .iter()
            .for_each(|packet| _ = socket.send_to(packet, address).unwrap());
        eventually("all are counted", || {
            let osc = &live.state()["osc"];
            [&osc["received"], &osc["malformed"], &osc["ignored"]] == counts
        });
        assert_eq!(column(&live.step(1), "position"), &json!([[1.5, 2.0, 3.0]]));
    }
}
