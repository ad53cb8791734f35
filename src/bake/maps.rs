//! Turns the premultiplied frames of a bake into what each map's file holds.

use glam::{Vec3, Vec4};

use super::Format;
use super::atlas::Atlas;
use super::framing::VISIBLE;
use super::spread::spread;
use crate::color::{filmic, to_srgb_bytes, with_straight_alpha};
use crate::data::{FlipbookFile, ToneMap};

/// One image of a bake.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Image {
    Color,
    Normal,
    Motion,
    SixWayA,
    SixWayB,
    Emission,
    Albedo,
}

impl Image {
    /// Its key in the JSON file, and the end of its file's name.
    pub fn name(self) -> &'static str {
        [
            "color",
            "normal",
            "motion",
            "six_way_a",
            "six_way_b",
            "emission",
            "albedo",
        ][self as usize]
    }

    fn is_color(self) -> bool {
        matches!(self, Self::Color | Self::Emission | Self::Albedo)
    }

    /// A frame's linear values, as a file of this format has them.
    pub fn finish(
        self,
        mut pixels: Vec<Vec4>,
        atlas: &Atlas,
        mean: Vec3,
        file: &FlipbookFile,
        format: Format,
    ) -> Vec<Vec4> {
        let exposure = file.exposure.exp2();
        let straight: &dyn Fn(Vec4) -> Vec4 = match self {
            Self::Emission => {
                return pixels
                    .iter()
                    .map(|pixel| (*pixel / file.emission_scale).with_w(1.0))
                    .collect();
            }
            Self::Color | Self::Albedo if format == Format::Exr => return pixels,
            Self::Color if file.tone_map == ToneMap::Filmic => {
                &|pixel| with_straight_alpha(filmic(exposure * pixel.truncate()).extend(pixel.w))
            }
            Self::Color => &|pixel| with_straight_alpha((exposure * pixel).with_w(pixel.w)),
            _ => &straightened,
        };
        pixels
            .iter_mut()
            .for_each(|pixel| *pixel = straight(*pixel));
        spread(
            &mut pixels,
            atlas.frame_size[0] as usize,
            straight(mean.extend(1.0)).truncate(),
        );
        let encode = |pixel: Vec4| match self {
            Self::Normal => (0.5 + 0.5 * pixel.truncate().normalize_or(Vec3::Z)).extend(1.0),
            Self::Motion => (0.5 + 0.5 * pixel / file.motion_scale)
                .with_z(0.0)
                .with_w(1.0),
            _ => pixel,
        };
        pixels.into_iter().map(encode).collect()
    }

    pub fn bytes(self, pixel: Vec4) -> [u8; 4] {
        if self.is_color() {
            to_srgb_bytes(pixel.into())
        } else {
            pixel
                .to_array()
                .map(|number| (255.0 * number).round() as u8)
        }
    }
}

pub fn straightened(pixel: Vec4) -> Vec4 {
    if pixel.w >= VISIBLE {
        (pixel / pixel.w).with_w(pixel.w.min(1.0))
    } else {
        Vec4::ZERO
    }
}

/// The straight value that an empty frame gets.
pub fn mean_of(atlas: &Atlas, image: Image) -> Vec3 {
    let sum: glam::DVec4 = atlas.pixels().map(|pixel| pixel.as_dvec4()).sum();
    let weight = if image == Image::Color {
        sum.max_element()
    } else {
        sum.w
    };
    if image == Image::Motion || weight <= 0.0 {
        Vec3::ZERO
    } else {
        (sum.truncate() / weight).as_vec3()
    }
}
