//! Typed stubs for everything that a module refers to, used while it is checked in isolation.

use super::call::Call;
use super::scope::Scope;
use crate::compile::wgsl::{Code, SEARCH, names};
use crate::module::{FUNCTIONS, GridQuery, PREFIX, Query, Reference, Type};

impl Scope<'_> {
    /// Declares a stub for something that the module names, if it exists.
    pub(super) fn declare(&self, reference: &Reference, call: &Call, code: &mut Code) {
        match reference {
            Reference::Attribute(namespace, name) if self.refusal(*namespace).is_none() => {
                self.type_of(*namespace, name)
                    .inspect(|ty| code.variable(&names::attribute(*namespace, name), ty));
            }
            Reference::Input(name) => {
                let place = call
                    .linked
                    .inputs
                    .iter()
                    .find(|place| call.linked.unit.at(**place).name == *name);
                place
                    .and_then(|place| call.linked.interface.values.get(place))
                    .inspect(|(ty, _)| code.variable(&names::input(0, name), ty));
            }
            Reference::Reader { input, query } => {
                let function = names::reader(0, input, query);
                let result = match query {
                    Query::Count => return code.variable(&function, &Type::U32),
                    Query::IsOwn | Query::IsAhead => return code.variable(&function, &Type::BOOL),
                    Query::Near => {
                        return code.line(format!(
                            "fn {function}(center: vec3f, radius: f32) -> {SEARCH} {{ return {SEARCH}(); }}"
                        ));
                    }
                    Query::Next => {
                        return code.line(format!(
                            "fn {function}(search: ptr<function, {SEARCH}>) -> bool {{ return false; }}"
                        ));
                    }
                    Query::IdAt | Query::IndexOf => Some(Type::U32),
                    Query::Has => Some(Type::BOOL),
                    Query::Attribute(name) | Query::AttributeAt(name) | Query::Found(name) => {
                        call.readers.get(input).and_then(|emitter| {
                            Some(
                                self.symbols.emitters[*emitter]
                                    .particle
                                    .get(name)?
                                    .ty
                                    .clone(),
                            )
                        })
                    }
                };
                if let Some(result) = result.map(|ty| code.declare(&ty)) {
                    code.line(stub(&function, "key: u32", Some(&result)));
                }
            }
            Reference::Grid { input, query } => {
                let attribute = query
                    .attribute()
                    .zip(call.grids.get(input))
                    .and_then(|(name, grid)| self.symbols.cells(*grid).get(name));
                let ty = attribute.map(|attribute| code.declare(&attribute.ty));
                if let Some((parameters, result)) = grid_signature(query, ty.as_deref()) {
                    code.line(stub(&names::grid(0, input, query), &parameters, result));
                }
            }
            Reference::Data { source, query } => {
                if let Ok(Some(accessor)) = call.data_accessor(source, query, &call.code_at()) {
                    code.line(stub(
                        &names::data(0, source, query),
                        &accessor.signature(),
                        Some(&accessor.result),
                    ));
                }
            }
            Reference::Emit(event) => code.line(stub(&names::emit(event), "link: u32", None)),
            _ => {}
        }
    }
}

pub fn declare_builtins(code: &mut Code) {
    code.line(format!(
        "alias {PREFIX}as_u32 = u32;\nalias {PREFIX}as_cell = vec3i;"
    ));
    code.line(stub(&names::builtin("assert"), "holds: bool", None));
    for function in &FUNCTIONS {
        code.line(stub(
            &names::builtin(function.name),
            function.parameters,
            function.result,
        ));
    }
}

fn stub(function: &str, parameters: &str, result: Option<&str>) -> String {
    match result {
        Some(result) => format!("fn {function}({parameters}) -> {result} {{ return {result}(); }}"),
        None => format!("fn {function}({parameters}) {{}}"),
    }
}

/// The parameters and the result of the function that answers a query. `ty` is that of its
/// attribute.
pub fn grid_signature<'a>(
    query: &GridQuery,
    ty: Option<&'a str>,
) -> Option<(String, Option<&'a str>)> {
    Some(match query {
        GridQuery::Resolution => (String::new(), Some("vec3i")),
        GridQuery::CellSize => (String::new(), Some("f32")),
        GridQuery::Axes => (String::new(), Some("mat3x3f")),
        GridQuery::Corner => (String::new(), Some("vec3f")),
        GridQuery::Read(_) => ("cell: vec3i".into(), Some(ty?)),
        GridQuery::Sample(_) => ("position: vec3f".into(), Some(ty?)),
        GridQuery::Add(_) => (format!("cell: vec3i, value: {}", ty?), None),
        GridQuery::Scatter(_) => (format!("position: vec3f, value: {}", ty?), None),
    })
}
