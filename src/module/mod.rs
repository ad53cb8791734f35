//! A WGSL module: its declarations, and what each name in it refers to.
//! This is not a full WGSL parser. It knows enough to rename things, and leaves the rest to naga.

mod annotation;
mod builtins;
mod find;
mod imports;
mod lex;
mod namespace;
mod parse;
mod reference;
mod resolve;
mod shaders;
mod shape;
mod types;

use std::ops::Range;
use std::sync::Arc;

pub use self::annotation::{ANNOTATIONS, Hints, doc_comment};
pub use self::builtins::{BuiltinFunction, BuiltinValue, ENGINE, FUNCTIONS, Feature, SURFACE};
pub use self::find::{ModuleFinder, has_standard_code};
pub use self::imports::Import;
pub use self::lex::{Token, TokenKind, closing, fingerprint, lex, text_at};
pub use self::namespace::Namespace;
pub use self::parse::{Form, SPACES, has_main, parse};
pub use self::reference::{
    DataName, DataQuery, GridQuery, Query, Reference, SHADOWED, Shadowed, Subscript,
};
pub use self::shaders::ShaderLibrary;
pub use self::types::{MAX_WORDS, Scalar, Struct, Type};
use crate::data::DataKind;
use crate::source::{Snippet, Span};

/// The prefix of every generated name. A user's local name that starts with it is escaped.
pub const PREFIX: &str = "pl_";

pub struct Module {
    pub snippet: Arc<Snippet>,
    /// The `//!` comment.
    pub doc: String,
    pub declarations: Vec<Declaration>,
    pub imports: Vec<Import>,
    /// False after an error that prevents further analysis.
    pub is_valid: bool,
    /// Every attribute that it declares, even when the rest cannot be read.
    pub attribute_names: Vec<(Namespace, String)>,
}

impl Module {
    pub fn span(&self, range: &Range<usize>) -> Span {
        self.snippet.span(range.clone())
    }

    pub fn main(&self) -> Option<&Declaration> {
        self.declarations
            .iter()
            .find(|d| d.kind == Kind::Function && d.name == "main")
    }

    /// The function, type, constant or variable of that name.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.declarations
            .iter()
            .position(|d| d.kind.is_plain() && d.name == name)
    }
}

pub struct Declaration {
    pub kind: Kind,
    pub name: String,
    pub name_range: Range<usize>,
    pub hints: Hints,
    /// Its code. For inputs and attributes, only what follows the name: `: T = default;`.
    pub pieces: Vec<Piece>,
    /// Its length in tokens.
    pub tokens: usize,
}

impl Declaration {
    pub fn references(&self) -> impl Iterator<Item = (&Reference, &Range<usize>)> {
        self.pieces.iter().filter_map(|piece| match piece {
            Piece::Reference(reference, range) => Some((reference, range)),
            _ => None,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Function,
    Struct,
    Alias,
    /// A `const`, `override` or `var<private>`.
    Value,
    /// A variable that needs a binding or a workgroup. A file may declare one but not use it.
    Resource,
    Assertion,
    Input {
        has_default: bool,
    },
    /// An input that names an emitter, a grid or data.
    Handle(Handle),
    Event,
    Attribute {
        namespace: Namespace,
        has_default: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Handle {
    Reader,
    Grid,
    Data(&'static DataKind),
}

impl Handle {
    pub fn all() -> impl Iterator<Item = Self> {
        [Self::Reader, Self::Grid]
            .into_iter()
            .chain(crate::data::KINDS.map(Self::Data))
    }

    /// The type's name in a module.
    pub fn name(self) -> &'static str {
        match self {
            Self::Reader => "Reader",
            Self::Grid => "Grid",
            Self::Data(kind) => kind.name,
        }
    }
}

impl Kind {
    /// Whether a scene can set it.
    pub fn is_input(self) -> bool {
        matches!(self, Self::Input { .. } | Self::Handle(_))
    }

    /// Whether it is a named declaration of plain WGSL.
    pub fn is_plain(self) -> bool {
        matches!(
            self,
            Self::Function | Self::Struct | Self::Alias | Self::Value | Self::Resource
        )
    }
}

/// A part of the code that a declaration becomes.
pub enum Piece {
    /// The user's text, unchanged.
    Copy(Range<usize>),
    /// Text that replaces the range. The range may be empty.
    Insert(String, Range<usize>),
    /// A name that the compiler replaces.
    Reference(Reference, Range<usize>),
}
