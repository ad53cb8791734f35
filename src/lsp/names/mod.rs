//! Finds the names in a file, each with the set of names that could stand in its place.

mod in_code;
mod in_scene;

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

pub use self::in_code::declarations_of;
pub use self::in_scene::{emitter_tables, module_of};
use super::declarations::Declared;
use super::toml_tree::{TableId, Tree};
use super::workspace::is_wgsl;
use crate::module::Namespace;
use crate::source::SourceFile;

#[derive(Clone, PartialEq)]
pub enum Set {
    /// What a name in code can mean on its own.
    Code {
        is_called: bool,
    },
    /// The attributes after `Particle.`, and likewise for the other namespaces.
    Attributes(Namespace),
    /// The attributes of any emitter's particles, or any grid's cells.
    AttributesAnywhere(Namespace),
    /// What follows `Chain.`, or an input of the type with this name and a dot.
    Members(String),
    /// What follows `Data.name.`
    MembersOfData(String),
    /// What follows `Data.name[row].` or `Data.name.node.`
    PartsOfData(String),
    Annotations,
    Spaces,
    Events,
    Data,
    Libraries,
    ItemsOfLibrary(String),
    Modules,
    Templates,
    /// The scenes of the gallery.
    Scenes,
    Emitters,
    Grids,
    /// What a stage can run over.
    Domains,
    /// The items of a stack, or the stages of an emitter. The key that holds them is given.
    Siblings(String),
    /// The parts that an `override` can name.
    Inherited,
    /// The keys of a table of the schema, and for a stack item its module's inputs.
    Keys {
        table: &'static str,
        kind: Option<String>,
    },
    /// The values that the schema lists.
    Choices(&'static serde_json::Value),
    /// The kinds of renderer or of collider. The schema's table is given.
    Kinds(&'static str),
    /// `true` and `false`.
    Flags,
}

#[derive(Clone)]
pub struct Name {
    pub range: Range<usize>,
    pub set: Set,
    pub is_declaration: bool,
    /// The declarations of the module, or the string of code, that it is in.
    pub declarations: Rc<[Declared]>,
    /// In a scene: the table that it is in, and the key whose value it is in.
    pub table: Option<TableId>,
    pub key: String,
    /// For a key of a scene that is not in a header: whether its `=` is still to be typed.
    pub lacks_value: bool,
}

impl Name {
    fn new(range: Range<usize>, set: Set) -> Self {
        Self {
            range,
            set,
            is_declaration: false,
            declarations: Rc::new([]),
            table: None,
            key: String::new(),
            lacks_value: false,
        }
    }
}

/// `input_type` gives the type of a module's input, from their names.
pub fn names(
    file: &Arc<SourceFile>,
    input_type: &dyn Fn(&str, &str) -> Option<String>,
) -> Vec<Name> {
    if is_wgsl(&file.path) {
        in_code::names(&file.text, &file.text, 0)
    } else {
        in_scene::names(&file.text, &Tree::parse(&file.text), input_type)
    }
}
