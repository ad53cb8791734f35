//! Decides which attributes of a grid's cells are stored, and where.

use std::collections::BTreeSet;

use crate::compile::check::{Checked, Stack, indices};
use crate::module::Namespace;
use crate::module::Type;
use crate::program::{BufferWords, CellColumn, Grid, Record, allocate};
use crate::scene::GridId;

pub fn place(id: GridId, checked: &Checked, buffers: &mut BufferWords) -> Grid {
    let (symbols, shape) = (
        &checked.symbols,
        checked.scene.emitters[id.emitter].grids[id.index].shape,
    );
    let table = symbols.cells(id);
    let stages = checked
        .stacks()
        .filter(|stack| stack.scope(symbols).grid() == Some(id));
    let written = indices(
        stages.flat_map(Stack::calls).flat_map(|call| &call.writes),
        &[Namespace::Cell],
        table,
    );
    let queries = checked
        .stacks()
        .flat_map(Stack::calls)
        .flat_map(|call| call.grid_queries());
    let added: BTreeSet<&str> = queries
        .filter(|(_, grid, query)| *grid == id && query.adds())
        .filter_map(|(_, _, query)| query.attribute())
        .collect();
    let columns = table
        .attributes
        .iter_enumerated()
        .map(|(index, attribute)| {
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
    Grid {
        name: symbols.grid(id).name.clone(),
        shape,
        transform: None,
        columns: columns.collect(),
    }
}

/// The offsets for `Grid::transform`.
pub fn transform_in(record: &Record) -> [Option<u32>; 3] {
    [
        ("position", Type::VEC3),
        ("orientation", Type::VEC4),
        ("scale", Type::F32),
    ]
    .map(|(name, ty)| {
        record
            .variables
            .iter()
            .find(|variable| variable.name == name && variable.ty == ty)?
            .offset
    })
}
