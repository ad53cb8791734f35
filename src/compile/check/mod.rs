//! Checks a scene against its modules. It continues after errors, so the result covers every valid
//! part.

mod attributes;
mod binder;
mod call;
mod colliders;
mod conditions;
mod curve;
mod data;
mod declare;
mod effects;
mod emitter;
mod lint;
mod literal;
mod maps;
mod meshes;
mod mistakes;
mod probe;
mod renderers;
mod scope;
mod stack;
mod standalone;
mod stubs;
mod symbols;
mod timeline;

use std::cell::{Cell, LazyCell};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use index_vec::IndexVec;

pub use self::attributes::{Attribute, AttributeTable, Role, indices};
use self::binder::Binder;
pub use self::call::{Call, Name};
pub use self::colliders::BoundCollider;
use self::conditions::Condition;
use self::effects::Nesting;
pub use self::effects::{BoundEffect, BoundEffectHandler};
use self::emitter::EmitterChecker;
pub use self::emitter::{BIRTH, CheckedEmitter, DEATH};
pub use self::literal::to_words;
pub use self::renderers::BoundRenderer;
pub use self::scope::{Domain, Events, Scope};
pub use self::stack::{BoundInput, InputValue, Item, Stack};
pub use self::standalone::check_module;
pub use self::stubs::grid_signature;
pub use self::symbols::{EmitterSymbols, Symbols};
use crate::compile::link::{LinkedEmitter, LinkedModule, Linker};
use crate::compile::options::Options;
use crate::module::{Handle, Kind, ModuleFinder, ShaderLibrary};
use crate::scene::{self, EmitterId, Scene};
use crate::source::{Diagnostic, Diagnostics, Memo, Span, Vfs};

pub struct Checked {
    pub scene: Scene,
    pub options: Options,
    pub shaders: Arc<ShaderLibrary>,
    pub symbols: Symbols,
    /// `spawn` and `update`.
    pub system: [Stack; 2],
    pub colliders: Vec<BoundCollider>,
    pub emitters: IndexVec<EmitterId, Arc<CheckedEmitter>>,
    /// In the order of the scene's. After an error some may be missing.
    pub effects: Vec<CheckedEffect>,
    /// Each emitter's timeline, with the user values as the file has them.
    pub timelines: IndexVec<EmitterId, scene::Timeline>,
    /// The error of each probe in the options that cannot be used.
    pub probe_errors: BTreeMap<String, String>,
    pub diagnostics: Diagnostics,
}

pub struct CheckedEffect {
    pub bound: BoundEffect,
    /// The scene that it plays.
    pub inner: Checked,
}

impl Checked {
    /// The inputs of all its effects' handlers.
    pub fn effect_inputs(&self) -> impl Iterator<Item = &BoundInput> {
        let handlers = self
            .effects
            .iter()
            .flat_map(|effect| &effect.bound.handlers);
        handlers.flat_map(BoundEffectHandler::inputs)
    }

    /// This scene and those of its effects, outermost first, each with what its names start with.
    pub fn scenes(&self) -> Vec<(String, &Self)> {
        let inner = self
            .effects
            .iter()
            .zip(&self.scene.effects)
            .flat_map(|(effect, written)| {
                let scenes = effect.inner.scenes().into_iter();
                scenes.map(|(prefix, scene)| (format!("{}/{prefix}", written.name.value), scene))
            });
        [(String::new(), self)].into_iter().chain(inner).collect()
    }

    /// The stacks that simulate, in running order. Materials are not among them.
    pub fn stacks(&self) -> impl Iterator<Item = &Stack> {
        self.system
            .iter()
            .chain(self.emitters.iter().flat_map(|emitter| &emitter.stacks))
    }

    /// Relocates a span from an emitter's cached results to the current file.
    pub fn locate(&self, owner: Option<EmitterId>, span: &Span) -> Span {
        owner.map_or_else(
            || span.clone(),
            |emitter| self.scene.emitters[emitter].relocation.apply(span),
        )
    }
}

pub fn check(path: &Path, options: &Options, vfs: &Vfs, memo: &Memo) -> Checked {
    let mut diagnostics = Diagnostics::default();
    let sink = &mut diagnostics;
    let mut scene = match &options.text {
        Some(text) => scene::read_text(text.clone(), vfs, memo, sink),
        None => scene::read(path, vfs, memo, sink),
    };
    let mut files = vec![vfs.real_path(path)];
    if let Some(capacity) = options.instances.filter(|_| !sink.has_errors()) {
        (scene, files) = (effects::wrapped(scene, capacity), vec![PathBuf::new()]);
    }
    let conditions = conditions::wanted(&scene, options);
    let nesting = Nesting {
        files,
        places: 1,
        effects_so_far: &Cell::new(0),
    };
    let linker = Linker::new(ModuleFinder::for_scene(vfs, memo, path), sink);
    let mut checked = check_scene(scene, options, &conditions, &nesting, &linker, diagnostics);

    let scenes = checked.scenes();
    let emitters = scenes.iter().flat_map(|(prefix, scene)| {
        scene
            .emitters
            .iter()
            .map(move |emitter| (format!("{prefix}{}", emitter.symbols.name), &**emitter))
    });
    let mut problems = Diagnostics::default();
    checked.probe_errors = conditions::report(
        &checked.scene,
        &conditions,
        &Vec::from_iter(emitters),
        &mut problems,
    );
    if !checked.scene.has_syntax_error {
        checked.diagnostics.extend(problems);
    }
    checked.diagnostics.sort();
    checked
}

/// Reads and checks the scene that an effect plays.
fn check_inner(
    effect: &scene::Effect,
    (outer, options): (&Scene, &Options),
    conditions: &[Condition],
    nesting: &Nesting<'_>,
    Linker { vfs, memo, .. }: &Linker<'_>,
) -> Result<Checked, Diagnostic> {
    let (path, nesting) = nesting.enter(effect, vfs)?;
    let mut diagnostics = Diagnostics::default();
    let mut scene = scene::read(&path, vfs, memo, &mut diagnostics);
    effects::prepare(&mut scene, outer, effect, nesting.places, &mut diagnostics);
    let mut options = options.within(&effect.name.value);
    options.watched.extend(
        outer
            .overlay
            .iter()
            .flat_map(|overlay| overlay.value.attributes()),
    );
    let conditions: Vec<_> = conditions
        .iter()
        .filter_map(|condition| condition.within(&effect.name.value))
        .collect();
    let linker = Linker::new(ModuleFinder::for_scene(vfs, memo, &path), &mut diagnostics);
    Ok(check_scene(
        scene,
        &options,
        &conditions,
        &nesting,
        &linker,
        diagnostics,
    ))
}

/// `diagnostics` are those of reading the scene.
fn check_scene(
    scene: Scene,
    options: &Options,
    conditions: &[Condition],
    nesting: &Nesting<'_>,
    linker: &Linker<'_>,
    mut diagnostics: Diagnostics,
) -> Checked {
    let sink = &mut diagnostics;
    let syntax_errors = scene.has_syntax_error.then(|| sink.clone());
    note_unread_files(&scene, linker.vfs);
    let system = linker.system(&scene, options, sink);
    let linked: IndexVec<EmitterId, _> = scene
        .emitters
        .iter()
        .map(|placed| linker.emitter(&placed.emitter, options))
        .collect();

    // Any module may use any declaration, so all are gathered before any code is checked.
    let is_open = options.allows_missing_scene && scene.is_lone_emitter;
    let (mut symbols, versions) = declare::scene(&scene, &system, &linked, is_open, linker, sink);

    let mut binder = Binder {
        scope: Scope::system(&symbols),
        linker,
        sink,
    };
    let colliders = scene
        .colliders
        .iter()
        .map(|collider| binder.collider(collider))
        .collect();
    let system = system
        .each_ref()
        .map(|(linked, written)| binder.stack(linked, written, &options.given));
    lint::stacks(&symbols, &system, sink);

    let (scene_hash, emitters_hash) = (
        symbols.scene_hash(),
        LazyCell::new(|| symbols.emitters_hash()),
    );
    let emitters = linked.iter_enumerated().map(|(id, linked)| {
        let symbols_key = (
            versions[id],
            scene_hash,
            can_reach_others(linked).then(|| *emitters_hash),
        );
        let checker = EmitterChecker::new(id, linked, &scene, options, conditions);
        let checked = checker.check(&symbols, symbols_key, linker);
        sink.extend_relocated(&checked.problems, &scene.emitters[id].relocation);
        checked
    });
    let emitters: IndexVec<EmitterId, _> = emitters.collect();
    let timelines = emitters
        .iter()
        .map(|emitter| timeline::check(&scene, emitter, &symbols, sink))
        .collect();
    let effects = scene.effects.iter().filter_map(|effect| {
        let inner = sink.accept(check_inner(
            effect,
            (&scene, options),
            conditions,
            nesting,
            linker,
        ))?;
        sink.extend(inner.diagnostics.iter().cloned());
        // A scene that could not be read has no user values, and each use of one would be a second error.
        let problems = if inner.scene.has_syntax_error {
            &mut Diagnostics::default()
        } else {
            &mut *sink
        };
        let mut binder = Binder {
            scope: Scope::system(&symbols),
            linker,
            sink: problems,
        };
        Some(CheckedEffect {
            bound: binder.effect(effect, &inner.symbols, &scene),
            inner,
        })
    });
    let effects = effects.collect();
    symbols.emitters = emitters
        .iter()
        .map(|emitter| emitter.symbols.clone())
        .collect();

    let (options, shaders) = (options.clone(), linker.shaders.clone());
    let mut checked = Checked {
        scene,
        options,
        shaders,
        symbols,
        system,
        colliders,
        emitters,
        effects,
        timelines,
        probe_errors: BTreeMap::new(),
        diagnostics: syntax_errors.unwrap_or(diagnostics),
    };
    // After an error some items are missing, and the others would seem to lack them.
    if !checked.diagnostics.has_errors() {
        let warnings = mistakes::find(&checked);
        checked.diagnostics.extend(warnings);
    }
    checked
}

/// The files of disabled renderers and colliders are not read, but no output may replace them either.
fn note_unread_files(scene: &Scene, vfs: &Vfs) {
    let renderers = scene
        .emitters
        .iter()
        .flat_map(|emitter| &emitter.renderers)
        .filter(|renderer| !renderer.enabled);
    let drawn = renderers.flat_map(crate::scene::Renderer::files);
    for file in drawn.chain(scene.colliders.iter().flat_map(|collider| &collider.file)) {
        vfs.metadata(&vfs.beside(&file.span, &file.value));
    }
}

/// Whether an emitter has handlers, grids or readers. Only then does it depend on what other
/// emitters declare.
fn can_reach_others(linked: &LinkedEmitter) -> bool {
    let modules = linked
        .stacks()
        .flat_map(|(stack, _)| &stack.items)
        .filter_map(|item| item.module.as_deref());
    let mut inputs = modules.flat_map(LinkedModule::input_declarations);
    !linked.written.handlers.is_empty()
        || !linked.written.grids.is_empty()
        || inputs.any(|input| matches!(input.kind, Kind::Handle(Handle::Reader | Handle::Grid)))
}
