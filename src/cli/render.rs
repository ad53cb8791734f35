//! `plunge render`.

use std::path::PathBuf;

use super::Failure;
use super::batch::{Progress, Setup, refuse_fault};
use super::overlay::OverlayFlags;
use crate::draw::MAX_SIDE;
use crate::live::say;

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
    #[command(flatten)]
    overlay: OverlayFlags,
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
    let mut session = arguments.setup.open(arguments.overlay.edits())?;
    arguments.overlay.apply(&mut session)?;
    Progress::new(arguments.steps).advance(&mut session, arguments.steps)?;
    session.save_picture(&arguments.output, arguments.size, None)?;
    if let (Some(path), Some([low, high])) =
        (session.overlay().color.clone(), session.require_running()?.painter.findings().shade)
    {
        say(&format!("{path} runs from {low} to {high}"));
    }
    refuse_fault(&session)
}
