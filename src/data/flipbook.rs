//! A baked flipbook: its JSON file, and its maps as a renderer takes them.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use glam::{Vec3, Vec4};
use image::{DynamicImage, Rgba32FImage};
use serde::{Deserialize, Serialize};

use super::Bitmap;
use crate::color::{byte_to_linear, from_filmic};
use crate::source::{Memo, Vfs, hash_of};

/// A sprite's light is multiplied by its alpha, so additive light needs a little.
const LEAST_ALPHA: f32 = 1.0 / 512.0;

/// An image for a renderer.
#[derive(Clone, Debug)]
pub enum Texture {
    Bytes(Arc<Bitmap>),
    Floats(Arc<Radiance>),
}

impl Texture {
    pub fn key(&self) -> u64 {
        match self {
            Self::Bytes(bitmap) => bitmap.key,
            Self::Floats(radiance) => radiance.key,
        }
    }
}

/// Linear, premultiplied light, which may exceed 1.
pub struct Radiance {
    pub key: u64,
    pub pixels: Rgba32FImage,
}

impl std::fmt::Debug for Radiance {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Radiance({:x})", self.key)
    }
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ToneMap {
    #[default]
    None,
    Filmic,
}

fn one() -> f32 {
    1.0
}

/// The contents of the JSON file.
#[derive(Clone, Serialize, Deserialize)]
pub struct FlipbookFile {
    pub columns: u32,
    pub rows: u32,
    pub frames_per_second: f64,
    #[serde(default)]
    pub motion_scale: f32,
    /// The file of each, relative to this one.
    pub maps: BTreeMap<String, String>,
    #[serde(default, rename = "loop")]
    pub loops: bool,
    /// What a frame covers at `center`, in metres.
    #[serde(default = "one")]
    pub width: f32,
    #[serde(default = "one")]
    pub height: f32,
    #[serde(default)]
    pub center: [f32; 3],
    /// What was done to the colour map. The exposure is in stops.
    #[serde(default)]
    pub tone_map: ToneMap,
    #[serde(default)]
    pub exposure: f32,
    /// The light that a full value of the emission map stands for.
    #[serde(default = "one")]
    pub emission_scale: f32,
}

pub struct Flipbook {
    pub file: FlipbookFile,
    /// Whether it is lit where it plays. Otherwise it has the light that it was baked in.
    pub is_lit: bool,
    /// A frame's width over its height.
    pub aspect: f32,
    pub color: Arc<Radiance>,
    pub emission: Option<Arc<Radiance>>,
    /// The normal map, the motion map, and the two of six-way light.
    pub numbers: [Option<Arc<Bitmap>>; 4],
}

/// Decodes a map. EXR holds linear, premultiplied colour, and PNG straight sRGB.
fn premultiplied(image: DynamicImage) -> Rgba32FImage {
    if let DynamicImage::ImageRgba32F(_) | DynamicImage::ImageRgb32F(_) = image {
        return changed(image.into_rgba32f(), |texel| {
            Vec4::select(texel.cmpge(Vec4::ZERO), texel, Vec4::ZERO)
        });
    }
    changed(image.into_rgba32f(), |texel| {
        (texel
            .truncate()
            .map(|channel| byte_to_linear((255.0 * channel).round() as u8))
            * texel.w)
            .extend(texel.w)
    })
}

fn changed(mut image: Rgba32FImage, change: impl Fn(Vec4) -> Vec4) -> Rgba32FImage {
    image
        .pixels_mut()
        .for_each(|pixel| pixel.0 = change(pixel.0.into()).into());
    image
}

impl Flipbook {
    pub fn is_named(name: &str) -> bool {
        name.to_lowercase().ends_with(".json")
    }

    /// Without `is_lit`, it is lit if it has the maps for that. The error is a sentence that names a file.
    pub fn load(
        path: &Path,
        is_lit: Option<bool>,
        vfs: &Vfs,
        memo: &Memo,
    ) -> Result<Arc<Self>, String> {
        memo.try_get_reading(vfs, (path, is_lit), || Self::read(path, is_lit, vfs))
    }

    fn read(path: &Path, is_lit: Option<bool>, vfs: &Vfs) -> Result<Self, String> {
        let invalid = |why: String| format!("cannot use {}: {why}", path.display());
        let file: FlipbookFile = serde_json::from_str(&vfs.text(path)?.text)
            .map_err(|error| invalid(format!("it does not describe a baked flipbook ({error})")))?;
        let numbers = [
            file.motion_scale,
            file.exposure.exp2(),
            file.emission_scale,
            file.frames_per_second as f32,
        ];
        if [file.columns, file.rows]
            .iter()
            .any(|count| !(1..=256).contains(count))
            || !numbers.iter().all(|number| number.is_finite())
            || file.frames_per_second <= 0.0
        {
            return Err(invalid("`columns` and `rows` are from 1 to 256, `frames_per_second` is above 0, and all numbers fit an f32".into()));
        }
        let map = |name: &str| -> Result<Option<(u64, DynamicImage)>, String> {
            let Some(own) = file
                .maps
                .get(name)
                .map(|own| vfs.normalize(&path.with_file_name(own)))
            else {
                return Ok(None);
            };
            let bytes = vfs.bytes(&own)?;
            Ok(Some((
                hash_of(&bytes),
                Bitmap::image(&bytes, &own.display().to_string())?.0,
            )))
        };
        let has = |name: &str| file.maps.contains_key(name);
        let is_lit = is_lit
            .unwrap_or((has("six_way_a") || has("normal")) && (has("albedo") || !has("color")));
        let (key, mut color) = match if is_lit && has("albedo") || !has("color") {
            map("albedo")?
        } else {
            None
        } {
            Some((key, albedo)) => (key, premultiplied(albedo)),
            None => match map("color")? {
                Some((key, color)) => (
                    key,
                    changed(premultiplied(color), |texel| {
                        file.light_of(texel.truncate()).extend(texel.w)
                    }),
                ),
                None => {
                    let (key, lit) = map("six_way_a")?.ok_or_else(|| {
                        invalid("it has no `color`, `albedo` or six-way map".into())
                    })?;
                    (
                        key,
                        changed(lit.into_rgba32f(), |texel| Vec4::splat(texel.w)),
                    )
                }
            },
        };
        let emission = map("emission")?.map(|(key, image)| {
            let pixels = changed(premultiplied(image), |texel| texel * file.emission_scale);
            Arc::new(Radiance {
                key: hash_of((key, file.emission_scale.to_bits())),
                pixels,
            })
        });
        if emission
            .as_ref()
            .is_some_and(|own| own.pixels.dimensions() != color.dimensions())
            || has("six_way_a") != has("six_way_b")
        {
            return Err(invalid("its emission map needs the size of its colours, and six-way light needs both of its maps".into()));
        }
        for (x, y, pixel) in color.enumerate_pixels_mut() {
            let emitted = emission
                .as_ref()
                .map_or([0.0; 4], |own| own.pixels[(x, y)].0);
            if pixel.0[..3]
                .iter()
                .chain(&emitted[..3])
                .any(|light| *light > 0.0)
            {
                pixel[3] = pixel[3].clamp(LEAST_ALPHA, 1.0);
            }
        }
        let bitmap = |name: &str| {
            Ok::<_, String>(map(name)?.map(|(key, image)| {
                Arc::new(Bitmap {
                    key: hash_of((key, name)),
                    pixels: image.into_rgba8(),
                })
            }))
        };
        let key = hash_of((
            key,
            is_lit,
            file.tone_map as u8,
            file.exposure.to_bits(),
            emission.as_ref().map(|own| own.key),
        ));
        Ok(Self {
            is_lit,
            aspect: (color.width() * file.rows) as f32 / (color.height() * file.columns) as f32,
            color: Arc::new(Radiance { key, pixels: color }),
            emission,
            numbers: [
                bitmap("normal")?,
                bitmap("motion")?,
                bitmap("six_way_a")?,
                bitmap("six_way_b")?,
            ],
            file,
        })
    }
}

impl FlipbookFile {
    /// Undoes the tone map and the exposure, which the scene that plays it applies again.
    fn light_of(&self, color: Vec3) -> Vec3 {
        (if self.tone_map == ToneMap::Filmic {
            from_filmic(color)
        } else {
            color
        }) / self.exposure.exp2()
    }
}
