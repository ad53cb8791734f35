//! PNG and JPEG images.

use std::io::Cursor;
use std::path::Path;
use std::sync::Arc;

use image::{DynamicImage, ImageDecoder, ImageError, RgbaImage};
use moxcms::{ColorProfile, DataColorSpace, Layout};

use super::kind::{DataKind, Format, Member};
use crate::source::{Memo, Vfs};

const MAX_SIDE: u32 = 4096;

pub static KIND: DataKind = DataKind {
    name: "Image",
    shader: "image",
    members: &[
        Member::value("size", "vec2f"),
        Member::function("at", ("uv", "vec2f"), "vec4f"),
        Member::function("pixel", ("pixel", "vec2i"), "vec4f"),
        Member::function("point", ("choice", "vec3f"), "vec2f"),
    ],
    part_kind: None,
    formats: &[Format {
        extensions: &["png", "jpg", "jpeg"],
        keys: &[],
        read: |file| Ok(Bitmap::load(file.path, file.vfs, file.memo)?.words().into()),
    }],
};

pub struct Bitmap {
    /// A hash of its file.
    pub key: u64,
    /// In sRGB, with alpha that is not premultiplied.
    pub pixels: RgbaImage,
}

impl std::fmt::Debug for Bitmap {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Bitmap({:x})", self.key)
    }
}

/// Converts from an ICC profile, such as a phone's Display P3. `None` if it is sRGB, or not RGB.
fn to_srgb(pixels: &RgbaImage, profile: &[u8]) -> Option<RgbaImage> {
    let profile = ColorProfile::new_from_slice(profile)
        .ok()
        .filter(|profile| profile.color_space == DataColorSpace::Rgb)?;
    let transform = profile.create_transform_8bit(
        Layout::Rgba,
        &ColorProfile::new_srgb(),
        Layout::Rgba,
        Default::default(),
    );
    let mut converted = pixels.clone();
    transform.ok()?.transform(pixels, &mut converted).ok()?;
    // There are many profiles of sRGB, which differ by rounding.
    pixels
        .iter()
        .zip(converted.iter())
        .any(|(old, new)| old.abs_diff(*new) > 2)
        .then_some(converted)
}

impl Bitmap {
    /// The error is a sentence that names the file.
    pub fn load(path: &Path, vfs: &Vfs, memo: &Memo) -> Result<Arc<Self>, String> {
        Self::decode(&vfs.bytes(path)?, &path.display().to_string(), true, memo)
    }

    /// An image of numbers, such as a normal map, is not `is_color`, and ignores a colour profile.
    pub fn decode(
        bytes: &[u8],
        name: &str,
        is_color: bool,
        memo: &Memo,
    ) -> Result<Arc<Self>, String> {
        memo.try_get((bytes, is_color), |key| {
            if image::guess_format(bytes).is_ok_and(|format| format == image::ImageFormat::OpenExr) {
                return Err(format!("cannot use {name}: Plunge reads EXR only through the .json file of a bake; name that, or save it as PNG"));
            }
            let (image, profile) = Self::image(bytes, name)?;
            let pixels = image.into_rgba8();
            let converted = profile.filter(|_| is_color).and_then(|profile| to_srgb(&pixels, &profile));
            Ok(Self { key, pixels: converted.unwrap_or(pixels) })
        })
    }

    /// Upright, and with its colour profile. The error is a sentence with its `name`.
    pub(super) fn image(
        bytes: &[u8],
        name: &str,
    ) -> Result<(DynamicImage, Option<Vec<u8>>), String> {
        let decode = || {
            let mut reader = image::ImageReader::new(Cursor::new(bytes)).with_guessed_format()?;
            let mut limits = image::Limits::default();
            (limits.max_image_width, limits.max_image_height) = (Some(MAX_SIDE), Some(MAX_SIDE));
            reader.limits(limits);
            let mut decoder = reader.into_decoder()?;
            let (orientation, profile) = (decoder.orientation()?, decoder.icc_profile()?);
            let mut image = DynamicImage::from_decoder(decoder)?;
            image.apply_orientation(orientation);
            Ok((image, profile))
        };
        decode().map_err(|error: ImageError| {
            let why = match error {
                _ if bytes.is_empty() => "it is empty".into(),
                ImageError::Limits(_) => {
                    format!("it is over the limit of {MAX_SIDE} pixels a side; scale it down")
                }
                ImageError::Unsupported(_) => {
                    "it is not a PNG or JPEG image that Plunge reads; save it as PNG".into()
                }
                error => format!(
                    "it is damaged, or cut short at byte {} ({error})",
                    bytes.len()
                ),
            };
            format!("cannot use {name}: {why}")
        })
    }

    /// As `shaders/data/image.wgsl` reads it.
    pub fn words(&self) -> Vec<u32> {
        let has_holes = self.pixels.pixels().any(|pixel| pixel[3] < u8::MAX / 2);
        let brightness = |[red, green, blue, _]: [u8; 4]| red.max(green).max(blue);
        let weights = self.pixels.pixels().map(|pixel| {
            u64::from(if has_holes {
                pixel[3]
            } else {
                brightness(pixel.0)
            })
        });
        // An all-zero mask is treated as uniform.
        let least = u64::from(weights.clone().all(|weight| weight == 0));
        let (total, mut sum) = (weights.clone().map(|weight| weight + least).sum::<u64>(), 0);
        let sums = weights.map(|weight| {
            sum += weight + least;
            ((sum << 31) / total) as u32
        });
        let texels = self
            .pixels
            .pixels()
            .map(|pixel| u32::from_le_bytes(pixel.0));
        [self.pixels.width(), self.pixels.height()]
            .into_iter()
            .chain(texels)
            .chain(sums)
            .collect()
    }
}
