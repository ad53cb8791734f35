//! What a module can ask of each kind of data.

use crate::data::DataKind;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DataQuery {
    /// `data.name`, and whether it is called.
    Member(String, bool),
    /// `table[row].name`.
    Column(String),
    /// `mesh.node.name`.
    Node(String),
}

/// It is served by the function `kind_name` in `shaders/data/`, whose first parameter says where the data lies.
pub struct Member {
    kind: DataKind,
    pub name: &'static str,
    /// Its name and type. Without one, it is read like a variable.
    pub parameter: Option<(&'static str, &'static str)>,
    pub result: &'static str,
}

const fn value(kind: DataKind, name: &'static str, result: &'static str) -> Member {
    Member { kind, name, parameter: None, result }
}

const fn function(
    kind: DataKind,
    name: &'static str,
    parameter: (&'static str, &'static str),
    result: &'static str,
) -> Member {
    Member { kind, name, parameter: Some(parameter), result }
}

static MEMBERS: [Member; 14] = [
    value(DataKind::Table, "count", "u32"),
    value(DataKind::Image, "size", "vec2f"),
    function(DataKind::Image, "at", ("uv", "vec2f"), "vec4f"),
    function(DataKind::Image, "pixel", ("pixel", "vec2i"), "vec4f"),
    function(DataKind::Image, "point", ("choice", "vec3f"), "vec2f"),
    value(DataKind::Mesh, "area", "f32"),
    function(DataKind::Mesh, "point", ("choice", "vec3f"), "pl_a_MeshPoint"),
    value(DataKind::Field, "low", "vec3f"),
    value(DataKind::Field, "high", "vec3f"),
    function(DataKind::Field, "at", ("position", "vec3f"), "vec3f"),
    value(DataKind::Sound, "duration", "f32"),
    value(DataKind::Sound, "level", "f32"),
    function(DataKind::Sound, "band", ("hertz", "f32"), "f32"),
    function(DataKind::Sound, "spectrum", ("share", "f32"), "f32"),
];

pub fn members(kind: DataKind) -> impl Iterator<Item = &'static Member> {
    MEMBERS.iter().filter(move |member| member.kind == kind)
}
