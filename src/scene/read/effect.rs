//! Reads the scene's `[[effect]]` tables.

use serde_json::json;

use super::emitter::refuse_repeats;
use super::notes::{note, reference};
use super::table::{Node, Table};
use super::timing::MAX_SECONDS;
use super::{stack, value};
use crate::scene::model::{Effect, EffectHandler, ListedInstance, MAX_INSTANCES};
use crate::source::{Diagnostic, Diagnostics, Spanned};

const USUAL_CAPACITY: u32 = 64;

/// Returns the enabled ones. An effect's name starts paths, so it must differ from the `emitters`'.
pub fn read(
    scene: &mut Table<'_>,
    emitters: &[Spanned<String>],
    sink: &mut Diagnostics,
) -> Vec<Effect> {
    let tables = scene.tables("effect", sink).into_iter();
    let effects: Vec<Effect> = tables.filter_map(|table| effect(table, sink)).collect();
    let names = || effects.iter().map(|effect| &effect.name);
    refuse_repeats("effect", names(), sink);
    for Spanned { value: name, span } in names() {
        if let Some(emitter) = emitters.iter().find(|emitter| emitter.value == *name) {
            let message = format!("an emitter and an effect are both called `{name}`");
            sink.push(Diagnostic::error(span, message).related(&emitter.span, "the emitter"));
        } else if name == "system" {
            sink.error(
                span,
                "an effect cannot be called `system`: the system's stages go by that name",
            );
        }
    }
    effects
}

fn effect(mut table: Table<'_>, sink: &mut Diagnostics) -> Option<Effect> {
    let name = table.required("name", sink, Node::name);
    let from = table.required("from", sink, Node::string);
    let enabled = table.optional("enabled", sink, Node::boolean);
    let capacity = table.optional("capacity", sink, |node| {
        Ok(node.span.holding(node.whole(1..=MAX_INSTANCES)?))
    });
    let instances = table.tables_of("instances", "instances", MAX_INSTANCES as usize, sink);
    let instances: Vec<_> = instances
        .into_iter()
        .map(|table| instance(table, sink))
        .collect();
    let mut handlers = Vec::new();
    for table in table.tables_of(
        "on_event",
        "effect_on_event",
        super::table::MAX_ENTRIES,
        sink,
    ) {
        handlers.extend(handler(table, &handlers, sink));
    }
    table.finish("an effect", sink);
    let name = name.filter(|_| enabled != Some(false))?;
    Some(Effect {
        capacity: capacity.unwrap_or_else(|| {
            name.span
                .holding(USUAL_CAPACITY.max(instances.len() as u32))
        }),
        name,
        from: from?,
        instances,
        handlers,
    })
}

/// The entries of the key `user`. The schema gives each of them the definition `each`.
fn user_values<'a>(
    table: &mut Table<'a>,
    each: serde_json::Value,
    sink: &mut Diagnostics,
) -> Vec<(Spanned<String>, Node<'a>)> {
    let user = table.optional("user", sink, |node| {
        note(|| json!({"type": "object", "additionalProperties": each}));
        node.table()
    });
    user.map(|mut user| user.rest()).unwrap_or_default()
}

fn instance(mut table: Table<'_>, sink: &mut Diagnostics) -> ListedInstance {
    let [position, rotation] = ["position", "rotation"].map(|key| {
        table
            .optional(key, sink, Node::numbers::<3>)
            .unwrap_or_default()
            .into()
    });
    let user = user_values(
        &mut table,
        json!({"type": ["number", "boolean", "string", "array"]}),
        sink,
    );
    let literal = |(name, node): (Spanned<String>, Node<'_>)| {
        Some((name, node.span.holding(sink.accept(value::literal(&node))?)))
    };
    let instance = ListedInstance {
        position,
        rotation,
        user: user.into_iter().filter_map(literal).collect(),
        scale: table.optional("scale", sink, Node::number).unwrap_or(1.0) as f32,
        time: table
            .optional("time", sink, |node| node.number_in(0.0..=MAX_SECONDS))
            .unwrap_or(0.0),
        seed: table.optional("seed", sink, value::seed),
    };
    table.finish("an instance", sink);
    instance
}

fn handler(
    mut table: Table<'_>,
    earlier: &[EffectHandler],
    sink: &mut Diagnostics,
) -> Option<EffectHandler> {
    let source = table.required("source", sink, Node::string);
    let event = table.required("event", sink, Node::name);
    let limit = table.optional("limit", sink, |node| node.whole(0..=u32::MAX));
    let enabled = table.optional("enabled", sink, Node::boolean);
    let (mut transform, mut user) = (Vec::new(), Vec::new());
    for key in ["position", "orientation", "scale"] {
        if let Some(node) = table.take(key) {
            stack::set_input(&mut transform, node.span.holding(key.into()), &node, sink);
        }
    }
    for (name, node) in user_values(&mut table, reference("input"), sink) {
        stack::set_input(&mut user, name, &node, sink);
    }
    table.finish("an effect's handler", sink);

    let event = event.filter(|_| enabled != Some(false))?;
    let name = format!("on_{}", event.value);
    let is_taken = |name: &str| earlier.iter().any(|handler| handler.name == name);
    Some(EffectHandler {
        name: if is_taken(&name) {
            stack::numbered(&name, is_taken)
        } else {
            name
        },
        source: source?,
        event,
        limit,
        transform,
        user,
    })
}
