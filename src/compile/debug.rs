//! What a program has so that it can be looked into: probes, and room for traces, debug lines and the inspector.

use std::collections::BTreeMap;

use super::Options;
use super::attributes::Role;
use super::bind::{Bound, BoundInput, Stack};
use super::binder::Binder;
use super::call::Call;
use super::layout::allocate;
use super::load::Context;
use super::program::BufferWords;
use super::scope::{Domain, Events, Scope};
use super::symbols::Symbols;
use super::types::Type;
use crate::module::{Namespace, PREFIX, Reference};
use crate::scene::{Input, LINK_STRETCH, Overlay, Scene};
use crate::source::{Diagnostic, Snippet, SourceFile, Span, Spanned, did_you_mean};

/// The probe that hides particles.
pub const FILTER: &str = "pl_filter";
pub const TRACE_WORDS: u32 = 1 << 18;
/// These are repeated in the shaders that use them.
pub const MAX_LINES: u32 = 65536;
pub const LINE_WORDS: u32 = 8;
pub const SDF_SLICE_SIDE: u32 = 192;
pub const INSPECTED_STEPS: u32 = 128;
pub const INSPECTED_WORDS: u32 = 256;

pub fn is_hidden(attribute: &str) -> bool {
    attribute.starts_with(PREFIX)
}

/// Offsets are in the seen buffer unless they say otherwise.
#[derive(Default)]
pub struct Debugging {
    /// The selected particle in the last steps.
    pub inspected: u32,
    pub trace: Option<u32>,
    pub trace_sites: Vec<TraceSite>,
    /// Their count in the marks buffer, and the lines.
    pub lines: Option<[u32; 2]>,
    pub distances: Option<u32>,
    pub sdf_slice_kernel: Option<usize>,
    /// For each probe that cannot be used, why.
    pub probe_errors: BTreeMap<String, String>,
}

/// A module in a kernel. Its record holds these attributes before it, and then after it.
pub struct TraceSite {
    pub stage: String,
    pub module: String,
    pub code_at: Span,
    pub attributes: Vec<(String, Type)>,
}

pub fn draws(call: &Call) -> bool {
    call.mentions.keys().any(|reference| matches!(reference, Reference::Builtin("debug_line" | "debug_point")))
}

impl Debugging {
    pub fn new(bound: &Bound, options: &Options, buffers: &mut BufferWords) -> Self {
        let has_lines = bound.stacks().flat_map(Stack::calls).any(draws);
        Self {
            inspected: allocate(&mut buffers.shared, INSPECTED_STEPS * INSPECTED_WORDS),
            trace: options.traced.as_ref().map(|_| allocate(&mut buffers.shared, TRACE_WORDS)),
            lines: has_lines
                .then(|| [allocate(&mut buffers.atomics, 1), allocate(&mut buffers.shared, MAX_LINES * LINE_WORDS)]),
            distances: (options.has_sdf_slice || bound.probes.scene_has_sdf_slice)
                .then(|| allocate(&mut buffers.shared, SDF_SLICE_SIDE * SDF_SLICE_SIDE)),
            ..Self::default()
        }
    }
}

/// Conditions that are worked out for each particle after a step. An emitter has those that make sense for it.
pub struct Probes {
    pub of_emitters: Vec<Vec<BoundInput>>,
    pub errors: BTreeMap<String, String>,
    scene_has_sdf_slice: bool,
}

impl Probes {
    pub fn bind(scene: &Scene, options: &Options, symbols: &mut Symbols, context: &mut Context<'_>) -> Self {
        let in_file = scene.overlay.as_ref().filter(|_| !options.probes.contains_key(FILTER));
        let wanted = options.probes.iter().map(|(name, text)| (name.as_str(), text, None));
        let wanted = wanted.chain(in_file.map(|overlay| (FILTER, &overlay.value.filter, Some(&overlay.span))));
        scene.overlay.iter().for_each(|overlay| check_attributes(overlay, symbols, context));
        let scene_has_sdf_slice = scene.overlay.as_ref().is_some_and(|overlay| overlay.value.distance.is_some());
        let mut probes = Self {
            of_emitters: vec![Vec::new(); symbols.emitters.len()],
            errors: BTreeMap::new(),
            scene_has_sdf_slice,
        };
        for (name, text, written_at) in wanted.filter(|(_, text, _)| !text.trim().is_empty()) {
            // `sparks: …` is for that emitter alone.
            let only = text.split_once(':').filter(|(name, rest)| !rest.starts_with(':') && !name.ends_with(':'));
            let text = only.map_or(text.as_str(), |(_, rest)| rest);
            let file = SourceFile::new(scene.file.path.with_file_name("filter"), text, false);
            let input = file.span(0..text.len()).holding(Input::Expression(Snippet::whole(&file)));
            let names = || symbols.emitters.iter().map(|emitter| emitter.name.as_str());
            let unknown = only.map(|(name, _)| name.trim()).filter(|name| names().all(|known| known != *name));
            let mut errors = Vec::from_iter(
                unknown.map(|name| format!("there is no emitter `{name}`{}", did_you_mean(name, names()))),
            );
            for (emitter, bound) in probes.of_emitters.iter_mut().enumerate() {
                if only.is_some_and(|(name, _)| name.trim() != symbols.emitters[emitter].name) {
                    continue;
                }
                let scope = Scope { symbols, domain: Domain::Particle, emitter: Some(emitter), events: Events::None };
                let (probe, problems) =
                    context.capture(|context| Binder { scope, context }.field("probe", name, Type::BOOL, &input));
                match (probe, problems.into_iter().next()) {
                    (Some(probe), None) if probe.call().is_some_and(is_read_only_condition) => {
                        symbols.emitters[emitter].particle.add_hidden(name, Type::BOOL, Role::Probe);
                        bound.push(probe);
                    }
                    (_, Some(problem)) => errors.push(problem.message.replace(&format!("`{name}`"), "a condition")),
                    _ => errors.push(
                        "a condition can read `Particle`, but not its neighbours, and cannot change anything".into(),
                    ),
                }
            }
            let suits_none = probes.of_emitters.iter().flatten().all(|probe| probe.name != name);
            // An expectation skips an emitter only for lacking what it names.
            let is_mistake = |error: &&String| {
                name != FILTER && !error.starts_with("unknown attribute") && !error.ends_with("has no chains")
            };
            if let Some(error) = errors.iter().find(is_mistake).or(errors.first().filter(|_| suits_none)) {
                context.sink.extend(written_at.map(|span| Diagnostic::error(span, error)));
                probes.errors.insert(name.into(), error.clone());
            }
        }
        probes
    }
}

fn is_read_only_condition(call: &Call) -> bool {
    let reaches_out = |reference: &Reference| {
        matches!(
            reference,
            Reference::Attribute(Namespace::Parent | Namespace::Child, _) | Reference::Emit(_) | Reference::Assert(_)
        )
    };
    call.writes.is_empty() && !draws(call) && !call.mentions.keys().any(reaches_out)
}

fn check_attributes(Spanned { value: overlay, span }: &Spanned<Overlay>, symbols: &Symbols, context: &mut Context<'_>) {
    let known = || symbols.emitters.iter().flat_map(|emitter| emitter.particle.names()).chain([LINK_STRETCH]);
    let named = [&overlay.color, &overlay.arrows, &overlay.labels]
        .into_iter()
        .flatten()
        .map(|path| Overlay::attribute_of(path));
    for name in named.filter(|name| known().all(|other| other != *name)) {
        context
            .sink
            .push(Diagnostic::warning(span, format!("no emitter has the attribute `{name}`")).suggest(name, known()));
    }
}
