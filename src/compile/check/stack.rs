//! A checked stack: every item has its module, and every input its value.

use std::collections::BTreeSet;

use super::call::{Call, Name};
use super::scope::{Domain, Events, Scope};
use super::symbols::Symbols;
use crate::module::{Hints, Reference, Type};
use crate::module::{Namespace, has_standard_code};
use crate::program::Curve;
use crate::scene::{EmitterId, EngineModule, StackId};
use crate::source::Span;

#[derive(Clone)]
pub enum InputValue {
    Literal(Vec<u32>),
    Expression(Call),
    Curve {
        curve: Curve,
        at: Call,
    },
    /// `draw` gives a number from 0 to 1, or one for each component.
    Random {
        ends: [Vec<u32>; 2],
        draw: Call,
    },
}

#[derive(Clone)]
pub struct BoundInput {
    pub name: String,
    /// Such as `sparks/particle_update/drag/drag`.
    pub path: String,
    pub ty: Type,
    pub hints: Hints,
    pub value: InputValue,
    /// `None` if the scene leaves it at its default.
    pub written_at: Option<Span>,
}

impl BoundInput {
    /// A key that the scene leaves at its default.
    pub fn literal(owner: &str, name: &str, ty: Type, words: Vec<u32>) -> Self {
        Self {
            name: name.into(),
            path: format!("{owner}/{name}"),
            ty,
            hints: Hints::default(),
            value: InputValue::Literal(words),
            written_at: None,
        }
    }

    pub fn call(&self) -> Option<&Call> {
        match &self.value {
            InputValue::Literal(_) => None,
            InputValue::Expression(call)
            | InputValue::Curve { at: call, .. }
            | InputValue::Random { draw: call, .. } => Some(call),
        }
    }
}

#[derive(Clone)]
pub struct Item {
    pub name: String,
    /// Its name before repeats were numbered.
    pub base_name: String,
    pub path: String,
    pub span: Span,
    pub enabled: bool,
    pub enabled_in_file: bool,
    /// Set for an item that is generated from the emitter's transform keys.
    pub engine_module: Option<EngineModule>,
    pub call: Call,
    pub inputs: Vec<BoundInput>,
}

impl Item {
    /// The name of its module, if that is a standard one or an unchanged copy.
    pub fn standard_name(&self) -> Option<String> {
        let file = &self.call.linked.unit.root().snippet.file;
        let is_module = file
            .path
            .extension()
            .is_some_and(|extension| extension == "wgsl");
        (is_module && has_standard_code(file)).then(|| file.stem())
    }

    /// Whether it, or an expression of its inputs, reads an attribute of its own particle or chain.
    pub fn reads(&self, attribute: &str) -> bool {
        self.calls()
            .any(|call| has_particle_attribute(&call.reads, attribute))
    }

    pub fn writes(&self, attribute: &str) -> bool {
        has_particle_attribute(&self.call.writes, attribute)
    }

    /// Whether it uses the force, and does not only add to it.
    pub fn solves_forces(&self) -> bool {
        self.reads("force")
            && (!self.writes("force") || self.writes("velocity") || self.writes("position"))
    }

    /// The inputs that its code mentions.
    pub fn used_inputs(&self) -> impl Iterator<Item = &BoundInput> {
        let is_used = |input: &&BoundInput| {
            self.call
                .mentions
                .contains_key(&Reference::Input(input.name.clone()))
        };
        self.inputs.iter().filter(is_used)
    }

    /// The module, and the expressions of its inputs.
    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.inputs
            .iter()
            .filter_map(BoundInput::call)
            .chain([&self.call])
    }
}

pub struct Stack {
    pub id: StackId,
    pub name: String,
    /// Such as `sparks/particle_update`.
    pub path: String,
    pub domain: Domain,
    pub emitter: Option<EmitterId>,
    pub events: Events,
    pub items: Vec<Item>,
    /// A stage's `iterations`, or a handler's `spawn`.
    pub count: Option<BoundInput>,
}

impl Stack {
    pub fn scope<'a>(&self, symbols: &'a Symbols) -> Scope<'a> {
        Scope {
            symbols,
            domain: self.domain,
            emitter: self.emitter,
            events: self.events,
        }
    }

    pub fn enabled(&self) -> impl Iterator<Item = &Item> + Clone {
        self.items.iter().filter(|item| item.enabled)
    }

    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.enabled()
            .flat_map(Item::calls)
            .chain(self.count.as_ref().and_then(BoundInput::call))
    }
}

fn has_particle_attribute(names: &BTreeSet<Name>, attribute: &str) -> bool {
    names.iter().any(|(namespace, name)| {
        name == attribute && matches!(namespace, Namespace::Particle | Namespace::Chain)
    })
}
