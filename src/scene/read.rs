//! Reads the top level of a scene file.

use std::sync::Arc;

use toml::de::{DeTable, DeValue};

use super::table::{Node, Table};
use super::{Curve, Emitter, Input, Scene, UserValue, collider, emitter, stack, value, view};
use crate::source::{Diagnostic, Diagnostics, SourceFile, Spanned};

const FORMAT: u32 = 1;

/// Reads as much of a scene as makes sense, so that later steps can report their errors too.
pub fn read(file: &Arc<SourceFile>, sink: &mut Diagnostics) -> Option<Scene> {
    let document = sink.accept(DeTable::parse(&file.text).map_err(|error| syntax_error(file, &error)))?;
    if document.get_ref().is_empty() {
        // Also what an editor leaves between truncating a file and writing it.
        sink.push(Diagnostic::error(&file.span(0..0), "the scene is empty").note("start with an `[[emitter]]`"));
        return None;
    }
    let mut table = Table::new(document.get_ref(), file.span(0..0));
    if let Some(format) = table.take("format")
        && sink.accept(format.whole(1..=u32::MAX))? != FORMAT
    {
        sink.error(&format.span, format!("this release reads format {FORMAT}; the scene needs a newer Plunge"));
        return None;
    }
    let seed = table.optional("seed", sink, seed).unwrap_or(0);
    let step_rate = table.optional("step_rate", sink, |node| node.number_in(0.001..=100_000.0)).unwrap_or(60.0);
    let user = table.optional("user", sink, Node::table).map(|mut user| user.rest()).unwrap_or_default();
    let user = user.into_iter().map(|(name, node)| user_value(name, &node, sink)).collect();
    let (mut system_spawn, mut system_update) = Default::default();
    if let Some(mut system) = table.optional("system", sink, Node::table) {
        system_spawn = stack::read(&mut system, "spawn", sink);
        system_update = stack::read(&mut system, "update", sink);
        system.finish("`[system]`", sink);
    }
    let emitters: Vec<Emitter> = table.tables("emitter", sink).into_iter().map(|t| emitter::read(t, sink)).collect();
    emitter::refuse_repeats("emitter", emitters.iter().map(|emitter| &emitter.name), sink);
    let colliders = collider::read(&mut table, sink);
    let camera = table.optional("camera", sink, Node::table).map(|camera| view::camera(camera, sink));
    table.finish("the scene", sink);
    Some(Scene { file: file.clone(), seed, step_rate, user, system_spawn, system_update, emitters, colliders, camera })
}

fn syntax_error(file: &Arc<SourceFile>, error: &toml::de::Error) -> Diagnostic {
    Diagnostic::error(&file.span(error.span().unwrap_or(0..0)), error.message().trim().replace('\n', ": "))
}

fn seed(node: &Node<'_>) -> Result<u64, Diagnostic> {
    let whole = node.value.as_integer().and_then(|whole| u64::from_str_radix(whole.as_str(), whole.radix()).ok());
    whole.ok_or_else(|| node.expected("a whole number from 0 up"))
}

fn user_value(name: Spanned<String>, node: &Node<'_>, sink: &mut Diagnostics) -> UserValue {
    let mut characters = name.value.chars();
    let starts_well = characters.next().is_some_and(|c| c == '_' || unicode_ident::is_xid_start(c));
    if !starts_well || !characters.all(unicode_ident::is_xid_continue) {
        sink.error(&name.span, "a user value's name is made of letters, digits and `_`, so that modules can write it");
    }
    let literal = |node: &Node<'_>| match node.value {
        DeValue::String(text) if !text.starts_with('#') => Err(node.expected("a number, a bool, an array or a colour")),
        _ => value::literal(node).map(Input::Literal),
    };
    let mut range = None;
    let value = match node.table() {
        Err(_) => sink.accept(literal(node)),
        Ok(mut table) => {
            range = table.optional("range", sink, |node| match node.numbers()? {
                [low, high] if low < high => Ok([low, high]),
                _ => Err(Diagnostic::error(&node.span, "a range is `[low, high]`, the lower number first")),
            });
            let value = if table.has("curve") {
                value::curve_keys(&mut table, sink).map(|keys| Input::Curve(Curve { keys, at: None }))
            } else {
                table.required("value", sink, literal)
            };
            table.finish("a user value", sink);
            value
        }
    };
    UserValue { name, value: value.map(|value| node.span.holding(value)), range }
}
