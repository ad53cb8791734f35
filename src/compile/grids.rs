//! Decides which attributes of a grid's cells are stored, and where.

use std::collections::BTreeSet;

use super::bind::{Bound, Stack};
use super::layout::allocate;
use super::plan::indices;
use super::program::{BufferKind, BufferWords, PersistentRange};
use super::symbols::{GridId, Symbols};
use super::types::Type;
use crate::module::Namespace;
use crate::scene::{self, GridStyle};
use crate::source::{Diagnostic, Diagnostics, Spanned};

#[derive(Clone)]
pub struct Grid {
    pub shape: scene::Grid,
    /// In the order of the grid's table.
    pub columns: Vec<CellColumn>,
}

#[derive(Clone)]
pub struct CellColumn {
    pub name: String,
    pub ty: Type,
    pub default: Vec<u32>,
    /// Where it is in the seen buffer, cell after cell with x fastest, if anything writes it.
    pub start: Option<u32>,
    /// Where what is added to it in a pass is summed, in the marks buffer, with two words for each number.
    pub sums: Option<u32>,
}

impl Grid {
    pub fn new(id: GridId, shape: &scene::Grid, symbols: &Symbols, bound: &Bound, buffers: &mut BufferWords) -> Self {
        let table = symbols.cells(id);
        let stages = bound.stacks().filter(|stack| stack.scope(symbols).grid() == Some(id));
        let written = indices(stages.flat_map(Stack::calls).flat_map(|call| &call.writes), &[Namespace::Cell], table);
        let queries = bound.stacks().flat_map(Stack::calls).flat_map(|call| call.grid_queries());
        let added: BTreeSet<&str> = queries
            .filter(|(_, grid, query)| *grid == id && query.adds())
            .filter_map(|(_, _, query)| query.attribute())
            .collect();
        let columns = table.attributes.iter().enumerate().map(|(index, attribute)| {
            let words = shape.cells().saturating_mul(attribute.ty.words() as u32);
            let is_added = added.contains(attribute.name.as_str());
            CellColumn {
                name: attribute.name.clone(),
                ty: attribute.ty.clone(),
                default: attribute.default.clone(),
                start: (is_added || written.contains(&index) && !attribute.transient)
                    .then(|| allocate(&mut buffers.shared, words)),
                sums: is_added.then(|| allocate(&mut buffers.atomics, words.saturating_mul(2))),
            }
        });
        Self { shape: shape.clone(), columns: columns.collect() }
    }

    pub fn column(&self, name: &str) -> Option<&CellColumn> {
        self.columns.iter().find(|column| column.name == name)
    }

    /// The words of `Cells` in `shaders/kernel/cells.wgsl`.
    pub fn words(&self) -> Vec<u32> {
        let place = self.shape.corner().extend(self.shape.cell_size);
        [self.shape.resolution.extend(0).to_array(), place.to_array().map(f32::to_bits)].concat()
    }

    pub fn persistent(&self) -> impl Iterator<Item = PersistentRange> {
        self.columns.iter().filter_map(|column| {
            let start = column.start?;
            Some(PersistentRange {
                key: format!("grid {} {} {}", self.shape.name.value, column.name, column.ty.wgsl()),
                buffer: BufferKind::Shared,
                words: start..start + self.shape.cells() * column.default.len() as u32,
                initial: column.default.clone(),
            })
        })
    }
}

/// Finds the grid that a renderer shows, checks its attributes, and fills in the grid's name.
pub fn bind_grid_style(renderer: &mut GridStyle, grids: &[Grid], sink: &mut Diagnostics) {
    let Spanned { value: name, span } = &mut renderer.grid;
    let names = || grids.iter().map(|grid| grid.shape.name.value.as_str());
    let Some(index) = names().position(|known| known == name || name.is_empty() && grids.len() == 1) else {
        let message = match grids.len() {
            0 => "this renderer draws a grid, and its emitter has no `[[emitter.grid]]`".into(),
            _ if name.is_empty() => "this renderer needs the key `grid`, since its emitter has several".into(),
            _ => format!("this emitter has no grid `{name}`"),
        };
        return sink.push(Diagnostic::error(span, message).suggest(name, names()));
    };
    let grid = &grids[index];
    name.clone_from(&grid.shape.name.value);
    for Spanned { value: name, span } in [&renderer.attribute].into_iter().chain(&renderer.glow) {
        if grid.column(name).is_none_or(|column| column.ty.shape().is_none()) {
            let known = grid.columns.iter().filter(|column| column.start.is_some()).map(|column| column.name.as_str());
            sink.push(
                Diagnostic::error(span, format!("this grid has no number or vector `{name}`")).suggest(name, known),
            );
        }
    }
}
