//! A curve as numbers, for the CPU and for `sample_curve` in `shaders/kernel/runtime.wgsl`.

use glam::Vec4;

use crate::scene::Interpolation;
use crate::source::Span;

#[derive(Clone, Debug)]
pub struct Curve {
    /// At least one, in order of time.
    pub keys: Vec<Key>,
    /// The components of a value that are in use.
    pub size: usize,
    /// These three fields record how the curve is written, so that it can be saved.
    pub default_interpolation: Interpolation,
    pub at: Option<String>,
    pub keys_at: Span,
}

impl PartialEq for Curve {
    fn eq(&self, other: &Self) -> bool {
        self.keys == other.keys
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Key {
    pub time: f32,
    pub value: Vec4,
    pub interpolation: Interpolation,
}

impl Curve {
    /// The times of the first key and the last.
    pub fn time_range(&self) -> [f32; 2] {
        [self.keys[0].time, self.keys[self.keys.len() - 1].time]
    }

    /// The mean slope from a key to the next. It is zero across a jump.
    fn secant(&self, index: usize) -> Vec4 {
        match (self.keys[index], self.keys.get(index + 1)) {
            (from, Some(to))
                if to.time > from.time && from.interpolation != Interpolation::Stepped =>
            {
                (to.value - from.value) / (to.time - from.time)
            }
            _ => Vec4::ZERO,
        }
    }

    /// A smooth curve's slope at a key: the harmonic mean of the secants, or zero at a peak or an
    /// end. It never overshoots.
    fn slope(&self, index: usize) -> Vec4 {
        let (before, after) = (
            index
                .checked_sub(1)
                .map_or(Vec4::ZERO, |before| self.secant(before)),
            self.secant(index),
        );
        Vec4::select(
            (before * after).cmpgt(Vec4::ZERO),
            2.0 * before * after / (before + after),
            Vec4::ZERO,
        )
    }

    /// How the segment after a key deviates from a straight line, at its start and at its end.
    fn bends(&self, index: usize) -> [Vec4; 2] {
        match (self.keys[index], self.keys.get(index + 1)) {
            (from, Some(to)) if from.interpolation == Interpolation::Smooth => {
                let (rise, time) = (to.value - from.value, to.time - from.time);
                [
                    self.slope(index) * time - rise,
                    rise - self.slope(index + 1) * time,
                ]
            }
            _ => [Vec4::ZERO; 2],
        }
    }

    pub fn sample(&self, time: f32) -> Vec4 {
        let index = self
            .keys
            .partition_point(|key| key.time <= time)
            .saturating_sub(1);
        match (self.keys[index], self.keys.get(index + 1)) {
            (from, Some(to))
                if time > from.time && from.interpolation != Interpolation::Stepped =>
            {
                let (fraction, [early, late]) = (
                    (time - from.time) / (to.time - from.time),
                    self.bends(index),
                );
                from.value
                    + (to.value - from.value) * fraction
                    + fraction * (1.0 - fraction) * early.lerp(late, fraction)
            }
            (key, _) => key.value,
        }
    }

    /// Four `vec4u` for each key: its time, the number of keys and its duration; its value; and its
    /// two bends.
    pub fn words(&self) -> Vec<u32> {
        let words = self.keys.iter().enumerate().map(|(index, key)| {
            let next = self
                .keys
                .get(index + 1)
                .filter(|_| key.interpolation != Interpolation::Stepped);
            let duration = next.map_or(0.0, |next| next.time - key.time);
            let [early, late] = self.bends(index);
            let [value, early, late] =
                [key.value, early, late].map(|vector| vector.to_array().map(f32::to_bits));
            [
                [
                    key.time.to_bits(),
                    self.keys.len() as u32,
                    duration.to_bits(),
                    0,
                ],
                value,
                early,
                late,
            ]
        });
        words.flatten().flatten().collect()
    }
}
