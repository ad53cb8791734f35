//! Generates access to grids: a stage's own cell, and any module's grid queries.

use super::KernelWriter;
use crate::compile::check::{Call, Role, grid_signature};
use crate::compile::wgsl::names;
use crate::module::{GridQuery, Scalar};
use crate::program::{CellColumn, Grid, allocate};

/// The variable that records whether something non-finite was added to an attribute.
pub(super) fn added_flag(attribute: &str) -> String {
    format!("added_non_finite_{attribute}")
}

impl KernelWriter<'_> {
    /// WGSL that gives an attribute of the cell with an index.
    fn cell_value(&mut self, column: &CellColumn, index: &str) -> String {
        let Some(start) = column.start.map(|start| self.params.word(start)) else {
            return column.ty.literal(&column.default);
        };
        column.ty.decode(|word| {
            format!(
                "shared_data[{start} + {index} * {}u + {word}u]",
                column.ty.words()
            )
        })
    }

    fn cells(&mut self, grid: &Grid) -> String {
        let function = if grid.transform.is_some() {
            "local_cells_at"
        } else {
            "cells_at"
        };
        format!("{function}({})", self.params.list(&grid.words()))
    }

    pub(super) fn load_cell(&mut self) {
        let Some(grid) = self.scope.grid().map(|id| self.plan.grid(id)) else {
            return;
        };
        let cells = self.cells(grid);
        self.statement("particle_id = slot;");
        for index in &self.read | &self.written {
            let value = match self.attribute(index).role {
                Some(Role::CellCoordinates) => format!("coordinates_of({cells}, slot)"),
                Some(_) => format!("cell_center({cells}, slot)"),
                None => self.cell_value(&grid.columns[index], "slot"),
            };
            let variable = self.own(index);
            self.statement(format!("{variable} = {value};"));
        }
    }

    pub(super) fn store_cell(&mut self) {
        let Some(grid) = self.scope.grid().map(|id| self.plan.grid(id)) else {
            return;
        };
        let staged = self.spec.staged(self.plan);
        for index in self.written.clone() {
            let CellColumn {
                ty,
                start: Some(start),
                ..
            } = &grid.columns[index]
            else {
                continue;
            };
            let words = ty.words() as u32;
            let start = match staged.contains(&index) {
                true => format!(
                    "params.scratch + {}u * params.capacity",
                    allocate(&mut self.scratch_lanes, words)
                ),
                false => self.params.word(*start),
            };
            for (word, (leaf, scalar)) in ty.leaves(&self.own(index)).into_iter().enumerate() {
                self.statement(format!(
                    "shared_data[{start} + slot * {words}u + {word}u] = {};",
                    scalar.encode(&leaf)
                ));
            }
        }
    }

    /// Defines the functions for a unit's grid queries.
    pub(super) fn grids(&mut self, call: &Call, unit: usize) {
        for (input, id, query) in call.grid_queries() {
            let grid = self.plan.grid(id);
            let column = query.attribute().and_then(|name| grid.column(name));
            let ty = column.map(|column| self.code.declare(&column.ty));
            let Some((parameters, result)) = grid_signature(query, ty.as_deref()) else {
                continue;
            };
            let mut body = vec![format!("let cells = {};", self.cells(grid))];
            match (query, column) {
                (GridQuery::Resolution, _) => body.push("return cells.resolution;".into()),
                (GridQuery::CellSize, _) => body.push("return cells.size;".into()),
                (GridQuery::Axes, _) => body.push("return cells.axes;".into()),
                (_, None) => body.push("return cells.corner;".into()),
                (_, Some(column)) => body.extend(self.access(query, column, grid)),
            }
            let (name, result) = (
                names::grid(unit, input, query),
                result.map(|ty| format!(" -> {ty}")).unwrap_or_default(),
            );
            self.code.line(format!(
                "fn {name}({parameters}){result} {{\n    {}\n}}",
                body.join("\n    ")
            ));
        }
    }

    /// The corners are unrolled, because a loop would count against the loop budget on some
    /// drivers.
    fn access(&mut self, query: &GridQuery, column: &CellColumn, grid: &Grid) -> Vec<String> {
        let corners = 0..if grid.shape.resolution.z == 1 { 4 } else { 8 };
        let corners = corners.map(|corner| format!("trilinear_corner(cells, position, {corner}u)"));
        match query {
            GridQuery::Sample(_) => {
                let mut statements = vec![format!("var sum = {}();", column.ty.wgsl())];
                let value = self.cell_value(column, "corner.index");
                statements.extend(corners.map(|corner| {
                    format!("{{ let corner = {corner}; sum += corner.weight * {value}; }}")
                }));
                [statements, vec!["return sum;".into()]].concat()
            }
            GridQuery::Scatter(_) => {
                let adds = self.additions(column, "corner.index", "(corner.weight * value)");
                let shares = corners.map(|corner| format!("{{ let corner = {corner}; {adds} }}"));
                ["if !contains_position(cells, position) { return; }".into()]
                    .into_iter()
                    .chain(shares)
                    .collect()
            }
            GridQuery::Add(_) => {
                vec![
                    "if !contains_cell(cells, cell) { return; }".into(),
                    self.additions(column, "index_of_cell(cells, cell)", "value"),
                ]
            }
            _ => vec![
                "let index = index_of_cell(cells, cell);".into(),
                format!("return {};", self.cell_value(column, "index")),
            ],
        }
    }

    fn additions(&mut self, column: &CellColumn, index: &str, value: &str) -> String {
        let (sums, words) = (
            self.params.word(column.sums.unwrap_or(0)),
            column.ty.words(),
        );
        let flag = added_flag(&column.name);
        if self.declared.insert(flag.clone()) {
            self.code.line(format!("var<private> {flag}: bool;"));
        }
        let adds = column
            .ty
            .leaves(value)
            .into_iter()
            .enumerate()
            .map(|(word, (leaf, scalar))| {
                let at = format!("{sums} + 2u * ({index} * {words}u + {word}u)");
                if scalar == Scalar::F32 {
                    format!("add_float({at}, {leaf}); {flag} |= is_non_finite({leaf});")
                } else {
                    format!("atomicAdd(&atomics[{at}], {});", scalar.encode(&leaf))
                }
            });
        adds.collect::<Vec<_>>().join(" ")
    }
}
