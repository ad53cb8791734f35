//! Reads the top level of a scene file.

use std::sync::Arc;

use toml::de::{DeTable, DeValue};

use super::table::{Node, Table};
use super::{Input, Looping, Scene, UserValue, collider, curve, emitter, overlay, scenery, source, stack, value};
use crate::source::{Diagnostic, Diagnostics, SourceFile, Spanned, Vfs};

const FORMAT: u32 = 1;

pub fn document<'a>(file: &'a Arc<SourceFile>, if_empty: &str, sink: &mut Diagnostics) -> Option<DeTable<'a>> {
    let document = sink.accept(DeTable::parse(&file.text).map_err(|error| syntax_error(file, &error)))?.into_inner();
    if document.is_empty() {
        // Also what an editor leaves between truncating a file and writing it.
        sink.error(&file.span(0..0), if_empty);
    }
    Some(document).filter(|document| !document.is_empty())
}

/// A file's keys, if this release can read its format.
pub fn top_table<'a>(document: &'a DeTable<'a>, file: &Arc<SourceFile>, sink: &mut Diagnostics) -> Option<Table<'a>> {
    let mut table = Table::new(document, file.span(0..0));
    table.describe("format", |node| drop(node.whole(FORMAT..=FORMAT)));
    if let Some(format) = table.take("format")
        && sink.accept(format.whole(1..=u32::MAX))? != FORMAT
    {
        sink.error(&format.span, format!("this release reads format {FORMAT}; the scene needs a newer Plunge"));
        return None;
    }
    Some(table)
}

fn is_lone_emitter(table: &Table<'_>) -> bool {
    let mut telling =
        emitter::STACK_NAMES.into_iter().chain(["from", "capacity", "links", "stage", "on_event", "renderer", "grid"]);
    telling.any(|key| table.has(key))
        && !["emitter", "system", "user", "collider", "camera"].iter().any(|key| table.has(key))
}

/// Reads as much of a scene as makes sense, so that later steps can report their errors too.
pub fn read(file: &Arc<SourceFile>, vfs: &mut Vfs, sink: &mut Diagnostics) -> Option<Scene> {
    let document = document(file, "the scene is empty; start with an `[[emitter]]`", sink)?;
    let (mut table, nothing) = (top_table(&document, file, sink)?, DeTable::new());
    let is_lone_emitter = is_lone_emitter(&table);
    let emitters = match is_lone_emitter {
        true => vec![std::mem::replace(&mut table, Table::new(&nothing, file.span(0..0)))],
        false => table.tables("emitter", sink),
    };
    let emitters: Vec<_> = emitters.into_iter().map(|table| emitter::read(table, is_lone_emitter, vfs, sink)).collect();
    emitter::refuse_repeats("emitter", emitters.iter().flatten().map(|emitter| &emitter.name), sink);
    let seed = table.optional("seed", sink, seed).unwrap_or(0);
    let step_rate = table.optional("step_rate", sink, |node| node.number_in(0.001..=100_000.0)).unwrap_or(60.0);
    let user = table.optional("user", sink, Node::table).map(|mut user| user.rest()).unwrap_or_default();
    let user = user.into_iter().map(|(name, node)| user_value(name, &node, sink)).collect();
    let (mut system_spawn, mut system_update, mut looping) = (Vec::new(), Vec::new(), Looping::default());
    if let Some(mut system) = table.optional("system", sink, Node::table) {
        stack::extend(&mut system_spawn, &mut system, "spawn", sink);
        stack::extend(&mut system_update, &mut system, "update", sink);
        looping.read(&mut system, sink);
        system.finish("`[system]`", sink);
    }
    let data = source::read(&mut table, sink);
    let colliders = collider::read(&mut table, sink);
    let camera = table.optional("camera", sink, Node::table).map(|camera| scenery::camera(camera, sink));
    let scenery = scenery::read(&mut table, sink);
    let overlay = table.optional("overlay", sink, Node::table).map(|table| overlay::read(table, sink));
    table.finish("the scene", sink);
    // Without one of the emitters, whatever names it would be a second error.
    let emitters = emitters.into_iter().collect::<Option<_>>()?;
    Some(Scene {
        file: file.clone(),
        is_lone_emitter,
        looping,
        seed,
        step_rate,
        user,
        data,
        system_spawn,
        system_update,
        emitters,
        colliders,
        camera,
        scenery,
        overlay,
    })
}

fn syntax_error(file: &Arc<SourceFile>, error: &toml::de::Error) -> Diagnostic {
    let message = match error.message().trim() {
        message if message.contains("recursion") => {
            "arrays, tables or dotted keys nest deeper than the limit of 80".into()
        }
        message => message.replace('\n', ": "),
    };
    Diagnostic::error(&file.span(error.span().unwrap_or(0..0)), message)
}

fn seed(node: &Node<'_>) -> Result<u64, Diagnostic> {
    super::schema::note(|| serde_json::json!({"type": "integer", "minimum": 0}));
    let whole = node.value.as_integer().and_then(|whole| u64::from_str_radix(whole.as_str(), whole.radix()).ok());
    whole.ok_or_else(|| node.expected("a whole number from 0 up"))
}

/// `what` is something that modules name.
pub fn check_name(what: &str, name: &Spanned<String>, sink: &mut Diagnostics) {
    let mut characters = name.value.chars();
    let starts_well = characters.next().is_some_and(|c| c == '_' || unicode_ident::is_xid_start(c));
    if !starts_well || !characters.all(unicode_ident::is_xid_continue) {
        sink.error(
            &name.span,
            format!("{what}'s name is made of letters, digits and `_`, so that modules can write it"),
        );
    }
}

fn user_value(name: Spanned<String>, node: &Node<'_>, sink: &mut Diagnostics) -> UserValue {
    check_name("a user value", &name, sink);
    let literal = |node: &Node<'_>| match node.value {
        DeValue::String(text) if !text.starts_with('#') => Err(node.expected("a number, a bool, an array or a colour")),
        _ => value::literal(node).map(Input::Literal),
    };
    let (mut range, mut span) = (None, node.span.clone());
    let value = match node.table() {
        Err(_) => sink.accept(literal(node)),
        Ok(mut table) => {
            range = table.optional("range", sink, value::range);
            let value = if table.has("curve") {
                curve::read(&mut table, sink).map(Input::Curve)
            } else {
                span = table.span_of("value");
                table.required("value", sink, literal)
            };
            table.finish("a user value", sink);
            value
        }
    };
    UserValue { name, value: value.map(|value| span.holding(value)), range }
}
