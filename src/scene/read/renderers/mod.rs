//! Reads an `[[emitter.renderer]]`. Each kind of renderer is one file here, and one row of
//! `RENDERERS`.

mod decal;
mod distortion;
mod keys;
mod light;
mod mesh;
mod points;
mod ribbon;
mod sheet;
mod slice;
mod sprite;
mod trail;
mod tube;
mod volume;

use self::keys::Definition;
use super::stack;
use super::table::{Node, Table};
use crate::scene::model::Renderer;
use crate::source::{Diagnostics, Span};

pub static RENDERERS: [&Definition; 12] = [
    &points::DEFINITION,
    &sprite::DEFINITION,
    &ribbon::DEFINITION,
    &tube::DEFINITION,
    &trail::DEFINITION,
    &mesh::DEFINITION,
    &sheet::DEFINITION,
    &light::DEFINITION,
    &decal::DEFINITION,
    &distortion::DEFINITION,
    &slice::DEFINITION,
    &volume::DEFINITION,
];

/// What an emitter without renderers is drawn with.
pub fn fallback(span: Span) -> Renderer {
    points::DEFINITION.new_renderer(span)
}

pub fn read(mut table: Table<'_>, sink: &mut Diagnostics) -> Option<Renderer> {
    let (span, choices) = (
        table.span_of("type"),
        RENDERERS.map(|definition| (definition.kind.name, definition)),
    );
    let mut keys = Vec::new();
    table.note_keys(&mut keys);
    let mut renderer = table
        .kind("type", "a renderer", &choices, sink)?
        .new_renderer(span);
    renderer.keys = keys;
    table.update("name", &mut renderer.name, sink, |node| {
        Ok(node.name()?.value)
    });
    change(&mut renderer, table, sink);
    Some(renderer)
}

/// Reads the keys that an `override` can set too.
pub fn change(renderer: &mut Renderer, mut table: Table<'_>, sink: &mut Diagnostics) {
    let kind = renderer.style.kind;
    table.note_keys(&mut renderer.keys);
    table.update("enabled", &mut renderer.enabled, sink, Node::boolean);
    for key in kind.properties() {
        if let Some(node) = table.take(key) {
            stack::set_input(
                &mut renderer.properties,
                node.span.holding(key.into()),
                &node,
                sink,
            );
        }
    }
    if let Some(definition) = RENDERERS
        .iter()
        .find(|definition| std::ptr::eq(&definition.kind, kind))
    {
        (definition.read)(renderer, &mut table, sink);
    }
    table.finish(&format!("a {} renderer", kind.name), sink);
}
