//! Forces that move nothing, because no solver follows them in their stack.

use crate::compile::check::{CheckedEmitter, Item, Stack};
use crate::scene::StackId;
use crate::source::{Diagnostic, Diagnostics, Relocation};

/// A pair of items that `earlier` already has a warning about, from `@after`, gets no second one.
pub fn unsolved(
    emitter: &CheckedEmitter,
    earlier: &Diagnostics,
    relocation: &Relocation,
) -> Vec<Diagnostic> {
    let is_transient = emitter
        .symbols
        .particle
        .get("force")
        .is_some_and(|force| force.transient);
    // A solver without forces has its own warning, which names the stack that has them.
    let is_starved = |stack: &Stack| {
        stack.enabled().any(Item::solves_forces)
            && !stack.enabled().any(|item| item.writes("force"))
    };
    if !is_transient || emitter.stacks.iter().any(is_starved) {
        return Vec::new();
    }
    let is_reported = |item: &Item, solver: &Item| {
        let pair = [item, solver].map(|item| relocation.apply(&item.span));
        earlier.iter().any(|warning| {
            pair.contains(&warning.span)
                && warning.related.iter().any(|(span, _)| pair.contains(span))
        })
    };
    let mut warnings = Vec::new();
    for stack in &emitter.stacks {
        let items: Vec<&Item> = stack.enabled().collect();
        let solver = items.iter().rposition(|item| item.solves_forces());
        let mut forces = items[solver.map_or(0, |at| at + 1)..]
            .iter()
            .filter(|item| item.writes("force"));
        match solver.map(|at| items[at]) {
            Some(solver) => warnings.extend(
                forces
                    .filter(|item| !is_reported(item, solver))
                    .map(|item| after_solver(item, solver)),
            ),
            None => warnings.extend(forces.next().map(|item| without_solver(item, stack))),
        }
    }
    warnings
}

fn after_solver(item: &Item, solver: &Item) -> Diagnostic {
    let message = format!(
        "`{}` adds a force after `{}`, so it moves nothing; move it before `{1}`",
        item.name, solver.name
    );
    Diagnostic::warning(&item.span, message).related(&solver.span, "the forces are solved here")
}

fn without_solver(item: &Item, stack: &Stack) -> Diagnostic {
    let remedy = match stack.id {
        StackId::ParticleSpawn => "move it to `particle_update`, before `solve_forces`",
        _ => "add `solve_forces` after the forces",
    };
    let message = format!(
        "`{}` adds a force, but no solver follows it in `{}`; {remedy}",
        item.name, stack.name
    );
    Diagnostic::warning(&item.span, message)
}
