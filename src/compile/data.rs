//! Data from files, laid out for the functions in `shaders/data/`.

use std::sync::Arc;

use super::load::Context;
use crate::mesh::Mesh;
use crate::module::DataKind;
use crate::source::{Diagnostic, Span};

#[derive(Clone)]
pub struct Data {
    /// Equal for equal contents.
    pub key: u64,
    pub words: Arc<[u32]>,
    /// As the scene names it.
    pub name: String,
    pub span: Span,
}

impl Context<'_> {
    pub fn load_data(&mut self, kind: DataKind, name: &str, span: &Span) -> Result<Data, Diagnostic> {
        let DataKind::Mesh = kind;
        let mesh = Mesh::named(&span.holding(name.into()), self.finder.files, &mut self.cache.meshes)?;
        Ok(Data { key: mesh.key, words: mesh.surface(), name: name.into(), span: span.clone() })
    }
}
