//! The kinds of data that an input can name, and what a module can ask of each.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum DataKind {
    Mesh,
}

/// It is served by the function `kind_name` in `shaders/data/`, whose first parameter says where the data lies.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Member {
    pub kind: DataKind,
    pub name: &'static str,
    /// Each with its type. Without any, it is read like a variable.
    pub parameters: &'static [(&'static str, &'static str)],
    pub result: &'static str,
}

static MEMBERS: [Member; 2] = [
    Member { kind: DataKind::Mesh, name: "area", parameters: &[], result: "f32" },
    Member { kind: DataKind::Mesh, name: "point", parameters: &[("choice", "vec3f")], result: "pl_a_MeshPoint" },
];

impl Member {
    /// Its parameters, as WGSL declares them.
    pub fn signature(&self) -> String {
        self.parameters.iter().map(|(name, ty)| format!("{name}: {ty}")).collect::<Vec<_>>().join(", ")
    }
}

impl DataKind {
    /// As a module spells its type.
    pub fn name(self) -> &'static str {
        ["Mesh"][self as usize]
    }

    pub fn members(self) -> impl Iterator<Item = &'static Member> {
        MEMBERS.iter().filter(move |member| member.kind == self)
    }
}
