//! `plunge new`.

use std::path::PathBuf;

use super::{Failure, print, write_new};
use crate::live::say;
use crate::source::Files;

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder to make.
    folder: PathBuf,
}

pub fn execute(Arguments { folder }: &Arguments) -> Result<(), Failure> {
    let (starter, mut files) = (Files::standard_path("scenes/starter"), Files::default());
    let sources = [files.find(&starter, "toml"), files.find(&starter, "wgsl")].concat();
    let targets: Vec<PathBuf> =
        sources.iter().map(|path| folder.join(path.strip_prefix(&starter).unwrap_or(path))).collect();
    if let Some(taken) = targets.iter().find(|path| path.symlink_metadata().is_ok()) {
        return Err(Failure::Run(format!("{} exists already, so nothing was written", taken.display())));
    }
    for (source, target) in sources.iter().zip(&targets) {
        write_new(target, &files.text(source)?.text)?;
        print(target.display())?;
    }
    say(&format!("Run `plunge {}`, then edit any of these files and save.", folder.join("scene.toml").display()));
    Ok(())
}
