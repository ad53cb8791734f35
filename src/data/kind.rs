//! The types that describe a kind of data and its file formats.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use crate::source::{Memo, Vfs};

/// The most words that fit in one GPU buffer.
pub const MAX_WORDS: usize = 32 << 20;

pub struct DataKind {
    /// The type of a module's input, such as `Table`.
    pub name: &'static str,
    /// The file in `shaders/data/` that reads it. Each member is the function `SHADER_MEMBER`
    /// there, whose first parameter is the offset of the data.
    pub shader: &'static str,
    pub members: &'static [Member],
    pub part_kind: Option<PartKind>,
    pub formats: &'static [Format],
}

impl PartialEq for DataKind {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl std::fmt::Debug for DataKind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name)
    }
}

/// What a module writes as `data.name` or `data.name(parameter)`.
pub struct Member {
    pub name: &'static str,
    /// The parameter's name and type.
    pub parameter: Option<(&'static str, &'static str)>,
    pub result: &'static str,
}

impl Member {
    pub const fn value(name: &'static str, result: &'static str) -> Self {
        Self {
            name,
            parameter: None,
            result,
        }
    }

    pub const fn function(
        name: &'static str,
        parameter: (&'static str, &'static str),
        result: &'static str,
    ) -> Self {
        Self {
            name,
            parameter: Some(parameter),
            result,
        }
    }
}

/// The parts of the data whose names come from the file.
#[derive(Clone, Copy, PartialEq)]
pub enum PartKind {
    /// `table[row].name`
    Column,
    /// `mesh.node.name`
    Node,
}

/// By name: the offsets of a part's numbers, or why it cannot be used.
pub type Parts = BTreeMap<String, Result<Vec<u32>, String>>;

pub struct Format {
    /// In lower case.
    pub extensions: &'static [&'static str],
    /// The keys of `[data]` that apply to it, besides `file`.
    pub keys: &'static [&'static str],
    /// The error is a sentence that names the file.
    pub read: fn(&DataFile<'_>) -> Result<Contents, String>,
}

/// The input to a format's reader.
pub struct DataFile<'a> {
    pub path: &'a Path,
    /// Not empty.
    pub bytes: &'a [u8],
    pub options: &'a ReadOptions,
    /// For formats that refer to other files, or that share work with the renderers.
    pub vfs: &'a Vfs,
    pub memo: &'a Memo,
}

impl DataFile<'_> {
    pub fn error(&self, why: String) -> String {
        format!("cannot use {}: {why}", self.path.display())
    }
}

/// Data laid out for its shader.
#[derive(Default)]
pub struct Contents {
    pub words: Arc<[u32]>,
    pub parts: Parts,
    /// Why the members cannot be used, although the parts can.
    pub members_error: Option<&'static str>,
    /// What was left out of the file. Each is a clause, such as "row 2 is skipped".
    pub warnings: Vec<String>,
    /// For a mesh: where it came from.
    pub mesh_file: Option<super::mesh::MeshFile>,
}

impl From<Vec<u32>> for Contents {
    fn from(words: Vec<u32>) -> Self {
        Self {
            words: words.into(),
            ..Self::default()
        }
    }
}

/// The keys of `[data]` that change how a file is read.
#[derive(Clone, Hash)]
pub struct ReadOptions {
    pub decimal_mark: Option<char>,
    /// The bits of the `f32` that replaces a cell without a number.
    pub missing: Option<u32>,
    pub animation: Option<String>,
    pub loops: bool,
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self {
            decimal_mark: None,
            missing: None,
            animation: None,
            loops: true,
        }
    }
}

pub fn too_large() -> String {
    format!("it is over the limit of {} MiB on the GPU", MAX_WORDS >> 18)
}
