//! `plunge schema`.

use crate::source::Vfs;

#[derive(clap::Args)]
pub struct Arguments {
    /// For a file with one emitter's keys, instead of a scene.
    #[arg(long)]
    pub emitter: bool,
}

pub fn text(is_emitter: bool) -> String {
    let mut vfs = Vfs::default();
    let mut paths = vfs.find(&Vfs::standard_path("modules"), "wgsl");
    paths.retain(|path| vfs.text(path).is_ok_and(|file| file.text.contains("fn main(")));
    let modules: Vec<String> = paths.iter().filter_map(|path| Some(path.file_stem()?.to_str()?.into())).collect();
    format!("{:#}", crate::scene::schema(is_emitter, &modules))
}
