//! The mipmaps of a texture or a flipbook.

use glam::Vec4;
use image::imageops::{self, FilterType};
use image::{Rgba32FImage, RgbaImage};

use super::MAX_SIDE;
use crate::color::{byte_to_linear, to_srgb_bytes};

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

pub struct Levels {
    /// Of the largest.
    pub size: [u32; 2],
    pub count: u32,
    /// From the largest on.
    pub bytes: Vec<u8>,
}

pub fn of_bytes(sheet: &RgbaImage, frames: [u32; 2], channels: Channels) -> Levels {
    let decode = |x, y| {
        let bytes = sheet[(x, y)].0;
        let color = Vec4::from(bytes.map(byte_to_linear)).with_w(1.0);
        let texel = match channels {
            Channels::Color => color * f32::from(bytes[3]) / 255.0,
            Channels::OpaqueColor => color,
            Channels::Numbers => Vec4::from(bytes.map(f32::from)) / 255.0,
        };
        texel.to_array()
    };
    levels(sheet.dimensions(), frames, decode, |texel| match channels {
        Channels::Numbers => texel.map(|number| (number * 255.0).round() as u8),
        _ => to_srgb_bytes(texel),
    })
}

/// As half floats. Filtering clamps to 1, so light is scaled down for it.
pub fn of_floats(sheet: &Rgba32FImage, frames: [u32; 2]) -> Levels {
    const RANGE: f32 = 32768.0;
    let encode =
        |texel: [f32; 4]| texel.map(|number| half::f16::from_f32(number * RANGE).to_bits());
    levels(
        sheet.dimensions(),
        frames,
        |x, y| sheet[(x, y)].0.map(|number| (number / RANGE).min(1.0)),
        encode,
    )
}

/// A flipbook's frames are resized to powers of two and filtered apart, so that no texel of any
/// level mixes two frames.
fn levels<T: bytemuck::Pod + Default>(
    sheet: (u32, u32),
    [columns, rows]: [u32; 2],
    decode: impl Fn(u32, u32) -> [f32; 4],
    encode: impl Fn([f32; 4]) -> T,
) -> Levels {
    let is_flipbook = columns * rows > 1;
    let (mut levels, mut size) = (Vec::<Vec<T>>::new(), [0; 2]);
    for (column, row) in (0..rows).flat_map(|row| (0..columns).map(move |column| (column, row))) {
        let [(left, width), (top, height)] =
            [(sheet.0, column, columns), (sheet.1, row, rows)].map(cell_span);
        let mut level =
            Rgba32FImage::from_fn(width, height, |x, y| decode(left + x, top + y).into());
        if is_flipbook {
            let side = |pixels: u32, count: u32| {
                (pixels / count)
                    .next_power_of_two()
                    .min(MAX_SIDE / count.next_power_of_two())
            };
            level = imageops::resize(
                &level,
                side(sheet.0, columns),
                side(sheet.1, rows),
                FilterType::Triangle,
            );
        }
        size = [level.width() * columns, level.height() * rows];
        for index in 0.. {
            let (width, height) = level.dimensions();
            levels.extend(
                (index == levels.len())
                    .then(|| vec![T::default(); (width * columns * height * rows) as usize]),
            );
            for (x, y, pixel) in level.enumerate_pixels() {
                levels[index]
                    [((row * height + y) * width * columns + column * width + x) as usize] =
                    encode(pixel.0);
            }
            if width.max(height) == 1 || is_flipbook && width.min(height) == 1 {
                break;
            }
            level = halved(&level);
        }
    }
    Levels {
        size,
        count: levels.len() as u32,
        bytes: bytemuck::cast_slice(&levels.concat()).into(),
    }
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
