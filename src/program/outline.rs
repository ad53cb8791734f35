//! The stacks as the window shows them.

use super::curve::Curve;
use super::ids::ValueId;
use crate::module::{Hints, Namespace, Scalar, Type};
use crate::scene::{EmitterId, EngineModule, StackId, WrittenKeys};
use crate::source::Span;

#[derive(Debug)]
pub struct EmitterOutline {
    pub keys: WrittenKeys,
    /// Also those that are disabled.
    pub renderers: Vec<RendererOutline>,
}

#[derive(Debug)]
pub struct RendererOutline {
    pub name: String,
    pub kind: &'static str,
    pub enabled: bool,
    pub written_at: Span,
    pub keys: WrittenKeys,
}

#[derive(Debug)]
pub struct StackOutline {
    /// `None` for the list of colliders.
    pub id: Option<StackId>,
    /// The namespace that its modules write.
    pub writes: Namespace,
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
    /// Set if it stands for the emitter's own keys, such as `position`.
    pub engine_module: Option<EngineModule>,
    /// The name of the standard module whose code it runs, or a collider's shape.
    pub kind: Option<String>,
    pub solves_forces: bool,
    /// Its entry in the scene, or in the file that it is inherited from.
    pub written_at: Span,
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
    /// `None` for an input that names something, such as an emitter.
    pub ty: Option<Type>,
    /// The value that its module gives it, or else zeros.
    pub default: Vec<u32>,
    pub path: String,
    /// `None` if the scene leaves it at its default.
    pub written_at: Option<Span>,
}

#[derive(Debug)]
pub enum Control {
    Value(ValueId),
    Random {
        ends: [ValueId; 2],
        independent: bool,
    },
    Expression(String),
    Curve(Curve),
}

impl InputOutline {
    pub fn is_color(&self) -> bool {
        let has_name = ["color", "colour", "tint"]
            .iter()
            .any(|word| self.name.contains(word));
        has_name && matches!(self.ty, Some(Type::Vector(3 | 4, Scalar::F32)))
    }

    /// Text that a new value should be spelled like. A new colour is `#rrggbb`.
    pub fn spelling(&self) -> &str {
        let written = self.written_at.as_ref().map(Span::text);
        let is_plain = |text: &&str| matches!(self.control, Control::Value(_)) && !text.is_empty();
        written
            .filter(is_plain)
            .unwrap_or(if self.is_color() { "\"#" } else { "" })
    }
}
