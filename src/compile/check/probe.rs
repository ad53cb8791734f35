//! Checks one use of a module in isolation, against the rules of its domain, and finds what it
//! reads and writes.

use std::collections::BTreeSet;

use super::attributes::{Attribute, AttributeTable, CHAIN_ATTRIBUTES, Role};
use super::call::Call;
use super::scope::{Domain, Refusal, Scope};
use super::stubs::declare_builtins;
use crate::compile::link::{DeclarationId, Linker};
use crate::compile::wgsl::{Code, Effects, Problem, analyse, effects_of, names};
use crate::module::{
    DataName, Feature, GridQuery, Kind, Namespace, PREFIX, Query, Reference, Scalar, Type,
};
use crate::source::{Cause, Diagnostic, Diagnostics, Span};

impl Scope<'_> {
    fn check(
        &self,
        reference: &Reference,
        span: &Span,
        is_live: bool,
        call: &Call,
    ) -> Result<(), Diagnostic> {
        let refuse_with = |what: &str, Refusal { why, cause }: Refusal| {
            Err(Diagnostic {
                cause,
                ..Diagnostic::error(
                    span,
                    format!(
                        "{} cannot use `{what}` here: {why}",
                        self.domain.description()
                    ),
                )
            })
        };
        let refuse =
            |what: &str, why: &'static str| refuse_with(what, Refusal { why, cause: None });
        let unknown = |table: &AttributeTable, name: &str, message: String| match table.find(name) {
            None if !table.is_open && !table.broken.contains(name) => {
                Err(Diagnostic::error(span, message).suggest(name, table.names()))
            }
            _ => Ok(()),
        };
        let only_simulated = match reference {
            Reference::Reader { input, .. } | Reference::Grid { input, .. } => input,
            Reference::Assert(_) => "assert",
            Reference::Builtin(function)
                if matches!(function.needs, Feature::Colliders | Feature::DebugLines) =>
            {
                function.name
            }
            _ => "",
        };
        if is_live && self.domain.is_drawn() && !only_simulated.is_empty() {
            return refuse(
                only_simulated,
                "that is for modules, which can leave what they find in an attribute",
            );
        }
        match reference {
            Reference::Attribute(namespace, name) => {
                match (self.refusal(*namespace), self.table(*namespace)) {
                    (Some(refusal), _) if is_live => {
                        refuse_with(&format!("{namespace}.{name}"), refusal)
                    }
                    (None, Some(table)) if self.type_of(*namespace, name).is_none() => {
                        match (namespace, name.as_str()) {
                            (Namespace::User, _) => unknown(
                                table,
                                name,
                                format!("`User.{name}` is not in the scene's `[user]` table"),
                            ),
                            (Namespace::Particle, _)
                                if CHAIN_ATTRIBUTES.contains(&name.as_str()) =>
                            {
                                refuse_with(name, Refusal::NO_CHAINS)
                            }
                            _ => unknown(
                                table,
                                name,
                                format!("unknown attribute `{namespace}.{name}`"),
                            )
                            .map_err(|error| error.because(Cause::UnknownAttribute)),
                        }
                    }
                    _ => Ok(()),
                }
            }
            Reference::Reader {
                input,
                query: Query::Attribute(name) | Query::AttributeAt(name) | Query::Found(name),
            } => call.readers.get(input).map_or(Ok(()), |emitter| {
                let source = &self.symbols.emitters[*emitter];
                unknown(
                    &source.particle,
                    name,
                    format!(
                        "the particles of `{}` have no attribute `{name}`",
                        source.name
                    ),
                )
                .map_err(|error| match name.as_str() {
                    "tie_pull" => error.note(
                        "a tie needs the module `tie_pull` in that emitter, as its last force",
                    ),
                    "tie_address" | "tie_spring" => {
                        error.note("`tie_pull` names the emitter that has `tie` or `tie_nearby`")
                    }
                    _ => error,
                })
            }),
            Reference::Grid { input, query } => {
                let Some((name, grid)) = query.attribute().zip(call.grids.get(input)) else {
                    return Ok(());
                };
                let table = self.symbols.cells(*grid);
                unknown(
                    table,
                    name,
                    format!("the cells of this grid have no attribute `{name}`"),
                )?;
                table
                    .get(name)
                    .and_then(|attribute| grid_refusal(attribute, query))
                    .map_or(Ok(()), |why| Err(Diagnostic::error(span, why)))
            }
            Reference::Emit(event) => {
                match self
                    .emitter
                    .map(|index| &self.symbols.emitters[index].events)
                {
                    _ if !is_live => Ok(()),
                    Some(events) if self.domain.has_particles() && events.contains(event) => Ok(()),
                    Some(events) if self.domain.has_particles() => {
                        let error = Diagnostic::error(span, format!("unknown event `{event}`"));
                        Err(error.suggest(event, events.iter().map(String::as_str)).note(match event.as_str() {
                        "birth" | "death" => {
                            "the engine raises this one; to kill a particle, clear `Particle.alive`".into()
                        }
                        _ => format!("declare it with `var<event> {event};`"),
                    }))
                    }
                    _ => refuse("emit", "only particles raise events"),
                }
            }
            Reference::Data { source, query } => match source {
                DataName::Scene(name)
                    if !self.symbols.user.is_open && !self.symbols.data.contains_key(name) =>
                {
                    Err(self.symbols.unknown_source(name, span))
                }
                _ => call.data_accessor(source, query, span).map(drop),
            },
            Reference::ChainCount | Reference::ChainColumns | Reference::ChainIsTree
                if is_live && self.links().is_none() =>
            {
                refuse(span.text(), "only an emitter with `links` has chains")
            }
            Reference::EmitAt if is_live && self.domain != Domain::Chain => refuse(
                "emit(event, i)",
                "only a stage over chains can say which particle raises an event",
            ),
            Reference::Builtin(function)
                if is_live
                    && function.needs == Feature::ParticleId
                    && matches!(self.domain, Domain::System | Domain::Emitter) =>
            {
                refuse(function.name, "there is no particle; use `random()`")
            }
            _ => Ok(()),
        }
    }

    /// Checks a call and records what it reads and writes. Errors without a better span are
    /// reported at `site`.
    pub fn probe(
        &self,
        mut call: Call,
        site: &Span,
        linker: &Linker<'_>,
        sink: &mut Diagnostics,
    ) -> Call {
        let linked = call.linked.clone();
        if !linked.is_valid {
            return call;
        }
        let unit = &linked.unit;
        let live = unit.live();
        // Unused code is checked too, except in the standard libraries.
        let checked = unit.reachable(
            unit.places()
                .filter(|(file, _)| *file == 0 || !unit.files[*file].snippet.file.standard),
        );
        let checked: BTreeSet<DeclarationId> = checked
            .into_iter()
            .filter(|place| {
                unit.at(*place).kind.is_plain() || unit.at(*place).kind == Kind::Assertion
            })
            .collect();
        let readers = call
            .readers
            .iter()
            .map(|(input, emitter)| (Some(input.clone()), *emitter));
        for (reader, emitter) in readers.chain(self.emitter.map(|own| (None, own))) {
            let names = self.symbols.emitters[emitter].particle.shadowed();
            call.shadowed
                .extend(names.into_iter().map(|name| (reader.clone(), name)));
        }
        let mut named = BTreeSet::new();
        for (place, reference, span) in unit.references(&checked) {
            let builtin = unit.unshadowed(place.0, reference, &call.shadowed);
            let reference = builtin.as_ref().unwrap_or(reference);
            if let Reference::Data {
                source: source @ DataName::Scene(name),
                ..
            } = reference
            {
                call.data.extend(
                    self.symbols
                        .data
                        .get(name)
                        .cloned()
                        .flatten()
                        .map(|data| (source.clone(), data)),
                );
            }
            sink.accept(self.check(reference, &span, live.contains(&place), &call));
            named.insert(reference.clone());
            if live.contains(&place) {
                call.mentions.entry(reference.clone()).or_insert(span);
            }
        }
        for place in live
            .iter()
            .filter(|place| unit.at(**place).kind == Kind::Resource)
        {
            let error = Diagnostic::error(
                &unit.name_span(*place),
                "nothing can bind this variable, so a module cannot use it",
            );
            sink.push(error.note(
                "take values through `var<input>`, and keep them in attributes or `var<private>`",
            ));
        }

        let mut code = Code::default();
        unit.emit(
            &checked,
            &call.instance(0, self.chains(), "let value = ", false),
            &mut code,
        );
        named
            .iter()
            .for_each(|reference| self.declare(reference, &call, &mut code));
        declare_builtins(&mut code);
        sink.accept(code.include(&linker.shaders, &["search", "results"]));
        let analysis = analyse(&code.text, linker.memo);
        // Names that were left undefined on purpose are already reported above.
        let is_new = |problem: &&Problem| {
            !problem
                .undefined
                .as_ref()
                .is_some_and(|name| name.starts_with(PREFIX))
        };
        sink.extend(
            analysis
                .problems
                .iter()
                .filter(is_new)
                .map(|problem| problem.explained(&code, unit, site, |name| self.qualify(name))),
        );
        if let Some((module, info)) = &analysis.module {
            let main = names::own(0, 0, "main");
            self.record(&effects_of(module, &main), &code, site, &mut call, sink);
            if call.mentions.contains_key(&Reference::ExpressionResult) {
                call.result = result_type(module, info, &main);
            }
        }
        call
    }

    /// Suggests the attribute that an unqualified name may mean.
    fn qualify(&self, name: &str) -> Option<String> {
        let namespaces = [
            Namespace::Surface,
            Namespace::Particle,
            Namespace::Cell,
            Namespace::Emitter,
            Namespace::System,
            Namespace::User,
            Namespace::Engine,
        ];
        let holds = |namespace: &Namespace| {
            self.refusal(*namespace).is_none() && self.type_of(*namespace, name).is_some()
        };
        namespaces
            .into_iter()
            .find(holds)
            .map(|namespace| format!("{namespace}.{name}"))
    }

    /// Records the attributes that are read and written, and reports writes that are not allowed.
    fn record(
        &self,
        effects: &Effects,
        code: &Code,
        site: &Span,
        call: &mut Call,
        sink: &mut Diagnostics,
    ) {
        let locate = |range| code.locate(range).unwrap_or_else(|| site.clone());
        let fragment_only = effects
            .fragment_only
            .iter()
            .filter(|_| self.domain != Domain::Material);
        sink.extend(
            effects
                .forbidden
                .iter()
                .chain(fragment_only)
                .map(|(message, range)| Diagnostic::error(&locate(range), *message)),
        );
        for reference in call.mentions.keys() {
            let (variable, refusal) = match reference {
                Reference::Attribute(namespace, name) => {
                    let variable = names::attribute(*namespace, name);
                    let overwrites = effects.replaces.contains(&variable)
                        && !effects.reads_before.contains(&variable);
                    for (names, holds) in [
                        (&mut call.reads, effects.reads.contains(&variable)),
                        (&mut call.writes, effects.writes.contains_key(&variable)),
                        (&mut call.overwrites, overwrites),
                        (&mut call.rereads, effects.reads_after.contains(&variable)),
                    ] {
                        names.extend(holds.then(|| (*namespace, name.clone())));
                    }
                    (variable, self.write_refusal(*namespace, name))
                }
                Reference::Input(name) => (
                    names::input(0, name),
                    Some((
                        format!("the input `{name}` is read-only"),
                        "copy it into a `var`".into(),
                    )),
                ),
                Reference::Reader { input, query } => (
                    names::reader(0, input, query),
                    Some((
                        format!("the reader `{input}` is read-only"),
                        "it only looks at particles".into(),
                    )),
                ),
                _ => continue,
            };
            if let (Some((message, why)), Some(places)) = (refusal, effects.writes.get(&variable)) {
                sink.extend(
                    places
                        .iter()
                        .map(|range| Diagnostic::error(&locate(range), &message).note(&why)),
                );
            }
        }
    }

    fn write_refusal(&self, namespace: Namespace, name: &str) -> Option<(String, String)> {
        let (domain, own) = (self.domain.description(), self.domain.own());
        if namespace != own {
            return Some((
                format!("{domain} cannot write `{namespace}.{name}`"),
                format!("it writes only `{own}`"),
            ));
        }
        let role = self.table(namespace)?.get(name)?.role;
        let why = match role? {
            Role::PreviousLink => "to make each chain a tree, give the emitter `branching = true`",
            Role::ParentIndex if self.domain != Domain::Spawn => {
                "only `particle_spawn` can set it; to cut a link, set `link_broken`"
            }
            role if role.is_read_only() => "the engine works it out",
            _ => return None,
        };
        Some((format!("`{namespace}.{name}` is read-only"), why.into()))
    }
}

fn grid_refusal(attribute: &Attribute, query: &GridQuery) -> Option<String> {
    let (Attribute { name, ty, .. }, scalar) =
        (attribute, attribute.ty.shape().map(|(_, scalar)| scalar));
    Some(match query {
        _ if attribute.role.is_some() => {
            format!(
                "a cell's `{name}` is not stored; work it out from the grid's `corner` and `cell_size`"
            )
        }
        _ if attribute.transient => {
            format!("`{name}` is transient, so only its own cell can use it")
        }
        GridQuery::Sample(_) | GridQuery::Scatter(_) if scalar != Some(Scalar::F32) => {
            format!(
                "`{name}` is `{ty}`, and only floats have values between cells; name one cell with `[…]`"
            )
        }
        GridQuery::Add(_) if scalar.is_none_or(|scalar| scalar == Scalar::Bool) => {
            format!("`{name}` is `{ty}`, and only numbers and vectors can be added to")
        }
        _ => return None,
    })
}

fn result_type(module: &naga::Module, info: &naga::valid::ModuleInfo, main: &str) -> Option<Type> {
    let (handle, function) = module
        .functions
        .iter()
        .find(|(_, function)| function.name.as_deref() == Some(main))?;
    let resolution = &info[handle][*function.named_expressions.last()?.0].ty;
    let name = resolution
        .handle()
        .and_then(|ty| module.types[ty].name.as_deref());
    Type::from_naga(module, resolution.inner_with(&module.types), name)
}
