//! The scalars and vectors that an overlay can show.

use crate::module::{Scalar, Type};
use crate::program::{Column, Layout, Program, is_hidden};
use crate::scene::Overlay;

/// A scalar or a vector in an attribute.
pub struct Component {
    pub path: String,
    pub size: usize,
    pub scalar: Scalar,
    pub first_word: usize,
}

fn components_in(path: String, ty: &Type, mut first_word: usize, found: &mut Vec<Component>) {
    found.extend(ty.shape().map(|(size, scalar)| Component {
        path: path.clone(),
        size,
        scalar,
        first_word,
    }));
    for (selector, part) in ty.parts() {
        components_in(format!("{path}{selector}"), &part, first_word, found);
        first_word += part.words();
    }
}

pub fn components_of(column: &Column) -> Vec<Component> {
    let mut found = Vec::new();
    components_in(column.name.clone(), &column.ty, 0, &mut found);
    found
}

/// Everything that varies from particle to particle in some emitter, by name.
pub fn components(program: &Program) -> Vec<Component> {
    let columns = program
        .emitters
        .iter()
        .flat_map(|emitter| &emitter.layout.columns);
    let mut all: Vec<Component> = columns
        .filter(|column| !is_hidden(&column.name) && (column.on_demand || !column.lanes.is_empty()))
        .flat_map(components_of)
        .collect();
    all.sort_by(|a, b| {
        (Overlay::attribute_of(&a.path), a.first_word, &a.path).cmp(&(
            Overlay::attribute_of(&b.path),
            b.first_word,
            &b.path,
        ))
    });
    all.dedup_by(|a, b| a.path == b.path);
    all
}

impl Component {
    pub fn find<'a>(layout: &'a Layout, path: &str) -> Option<(&'a Column, Self)> {
        let column = layout.column(Overlay::attribute_of(path))?;
        Some((
            column,
            components_of(column)
                .into_iter()
                .find(|component| component.path == path)?,
        ))
    }
}
