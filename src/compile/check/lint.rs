//! Lints on whole stacks: a size limit, and warnings about valid stacks that are probably mistakes.

use super::call::Name;
use super::scope::{Domain, Events};
use super::stack::{Item, Stack};
use super::symbols::Symbols;
use crate::compile::link::{MAX_EXPANDED_TOKENS, move_to_user_code};
use crate::module::{Namespace, Reference, has_standard_code};
use crate::source::{Diagnostic, Diagnostics};

/// `stacks` are those of the system, or of one emitter.
pub fn stacks(symbols: &Symbols, stacks: &[Stack], sink: &mut Diagnostics) {
    stacks
        .iter()
        .for_each(|stack| unwritten_transients(symbols, stack, stacks, sink));
    module_order(stacks, sink);
    sink.accept(stacks.iter().try_for_each(check_size));
}

/// A stack is one kernel, so it has the same limit as one function.
fn check_size(stack: &Stack) -> Result<(), Diagnostic> {
    let mut tokens = 0;
    let last = stack.enabled().find(|item| {
        tokens += item
            .calls()
            .map(|call| call.linked.unit.expanded_tokens)
            .sum::<usize>();
        tokens > MAX_EXPANDED_TOKENS
    });
    last.map_or(Ok(()), |item| {
        let message = format!(
            "this takes `{}` over the limit of {MAX_EXPANDED_TOKENS} tokens",
            stack.path
        );
        Err(Diagnostic::error(&item.span, message).note("move some of its modules to a stage"))
    })
}

fn writes(stack: &Stack, (namespace, name): &Name) -> bool {
    let per_particle =
        |namespace: &Namespace| matches!(namespace, Namespace::Particle | Namespace::Chain);
    let is_it = |(other, written): &Name| {
        written == name && (other == namespace || per_particle(other) && per_particle(namespace))
    };
    stack.calls().any(|call| call.writes.iter().any(is_it))
}

fn unwritten_transients(
    symbols: &Symbols,
    stack: &Stack,
    siblings: &[Stack],
    sink: &mut Diagnostics,
) {
    for (item, call) in stack
        .enabled()
        .flat_map(|item| item.calls().map(move |call| (item, call)))
    {
        for read @ (namespace, name) in call.reads.iter().filter(|(of, _)| {
            !matches!(of, Namespace::Parent | Namespace::Child | Namespace::Event)
        }) {
            let attribute = stack
                .scope(symbols)
                .table(*namespace)
                .and_then(|table| table.get(name));
            let Some(span) = call
                .mentions
                .get(&Reference::Attribute(*namespace, name.clone()))
            else {
                continue;
            };
            let writer = siblings.iter().find(|other| writes(other, read));
            // `solve_forces` is fine with no forces at all, but not with forces in another stack.
            // An edited copy of a standard library is fine too, where it reads what another one declares.
            let declared_at = attribute.and_then(|attribute| attribute.declared_at.as_ref());
            let is_harmless = || {
                writer.is_none()
                    && [span]
                        .into_iter()
                        .chain(declared_at)
                        .any(|span| has_standard_code(&span.file))
            };
            if attribute.is_some_and(|attribute| attribute.transient)
                && !writes(stack, read)
                && !is_harmless()
            {
                let message = format!(
                    "`{namespace}.{name}` is transient and nothing in `{}` writes it, so it is always its default",
                    stack.name
                );
                let mut warning = Diagnostic::warning(span, message);
                warning.notes.extend(writer.map(|writer| {
                    format!("`{}` writes it, but each pass starts afresh", writer.name)
                }));
                sink.push(move_to_user_code(warning, &item.span));
            }
        }
    }
}

/// Checks `@after` and `@before`. `particle_update` and the stages count as one sequence.
fn module_order(stacks: &[Stack], sink: &mut Diagnostics) {
    let is_simulation = |stack: &&Stack| {
        matches!(
            stack.domain,
            Domain::Particle | Domain::Chain | Domain::Cell(_)
        ) && stack.events == Events::None
    };
    let simulation: Vec<&Item> = stacks
        .iter()
        .filter(is_simulation)
        .flat_map(Stack::enabled)
        .collect();
    let others = stacks
        .iter()
        .filter(|stack| !is_simulation(stack))
        .map(|stack| stack.enabled().collect());
    for sequence in others.chain([simulation]) {
        // Both modules of a pair may have the same rule, so report each pair once.
        let mut reported = Vec::new();
        for (index, item) in sequence.iter().enumerate() {
            for rule in item
                .call
                .linked
                .unit
                .root()
                .main()
                .iter()
                .flat_map(|main| &main.hints.order)
            {
                let (wrong_side, right_side) = if rule.after {
                    (index + 1..sequence.len(), 0..index)
                } else {
                    (0..index, index + 1..sequence.len())
                };
                let module_of =
                    |at: usize| sequence[at].call.linked.unit.root().snippet.file.stem();
                // A module that appears both before and after, as when a stack alternates two,
                // meets the rule.
                let offends = |at: &usize| {
                    rule.modules.contains(&module_of(*at))
                        && !right_side
                            .clone()
                            .any(|other| module_of(other) == module_of(*at))
                };
                let Some(other) = wrong_side
                    .clone()
                    .find(offends)
                    .filter(|other| !reported.contains(&(*other, index)))
                else {
                    continue;
                };
                reported.push((index, other));
                let (side, other) = (if rule.after { "after" } else { "before" }, sequence[other]);
                let message = format!(
                    "`{}` should run {side} `{}`: {}",
                    item.name, other.name, rule.reason
                );
                sink.push(
                    Diagnostic::warning(&item.span, message)
                        .related(&other.span, format!("`{}` runs here", other.name)),
                );
            }
        }
    }
}
