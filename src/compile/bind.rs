//! Joins a scene to its modules: every input gets a value, and every piece of code is probed.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Edits;
use super::colliders::BoundCollider;
use super::literal::to_words;
use super::load::{Context, Loaded, blame_user};
use super::probe::{Call, Group, Scope};
use super::program::Track;
use super::types::{Scalar, Type};
use super::unit::Place;
use super::world::{self, World};
use crate::module::{Form, Hints, Kind, Reference};
use crate::scene::{self, Input, Scene};
use crate::source::{Diagnostic, Snippet, Span, Spanned, closest};

#[derive(Clone)]
pub enum Source {
    Literal(Vec<u32>),
    Expression(Call),
    Curve { track: Track, at: Call },
}

#[derive(Clone)]
pub struct BoundInput {
    pub name: String,
    /// Such as `sparks/particle_update/drag/drag`.
    pub path: String,
    pub ty: Type,
    pub hints: Hints,
    pub source: Source,
}

impl BoundInput {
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
    pub group: Group,
    pub emitter: Option<usize>,
    pub items: Vec<Item>,
    pub iterations: Option<BoundInput>,
}

impl Stack {
    pub fn enabled(&self) -> impl Iterator<Item = &Item> + Clone {
        self.items.iter().filter(|item| item.enabled)
    }

    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.enabled().flat_map(Item::calls).chain(self.iterations.as_ref().and_then(BoundInput::call))
    }
}

pub struct Bound {
    /// `spawn` and `update`.
    pub system: Vec<Stack>,
    /// For each emitter its four stacks, in running order, and then its stages.
    pub emitters: Vec<Vec<Stack>>,
    pub colliders: Vec<BoundCollider>,
}

impl Bound {
    pub fn stacks(&self) -> impl Iterator<Item = &Stack> {
        self.system.iter().chain(self.emitters.iter().flatten())
    }
}

/// A stack whose modules are loaded but not yet bound.
struct Pending<'a> {
    stack: Stack,
    items: Vec<(&'a scene::Item, bool, Option<Arc<Loaded>>)>,
    iterations: Option<&'a Spanned<Input>>,
}

pub fn scene(scene: &Scene, edits: &Edits, context: &mut Context<'_>) -> Option<(World, Bound)> {
    let builtins = context.load_shader("builtins.wgsl")?;
    let mut world = World::new(&builtins);
    scene.user.iter().for_each(|user| world.add_user_value(user, context.sink));
    let mut stacks = vec![
        (None, "spawn", Group::System, &scene.system_spawn, None),
        (None, "update", Group::System, &scene.system_update, None),
    ];
    for (index, emitter) in scene.emitters.iter().enumerate() {
        world.add_emitter(&builtins, &emitter.name.value, emitter.links);
        stacks.extend([
            (Some(index), "emitter_spawn", Group::Emitter, &emitter.emitter_spawn, None),
            (Some(index), "emitter_update", Group::Emitter, &emitter.emitter_update, None),
            (Some(index), "particle_spawn", Group::Newborn, &emitter.particle_spawn, None),
            (Some(index), "particle_update", Group::Particle, &emitter.particle_update, None),
        ]);
        for stage in &emitter.stages {
            let group = if stage.over_chains { Group::Chain } else { Group::Particle };
            stacks.push((Some(index), &stage.name.value, group, &stage.modules, stage.iterations.as_ref()));
        }
    }

    // Every declaration is gathered before any code is checked, since any module may use any of them.
    let mut pending = Vec::new();
    for (emitter, name, group, items, iterations) in stacks {
        let path = format!("{}/{name}", emitter.map_or("system", |index: usize| &scene.emitters[index].name.value));
        let mut loaded_items = Vec::new();
        for item in items {
            let enabled = *edits.switches.get(&format!("{path}/{}", item.name)).unwrap_or(&item.enabled);
            let loaded = context.load_item(item, enabled);
            loaded
                .iter()
                .filter(|_| enabled)
                .for_each(|loaded| world.declare(loaded, emitter, &item.span, context.sink));
            loaded_items.push((item, enabled, loaded));
        }
        let stack = Stack { name: name.into(), path, group, emitter, items: Vec::new(), iterations: None };
        pending.push(Pending { stack, items: loaded_items, iterations });
    }
    // Switched-off modules come last, so that theirs yield to any that disagree.
    for Pending { stack, items, .. } in &pending {
        for (item, _, loaded) in items.iter().filter(|(_, enabled, _)| !enabled) {
            loaded.iter().for_each(|loaded| world.declare(loaded, stack.emitter, &item.span, &mut Default::default()));
        }
    }

    let mut binder = Binder { scope: Scope::system(&world), context };
    let colliders = scene.colliders.iter().map(|collider| binder.collider(collider, edits)).collect();
    let mut bound =
        Bound { colliders, system: Vec::new(), emitters: scene.emitters.iter().map(|_| Vec::new()).collect() };
    for pending in pending {
        let stack = stack(pending, &world, edits, context);
        stack.emitter.map_or(&mut bound.system, |index| &mut bound.emitters[index]).push(stack);
    }
    Some((world, bound))
}

fn stack(pending: Pending<'_>, world: &World, edits: &Edits, context: &mut Context<'_>) -> Stack {
    let Pending { mut stack, items, iterations } = pending;
    let scope = Scope { world, group: stack.group, emitter: stack.emitter };
    for (written, enabled, loaded) in items {
        let Some(loaded) = loaded else { continue };
        let mut item = Item {
            name: written.name.clone(),
            path: format!("{}/{}", stack.path, written.name),
            span: written.span.clone(),
            enabled,
            enabled_in_file: written.enabled,
            call: Call::new(loaded.clone()),
            inputs: Vec::new(),
        };
        if loaded.sound {
            let (_, problems) = context.apart(|context| Binder { scope, context }.item(&mut item, written, edits));
            let suggested = unknown_inputs(&loaded, written, context);
            // A misspelt input is one mistake, not also a missing input.
            let is_echo = |problem: &Diagnostic| {
                suggested.iter().any(|name| problem.message == missing_input(&written.name, name))
            };
            let reported = problems.into_iter().filter(|problem| enabled && !is_echo(problem));
            // A standard module in the wrong place is one mistake, however many of its lines object.
            let (standard, own): (Vec<_>, Vec<_>) =
                reported.partition(|problem| problem.span.file.standard && !written.span.file.standard);
            context.sink.extend(
                own.into_iter().chain(standard.into_iter().take(1).map(|problem| blame_user(problem, &written.span))),
            );
        }
        stack.items.push(item);
    }
    let mut binder = Binder { scope: Scope { group: Group::Emitter, ..scope }, context };
    stack.iterations = iterations.and_then(|input| {
        let bound = binder.field(&stack.path, "iterations", Type::U32, input)?;
        if matches!(&bound.source, Source::Literal(words) if words[0] > scene::MAX_ITERATIONS) {
            binder
                .context
                .sink
                .error(&input.span, format!("`iterations` is over the limit of {}", scene::MAX_ITERATIONS));
        }
        Some(bound)
    });
    stack
}

fn missing_input(item: &str, input: &str) -> String {
    format!("`{item}` needs the input `{input}`")
}

/// Reports the keys that are not inputs of the module, and returns the inputs that they were taken to mean.
fn unknown_inputs(loaded: &Loaded, written: &scene::Item, context: &mut Context<'_>) -> BTreeSet<String> {
    let names: Vec<&str> = loaded.inputs().map(|place| loaded.unit.at(place).name.as_str()).collect();
    let mut meant = BTreeSet::new();
    for (key, _) in written.inputs.iter().filter(|(key, _)| !names.contains(&key.value.as_str())) {
        let error = Diagnostic::error(&key.span, format!("`{}` has no input `{}`", written.name, key.value));
        let known = names
            .iter()
            .copied()
            .chain(scene::ITEM_KEYS.into_iter().filter(|own| closest(&key.value, [*own]).is_some()));
        context.sink.push(error.suggest(&key.value, known));
        meant.extend(closest(&key.value, names.iter().copied()).map(String::from));
    }
    meant
}

pub struct Binder<'a, 'b> {
    pub scope: Scope<'a>,
    pub context: &'a mut Context<'b>,
}

impl Binder<'_, '_> {
    fn item(&mut self, item: &mut Item, written: &scene::Item, edits: &Edits) {
        let loaded = item.call.loaded.clone();
        for place in loaded.inputs() {
            let declaration = loaded.unit.at(place);
            let name = &declaration.name;
            let path = format!("{}/{name}", item.path);
            if scene::ITEM_KEYS.contains(&name.as_str()) {
                let message =
                    format!("no scene can set an input called `{name}`, because a stack item has that key itself");
                self.context.sink.push(Diagnostic::warning(&loaded.unit.name_span(place), message));
            }
            let entry = written.inputs.iter().find(|(key, _)| key.value == *name).map(|(_, value)| value.as_ref());
            if entry.is_some() || edits.given.contains(&path) {
                item.call.given.insert(name.clone());
            }
            if entry.is_none() && !self.has_default(&loaded, place) {
                let error = Diagnostic::error(&item.span, missing_input(&item.name, name));
                self.context.sink.push(error.related(&loaded.unit.name_span(place), "it has no default"));
            }
            if declaration.kind == Kind::Reader {
                item.call.readers.extend(self.reader(name, entry.flatten()).map(|emitter| (name.clone(), emitter)));
            } else if let Some((ty, default)) = loaded.interface.values.get(&place) {
                let source = entry.flatten().and_then(|input| self.source(name, ty, input));
                let source = source.unwrap_or_else(|| Source::Literal(default.clone()));
                item.inputs.push(BoundInput {
                    name: name.clone(),
                    path,
                    ty: ty.clone(),
                    hints: declaration.hints.clone(),
                    source,
                });
            }
        }
        item.call = self.scope.probe(item.call.clone(), &item.span, self.context);
    }

    fn has_default(&self, loaded: &Loaded, place: Place) -> bool {
        match loaded.unit.at(place).kind {
            Kind::Reader => self.scope.emitter.is_some(),
            kind => kind == Kind::Input { has_default: true },
        }
    }

    fn reader(&mut self, name: &str, input: Option<&Spanned<Input>>) -> Option<usize> {
        let Some(input) = input else { return self.scope.emitter };
        let emitters = &self.scope.world.emitters;
        let found = match &input.value {
            Input::Expression(wanted) => {
                emitters.iter().position(|emitter| emitter.name == wanted.text).ok_or_else(|| {
                    let error = Diagnostic::error(&input.span, format!("there is no emitter `{}`", wanted.text));
                    error.suggest(&wanted.text, emitters.iter().map(|emitter| emitter.name.as_str()))
                })
            }
            _ => Err(Diagnostic::error(&input.span, format!("`{name}` is a reader, so it takes an emitter's name"))),
        };
        self.context.sink.accept(found)
    }

    /// A key of the scene that takes the same forms as an input.
    pub fn field(&mut self, owner: &str, name: &str, ty: Type, input: &Spanned<Input>) -> Option<BoundInput> {
        let source = self.source(name, &ty, input)?;
        Some(BoundInput { name: name.into(), path: format!("{owner}/{name}"), ty, hints: Hints::default(), source })
    }

    fn source(&mut self, name: &str, ty: &Type, input: &Spanned<Input>) -> Option<Source> {
        match &input.value {
            Input::Literal(literal) => {
                let error = |why| Diagnostic::error(&input.span, format!("`{name}` is `{ty}`, so it {why}"));
                self.context.sink.accept(to_words(literal, ty).map_err(error)).map(Source::Literal)
            }
            Input::Expression(snippet) => self.expression(name, ty, snippet).map(Source::Expression),
            Input::Curve(curve) => {
                let track = self.context.sink.accept(world::track(curve, ty, name, &input.span));
                let at = match &curve.at {
                    Some(at) => at.clone(),
                    None if matches!(self.scope.group, Group::Newborn | Group::Particle) => Snippet::embedded(
                        "Particle.normalized_age".into(),
                        &input.span.file,
                        vec![input.span.range.start],
                    ),
                    None => {
                        let error = Diagnostic::error(
                            &input.span,
                            "this curve needs `at`, since there is no particle here whose age it could follow",
                        );
                        self.context.sink.push(error.note("for example, `at = \"System.age\"`"));
                        return None;
                    }
                };
                let at = self.expression("at", &Type::F32, &at)?;
                Some(Source::Curve { track: track?, at })
            }
        }
    }

    fn expression(&mut self, name: &str, ty: &Type, snippet: &Arc<Snippet>) -> Option<Call> {
        let span = snippet.span(0..snippet.text.len());
        let loaded = self.context.load_snippet(snippet, Form::Expression);
        let call = self.scope.probe(Call::new(loaded), &span, self.context);
        if !call.mentions.contains_key(&Reference::Outcome) {
            return None;
        }
        let found = call.result.as_ref()?;
        let numbers = |ty: &Type| ty.shape().filter(|(_, scalar)| *scalar != Scalar::Bool).map(|(size, _)| size);
        if found != ty && (numbers(ty).is_none() || numbers(found) != numbers(ty)) {
            self.context.sink.error(&span, format!("`{name}` is `{ty}`, but this expression is `{found}`"));
            return None;
        }
        Some(call)
    }
}
