//! Bakes frames into atlases, and writes them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use glam::Vec4;

use super::atlas::Atlas;
use super::files::{self, Format};
use super::framing::{self, VISIBLE};
use super::layers::{self, LayerRenderer, Renderers, View};
use super::maps::{self, Image};
use super::run::{Progress, Run};
use super::timing::Timing;
use super::{BakedMap, Settings};
use crate::data::{FlipbookFile, ToneMap};
use crate::live::Replica;
use crate::program::Renderer;
use crate::render::{Backdrop, DrawnPose, GeometryReader, Layer, Shown, write_png};
use crate::scene::{Blend, Map};
use crate::source::{AtomicFile, PendingFile, Vfs};

pub struct Baked {
    /// Without the names of the files. Its tone map and exposure are the scene's.
    pub file: FlipbookFile,
    pub every: u32,
    pub warnings: Vec<String>,
    atlases: Vec<(Image, Atlas)>,
}

impl Settings {
    fn images(&self) -> Vec<Image> {
        let of_map = |map: BakedMap| match map {
            BakedMap::Color => &[Image::Color][..],
            BakedMap::Normal => &[Image::Normal],
            BakedMap::Motion => &[Image::Motion],
            BakedMap::SixWay => &[Image::SixWayA, Image::SixWayB],
            BakedMap::Emission => &[Image::Emission],
            BakedMap::Albedo => &[Image::Albedo],
        };
        BTreeSet::from_iter(self.maps.iter().copied())
            .into_iter()
            .flat_map(of_map)
            .copied()
            .collect()
    }

    /// Fails if a file that a bake to `path` writes cannot be written.
    pub fn check_files(&self, path: &Path, inputs: &Vfs) -> Result<(), String> {
        files::check(&paths(self.images().into_iter(), path), "bounds", inputs)
    }
}

/// The file of each image, and then the JSON file.
fn paths(images: impl Iterator<Item = Image>, path: &Path) -> Vec<PathBuf> {
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    let suffix = |image: Image| {
        if image == Image::Color {
            String::new()
        } else {
            format!("_{}", image.name())
        }
    };
    images
        .map(|image| files::beside(path, &suffix(image), &extension))
        .chain([files::beside(path, "", "json")])
        .collect()
}

/// A second run, one frame ahead, which tells where each particle goes.
struct Lookahead {
    run: Run,
    reader: GeometryReader,
    /// Of the frame before, this one and the next.
    poses: [Vec<Vec<DrawnPose>>; 3],
}

impl Lookahead {
    fn advance_to(
        &mut self,
        frame: u32,
        is_cancelled: impl Fn() -> Result<(), String>,
    ) -> Result<(), String> {
        self.poses.rotate_left(1);
        self.poses[2] = layers::only_poses(self.reader.poses(self.run.advance_to(
            frame,
            1,
            |_| is_cancelled(),
        )?)?);
        Ok(())
    }
}

/// Draws each image of a frame.
struct FrameRenderer {
    view: View,
    layers: Vec<(Layer, LayerRenderer)>,
}

impl FrameRenderer {
    fn layer(&mut self, layer: Layer) -> Option<&mut LayerRenderer> {
        self.layers
            .iter_mut()
            .find(|(own, _)| *own == layer)
            .map(|(_, renderer)| renderer)
    }

    fn draw(
        &mut self,
        image: Image,
        simulation: &crate::sim::Simulation,
    ) -> Result<Vec<Vec4>, String> {
        let view = self.view;
        let axes = [view.orbit.right(), view.orbit.up(), view.orbit.forward()];
        let renderer = self.layer(layer_of(image)).ok_or("a layer is missing")?;
        match image {
            Image::SixWayA => renderer.draw_lit_from(simulation, &view, axes),
            Image::SixWayB => renderer.draw_lit_from(simulation, &view, axes.map(|axis| -axis)),
            _ => renderer.draw(simulation, &view),
        }
    }
}

fn layer_of(image: Image) -> Layer {
    match image {
        Image::Color => Layer::Color,
        Image::Normal => Layer::Normal,
        Image::Motion => Layer::Motion,
        Image::SixWayA | Image::SixWayB => Layer::Light,
        Image::Emission => Layer::Emission,
        Image::Albedo => Layer::Albedo,
    }
}

impl Baked {
    /// The settings must have passed their check.
    pub fn new(
        replica: &Replica,
        settings: &Settings,
        progress: Progress<'_>,
    ) -> Result<Self, String> {
        let (program, count, images, size) = (
            replica.program(),
            settings.frames().count,
            settings.images(),
            settings.frame_size(),
        );
        let Timing { every, filled } = Timing::new(replica, settings.frames(), progress)?;
        // A loop runs on past its end, and fades that into its first frames.
        let overlap = if settings.loops { count / 2 } else { 0 };
        let (renderers, total) = (
            Renderers::new(replica),
            if settings.loops {
                count + overlap
            } else {
                filled
            },
        );
        let view = framing::view(&renderers, settings, [total, every], progress)?;
        let backdrop = match (settings.has_holdout, replica.hidden.is_empty()) {
            (true, _) => Backdrop::HOLDOUT,
            (_, true) => Backdrop::TRANSPARENT,
            _ => Backdrop {
                colliders: Shown::Absent,
                ..Backdrop::TRANSPARENT
            },
        };
        let (mut run, mut renderer) = (
            Run::new(replica, settings.from, every)?,
            FrameRenderer {
                view,
                layers: Vec::new(),
            },
        );
        for layer in images.iter().map(|image| layer_of(*image)) {
            if renderer.layer(layer).is_none() {
                let mut own = renderers.layer(
                    layer,
                    run.simulation()?,
                    backdrop,
                    size,
                    settings.samples(),
                )?;
                own.renderer.views.frame_seconds = (f64::from(every) / program.step_rate) as f32;
                renderer.layers.push((layer, own));
            }
        }
        let mut lookahead = None;
        // A volume moves with its cells' velocities.
        if images.contains(&Image::Motion) && replica.shown().any(|own| own.cells.is_none()) {
            let mut run = Run::new(replica, settings.from, every)?;
            let reader = renderers.reader(run.simulation()?, view.orbit)?;
            lookahead
                .insert(Lookahead {
                    run,
                    reader,
                    poses: Default::default(),
                })
                .advance_to(0, || progress("baking", 0.0))?;
        }

        let mut atlases = Vec::from_iter(
            images
                .iter()
                .map(|image| (*image, Atlas::new(settings.grid, size))),
        );
        let (mut touching, mut is_empty) = (BTreeMap::<&str, Vec<u32>>::new(), true);
        for frame in 0..total {
            let simulation = run.advance_to(frame, total, |share| progress("baking", share))?;
            if let Some((lookahead, motion)) = lookahead.as_mut().zip(renderer.layer(Layer::Motion))
            {
                lookahead.advance_to(frame + 1, || Ok(()))?;
                let [before, now, next] = &lookahead.poses;
                motion
                    .renderer
                    .set_moves(simulation, &layers::moves(before, now, next));
            }
            let mut drawn = images
                .iter()
                .map(|image| renderer.draw(*image, simulation))
                .collect::<Result<Vec<_>, _>>()?;
            is_empty &= framing::covered(&drawn[0], size, VISIBLE).is_none();
            for edge in framing::covered(&drawn[0], size, 4.0 * VISIBLE)
                .into_iter()
                .flat_map(framing::touched_edges)
            {
                touching.entry(edge).or_default().push(frame % count);
            }
            separate_emission(&images, &mut drawn);
            for ((_, atlas), pixels) in atlases.iter_mut().zip(drawn) {
                match frame.checked_sub(count) {
                    None => atlas.push(&pixels),
                    Some(early) => atlas.blend(
                        early,
                        &pixels,
                        1.0 - (early + 1) as f32 / (overlap + 1) as f32,
                    ),
                }
            }
        }
        for _ in total..count {
            atlases
                .iter_mut()
                .for_each(|(_, atlas)| atlas.push(&vec![Vec4::ZERO; (size[0] * size[1]) as usize]));
        }
        let mut warnings = Vec::from_iter(touching.into_iter().map(|(edge, frames)| {
            let frames = BTreeSet::from_iter(frames);
            format!(
                "the effect touches the {edge} edge in {} of {count} frames, first in frame {}",
                frames.len(),
                frames.first().unwrap_or(&0)
            )
        }));
        warnings.extend(is_empty.then(|| "all frames are empty".into()));
        if images.contains(&Image::Albedo)
            && !images.contains(&Image::Emission)
            && replica.shown().any(gives_light)
        {
            warnings.push("the albedo map leaves out additive and emitted light; add the map `emission` to keep it".into());
        }
        let largest = |image: Image, size: fn(Vec4) -> f32| {
            let atlas = atlases.iter().find(|(own, _)| *own == image);
            atlas.map(|(_, atlas)| atlas.pixels().map(size).fold(0.0, f32::max))
        };
        let file = FlipbookFile {
            columns: settings.grid[0],
            rows: settings.grid[1],
            frames_per_second: program.step_rate / f64::from(every),
            motion_scale: largest(Image::Motion, |pixel| {
                maps::straightened(pixel).truncate().abs().max_element()
            })
            .map_or(0.0, |scale| scale.max(1e-4)),
            maps: BTreeMap::new(),
            loops: settings.loops,
            width: view.height() * size[0] as f32 / size[1] as f32,
            height: view.height(),
            center: view.orbit.target.into(),
            tone_map: if program.scenery.image.is_filmic {
                ToneMap::Filmic
            } else {
                ToneMap::None
            },
            exposure: program.scenery.image.exposure,
            emission_scale: largest(Image::Emission, |pixel| pixel.truncate().max_element())
                .map_or(1.0, |scale| scale.max(1.0)),
        };
        Ok(Self {
            file,
            every,
            warnings,
            atlases,
        })
    }

    /// Writes all files, and returns their paths. The colour goes to `path`, whose format is PNG or EXR.
    pub fn write(
        &self,
        path: &Path,
        format: Format,
        progress: Progress<'_>,
    ) -> Result<Vec<PathBuf>, String> {
        let (paths, mut file) = (
            paths(self.atlases.iter().map(|(image, _)| *image), path),
            self.file.clone(),
        );
        if format == Format::Exr {
            (file.tone_map, file.exposure, file.emission_scale) = (ToneMap::None, 0.0, 1.0);
        }
        let mut written = Vec::new();
        for ((image, atlas), path) in self.atlases.iter().zip(&paths) {
            progress("writing", written.len() as f32 / paths.len() as f32)?;
            let mean = maps::mean_of(atlas, *image);
            let finish = |frame| image.finish(frame, atlas, mean, &file, format).into_iter();
            written.push(if format == Format::Exr {
                let pixels = atlas.laid_out(|frame| {
                    finish(frame)
                        .map(|pixel| pixel.to_array().map(half::f16::from_f32))
                        .collect()
                });
                files::write_exr(path, atlas.size(), |at| pixels[at])?
            } else {
                let ([width, height], pixels) = (
                    atlas.size(),
                    atlas.laid_out(|frame| finish(frame).map(|pixel| image.bytes(pixel)).collect()),
                );
                let pixels = image::RgbaImage::from_raw(width, height, pixels.into_flattened())
                    .ok_or("the atlas is short")?;
                write_png(&pixels.into(), AtomicFile::new(path)?)?
            });
            file.maps.insert(image.name().into(), files::name_of(path));
        }
        written.push(files::write_json(&paths[self.atlases.len()], &file)?);
        progress("writing", 1.0)?;
        PendingFile::publish_all(&mut written).map(|()| paths)
    }
}

/// For the window's preview.
#[cfg(feature = "window")]
impl Baked {
    pub fn image_names(&self) -> Vec<&'static str> {
        self.atlases.iter().map(|(image, _)| image.name()).collect()
    }

    pub fn frame_size(&self) -> [u32; 2] {
        self.atlases[0].1.frame_size
    }

    /// A frame of the nth image, as its PNG file has it. The colour also has the emission, as it will when played.
    pub fn preview(&self, nth: usize, frame: u32) -> Vec<[u8; 4]> {
        let (image, atlas) = &self.atlases[nth];
        let mut pixels = atlas.frame(frame);
        if let Some((_, emission)) = self
            .atlases
            .iter()
            .find(|(other, _)| (*image, *other) == (Image::Color, Image::Emission))
        {
            pixels
                .iter_mut()
                .zip(emission.frame(frame))
                .for_each(|(pixel, emitted)| *pixel += emitted.with_w(0.0));
        }
        let finished = image.finish(pixels, atlas, glam::Vec3::ZERO, &self.file, Format::Png);
        finished
            .into_iter()
            .map(|pixel| image.bytes(pixel))
            .collect()
    }
}

fn gives_light(renderer: &Renderer) -> bool {
    renderer.style.blend() == Blend::Additive
        || renderer.cells.is_some_and(|cells| cells.glow.is_some())
        || renderer.maps[Map::Emission as usize].is_some()
        || renderer.is_given("glow")
        || renderer.is_given("emission")
}

/// Light that has a map of its own is taken out of the colour.
fn separate_emission(images: &[Image], drawn: &mut [Vec<Vec4>]) {
    if let (Image::Color, Some(at)) = (
        images[0],
        images.iter().position(|image| *image == Image::Emission),
    ) && let Ok([color, emission]) = drawn.get_disjoint_mut([0, at])
    {
        for (color, emitted) in color.iter_mut().zip(emission) {
            *color = (*color - emitted.with_w(0.0)).max(Vec4::ZERO);
        }
    }
}
