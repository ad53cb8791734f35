//! Reads an `[[emitter.on_event]]`.

use super::table::{Node, Table};
use super::{Input, Stack, stack, value};
use crate::source::{Diagnostics, Span, Spanned};

pub struct Handler {
    /// By default `on_` and the event's name.
    pub name: Spanned<String>,
    /// `None` for the handler's own emitter.
    pub source: Option<Spanned<String>>,
    pub event: Spanned<String>,
    pub apply: Apply,
    pub spawn: Option<Spanned<Input>>,
    /// The most events that it takes in a step.
    pub limit: Option<u32>,
    pub enabled: bool,
    pub modules: Stack,
    pub span: Span,
}

/// The particles that a handler's modules run for.
#[derive(Clone, Copy, PartialEq)]
pub enum Apply {
    Spawned,
    /// Each that the emitter has, for each event.
    All,
    /// The one that raised the event.
    Source,
}

/// Adds a handler. The first to give one of the `inherited` names changes that handler instead.
pub fn read(handlers: &mut Vec<Handler>, inherited: &mut Vec<String>, mut table: Table<'_>, sink: &mut Diagnostics) {
    let given = table.optional("name", sink, Node::name);
    let same = given.as_ref().and_then(|name| inherited.extract_if(.., |known| *known == name.value).next());
    if let Some(handler) = handlers.iter_mut().find(|handler| Some(&handler.name.value) == same.as_ref()) {
        return change(handler, table, sink);
    }
    table.require("event");
    let name = given.unwrap_or_else(|| {
        let name = format!("on_{}", table.peek("event").unwrap_or("event")).replace('/', "_");
        let is_taken = |name: &str| handlers.iter().any(|handler| handler.name.value == name);
        table.span.holding(if is_taken(&name) { stack::numbered(&name, is_taken) } else { name })
    });
    let handler = handlers.push_mut(Handler {
        name,
        source: None,
        event: table.span.holding(String::new()),
        apply: Apply::Spawned,
        spawn: None,
        limit: None,
        enabled: true,
        modules: Vec::new(),
        span: table.span.clone(),
    });
    change(handler, table, sink);
}

pub fn change(handler: &mut Handler, mut table: Table<'_>, sink: &mut Diagnostics) {
    table.update("source", &mut handler.source, sink, |node| node.string().map(Some));
    table.update("event", &mut handler.event, sink, Node::name);
    let choices = [("spawned", Apply::Spawned), ("all", Apply::All), ("source", Apply::Source)];
    table.update("apply", &mut handler.apply, sink, |node| node.choice(&choices));
    if let Some(node) = table.take("spawn") {
        handler.spawn = value::input(&node, sink);
        if handler.apply != Apply::Spawned {
            sink.error(&node.span, "this handler applies to particles that exist, so it has no `spawn`");
        }
    }
    table.update("limit", &mut handler.limit, sink, |node| node.whole(0..=u32::MAX).map(Some));
    table.update("enabled", &mut handler.enabled, sink, Node::boolean);
    stack::extend(&mut handler.modules, &mut table, "modules", sink);
    table.finish("an event handler", sink);
}
