//! PNG and JPEG images.

use std::io::Cursor;
use std::path::Path;
use std::sync::Arc;

use glam::Vec4;
use image::{ImageError, RgbaImage};

use super::kind::{DataKind, Format, Member};
use crate::color::{srgb_to_linear, to_srgb_bytes};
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

impl Bitmap {
    /// The error is a sentence that names the file.
    pub fn load(path: &Path, vfs: &Vfs, memo: &Memo) -> Result<Arc<Self>, String> {
        let bytes = vfs.bytes(path)?;
        let decode = |key: u64| -> Result<Self, ImageError> {
            let mut reader = image::ImageReader::new(Cursor::new(&bytes)).with_guessed_format()?;
            let mut limits = image::Limits::default();
            (limits.max_image_width, limits.max_image_height) = (Some(MAX_SIDE), Some(MAX_SIDE));
            reader.limits(limits);
            Ok(Self {
                key,
                pixels: reader.decode()?.into_rgba8(),
            })
        };
        memo.try_get(&bytes, decode).map_err(|error| {
            let why = match error {
                _ if bytes.is_empty() => "it is empty".into(),
                ImageError::Limits(_) => {
                    format!("it is over the limit of {MAX_SIDE} pixels a side")
                }
                ImageError::Unsupported(_) => "it is not a PNG or JPEG image".into(),
                error => format!(
                    "it is damaged, or cut short at byte {} ({error})",
                    bytes.len()
                ),
            };
            format!("cannot use {}: {why}", path.display())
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

    /// The mip levels down to one pixel, in sRGB. They are premultiplied, so the colour of
    /// transparent pixels does not bleed.
    pub fn levels(&self) -> Vec<RgbaImage> {
        let linear: Vec<f32> = (0..=255)
            .map(|byte| srgb_to_linear(f64::from(byte) / 255.0) as f32)
            .collect();
        let mut level =
            image::Rgba32FImage::from_fn(self.pixels.width(), self.pixels.height(), |x, y| {
                let [red, green, blue, alpha] = self.pixels[(x, y)].0.map(usize::from);
                (Vec4::new(linear[red], linear[green], linear[blue], 1.0) * alpha as f32 / 255.0)
                    .to_array()
                    .into()
            });
        let mut levels = Vec::new();
        loop {
            let (width, height) = level.dimensions();
            levels.push(RgbaImage::from_fn(width, height, |x, y| {
                to_srgb_bytes(level[(x, y)].0).into()
            }));
            if (width, height) == (1, 1) {
                return levels;
            }
            level =
                image::Rgba32FImage::from_fn((width / 2).max(1), (height / 2).max(1), |x, y| {
                    let corner = |at: u32| {
                        level[(
                            (2 * x + at % 2).min(width - 1),
                            (2 * y + at / 2).min(height - 1),
                        )]
                            .0
                    };
                    ((0..4).map(corner).map(Vec4::from).sum::<Vec4>() / 4.0)
                        .to_array()
                        .into()
                });
        }
    }
}
