//! Checks one use of a module on its own, against the rules of its group, and learns what it touches.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::access::{Effects, effects_of};
use super::analysis::Problem;
use super::code::Code;
use super::load::{Context, Loaded};
use super::names::{self, SEARCH};
use super::types::Type;
use super::unit::{Instance, Place};
use super::world::{Role, Table, World};
use crate::module::{Kind, Namespace, PREFIX, Query, Reference};
use crate::source::{Diagnostic, Diagnostics, Span};

/// What a stack runs over.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Group {
    System,
    Emitter,
    Newborn,
    Particle,
    Chain,
}

impl Group {
    /// The namespace that it writes.
    pub fn own(self) -> Namespace {
        match self {
            Self::System => Namespace::System,
            Self::Emitter => Namespace::Emitter,
            Self::Newborn | Self::Particle => Namespace::Particle,
            Self::Chain => Namespace::Chain,
        }
    }

    fn description(self) -> &'static str {
        match self {
            Self::System => "a system stack",
            Self::Emitter => "an emitter stack",
            Self::Newborn | Self::Particle => "a particle stack",
            Self::Chain => "a stage over chains",
        }
    }
}

#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub world: &'a World,
    pub group: Group,
    pub emitter: Option<usize>,
}

pub type Name = (Namespace, String);

/// A checked use of a module or an expression.
#[derive(Clone)]
pub struct Call {
    pub loaded: Arc<Loaded>,
    pub given: BTreeSet<String>,
    /// The emitter behind each reader.
    pub readers: BTreeMap<String, usize>,
    /// Everything that its live code names, with the first place where it does.
    pub mentions: BTreeMap<Reference, Span>,
    pub reads: BTreeSet<Name>,
    pub writes: BTreeSet<Name>,
    /// For an expression, its type.
    pub result: Option<Type>,
}

impl Call {
    pub fn new(loaded: Arc<Loaded>) -> Self {
        let (given, readers, mentions, reads, writes) = Default::default();
        Self { loaded, given, readers, mentions, reads, writes, result: None }
    }

    pub fn instance<'a>(&'a self, number: usize, links: u32, outcome: &'a str, in_kernel: bool) -> Instance<'a> {
        let shared_structs = &self.loaded.interface.shared_structs;
        Instance { number, given: &self.given, links, shared_structs, outcome, in_kernel }
    }

    pub fn queries_scene(&self) -> bool {
        self.mentions.keys().any(Reference::queries_scene)
    }

    /// Each use of a reader: the input, the emitter, and what is asked.
    pub fn queries(&self) -> impl Iterator<Item = (&str, usize, &Query)> {
        self.mentions.keys().filter_map(|reference| match reference {
            Reference::Reader { input, query } => Some((input.as_str(), *self.readers.get(input)?, query)),
            _ => None,
        })
    }
}

impl<'a> Scope<'a> {
    pub fn system(world: &'a World) -> Self {
        Self { world, group: Group::System, emitter: None }
    }

    pub fn links(&self) -> Option<u32> {
        self.world.emitters[self.emitter?].links
    }

    pub fn table(&self, namespace: Namespace) -> Option<&'a Table> {
        self.world.table(namespace, self.emitter)
    }

    /// The type of the variable that stands for an attribute in generated code.
    pub fn type_of(&self, namespace: Namespace, name: &str) -> Option<Type> {
        if matches!(namespace, Namespace::Parent | Namespace::Child) && name == "exists" {
            return Some(Type::BOOL);
        }
        let ty = self.table(namespace)?.get(name)?.ty.clone();
        Some(if namespace == Namespace::Chain { Type::Array(ty.into(), self.links()? as usize) } else { ty })
    }

    /// Why the group cannot use a namespace at all.
    fn refusal(&self, namespace: Namespace) -> Option<&'static str> {
        let in_chains = matches!(namespace, Namespace::Parent | Namespace::Child | Namespace::Chain);
        Some(match (self.group, namespace) {
            (_, Namespace::Engine | Namespace::User | Namespace::System) => return None,
            (Group::System, _) => "it runs once for the whole scene, and sees only `Engine`, `User` and `System`",
            (_, Namespace::Emitter) => return None,
            (Group::Emitter, _) => "it runs once for the whole emitter; a `Reader` input can look at particles",
            _ if in_chains && self.links().is_none() => "this emitter has no `links`, so it has no chains",
            (Group::Chain, Namespace::Chain) => return None,
            (Group::Chain, _) => "it runs once for each chain, and reaches particles as `Chain[i]`",
            (_, Namespace::Chain) => "`Chain` exists in a stage with `over = \"chains\"`",
            (Group::Newborn, Namespace::Parent | Namespace::Child) => {
                "in `particle_spawn` the neighbours are not born yet"
            }
            _ => return None,
        })
    }

    fn check(&self, reference: &Reference, span: &Span, is_live: bool, call: &Call) -> Result<(), Diagnostic> {
        let refuse = |what: &str, why: &str| {
            Err(Diagnostic::error(span, format!("{} cannot use `{what}` here: {why}", self.group.description())))
        };
        let unknown = |table: &Table, name: &str, message: String| match table.find(name) {
            None if !table.doubtful.contains(name) => {
                Err(Diagnostic::error(span, message).suggest(name, table.names()))
            }
            _ => Ok(()),
        };
        match reference {
            Reference::Attribute(namespace, name) => match (self.refusal(*namespace), self.table(*namespace)) {
                (Some(why), _) if is_live => refuse(&format!("{namespace}.{name}"), why),
                (None, Some(table)) if self.type_of(*namespace, name).is_none() => match (namespace, name.as_str()) {
                    (Namespace::User, _) => {
                        unknown(table, name, format!("`User.{name}` is not in the scene's `[user]` table"))
                    }
                    (Namespace::Particle, "link_index" | "link_order") => {
                        refuse(name, "this emitter has no `links`, so it has no chains")
                    }
                    _ => unknown(table, name, format!("unknown attribute `{namespace}.{name}`")),
                },
                _ => Ok(()),
            },
            Reference::Reader { input, query: Query::Attribute(name) } => {
                call.readers.get(input).map_or(Ok(()), |emitter| {
                    let source = &self.world.emitters[*emitter];
                    unknown(
                        &source.particle,
                        name,
                        format!("the particles of `{}` have no attribute `{name}`", source.name),
                    )
                })
            }
            Reference::ChainCount if is_live && self.links().is_none() => {
                refuse("Chain.count", "only an emitter with `links` has chains")
            }
            Reference::Builtin(name @ ("particle_random" | "chain_random"))
                if is_live && matches!(self.group, Group::System | Group::Emitter) =>
            {
                refuse(name, "there is no particle; use `random()`")
            }
            _ => Ok(()),
        }
    }

    /// Checks a call and fills in what it touches. `site` is blamed for what has no better place.
    pub fn probe(&self, mut call: Call, site: &Span, context: &mut Context<'_>) -> Call {
        let loaded = call.loaded.clone();
        if !loaded.sound {
            return call;
        }
        let unit = &loaded.unit;
        let live = unit.live();
        // Unused code is checked too, except in the standard libraries.
        let checked =
            unit.reachable(unit.places().filter(|(file, _)| *file == 0 || !unit.files[*file].snippet.file.standard));
        let checked: BTreeSet<Place> = checked
            .into_iter()
            .filter(|place| unit.at(*place).kind.is_plain() || unit.at(*place).kind == Kind::Assertion)
            .collect();
        let mut named = BTreeSet::new();
        for (place, reference, span) in unit.references(&checked) {
            context.sink.accept(self.check(reference, &span, live.contains(&place), &call));
            named.insert(reference);
            if live.contains(&place) {
                call.mentions.entry(reference.clone()).or_insert(span);
            }
        }
        for place in live.iter().filter(|place| unit.at(**place).kind == Kind::Resource) {
            let error =
                Diagnostic::error(&unit.name_span(*place), "nothing can bind this variable, so a module cannot use it");
            context
                .sink
                .push(error.note("take values through `var<input>`, and keep them in attributes or `var<private>`"));
        }

        let mut code = Code::default();
        unit.emit(&checked, &call.instance(0, self.links().unwrap_or(1), "let value = ", false), &mut code);
        named.iter().for_each(|reference| self.declare(reference, &call, &mut code));
        ["signatures", "search"].iter().for_each(|shader| context.include(&format!("kernel/{shader}"), &mut code));
        let analysis = context.cache.analyse(&code.text);
        // What is left undefined on purpose has been reported above.
        let is_new = |problem: &&Problem| !problem.undefined.as_ref().is_some_and(|name| name.starts_with(PREFIX));
        context.sink.extend(
            analysis
                .problems
                .iter()
                .filter(is_new)
                .map(|problem| problem.explained(&code, unit, site, |name| self.qualify(name))),
        );
        if let Some((module, info)) = &analysis.module {
            let main = names::own(0, 0, "main");
            self.record(&effects_of(module, &main), &code, site, &mut call, context.sink);
            if call.mentions.contains_key(&Reference::Outcome) {
                call.result = result_type(module, info, &main);
            }
        }
        call
    }

    /// The attribute that a bare name may have been meant as.
    fn qualify(&self, name: &str) -> Option<String> {
        let namespaces =
            [Namespace::Particle, Namespace::Emitter, Namespace::System, Namespace::User, Namespace::Engine];
        let holds =
            |namespace: &Namespace| self.refusal(*namespace).is_none() && self.type_of(*namespace, name).is_some();
        namespaces.into_iter().find(holds).map(|namespace| format!("{namespace}.{name}"))
    }

    /// Declares a stand-in for something that the module names, if it exists.
    fn declare(&self, reference: &Reference, call: &Call, code: &mut Code) {
        match reference {
            Reference::Attribute(namespace, name) if self.refusal(*namespace).is_none() => {
                self.type_of(*namespace, name).inspect(|ty| code.variable(&names::attribute(*namespace, name), ty));
            }
            Reference::Input(name) => {
                let place = call.loaded.inputs().find(|place| call.loaded.unit.at(*place).name == *name);
                place
                    .and_then(|place| call.loaded.interface.values.get(&place))
                    .inspect(|(ty, _)| code.variable(&names::input(0, name), ty));
            }
            Reference::Reader { input, query } => {
                let function = names::reader(0, input, query);
                let result = match query {
                    Query::Count => return code.variable(&function, &Type::U32),
                    Query::IsOwn => return code.variable(&function, &Type::BOOL),
                    Query::Near => {
                        return code.line(format!(
                            "fn {function}(center: vec3f, radius: f32) -> {SEARCH} {{ return {SEARCH}(); }}"
                        ));
                    }
                    Query::Next => {
                        return code.line(format!(
                            "fn {function}(search: ptr<function, {SEARCH}>) -> bool {{ return false; }}"
                        ));
                    }
                    Query::IdAt => Some(Type::U32),
                    Query::Has => Some(Type::BOOL),
                    Query::Attribute(name) => call
                        .readers
                        .get(input)
                        .and_then(|emitter| Some(self.world.emitters[*emitter].particle.get(name)?.ty.clone())),
                };
                if let Some(result) = result.map(|ty| code.declare(&ty)) {
                    code.line(format!("fn {function}(key: u32) -> {result} {{ return {result}(); }}"));
                }
            }
            _ => {}
        }
    }

    /// Notes the attributes behind the effects, and reports the writes that are not allowed.
    fn record(&self, effects: &Effects, code: &Code, site: &Span, call: &mut Call, sink: &mut Diagnostics) {
        let locate = |range| code.locate(range).unwrap_or_else(|| site.clone());
        sink.extend(effects.forbidden.iter().map(|(message, range)| Diagnostic::error(&locate(range), *message)));
        for reference in call.mentions.keys() {
            let (variable, refusal) = match reference {
                Reference::Attribute(namespace, name) => {
                    let variable = names::attribute(*namespace, name);
                    call.reads.extend(effects.reads.contains(&variable).then(|| (*namespace, name.clone())));
                    call.writes.extend(effects.writes.contains_key(&variable).then(|| (*namespace, name.clone())));
                    (variable, self.write_refusal(*namespace, name))
                }
                Reference::Input(name) => (
                    names::input(0, name),
                    Some((format!("the input `{name}` is read-only"), "copy it into a `var`".into())),
                ),
                Reference::Reader { input, query } => (
                    names::reader(0, input, query),
                    Some((format!("the reader `{input}` is read-only"), "it only looks at particles".into())),
                ),
                _ => continue,
            };
            if let (Some((message, why)), Some(places)) = (refusal, effects.writes.get(&variable)) {
                sink.extend(places.iter().map(|range| Diagnostic::error(&locate(range), &message).note(&why)));
            }
        }
    }

    fn write_refusal(&self, namespace: Namespace, name: &str) -> Option<(String, String)> {
        let (group, own) = (self.group.description(), self.group.own());
        if namespace != own {
            return Some((format!("{group} cannot write `{namespace}.{name}`"), format!("it writes only `{own}`")));
        }
        let role = self.table(namespace)?.get(name)?.role;
        role.is_some_and(Role::is_read_only)
            .then(|| (format!("`{namespace}.{name}` is read-only"), "the engine works it out".into()))
    }
}

fn result_type(module: &naga::Module, info: &naga::valid::ModuleInfo, main: &str) -> Option<Type> {
    let (handle, function) = module.functions.iter().find(|(_, function)| function.name.as_deref() == Some(main))?;
    let resolution = &info[handle][*function.named_expressions.last()?.0].ty;
    let name = resolution.handle().and_then(|ty| module.types[ty].name.as_deref());
    Type::from_naga(module, resolution.inner_with(&module.types), name)
}
