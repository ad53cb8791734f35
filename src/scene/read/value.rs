//! Reads literals, colours, ranges and other plain values.

use serde_json::json;
use toml::de::DeValue;

use super::notes::note;
use super::table::Node;
use crate::scene::model::Literal;
use crate::source::{Diagnostic, Diagnostics, Spanned};

pub fn literal(node: &Node<'_>) -> Result<Literal, Diagnostic> {
    note(|| json!({"type": ["number", "boolean", "string", "array"]}));
    match node.value {
        DeValue::Boolean(flag) => Ok(Literal::Bool(*flag)),
        DeValue::String(text) if text.starts_with('#') => {
            Literal::from_hex(text).ok_or_else(|| {
                Diagnostic::error(
                    &node.span,
                    "a colour is written `#rgb`, `#rrggbb` or `#rrggbbaa`",
                )
            })
        }
        DeValue::String(_) => Err(node
            .expected("a number, a bool, an array or a colour here")
            .note("an expression stands for a whole input, as in \"vec3f(0, User.lift, 0)\"")),
        DeValue::Array(_) => node
            .array()?
            .iter()
            .map(literal)
            .collect::<Result<_, _>>()
            .map(Literal::Array),
        DeValue::Table(_) => {
            let members = node
                .table()?
                .rest()
                .into_iter()
                .map(|(key, node)| Ok((key.value, literal(&node)?)));
            members.collect::<Result<_, _>>().map(Literal::Struct)
        }
        _ => node.number().map(Literal::Number),
    }
}

/// Linear, from `"#rrggbb"` or three numbers.
pub fn color(node: &Node<'_>) -> Result<[f32; 4], Diagnostic> {
    note(|| json!({"type": ["string", "array"], "pattern": "^#", "items": {"type": "number"}}));
    match literal(node)? {
        Literal::Color(color) => Ok(color),
        _ => node
            .numbers()
            .map(|[red, green, blue]| [red, green, blue, 1.0]),
    }
}

pub fn range(node: &Node<'_>) -> Result<[f32; 2], Diagnostic> {
    match node.numbers()? {
        [low, high] if low < high => Ok([low, high]),
        _ => Err(Diagnostic::error(
            &node.span,
            "a range is `[low, high]`, the lower number first",
        )),
    }
}

pub const AXES: [(&str, u32); 3] = [("x", 0), ("y", 1), ("z", 2)];

pub fn up_to(most: f64) -> impl Fn(&Node<'_>) -> Result<f32, Diagnostic> {
    move |node| Ok(node.number_in(0.0..=most)? as f32)
}

/// Checks that a name is a WGSL identifier. `what` starts the message.
/// The key `space`.
pub fn is_local(node: &Node<'_>) -> Result<bool, Diagnostic> {
    node.choice(&[("world", false), ("local", true)])
}

pub fn seed(node: &Node<'_>) -> Result<u64, Diagnostic> {
    super::notes::note(|| serde_json::json!({"type": "integer", "minimum": 0}));
    let whole = node
        .value
        .as_integer()
        .and_then(|whole| u64::from_str_radix(whole.as_str(), whole.radix()).ok());
    whole.ok_or_else(|| node.expected("a whole number from 0 up"))
}

pub fn check_name(what: &str, name: &Spanned<String>, sink: &mut Diagnostics) {
    let mut characters = name.value.chars();
    let starts_well = characters
        .next()
        .is_some_and(|c| c == '_' || unicode_ident::is_xid_start(c));
    if !starts_well || !characters.all(unicode_ident::is_xid_continue) {
        sink.error(
            &name.span,
            format!(
                "{what}'s name is made of letters, digits and `_`, so that modules can write it"
            ),
        );
    }
}
