//! What an overlay shows, and what there is to choose from.

use crate::compile::{Column, Layout, Program, Scalar, Type};

/// The colour map from low to high, in linear RGB. It stays bright, to show on a dark background.
pub const RAMP: [[f32; 4]; 6] = [
    [0.07, 0.10, 0.75, 1.0],
    [0.01, 0.50, 0.80, 1.0],
    [0.10, 0.85, 0.20, 1.0],
    [0.85, 0.75, 0.03, 1.0],
    [0.97, 0.22, 0.02, 1.0],
    [0.80, 0.02, 0.03, 1.0],
];

#[derive(Clone, PartialEq)]
pub struct Overlay {
    /// What to colour by, such as `heat`, `velocity` or `velocity.y`.
    pub color: Option<String>,
    /// The values at the ends of the ramp. Without them it follows the particles.
    pub range: Option<[f32; 2]>,
    pub arrows: Option<String>,
    pub arrow_scale: f32,
}

impl Default for Overlay {
    fn default() -> Self {
        Self { color: None, range: None, arrows: None, arrow_scale: 1.0 }
    }
}

impl Overlay {
    /// The attributes that must be stored for it to show.
    pub fn attributes(&self) -> impl Iterator<Item = String> {
        self.color.iter().chain(&self.arrows).map(|path| attribute_of(path).into())
    }
}

fn attribute_of(path: &str) -> &str {
    path.split(['.', '[']).next().unwrap_or(path)
}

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

fn subjects_of(column: &Column) -> Vec<Subject> {
    let mut found = Vec::new();
    subjects_in(column.name.clone(), &column.ty, 0, &mut found);
    found
}

/// Everything that varies from particle to particle in some emitter, by name.
pub fn subjects(program: &Program) -> Vec<Subject> {
    let columns = program.emitters.iter().flat_map(|emitter| &emitter.layout.columns);
    let mut all: Vec<Subject> =
        columns.filter(|column| column.on_demand || !column.lanes.is_empty()).flat_map(subjects_of).collect();
    all.sort_by(|a, b| {
        (attribute_of(&a.path), a.first_word, &a.path).cmp(&(attribute_of(&b.path), b.first_word, &b.path))
    });
    all.dedup_by(|a, b| a.path == b.path);
    all
}

impl Subject {
    pub fn find<'a>(layout: &'a Layout, path: &str) -> Option<(&'a Column, Self)> {
        let column = layout.column(attribute_of(path))?;
        Some((column, subjects_of(column).into_iter().find(|subject| subject.path == path)?))
    }
}
