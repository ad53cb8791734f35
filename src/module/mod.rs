//! A WGSL module: its declarations, and what each name in it refers to.
//!
//! This is not a WGSL parser. It knows just enough to rename, and leaves all else to naga.

mod annotation;
mod data;
mod find;
mod lex;
mod parse;
mod resolve;
mod shape;

use std::ops::Range;
use std::sync::Arc;

pub use annotation::Hints;
pub use data::{DataQuery, members};
pub use find::ModuleFinder;
pub use lex::{Token, TokenKind, closing, fingerprint, lex, text_at};
pub use parse::{Form, parse};

use crate::data::DataKind;
use crate::source::{Snippet, Span};

/// Starts every generated name. A user's local name that starts with it is escaped.
pub const PREFIX: &str = "pl_";

pub struct Module {
    pub snippet: Arc<Snippet>,
    /// The `//!` comment.
    pub doc: String,
    pub declarations: Vec<Declaration>,
    pub imports: Vec<(String, Range<usize>)>,
    /// False after an error that hides what the code means.
    pub is_valid: bool,
    /// Every attribute that it declares, even when the rest cannot be read.
    pub attribute_names: Vec<(Namespace, String)>,
}

impl Module {
    pub fn span(&self, range: &Range<usize>) -> Span {
        self.snippet.span(range.clone())
    }

    pub fn main(&self) -> Option<&Declaration> {
        self.declarations.iter().find(|d| d.kind == Kind::Function && d.name == "main")
    }

    /// The function, type, constant or variable of that name.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.declarations.iter().position(|d| d.kind.is_plain() && d.name == name)
    }
}

pub struct Declaration {
    pub kind: Kind,
    pub name: String,
    pub name_range: Range<usize>,
    pub hints: Hints,
    /// Its code. For inputs and attributes, only what follows the name: `: T = default;`.
    pub pieces: Vec<Piece>,
    /// How long it is.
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
    /// A variable that needs a binding or a workgroup. It may stand in a file, unused.
    Resource,
    Assertion,
    Input {
        has_default: bool,
    },
    /// An input that names something to look into.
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
    Data(DataKind),
}

impl Handle {
    fn all() -> impl Iterator<Item = Self> {
        [Self::Reader, Self::Grid].into_iter().chain(DataKind::ALL.map(Self::Data))
    }

    /// As a module spells its type.
    pub fn name(self) -> &'static str {
        match self {
            Self::Reader => "Reader",
            Self::Grid => "Grid",
            Self::Data(kind) => kind.name(),
        }
    }
}

impl Kind {
    /// Whether a scene can set it.
    pub fn is_input(self) -> bool {
        matches!(self, Self::Input { .. } | Self::Handle(_))
    }

    /// Whether plain WGSL has it and it has a name.
    pub fn is_plain(self) -> bool {
        matches!(self, Self::Function | Self::Struct | Self::Alias | Self::Value | Self::Resource)
    }
}

/// A stretch of a declaration's output.
pub enum Piece {
    /// The user's text, unchanged.
    Copy(Range<usize>),
    /// Text that stands for the range, which may be empty.
    Insert(String, Range<usize>),
    /// A name that only the compiler can spell.
    Reference(Reference, Range<usize>),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reference {
    /// A declaration of this file.
    Own(String),
    Input(String),
    Given(String),
    Imported {
        library: String,
        name: String,
    },
    Attribute(Namespace, String),
    Reader {
        input: String,
        query: Query,
    },
    Grid {
        input: String,
        query: GridQuery,
    },
    /// For `Data.name`, the input is that name after [`PREFIX`].
    Data {
        input: String,
        query: DataQuery,
    },
    /// The nth `assert` of its file.
    Assert(usize),
    /// `emit(name)`.
    Emit(String),
    /// A function that the engine supplies.
    Builtin(&'static str),
    /// A zero of the type that the named function returns.
    ResultOf(String),
    /// What takes the value of an input's expression, up to an opening parenthesis.
    Outcome,
    /// The start of a loop's body.
    LoopGuard,
    ChainCount,
    /// What surrounds the index in `Chain[i].name`. A kernel turns the whole into calls.
    Subscript(Subscript, String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subscript {
    OpenRead,
    CloseRead,
    /// These start an assignment, and the last is its `;`.
    OpenWrite,
    CloseWrite,
    EndWrite,
}

impl Reference {
    pub fn queries_scene(&self) -> bool {
        matches!(self, Self::Builtin(name) if name.starts_with("scene_"))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Query {
    Count,
    IdAt,
    Has,
    IsOwn,
    Near,
    Next,
    Attribute(String),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum GridQuery {
    Resolution,
    CellSize,
    Corner,
    /// An attribute of one cell, and between cells.
    Read(String),
    Sample(String),
    /// `+=` on one cell, and shared out among those around a position.
    Add(String),
    Scatter(String),
}

impl GridQuery {
    pub fn attribute(&self) -> Option<&str> {
        match self {
            Self::Read(name) | Self::Sample(name) | Self::Add(name) | Self::Scatter(name) => Some(name),
            _ => None,
        }
    }

    pub fn adds(&self) -> bool {
        matches!(self, Self::Add(_) | Self::Scatter(_))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Namespace {
    Engine,
    User,
    System,
    Emitter,
    Particle,
    Parent,
    Child,
    Chain,
    Cell,
    Event,
    Surface,
}

impl Namespace {
    pub const ALL: [Self; 11] = [
        Self::Engine,
        Self::User,
        Self::System,
        Self::Emitter,
        Self::Particle,
        Self::Parent,
        Self::Child,
        Self::Chain,
        Self::Cell,
        Self::Event,
        Self::Surface,
    ];

    pub fn name(self) -> &'static str {
        ["Engine", "User", "System", "Emitter", "Particle", "Parent", "Child", "Chain", "Cell", "Event", "Surface"]
            [self as usize]
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|namespace| namespace.name() == name)
    }

    /// The namespace that `var<space>` declares into.
    fn of_space(space: &str) -> Option<Self> {
        [Self::System, Self::Emitter, Self::Particle, Self::Cell].into_iter().find(|n| n.name().to_lowercase() == space)
    }
}

impl std::fmt::Display for Namespace {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name())
    }
}

/// The functions that the engine supplies to modules.
pub const BUILTINS: [&str; 10] = [
    "debug_line",
    "debug_point",
    "random",
    "random_range",
    "particle_random",
    "chain_random",
    "scene_distance",
    "scene_normal",
    "scene_surface",
    "scene_velocity",
];
