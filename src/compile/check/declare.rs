//! Collects every declaration of a scene into its symbols.
//!
//! Disabled items come last. If their declarations conflict with others, the others win without an
//! error.

use std::sync::Arc;

use index_vec::IndexVec;

use super::data::load_source;
use super::scope::{Domain, Events, Scope};
use super::symbols::{EmitterSymbols, Symbols};
use crate::compile::link::{LinkedEmitter, LinkedModule, LinkedStack, Linker};
use crate::module::{Handle, Kind, Namespace};
use crate::scene::{self, EmitterId, GridId, PlacedEmitter, Scene};
use crate::source::{Diagnostics, Span, Version};

/// Also returns the version of each emitter's symbols.
pub fn scene(
    scene: &Scene,
    system: &[(LinkedStack, &scene::Stack); 2],
    linked: &IndexVec<EmitterId, Arc<LinkedEmitter>>,
    is_open: bool,
    linker: &Linker<'_>,
    sink: &mut Diagnostics,
) -> (Symbols, IndexVec<EmitterId, Version>) {
    let builtins = linker.engine_module("builtins", sink);
    let mut symbols = Symbols::new(&builtins);
    (symbols.user.is_open, symbols.system.is_open) = (is_open, is_open);
    scene
        .user
        .iter()
        .for_each(|user| symbols.add_user_value(user, sink));
    symbols.data = scene
        .data
        .iter()
        .map(|source| (source.name.value.clone(), load_source(source, linker, sink)))
        .collect();

    let mut versions = IndexVec::new();
    for (linked, placed) in linked.iter().zip(&scene.emitters) {
        let (own, version, problems) = &*linker.memo.get((linked.version, builtins.hash), || {
            let mut problems = Diagnostics::default();
            (
                Arc::new(emitter(linked, &builtins, &mut problems)),
                Version::unique(),
                problems,
            )
        });
        sink.extend_relocated(&linked.problems, &placed.relocation);
        sink.extend_relocated(problems, &placed.relocation);
        symbols.add_emitter(
            own.clone(),
            placed.grids.iter().map(|grid| grid.name.value.as_str()),
            &builtins,
        );
        versions.push(*version);
    }

    for (enabled, sink) in [(true, sink), (false, &mut Diagnostics::default())] {
        system.iter().for_each(|(linked, written)| {
            shared(&mut symbols, None, (linked, written), enabled, sink)
        });
        for (id, linked) in linked.iter_enumerated() {
            linked.stacks().for_each(|stack| {
                shared(
                    &mut symbols,
                    Some((id, &scene.emitters[id])),
                    stack,
                    enabled,
                    sink,
                )
            });
        }
    }
    (symbols, versions)
}

fn modules<'a>(
    (linked, written): (&'a LinkedStack, &'a scene::Stack),
    enabled: bool,
) -> impl Iterator<Item = (&'a LinkedModule, &'a scene::Item)> {
    let items = linked
        .items
        .iter()
        .zip(written)
        .filter(move |(item, _)| item.enabled == enabled);
    items.filter_map(|(item, written)| Some((item.module.as_deref()?, written)))
}

/// The declarations that belong to one emitter.
fn emitter(
    linked: &LinkedEmitter,
    builtins: &LinkedModule,
    sink: &mut Diagnostics,
) -> EmitterSymbols {
    let mut symbols = EmitterSymbols::new(
        &linked.written.name.value,
        linked.written.chain_shape(),
        builtins,
    );
    for (enabled, sink) in [(true, sink), (false, &mut Diagnostics::default())] {
        for (module, item) in linked.stacks().flat_map(|stack| modules(stack, enabled)) {
            symbols.declare(module, &item.span, sink);
        }
    }
    symbols
}

/// The declarations of one stack that go to the system, and to the grids that its modules use.
fn shared(
    symbols: &mut Symbols,
    owner: Option<(EmitterId, &PlacedEmitter)>,
    stack: (&LinkedStack, &scene::Stack),
    enabled: bool,
    sink: &mut Diagnostics,
) {
    let locate = |span: &Span| {
        owner.map_or_else(|| span.clone(), |(_, placed)| placed.relocation.apply(span))
    };
    let domain = Domain::of(stack.0.id, owner.map(|(_, placed)| &*placed.emitter));
    for (module, item) in modules(stack, enabled) {
        let scope = Scope {
            symbols,
            domain,
            emitter: owner.map(|(id, _)| id),
            events: Events::None,
        };
        let inputs = module
            .input_declarations()
            .filter(|input| input.kind == Kind::Handle(Handle::Grid));
        let named = inputs.filter_map(|input| {
            scope
                .grid_input(item.input(&input.name).flatten(), &item.span)
                .ok()
        });
        let grids: Vec<GridId> = named.chain(scope.grid()).collect();
        symbols
            .system
            .declare(module, Namespace::System, &item.span, locate, sink);
        for grid in grids {
            symbols.grids[grid.emitter][grid.index].cells.declare(
                module,
                Namespace::Cell,
                &item.span,
                locate,
                sink,
            );
        }
    }
}
