//! Checks a module that no scene places in a stack.

use std::path::Path;

use super::analysis::Cache;
use super::call::Call;
use super::load::{Context, LinkedModule};
use super::scope::{Domain, Events, Scope};
use super::symbols::Symbols;
use crate::module::{Handle, Kind, ModuleFinder, Namespace, PREFIX, Query, Reference};
use crate::source::{Diagnostics, Vfs};

/// Any length would do: it only gives `Chain` a type.
const LINKS: u32 = 16;

pub fn check_module(path: &Path, vfs: &mut Vfs, cache: &mut Cache) -> Diagnostics {
    let mut sink = Diagnostics::default();
    if let Some(file) = sink.accept(vfs.root(path)) {
        let site = file.span(0..0);
        let mut context = Context::new(ModuleFinder::for_module(vfs, path), cache, &mut sink);
        if let (Some(builtins), Some(module)) =
            (context.load_shader("builtins.wgsl"), context.finder.load(path, &site, context.sink))
        {
            let linked = context.load(module);
            let mut symbols = Symbols::new(&builtins);
            symbols.add_emitter(&builtins, "its emitter", Some(LINKS), ["its grid"].into_iter());
            symbols.declare(&linked, Some(0), &[(0, 0)], &site, context.sink);
            allow_what_a_scene_supplies(&mut symbols, &linked, &mut context);
            let mut call = Call::new(linked.clone());
            for input in linked.inputs().map(|place| linked.unit.at(place)) {
                call.readers.extend((input.kind == Kind::Handle(Handle::Reader)).then(|| (input.name.clone(), 0)));
                call.grids.extend((input.kind == Kind::Handle(Handle::Grid)).then(|| (input.name.clone(), (0, 0))));
            }
            Scope { symbols: &symbols, domain: group_of(&linked), emitter: Some(0), events: Events::Unknown }.probe(
                call,
                &site,
                &mut context,
            );
        }
    }
    sink.sort();
    sink
}

/// User values, other emitters' attributes and those of neighbouring modules have no type here, but are not errors.
fn allow_what_a_scene_supplies(symbols: &mut Symbols, linked: &LinkedModule, context: &mut Context<'_>) {
    for (_, reference, _) in linked.unit.references(&linked.unit.places().collect()) {
        match reference {
            Reference::Attribute(Namespace::User, name) => symbols.user.broken.insert(name.clone()),
            Reference::Reader { query: Query::Attribute(name), .. } => {
                symbols.emitters[0].particle.broken.insert(name.clone())
            }
            Reference::Data { input, .. } => {
                input.strip_prefix(PREFIX).is_some_and(|name| symbols.data.insert(name.into(), None).is_some())
            }
            _ => false,
        };
    }
    let site = linked.unit.root().span(&(0..0));
    for path in context.finder.user_modules() {
        let Some(neighbour) = context.finder.load(&path, &site, &mut Diagnostics::default()) else { continue };
        let events = neighbour.declarations.iter().filter(|declaration| declaration.kind == Kind::Event);
        symbols.emitters[0].events.extend(events.map(|event| event.name.clone()));
        for (namespace, name) in &neighbour.attribute_names {
            let table = match namespace {
                Namespace::System => &mut symbols.system,
                Namespace::Emitter => &mut symbols.emitters[0].emitter,
                Namespace::Cell => &mut symbols.emitters[0].grids[0].1,
                _ => &mut symbols.emitters[0].particle,
            };
            table.broken.insert(name.clone());
        }
    }
}

/// The widest group that the module could stand in.
fn group_of(linked: &LinkedModule) -> Domain {
    let places = if linked.unit.root().main().is_some() { linked.unit.live() } else { linked.unit.places().collect() };
    let references = linked.unit.references(&places);
    let namespaces = references.iter().filter_map(|(_, reference, _)| match reference {
        Reference::Attribute(namespace, _) if *namespace != Namespace::Event => Some(*namespace),
        Reference::Emit(_) | Reference::Builtin("particle_random" | "chain_random") => Some(Namespace::Particle),
        _ => None,
    });
    match namespaces.max() {
        Some(Namespace::Surface) => Domain::Material,
        Some(Namespace::Cell) => Domain::Cell(0),
        Some(Namespace::Chain) => Domain::Chain,
        Some(Namespace::Emitter) => Domain::Emitter,
        Some(Namespace::System) => Domain::System,
        _ => Domain::Particle,
    }
}
