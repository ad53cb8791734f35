//! Gives each input of one item its value.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Options;
use super::bind::{BoundInput, Item, Source};
use super::call::Call;
use super::curve::Curve;
use super::literal::to_words;
use super::load::{Context, LinkedModule, move_to_user_code};
use super::scope::{Domain, Scope};
use super::symbols::GridId;
use super::types::{Scalar, Type};
use crate::module::{Form, Handle, Hints, Kind, Reference};
use crate::scene::{self, Input, SaveLocation};
use crate::source::{Diagnostic, Snippet, Span, Spanned, closest};

fn missing_input(item: &str, input: &str) -> String {
    format!("`{item}` needs the input `{input}`")
}

/// Reports the keys that are not inputs of the module, and returns the inputs that they were taken to mean.
fn unknown_inputs(linked: &LinkedModule, written: &scene::Item, context: &mut Context<'_>) -> BTreeSet<String> {
    let names: Vec<&str> = linked.inputs().map(|place| linked.unit.at(place).name.as_str()).collect();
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
    pub fn item(&mut self, item: &mut Item, written: &scene::Item, options: &Options) {
        if !item.call.linked.is_valid {
            return;
        }
        let scope = self.scope;
        let (_, problems) = self.context.capture(|context| Binder { scope, context }.inputs(item, written, options));
        let suggested = unknown_inputs(&item.call.linked, written, self.context);
        // A misspelt input is one mistake, not also a missing input.
        let is_echo =
            |problem: &Diagnostic| suggested.iter().any(|name| problem.message == missing_input(&written.name, name));
        let reported = problems.into_iter().filter(|problem| item.enabled && !is_echo(problem));
        // A standard module in the wrong place is one mistake, however many of its lines object.
        let (standard, own): (Vec<_>, Vec<_>) =
            reported.partition(|problem| problem.span.file.standard && !written.span.file.standard);
        let standard = standard.into_iter().take(1).map(|problem| move_to_user_code(problem, &written.span));
        self.context.sink.extend(own.into_iter().chain(standard));
    }

    fn inputs(&mut self, item: &mut Item, written: &scene::Item, options: &Options) {
        let linked = item.call.linked.clone();
        for place in linked.inputs() {
            let declaration = linked.unit.at(place);
            let name = &declaration.name;
            let path = format!("{}/{name}", item.path);
            if scene::ITEM_KEYS.contains(&name.as_str()) {
                let message =
                    format!("no scene can set an input called `{name}`, because a stack item has that key itself");
                self.context.sink.push(Diagnostic::warning(&linked.unit.name_span(place), message));
            }
            let entry = written.inputs.iter().find(|(key, _)| key.value == *name).map(|(_, value)| value.as_ref());
            if entry.is_some() || options.given.contains(&path) {
                item.call.given.insert(name.clone());
            }
            if entry.is_none() && !self.has_default(declaration.kind) {
                let error = Diagnostic::error(&item.span, missing_input(&item.name, name));
                self.context.sink.push(error.related(&linked.unit.name_span(place), "it has no default"));
            }
            if let Kind::Handle(handle) = declaration.kind {
                let bound = self.handle(item, name, handle, entry.flatten());
                // An emitter's file alone may name what only its scene has.
                self.context.sink.extend(bound.err().filter(|_| !self.scope.symbols.user.is_open));
            } else if let Some((ty, default)) = linked.interface.values.get(&place) {
                let source = entry.flatten().and_then(|input| self.source(name, ty, input));
                let source = source.unwrap_or_else(|| Source::Literal(default.clone()));
                item.inputs.push(BoundInput {
                    name: name.clone(),
                    path,
                    ty: ty.clone(),
                    hints: declaration.hints.clone(),
                    source,
                    save_location: Some(
                        entry.flatten().map_or_else(|| SaveLocation::Beside(written.span.clone()), SaveLocation::of),
                    ),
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
                call.readers.insert(name.into(), self.scope.symbols.emitter_named(wanted, &input.span)?);
            }
            (Handle::Grid, _) => drop(call.grids.insert(name.into(), self.scope.grid_input(input, &item.span)?)),
            (Handle::Data(kind), Some(input)) => {
                let wanted = name_in(
                    input,
                    &format!("`{name}` is a `{}`, so it takes a source's name or a file's path", kind.name()),
                )?;
                let data = self.context.data_input(kind, wanted, &input.span, self.scope.symbols)?;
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
            save_location: Some(SaveLocation::of(input)),
        })
    }

    fn source(&mut self, name: &str, ty: &Type, input: &Spanned<Input>) -> Option<Source> {
        match &input.value {
            Input::Literal(literal) => {
                let error = |why| Diagnostic::error(&input.span, format!("`{name}` is `{ty}`, so it {why}"));
                self.context.sink.accept(to_words(literal, ty).map_err(error)).map(Source::Literal)
            }
            Input::Expression(snippet) => self.expression(name, ty, snippet).map(Source::Expression),
            Input::Curve(literal) => {
                let curve = self.context.sink.accept(Curve::new(literal, ty, name, &input.span));
                let at = match &literal.at {
                    Some(at) => at.clone(),
                    None if matches!(
                        self.scope.domain,
                        Domain::Spawn | Domain::Particle | Domain::Property | Domain::Material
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
                Some(Source::Curve { curve: curve?, at })
            }
        }
    }

    fn expression(&mut self, name: &str, ty: &Type, snippet: &Arc<Snippet>) -> Option<Call> {
        let span = snippet.span(0..snippet.text.len());
        let linked = self.context.load_snippet(snippet, Form::Expression);
        let call = self.scope.probe(Call::new(linked), &span, self.context);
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
            (Some(input), _) => self.symbols.grid_named(
                Some(name_in(input, "this input takes a grid's name")?),
                self.emitter,
                &input.span,
            ),
            (None, Some(own)) => Ok(own),
            (None, None) => self.symbols.grid_named(None, self.emitter, item),
        }
    }
}
