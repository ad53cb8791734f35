//! The stacks as the window shows them.

use super::curve::Curve;
use super::ids::ValueId;
use crate::module::Hints;
use crate::scene::{EmitterId, SaveLocation};
use crate::source::Span;

#[derive(Debug)]
pub struct StackOutline {
    /// `None` for the system's stacks.
    pub emitter: Option<EmitterId>,
    pub name: String,
    /// Its own keys, such as `iterations`.
    pub inputs: Vec<InputOutline>,
    pub items: Vec<ItemOutline>,
}

#[derive(Debug)]
pub struct ItemOutline {
    pub name: String,
    pub path: String,
    /// Its name before repeats were numbered.
    pub base_name: String,
    /// A hash of its module's name or code, and of its keys as they are written.
    pub written: u64,
    /// Whether it stands for the emitter's own keys, such as `position`.
    pub is_transform: bool,
    pub doc: String,
    pub enabled_in_file: bool,
    /// The span of its `main`, or of its scene entry if it has no `main`.
    pub code_at: Span,
    pub inputs: Vec<InputOutline>,
}

#[derive(Debug)]
pub struct InputOutline {
    pub name: String,
    pub hints: Hints,
    pub control: Control,
    pub path: String,
    pub save_location: Option<SaveLocation>,
}

#[derive(Debug)]
pub enum Control {
    Value(ValueId),
    Expression(String),
    /// As the file has it.
    Curve(Curve),
}
