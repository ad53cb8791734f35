//! `plunge render`.

use std::path::PathBuf;

use super::Failure;
use super::batch::{Progress, Setup, refuse_fault};
use super::overlay::OverlayFlags;
use super::video::{Container, Video};
use crate::compile::Options;
use crate::export::Sequence;
use crate::live::{Session, say};
use crate::render::{Backdrop, MAX_SIDE, Orbit, save_png};

/// In frames per second.
const GIF_RATE: f64 = 30.0;
const FASTEST_GIF: f64 = 50.0;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    setup: Setup,
    /// How many steps to take. A single image shows the last step.
    #[arg(long, value_name = "N")]
    steps: u32,
    /// The image size in pixels.
    #[arg(long, default_value = "1280x720", value_name = "WxH", value_parser = size)]
    size: [u32; 2],
    /// Leave out the sky and the ground, and make the background transparent.
    #[arg(long)]
    alpha: bool,
    /// With `--alpha`: the ground and the colliders hide what is behind them, and are not drawn.
    #[arg(long, requires = "alpha")]
    holdout: bool,
    /// For a video: save a frame every K steps. The default is every step, or about 30 frames per
    /// second for a GIF.
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u32).range(1..))]
    every: Option<u32>,
    /// For a video: how many steps to take before the first frame.
    #[arg(long, value_name = "N", default_value_t = 0)]
    from: u32,
    /// Orbit the camera around its target by this many degrees. In a video, the orbit takes the
    /// whole duration.
    #[arg(
        long,
        value_name = "DEGREES",
        default_value_t = 0,
        allow_hyphen_values = true
    )]
    turn: i32,
    /// The file to write: .png, .gif, .mp4, .mov, .mkv or .webm. A name such as `frame_####.png`
    /// gives a sequence.
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    overlay: OverlayFlags,
}

impl Arguments {
    fn backdrop(&self) -> Backdrop {
        match (self.alpha, self.holdout) {
            (_, true) => Backdrop::HOLDOUT,
            (true, _) => Backdrop::TRANSPARENT,
            _ => Backdrop::SCENERY,
        }
    }
}

fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |text: &str| {
        text.parse()
            .ok()
            .filter(|side| (1..=MAX_SIDE).contains(side))
    };
    let sides = text
        .split_once(['x', 'X'])
        .and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides
        .ok_or_else(|| format!("expected a size such as 1280x720, with sides from 1 to {MAX_SIDE}"))
}

pub fn execute(arguments: &Arguments) -> Result<(), Failure> {
    let Arguments {
        size,
        steps,
        alpha,
        output,
        ..
    } = arguments;
    let container = Container::of(output, *alpha)?;
    let is_video = container != Container::Png
        || arguments.every.is_some()
        || arguments.from > 0
        || Sequence::is_pattern(output);
    if is_video && arguments.from >= *steps {
        return Err(Failure::Usage(
            "a video needs more `--steps` than `--from`".into(),
        ));
    }
    let mut session = arguments.setup.open(Options {
        keeps_alpha: *alpha,
        ..arguments.overlay.options()
    })?;
    arguments.overlay.apply(&mut session)?;
    if container != Container::Png || !is_video {
        session.inputs()?.check_output(output)?;
    }
    if is_video {
        video(&mut session, container, arguments)?;
    } else {
        Progress::new(*steps).advance(&mut session, *steps)?;
        let camera = turned(session.framing(*size)?, arguments, 1.0);
        save_png(
            &session.picture(*size, Some(camera), arguments.backdrop())?,
            output,
        )?;
    }
    if let (Some(path), Some([low, high])) = (
        session.overlay().color.clone(),
        session
            .require_running()?
            .scene_renderer
            .measurements()
            .shade,
    ) {
        say(&format!("{path} runs from {low} to {high}"));
    }
    if let Some(lights) = session.light_counts().filter(|lights| lights.left_out > 0) {
        say(&format!(
            "the {} weakest lights were left out, since a frame has room for {}",
            lights.left_out, lights.used
        ));
    }
    refuse_fault(&session)
}

fn turned(mut camera: Orbit, arguments: &Arguments, share: f32) -> Orbit {
    camera.turn(glam::Vec2::NEG_X * (arguments.turn as f32).to_radians() * share);
    camera
}

fn video(
    session: &mut Session,
    container: Container,
    arguments: &Arguments,
) -> Result<(), Failure> {
    let Arguments {
        size, steps, from, ..
    } = *arguments;
    let step_rate = session.require_running()?.simulation.program().step_rate;
    let usual = if container == Container::Gif {
        (step_rate / GIF_RATE).ceil() as u32
    } else {
        1
    };
    let least = if container == Container::Gif {
        (step_rate / FASTEST_GIF).ceil() as u32
    } else {
        1
    };
    let every = arguments
        .every
        .unwrap_or(usual)
        .max(least)
        .min(steps - from);
    let frames = (steps - from) / every;
    let mut video = Video::start(
        container,
        &arguments.output,
        size,
        step_rate / f64::from(every),
        session.inputs()?,
    )?;
    let camera = session.framing_of_run(size, from..=steps)?;
    let progress = Progress::new(steps);
    progress.advance(session, from)?;
    for frame in 1..=frames {
        progress.advance(session, every)?;
        refuse_fault(session)?;
        video.add(session.picture(
            size,
            Some(turned(camera, arguments, frame as f32 / frames as f32)),
            arguments.backdrop(),
        )?)?;
    }
    progress.advance(session, (steps - from) % every)?;
    refuse_fault(session)?;
    video.finish()?.iter().for_each(|message| say(message));
    Ok(())
}
