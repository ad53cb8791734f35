//! Reads an `[[emitter.on_event]]`.

use super::table::{Node, Table};
use super::{input, stack};
use crate::scene::model::{Apply, Handler, Stack};
use crate::source::Diagnostics;

/// Adds a handler. The first to give one of the `inherited` names changes that handler instead.
pub fn read(
    handlers: &mut Vec<Handler>,
    inherited: &mut Vec<String>,
    mut table: Table<'_>,
    sink: &mut Diagnostics,
) {
    let given = table.optional("name", sink, Node::name);
    let same = given.as_ref().and_then(|name| {
        inherited
            .extract_if(.., |known| *known == name.value)
            .next()
    });
    if let Some(handler) = handlers
        .iter_mut()
        .find(|handler| Some(&handler.name.value) == same.as_ref())
    {
        return change(handler, table, sink);
    }
    table.require("event");
    let name = given.unwrap_or_else(|| {
        let name = format!("on_{}", table.peek("event").unwrap_or("event")).replace('/', "_");
        let is_taken = |name: &str| handlers.iter().any(|handler| handler.name.value == name);
        table.span.holding(if is_taken(&name) {
            stack::numbered(&name, is_taken)
        } else {
            name
        })
    });
    let handler = handlers.push_mut(Handler {
        name,
        source: None,
        event: table.span.holding(String::new()),
        apply: Apply::Spawned,
        spawn: None,
        limit: None,
        enabled: true,
        modules: Stack::new(),
        span: table.span.clone(),
    });
    change(handler, table, sink);
}

pub fn change(handler: &mut Handler, mut table: Table<'_>, sink: &mut Diagnostics) {
    table.update("source", &mut handler.source, sink, |node| {
        node.string().map(Some)
    });
    table.update("event", &mut handler.event, sink, Node::name);
    let choices = [
        ("spawned", Apply::Spawned),
        ("all", Apply::All),
        ("source", Apply::Source),
    ];
    table.update("apply", &mut handler.apply, sink, |node| {
        node.choice(&choices)
    });
    if let Some(node) = table.take("spawn") {
        handler.spawn = input::read(&node, sink);
        if handler.apply != Apply::Spawned {
            sink.error(
                &node.span,
                "this handler applies to particles that exist, so it has no `spawn`",
            );
        }
    }
    table.update("limit", &mut handler.limit, sink, |node| {
        node.whole(0..=u32::MAX).map(Some)
    });
    table.update("enabled", &mut handler.enabled, sink, Node::boolean);
    stack::extend(&mut handler.modules, &mut table, "modules", sink);
    table.finish("an event handler", sink);
}
