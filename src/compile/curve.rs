//! A curve as numbers, for the CPU and for `sample_curve` in `shaders/kernel/runtime.wgsl`.

use glam::Vec4;

use super::literal::to_words;
use super::types::{Scalar, Type};
use crate::scene::{CurveLiteral, Interpolation};
use crate::source::{Diagnostic, Span};

#[derive(Clone)]
pub struct Curve {
    /// At least one, in order of time.
    pub keys: Vec<Key>,
    /// The components of a value that are in use.
    pub size: usize,
    /// How it is written, for saving it.
    pub usual: Interpolation,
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
    pub onward: Interpolation,
}

impl Curve {
    /// For an input of the type.
    pub fn new(literal: &CurveLiteral, ty: &Type, name: &str, span: &Span) -> Result<Self, Diagnostic> {
        let Some((size, _)) = ty.shape().filter(|(_, scalar)| *scalar != Scalar::Bool) else {
            return Err(Diagnostic::error(
                span,
                format!("`{name}` is `{ty}`, and a curve gives only numbers and vectors"),
            ));
        };
        let key_type = if size == 1 { Type::F32 } else { Type::Vector(size, Scalar::F32) };
        let keys = literal.keys.iter().map(|key| {
            let wrong = |why: String| Diagnostic::error(&key.value.span, format!("`{name}` is `{ty}`, so a key {why}"));
            let words = to_words(&key.value.value, &key_type).map_err(wrong)?;
            let value = [0, 1, 2, 3].map(|index| words.get(index).copied().map_or(0.0, f32::from_bits)).into();
            Ok(Key { time: key.time, value, onward: key.onward })
        });
        let (at, keys_at) = (literal.at.as_ref().map(|at| at.text.clone()), literal.keys_at.clone());
        Ok(Self { keys: keys.collect::<Result<_, _>>()?, size, usual: literal.usual, at, keys_at })
    }

    /// The times of the first key and the last.
    pub fn time_range(&self) -> [f32; 2] {
        [self.keys[0].time, self.keys[self.keys.len() - 1].time]
    }

    /// The mean slope from a key to the next, and none across a jump.
    fn secant(&self, index: usize) -> Vec4 {
        match (self.keys[index], self.keys.get(index + 1)) {
            (from, Some(to)) if to.time > from.time && from.onward != Interpolation::Stepped => {
                (to.value - from.value) / (to.time - from.time)
            }
            _ => Vec4::ZERO,
        }
    }

    /// A smooth curve's slope at a key. The harmonic mean, flat at peaks and at the ends, never overshoots.
    fn slope(&self, index: usize) -> Vec4 {
        let (before, after) =
            (index.checked_sub(1).map_or(Vec4::ZERO, |before| self.secant(before)), self.secant(index));
        Vec4::select((before * after).cmpgt(Vec4::ZERO), 2.0 * before * after / (before + after), Vec4::ZERO)
    }

    /// How the piece after a key bends away from a straight line, at its start and at its end.
    fn bends(&self, index: usize) -> [Vec4; 2] {
        match (self.keys[index], self.keys.get(index + 1)) {
            (from, Some(to)) if from.onward == Interpolation::Smooth => {
                let (rise, time) = (to.value - from.value, to.time - from.time);
                [self.slope(index) * time - rise, rise - self.slope(index + 1) * time]
            }
            _ => [Vec4::ZERO; 2],
        }
    }

    pub fn sample(&self, time: f32) -> Vec4 {
        let index = self.keys.partition_point(|key| key.time <= time).saturating_sub(1);
        match (self.keys[index], self.keys.get(index + 1)) {
            (from, Some(to)) if time > from.time && from.onward != Interpolation::Stepped => {
                let (share, [early, late]) = ((time - from.time) / (to.time - from.time), self.bends(index));
                from.value + (to.value - from.value) * share + share * (1.0 - share) * early.lerp(late, share)
            }
            (key, _) => key.value,
        }
    }

    /// Four `vec4u` for each key: its time, the number of keys and its duration; its value; and its two bends.
    pub fn words(&self) -> Vec<u32> {
        let words = self.keys.iter().enumerate().map(|(index, key)| {
            let next = self.keys.get(index + 1).filter(|_| key.onward != Interpolation::Stepped);
            let duration = next.map_or(0.0, |next| next.time - key.time);
            let [early, late] = self.bends(index);
            let [value, early, late] = [key.value, early, late].map(|vector| vector.to_array().map(f32::to_bits));
            [[key.time.to_bits(), self.keys.len() as u32, duration.to_bits(), 0], value, early, late]
        });
        words.flatten().flatten().collect()
    }
}
