//! The real window, under Xvfb. Pictures come from the X server's own frame buffer.
#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use image::RgbImage;
use serde_json::json;

use crate::rope_physics::{DAMPED, ROPE, Rope, stretch};
use crate::support::*;

const SCENE: &str = "[user]\nspeed = { value = 0, range = [0, 10] }\n[camera]\nposition = [0, 1, 5]\ntarget = [0, 1, 0]
    [[emitter]]\nname = 'e'\ncapacity = 200\nemitter_spawn = [{ module = 'spawn_burst', count = 200 }]
    particle_spawn = [{ module = 'sphere_location', center = [0, 0.6, 0], radius = 0.5 }]
    particle_update = [{ module = 'paint' }]\n[[emitter.renderer]]\ntype = 'sprite'";
const PAINT: &str = "fn main() {\n    Particle.color = vec4f(1.0, 0.0, 0.0, 1.0);\n    Particle.rotation = User.speed;\n}\n";
const RED: usize = 0;
const GREEN: usize = 1;

pub struct Desktop {
    pub live: Live,
    display: String,
    _server: Process,
    pub project: Project,
}

impl Desktop {
    pub fn open(project: Project, arguments: &str, scale: &str) -> Self {
        let mut server = Command::new("Xvfb");
        server
            .args("-displayfd 1 -nolisten tcp -noreset -screen 0 1700x1000x24 -fbdir".split(' '))
            .arg(project.path("../"));
        let mut server = Process(
            server
                .stdout(Stdio::piped())
                .stderr(Stdio::null())
                .spawn()
                .expect("Xvfb is installed by scripts/test"),
        );
        let display = format!(
            ":{}",
            BufReader::new(server.0.stdout.take().unwrap())
                .lines()
                .next()
                .unwrap()
                .unwrap()
        );
        let mut command = project.command(&format!("{arguments} --stdio"));
        command
            .env("DISPLAY", &display)
            .env("WINIT_X11_SCALE_FACTOR", scale)
            .env("PLUNGE_EDITOR", "touch {file}.line{line}");
        let mut desktop = Self {
            live: Live::start(command),
            display,
            _server: server,
            project,
        };
        desktop.live.expect("loaded");
        desktop.await_picture("the toolbar", |picture| {
            picture[(5, 5)].0 == [0x14, 0x16, 0x1b]
        });
        desktop.xdotool("search --name Plunge windowfocus sleep 1");
        desktop
    }

    /// Opens the panels on the right, which leaves the middle of the view at (652, 279).
    pub fn with_debugging(self) -> Self {
        self.xdotool("key d");
        self.await_picture("the Overlay panel", |picture| {
            picture[(1200, 300)].0 == [0x1c, 0x1f, 0x26]
        });
        self
    }

    pub fn close(self) -> Project {
        self.project
    }

    /// Reads the screen from its XWD file.
    pub fn picture(&self) -> RgbImage {
        let file = std::fs::read(self.project.path("../Xvfb_screen0")).unwrap();
        let field = |index: usize| u32::from_be_bytes(file[4 * index..][..4].try_into().unwrap());
        let (pixels, row_bytes) = (field(0) + 12 * field(19), field(12));
        RgbImage::from_fn(field(4), field(5), |x, y| {
            image::Rgb([2, 1, 0].map(|byte| file[(pixels + y * row_bytes + 4 * x + byte) as usize]))
        })
    }

    pub fn await_picture(&self, what: &str, holds: impl Fn(&RgbImage) -> bool) {
        eventually(what, || holds(&self.picture()));
    }

    pub fn xdotool(&self, arguments: &str) {
        assert!(
            Command::new("xdotool")
                .args(arguments.split(' '))
                .env("DISPLAY", &self.display)
                .status()
                .unwrap()
                .success()
        );
    }

    /// The text is on the clipboard while the result lives.
    pub fn copy(&self, text: &str) -> Process {
        self.project.write("../clipboard", text);
        let mut xclip = Command::new("xclip");
        xclip
            .args(["-quiet", "-selection", "clipboard"])
            .arg(self.project.path("../clipboard"));
        Process(
            xclip
                .env("DISPLAY", &self.display)
                .stderr(Stdio::null())
                .spawn()
                .unwrap(),
        )
    }

    pub fn click(&self, x: u32, y: u32) {
        self.xdotool(&format!(
            "mousemove {x} {y} sleep 0.3 mousedown 1 sleep 0.3 mouseup 1 sleep 0.3"
        ));
    }

    pub fn step_count(&mut self) -> u64 {
        self.live.state()["step"].as_u64().unwrap()
    }

    fn await_steps(&mut self) {
        let before = self.step_count();
        eventually("the simulation runs", || self.step_count() > before + 2);
    }
}

fn painted(arguments: &str, scale: &str) -> Desktop {
    Desktop::open(Project::new(SCENE).module("paint", PAINT), arguments, scale)
}

/// The pixels of the errors' colour, over the view.
fn error_pixels(picture: &RgbImage) -> usize {
    picture
        .enumerate_pixels()
        .filter(|(x, y, pixel)| (310..990).contains(x) && *y > 44 && pixel.0 == [0xff, 0x7a, 0x76])
        .count()
}

#[test]
#[cfg_attr(
    not(has_xvfb),
    ignore = "needs Xvfb and xdotool, which scripts/test installs"
)]
fn a_save_changes_the_picture_and_a_broken_one_shows_its_error() {
    let mut desktop = painted("run scene.toml", "1");
    desktop.await_picture("red particles", |picture| pixels_of(picture, RED) > 2000);
    let before = desktop.live.state();

    desktop
        .project
        .edit("modules/paint.wgsl", "1.0, 0.0, 0.0", "0.0, 1.0, 0.0");
    assert_eq!(desktop.live.reloaded(), ["e/particle_update"]);
    desktop.await_picture("green particles", |picture| {
        pixels_of(picture, GREEN) > 2000 && pixels_of(picture, RED) == 0
    });
    let after = desktop.live.state();
    ["id", "position"]
        .iter()
        .for_each(|name| assert_eq!(column(&after, name), column(&before, name)));
    assert!(numbers(column(&after, "age"))[0] > numbers(column(&before, "age"))[0]);
    assert_eq!(error_pixels(&desktop.picture()), 0);

    desktop
        .project
        .edit("modules/paint.wgsl", "Particle.color", "Particle.colr");
    assert_eq!(desktop.live.expect("error")["diagnostics"][0]["line"], 2);
    desktop.await_picture("an error over the scene", |picture| {
        error_pixels(picture) > 100 && pixels_of(picture, GREEN) > 2000
    });
    desktop.await_steps();

    desktop
        .project
        .edit("modules/paint.wgsl", "Particle.colr", "Particle.color");
    desktop.live.reloaded();
    desktop.await_picture("the error gone", |picture| {
        error_pixels(picture) == 0 && pixels_of(picture, GREEN) > 2000
    });
    desktop.live.ask(json!({"cmd": "quit"}));
    assert!(desktop.live.process.0.wait().unwrap().success());
}

#[test]
#[cfg_attr(
    not(has_xvfb),
    ignore = "needs Xvfb and xdotool, which scripts/test installs"
)]
fn buttons_sliders_and_switches_work() {
    let mut desktop = painted("run scene.toml --paused", "1");
    desktop.click(177, 20);
    eventually("one step", || desktop.step_count() == 1);
    desktop.click(45, 20);
    desktop.await_steps();

    desktop.click(207, 105);
    eventually("the slider's middle", || {
        (numbers(column(&desktop.live.state(), "rotation"))[0] - 5.0).abs() < 0.2
    });
    desktop.click(21, 402);
    desktop.click(244, 20);
    desktop.await_picture("the paint switched off", |picture| {
        pixels_of(picture, RED) == 0
    });

    desktop.click(45, 20);
    desktop.click(244, 20);
    eventually("a restart", || desktop.step_count() == 0);
}

#[test]
#[cfg_attr(
    not(has_xvfb),
    ignore = "needs Xvfb and xdotool, which scripts/test installs"
)]
fn the_window_survives_any_size_and_being_hidden_at_a_fractional_scale() {
    let mut desktop = painted("run scene.toml", "1.3");
    for (width, height) in [(1, 1), (333, 7), (701, 403), (1531, 877)] {
        desktop.xdotool(&format!(
            "search --name Plunge windowsize --sync {width} {height}"
        ));
        desktop.await_steps();
        desktop
            .live
            .ask(json!({"cmd": "screenshot", "file": "shot.png"}));
        assert_eq!(
            desktop.project.picture("shot.png").dimensions(),
            (width, height)
        );
    }
    desktop.xdotool("search --name Plunge windowunmap --sync");
    desktop.await_picture("an empty screen", |picture| pixels_of(picture, RED) == 0);
    desktop.await_steps();
    desktop.xdotool("search --name Plunge windowmap --sync");
    desktop.await_picture("the scene again", |picture| pixels_of(picture, RED) > 2000);
}

#[test]
#[cfg_attr(
    not(has_xvfb),
    ignore = "needs Xvfb and xdotool, which scripts/test installs"
)]
fn the_mouse_drags_a_rope_and_lets_it_go() {
    let rest =
        "[[emitter.renderer]]\ntype = 'tube'\n[camera]\nposition = [0, -1, 5]\ntarget = [0, -1, 0]";
    let rope = Rope {
        links: 16,
        birth: "Particle.position.y = -s;",
        forces: DAMPED,
        inputs: "length = 1",
        rest,
        ..ROPE
    };
    let mut desktop =
        Desktop::open(Project::new(&rope.scene()), "run scene.toml", "1").with_debugging();
    let tip = |desktop: &mut Desktop| vectors(column(&desktop.live.state(), "position"))[15];
    desktop.await_steps();
    // The tip hangs in the middle of the view, where a metre is 131 pixels.
    desktop.xdotool("mousemove 652 279 sleep 0.5 mousedown 1 sleep 0.5 mousemove 718 213");
    eventually("the tip follows", || {
        tip(&mut desktop).distance(glam::DVec3::new(0.5, -0.5, 0.0)) < 0.03
    });
    assert!(stretch(&vectors(column(&desktop.live.state(), "position")), 1.0) < 0.5);
    desktop.xdotool("mouseup 1");
    eventually("the tip falls back", || tip(&mut desktop).y < -0.98);
}

#[test]
#[cfg_attr(
    not(has_xvfb),
    ignore = "needs Xvfb and xdotool, which scripts/test installs"
)]
fn a_key_saves_the_view_and_others_go_through_the_gallery_and_back() {
    let mut desktop = painted("run scene.toml --paused", "1");
    desktop.live.step(3);
    desktop.await_picture("red particles", |picture| pixels_of(picture, RED) > 2000);
    desktop.xdotool("key p sleep 1 key p");
    eventually("two pictures", || {
        desktop.project.path("scene-3-2.png").exists()
    });
    assert!(pixels_of(&desktop.project.picture("scene-3.png"), RED) > 2000);
    for (key, emitter) in [("Next", "tracers"), ("Prior", "e")] {
        desktop.xdotool(&format!("key {key}"));
        desktop.live.expect("loaded");
        assert!(desktop.live.state()["emitters"][emitter].is_object());
    }
}

#[test]
#[cfg_attr(
    not(has_xvfb),
    ignore = "needs Xvfb and xdotool, which scripts/test installs"
)]
fn a_shift_click_starts_an_instance_on_the_ground_under_the_mouse() {
    let project = Project::new(
        "camera = { position = [2, 3, 5], target = [2, 0, 1] }\n[[effect]]\nname = 'hit'\nfrom = 'inner.toml'",
    );
    project.write("inner.toml", "[[emitter]]\nname = 'e'\ncapacity = 1\nemitter_spawn = [{ module = 'spawn_burst', count = 1 }]");
    let mut desktop = Desktop::open(project, "run scene.toml", "1").with_debugging();
    desktop.click(652, 279);
    desktop.await_steps();
    assert_eq!(desktop.live.state()["effects"]["hit"]["spawned"], 0);
    desktop.xdotool("keydown shift");
    desktop.click(652, 279);
    desktop.xdotool("keyup shift");
    eventually("an instance", || {
        desktop.live.state()["effects"]["hit"]["alive"] == 1
    });
    let born = vectors(of(&desktop.live.state(), "hit/e", "position"))[0];
    assert!(
        born.distance(glam::DVec3::new(2.0, 0.0, 1.0)) < 0.05,
        "{born}"
    );
}
