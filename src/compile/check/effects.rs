//! Checks a scene's effects: the scenes that they play, their listed instances and their handlers.

use std::cell::Cell;
use std::path::PathBuf;

use super::binder::Binder;
use super::emitter::check_event_name;
use super::literal::to_words;
use super::scope::{Events, Scope};
use super::stack::BoundInput;
use super::symbols::Symbols;
use crate::module::Type;
use crate::program::{InstanceSettings, InstanceValues, Loops, Transform, first_step_from};
use crate::scene::{self, EmitterId, Input, MAX_INSTANCES, Scene};
use crate::source::{Diagnostic, Diagnostics, Snippet, Spanned, Vfs};

const MAX_DEPTH: usize = 4;
/// In all scenes together, counting each use.
const MAX_EFFECTS: usize = 256;
/// The kernels copy an instance's user values in loops, which some drivers cut short.
const MAX_USER_WORDS: u32 = 160;
/// The particles of one emitter in all instances, which one dispatch has to reach.
const MAX_PARTICLES: u64 = 16_000_000;

/// An effect's own keys, bound to the scene that it plays.
pub struct BoundEffect {
    pub user: InstanceValues,
    /// The words of its `instances`.
    pub entries: Vec<u32>,
    pub handlers: Vec<BoundEffectHandler>,
}

pub struct BoundEffectHandler {
    /// Its index among the effect's handlers.
    pub index: usize,
    pub source: EmitterId,
    pub transform: Vec<BoundInput>,
    /// Each with its offset in the instance's block.
    pub user: Vec<(BoundInput, u32)>,
}

impl BoundEffectHandler {
    pub fn inputs(&self) -> impl Iterator<Item = &BoundInput> {
        self.transform
            .iter()
            .chain(self.user.iter().map(|(input, _)| input))
    }
}

/// Where a scene stands among the effects that play it.
#[derive(Clone)]
pub struct Nesting<'a> {
    /// The files that lead to it, ending with its own.
    pub files: Vec<PathBuf>,
    /// The most instances of it at once.
    pub places: u32,
    pub effects_so_far: &'a Cell<usize>,
}

impl Nesting<'_> {
    /// Finds the scene that an effect plays, and returns its path and its nesting.
    pub fn enter(&self, effect: &scene::Effect, vfs: &Vfs) -> Result<(PathBuf, Self), Diagnostic> {
        let (path, from) = (locate(&effect.from, vfs)?, &effect.from.span);
        vfs.text(&path)
            .map_err(|why| Diagnostic::error(from, why))?;
        let files = [&self.files[..], &[vfs.real_path(&path)]].concat();
        if let Some(first) = self
            .files
            .iter()
            .position(|file| Some(file) == files.last())
        {
            let names = files[first..]
                .iter()
                .map(|file| file.file_name().unwrap_or_default().to_string_lossy());
            return Err(Diagnostic::error(
                from,
                format!(
                    "these effects form a cycle: {}",
                    Vec::from_iter(names).join(" -> ")
                ),
            ));
        }
        if self.files.len() > MAX_DEPTH {
            return Err(Diagnostic::error(
                from,
                format!("effects nest deeper than the limit of {MAX_DEPTH}"),
            ));
        }
        self.effects_so_far.update(|count| count + 1);
        if self.effects_so_far.get() > MAX_EFFECTS {
            let message = format!(
                "the scene has more effects than the limit of {MAX_EFFECTS}, with those within others"
            );
            return Err(Diagnostic::error(from, message));
        }
        let places = self.places * effect.capacity.value;
        if places > MAX_INSTANCES {
            let message =
                format!("this makes {places} instances in all, and the limit is {MAX_INSTANCES}");
            let note = format!(
                "each of the {} instances of this scene has the whole `capacity`",
                self.places
            );
            return Err(Diagnostic::error(&effect.capacity.span, message).note(note));
        }
        Ok((
            path,
            Self {
                files,
                places,
                ..*self
            },
        ))
    }
}

fn locate(from: &Spanned<String>, vfs: &Vfs) -> Result<PathBuf, Diagnostic> {
    if from.value.contains(['.', '/', '\\']) {
        return Ok(vfs.find_scene(&vfs.beside(&from.span, &from.value)));
    }
    let gallery = vfs.gallery();
    let names = || gallery.iter().filter_map(|path| path.file_stem()?.to_str());
    let found = names().position(|name| name == from.value);
    found.map(|index| gallery[index].clone()).ok_or_else(|| {
        Diagnostic::error(
            &from.span,
            format!("the gallery has no scene `{}`", from.value),
        )
        .suggest(&from.value, names())
        .note("a scene of your own is named by its path, as in \"effects/impact.toml\"")
    })
}

/// Reports what an instance cannot do, and drops what only serves to preview the scene alone.
pub fn prepare(
    inner: &mut Scene,
    outer: &Scene,
    effect: &scene::Effect,
    places: u32,
    sink: &mut Diagnostics,
) {
    let mut refuse = |span: &crate::source::Span, what: &str, note: String| {
        let message = format!(
            "`{}` cannot be played as an effect: {what}",
            effect.from.value
        );
        sink.push(
            Diagnostic::error(&effect.from.span, message)
                .related(span, "this is the cause")
                .note(note),
        );
    };
    if let Some(span) = inner
        .step_rate_at
        .as_ref()
        .filter(|_| inner.step_rate != outer.step_rate)
    {
        let note = format!(
            "instances step with the scene that has them, {} times a second",
            outer.step_rate
        );
        refuse(span, "it has another `step_rate`", note);
    }
    if let Some(span) = inner.warmup_at.as_ref().filter(|_| inner.warmup > 0.0) {
        refuse(
            span,
            "it has a `warmup`",
            "start the instance earlier instead".into(),
        );
    }
    for emitter in &inner.emitters {
        if let Some(grid) = emitter.grids.first() {
            refuse(
                &emitter.relocation.apply(&grid.name.span),
                "it has a grid",
                "keep a grid in the outermost scene".into(),
            );
        }
    }
    for emitter in &inner.emitters {
        let total = u64::from(emitter.capacity.value) * u64::from(places);
        if total > MAX_PARTICLES {
            let message = format!(
                "{places} instances of `{}` have room for {total} particles, and the limit is {MAX_PARTICLES}",
                emitter.name.value
            );
            sink.push(Diagnostic::error(&effect.capacity.span, message).related(
                &emitter.relocation.apply(&emitter.capacity.span),
                "each has this many",
            ));
        }
    }
    (inner.step_rate, inner.overlay) = (outer.step_rate, None);
    inner.colliders.clear();
}

impl Binder<'_> {
    /// `inner` has the symbols of the scene that the effect plays.
    pub fn effect(
        &mut self,
        written: &scene::Effect,
        inner: &Symbols,
        outer: &Scene,
    ) -> BoundEffect {
        let values = inner.user.attributes.iter();
        let user = InstanceValues::new(values.map(|value| (value.name.clone(), value.ty.clone())));
        if user.words > MAX_USER_WORDS {
            let message = format!(
                "this scene's user values take {} words in each instance, and the limit is {MAX_USER_WORDS}",
                user.words
            );
            self.sink.push(
                Diagnostic::error(&written.from.span, message)
                    .note("a value takes a word for each number, and one more"),
            );
        }
        let unknown = |Spanned { value: name, span }: &Spanned<String>| {
            let message = format!(
                "`{name}` is not in the `[user]` table of `{}`",
                written.from.value
            );
            (!inner.user.broken.contains(name))
                .then(|| Diagnostic::error(span, message).suggest(name, user.names()))
        };

        let mut entries = Vec::new();
        for instance in &written.instances {
            let mut settings = InstanceSettings {
                transform: Transform::from_degrees(
                    instance.position,
                    instance.rotation,
                    instance.scale,
                ),
                seed: instance.seed,
                jumps: true,
                ..InstanceSettings::default()
            };
            for (name, literal) in &instance.user {
                let Some((ty, _)) = user.find(&name.value) else {
                    self.sink.extend(unknown(name));
                    continue;
                };
                let error = |why| {
                    Diagnostic::error(
                        &literal.span,
                        format!("`{}` is `{ty}`, so it {why}", name.value),
                    )
                };
                let words = self
                    .sink
                    .accept(to_words(&literal.value, ty).map_err(error));
                settings
                    .user
                    .extend(words.map(|words| (name.value.clone(), words)));
            }
            if outer
                .looping
                .duration
                .is_some_and(|duration| instance.time >= duration)
            {
                let message = format!(
                    "the instance at {} s never starts, because the system's `duration` is over by then",
                    instance.time
                );
                self.sink
                    .push(Diagnostic::warning(&written.name.span, message));
            }
            // A time within the last step has no step of its own, as for a burst.
            let steps = Loops::new(outer.looping, outer.step_rate).duration;
            let is_in_time = outer
                .looping
                .duration
                .is_some_and(|duration| instance.time < duration);
            let step = first_step_from(instance.time, outer.step_rate).min(if is_in_time {
                steps - 1
            } else {
                u32::MAX
            });
            entries.extend(settings.words(step, &user));
        }

        let mut handlers = Vec::new();
        for (index, handler) in written.handlers.iter().enumerate() {
            let keys = handler.user.iter().map(|(name, _)| name);
            self.sink.extend(
                keys.filter(|name| user.find(&name.value).is_none())
                    .filter_map(unknown),
            );
            let path = format!("{}/{}", written.name.value, handler.name);
            handlers.extend(self.effect_handler(index, handler, &path, &user));
        }
        BoundEffect {
            user,
            entries,
            handlers,
        }
    }

    fn effect_handler(
        &mut self,
        index: usize,
        written: &scene::EffectHandler,
        path: &str,
        values: &InstanceValues,
    ) -> Option<BoundEffectHandler> {
        let symbols = self.scope.symbols;
        let source = self
            .sink
            .accept(symbols.emitter_named(&written.source.value, &written.source.span))?;
        self.sink
            .accept(check_event_name(&symbols.emitters[source], &written.event))?;
        self.scope = Scope {
            events: Events::Of(source),
            ..Scope::system(symbols)
        };

        let span = &written.event.span;
        let at_event = span.holding(Input::Expression(Snippet::implied("Event.position", span)));
        let keys = [
            ("position", Type::VEC3, Some(&at_event)),
            ("orientation", Type::VEC4, None),
            ("scale", Type::F32, None),
        ];
        let transform = keys.into_iter().filter_map(|(name, ty, default)| {
            let given = written.transform.iter().find(|(key, _)| key.value == name);
            self.field(
                path,
                name,
                ty,
                given.map_or(default, |(_, input)| input.as_ref())?,
            )
        });
        let transform = transform.collect();
        let user = written.user.iter().filter_map(|(name, input)| {
            let (ty, offset) = values.find(&name.value)?;
            Some((
                self.field(
                    &format!("{path}/user"),
                    &name.value,
                    ty.clone(),
                    input.as_ref()?,
                )?,
                offset,
            ))
        });
        let handler = BoundEffectHandler {
            index,
            source,
            transform,
            user: user.collect(),
        };
        for call in handler
            .inputs()
            .filter_map(BoundInput::call)
            .filter(|call| !call.writes.is_empty())
        {
            self.sink.error(
                &call.code_at(),
                "an effect's handler cannot change attributes",
            );
        }
        Some(handler)
    }
}

/// A scene whose only part is an effect that plays `scene`, so that a host can spawn it.
pub fn wrapped(scene: Scene, capacity: u32) -> Scene {
    let (file, span) = (&scene.file, scene.file.span(0..0));
    let effect = scene::Effect {
        name: span.holding(file.stem()),
        from: span.holding(format!(
            "./{}",
            file.path.file_name().unwrap_or_default().to_string_lossy()
        )),
        capacity: span.holding(capacity),
        instances: Vec::new(),
        handlers: Vec::new(),
    };
    Scene {
        effects: vec![effect],
        seed: scene.seed,
        step_rate: scene.step_rate,
        camera: scene.camera,
        scenery: scene.scenery,
        ..Scene::empty(file.clone())
    }
}
