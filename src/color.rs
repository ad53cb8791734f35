//! Conversions between sRGB and linear colour.

pub fn srgb_to_linear(channel: f64) -> f64 {
    if channel <= 0.04045 {
        channel / 12.92
    } else {
        ((channel + 0.055) / 1.055).powf(2.4)
    }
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
