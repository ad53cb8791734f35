//! Warnings about stacks that are valid but will not do what their author wants.

use super::bind::{Bound, Item, Stack};
use super::call::Name;
use super::load::move_to_user_code;
use super::scope::{Domain, Events};
use super::symbols::Symbols;
use crate::module::{Namespace, Reference};
use crate::source::{Diagnostic, Diagnostics};

pub fn scene(symbols: &Symbols, bound: &Bound, sink: &mut Diagnostics) {
    for stacks in [&bound.system].into_iter().chain(&bound.emitters) {
        stacks.iter().for_each(|stack| unwritten_transients(symbols, stack, stacks, sink));
        module_order(stacks, sink);
    }
}

fn writes(stack: &Stack, (namespace, name): &Name) -> bool {
    let per_particle = |namespace: &Namespace| matches!(namespace, Namespace::Particle | Namespace::Chain);
    let is_it = |(other, written): &Name| {
        written == name && (other == namespace || per_particle(other) && per_particle(namespace))
    };
    stack.calls().any(|call| call.writes.iter().any(is_it))
}

fn unwritten_transients(symbols: &Symbols, stack: &Stack, siblings: &[Stack], sink: &mut Diagnostics) {
    for (item, call) in stack.enabled().flat_map(|item| item.calls().map(move |call| (item, call))) {
        for read @ (namespace, name) in
            call.reads.iter().filter(|(of, _)| !matches!(of, Namespace::Parent | Namespace::Child | Namespace::Event))
        {
            let attribute = stack.scope(symbols).table(*namespace).and_then(|table| table.get(name));
            let Some(span) = call.mentions.get(&Reference::Attribute(*namespace, name.clone())) else { continue };
            let writer = siblings.iter().find(|other| writes(other, read));
            // `solve_forces` with no forces at all is fine; with forces in another stack it is not.
            let is_harmless = || writer.is_none() && span.file.reads_as_standard();
            if attribute.is_some_and(|attribute| attribute.transient) && !writes(stack, read) && !is_harmless() {
                let message = format!(
                    "`{namespace}.{name}` is transient and nothing in `{}` writes it, so it is always its default",
                    stack.name
                );
                let mut warning = Diagnostic::warning(span, message);
                warning
                    .notes
                    .extend(writer.map(|writer| format!("`{}` writes it, but each pass starts afresh", writer.name)));
                sink.push(move_to_user_code(warning, &item.span));
            }
        }
    }
}

/// Checks `@after` and `@before`. `particle_update` and the stages count as one sequence.
fn module_order(stacks: &[Stack], sink: &mut Diagnostics) {
    let is_simulation = |stack: &&Stack| {
        matches!(stack.domain, Domain::Particle | Domain::Chain | Domain::Cell(_)) && stack.events == Events::None
    };
    let simulation: Vec<&Item> = stacks.iter().filter(is_simulation).flat_map(Stack::enabled).collect();
    let others = stacks.iter().filter(|stack| !is_simulation(stack)).map(|stack| stack.enabled().collect());
    for sequence in others.chain([simulation]) {
        // Both modules of a pair may have a rule about it.
        let mut reported = Vec::new();
        for (index, item) in sequence.iter().enumerate() {
            for rule in item.call.linked.unit.root().main().iter().flat_map(|main| &main.hints.order) {
                let (wrong_side, right_side) = if rule.after {
                    (index + 1..sequence.len(), 0..index)
                } else {
                    (0..index, index + 1..sequence.len())
                };
                let module_of = |at: usize| sequence[at].call.linked.unit.root().snippet.file.stem();
                // A module that stands on both sides, as when a stack alternates two, is in order.
                let offends = |at: &usize| {
                    rule.modules.contains(&module_of(*at))
                        && !right_side.clone().any(|other| module_of(other) == module_of(*at))
                };
                let Some(other) = wrong_side.clone().find(offends).filter(|other| !reported.contains(&(*other, index)))
                else {
                    continue;
                };
                reported.push((index, other));
                let (side, other) = (if rule.after { "after" } else { "before" }, sequence[other]);
                let message = format!("`{}` should run {side} `{}`: {}", item.name, other.name, rule.reason);
                sink.push(
                    Diagnostic::warning(&item.span, message)
                        .related(&other.span, format!("`{}` runs here", other.name)),
                );
            }
        }
    }
}
