//! Reads a curve: keys in order of time, each with how it goes on to the next.

use std::sync::Arc;

use super::table::{Node, Table};
use super::value::{Literal, literal};
use crate::source::{Diagnostic, Diagnostics, Snippet, Span, Spanned};

pub const INTERPOLATIONS: [(&str, Interpolation); 3] =
    [("linear", Interpolation::Linear), ("stepped", Interpolation::Stepped), ("smooth", Interpolation::Smooth)];

pub struct CurveLiteral {
    /// At least one, in order of time.
    pub keys: Vec<Key>,
    pub at: Option<Arc<Snippet>>,
    /// The `interpolation`, and the array of keys.
    pub usual: Interpolation,
    pub keys_at: Span,
}

pub struct Key {
    pub time: f32,
    pub value: Spanned<Literal>,
    pub onward: Interpolation,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Interpolation {
    Linear,
    Stepped,
    Smooth,
}

/// Without its `at`.
pub fn read(table: &mut Table<'_>, sink: &mut Diagnostics) -> Option<CurveLiteral> {
    let usual =
        table.optional("interpolation", sink, |node| node.choice(&INTERPOLATIONS)).unwrap_or(Interpolation::Linear);
    table.required("curve", sink, |curve| {
        let mut keys: Vec<Key> = Vec::new();
        for node in curve.array()? {
            keys.push(key(&node, keys.last(), usual)?);
        }
        if keys.is_empty() {
            return Err(Diagnostic::error(&curve.span, "a curve needs at least one key"));
        }
        Ok(CurveLiteral { keys, at: None, usual, keys_at: curve.span.clone() })
    })
}

fn key(node: &Node<'_>, before: Option<&Key>, usual: Interpolation) -> Result<Key, Diagnostic> {
    let parts = node.array().unwrap_or_default();
    let (time, value, onward) = match &parts[..] {
        [time, value] => (time, value, usual),
        [time, value, onward] if onward.value.is_str() => {
            (time, value, Node { key: "interpolation", ..onward.clone() }.choice(&INTERPOLATIONS)?)
        }
        _ => {
            let error = Diagnostic::error(&node.span, "a curve's key is `[time, value]`");
            return Err(error.note("a third part may say how it goes on: \"linear\", \"stepped\" or \"smooth\""));
        }
    };
    let at = time.number()? as f32;
    if before.is_some_and(|before| at < before.time) {
        return Err(Diagnostic::error(&time.span, "a curve's keys must be in order of time"));
    }
    Ok(Key { time: at, value: value.span.holding(literal(value)?), onward })
}
