//! Binds data to the modules that read it, and finds the shader function behind each query.

use std::sync::Arc;

use super::call::Call;
use super::symbols::Symbols;
use crate::compile::link::Linker;
use crate::data::{Data, DataKind, POSED, PartKind, ReadOptions, formats, identifier};
use crate::mesh::{Mesh, Rig};
use crate::module::{DataName, DataQuery, Handle, Kind, Reference};
use crate::scene::DataSource;
use crate::source::{Diagnostic, Diagnostics, Span, Vfs, closest, quoted_list};

#[derive(Clone)]
pub struct BoundData {
    pub data: Arc<Data>,
    /// The data's name in the scene, and its span.
    pub name: String,
    pub span: Span,
}

/// How a query is evaluated: `function` is called once for each of `places`, with the data's
/// offset, that place and the parameter.
pub struct DataAccessor {
    pub parameter: Option<(&'static str, &'static str)>,
    pub result: String,
    pub function: String,
    pub places: Vec<u32>,
    /// Its offset follows that of the data.
    pub skin: Option<Arc<Data>>,
}

impl DataAccessor {
    pub fn signature(&self) -> String {
        self.parameter
            .map(|(name, ty)| format!("{name}: {ty}"))
            .unwrap_or_default()
    }
}

impl Symbols {
    pub fn unknown_source(&self, name: &str, span: &Span) -> Diagnostic {
        Diagnostic::error(
            span,
            format!("`{name}` is not in the scene's `[data]` table"),
        )
        .suggest(name, self.data.keys().map(String::as_str))
    }
}

impl BoundData {
    pub fn warnings(&self) -> impl Iterator<Item = Diagnostic> {
        let file = self.span.text().trim_matches(['"', '\'']);
        let warnings = self.data.contents.warnings.iter();
        warnings
            .map(move |warning| Diagnostic::warning(&self.span, format!("in {file}, {warning}")))
    }
    /// An error in a file is reported at the line that names the file.
    fn error(&self, why: &str, asked_at: &Span) -> Diagnostic {
        Diagnostic::error(
            &self.span,
            format!(
                "cannot use {}: {why}",
                self.span.text().trim_matches(['"', '\''])
            ),
        )
        .related(asked_at, "it is read here")
    }

    fn part(&self, what: &str, name: &str, asked_at: &Span) -> Result<Vec<u32>, Diagnostic> {
        let (parts, name) = (&self.data.contents.parts, identifier(name));
        match parts.get(&name) {
            Some(places) => places.clone().map_err(|why| self.error(&why, asked_at)),
            None => {
                let mut error = self
                    .error(&format!("it has no {what} `{name}`"), asked_at)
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

/// Loads an entry of `[data]`. `None` after an error.
pub fn load_source(
    source: &DataSource,
    linker: &Linker<'_>,
    sink: &mut Diagnostics,
) -> Option<BoundData> {
    let Linker { vfs, memo, .. } = *linker;
    let data = match &source.file {
        Some(file) => Data::load(
            &vfs.beside(&source.span, file),
            &source.read_options,
            vfs,
            memo,
        ),
        None if source.capacity == 0 => return None,
        None => Data::blank_table(&source.name.value, &source.columns, source.capacity, memo),
    };
    let data = sink.accept(
        data.map_err(|why| suggest_animation(Diagnostic::error(&source.span, why), source, vfs)),
    )?;
    let bound = BoundData {
        data,
        name: source.name.value.clone(),
        span: source.span.clone(),
    };
    sink.extend(bound.warnings());
    Some(bound)
}

fn suggest_animation(error: Diagnostic, source: &DataSource, vfs: &Vfs) -> Diagnostic {
    if let (Some(file), Some(typed)) = (&source.file, &source.read_options.animation)
        && let Ok(rig) = Rig::open(&vfs.beside(&source.span, file), vfs)
        && rig.animation_names().all(|name| name != typed)
    {
        return error.did_you_mean(typed, closest(typed, rig.animation_names()));
    }
    error
}

/// What an input names: an entry of `[data]`, a built-in shape, or a file. `None` if that entry has
/// an error.
pub fn data_input(
    kind: &DataKind,
    name: &str,
    span: &Span,
    symbols: &Symbols,
    linker: &Linker<'_>,
) -> Result<Option<BoundData>, Diagnostic> {
    let Linker { vfs, memo, .. } = *linker;
    // `Data.csv` is the source `csv` if there is one, and otherwise a file.
    let is_extension = |rest: &str| {
        formats().any(|(_, format)| format.extensions.contains(&&*rest.to_lowercase()))
    };
    let is_source = |rest: &&str| {
        symbols.data.contains_key(*rest) || !rest.contains(['.', '/', '\\']) && !is_extension(rest)
    };
    let source = name.strip_prefix("Data.").filter(is_source);
    let (is_file, name) = (
        source.is_none() && name.contains(['.', '/', '\\']),
        source.unwrap_or(name),
    );
    let data = match symbols.data.get(name).filter(|_| !is_file) {
        Some(None) => return Ok(None),
        Some(Some(source)) if source.data.kind == kind => return Ok(Some(source.clone())),
        Some(Some(source)) => source.data.clone(),
        None if is_file => Data::load(&vfs.beside(span, name), &ReadOptions::default(), vfs, memo)
            .map_err(|why| Diagnostic::error(span, why))?,
        None => Data::of_mesh(
            &*Mesh::named(&span.holding(name.into()), vfs, memo)
                .map_err(|_| symbols.unknown_source(name, span))?,
        ),
    };
    if data.kind != kind {
        return Err(Diagnostic::error(
            span,
            format!(
                "this input's type is `{}`, but that of {name} is `{}`",
                kind.name, data.kind.name
            ),
        ));
    }
    Ok(Some(BoundData {
        data,
        name: name.into(),
        span: span.clone(),
    }))
}

impl Call {
    /// All that it reads from the asset buffer, each with the span that names its file.
    pub fn assets(&self) -> impl Iterator<Item = (&Arc<Data>, &Span)> {
        let skins = self
            .mentions
            .keys()
            .filter_map(|reference| match reference {
                Reference::Data {
                    source,
                    query: DataQuery::Member(name, _),
                } if name == POSED => {
                    let bound = self.data.get(source)?;
                    Some((bound.data.skin_or_still().ok()?, &bound.span))
                }
                _ => None,
            });
        self.data
            .values()
            .map(|bound| (&bound.data, &bound.span))
            .chain(skins)
    }

    /// `None` if the answer depends on data that failed to load. That is reported elsewhere.
    pub fn data_accessor(
        &self,
        source: &DataName,
        query: &DataQuery,
        asked_at: &Span,
    ) -> Result<Option<DataAccessor>, Diagnostic> {
        let declared =
            self.linked
                .input_declarations()
                .find_map(|input| match (input.kind, source) {
                    (Kind::Handle(Handle::Data(kind)), DataName::Input(name))
                        if input.name == *name =>
                    {
                        Some(kind)
                    }
                    _ => None,
                });
        let bound = self.data.get(source);
        let Some(kind) = declared.or(bound.map(|bound| bound.data.kind)) else {
            return Ok(None);
        };
        let function = |name: &str| format!("{}_{name}", kind.shader);
        let part = |what: &str, name: &str| {
            bound
                .map(|bound| bound.part(what, name, asked_at))
                .transpose()
        };
        Ok(match (query, kind.part_kind) {
            (DataQuery::Member(name, is_called), _) => {
                let member = kind
                    .members
                    .iter()
                    .find(|member| member.name == name && member.parameter.is_some() == *is_called);
                let member = member.ok_or_else(|| misuse(kind, asked_at))?;
                if let Some(bound) = bound
                    && let Some(why) = bound.data.contents.members_error
                {
                    return Err(bound.error(why, asked_at));
                }
                let skin = bound.filter(|_| name == POSED).map(|bound| {
                    bound
                        .data
                        .skin_or_still()
                        .map_err(|why| bound.error(why, asked_at))
                });
                Some(DataAccessor {
                    skin: skin.transpose()?.cloned(),
                    parameter: member.parameter,
                    result: member.result.into(),
                    function: function(name),
                    places: Vec::new(),
                })
            }
            (DataQuery::Column(name), Some(PartKind::Column)) => {
                part("column", name)?.map(|places| {
                    let result = if places.len() == 1 {
                        "f32".into()
                    } else {
                        format!("vec{}f", places.len())
                    };
                    DataAccessor {
                        parameter: Some(("row", "u32")),
                        skin: None,
                        result,
                        function: function("cell"),
                        places,
                    }
                })
            }
            (DataQuery::Node(name), Some(PartKind::Node)) => {
                part("node", name)?.map(|places| DataAccessor {
                    parameter: None,
                    skin: None,
                    result: "pl_a_Anchor".into(),
                    function: function("node"),
                    places,
                })
            }
            _ => return Err(misuse(kind, asked_at)),
        })
    }
}

fn misuse(kind: &DataKind, asked_at: &Span) -> Diagnostic {
    let members = kind.members.iter().map(|member| {
        format!(
            ".{}{}",
            member.name,
            member
                .parameter
                .map(|(name, _)| format!("({name})"))
                .unwrap_or_default()
        )
    });
    let part = kind.part_kind.map(|part| {
        if part == PartKind::Column {
            "[row].column"
        } else {
            ".node.name"
        }
    });
    let forms: Vec<String> = members.chain(part.map(String::from)).collect();
    Diagnostic::error(
        asked_at,
        format!(
            "a `{}` is used with {}",
            kind.name,
            quoted_list(forms.iter().map(String::as_str))
        ),
    )
}
