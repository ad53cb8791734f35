//! The mipmaps of a texture or a flipbook.

use glam::Vec4;
use image::imageops::{self, FilterType};
use image::{Rgba32FImage, RgbaImage};

use super::MAX_SIDE;
use crate::color::{srgb_to_linear, to_srgb_bytes};

/// What an image's channels hold.
#[derive(Clone, Copy, PartialEq, Hash)]
pub enum Channels {
    /// sRGB. The levels are premultiplied, so that transparent pixels have no colour to bleed.
    Color,
    /// sRGB, with an alpha that means nothing.
    OpaqueColor,
    /// Four independent numbers.
    Numbers,
}

/// From the largest level on.
///
/// A flipbook's frames are resized to powers of two and filtered apart, so that no texel of any
/// level mixes two frames.
pub fn levels(sheet: &RgbaImage, [columns, rows]: [u32; 2], channels: Channels) -> Vec<RgbaImage> {
    let is_flipbook = columns * rows > 1;
    let linear: Vec<f32> = (0..=255)
        .map(|byte| srgb_to_linear(f64::from(byte) / 255.0) as f32)
        .collect();
    let mut levels: Vec<RgbaImage> = Vec::new();
    for (column, row) in (0..rows).flat_map(|row| (0..columns).map(move |column| (column, row))) {
        let [(left, width), (top, height)] = [
            (sheet.width(), column, columns),
            (sheet.height(), row, rows),
        ]
        .map(cell_span);
        let mut level = Rgba32FImage::from_fn(width, height, |x, y| {
            let bytes = sheet[(left + x, top + y)].0;
            let numbers = Vec4::from(bytes.map(f32::from)) / 255.0;
            let color = Vec4::from(bytes.map(|byte| linear[usize::from(byte)])).with_w(1.0);
            let texel = match channels {
                Channels::Color => color * f32::from(bytes[3]) / 255.0,
                Channels::OpaqueColor => color,
                Channels::Numbers => numbers,
            };
            texel.to_array().into()
        });
        if is_flipbook {
            let side = |pixels: u32, count: u32| {
                (pixels / count)
                    .next_power_of_two()
                    .min(MAX_SIDE / count.next_power_of_two())
            };
            level = imageops::resize(
                &level,
                side(sheet.width(), columns),
                side(sheet.height(), rows),
                FilterType::Triangle,
            );
        }
        for index in 0.. {
            let (width, height) = level.dimensions();
            levels.extend(
                (index == levels.len()).then(|| RgbaImage::new(width * columns, height * rows)),
            );
            for (x, y, pixel) in level.enumerate_pixels() {
                levels[index][(column * width + x, row * height + y)] = match channels {
                    Channels::Numbers => {
                        pixel.0.map(|number| (number * 255.0).round() as u8).into()
                    }
                    _ => to_srgb_bytes(pixel.0).into(),
                };
            }
            if width.max(height) == 1 || is_flipbook && width.min(height) == 1 {
                break;
            }
            level = halved(&level);
        }
    }
    levels
}

/// The first pixel and the size of one of `count` cells. A pixel that two cells share is in neither.
fn cell_span((pixels, index, count): (u32, u32, u32)) -> (u32, u32) {
    let first = (index * pixels).div_ceil(count).min(pixels - 1);
    (
        first,
        ((index + 1) * pixels / count).saturating_sub(first).max(1),
    )
}

fn halved(level: &Rgba32FImage) -> Rgba32FImage {
    let (width, height) = level.dimensions();
    Rgba32FImage::from_fn((width / 2).max(1), (height / 2).max(1), |x, y| {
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
    })
}
