//! The forms that an input takes: a literal, an expression or a curve.

use std::sync::Arc;

use crate::color;
use crate::source::{Diagnostics, Snippet, Span, Spanned};

pub enum Input {
    Literal(Literal),
    Expression(Arc<Snippet>),
    Curve(CurveLiteral),
    Random(RandomLiteral),
}

/// A table with the key `random`. Only its input's type tells whether it is a range or a struct.
pub struct RandomLiteral {
    /// `None` if `problems` has an error.
    pub ends: Option<[Spanned<Literal>; 2]>,
    pub independent: bool,
    pub problems: Diagnostics,
    pub as_struct: Option<Literal>,
}

/// A value that has no type until it is bound to a declaration.
#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Number(f64),
    Bool(bool),
    /// Linear red, green and blue, and alpha.
    Color([f32; 4]),
    Array(Vec<Literal>),
    Struct(Vec<(String, Literal)>),
}

impl Literal {
    pub fn from_hex(text: &str) -> Option<Self> {
        color::from_hex(text).map(Self::Color)
    }

    /// Reads a value as a command gives it.
    pub fn from_json(json: &serde_json::Value) -> Option<Self> {
        match json {
            serde_json::Value::Bool(flag) => Some(Self::Bool(*flag)),
            serde_json::Value::Number(number) => number.as_f64().map(Self::Number),
            serde_json::Value::String(text) => Self::from_hex(text),
            serde_json::Value::Array(all) => all
                .iter()
                .map(Self::from_json)
                .collect::<Option<_>>()
                .map(Self::Array),
            _ => None,
        }
    }
}

pub struct CurveLiteral {
    /// At least one, in order of time.
    pub keys: Vec<KeyLiteral>,
    pub at: Option<Arc<Snippet>>,
    /// For the keys that do not give their own.
    pub default_interpolation: Interpolation,
    /// The array of keys.
    pub keys_at: Span,
}

pub struct KeyLiteral {
    pub time: f32,
    pub value: Spanned<Literal>,
    /// From this key to the next.
    pub interpolation: Interpolation,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Interpolation {
    Linear,
    Stepped,
    Smooth,
}

pub const INTERPOLATIONS: [(&str, Interpolation); 3] = [
    ("linear", Interpolation::Linear),
    ("stepped", Interpolation::Stepped),
    ("smooth", Interpolation::Smooth),
];
