//! Conversions of colour: sRGB, straight alpha and the tone map.

use std::sync::LazyLock;

use glam::{Vec3, Vec4};

pub fn srgb_to_linear(channel: f64) -> f64 {
    if channel <= 0.04045 {
        channel / 12.92
    } else {
        ((channel + 0.055) / 1.055).powf(2.4)
    }
}

pub fn byte_to_linear(byte: u8) -> f32 {
    static TABLE: LazyLock<[f32; 256]> =
        LazyLock::new(|| std::array::from_fn(|byte| srgb_to_linear(byte as f64 / 255.0) as f32));
    TABLE[usize::from(byte)]
}

pub fn linear_to_srgb(linear: f32) -> f32 {
    if linear <= 0.003_130_8 {
        linear * 12.92
    } else {
        1.055 * linear.powf(1.0 / 2.4) - 0.055
    }
}

/// A linear colour as sRGB bytes.
pub fn to_srgb_bytes([red, green, blue, alpha]: [f32; 4]) -> [u8; 4] {
    [
        linear_to_srgb(red),
        linear_to_srgb(green),
        linear_to_srgb(blue),
        alpha,
    ]
    .map(|share| (255.0 * share).round() as u8)
}

/// Reads `#rgb`, `#rrggbb` or `#rrggbbaa` in sRGB, as a linear colour with alpha.
pub fn from_hex(text: &str) -> Option<[f32; 4]> {
    let digits: Vec<u32> = text
        .strip_prefix('#')?
        .chars()
        .map(|c| c.to_digit(16))
        .collect::<Option<_>>()?;
    let bytes: Vec<u32> = match digits.len() {
        3 => digits.iter().map(|digit| digit * 17).collect(),
        6 | 8 => digits
            .chunks(2)
            .map(|pair| pair[0] * 16 + pair[1])
            .collect(),
        _ => return None,
    };
    let channel = |index: usize| {
        bytes
            .get(index)
            .map_or(1.0, |byte| f64::from(*byte) / 255.0)
    };
    let [red, green, blue] = [0, 1, 2].map(channel).map(srgb_to_linear);
    Some([red, green, blue, channel(3)].map(|c| c as f32))
}

/// From premultiplied colour, with an alpha that 8 bits can hold. Straight alpha cannot hold additive
/// light, so alpha is raised as far as the colour needs. What is too faint for that becomes empty.
pub fn with_straight_alpha(premultiplied: Vec4) -> Vec4 {
    let color = premultiplied.truncate().min(Vec3::ONE);
    if premultiplied.max_element() < 0.5 / 255.0 {
        return Vec4::ZERO;
    }
    // Rounding and dither can leave a colour slightly above its alpha.
    let needed = (255.0 * color.max_element() - 0.25).ceil();
    let alpha = needed
        .max((255.0 * premultiplied.w).round())
        .clamp(1.0, 255.0)
        / 255.0;
    (color
        / if needed > 255.0 * premultiplied.w + 0.5 {
            alpha
        } else {
            premultiplied.w.clamp(0.5 / 255.0, 1.0)
        })
    .min(Vec3::ONE)
    .extend(alpha)
}

/// As in `shaders/post_process/tonemap.wgsl`.
pub fn filmic(light: Vec3) -> Vec3 {
    let exposed = light + 0.012 * (light.max_element() - 1.5).max(0.0);
    1.0 - (-1.6 * exposed * (exposed + 0.05) / (exposed + 0.1)).exp()
}

/// The light that `filmic` shows as this colour. White stands for the least light that rounds to it.
pub fn from_filmic(color: Vec3) -> Vec3 {
    let curve = -(1.0 - color.min(Vec3::splat(0.997))).map(f32::ln) / 1.6;
    let half = (curve - 0.05) / 2.0;
    let exposed = half + (half * half + 0.1 * curve).map(f32::sqrt);
    (exposed - 0.012 / 1.012 * (exposed.max_element() - 1.5).max(0.0)).max(Vec3::ZERO)
}
