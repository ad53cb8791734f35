//! `plunge eject`.

use std::path::{Path, PathBuf};

use super::modules::find_standard;
use super::{Failure, print, write_new};
use crate::live::say;
use crate::module::has_main;
use crate::source::Vfs;

#[derive(clap::Args)]
pub struct Arguments {
    /// A standard module, library or template.
    name: String,
    /// The folder to copy it to. By default `modules`, or `emitters` for a template.
    #[arg(long, value_name = "FOLDER")]
    to: Option<PathBuf>,
}

pub fn execute(Arguments { name, to }: &Arguments) -> Result<(), Failure> {
    let (source, vfs) = (find_standard(name)?, Vfs::on_disk());
    let is_template = source
        .extension()
        .is_some_and(|extension| extension == "toml");
    let folder =
        to.as_deref()
            .unwrap_or(Path::new(if is_template { "emitters" } else { "modules" }));
    let copies = vfs.find(folder, if is_template { "toml" } else { "wgsl" });
    if let Some(copy) = copies
        .iter()
        .find(|path| path.file_name() == source.file_name())
    {
        return Err(Failure::Run(format!(
            "{} exists already, and is left as it is",
            copy.display()
        )));
    }
    let target = folder.join(source.file_name().unwrap_or_default());
    let file = vfs.text(&source)?;
    write_new(&target, &file.text)?;
    print(target.display())?;
    say(&match has_main(&file) {
        _ if is_template => format!("To use the copy, write `from = \"{}\"`.", target.display()),
        true => "Scenes beside that folder now use the copy.".into(),
        false => "Your modules now import the copy. Standard modules keep to the standard library, so eject those too."
            .into(),
    });
    Ok(())
}
