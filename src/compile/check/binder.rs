//! Binds each input of a stack's items to its value, and checks their code.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::call::Call;
use super::data::data_input;
use super::literal::to_words;
use super::scope::{Domain, Scope};
use super::stack::{BoundInput, InputValue, Item, Stack};
use crate::compile::link::{LinkedModule, LinkedStack, Linker, move_to_user_code};
use crate::module::{DataName, Form, Handle, Hints, Kind, Reference, Scalar, Type};
use crate::program::Curve;
use crate::scene::{self, GridId, Input, ItemCode, Literal, RandomLiteral};
use crate::source::{Diagnostic, Diagnostics, Snippet, Span, Spanned, closest};

/// Reports keys that are not inputs of the module, and returns the inputs that they probably mean.
fn unknown_inputs(
    linked: &LinkedModule,
    written: &scene::Item,
    sink: &mut Diagnostics,
) -> BTreeSet<String> {
    let names: Vec<&str> = linked
        .input_declarations()
        .map(|input| input.name.as_str())
        .collect();
    let mut meant = BTreeSet::new();
    for (key, _) in written
        .inputs
        .iter()
        .filter(|(key, _)| !names.contains(&key.value.as_str()))
    {
        let error = Diagnostic::error(
            &key.span,
            format!("`{}` has no input `{}`", written.name, key.value),
        );
        let known = names.iter().copied().chain(
            scene::ITEM_KEYS
                .into_iter()
                .filter(|own| closest(&key.value, [*own]).is_some()),
        );
        sink.push(error.suggest(&key.value, known));
        meant.extend(closest(&key.value, names.iter().copied()).map(String::from));
    }
    meant
}

pub struct Binder<'a> {
    pub scope: Scope<'a>,
    pub linker: &'a Linker<'a>,
    pub sink: &'a mut Diagnostics,
}

impl Binder<'_> {
    /// `given` has the paths of the inputs that were set by hand.
    pub fn stack(
        &mut self,
        linked: &LinkedStack,
        written: &scene::Stack,
        given: &BTreeSet<String>,
    ) -> Stack {
        let items = linked
            .items
            .iter()
            .zip(written)
            .filter_map(|(linked_item, written)| {
                let mut item = Item {
                    name: written.name.clone(),
                    base_name: written.base_name.clone(),
                    path: format!("{}/{}", linked.path, written.name),
                    span: written.span.clone(),
                    enabled: linked_item.enabled,
                    enabled_in_file: written.enabled,
                    engine_module: if let ItemCode::Engine(module) = written.code {
                        Some(module)
                    } else {
                        None
                    },
                    call: Call::new(linked_item.module.clone()?),
                    inputs: Vec::new(),
                };
                self.item(&mut item, written, given);
                Some(item)
            });
        let (
            items,
            Scope {
                domain,
                emitter,
                events,
                ..
            },
        ) = (items.collect(), self.scope);
        Stack {
            id: linked.id,
            name: linked.name.clone(),
            path: linked.path.clone(),
            domain,
            emitter,
            events,
            items,
            count: None,
        }
    }

    /// For an item that is switched off, only misspelt keys are reported.
    fn item(&mut self, item: &mut Item, written: &scene::Item, given: &BTreeSet<String>) {
        if !item.call.linked.is_valid {
            return;
        }
        let misspelt = unknown_inputs(&item.call.linked, written, self.sink);
        let mut problems = Diagnostics::default();
        Binder {
            sink: &mut problems,
            ..*self
        }
        .inputs(item, written, given, &misspelt);
        // Report a standard module in the wrong stack once, however many errors it causes.
        let reported = problems.into_iter().filter(|_| item.enabled);
        let (standard, own): (Vec<_>, Vec<_>) =
            reported.partition(|problem| problem.span.file.standard && !written.span.file.standard);
        let standard = standard
            .into_iter()
            .take(1)
            .map(|problem| move_to_user_code(problem, &written.span));
        self.sink.extend(own.into_iter().chain(standard));
    }

    fn inputs(
        &mut self,
        item: &mut Item,
        written: &scene::Item,
        given: &BTreeSet<String>,
        misspelt: &BTreeSet<String>,
    ) {
        let linked = item.call.linked.clone();
        for &place in &linked.inputs {
            let declaration = linked.unit.at(place);
            let name = &declaration.name;
            let path = format!("{}/{name}", item.path);
            if scene::ITEM_KEYS.contains(&name.as_str()) {
                let message = format!(
                    "no scene can set an input called `{name}`, because a stack item has that key itself"
                );
                self.sink
                    .push(Diagnostic::warning(&linked.unit.name_span(place), message));
            }
            let entry = written.input(name);
            if entry.is_some() || given.contains(&path) {
                item.call.given.insert(name.clone());
            }
            // A misspelt input is not also reported as missing.
            if entry.is_none() && !self.has_default(declaration.kind) && !misspelt.contains(name) {
                let error = Diagnostic::error(
                    &item.span,
                    format!("`{}` needs the input `{name}`", item.name),
                );
                self.sink
                    .push(error.related(&linked.unit.name_span(place), "it has no default"));
            }
            if let Kind::Handle(handle) = declaration.kind {
                let bound = self.handle(item, name, handle, entry.flatten());
                // An emitter file that is checked alone may use names that only its scene defines.
                self.sink
                    .extend(bound.err().filter(|_| !self.scope.symbols.user.is_open));
            } else if let Some((ty, default)) = linked.interface.values.get(&place) {
                let value = entry
                    .flatten()
                    .and_then(|input| self.value(name, ty, input));
                item.inputs.push(BoundInput {
                    name: name.clone(),
                    path,
                    ty: ty.clone(),
                    hints: declaration.hints.clone(),
                    value: value.unwrap_or_else(|| InputValue::Literal(default.clone())),
                    written_at: entry.flatten().map(|input| input.span.clone()),
                });
            }
        }
        item.call = self
            .scope
            .probe(item.call.clone(), &item.span, self.linker, self.sink);
    }

    fn has_default(&self, kind: Kind) -> bool {
        match kind {
            Kind::Handle(Handle::Reader) => self.scope.emitter.is_some(),
            kind => matches!(
                kind,
                Kind::Input { has_default: true } | Kind::Handle(Handle::Grid)
            ),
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
            (Handle::Reader, None) => call
                .readers
                .extend(self.scope.emitter.map(|own| (name.into(), own))),
            (Handle::Reader, Some(input)) => {
                let wanted = name_in(
                    input,
                    &format!("`{name}` is a reader, so it takes an emitter's name"),
                )?;
                call.readers.insert(
                    name.into(),
                    self.scope.symbols.emitter_named(wanted, &input.span)?,
                );
            }
            (Handle::Grid, _) => drop(
                call.grids
                    .insert(name.into(), self.scope.grid_input(input, &item.span)?),
            ),
            (Handle::Data(kind), Some(input)) => {
                let wanted = name_in(
                    input,
                    &format!(
                        "`{name}` is a `{}`, so it takes a source's name or a file's path",
                        kind.name
                    ),
                )?;
                let data = data_input(kind, wanted, &input.span, self.scope.symbols, self.linker)?;
                // A source of `[data]` has been reported there.
                let files = data.iter().filter(|data| data.span == input.span);
                self.sink.extend(files.flat_map(|data| data.warnings()));
                call.data
                    .extend(data.map(|data| (DataName::Input(name.into()), data)));
            }
            (Handle::Data(_), None) => {}
        }
        Ok(())
    }

    /// Binds a scene key that takes the same forms as an input.
    pub fn field(
        &mut self,
        owner: &str,
        name: &str,
        ty: Type,
        input: &Spanned<Input>,
    ) -> Option<BoundInput> {
        let value = self.value(name, &ty, input)?;
        Some(BoundInput {
            name: name.into(),
            path: format!("{owner}/{name}"),
            ty,
            hints: Hints::default(),
            value,
            written_at: Some(input.span.clone()),
        })
    }

    fn value(&mut self, name: &str, ty: &Type, input: &Spanned<Input>) -> Option<InputValue> {
        match &input.value {
            Input::Literal(literal) => self
                .literal(name, ty, literal, &input.span)
                .map(InputValue::Literal),
            Input::Random(random) => self.random(name, ty, random, &input.span),
            Input::Expression(snippet) => self
                .expression(&format!("`{name}`"), ty, snippet)
                .map(InputValue::Expression),
            Input::Curve(literal) => {
                let curve = self.sink.accept(Curve::new(literal, ty, name, &input.span));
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
                        self.sink
                            .push(error.note("for example, `at = \"System.age\"`"));
                        return None;
                    }
                };
                let at = self.expression("`at`", &Type::F32, &at)?;
                Some(InputValue::Curve { curve: curve?, at })
            }
        }
    }

    fn literal(
        &mut self,
        name: &str,
        ty: &Type,
        literal: &Literal,
        span: &Span,
    ) -> Option<Vec<u32>> {
        let error = |why| Diagnostic::error(span, format!("`{name}` is `{ty}`, so it {why}"));
        self.sink.accept(to_words(literal, ty).map_err(error))
    }

    fn random(
        &mut self,
        name: &str,
        ty: &Type,
        random: &RandomLiteral,
        span: &Span,
    ) -> Option<InputValue> {
        if let (Type::Struct(_), Some(literal)) = (ty, &random.as_struct) {
            return self
                .literal(name, ty, literal, span)
                .map(InputValue::Literal);
        }
        self.sink.extend(random.problems.iter().cloned());
        let Some((size, _)) = ty.shape().filter(|(_, scalar)| *scalar != Scalar::Bool) else {
            self.sink.error(
                span,
                format!("`{name}` is `{ty}`, and a random range gives only numbers and vectors"),
            );
            return None;
        };
        let [low, high] = random
            .ends
            .as_ref()?
            .each_ref()
            .map(|end| self.literal(name, ty, &end.value, &end.span));
        let (code, drawn) = match random.independent && size > 1 {
            true => (
                format!("vec{size}f({})", vec!["random()"; size].join(", ")),
                Type::Vector(size, Scalar::F32),
            ),
            false => ("random()".into(), Type::F32),
        };
        let draw = self.expression("`random`", &drawn, &Snippet::implied(&code, span))?;
        Some(InputValue::Random {
            ends: [low?, high?],
            draw,
        })
    }

    /// `subject` names the expression in error messages.
    pub fn expression(&mut self, subject: &str, ty: &Type, snippet: &Arc<Snippet>) -> Option<Call> {
        let span = snippet.span(0..snippet.text.len());
        let linked = self.linker.snippet(snippet, Form::Expression, self.sink);
        let call = self
            .scope
            .probe(Call::new(linked), &span, self.linker, self.sink);
        if !call.mentions.contains_key(&Reference::ExpressionResult) {
            return None;
        }
        let found = call.result.as_ref()?;
        let numbers = |ty: &Type| {
            ty.shape()
                .filter(|(_, scalar)| *scalar != Scalar::Bool)
                .map(|(size, _)| size)
        };
        if found != ty && (numbers(ty).is_none() || numbers(found) != numbers(ty)) {
            self.sink.error(
                &span,
                format!("{subject} is `{ty}`, but this expression is `{found}`"),
            );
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
    /// With no name, uses the grid that the stage runs over, or else the only grid.
    pub fn grid_input(
        &self,
        input: Option<&Spanned<Input>>,
        item: &Span,
    ) -> Result<GridId, Diagnostic> {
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
