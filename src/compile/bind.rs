//! Joins a scene to its modules: every input gets a value, and every piece of code is probed.

use std::sync::Arc;

use super::Options;
use super::attributes::Role;
use super::binder::Binder;
use super::call::Call;
use super::colliders::BoundCollider;
use super::curve::Curve;
use super::debug::Probes;
use super::load::{Context, LinkedModule};
use super::renderers::{BoundRenderer, Trail};
use super::scope::{Domain, Events, Scope};
use super::symbols::{GridId, Symbols};
use super::types::Type;
use crate::module::{Handle, Hints, Kind};
use crate::scene::{self, Apply, Input, Over, RendererKind, SaveLocation, Scene};
use crate::source::{Diagnostic, Diagnostics, Span, Spanned};

/// The events that the engine raises, unless a module declares one of these names.
pub const BIRTH: &str = "birth";
pub const DEATH: &str = "death";

#[derive(Clone)]
pub enum Source {
    Literal(Vec<u32>),
    Expression(Call),
    Curve { curve: Curve, at: Call },
}

#[derive(Clone)]
pub struct BoundInput {
    pub name: String,
    /// Such as `sparks/particle_update/drag/drag`.
    pub path: String,
    pub ty: Type,
    pub hints: Hints,
    pub source: Source,
    /// Where a new value for it can be saved.
    pub save_location: Option<SaveLocation>,
}

impl BoundInput {
    /// A key that the scene leaves at its default.
    pub fn literal(owner: &str, name: &str, ty: Type, words: Vec<u32>) -> Self {
        Self {
            name: name.into(),
            path: format!("{owner}/{name}"),
            ty,
            hints: Hints::default(),
            source: Source::Literal(words),
            save_location: None,
        }
    }

    pub fn call(&self) -> Option<&Call> {
        match &self.source {
            Source::Literal(_) => None,
            Source::Expression(call) | Source::Curve { at: call, .. } => Some(call),
        }
    }
}

#[derive(Clone)]
pub struct Item {
    pub name: String,
    pub path: String,
    pub span: Span,
    pub enabled: bool,
    pub enabled_in_file: bool,
    /// The name of the engine's module, if it stands for keys of the emitter.
    pub implied: Option<&'static str>,
    pub call: Call,
    pub inputs: Vec<BoundInput>,
}

impl Item {
    /// The module, and the expressions of its inputs.
    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.inputs.iter().filter_map(BoundInput::call).chain([&self.call])
    }
}

pub struct Stack {
    pub name: String,
    /// Such as `sparks/particle_update`.
    pub path: String,
    pub domain: Domain,
    pub emitter: Option<usize>,
    pub events: Events,
    pub items: Vec<Item>,
    /// A stage's `iterations`, or a handler's `spawn`.
    pub count: Option<BoundInput>,
}

impl Stack {
    pub fn scope<'a>(&self, symbols: &'a Symbols) -> Scope<'a> {
        Scope { symbols, domain: self.domain, emitter: self.emitter, events: self.events }
    }

    pub fn enabled(&self) -> impl Iterator<Item = &Item> + Clone {
        self.items.iter().filter(|item| item.enabled)
    }

    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.enabled().flat_map(Item::calls).chain(self.count.as_ref().and_then(BoundInput::call))
    }
}

pub struct Bound {
    /// `spawn` and `update`.
    pub system: Vec<Stack>,
    /// For each emitter its four stacks, in running order, then its stages, and then its handlers.
    pub emitters: Vec<Vec<Stack>>,
    /// For each emitter, its renderers that are switched on.
    pub renderers: Vec<Vec<BoundRenderer>>,
    pub colliders: Vec<BoundCollider>,
    pub probes: Probes,
}

/// How many stacks every emitter has.
pub const MAIN_STACKS: usize = 4;

impl Bound {
    pub fn stacks(&self) -> impl Iterator<Item = &Stack> {
        self.system.iter().chain(self.emitters.iter().flatten())
    }
}

/// A stack whose modules are not yet bound.
struct Pending<'a> {
    stack: Stack,
    written: &'a scene::Stack,
    /// False if the whole stage or handler is switched off.
    enabled: bool,
    count: Option<&'a Spanned<Input>>,
    handler: Option<&'a scene::Handler>,
    /// For a material, its renderer's place.
    renderer: Option<usize>,
    /// For each item, whether it is switched on, and its module.
    linked: Vec<(bool, Option<Arc<LinkedModule>>)>,
}

/// With `is_open`, what the rest of a scene might supply is taken on trust.
pub fn scene(scene: &Scene, options: &Options, is_open: bool, context: &mut Context<'_>) -> Option<(Symbols, Bound)> {
    let builtins = context.load_shader("builtins.wgsl")?;
    let mut symbols = Symbols::new(&builtins);
    (symbols.user.is_open, symbols.system.is_open) = (is_open, is_open);
    scene.user.iter().for_each(|user| symbols.add_user_value(user, context.sink));
    symbols.data = scene.data.iter().map(|source| (source.name.value.clone(), context.load_source(source))).collect();
    for emitter in &scene.emitters {
        let grids = emitter.grids.iter().map(|grid| grid.name.value.as_str());
        symbols.add_emitter(&builtins, &emitter.name.value, emitter.links(), grids);
    }
    let mut pending = list_stacks(scene, &symbols, context.sink);
    for Pending { stack, written, enabled, linked, .. } in &mut pending {
        for item in written.iter() {
            let enabled =
                *options.switches.get(&format!("{}/{}", stack.path, item.name)).unwrap_or(&(item.enabled && *enabled));
            linked.push((enabled, context.load_item(item, enabled)));
        }
    }
    // Every declaration is gathered before any code is checked, since any module may use any of them.
    // Switched-off modules come last, so that theirs yield to any that disagree.
    for (wanted, sink) in [(true, &mut *context.sink), (false, &mut Diagnostics::default())] {
        for Pending { stack, written, linked, .. } in &pending {
            for (item, (enabled, linked)) in written.iter().zip(linked) {
                if let Some(linked) = linked.as_ref().filter(|_| *enabled == wanted) {
                    let grids = grids_in_use(stack.scope(&symbols), item, linked);
                    symbols.declare(linked, stack.emitter, &grids, &item.span, sink);
                }
            }
        }
    }
    let probes = Probes::bind(scene, options, &mut symbols, context);
    for (emitter, tables) in scene.emitters.iter().zip(&mut symbols.emitters) {
        for renderer in
            emitter.renderers.iter().filter(|renderer| renderer.enabled && renderer.style.kind == RendererKind::Trail)
        {
            let trail = Trail::new(&renderer.style, scene.step_rate);
            let ring = Type::Array(Type::VEC4.into(), trail.entries() as usize);
            tables.particle.add_hidden(&trail.attribute(&renderer.name), ring, Role::Trail);
        }
    }
    let mut binder = Binder { scope: Scope::system(&symbols), context };
    let colliders = scene.colliders.iter().map(|collider| binder.collider(collider, options)).collect();
    let (emitters, renderers) = scene.emitters.iter().map(|_| (Vec::new(), Vec::new())).unzip();
    let mut bound = Bound { colliders, probes, system: Vec::new(), emitters, renderers };
    for pending in pending {
        let renderer = pending.renderer;
        let stack = stack(pending, &symbols, options, context);
        match (stack.emitter, renderer) {
            (None, _) => bound.system.push(stack),
            (Some(emitter), None) => bound.emitters[emitter].push(stack),
            (Some(emitter), Some(index)) => {
                let mut binder = Binder { scope: Scope { domain: Domain::Property, ..stack.scope(&symbols) }, context };
                bound.renderers[emitter].push(binder.renderer(index, &scene.emitters[emitter].renderers[index], stack));
            }
        }
    }
    Some((symbols, bound))
}

fn list_stacks<'a>(scene: &'a Scene, symbols: &Symbols, sink: &mut Diagnostics) -> Vec<Pending<'a>> {
    let plain = |emitter: Option<usize>, name: &str, domain: Domain, written: &'a scene::Stack| {
        let path = format!("{}/{name}", emitter.map_or("system", |index| &symbols.emitters[index].name));
        let stack =
            Stack { name: name.into(), path, domain, emitter, events: Events::None, items: Vec::new(), count: None };
        Pending { stack, written, enabled: true, count: None, handler: None, renderer: None, linked: Vec::new() }
    };
    let mut stacks = vec![
        plain(None, "spawn", Domain::System, &scene.system_spawn),
        plain(None, "update", Domain::System, &scene.system_update),
    ];
    for (index, emitter) in scene.emitters.iter().enumerate() {
        stacks.extend([
            plain(Some(index), "emitter_spawn", Domain::Emitter, &emitter.emitter_spawn),
            plain(Some(index), "emitter_update", Domain::Emitter, &emitter.emitter_update),
            plain(Some(index), "particle_spawn", Domain::Spawn, &emitter.particle_spawn),
            plain(Some(index), "particle_update", Domain::Particle, &emitter.particle_update),
        ]);
        for stage in &emitter.stages {
            let domain = match &stage.over.value {
                Over::Particles => Some(Domain::Particle),
                Over::Chains => Some(Domain::Chain),
                Over::Grid(name) => emitter.grids.iter().position(|grid| grid.name.value == *name).map(Domain::Cell),
            };
            stacks.extend(domain.map(|domain| Pending {
                enabled: stage.enabled,
                count: stage.iterations.as_ref(),
                ..plain(Some(index), &stage.name.value, domain, &stage.modules)
            }));
        }
        for handler in &emitter.handlers {
            let mut pending = plain(Some(index), &handler.name.value, Domain::Particle, &handler.modules);
            let source =
                handler.source.as_ref().map_or(Ok(index), |name| symbols.emitter_named(&name.value, &name.span));
            let source = if symbols.user.is_open || !handler.enabled { source.ok() } else { sink.accept(source) };
            pending.stack.events = source.map_or(Events::Unknown, Events::Of);
            stacks.push(Pending {
                enabled: handler.enabled,
                count: handler.spawn.as_ref(),
                handler: Some(handler),
                ..pending
            });
        }
        for (place, renderer) in emitter.renderers.iter().enumerate().filter(|(_, renderer)| renderer.enabled) {
            stacks.push(Pending {
                renderer: Some(place),
                ..plain(Some(index), &renderer.name, Domain::Material, &renderer.material)
            });
        }
    }
    stacks
}

/// The grids that a module's `var<cell>` declarations go to.
fn grids_in_use(scope: Scope<'_>, item: &scene::Item, linked: &LinkedModule) -> Vec<GridId> {
    let inputs =
        linked.inputs().map(|place| linked.unit.at(place)).filter(|input| input.kind == Kind::Handle(Handle::Grid));
    let named = inputs.filter_map(|input| {
        let entry = item.inputs.iter().find(|(key, _)| key.value == input.name);
        scope.grid_input(entry.and_then(|(_, value)| value.as_ref()), &item.span).ok()
    });
    named.chain(scope.grid()).collect()
}

fn stack(pending: Pending<'_>, symbols: &Symbols, options: &Options, context: &mut Context<'_>) -> Stack {
    let Pending { mut stack, written, enabled: whole_enabled, count, handler, linked, .. } = pending;
    let mut binder = Binder { scope: stack.scope(symbols), context };
    for (written, (enabled, linked)) in written.iter().zip(linked) {
        let Some(linked) = linked else { continue };
        let mut item = Item {
            name: written.name.clone(),
            path: format!("{}/{}", stack.path, written.name),
            span: written.span.clone(),
            enabled,
            enabled_in_file: written.enabled && whole_enabled,
            implied: if let scene::Code::Engine(name) = written.code { Some(name) } else { None },
            call: Call::new(linked),
            inputs: Vec::new(),
        };
        binder.item(&mut item, written, options);
        stack.items.push(item);
    }
    binder.scope.domain = Domain::Emitter;
    if let Some(handler) = handler {
        binder.context.sink.accept(check_event(handler, &stack, symbols));
        stack.count = (handler.apply == Apply::Spawned).then(|| {
            let given = count.and_then(|input| binder.field(&stack.path, "spawn", Type::U32, input));
            given.unwrap_or_else(|| BoundInput {
                save_location: Some(SaveLocation::Beside(handler.event.span.clone())),
                ..BoundInput::literal(&stack.path, "spawn", Type::U32, vec![1])
            })
        });
    } else if let Some(input) = count {
        stack.count = binder.field(&stack.path, "iterations", Type::U32, input);
        if matches!(&stack.count, Some(BoundInput { source: Source::Literal(words), .. }) if words[0] > scene::MAX_ITERATIONS)
        {
            binder
                .context
                .sink
                .error(&input.span, format!("`iterations` is over the limit of {}", scene::MAX_ITERATIONS));
        }
    }
    stack
}

fn check_event(handler: &scene::Handler, stack: &Stack, symbols: &Symbols) -> Result<(), Diagnostic> {
    let Events::Of(source) = stack.events else { return Ok(()) };
    if !handler.enabled {
        return Ok(());
    }
    if handler.apply == Apply::Source && stack.emitter != Some(source) {
        let error = Diagnostic::error(
            &handler.span,
            "a handler with `apply = \"source\"` belongs to the emitter that raises the event",
        );
        return Err(error.note("a module writes only its own emitter's particles"));
    }
    let (source, event) = (&symbols.emitters[source], &handler.event);
    let known = || source.events.iter().map(String::as_str).chain([BIRTH, DEATH]);
    if event.value.is_empty() || known().any(|name| name == event.value) {
        return Ok(());
    }
    let mut error = Diagnostic::error(&event.span, format!("`{}` has no event `{}`", source.name, event.value));
    error.notes.extend((event.value == "collision").then(|| "the module `sdf_collision` raises it".into()));
    Err(error.suggest(&event.value, known()))
}
