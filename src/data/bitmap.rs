//! PNG and JPEG images.

use std::io::Cursor;
use std::path::Path;
use std::sync::Arc;

use glam::Vec4;
use image::{ImageError, RgbaImage};

use crate::scene::{linear_to_srgb, srgb_to_linear};
use crate::source::{Store, Vfs};

const MAX_SIDE: u32 = 4096;

pub struct Bitmap {
    /// A hash of its file.
    pub key: u64,
    /// In sRGB, with alpha that is not premultiplied.
    pub pixels: RgbaImage,
}

impl Bitmap {
    /// The error is a sentence that names the file.
    pub fn load(path: &Path, vfs: &mut Vfs, store: &mut Store<Self>) -> Result<Arc<Self>, String> {
        let bytes = vfs.bytes(path)?;
        let decode = |key: u64| -> Result<Self, ImageError> {
            let mut reader = image::ImageReader::new(Cursor::new(&bytes)).with_guessed_format()?;
            let mut limits = image::Limits::default();
            (limits.max_image_width, limits.max_image_height) = (Some(MAX_SIDE), Some(MAX_SIDE));
            reader.limits(limits);
            Ok(Self { key, pixels: reader.decode()?.into_rgba8() })
        };
        store.get(&bytes, decode).map_err(|error| {
            let why = match error {
                _ if bytes.is_empty() => "it is empty".into(),
                ImageError::Limits(_) => format!("it is over the limit of {MAX_SIDE} pixels a side"),
                ImageError::Unsupported(_) => "it is not a PNG or JPEG image".into(),
                error => format!("it is damaged, or cut short at byte {} ({error})", bytes.len()),
            };
            format!("cannot use {}: {why}", path.display())
        })
    }

    /// As `shaders/data/image.wgsl` reads it.
    pub fn words(&self) -> Vec<u32> {
        let has_holes = self.pixels.pixels().any(|pixel| pixel[3] < u8::MAX / 2);
        let brightness = |[red, green, blue, _]: [u8; 4]| red.max(green).max(blue);
        let weights =
            self.pixels.pixels().map(|pixel| u64::from(if has_holes { pixel[3] } else { brightness(pixel.0) }));
        // A mask with nothing in it is taken as full.
        let least = u64::from(weights.clone().all(|weight| weight == 0));
        let (total, mut sum) = (weights.clone().map(|weight| weight + least).sum::<u64>(), 0);
        let sums = weights.map(|weight| {
            sum += weight + least;
            ((sum << 31) / total) as u32
        });
        let texels = self.pixels.pixels().map(|pixel| u32::from_le_bytes(pixel.0));
        [self.pixels.width(), self.pixels.height()].into_iter().chain(texels).chain(sums).collect()
    }

    /// Its levels from the largest to one pixel, in sRGB and premultiplied, so that what is clear has no colour to bleed.
    pub fn levels(&self) -> Vec<RgbaImage> {
        let linear: Vec<f32> = (0..=255).map(|byte| srgb_to_linear(f64::from(byte) / 255.0) as f32).collect();
        let mut level = image::Rgba32FImage::from_fn(self.pixels.width(), self.pixels.height(), |x, y| {
            let [red, green, blue, alpha] = self.pixels[(x, y)].0.map(usize::from);
            (Vec4::new(linear[red], linear[green], linear[blue], 1.0) * alpha as f32 / 255.0).to_array().into()
        });
        let mut levels = Vec::new();
        loop {
            let (width, height) = level.dimensions();
            levels.push(RgbaImage::from_fn(width, height, |x, y| encode(level[(x, y)].0).into()));
            if (width, height) == (1, 1) {
                return levels;
            }
            level = image::Rgba32FImage::from_fn((width / 2).max(1), (height / 2).max(1), |x, y| {
                let corner = |at: u32| level[((2 * x + at % 2).min(width - 1), (2 * y + at / 2).min(height - 1))].0;
                ((0..4).map(corner).map(Vec4::from).sum::<Vec4>() / 4.0).to_array().into()
            });
        }
    }
}

/// A linear colour as sRGB bytes.
pub fn encode([red, green, blue, alpha]: [f32; 4]) -> [u8; 4] {
    [linear_to_srgb(red), linear_to_srgb(green), linear_to_srgb(blue), alpha].map(|share| (255.0 * share).round() as u8)
}
