//! What a name in a module refers to.

use super::builtins::{BuiltinFunction, Feature};
use super::namespace::Namespace;

/// The prefix that a built-in attribute gets when a module's declaration takes its name.
pub const SHADOWED: &str = "builtin_";

/// Such attributes, each with the reader input that reaches it, or `None` for the own emitter's.
pub type Shadowed = std::collections::BTreeSet<(Option<String>, String)>;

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
    Data {
        source: DataName,
        query: DataQuery,
    },
    /// The nth `assert` of its file.
    Assert(usize),
    /// `emit(name)`.
    Emit(String),
    /// The comma in `emit(name, i)`.
    EmitAt,
    /// A function that the engine supplies.
    Builtin(&'static BuiltinFunction),
    /// A variable that holds a zero of the named function's return type.
    ResultOf(String),
    /// Where the value of an input's expression goes, as in `let value = (`.
    ExpressionResult,
    /// The start of a loop's body.
    LoopGuard,
    ChainCount,
    ChainColumns,
    ChainIsTree,
    /// The syntax around the index in `Chain[i].name`. In a kernel, the whole expression becomes
    /// calls.
    Subscript(Subscript, String),
}

impl Reference {
    /// The same reference, to the built-in attribute, if it names one of `shadowed`.
    pub fn to_builtin(&self, shadowed: &Shadowed) -> Option<Self> {
        use Namespace::{Chain, Child, Parent, Particle};
        let mut renamed = self.clone();
        let (reader, name) = match &mut renamed {
            Self::Attribute(Particle | Parent | Child | Chain, name) | Self::Subscript(_, name) => {
                (None, name)
            }
            Self::Reader {
                input,
                query: Query::Attribute(name) | Query::AttributeAt(name) | Query::Found(name),
            } => (Some(input.clone()), name),
            _ => return None,
        };
        let is_shadowed = shadowed.contains(&(reader, name.clone()));
        name.insert_str(0, SHADOWED);
        is_shadowed.then_some(renamed)
    }

    /// Whether it is a built-in function that needs the feature.
    pub fn needs(&self, feature: Feature) -> bool {
        matches!(self, Self::Builtin(function) if function.needs == feature)
    }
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

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Query {
    Count,
    IdAt,
    Has,
    IsOwn,
    IsAhead,
    Near,
    Next,
    IndexOf,
    /// By id, and by index in order of birth.
    Attribute(String),
    AttributeAt(String),
    /// `others[near.id].name`: of the neighbour that a search has found, by its entry in the grid.
    Found(String),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum GridQuery {
    Resolution,
    CellSize,
    Corner,
    Axes,
    /// Reads an attribute of one cell, or interpolates between cells.
    Read(String),
    Sample(String),
    /// `+=` on one cell, or distributed among the cells around a position.
    Add(String),
    Scatter(String),
}

impl GridQuery {
    pub fn attribute(&self) -> Option<&str> {
        match self {
            Self::Read(name) | Self::Sample(name) | Self::Add(name) | Self::Scatter(name) => {
                Some(name)
            }
            _ => None,
        }
    }

    pub fn adds(&self) -> bool {
        matches!(self, Self::Add(_) | Self::Scatter(_))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DataName {
    /// An input of the module.
    Input(String),
    /// `Data.name`: an entry of the scene's `[data]`.
    Scene(String),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DataQuery {
    /// `data.name`, and whether it is called.
    Member(String, bool),
    /// `table[row].name`.
    Column(String),
    /// `mesh.node.name`.
    Node(String),
}
