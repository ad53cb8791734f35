//! The scalars and vectors that an overlay can show.

use crate::compile::{Column, Layout, Program, Scalar, Type, is_hidden};
use crate::scene::Overlay;

/// A scalar or a vector in an attribute.
pub struct Subject {
    pub path: String,
    pub size: usize,
    pub scalar: Scalar,
    pub first_word: usize,
}

fn subjects_in(path: String, ty: &Type, mut first_word: usize, found: &mut Vec<Subject>) {
    found.extend(ty.shape().map(|(size, scalar)| Subject { path: path.clone(), size, scalar, first_word }));
    for (selector, part) in ty.parts() {
        subjects_in(format!("{path}{selector}"), &part, first_word, found);
        first_word += part.words();
    }
}

pub fn subjects_of(column: &Column) -> Vec<Subject> {
    let mut found = Vec::new();
    subjects_in(column.name.clone(), &column.ty, 0, &mut found);
    found
}

/// Everything that varies from particle to particle in some emitter, by name.
pub fn subjects(program: &Program) -> Vec<Subject> {
    let columns = program.emitters.iter().flat_map(|emitter| &emitter.layout.columns);
    let mut all: Vec<Subject> = columns
        .filter(|column| !is_hidden(&column.name) && (column.on_demand || !column.lanes.is_empty()))
        .flat_map(subjects_of)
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

impl Subject {
    pub fn find<'a>(layout: &'a Layout, path: &str) -> Option<(&'a Column, Self)> {
        let column = layout.column(Overlay::attribute_of(path))?;
        Some((column, subjects_of(column).into_iter().find(|subject| subject.path == path)?))
    }
}
