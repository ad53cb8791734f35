//! `plunge new`.

use std::path::PathBuf;

use super::{Failure, print, schema, write_new};
use crate::live::say;
use crate::source::Vfs;

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder to create.
    folder: PathBuf,
}

pub fn execute(Arguments { folder }: &Arguments) -> Result<(), Failure> {
    let (starter, vfs) = (Vfs::standard_path("scenes/starter"), Vfs::on_disk());
    let sources = [vfs.find(&starter, "toml"), vfs.find(&starter, "wgsl")].concat();
    let mut texts = vec![
        (folder.join("schema/scene.json"), schema::text(false)),
        (folder.join("schema/emitter.json"), schema::text(true)),
    ];
    for source in sources {
        let relative = source.strip_prefix(&starter).unwrap_or(&source);
        // TOML editors find the schema through this line.
        let link = match (
            relative.ends_with("scene.toml"),
            relative.starts_with("emitters"),
        ) {
            (true, _) => "#:schema ./schema/scene.json\n",
            (_, true) => "#:schema ../schema/emitter.json\n",
            _ => "",
        };
        texts.push((
            folder.join(relative),
            link.to_owned() + &vfs.text(&source)?.text,
        ));
    }
    if let Some((taken, _)) = texts
        .iter()
        .find(|(path, _)| path.symlink_metadata().is_ok())
    {
        return Err(Failure::Run(format!(
            "{} exists already, so nothing was written",
            taken.display()
        )));
    }
    for (written, (path, text)) in texts.iter().enumerate() {
        // Clean up on failure, because a partial project would block the next attempt.
        write_new(path, text).inspect_err(|_| {
            texts[..written]
                .iter()
                .for_each(|(path, _)| _ = std::fs::remove_file(path))
        })?;
    }
    texts
        .iter()
        .try_for_each(|(path, _)| print(path.display()))?;
    say(&format!(
        "Run `plunge {}`, then edit any of these files and save.",
        folder.join("scene.toml").display()
    ));
    Ok(())
}
