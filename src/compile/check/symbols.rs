//! The symbol table of a scene: its namespaces, emitters, grids and data.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use index_vec::IndexVec;

use super::attributes::{Attribute, AttributeTable};
use super::data::BoundData;
use super::literal::{natural_type, to_words};
use crate::compile::link::LinkedModule;
use crate::module::{BuiltinValue, ENGINE, Kind, MAX_WORDS, Namespace, SURFACE};
use crate::program::{Curve, Value, ValueRole};
use crate::scene::{self, ChainShape, EmitterId, GridId, Input, Literal};
use crate::source::{Diagnostic, Diagnostics, Span, Spanned, hash_of, quoted_list};

#[derive(Clone, Hash)]
pub struct EmitterSymbols {
    pub name: String,
    pub chains: Option<ChainShape>,
    /// Whether a module sets `link_broken`. Known once the emitter is checked.
    pub can_break: bool,
    pub emitter: AttributeTable,
    pub particle: AttributeTable,
    /// The events that its modules declare.
    pub events: BTreeSet<String>,
}

impl EmitterSymbols {
    pub fn new(name: &str, chains: Option<ChainShape>, builtins: &LinkedModule) -> Self {
        let [emitter, particle] = [Namespace::Emitter, Namespace::Particle]
            .map(|namespace| AttributeTable::builtin(builtins, namespace, chains));
        Self {
            name: name.into(),
            chains,
            can_break: false,
            emitter,
            particle,
            events: BTreeSet::new(),
        }
    }

    /// Adds a module's declarations. `item` is where the scene uses the module.
    pub fn declare(&mut self, linked: &LinkedModule, item: &Span, sink: &mut Diagnostics) {
        self.emitter
            .declare(linked, Namespace::Emitter, item, Span::clone, sink);
        self.particle
            .declare(linked, Namespace::Particle, item, Span::clone, sink);
        let declarations = linked.unit.places().map(|place| linked.unit.at(place));
        self.events.extend(
            declarations
                .filter(|declaration| declaration.kind == Kind::Event)
                .map(|event| event.name.clone()),
        );
    }
}

#[derive(Hash)]
pub struct GridSymbols {
    pub name: String,
    pub cells: AttributeTable,
}

pub struct Symbols {
    pub engine: AttributeTable,
    pub surface: AttributeTable,
    pub user: AttributeTable,
    /// The value of each attribute of `user`, in the same order.
    pub user_values: Vec<Value>,
    pub system: AttributeTable,
    /// `None` for a source that is broken.
    pub data: BTreeMap<String, Option<BoundData>>,
    pub emitters: IndexVec<EmitterId, Arc<EmitterSymbols>>,
    /// Stored apart from their emitters, because any emitter's modules can declare a grid's
    /// attributes.
    pub grids: IndexVec<EmitterId, Vec<GridSymbols>>,
}

impl Symbols {
    pub fn new(builtins: &LinkedModule) -> Self {
        let table = |values: &[BuiltinValue]| AttributeTable {
            attributes: values
                .iter()
                .map(|value| Attribute::plain(value.name, value.ty.clone()))
                .collect(),
            ..AttributeTable::default()
        };
        Self {
            engine: table(&ENGINE),
            surface: table(&SURFACE),
            user: AttributeTable::default(),
            user_values: Vec::new(),
            data: BTreeMap::new(),
            system: AttributeTable::builtin(builtins, Namespace::System, None),
            emitters: IndexVec::new(),
            grids: IndexVec::new(),
        }
    }

    pub fn add_emitter<'a>(
        &mut self,
        own: Arc<EmitterSymbols>,
        grids: impl Iterator<Item = &'a str>,
        builtins: &LinkedModule,
    ) -> EmitterId {
        self.grids.push(
            grids
                .map(|name| GridSymbols {
                    name: name.into(),
                    cells: AttributeTable::builtin(builtins, Namespace::Cell, None),
                })
                .collect(),
        );
        self.emitters.push(own)
    }

    /// A hash of the symbols that every stack can use. It omits the numbers of user values, which
    /// do not affect the code.
    pub fn scene_hash(&self) -> u64 {
        let data: Vec<_> = self
            .data
            .iter()
            .map(|(name, bound)| (name, bound.as_ref().map(|bound| bound.data.key)))
            .collect();
        hash_of((&self.user, &self.system, data))
    }

    /// A hash of the symbols that handlers, readers and grid inputs can use.
    pub fn emitters_hash(&self) -> u64 {
        hash_of((&self.emitters, &self.grids))
    }

    pub fn grid(&self, id: GridId) -> &GridSymbols {
        &self.grids[id.emitter][id.index]
    }

    pub fn cells(&self, id: GridId) -> &AttributeTable {
        &self.grid(id).cells
    }

    pub fn emitter_named(&self, name: &str, at: &Span) -> Result<EmitterId, Diagnostic> {
        let names = || self.emitters.iter().map(|emitter| emitter.name.as_str());
        let unknown = || {
            let mut error = Diagnostic::error(at, format!("there is no emitter `{name}`"));
            error.notes.extend(name.contains('/').then(|| {
                "an effect's emitters can be read and handled only in that effect's own scene"
                    .into()
            }));
            error.suggest(name, names())
        };
        self.emitters
            .position(|emitter| emitter.name == name)
            .ok_or_else(unknown)
    }

    /// Finds `grid` or `emitter/grid`, or without a name the only grid. Those of the `own` emitter
    /// come first.
    pub fn grid_named(
        &self,
        name: Option<&str>,
        own: Option<EmitterId>,
        at: &Span,
    ) -> Result<GridId, Diagnostic> {
        let of_emitter = |emitter: EmitterId| {
            (0..self.grids[emitter].len()).map(move |index| GridId { emitter, index })
        };
        let all: Vec<GridId> = self.grids.indices().flat_map(of_emitter).collect();
        let bare = |id: GridId| self.grid(id).name.as_str();
        let path = |id: GridId| format!("{}/{}", self.emitters[id.emitter].name, bare(id));
        let mut found = all.clone();
        found.retain(|id| name.is_none_or(|name| name == bare(*id) || name == path(*id)));
        if found.iter().any(|id| Some(id.emitter) == own) {
            found.retain(|id| Some(id.emitter) == own);
        }
        match (&found[..], name) {
            ([id], _) => Ok(*id),
            ([], None) => Err(Diagnostic::error(
                at,
                "this needs a grid, and no emitter has an `[[emitter.grid]]`",
            )),
            ([], Some(name)) => Err(Diagnostic::error(at, format!("there is no grid `{name}`"))
                .suggest(name, all.into_iter().map(bare))),
            _ => {
                let paths: Vec<String> = found.into_iter().map(path).collect();
                Err(Diagnostic::error(
                    at,
                    format!(
                        "say which grid is meant: {}",
                        quoted_list(paths.iter().map(String::as_str))
                    ),
                ))
            }
        }
    }

    pub fn add_user_value(&mut self, user: &scene::UserValue, sink: &mut Diagnostics) {
        let name = &user.name.value;
        match user
            .value
            .as_ref()
            .and_then(|value| sink.accept(user_value(name, value)))
        {
            Some(value) => {
                self.user
                    .attributes
                    .push(Attribute::plain(name, value.ty.clone()));
                self.user_values.push(value);
            }
            None => drop(self.user.broken.insert(name.clone())),
        }
    }
}

fn user_value(name: &str, input: &Spanned<Input>) -> Result<Value, Diagnostic> {
    let path = format!("User.{name}");
    let first: &Literal = match &input.value {
        Input::Literal(literal) => literal,
        Input::Curve(curve) => &curve.keys[0].value.value,
        Input::Expression(_) | Input::Random(_) => {
            return Err(Diagnostic::error(
                &input.span,
                "a user value cannot be an expression",
            ));
        }
    };
    let ty = natural_type(first).filter(|ty| ty.words() <= MAX_WORDS).ok_or_else(|| {
        Diagnostic::error(
            &input.span,
            format!("`{path}` must be a number, a bool, a colour, or an array of 1 to {MAX_WORDS} of them"),
        )
    })?;
    let words = to_words(first, &ty)
        .map_err(|why| Diagnostic::error(&input.span, format!("`{path}` {why}")))?;
    let curve = match &input.value {
        Input::Curve(curve) => Some(Curve::new(curve, &ty, &path, &input.span)?),
        _ => None,
    };
    Ok(Value {
        path,
        ty,
        words,
        curve,
        awaits_given: false,
        role: ValueRole::Other,
        restarts: None,
    })
}
