//! The forms that an input takes: a literal, an expression or a curve.

use std::sync::Arc;

use serde_json::json;
use toml::de::DeValue;

use super::curve::{self, CurveLiteral};
use super::schema::note;
use super::table::Node;
use crate::source::{Diagnostic, Diagnostics, Snippet, Spanned};

pub enum Input {
    Literal(Literal),
    Expression(Arc<Snippet>),
    Curve(CurveLiteral),
}

/// A value that has no type until it meets a declaration.
#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Number(f64),
    Bool(bool),
    /// Linear red, green and blue, and alpha.
    Color([f32; 4]),
    Array(Vec<Literal>),
    Struct(Vec<(String, Literal)>),
}

pub fn srgb_to_linear(channel: f64) -> f64 {
    if channel <= 0.04045 { channel / 12.92 } else { ((channel + 0.055) / 1.055).powf(2.4) }
}

pub fn linear_to_srgb(linear: f32) -> f32 {
    if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}

impl Literal {
    /// Reads `#rgb`, `#rrggbb` or `#rrggbbaa` in sRGB.
    pub fn from_hex(text: &str) -> Option<Self> {
        let digits: Vec<u32> = text.strip_prefix('#')?.chars().map(|c| c.to_digit(16)).collect::<Option<_>>()?;
        let bytes: Vec<u32> = match digits.len() {
            3 => digits.iter().map(|digit| digit * 17).collect(),
            6 | 8 => digits.chunks(2).map(|pair| pair[0] * 16 + pair[1]).collect(),
            _ => return None,
        };
        let channel = |index: usize| bytes.get(index).map_or(1.0, |byte| f64::from(*byte) / 255.0);
        let [red, green, blue] = [0, 1, 2].map(channel).map(srgb_to_linear);
        Some(Self::Color([red, green, blue, channel(3)].map(|c| c as f32)))
    }

    /// Reads a value as a command gives it.
    pub fn from_json(json: &serde_json::Value) -> Option<Self> {
        match json {
            serde_json::Value::Bool(flag) => Some(Self::Bool(*flag)),
            serde_json::Value::Number(number) => number.as_f64().map(Self::Number),
            serde_json::Value::String(text) => Self::from_hex(text),
            serde_json::Value::Array(all) => all.iter().map(Self::from_json).collect::<Option<_>>().map(Self::Array),
            _ => None,
        }
    }
}

pub fn literal(node: &Node<'_>) -> Result<Literal, Diagnostic> {
    note(|| json!({"type": ["number", "boolean", "string", "array"]}));
    match node.value {
        DeValue::Boolean(flag) => Ok(Literal::Bool(*flag)),
        DeValue::String(text) if text.starts_with('#') => Literal::from_hex(text)
            .ok_or_else(|| Diagnostic::error(&node.span, "a colour is written `#rgb`, `#rrggbb` or `#rrggbbaa`")),
        DeValue::String(_) => Err(node
            .expected("a number, a bool, an array or a colour here")
            .note("an expression stands for a whole input, as in \"vec3f(0, User.lift, 0)\"")),
        DeValue::Array(_) => node.array()?.iter().map(literal).collect::<Result<_, _>>().map(Literal::Array),
        DeValue::Table(_) => {
            let members = node.table()?.rest().into_iter().map(|(key, node)| Ok((key.value, literal(&node)?)));
            members.collect::<Result<_, _>>().map(Literal::Struct)
        }
        _ => node.number().map(Literal::Number),
    }
}

pub fn input(node: &Node<'_>, sink: &mut Diagnostics) -> Option<Spanned<Input>> {
    let input = match node.value {
        DeValue::String(text) if !text.starts_with('#') => Input::Expression(sink.accept(node.snippet())?),
        DeValue::Table(_) if sink.accept(node.table())?.has("curve") => {
            let mut table = sink.accept(node.table())?;
            let at = table.optional("at", sink, Node::snippet);
            let curve = curve::read(&mut table, sink);
            table.finish("a curve", sink);
            Input::Curve(CurveLiteral { at, ..curve? })
        }
        _ => Input::Literal(sink.accept(literal(node))?),
    };
    Some(node.span.holding(input))
}

/// Linear, from `"#rrggbb"` or three numbers.
pub fn color(node: &Node<'_>) -> Result<[f32; 4], Diagnostic> {
    note(|| json!({"type": ["string", "array"], "pattern": "^#", "items": {"type": "number"}}));
    match literal(node)? {
        Literal::Color(color) => Ok(color),
        _ => node.numbers().map(|[red, green, blue]| [red, green, blue, 1.0]),
    }
}

pub fn range(node: &Node<'_>) -> Result<[f32; 2], Diagnostic> {
    match node.numbers()? {
        [low, high] if low < high => Ok([low, high]),
        _ => Err(Diagnostic::error(&node.span, "a range is `[low, high]`, the lower number first")),
    }
}
