//! Values that a later item always replaces before anything reads them.

use std::collections::BTreeSet;

use crate::compile::check::{Checked, CheckedEmitter, Events, Item, Name, Stack};
use crate::module::{Namespace, Query};
use crate::scene::{EmitterId, StackId};
use crate::source::Diagnostic;

/// The attributes that readers, handlers or a chain's neighbours read. They may do so between any
/// two items.
pub fn read_by_others(checked: &Checked) -> BTreeSet<(EmitterId, &str)> {
    let mut found = BTreeSet::new();
    for (stack, call) in checked
        .stacks()
        .flat_map(|stack| stack.calls().map(move |call| (stack, call)))
    {
        found.extend(call.queries().map(|(_, source, query)| match query {
            Query::Attribute(name) | Query::AttributeAt(name) | Query::Found(name) => {
                (source, name.as_str())
            }
            _ => (source, "position"),
        }));
        found.extend(call.reads.iter().filter_map(|(namespace, name)| {
            match (namespace, stack.events) {
                (Namespace::Event, Events::Of(source)) => Some((source, name.as_str())),
                (Namespace::Parent | Namespace::Child, _) => Some((stack.emitter?, name.as_str())),
                _ => None,
            }
        }));
    }
    // A handler's new particles start at the event's position.
    found.extend(checked.stacks().filter_map(|stack| match stack.events {
        Events::Of(source) => Some((source, "position")),
        _ => None,
    }));
    found
}

pub fn in_system_stack(stack: &Stack) -> Vec<Diagnostic> {
    find(&Vec::from_iter(stack.enabled()), |_| &[], |_| true)
}

pub fn in_emitter(
    emitter: &CheckedEmitter,
    read_by_others: &BTreeSet<(EmitterId, &str)>,
) -> Vec<Diagnostic> {
    let is_private = |(namespace, name): &Name| {
        *namespace != Namespace::Particle || !read_by_others.contains(&(emitter.id, name))
    };
    // The engine copies `position` to `previous_position` before the update.
    let reads_previous = emitter.calls().any(|call| {
        call.reads
            .iter()
            .any(|(_, name)| name == "previous_position")
    });
    let outlasts_stack = |(_, name): &Name| {
        let is_stored = emitter
            .symbols
            .particle
            .get(name)
            .is_some_and(|attribute| !attribute.transient);
        is_stored && !(reads_previous && name == "position")
    };
    let materials = emitter.renderers.iter().map(|renderer| &renderer.material);
    let in_stack = |stack: &Stack| {
        // A new particle is updated before it is drawn, unless a handler spawned it.
        let is_updated_next =
            stack.id == StackId::ParticleSpawn && emitter.handlers().next().is_none();
        let next = emitter
            .stack(StackId::ParticleUpdate)
            .enabled()
            .filter(|_| is_updated_next);
        let next = Vec::from_iter(next);
        find(
            &Vec::from_iter(stack.enabled()),
            |name| if outlasts_stack(name) { &next } else { &[] },
            is_private,
        )
    };
    emitter
        .stacks
        .iter()
        .chain(materials)
        .flat_map(in_stack)
        .collect()
}

/// `next` gives the items of later stacks that see a value which is left at the end of `items`.
fn find<'a>(
    items: &[&'a Item],
    next: impl Fn(&Name) -> &'a [&'a Item],
    is_private: impl Fn(&Name) -> bool,
) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for (index, item) in items
        .iter()
        .enumerate()
        .filter(|(_, item)| item.engine_module.is_none())
    {
        let later = |name: &Name| items[index + 1..].iter().chain(next(name)).copied();
        let lost = item
            .call
            .writes
            .iter()
            .filter(|name| is_private(name) && !item.call.rereads.contains(*name));
        let lost: Vec<(&Name, &Item)> = lost
            .filter_map(|name| Some((name, overwriter(name, later(name))?)))
            .collect();
        // A standard module may write more than the user asked of it.
        let is_meant = |name: &Name| {
            lost.len() == item.call.writes.len()
                || item.call.given.contains(&name.1)
                || item.standard_name().is_none()
        };
        for ((namespace, name), by) in lost.iter().filter(|(name, _)| is_meant(name)) {
            let message = format!(
                "`{}` overwrites the `{namespace}.{name}` that `{}` sets, before anything reads it; remove one of them, or make the later one build on the earlier",
                by.name, item.name
            );
            warnings.push(
                Diagnostic::warning(&item.span, message)
                    .related(&by.span, "it is overwritten here"),
            );
        }
    }
    warnings
}

fn overwriter<'a>(name: &Name, later: impl Iterator<Item = &'a Item>) -> Option<&'a Item> {
    let is_part_of_life =
        name.0 == Namespace::Particle && ["age", "lifetime"].contains(&name.1.as_str());
    // `to_world` reads a position only to replace it.
    for item in later.filter(|item| item.engine_module.is_none()) {
        let mut expressions = item.inputs.iter().filter_map(|input| input.call());
        if expressions.any(|call| call.reads.contains(name))
            || is_part_of_life && item.reads("normalized_age")
            || name.1 == "position" && item.reads("world_position")
        {
            return None;
        }
        if item.call.overwrites.contains(name) {
            return Some(item);
        }
        if item.call.reads.contains(name) {
            return None;
        }
    }
    None
}
