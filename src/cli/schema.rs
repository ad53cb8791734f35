//! `plunge schema`.

use crate::module::has_main;
use crate::source::Vfs;

#[derive(clap::Args)]
pub struct Arguments {
    /// Print the schema of an emitter file instead of a scene.
    #[arg(long)]
    pub emitter: bool,
}

pub fn text(is_emitter: bool) -> String {
    let vfs = Vfs::on_disk();
    let mut paths = vfs.find(&Vfs::standard_path("modules"), "wgsl").to_vec();
    paths.retain(|path| vfs.text(path).is_ok_and(|file| has_main(&file)));
    let modules: Vec<String> = paths
        .iter()
        .filter_map(|path| Some(path.file_stem()?.to_str()?.into()))
        .collect();
    format!("{:#}", crate::scene::schema(is_emitter, &modules))
}
