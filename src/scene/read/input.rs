//! Reads an input in any of its forms: a literal, an expression or a curve.

use toml::de::DeValue;

use super::table::{Node, Table};
use super::value::literal;
use crate::scene::model::{
    CurveLiteral, INTERPOLATIONS, Input, Interpolation, KeyLiteral, Literal, RandomLiteral,
};
use crate::source::{Diagnostic, Diagnostics, Spanned};

/// Reads a curve, except for its `at`.
pub fn curve(table: &mut Table<'_>, sink: &mut Diagnostics) -> Option<CurveLiteral> {
    let default_interpolation = table
        .optional("interpolation", sink, |node| node.choice(&INTERPOLATIONS))
        .unwrap_or(Interpolation::Linear);
    table.required("curve", sink, |curve| {
        let mut keys: Vec<KeyLiteral> = Vec::new();
        for node in curve.array()? {
            keys.push(key(&node, keys.last(), default_interpolation)?);
        }
        if keys.is_empty() {
            return Err(Diagnostic::error(
                &curve.span,
                "a curve needs at least one key",
            ));
        }
        Ok(CurveLiteral {
            keys,
            at: None,
            default_interpolation,
            keys_at: curve.span.clone(),
        })
    })
}

fn key(
    node: &Node<'_>,
    before: Option<&KeyLiteral>,
    default_interpolation: Interpolation,
) -> Result<KeyLiteral, Diagnostic> {
    let parts = node.array().unwrap_or_default();
    let (time, value, interpolation) = match &parts[..] {
        [time, value] => (time, value, default_interpolation),
        [time, value, interpolation] if interpolation.value.is_str() => (
            time,
            value,
            Node {
                key: "interpolation",
                ..interpolation.clone()
            }
            .choice(&INTERPOLATIONS)?,
        ),
        _ => {
            let error = Diagnostic::error(&node.span, "a curve's key is `[time, value]`");
            return Err(error.note(
                "a third part may say how it goes on: \"linear\", \"stepped\" or \"smooth\"",
            ));
        }
    };
    let at = time.number()? as f32;
    if before.is_some_and(|before| at < before.time) {
        return Err(Diagnostic::error(
            &time.span,
            "a curve's keys must be in order of time",
        ));
    }
    Ok(KeyLiteral {
        time: at,
        value: value.span.holding(literal(value)?),
        interpolation,
    })
}

fn random(mut table: Table<'_>, as_struct: Option<Literal>) -> RandomLiteral {
    let mut problems = Diagnostics::default();
    let ends = table.required("random", &mut problems, |node| match &node.array()?[..] {
        [low, high] => Ok([
            low.span.holding(literal(low)?),
            high.span.holding(literal(high)?),
        ]),
        _ => Err(Diagnostic::error(&node.span, "`random` is `[low, high]`")),
    });
    let independent = table.optional("independent", &mut problems, Node::boolean);
    table.finish("a random range", &mut problems);
    RandomLiteral {
        ends,
        independent: independent.unwrap_or(false),
        problems,
        as_struct,
    }
}

pub fn read(node: &Node<'_>, sink: &mut Diagnostics) -> Option<Spanned<Input>> {
    let input = match node.value {
        DeValue::String(text) if !text.starts_with('#') => {
            Input::Expression(sink.accept(node.snippet())?)
        }
        DeValue::Table(_) if sink.accept(node.table())?.has("curve") => {
            let mut table = sink.accept(node.table())?;
            let at = table.optional("at", sink, Node::snippet);
            let curve = curve(&mut table, sink);
            table.finish("a curve", sink);
            Input::Curve(CurveLiteral { at, ..curve? })
        }
        DeValue::Table(_) if sink.accept(node.table())?.has("random") => {
            Input::Random(random(sink.accept(node.table())?, literal(node).ok()))
        }
        _ => Input::Literal(sink.accept(literal(node))?),
    };
    Some(node.span.holding(input))
}
