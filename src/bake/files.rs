//! The files of a bake. They appear together at the end, so a bake that fails changes none.

use std::io::Write;
use std::path::{Path, PathBuf};

use exr::prelude::{Encoding, IntoSample, SpecificChannels, WritableImage};

use crate::source::{AtomicFile, PendingFile, Vfs, lowercase_extension};

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Png,
    Exr,
    /// A mesh, with vertex animation.
    Glb,
}

impl Format {
    pub fn of(path: &Path) -> Result<Self, String> {
        match lowercase_extension(path).as_str() {
            "png" => Ok(Self::Png),
            "exr" => Ok(Self::Exr),
            "glb" => Ok(Self::Glb),
            _ => Err(format!(
                "{} does not end in .png or .exr, for a flipbook, or in .glb, for vertex animation",
                path.display()
            )),
        }
    }
}

/// Such as `fire_motion.png` beside `fire.png`.
pub fn beside(path: &Path, suffix: &str, extension: &str) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("{suffix}.{extension}"));
    path.with_file_name(name)
}

pub fn name_of(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into()
}

/// Creates their folder, and fails if any cannot be written or is one of the scene's `inputs`. The last is the JSON
/// file, and `foreign_key` marks that of the other kind of bake.
pub fn check(paths: &[PathBuf], foreign_key: &str, inputs: &Vfs) -> Result<(), String> {
    let description = &paths[paths.len() - 1];
    let earlier = std::fs::read(description)
        .ok()
        .and_then(|bytes| serde_json::from_slice::<serde_json::Value>(&bytes).ok());
    if earlier.is_some_and(|earlier| earlier.get(foreign_key).is_some()) {
        return Err(format!(
            "{} describes another kind of bake; a flipbook and vertex animation need different names",
            description.display()
        ));
    } else if description
        .file_name()
        .and_then(|name| name.to_str())
        .is_none()
    {
        return Err(format!(
            "{} cannot name its maps, since the name is not Unicode",
            description.display()
        ));
    }
    paths
        .iter()
        .try_for_each(|path| inputs.check_output(path))?;
    for path in paths {
        path.parent()
            .map_or(Ok(()), std::fs::create_dir_all)
            .map_err(|error| format!("cannot write {}: {error}", path.display()))?;
        AtomicFile::new(path)?;
    }
    Ok(())
}

pub fn write(path: &Path, bytes: &[u8]) -> Result<PendingFile, String> {
    let mut output = AtomicFile::new(path)?;
    output
        .writer
        .write_all(bytes)
        .map_err(|error| output.failure(error))?;
    output.close()
}

pub fn write_json(path: &Path, value: &impl serde::Serialize) -> Result<PendingFile, String> {
    write(
        path,
        (serde_json::to_string_pretty(value).map_err(|error| error.to_string())? + "\n").as_bytes(),
    )
}

pub fn write_exr<T: IntoSample>(
    path: &Path,
    [width, height]: [u32; 2],
    pixel: impl Fn(usize) -> [T; 4] + Sync,
) -> Result<PendingFile, String> {
    let channels = SpecificChannels::rgba(|at: exr::math::Vec2<usize>| {
        <(T, T, T, T)>::from(pixel(at.y() * width as usize + at.x()))
    });
    let image = exr::image::Image::from_encoded_channels(
        (width as usize, height as usize),
        Encoding::SMALL_LOSSLESS,
        channels,
    );
    let mut output = AtomicFile::new(path)?;
    image
        .write()
        .to_buffered(&mut output.writer)
        .map_err(|error| output.failure(error))?;
    output.close()
}
