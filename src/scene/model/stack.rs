//! A stack of modules.

use std::sync::Arc;

use index_vec::IndexVec;

use super::ids::ItemId;
use super::input::Input;
use crate::source::{Snippet, Span, Spanned};

/// The keys of a stack item that are not inputs.
pub const ITEM_KEYS: [&str; 7] = [
    "module", "wgsl", "name", "enabled", "before", "after", "options",
];

pub type Stack = IndexVec<ItemId, Item>;

/// Keys and their values. A value is `None` if it has an error.
pub type Inputs = Vec<(Spanned<String>, Option<Spanned<Input>>)>;

/// One entry of a stack.
pub struct Item {
    /// Unique in its stack.
    pub name: String,
    /// Its name before repeats were numbered.
    pub base_name: String,
    pub code: ItemCode,
    /// The value of `module` or `wgsl`.
    pub span: Span,
    pub enabled: bool,
    pub inputs: Inputs,
}

pub enum ItemCode {
    Module(String),
    Scratch(Arc<Snippet>),
    Engine(EngineModule),
}

/// The modules in `shaders/modules/` that carry out an emitter's `position`, `rotation` and
/// `scale`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EngineModule {
    /// Moves the emitter.
    Transform,
    /// Transforms new particles from emitter space to world space.
    ToWorld,
}

impl EngineModule {
    pub fn name(self) -> &'static str {
        match self {
            Self::Transform => "transform",
            Self::ToWorld => "to_world",
        }
    }
}

impl Item {
    pub fn new(name: String, code: ItemCode, span: Span) -> Self {
        Self {
            base_name: name.clone(),
            name,
            code,
            span,
            enabled: true,
            inputs: Vec::new(),
        }
    }

    /// `None` if the key is not given, and `Some(None)` if its value has an error.
    pub fn input(&self, name: &str) -> Option<Option<&Spanned<Input>>> {
        self.inputs
            .iter()
            .find(|(key, _)| key.value == name)
            .map(|(_, value)| value.as_ref())
    }

    /// Whether `before`, `after` or `override` can refer to it by this name.
    pub fn answers_to(&self, name: &str) -> bool {
        self.name == name || self.base_name == name
    }
}
