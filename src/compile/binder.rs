//! Gives each input of one item its value.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Edits;
use super::bind::{BoundInput, Item, Source};
use super::call::Call;
use super::literal::to_words;
use super::load::{Context, Loaded, blame_user};
use super::scope::{Group, Scope};
use super::track::Track;
use super::types::{Scalar, Type};
use super::world::GridId;
use crate::module::{Form, Handle, Hints, Kind, Reference};
use crate::scene::{self, Home, Input};
use crate::source::{Diagnostic, Snippet, Span, Spanned, closest};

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
    /// Binds and probes an item. Only its misspelt keys are reported if it is switched off.
    pub fn item(&mut self, item: &mut Item, written: &scene::Item, edits: &Edits) {
        if !item.call.loaded.sound {
            return;
        }
        let scope = self.scope;
        let (_, problems) = self.context.apart(|context| Binder { scope, context }.inputs(item, written, edits));
        let suggested = unknown_inputs(&item.call.loaded, written, self.context);
        // A misspelt input is one mistake, not also a missing input.
        let is_echo =
            |problem: &Diagnostic| suggested.iter().any(|name| problem.message == missing_input(&written.name, name));
        let reported = problems.into_iter().filter(|problem| item.enabled && !is_echo(problem));
        // A standard module in the wrong place is one mistake, however many of its lines object.
        let (standard, own): (Vec<_>, Vec<_>) =
            reported.partition(|problem| problem.span.file.standard && !written.span.file.standard);
        let standard = standard.into_iter().take(1).map(|problem| blame_user(problem, &written.span));
        self.context.sink.extend(own.into_iter().chain(standard));
    }

    fn inputs(&mut self, item: &mut Item, written: &scene::Item, edits: &Edits) {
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
            if entry.is_none() && !self.has_default(declaration.kind) {
                let error = Diagnostic::error(&item.span, missing_input(&item.name, name));
                self.context.sink.push(error.related(&loaded.unit.name_span(place), "it has no default"));
            }
            if let Kind::Handle(handle) = declaration.kind {
                let bound = self.handle(item, name, handle, entry.flatten());
                // An emitter's file alone may name what only its scene has.
                self.context.sink.extend(bound.err().filter(|_| !self.scope.world.user.is_open));
            } else if let Some((ty, default)) = loaded.interface.values.get(&place) {
                let source = entry.flatten().and_then(|input| self.source(name, ty, input));
                let source = source.unwrap_or_else(|| Source::Literal(default.clone()));
                item.inputs.push(BoundInput {
                    name: name.clone(),
                    path,
                    ty: ty.clone(),
                    hints: declaration.hints.clone(),
                    source,
                    home: Some(entry.flatten().map_or_else(|| Home::Beside(written.span.clone()), Home::of)),
                });
            }
        }
        item.call = self.scope.probe(item.call.clone(), &item.span, self.context);
    }

    fn has_default(&self, kind: Kind) -> bool {
        match kind {
            Kind::Handle(Handle::Reader) => self.scope.emitter.is_some(),
            kind => matches!(kind, Kind::Input { has_default: true } | Kind::Handle(Handle::Grid)),
        }
    }

    fn handle(
        &mut self,
        item: &mut Item,
        name: &str,
        handle: Handle,
        input: Option<&Spanned<Input>>,
    ) -> Result<(), Diagnostic> {
        let call = &mut item.call;
        match (handle, input) {
            (Handle::Reader, None) => call.readers.extend(self.scope.emitter.map(|own| (name.into(), own))),
            (Handle::Reader, Some(input)) => {
                let wanted = name_in(input, &format!("`{name}` is a reader, so it takes an emitter's name"))?;
                call.readers.insert(name.into(), self.scope.world.emitter_named(wanted, &input.span)?);
            }
            (Handle::Grid, _) => drop(call.grids.insert(name.into(), self.scope.grid_input(input, &item.span)?)),
            (Handle::Data(kind), Some(input)) => {
                let wanted = name_in(
                    input,
                    &format!("`{name}` is a `{}`, so it takes a source's name or a file's path", kind.name()),
                )?;
                let data = self.context.data_input(kind, wanted, &input.span, self.scope.world)?;
                call.data.extend(data.map(|data| (name.into(), data)));
            }
            (Handle::Data(_), None) => {}
        }
        Ok(())
    }

    /// A key of the scene that takes the same forms as an input.
    pub fn field(&mut self, owner: &str, name: &str, ty: Type, input: &Spanned<Input>) -> Option<BoundInput> {
        let source = self.source(name, &ty, input)?;
        Some(BoundInput {
            name: name.into(),
            path: format!("{owner}/{name}"),
            ty,
            hints: Hints::default(),
            source,
            home: Some(Home::of(input)),
        })
    }

    fn source(&mut self, name: &str, ty: &Type, input: &Spanned<Input>) -> Option<Source> {
        match &input.value {
            Input::Literal(literal) => {
                let error = |why| Diagnostic::error(&input.span, format!("`{name}` is `{ty}`, so it {why}"));
                self.context.sink.accept(to_words(literal, ty).map_err(error)).map(Source::Literal)
            }
            Input::Expression(snippet) => self.expression(name, ty, snippet).map(Source::Expression),
            Input::Curve(curve) => {
                let track = self.context.sink.accept(Track::new(curve, ty, name, &input.span));
                let at = match &curve.at {
                    Some(at) => at.clone(),
                    None if matches!(
                        self.scope.group,
                        Group::Newborn | Group::Particle | Group::Property | Group::Material
                    ) =>
                    {
                        Snippet::implied("Particle.normalized_age", &input.span)
                    }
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

/// The text of an input that names something.
fn name_in<'a>(input: &'a Spanned<Input>, what: &str) -> Result<&'a str, Diagnostic> {
    match &input.value {
        Input::Expression(snippet) => Ok(&snippet.text),
        _ => Err(Diagnostic::error(&input.span, what)),
    }
}

impl Scope<'_> {
    /// Without a name: the grid that the stage is over, or else the only one.
    pub fn grid_input(&self, input: Option<&Spanned<Input>>, item: &Span) -> Result<GridId, Diagnostic> {
        match (input, self.grid()) {
            (Some(input), _) => self.world.grid_named(
                Some(name_in(input, "this input takes a grid's name")?),
                self.emitter,
                &input.span,
            ),
            (None, Some(own)) => Ok(own),
            (None, None) => self.world.grid_named(None, self.emitter, item),
        }
    }
}
