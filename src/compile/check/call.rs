//! One use of a module or an expression, and what it reads and writes.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::data::BoundData;
use crate::compile::link::{Instance, LinkedModule};
use crate::module::{
    DataName, Feature, GridQuery, Namespace, Query, Reference, Shadowed, Type, lex,
};
use crate::scene::{ChainShape, EmitterId, GridId};
use crate::source::Span;

pub type Name = (Namespace, String);

/// A checked use of a module or an expression.
#[derive(Clone)]
pub struct Call {
    pub linked: Arc<LinkedModule>,
    pub given: BTreeSet<String>,
    /// As in `Instance`.
    pub shadowed: Shadowed,
    /// The emitter that each reader refers to.
    pub readers: BTreeMap<String, EmitterId>,
    pub grids: BTreeMap<String, GridId>,
    pub data: BTreeMap<DataName, BoundData>,
    /// Everything that its reachable code refers to, with the span of the first use.
    pub mentions: BTreeMap<Reference, Span>,
    pub reads: BTreeSet<Name>,
    pub writes: BTreeSet<Name>,
    /// The attributes whose earlier value it always replaces without reading it.
    pub overwrites: BTreeSet<Name>,
    /// The attributes that it may read after it has written them.
    pub rereads: BTreeSet<Name>,
    /// For an expression, its type.
    pub result: Option<Type>,
}

impl Call {
    pub fn new(linked: Arc<LinkedModule>) -> Self {
        let (given, readers, grids, data, mentions, reads, writes) = Default::default();
        Self {
            linked,
            given,
            readers,
            grids,
            data,
            mentions,
            reads,
            writes,
            overwrites: BTreeSet::new(),
            shadowed: BTreeSet::new(),
            rereads: BTreeSet::new(),
            result: None,
        }
    }

    pub fn instance<'a>(
        &'a self,
        number: usize,
        chains: ChainShape,
        outcome: &'a str,
        in_kernel: bool,
    ) -> Instance<'a> {
        let shared_structs = &self.linked.interface.shared_structs;
        Instance {
            number,
            given: &self.given,
            shadowed: &self.shadowed,
            chains,
            shared_structs,
            outcome,
            in_kernel,
            is_outer: false,
        }
    }

    /// Where its `main` is.
    pub fn code_at(&self) -> Span {
        let module = self.linked.unit.root();
        module.span(&module.main().map_or(0..0, |main| main.name_range.clone()))
    }

    /// Whether it calls a built-in function that needs the feature.
    pub fn needs(&self, feature: Feature) -> bool {
        self.mentions
            .keys()
            .any(|reference| reference.needs(feature))
    }

    /// The name of the user value, if this is the expression `User.name`, alone or inside `u32()`
    /// or `i32()`.
    pub fn as_user_value(&self) -> Option<&str> {
        let tokens: Vec<&str> = lex(&self.linked.unit.root().snippet.text)
            .iter()
            .map(|token| token.text)
            .collect();
        match tokens[..] {
            ["User", ".", name] | ["u32" | "i32", "(", "User", ".", name, ")"] => Some(name),
            _ => None,
        }
    }

    /// Each use of a grid: the input, the grid and the query.
    pub fn grid_queries(&self) -> impl Iterator<Item = (&str, GridId, &GridQuery)> {
        self.mentions
            .keys()
            .filter_map(|reference| match reference {
                Reference::Grid { input, query } => {
                    Some((input.as_str(), *self.grids.get(input)?, query))
                }
                _ => None,
            })
    }

    /// The events that it can raise.
    pub fn emits(&self) -> impl Iterator<Item = &str> {
        self.mentions.keys().filter_map(|reference| {
            if let Reference::Emit(event) = reference {
                Some(event.as_str())
            } else {
                None
            }
        })
    }

    /// Each use of a reader: the input, the emitter and the query.
    pub fn queries(&self) -> impl Iterator<Item = (&str, EmitterId, &Query)> {
        self.mentions
            .keys()
            .filter_map(|reference| match reference {
                Reference::Reader { input, query } => {
                    Some((input.as_str(), *self.readers.get(input)?, query))
                }
                _ => None,
            })
    }
}
