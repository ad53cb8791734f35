//! Sounds, photos, scans and pasted text, as other programs write them.

use std::f64::consts::TAU;
use std::process::Command;

use image::ImageEncoder;
use serde_json::json;

use crate::support::*;

/// A particle whose velocity is the expression.
fn reading(source: &str, expression: &str) -> Project {
    let update = format!("particle_update = [{{ wgsl = 'Particle.velocity = {expression};' }}]");
    Project::new(&format!("[data]\nd = {source}\n{}", burst(1, &update)))
}

fn read(project: &Project) -> glam::DVec3 {
    vectors(column(&project.sim(15), "velocity"))[0]
}

const TONE: &str = "vec3f(Data.d.level, Data.d.band(1000.0), Data.d.duration)";
/// Half a second of 1 kHz at half of full scale.
const HEARD: [f64; 3] = [0.5 * std::f64::consts::FRAC_1_SQRT_2, 0.5, 0.5];

#[test]
fn every_layout_of_wav_gives_the_tone() {
    let chunk = |name: &[u8], body: &[u8]| {
        [
            name,
            &(body.len() as u32).to_le_bytes(),
            body,
            &[0][..body.len() % 2],
        ]
        .concat()
    };
    let tone = || (0..4000).map(|at| 0.5 * (TAU * f64::from(at) / 8.0).sin());
    let high_bytes = |bytes: usize| -> Vec<u8> {
        tone()
            .flat_map(|y| {
                ((y * 2e0_f64.powi(31)) as i32 & !0xfff).to_le_bytes()[4 - bytes..].to_vec()
            })
            .collect()
    };
    let format = |tag: u16, bytes: u16, bits: u16| {
        [tag, 1, 8000, 0, 8000 * bytes, 0, bytes, bits]
            .map(u16::to_le_bytes)
            .concat()
    };
    let pcm_guid = b"\x01\0\0\0\0\0\x10\0\x80\0\0\xaa\0\x38\x9b\x71";
    let extensible = [
        &format(0xfffe, 4, 32)[..],
        &[22, 0, 24, 0, 4, 0, 0, 0],
        pcm_guid,
    ]
    .concat();
    let many_channels = [1_u16, 36, 8000, 0, 0, 0, 72, 16]
        .map(u16::to_le_bytes)
        .concat();
    let project = reading("'d.wav'", TONE);
    for (is_rf64, format, samples) in [
        (false, extensible, high_bytes(4)),
        (false, format(1, 3, 20), high_bytes(3)),
        (
            false,
            format(3, 8, 64),
            tone().flat_map(f64::to_le_bytes).collect(),
        ),
        (true, format(1, 2, 16), high_bytes(2)),
        (
            false,
            many_channels,
            high_bytes(2)
                .chunks(2)
                .flat_map(|sample| sample.repeat(36))
                .collect(),
        ),
    ] {
        let mut chunks = [
            chunk(b"note", b"odd"),
            chunk(b"fmt ", &format),
            chunk(b"data", &samples),
            chunk(b"junk", &[0x7f; 800]),
        ];
        if is_rf64 {
            chunks[0] = chunk(
                b"ds64",
                &[0, samples.len() as u64, 4000]
                    .map(u64::to_le_bytes)
                    .concat(),
            );
            chunks[2][4..8].fill(0xff);
        }
        let file = chunk(
            if is_rf64 { b"RF64" } else { b"RIFF" },
            &[b"WAVE", &chunks.concat()[..]].concat(),
        );
        std::fs::write(project.path("d.wav"), file).unwrap();
        assert_close(read(&project), HEARD, 0.01);
    }
}

#[test]
#[cfg_attr(not(has_ffmpeg), ignore = "needs ffmpeg, which scripts/test installs")]
fn compressed_sounds_give_the_tone_and_opus_is_refused_with_a_remedy() {
    for (name, codec) in [
        ("d.flac", "flac"),
        ("d.mp3", "libmp3lame"),
        ("d.ogg", "libvorbis"),
        ("d.aiff", "pcm_s24be"),
        ("d.oga", "libopus"),
    ] {
        let project = reading(&format!("'{name}'"), TONE);
        let arguments = format!(
            "-v error -f lavfi -i aevalsrc=0.5*sin(2000*PI*t):d=0.5:s=48000 -c:a {codec} {name}"
        );
        assert!(
            Command::new("ffmpeg")
                .args(arguments.split(' '))
                .current_dir(project.path(""))
                .status()
                .unwrap()
                .success()
        );
        match codec {
            "libopus" => project.assert_refused("scene.toml:2:", "save it as"),
            _ => assert_close(read(&project), HEARD, 0.04),
        }
    }
}

#[test]
#[cfg_attr(not(has_ffmpeg), ignore = "needs ffmpeg, which scripts/test installs")]
fn a_sound_that_does_not_state_its_length_is_read_whole() {
    let encode = |signal: &str, format: &str| {
        let arguments = format!("-v error -f lavfi -i aevalsrc={signal}:d=4 {format} -");
        Command::new("ffmpeg")
            .args(arguments.split(' '))
            .output()
            .unwrap()
            .stdout
    };
    let varying = "-q:a 2 -write_xing 0 -f mp3";
    let chain = ["1", "2"].map(|serial| {
        encode(
            "sin(900*t)",
            &format!("-c:a libvorbis -serial_offset {serial} -f ogg"),
        )
    });
    for (name, bytes, seconds) in [
        ("d.mp3", encode("random(0)*floor(1/(t+0.5))", varying), 4.0),
        ("d.mp3", encode("random(0)*floor(t)/4", varying), 4.0),
        ("d.ogg", chain.concat(), 8.0),
    ] {
        let project = reading(&format!("'{name}'"), TONE);
        std::fs::write(project.path(name), bytes).unwrap();
        assert_near(read(&project).z, seconds, 0.1);
    }
}

#[test]
#[cfg_attr(not(has_ffmpeg), ignore = "needs ffmpeg, which scripts/test installs")]
fn every_video_says_what_its_colours_are() {
    let project = Project::new(&burst(1, ""));
    for output in ["a.mp4", "a.mkv", "a.mov --alpha", "a.webm --alpha"] {
        project.lines(&format!(
            "render scene.toml --steps 2 --size 32x32 -o {output}"
        ));
        let mut probe = Command::new("ffprobe");
        probe.args(
            "-v error -of csv=p=0 -show_entries stream=color_space,color_primaries".split(' '),
        );
        let tags = probe
            .arg(project.path(output.split(' ').next().unwrap()))
            .output()
            .unwrap()
            .stdout;
        assert!(
            tags.starts_with(b"bt709,bt709"),
            "{output}: {}",
            String::from_utf8_lossy(&tags)
        );
    }
}

#[test]
fn a_photo_is_turned_upright_and_converted_from_its_profile() {
    let project = reading("'d.jpg'", "vec3f(Data.d.size, Data.d.pixel(vec2i(8, 2)).r)");
    let photo = image::RgbImage::from_fn(32, 16, |x, _| [if x < 16 { 255 } else { 0 }; 3].into());
    let mut encoder = image::codecs::jpeg::JpegEncoder::new(
        std::fs::File::create(project.path("d.jpg")).unwrap(),
    );
    // Orientation 6: the left edge is the top.
    encoder
        .set_exif_metadata(
            b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0".into(),
        )
        .unwrap();
    encoder
        .write_image(&photo, 32, 16, image::ExtendedColorType::Rgb8)
        .unwrap();
    assert_close(read(&project), [16.0, 32.0, 1.0], 0.02);

    let project = reading("'d.png'", "Data.d.pixel(vec2i()).rgb");
    let mut encoder =
        image::codecs::png::PngEncoder::new(std::fs::File::create(project.path("d.png")).unwrap());
    encoder
        .set_icc_profile(moxcms::ColorProfile::new_display_p3().encode().unwrap())
        .unwrap();
    // CSS Color 4 gives this as the Display P3 of sRGB's red.
    encoder
        .write_image(&[234, 51, 35], 1, 1, image::ExtendedColorType::Rgb8)
        .unwrap();
    assert_close(read(&project), [1.0, 0.0, 0.0], 0.02);
}

#[test]
fn a_scan_keeps_its_colours_and_loses_only_its_broken_points() {
    let project = reading("'d.ply'", "vec3f(Data.d[1].color.ra, f32(Data.d.count))");
    for (ty, names, values, expected) in [
        (
            "uchar",
            "diffuse_red diffuse_green diffuse_blue",
            "188 0 0",
            [0.5029, 1.0, 2.0],
        ),
        (
            "float",
            "f_dc_0 f_dc_1 f_dc_2 opacity",
            "0 0 0 0",
            [0.2140, 0.5, 2.0],
        ),
    ] {
        let properties: String = names
            .split(' ')
            .map(|name| format!("property {ty} {name}\n"))
            .collect();
        let header =
            "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\n";
        project.write(
            "d.ply",
            &format!(
                "{header}{properties}end_header\n0 0 {values}\nnan nan {values}\n1 1 {values}\n"
            ),
        );
        assert_close(read(&project), expected, 1e-3);
        project.assert_refused("scene.toml:2:5 warning", "1 point(s)");
    }
}

#[test]
fn a_table_may_be_in_windows_1252_or_pasted_from_markdown() {
    let project = reading(
        "'d.csv'",
        "vec3f(Data.d[0].œuvre, Data.d[1].y, f32(Data.d.count))",
    );
    std::fs::write(project.path("d.csv"), b"\x9cuvre,y\n1,2\n3,4\n").unwrap();
    assert_close(read(&project), [1.0, 4.0, 2.0], 0.0);
    for (text, cause) in [
        (
            "| œuvre | y |\n|---|:--|\n| 1 | 2 |\n| 3 | 4 |\n",
            "row 2 is a row of dashes",
        ),
        (
            "```csv\nœuvre,y\n1,2\n3,4\n```\n",
            "row 1 is a Markdown code fence",
        ),
    ] {
        project.write("d.csv", text);
        assert_close(read(&project), [1.0, 4.0, 2.0], 0.0);
        assert!(project.check("scene.toml")[0].contains(cause));
    }
}

#[test]
fn pasted_code_gets_a_message_that_names_the_cause() {
    let scene = burst(1, "particle_update = [{ module = 'm' }]");
    let code = "fn main() { Particle.size = 1.0; }";
    for (scene, code, place, cause) in [
        (
            format!("seed =\u{a0}4\n{scene}"),
            code.into(),
            "scene.toml:1:7",
            "no-break space",
        ),
        (
            format!("```toml\n{scene}```"),
            code.into(),
            "scene.toml:1:1",
            "code fence",
        ),
        (
            format!("Here it is:\n```toml\n{scene}```"),
            code.into(),
            "scene.toml:2:1",
            "code fence",
        ),
        (
            scene.replace("capacity = 1", "capacity = 0 #\u{a0}none"),
            code.into(),
            "scene.toml:3:12",
            "from 1",
        ),
        (
            scene.replace("'e'", "“e”"),
            code.into(),
            "scene.toml:2:8",
            "curly quote",
        ),
        (
            scene.replace("'m'", "'m\u{200b}'"),
            code.into(),
            "scene.toml:5:33",
            "zero-width space",
        ),
        (
            scene.clone(),
            format!("```wgsl\n{code}\n```\n"),
            "modules/m.wgsl:1:1",
            "code fence",
        ),
        (
            scene.clone(),
            code.replace("= ", "=\u{a0}"),
            "modules/m.wgsl:1:28",
            "no-break space",
        ),
        (
            scene.clone(),
            code.replace("= ", "= −"),
            "modules/m.wgsl:1:29",
            "dash",
        ),
    ] {
        let found = Project::new(&scene).module("m", &code).check("scene.toml");
        assert!(
            found[0].starts_with(place) && found[0].contains(cause),
            "{found:?}"
        );
    }
}

#[test]
fn an_input_may_name_a_file_called_data() {
    let project = Project::new(&burst(
        1,
        "particle_spawn = [{ module = 'table_location', table = 'Data.csv' }]",
    ));
    project.write("Data.csv", "x,y\n1,2");
    assert_eq!(
        column(&project.sim(1), "position"),
        &json!([[1.0, 2.0, 0.0]])
    );
}

#[test]
fn osc_honours_patterns_symbols_and_time_tags() {
    let update = "particle_update = [{ wgsl = 'Particle.position = vec3f(User.a1, User.a2, User.b + User.tint.g);' }]";
    let project = Project::new(&format!(
        "user = {{ a1 = 0, a2 = 0, b = 0, tint = '#000' }}\n{}",
        burst(1, update)
    ));
    let mut live =
        Live::start(project.command("run scene.toml --stdio --headless --paused --osc 0"));
    let address = live.state()["osc"]["address"].as_str().unwrap().to_owned();
    let now = std::time::UNIX_EPOCH.elapsed().unwrap().as_secs() as u32 + 2_208_988_800;
    let later = |seconds: u32, value: u8| {
        [
            &b"#bundle\0"[..],
            &(now + seconds).to_be_bytes(),
            b"\0\0\0\0\0\0\0\x0c/b\0\0,i\0\0\0\0\0",
            &[value],
        ]
        .concat()
    };
    let socket = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
    for packet in [
        &later(2, 10)[..],
        &later(3600, 99),
        b"/User/a?\0\0\0\0,i\0\0\0\0\0\x03",
        b"/tint\0\0\0,S\0\0#0f0\0\0\0\0",
    ] {
        socket.send_to(packet, &address).unwrap();
    }
    eventually("all but the last bundle apply", || {
        column(&live.step(1), "position") == &json!([[3.0, 3.0, 11.0]])
    });
}
