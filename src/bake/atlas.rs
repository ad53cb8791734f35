//! The frames of one map, as half floats.

use glam::Vec4;
use half::f16;

pub struct Atlas {
    pub grid: [u32; 2],
    pub frame_size: [u32; 2],
    /// Frame after frame.
    pixels: Vec<[f16; 4]>,
}

impl Atlas {
    pub fn new(grid: [u32; 2], frame_size: [u32; 2]) -> Self {
        Self {
            grid,
            frame_size,
            pixels: Vec::with_capacity(
                grid.iter()
                    .chain(&frame_size)
                    .map(|count| *count as usize)
                    .product(),
            ),
        }
    }

    pub fn size(&self) -> [u32; 2] {
        [0, 1].map(|axis| self.grid[axis] * self.frame_size[axis])
    }

    fn frame_pixels(&self) -> usize {
        (self.frame_size[0] * self.frame_size[1]) as usize
    }

    pub fn push(&mut self, frame: &[Vec4]) {
        self.pixels.extend(
            frame
                .iter()
                .map(|pixel| pixel.to_array().map(f16::from_f32)),
        );
    }

    /// Moves a frame toward other pixels by a `share`.
    pub fn blend(&mut self, frame: u32, other: &[Vec4], share: f32) {
        let first = frame as usize * self.frame_pixels();
        for (own, other) in self.pixels[first..].iter_mut().zip(other) {
            *own = Vec4::from(own.map(f16::to_f32))
                .lerp(*other, share)
                .to_array()
                .map(f16::from_f32);
        }
    }

    pub fn pixels(&self) -> impl Iterator<Item = Vec4> {
        self.pixels
            .iter()
            .map(|pixel| pixel.map(f16::to_f32).into())
    }

    pub fn frame(&self, index: u32) -> Vec<Vec4> {
        let own = &self.pixels[index as usize * self.frame_pixels()..][..self.frame_pixels()];
        own.iter()
            .map(|pixel| pixel.map(f16::to_f32).into())
            .collect()
    }

    /// The frames as one image, row by row from the top left, once `finish` has had each.
    pub fn laid_out<T: Copy + Default>(&self, finish: impl Fn(Vec<Vec4>) -> Vec<T>) -> Vec<T> {
        let ([columns, rows], [width, height]) = (
            self.grid.map(|count| count as usize),
            self.frame_size.map(|side| side as usize),
        );
        let mut image = vec![T::default(); self.pixels.len()];
        for frame in 0..columns * rows {
            for (y, row) in finish(self.frame(frame as u32)).chunks(width).enumerate() {
                image[((frame / columns * height + y) * columns + frame % columns) * width..]
                    [..width]
                    .copy_from_slice(row);
            }
        }
        image
    }
}
