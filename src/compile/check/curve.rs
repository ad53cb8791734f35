//! Gives a curve's keys the type of their input.

use super::literal::to_words;
use crate::module::{Scalar, Type};
use crate::program::{Curve, Key};
use crate::scene::CurveLiteral;
use crate::source::{Diagnostic, Span};

impl Curve {
    /// Converts a curve for an input of the given type.
    pub fn new(
        literal: &CurveLiteral,
        ty: &Type,
        name: &str,
        span: &Span,
    ) -> Result<Self, Diagnostic> {
        let Some((size, _)) = ty.shape().filter(|(_, scalar)| *scalar != Scalar::Bool) else {
            return Err(Diagnostic::error(
                span,
                format!("`{name}` is `{ty}`, and a curve gives only numbers and vectors"),
            ));
        };
        let key_type = if size == 1 {
            Type::F32
        } else {
            Type::Vector(size, Scalar::F32)
        };
        let keys = literal.keys.iter().map(|key| {
            let wrong = |why: String| {
                Diagnostic::error(
                    &key.value.span,
                    format!("`{name}` is `{ty}`, so a key {why}"),
                )
            };
            let words = to_words(&key.value.value, &key_type).map_err(wrong)?;
            let value = [0, 1, 2, 3]
                .map(|index| words.get(index).copied().map_or(0.0, f32::from_bits))
                .into();
            Ok(Key {
                time: key.time,
                value,
                interpolation: key.interpolation,
            })
        });
        let (at, keys_at) = (
            literal.at.as_ref().map(|at| at.text.clone()),
            literal.keys_at.clone(),
        );
        Ok(Self {
            keys: keys.collect::<Result<_, _>>()?,
            size,
            default_interpolation: literal.default_interpolation,
            at,
            keys_at,
        })
    }
}
