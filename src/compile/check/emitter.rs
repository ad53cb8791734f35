//! Checks one emitter. The result is cached, unless it has errors.

use std::collections::BTreeSet;
use std::hash::Hash;
use std::sync::Arc;

use super::attributes::{Role, indices};
use super::binder::Binder;
use super::call::Call;
use super::conditions::Condition;
use super::lint;
use super::renderers::BoundRenderer;
use super::scope::{Domain, Events, Scope};
use super::stack::{BoundInput, InputValue, Stack};
use super::symbols::{EmitterSymbols, Symbols};
use crate::compile::link::{LinkedEmitter, Linker};
use crate::compile::options::{Options, is_under};
use crate::module::{Namespace, PREFIX, Reference, Type};
use crate::program::Renderer;
use crate::scene::{self, Apply, EmitterId, MAX_ITERATIONS, Scene, StackId, Stage};
use crate::source::{Diagnostic, Diagnostics, Spanned, Version};

/// The events that the engine raises, unless a module declares one of these names.
pub const BIRTH: &str = "birth";

pub const DEATH: &str = "death";

pub struct CheckedEmitter {
    pub version: Version,
    pub id: EmitterId,
    pub written: Arc<scene::Emitter>,
    /// Includes the hidden attributes of its probes and trails.
    pub symbols: Arc<EmitterSymbols>,
    /// Its four main stacks, then its stages, then its handlers.
    pub stacks: Vec<Stack>,
    /// The enabled renderers.
    pub renderers: Vec<BoundRenderer>,
    /// The conditions that it can evaluate, and the names of the others with their errors.
    pub probes: Vec<BoundInput>,
    pub failed_probes: Vec<(String, Diagnostic)>,
    pub problems: Diagnostics,
}

impl CheckedEmitter {
    /// Panics for an id that is not one of its stacks.
    pub fn stack(&self, id: StackId) -> &Stack {
        self.stacks
            .iter()
            .find(|stack| stack.id == id)
            .expect("the id is of this emitter")
    }

    /// Each stage with its index.
    pub fn stages(&self) -> impl Iterator<Item = (usize, &Stack)> + Clone {
        self.stacks.iter().filter_map(|stack| {
            if let StackId::Stage(index) = stack.id {
                Some((index, stack))
            } else {
                None
            }
        })
    }

    pub fn handlers(&self) -> impl Iterator<Item = (&scene::Handler, &Stack)> + Clone {
        self.stacks.iter().filter_map(|stack| {
            if let StackId::Handler(index) = stack.id {
                Some((&self.written.handlers[index], stack))
            } else {
                None
            }
        })
    }

    /// Whether a ribbon or a tube joins its particles in order of birth.
    pub fn joins_by_birth(&self) -> bool {
        let mut renderers = self
            .renderers
            .iter()
            .map(|renderer| &self.written.renderers[renderer.index]);
        self.written.links.is_none() && renderers.any(scene::Renderer::needs_chains)
    }

    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.stacks.iter().flat_map(Stack::calls)
    }
}

/// All inputs to checking an emitter, except the symbols and the files that it reads.
pub struct EmitterChecker<'a> {
    id: EmitterId,
    linked: &'a LinkedEmitter,
    given: BTreeSet<String>,
    conditions: Vec<&'a Condition>,
    step_rate: f64,
}

impl<'a> EmitterChecker<'a> {
    pub fn new(
        id: EmitterId,
        linked: &'a LinkedEmitter,
        scene: &Scene,
        options: &Options,
        conditions: &'a [Condition],
    ) -> Self {
        let name = &linked.written.name.value;
        Self {
            id,
            linked,
            step_rate: scene.step_rate,
            given: options
                .given
                .iter()
                .filter(|path| is_under(path, name))
                .cloned()
                .collect(),
            conditions: conditions
                .iter()
                .filter(|condition| condition.emitter.as_ref().is_none_or(|only| only == name))
                .collect(),
        }
    }

    /// `symbols_key` must change whenever a symbol changes that the emitter can refer to.
    pub fn check(
        &self,
        symbols: &Symbols,
        symbols_key: impl Hash,
        linker: &Linker<'_>,
    ) -> Arc<CheckedEmitter> {
        let conditions: Vec<_> = self
            .conditions
            .iter()
            .map(|condition| (&condition.name, condition.code.hash))
            .collect();
        let key = (
            self.id,
            self.linked.version,
            &self.given,
            conditions,
            self.step_rate.to_bits(),
            symbols_key,
            linker.shaders.hash,
        );
        // Errors are not cached: their spans can lie outside the emitter's text, where relocation
        // fails.
        let checked = linker.memo.try_get_reading(linker.vfs, key, || {
            let checked = self.run(symbols, linker);
            if checked.problems.has_errors() {
                Err(Arc::new(checked))
            } else {
                Ok(checked)
            }
        });
        checked.unwrap_or_else(|with_errors| with_errors)
    }

    fn run(&self, symbols: &Symbols, linker: &Linker<'_>) -> CheckedEmitter {
        let (written, mut problems) = (&self.linked.written, Diagnostics::default());
        let mut own = EmitterSymbols::clone(&symbols.emitters[self.id]);
        let scope = Scope {
            symbols,
            domain: Domain::Particle,
            emitter: Some(self.id),
            events: Events::None,
        };

        let (mut probes, mut failed_probes) = (Vec::new(), Vec::new());
        for condition in &self.conditions {
            match condition.bind(scope, linker) {
                Ok(probe) => {
                    own.particle
                        .add_hidden(&probes.push_mut(probe).name, Type::BOOL, Role::Probe)
                }
                Err(error) => failed_probes.push((condition.name.clone(), error)),
            }
        }

        let (mut stacks, mut renderers) = (Vec::new(), Vec::new());
        for (linked, items) in self.linked.stacks() {
            let scope = Scope {
                domain: Domain::of(linked.id, Some(written)),
                ..scope
            };
            let mut binder = Binder {
                scope,
                linker,
                sink: &mut problems,
            };
            if let StackId::Handler(index) = linked.id {
                binder.find_event_source(&written.handlers[index]);
            }
            let mut stack = binder.stack(linked, items, &self.given);
            match linked.id {
                StackId::Stage(index) => {
                    stack.count = binder.iterations(&written.stages[index], &stack.path)
                }
                StackId::Handler(index) => {
                    stack.count = binder.spawn_count(&written.handlers[index], &stack.path)
                }
                StackId::Material(index) => {
                    renderers.push(binder.renderer(
                        index,
                        &written.renderers[index],
                        stack,
                        self.step_rate,
                    ));
                    continue;
                }
                _ => {}
            }
            stacks.push(stack);
        }
        for (renderer, trail) in renderers
            .iter()
            .filter_map(|renderer| Some((renderer, renderer.trail?)))
        {
            let ring = Type::Array(Type::VEC4.into(), trail.entries() as usize);
            own.particle
                .add_hidden(&trail.attribute(&renderer.material.name), ring, Role::Trail);
        }
        for renderer in renderers.iter().filter(|renderer| renderer.has_heading) {
            let name = Renderer::heading_attribute(&renderer.material.name);
            own.particle
                .add_hidden(&name, Type::Array(Type::VEC4.into(), 1), Role::Trail);
        }
        if renderers
            .iter()
            .any(|renderer| written.renderers[renderer.index].style.lingers)
        {
            own.particle
                .add_hidden(&Renderer::death_attribute(), Type::U32, Role::Trail);
        }
        if written.is_local {
            own.emitter.add_space();
        }
        let writes = stacks
            .iter()
            .flat_map(Stack::calls)
            .flat_map(|call| &call.writes);
        let writes = indices(
            writes,
            &[Namespace::Particle, Namespace::Chain],
            &own.particle,
        );
        own.can_break = own
            .particle
            .with_role(Role::LinkBroken)
            .is_some_and(|id| writes.contains(&id));
        let reads_child = stacks
            .iter()
            .flat_map(Stack::calls)
            .flat_map(|call| call.mentions.keys())
            .any(|reference| matches!(reference, Reference::Attribute(Namespace::Child, _)));
        if written.branching.is_some() && reads_child {
            own.particle
                .add_hidden(&format!("{PREFIX}first_child"), Type::U32, Role::FirstChild);
        }
        lint::stacks(symbols, &stacks, &mut problems);
        CheckedEmitter {
            version: Version::unique(),
            id: self.id,
            written: written.clone(),
            symbols: Arc::new(own),
            stacks,
            renderers,
            probes,
            failed_probes,
            problems,
        }
    }
}

impl Binder<'_> {
    fn iterations(&mut self, stage: &Stage, path: &str) -> Option<BoundInput> {
        self.scope.domain = Domain::Emitter;
        let input = stage.iterations.as_ref()?;
        let bound = self.field(path, "iterations", Type::U32, input)?;
        if matches!(&bound.value, InputValue::Literal(words) if words[0] > MAX_ITERATIONS) {
            self.sink.error(
                &input.span,
                format!("`iterations` is over the limit of {MAX_ITERATIONS}"),
            );
        }
        Some(bound)
    }

    fn spawn_count(&mut self, handler: &scene::Handler, path: &str) -> Option<BoundInput> {
        self.scope.domain = Domain::Emitter;
        (handler.apply == Apply::Spawned).then(|| {
            let given = handler
                .spawn
                .as_ref()
                .and_then(|input| self.field(path, "spawn", Type::U32, input));
            given.unwrap_or_else(|| BoundInput::literal(path, "spawn", Type::U32, vec![1]))
        })
    }

    /// Binds `Event` to the particles of the handler's source emitter.
    fn find_event_source(&mut self, handler: &scene::Handler) {
        let symbols = self.scope.symbols;
        let source = match handler
            .source
            .as_ref()
            .map(|name| symbols.emitter_named(&name.value, &name.span))
        {
            None => self.scope.emitter,
            Some(named) if symbols.user.is_open || !handler.enabled => named.ok(),
            Some(named) => self.sink.accept(named),
        };
        self.scope.events = source.map_or(Events::Unknown, Events::Of);
        self.sink.accept(check_event(handler, self.scope));
    }
}

fn check_event(handler: &scene::Handler, scope: Scope<'_>) -> Result<(), Diagnostic> {
    let Events::Of(source) = scope.events else {
        return Ok(());
    };
    if !handler.enabled {
        return Ok(());
    }
    if handler.apply == Apply::Source && scope.emitter != Some(source) {
        let error = Diagnostic::error(
            &handler.span,
            "a handler with `apply = \"source\"` belongs to the emitter that raises the event",
        );
        return Err(error.note("a module writes only its own emitter's particles"));
    }
    check_event_name(&scope.symbols.emitters[source], &handler.event)
}

pub fn check_event_name(
    source: &EmitterSymbols,
    event: &Spanned<String>,
) -> Result<(), Diagnostic> {
    let known = || {
        source
            .events
            .iter()
            .map(String::as_str)
            .chain([BIRTH, DEATH])
    };
    if event.value.is_empty() || known().any(|name| name == event.value) {
        return Ok(());
    }
    let mut error = Diagnostic::error(
        &event.span,
        format!("`{}` has no event `{}`", source.name, event.value),
    );
    error.notes.extend(
        (event.value == "collision").then(|| "the module `sdf_collision` raises it".into()),
    );
    Err(error.suggest(&event.value, known()))
}
