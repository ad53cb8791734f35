//! Checks a module that no scene places in a stack.

use std::path::Path;

use super::analysis::Cache;
use super::call::Call;
use super::load::{Context, Loaded};
use super::scope::{Events, Group, Scope};
use super::world::World;
use crate::module::{Finder, Handle, Kind, Namespace, PREFIX, Query, Reference};
use crate::source::{Diagnostics, Files};

/// Any length would do: it only gives `Chain` a type.
const LINKS: u32 = 16;

pub fn check_module(path: &Path, files: &mut Files, cache: &mut Cache) -> Diagnostics {
    let mut sink = Diagnostics::default();
    if let Some(file) = sink.accept(files.root(path)) {
        let site = file.span(0..0);
        let mut context = Context::new(Finder::for_module(files, path), cache, &mut sink);
        if let (Some(builtins), Some(module)) =
            (context.load_shader("builtins.wgsl"), context.finder.load(path, &site, context.sink))
        {
            let loaded = context.load(module);
            let mut world = World::new(&builtins);
            world.add_emitter(&builtins, "its emitter", Some(LINKS), ["its grid"].into_iter());
            world.declare(&loaded, Some(0), &[(0, 0)], &site, context.sink);
            allow_what_a_scene_supplies(&mut world, &loaded, &mut context);
            let mut call = Call::new(loaded.clone());
            for input in loaded.inputs().map(|place| loaded.unit.at(place)) {
                call.readers.extend((input.kind == Kind::Handle(Handle::Reader)).then(|| (input.name.clone(), 0)));
                call.grids.extend((input.kind == Kind::Handle(Handle::Grid)).then(|| (input.name.clone(), (0, 0))));
            }
            Scope { world: &world, group: group_of(&loaded), emitter: Some(0), events: Events::Unknown }.probe(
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
fn allow_what_a_scene_supplies(world: &mut World, loaded: &Loaded, context: &mut Context<'_>) {
    for (_, reference, _) in loaded.unit.references(&loaded.unit.places().collect()) {
        match reference {
            Reference::Attribute(Namespace::User, name) => world.user.doubtful.insert(name.clone()),
            Reference::Reader { query: Query::Attribute(name), .. } => {
                world.emitters[0].particle.doubtful.insert(name.clone())
            }
            Reference::Data { input, .. } => {
                input.strip_prefix(PREFIX).is_some_and(|name| world.data.insert(name.into(), None).is_some())
            }
            _ => false,
        };
    }
    let site = loaded.unit.root().span(&(0..0));
    for path in context.finder.user_modules() {
        let Some(neighbour) = context.finder.load(&path, &site, &mut Diagnostics::default()) else { continue };
        let events = neighbour.declarations.iter().filter(|declaration| declaration.kind == Kind::Event);
        world.emitters[0].events.extend(events.map(|event| event.name.clone()));
        for (namespace, name) in &neighbour.attribute_names {
            let table = match namespace {
                Namespace::System => &mut world.system,
                Namespace::Emitter => &mut world.emitters[0].emitter,
                Namespace::Cell => &mut world.emitters[0].grids[0].1,
                _ => &mut world.emitters[0].particle,
            };
            table.doubtful.insert(name.clone());
        }
    }
}

/// The widest group that the module could stand in.
fn group_of(loaded: &Loaded) -> Group {
    let places = if loaded.unit.root().main().is_some() { loaded.unit.live() } else { loaded.unit.places().collect() };
    let references = loaded.unit.references(&places);
    let namespaces = references.iter().filter_map(|(_, reference, _)| match reference {
        Reference::Attribute(namespace, _) if *namespace != Namespace::Event => Some(*namespace),
        Reference::Emit(_) | Reference::Builtin("particle_random" | "chain_random") => Some(Namespace::Particle),
        _ => None,
    });
    match namespaces.max() {
        Some(Namespace::Surface) => Group::Material,
        Some(Namespace::Cell) => Group::Cell(0),
        Some(Namespace::Chain) => Group::Chain,
        Some(Namespace::Emitter) => Group::Emitter,
        Some(Namespace::System) => Group::System,
        _ => Group::Particle,
    }
}
