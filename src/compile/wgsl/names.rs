//! Mangles names for generated code, and demangles them in messages. A unit is one use of a module,
//! with the libraries that it imports. Units and their files are numbered.

use crate::module::{DataName, DataQuery, GridQuery, Namespace, PREFIX, Query, TokenKind, lex};

/// The type of a search for neighbours, in `shaders/kernel/search.wgsl`.
pub const SEARCH: &str = "pl_a_Neighbour";

pub fn own(unit: usize, file: usize, name: &str) -> String {
    format!("{PREFIX}{unit}f{file}_{name}")
}

pub fn input(unit: usize, name: &str) -> String {
    format!("{PREFIX}{unit}in_{name}")
}

pub fn result_of(unit: usize, file: usize, function: &str) -> String {
    format!("{PREFIX}{unit}r{file}_{function}")
}

/// The variable that naga evaluates to find a declaration's type and default.
pub fn declaration(file: usize, index: usize, name: &str) -> String {
    format!("{PREFIX}{file}d{index}_{name}")
}

pub fn attribute(namespace: Namespace, name: &str) -> String {
    format!("{PREFIX}{namespace}_{name}")
}

/// An attribute of the outermost scene, in an effect's kernel.
pub fn outer_attribute(namespace: Namespace, name: &str) -> String {
    format!("outer_{}", attribute(namespace, name))
}

pub fn chain_setter(name: &str) -> String {
    format!("{PREFIX}set_{name}")
}

pub fn builtin(name: &str) -> String {
    format!("{PREFIX}fn_{name}")
}

pub fn reader(unit: usize, input: &str, query: &Query) -> String {
    match query {
        Query::Count => format!("{PREFIX}{unit}count_{input}"),
        Query::IdAt => format!("{PREFIX}{unit}idat_{input}"),
        Query::IndexOf => format!("{PREFIX}{unit}indexof_{input}"),
        Query::AttributeAt(name) => member(unit, "at", input, name),
        Query::Found(name) => member(unit, "found", input, name),
        Query::Has => format!("{PREFIX}{unit}has_{input}"),
        Query::IsOwn => format!("{PREFIX}{unit}own_{input}"),
        Query::IsAhead => format!("{PREFIX}{unit}ahead_{input}"),
        Query::Near => format!("{PREFIX}{unit}near_{input}"),
        Query::Next => format!("{PREFIX}{unit}next_{input}"),
        Query::Attribute(name) => member(unit, "of", input, name),
    }
}

pub fn grid(unit: usize, input: &str, query: &GridQuery) -> String {
    let verb = match query {
        GridQuery::Resolution => "resolution",
        GridQuery::CellSize => "cellsize",
        GridQuery::Axes => "axes",
        GridQuery::Corner => "corner",
        GridQuery::Read(_) => "read",
        GridQuery::Sample(_) => "sample",
        GridQuery::Add(_) => "add",
        GridQuery::Scatter(_) => "scatter",
    };
    member(unit, verb, input, query.attribute().unwrap_or(""))
}

pub fn data(unit: usize, source: &DataName, query: &DataQuery) -> String {
    let input = &match source {
        DataName::Input(name) => name.clone(),
        DataName::Scene(name) => format!("{PREFIX}{name}"),
    };
    match query {
        DataQuery::Member(name, _) => member(unit, "data", input, name),
        DataQuery::Column(name) => member(unit, "column", input, name),
        DataQuery::Node(name) => member(unit, "node", input, name),
    }
}

/// The length of the input's name keeps `a_b.c` apart from `a.b_c`.
fn member(unit: usize, verb: &str, input: &str, name: &str) -> String {
    format!("{PREFIX}{unit}{verb}{}_{input}_{name}", input.len())
}

pub fn assert(unit: usize, file: usize, nth: usize) -> String {
    format!("{PREFIX}{unit}a{file}n{nth}_assert")
}

pub fn emit(event: &str) -> String {
    format!("{PREFIX}emit_{event}")
}

/// Replaces each generated name in a text by what the user wrote.
pub fn demangle(text: &str) -> String {
    let mut clean = String::new();
    let mut rest = text;
    while let Some(start) = rest.find(PREFIX) {
        let (before, after) = rest.split_at(start);
        let word = lex(after)
            .first()
            .filter(|token| token.kind == TokenKind::Name)
            .map_or(PREFIX, |token| token.text);
        let inside_a_name = before.ends_with(unicode_ident::is_xid_continue);
        clean += before;
        match word[PREFIX.len()..]
            .split_once('_')
            .filter(|_| !inside_a_name)
        {
            Some((tag, name)) if Namespace::named(tag).is_some() => {
                clean += &format!("{tag}.{name}")
            }
            Some((_, name)) => clean += name,
            None => clean += word,
        }
        rest = &after[word.len()..];
    }
    clean + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn messages_lose_every_generated_part() {
        let message = format!(
            "`{}`, {} and impl_a_b",
            own(3, 1, "my_helper"),
            attribute(Namespace::Particle, "heat")
        );
        assert_eq!(
            demangle(&message),
            "`my_helper`, Particle.heat and impl_a_b"
        );
    }
}
