//! `plunge render`.

use std::path::PathBuf;

use super::Failure;
use super::batch::{Progress, Setup, refuse_fault};
use crate::compile::Program;
use crate::draw::{MAX_SIDE, Overlay, Subject, subjects};
use crate::live::say;
use crate::source::did_you_mean;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    setup: Setup,
    /// How many steps to take first.
    #[arg(long, value_name = "N")]
    steps: u32,
    /// The picture's size in pixels.
    #[arg(long, default_value = "1280x720", value_name = "WxH", value_parser = size)]
    size: [u32; 2],
    /// Colour the particles by an attribute, such as `heat` or `velocity.y`.
    #[arg(long, value_name = "ATTRIBUTE")]
    overlay: Option<String>,
    /// Draw arrows along a vector attribute.
    #[arg(long, value_name = "ATTRIBUTE")]
    arrows: Option<String>,
    /// The PNG file to write.
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |text: &str| text.parse().ok().filter(|side| (1..=MAX_SIDE).contains(side));
    let sides = text.split_once(['x', 'X']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or_else(|| format!("expected a size such as 1280x720, with sides from 1 to {MAX_SIDE}"))
}

pub fn execute(arguments: &Arguments) -> Result<(), Failure> {
    if !arguments.output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png")) {
        return Err(Failure::Usage(format!(
            "`render` writes PNG files, and {} does not end in .png",
            arguments.output.display()
        )));
    }
    let bare = |path: &Option<String>| path.as_ref().map(|path| path.trim_start_matches("Particle.").to_owned());
    let overlay = Overlay { color: bare(&arguments.overlay), arrows: bare(&arguments.arrows), ..Overlay::default() };
    let mut session = arguments.setup.open(overlay.attributes())?;
    let program = session.require_running()?.simulation.program();
    overlay.color.iter().try_for_each(|path| require_subject(program, path, 1, "scalar or vector"))?;
    overlay.arrows.iter().try_for_each(|path| require_subject(program, path, 2, "vector"))?;
    session.set_overlay(overlay.clone());
    Progress::new(arguments.steps).advance(&mut session, arguments.steps)?;
    session.save_picture(&arguments.output, arguments.size, None)?;
    if let (Some(path), Some([low, high])) = (overlay.color, session.require_running()?.painter.extent.shade) {
        say(&format!("{path} runs from {low} (blue) to {high} (red)"));
    }
    refuse_fault(&session)
}

fn require_subject(program: &Program, path: &str, least_size: usize, kind: &str) -> Result<(), Failure> {
    let found = program.emitters.iter().filter_map(|emitter| Subject::find(&emitter.layout, path));
    if found.into_iter().any(|(_, subject)| subject.size >= least_size) {
        return Ok(());
    }
    let known = subjects(program);
    let hint = did_you_mean(
        path,
        known.iter().filter(|subject| subject.size >= least_size).map(|subject| subject.path.as_str()),
    );
    Err(Failure::Usage(format!("no emitter has a {kind} attribute `{path}`{hint}")))
}
