//! The ranges that `shaders/draw/measure.wgsl` finds.

use glam::Vec3;

pub const EXTENT_WORDS: u32 = 12;

/// Each is `None` when there was nothing to measure.
#[derive(Clone, Copy, Default)]
pub struct Extent {
    /// The lowest and highest value that the overlay colours by.
    pub shade: Option<[f32; 2]>,
    pub longest_arrow: Option<f32>,
    /// The corners of a box around all particles.
    pub bounds: Option<[Vec3; 2]>,
}

impl Extent {
    pub fn decode(words: &[u32]) -> Self {
        let number = |index: usize| {
            let ordered = Some(words[index]).filter(|bits| *bits != 0)?;
            Some(f32::from_bits(if ordered >> 31 == 1 { ordered & 0x7fff_ffff } else { !ordered }))
        };
        let vector = |first: usize| Some(Vec3::new(number(first)?, number(first + 1)?, number(first + 2)?));
        Self {
            shade: number(0).zip(number(1)).map(|(low, high)| [0.0 - low, high]),
            longest_arrow: number(2),
            bounds: vector(4).zip(vector(8)).map(|(low, high)| [-low, high]),
        }
    }
}
