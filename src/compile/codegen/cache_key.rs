//! The cache key of an emitter's code. It must cover everything that code generation reads from the
//! plan.
//!
//! `compile/tests/incremental.rs` compares cached builds with fresh ones.

use std::collections::BTreeSet;

use crate::compile::check::{Checked, CheckedEmitter, Events};
use crate::compile::plan::Plan;
use crate::scene::EmitterId;
use crate::source::hash_of;

/// What every emitter's code can depend on.
pub fn scene(plan: &Plan<'_>) -> u64 {
    let Checked {
        scene,
        options,
        shaders,
        ..
    } = plan.checked;
    let colliders = plan.colliders.active.iter().map(|collider| {
        (
            collider.shape,
            collider.function.as_ref().map(|call| call.linked.hash),
        )
    });
    let data = plan.data.iter().map(|(data, start)| (data.key, start));
    hash_of((
        (
            shaders.hash,
            scene.seed,
            scene.looping.loops > 1,
            options.unchecked,
        ),
        (&plan.system, plan.debugging.trace, plan.debugging.lines),
        (colliders.collect::<Vec<_>>(), data.collect::<Vec<_>>()),
        (
            plan.colliders.depth,
            plan.instancing
                .as_ref()
                .map(|own| (&own.user, &own.streams, &plan.colliders.values)),
        ),
    ))
}

pub fn emitter(plan: &Plan<'_>, emitter: &CheckedEmitter) -> u64 {
    let (options, name) = (&plan.checked.options, &emitter.symbols.name);
    let handlers = plan.events.handlers_of(emitter.id).map(|handler| {
        (
            handler.intake.counter,
            handler.intake.limit,
            handler.intake.firsts,
        )
    });
    let placed = emitters_used(emitter).into_iter().map(|id| {
        let grids: Vec<_> = plan.grids[id]
            .iter()
            .map(|grid| (grid.words(), &grid.columns))
            .collect();
        (
            plan.emitters[id].version,
            grids,
            plan.events.of(id).collect::<Vec<_>>(),
        )
    });
    // A transform samples the user curves that it reads.
    let has_transform = emitter
        .stacks
        .iter()
        .flat_map(|stack| &stack.items)
        .any(|item| item.engine_module.is_some());
    let user_values = plan
        .checked
        .symbols
        .user_values
        .iter()
        .filter(|_| has_transform);
    let user_curves = user_values.map(|value| Some(value.curve.as_ref()?.words()));
    hash_of((
        emitter.version,
        user_curves.collect::<Vec<_>>(),
        options.traced.as_ref() == Some(name),
        handlers.collect::<Vec<_>>(),
        placed.collect::<Vec<_>>(),
    ))
}

/// The emitter itself, and those whose particles, grids or events it uses.
fn emitters_used(emitter: &CheckedEmitter) -> BTreeSet<EmitterId> {
    let inputs = emitter.calls().flat_map(|call| {
        call.readers
            .values()
            .copied()
            .chain(call.grids.values().map(|grid| grid.emitter))
    });
    let sources = emitter.stacks.iter().filter_map(|stack| {
        if let Events::Of(source) = stack.events {
            Some(source)
        } else {
            None
        }
    });
    inputs.chain(sources).chain([emitter.id]).collect()
}
