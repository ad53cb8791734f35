//! Binds data to the modules that read it, and works out the function behind each thing that they ask.

use std::sync::Arc;

use super::call::Call;
use super::load::Context;
use super::symbols::Symbols;
use crate::data::{Data, DataKind, identifier};
use crate::mesh::Mesh;
use crate::module::{DataQuery, Handle, Kind, members};
use crate::scene::{self, ReadOptions};
use crate::source::{Diagnostic, Span, beside, quoted_list};

#[derive(Clone)]
pub struct BoundData {
    pub data: Arc<Data>,
    /// As the scene names it, and where.
    pub name: String,
    pub span: Span,
}

/// A table that a program fills, in the buffer of fields.
#[derive(Clone)]
pub struct OpenTable {
    pub name: String,
    pub start: u32,
    /// Their names and sizes.
    pub columns: Vec<(String, u32)>,
    /// The numbers in a row, and the most rows.
    pub stride: u32,
    pub capacity: u32,
}

/// The function behind a query: it calls `function` with where the data starts, each of `places` in turn, and its parameter.
pub struct DataAccessor {
    pub parameter: Option<(&'static str, &'static str)>,
    pub result: String,
    pub function: String,
    pub places: Vec<u32>,
}

impl DataAccessor {
    pub fn signature(&self) -> String {
        self.parameter.map(|(name, ty)| format!("{name}: {ty}")).unwrap_or_default()
    }
}

impl Context<'_> {
    /// `None` after an error.
    pub fn load_source(&mut self, source: &scene::Source) -> Option<BoundData> {
        let data = match &source.file {
            Some(file) => self.cache.stores.load(&beside(&source.span, file), &source.read_options, self.finder.vfs),
            None if source.capacity == 0 => return None,
            None => self.cache.stores.blank_table(source),
        };
        let data = self.sink.accept(data.map_err(|why| Diagnostic::error(&source.span, why)))?;
        Some(BoundData { data, name: source.name.value.clone(), span: source.span.clone() })
    }

    /// What an input names: a source, a built-in shape, or a file. `None` if that source is broken.
    pub fn data_input(
        &mut self,
        kind: DataKind,
        name: &str,
        span: &Span,
        symbols: &Symbols,
    ) -> Result<Option<BoundData>, Diagnostic> {
        let (stores, vfs) = (&mut self.cache.stores, &mut *self.finder.vfs);
        let is_file = name.contains(['.', '/', '\\']) && !name.starts_with("Data.");
        let name = name.trim_start_matches("Data.");
        let data = match symbols.data.get(name).filter(|_| !is_file) {
            Some(None) => return Ok(None),
            Some(Some(source)) if source.data.kind == kind => return Ok(Some(source.clone())),
            Some(Some(source)) => Ok(source.data.clone()),
            None if is_file => stores.load(&beside(span, name), &ReadOptions::default(), vfs),
            None => match Mesh::named(&span.holding(name.into()), vfs, &mut stores.meshes) {
                Ok(shape) => stores.surface(&shape),
                Err(_) => return Err(symbols.unknown_source(name, span)),
            },
        };
        match data.map_err(|why| Diagnostic::error(span, why))? {
            data if data.kind == kind => Ok(Some(BoundData { data, name: name.into(), span: span.clone() })),
            data => Err(Diagnostic::error(
                span,
                format!("this input's type is `{}`, but that of {name} is `{}`", kind.name(), data.kind.name()),
            )),
        }
    }
}

impl Symbols {
    pub fn unknown_source(&self, name: &str, span: &Span) -> Diagnostic {
        Diagnostic::error(span, format!("`{name}` is not in the scene's `[data]` table"))
            .suggest(name, self.data.keys().map(String::as_str))
    }
}

impl Call {
    /// `None` if the answer depends on data that is not at hand, which has been dealt with.
    pub fn data_accessor(
        &self,
        input: &str,
        query: &DataQuery,
        asked_at: &Span,
    ) -> Result<Option<DataAccessor>, Diagnostic> {
        let declared = self.linked.inputs().map(|place| self.linked.unit.at(place)).find_map(|own| match own.kind {
            Kind::Handle(Handle::Data(kind)) if own.name == input => Some(kind),
            _ => None,
        });
        let bound = self.data.get(input);
        let Some(kind) = declared.or(bound.map(|bound| bound.data.kind)) else { return Ok(None) };
        let function = |name: &str| format!("{}_{name}", kind.name().to_lowercase());
        let misused = || {
            let forms = members(kind).map(|member| {
                format!(".{}{}", member.name, member.parameter.map(|(name, _)| format!("({name})")).unwrap_or_default())
            });
            let own = [(DataKind::Table, "[row].column"), (DataKind::Mesh, ".node.name")]
                .into_iter()
                .filter(|(of, _)| *of == kind);
            let forms: Vec<String> = forms.chain(own.map(|(_, form)| form.into())).collect();
            Diagnostic::error(
                asked_at,
                format!("a `{}` is used with {}", kind.name(), quoted_list(forms.iter().map(String::as_str))),
            )
        };
        match (query, kind) {
            (DataQuery::Member(name, is_called), _) => {
                let member = members(kind)
                    .find(|member| member.name == name && member.parameter.is_some() == *is_called)
                    .ok_or_else(misused)?;
                match bound.filter(|bound| kind == DataKind::Mesh && bound.data.words[0] == 0) {
                    Some(bound) => Err(bound.fault("it has no triangles", asked_at)),
                    None => Ok(Some(DataAccessor {
                        parameter: member.parameter,
                        result: member.result.into(),
                        function: function(name),
                        places: Vec::new(),
                    })),
                }
            }
            (DataQuery::Column(name), DataKind::Table) => {
                Ok(bound.map(|bound| bound.part("column", name, asked_at)).transpose()?.map(|places| {
                    let result = if places.len() == 1 { "f32".into() } else { format!("vec{}f", places.len()) };
                    DataAccessor { parameter: Some(("row", "u32")), result, function: function("cell"), places }
                }))
            }
            (DataQuery::Node(name), DataKind::Mesh) => {
                Ok(bound.map(|bound| bound.part("node", name, asked_at)).transpose()?.map(|places| DataAccessor {
                    parameter: None,
                    result: "pl_a_Anchor".into(),
                    function: function("node"),
                    places,
                }))
            }
            _ => Err(misused()),
        }
    }
}

impl BoundData {
    /// What is wrong with a file belongs at the line that names it.
    fn fault(&self, why: &str, asked_at: &Span) -> Diagnostic {
        Diagnostic::error(&self.span, format!("cannot use {}: {why}", self.span.text().trim_matches(['"', '\''])))
            .related(asked_at, "it is read here")
    }

    fn part(&self, what: &str, name: &str, asked_at: &Span) -> Result<Vec<u32>, Diagnostic> {
        let (parts, name) = (&self.data.parts, identifier(name));
        match parts.get(&name) {
            Some(places) => places.clone().map_err(|why| self.fault(&why, asked_at)),
            None => {
                let mut error = self
                    .fault(&format!("it has no {what} `{name}`"), asked_at)
                    .suggest(&name, parts.keys().map(String::as_str));
                error.notes.extend(
                    (name == "position" && what == "column")
                        .then(|| "the columns `x`, `y` and `z` would make one".into()),
                );
                Err(error)
            }
        }
    }
}
