//! Checks a module on its own, without a scene.

use std::path::Path;
use std::sync::Arc;

use super::call::Call;
use super::scope::{Domain, Events, Scope};
use super::symbols::{EmitterSymbols, Symbols};
use crate::compile::link::{LinkedModule, Linker};
use crate::module::{
    BuiltinFunction, DataName, Feature, Handle, Kind, ModuleFinder, Namespace, Query, Reference,
};
use crate::scene::{ChainShape, EmitterId, GridId};
use crate::source::{Diagnostics, Memo, Span, Vfs};

/// Any length works: it is only needed to give `Chain` a type.
const LINKS: u32 = 16;

pub fn check_module(path: &Path, vfs: &Vfs, memo: &Memo) -> Diagnostics {
    let mut sink = Diagnostics::default();
    let Some(site) = sink.accept(vfs.root(path)).map(|file| file.span(0..0)) else {
        return sink;
    };
    let linker = Linker::new(ModuleFinder::for_module(vfs, memo, path), &mut sink);
    let builtins = linker.engine_module("builtins", &mut sink);
    let Some(linked) = linker
        .finder
        .load(path, &site, &mut sink)
        .map(|module| linker.file(module, &mut sink))
    else {
        return sink;
    };

    // The module gets a scene of one emitter, with chains and one grid.
    let mut own = EmitterSymbols::new(
        "its emitter",
        Some(ChainShape {
            is_tree: true,
            ..ChainShape::line(LINKS)
        }),
        &builtins,
    );
    own.declare(&linked, &site, &mut sink);
    let mut symbols = Symbols::new(&builtins);
    let emitter = symbols.add_emitter(Arc::new(own), ["its grid"].into_iter(), &builtins);
    symbols
        .system
        .declare(&linked, Namespace::System, &site, Span::clone, &mut sink);
    symbols.grids[emitter][0].cells.declare(
        &linked,
        Namespace::Cell,
        &site,
        Span::clone,
        &mut sink,
    );
    allow_what_a_scene_supplies(&mut symbols, emitter, &linked, &linker.finder);

    let mut call = Call::new(linked.clone());
    for input in linked.input_declarations() {
        call.readers.extend(
            (input.kind == Kind::Handle(Handle::Reader)).then(|| (input.name.clone(), emitter)),
        );
        call.grids.extend(
            (input.kind == Kind::Handle(Handle::Grid))
                .then(|| (input.name.clone(), GridId { emitter, index: 0 })),
        );
    }
    let scope = Scope {
        symbols: &symbols,
        domain: widest_domain(&linked),
        emitter: Some(emitter),
        events: Events::Unknown,
    };
    scope.probe(call, &site, &linker, &mut sink);
    sink.sort();
    sink
}

/// User values, and attributes of other emitters or modules, have no known type here. They are not
/// errors.
fn allow_what_a_scene_supplies(
    symbols: &mut Symbols,
    emitter: EmitterId,
    linked: &LinkedModule,
    finder: &ModuleFinder<'_>,
) {
    let own = Arc::make_mut(&mut symbols.emitters[emitter]);
    for (_, reference, _) in linked.unit.references(&linked.unit.places().collect()) {
        match reference {
            Reference::Attribute(Namespace::User, name) => symbols.user.broken.insert(name.clone()),
            Reference::Reader {
                query: Query::Attribute(name) | Query::AttributeAt(name) | Query::Found(name),
                ..
            } => own.particle.broken.insert(name.clone()),
            Reference::Data {
                source: DataName::Scene(name),
                ..
            } => symbols.data.insert(name.clone(), None).is_some(),
            _ => false,
        };
    }
    let site = linked.unit.root().span(&(0..0));
    for path in finder.user_modules() {
        let Some(neighbour) = finder.load(&path, &site, &mut Diagnostics::default()) else {
            continue;
        };
        let events = neighbour
            .declarations
            .iter()
            .filter(|declaration| declaration.kind == Kind::Event);
        own.events.extend(events.map(|event| event.name.clone()));
        for (namespace, name) in &neighbour.attribute_names {
            let table = match namespace {
                Namespace::System => &mut symbols.system,
                Namespace::Emitter => &mut own.emitter,
                Namespace::Cell => &mut symbols.grids[emitter][0].cells,
                _ => &mut own.particle,
            };
            table.broken.insert(name.clone());
        }
    }
}

/// The domain that allows most of the names that the module uses.
fn widest_domain(linked: &LinkedModule) -> Domain {
    let places = if linked.unit.root().main().is_some() {
        linked.unit.live()
    } else {
        linked.unit.places().collect()
    };
    let references = linked.unit.references(&places);
    let namespaces = references
        .iter()
        .filter_map(|(_, reference, _)| match reference {
            Reference::Attribute(namespace, _) if *namespace != Namespace::Event => {
                Some(*namespace)
            }
            Reference::EmitAt => Some(Namespace::Chain),
            Reference::Emit(_)
            | Reference::Builtin(BuiltinFunction {
                needs: Feature::ParticleId,
                ..
            }) => Some(Namespace::Particle),
            _ => None,
        });
    match namespaces.max() {
        Some(Namespace::Surface) => Domain::Material,
        Some(Namespace::Cell) => Domain::Cell(0),
        Some(Namespace::Chain) => Domain::Chain,
        Some(Namespace::Emitter) => Domain::Emitter,
        Some(Namespace::System) => Domain::System,
        _ if references.iter().all(|(_, reference, _)| {
            !matches!(
                reference,
                Reference::Attribute(Namespace::Parent | Namespace::Child, _)
            )
        }) =>
        {
            Domain::Spawn
        }
        _ => Domain::Particle,
    }
}
