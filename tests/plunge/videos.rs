//! What `plunge render` writes.

use image::AnimationDecoder;

use crate::renderers::*;
use crate::sprites::one;
use crate::support::*;

/// A square that moves ten pixels in a step.
fn moving() -> Project {
    Project::new(&framed(
        &(one("", "{ type = 'mesh', mesh = 'quad', lit = false }")
            + "particle_update = [{ wgsl = 'Particle.position.x += 0.1;' }]"),
    ))
}

#[test]
fn a_sequence_and_a_gif_have_a_frame_for_every_kth_step() {
    let project = moving();
    for (pattern, name) in [("out/f%03d.png", "out/f002.png"), ("g.png", "g_0002.png")] {
        project.lines(&format!(
            "render scene.toml --steps 9 --from 2 --every 3 --size 400x400 -o {pattern}"
        ));
        assert_eq!(red_box(&project.picture(name))[0], 230);
        assert!(!project.path(&name.replace('2', "3")).exists());
    }
    project.lines("render scene.toml --steps 12 --size 400x400 -o a.gif");
    let file = std::io::BufReader::new(std::fs::File::open(project.path("a.gif")).unwrap());
    let frames = image::codecs::gif::GifDecoder::new(file)
        .unwrap()
        .into_frames()
        .collect_frames()
        .unwrap();
    let edges: Vec<u32> = frames
        .iter()
        .map(|frame| red_box(&image::DynamicImage::from(frame.buffer().clone()).into_rgb8())[0])
        .collect();
    assert_eq!(edges, [170, 190, 210, 230, 250, 270]);
    assert_eq!(
        frames
            .iter()
            .map(|frame| frame.delay().numer_denom_ms().0)
            .sum::<u32>(),
        200
    );
}

#[test]
fn alpha_leaves_out_the_background_and_is_not_premultiplied() {
    let project = Project::new(
        &framed(&one("Particle.color.a = 0.5;", "{ type = 'sprite' }"))
            .replace("grid = false", "color = '#fff'"),
    );
    project.lines("render scene.toml --steps 1 --size 400x400 --alpha -o a.png");
    let picture = image::open(project.path("a.png")).unwrap().into_rgba8();
    let [red, green, _, alpha] = picture[(200, 200)].0;
    assert!(
        red > 252 && green == 0 && alpha.abs_diff(128) <= 1 && picture[(20, 380)].0 == [0; 4],
        "{red} {alpha}"
    );
}

#[test]
#[cfg_attr(not(has_ffmpeg), ignore = "needs ffmpeg, which scripts/test installs")]
fn a_video_goes_through_ffmpeg() {
    let project = moving();
    project.lines("render scene.toml --steps 6 --size 401x400 -o a.mp4");
    let decoded = std::process::Command::new("ffmpeg")
        .args("-loglevel error -i a.mp4 f%d.png".split(' '))
        .current_dir(project.path(""))
        .status();
    assert!(decoded.unwrap().success() && !project.path("f7.png").exists());
    assert!(red_box(&project.picture("f6.png"))[0].abs_diff(210) <= 2);
}

#[test]
fn a_film_that_fails_leaves_the_old_file_and_no_other() {
    let project = Project::new(&burst(
        1,
        "particle_update = [{ wgsl = 'assert(Engine.step < 5);' }]",
    ));
    project.write("a.gif", "old");
    assert_eq!(
        project
            .run("render scene.toml --steps 9 --size 32x32 -o a.gif")
            .status
            .code(),
        Some(1)
    );
    let without_ffmpeg = project
        .command("render scene.toml --steps 2 -o a.mp4")
        .env("PATH", "")
        .output()
        .unwrap();
    assert!(
        without_ffmpeg.status.code() == Some(3) && stderr(&without_ffmpeg).contains("needs ffmpeg")
    );
    assert_eq!(std::fs::read(project.path("a.gif")).unwrap(), b"old");
    assert_eq!(std::fs::read_dir(project.path("")).unwrap().count(), 2);
}
