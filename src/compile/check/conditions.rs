//! The conditions of `--expect` and of the overlay's filter. Each becomes a probe: a hidden
//! attribute, set after every step.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::binder::Binder;
use super::call::Call;
use super::emitter::CheckedEmitter;
use super::scope::Scope;
use super::stack::{BoundInput, InputValue};
use crate::compile::link::Linker;
use crate::compile::options::{Options, path_within};
use crate::module::{Feature, Namespace, Reference, Type};
use crate::program::FILTER;
use crate::scene::{LINK_STRETCH, Overlay, Scene};
use crate::source::{
    Cause, Diagnostic, Diagnostics, Snippet, SourceFile, Span, Spanned, Suggestion, did_you_mean,
};

#[derive(Clone)]
pub struct Condition {
    /// The hidden attribute.
    pub name: String,
    /// Set by a prefix such as `sparks: …`, which limits the condition to that emitter.
    pub emitter: Option<String>,
    pub code: Arc<SourceFile>,
    /// Set for the filter that is written in the scene file.
    written_at: Option<Span>,
}

/// Splits `sparks: condition`. A name may have colons itself, so the longest that fits is taken.
fn split_emitter<'a>(text: &'a str, scene: &Scene) -> Option<(&'a str, &'a str)> {
    let splits = || {
        text.match_indices(':')
            .map(|(at, _)| (&text[..at], &text[at + 1..]))
    };
    let is_known = |name: &str| {
        scene
            .emitters
            .iter()
            .any(|emitter| emitter.name.value == name)
    };
    let is_import = |(name, rest): &(&str, &str)| {
        rest.starts_with(':') && !rest.starts_with(": ")
            || name.ends_with(':') && !is_known(name.trim())
    };
    let candidates = || splits().filter(|split| !is_import(split));
    let mut known = candidates()
        .flat_map(|(name, rest)| [(name.trim(), rest), (name, rest)])
        .filter(|(name, _)| is_known(name));
    known
        .next_back()
        .or_else(|| candidates().next().map(|(name, rest)| (name.trim(), rest)))
}

pub fn wanted(scene: &Scene, options: &Options) -> Vec<Condition> {
    let in_file = scene
        .overlay
        .as_ref()
        .filter(|_| !options.probes.contains_key(FILTER));
    let all = options
        .probes
        .iter()
        .map(|(name, text)| (name.as_str(), text, None));
    let all = all
        .chain(in_file.map(|overlay| (FILTER, &overlay.value.filter, Some(overlay.span.clone()))));
    let conditions =
        all.filter(|(_, text, _)| !text.trim().is_empty())
            .map(|(name, text, written_at)| {
                let only = split_emitter(text, scene);
                let code = SourceFile::new(
                    scene.file.path.with_file_name("filter"),
                    only.map_or(text, |(_, rest)| rest),
                    false,
                );
                Condition {
                    name: name.into(),
                    emitter: only.map(|(emitter, _)| emitter.into()),
                    code,
                    written_at,
                }
            });
    conditions.collect()
}

impl Condition {
    /// The condition as the scene of an effect sees it, unless it is for an emitter elsewhere.
    pub fn within(&self, effect: &str) -> Option<Self> {
        let emitter = match &self.emitter {
            Some(emitter) => Some(path_within(emitter, effect)?.into()),
            None => None,
        };
        Some(Self {
            emitter,
            ..self.clone()
        })
    }

    pub fn bind(&self, scope: Scope<'_>, linker: &Linker<'_>) -> Result<BoundInput, Diagnostic> {
        let mut problems = Diagnostics::default();
        let call = Binder {
            scope,
            linker,
            sink: &mut problems,
        }
        .expression("a condition", &Type::BOOL, &Snippet::whole(&self.code));
        problems.into_iter().next().map_or(Ok(()), Err)?;
        let call = call.filter(is_read_only).ok_or_else(|| {
            Diagnostic::error(&self.code.span(0..0), "a condition can read `Particle`, but not its neighbours, and cannot change anything")
        })?;
        Ok(BoundInput {
            value: InputValue::Expression(call),
            ..BoundInput::literal("probe", &self.name, Type::BOOL, Vec::new())
        })
    }
}

fn is_read_only(call: &Call) -> bool {
    let reaches_out = |reference: &Reference| {
        matches!(
            reference,
            Reference::Attribute(Namespace::Parent | Namespace::Child, _)
                | Reference::Emit(_)
                | Reference::Assert(_)
        )
    };
    call.writes.is_empty()
        && !call.needs(Feature::DebugLines)
        && !call.mentions.keys().any(reaches_out)
}

/// Reports the mistakes in the scene's `[overlay]`, and returns the error of each condition that
/// cannot be used. `emitters` has those of effects too, each with its full name.
pub fn report(
    scene: &Scene,
    conditions: &[Condition],
    emitters: &[(String, &CheckedEmitter)],
    sink: &mut Diagnostics,
) -> BTreeMap<String, String> {
    scene
        .overlay
        .iter()
        .for_each(|overlay| check_attributes(overlay, emitters, sink));
    let errors = conditions.iter().filter_map(|condition| {
        let (message, suggestion) = error_of(condition, emitters)?;
        sink.extend(condition.written_at.iter().map(|span| Diagnostic {
            suggestion: suggestion.clone(),
            ..Diagnostic::error(span, &message)
        }));
        Some((condition.name.clone(), message))
    });
    errors.collect()
}

fn error_of(
    condition: &Condition,
    emitters: &[(String, &CheckedEmitter)],
) -> Option<(String, Option<Box<Suggestion>>)> {
    let names = || emitters.iter().map(|(name, _)| name.as_str());
    if let Some(name) = condition
        .emitter
        .as_ref()
        .filter(|name| names().all(|known| known != *name))
    {
        let hint = did_you_mean(name, names());
        return Some((format!("there is no emitter `{name}`{hint}"), None));
    }
    let failures = emitters
        .iter()
        .flat_map(|(_, emitter)| &emitter.failed_probes)
        .filter(|(name, _)| *name == condition.name);
    let mut errors = failures.map(|(_, error)| error);
    // A filter skips any emitter where it has an error. An expectation skips only emitters that
    // lack a name that it uses.
    let is_mistake = |error: &&Diagnostic| {
        condition.name != FILTER
            && !matches!(error.cause, Some(Cause::UnknownAttribute | Cause::NoChains))
    };
    let suits_none = emitters
        .iter()
        .flat_map(|(_, emitter)| &emitter.probes)
        .all(|probe| probe.name != condition.name);
    errors
        .clone()
        .find(is_mistake)
        .or(errors.next().filter(|_| suits_none))
        .map(|error| (error.message.clone(), error.suggestion.clone()))
}

fn check_attributes(
    Spanned {
        value: overlay,
        span,
    }: &Spanned<Overlay>,
    emitters: &[(String, &CheckedEmitter)],
    sink: &mut Diagnostics,
) {
    let known = || {
        emitters
            .iter()
            .flat_map(|(_, emitter)| emitter.symbols.particle.names())
            .chain([LINK_STRETCH])
    };
    let named = [&overlay.color, &overlay.arrows, &overlay.labels]
        .into_iter()
        .flatten()
        .map(|path| Overlay::attribute_of(path));
    for name in named.filter(|name| known().all(|other| other != *name)) {
        sink.push(
            Diagnostic::warning(span, format!("no emitter has the attribute `{name}`"))
                .suggest(name, known()),
        );
    }
}
