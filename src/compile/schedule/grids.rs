//! The kernels that finish a pass's writes to grids.

use std::collections::{BTreeMap, BTreeSet};

use super::Scheduler;
use crate::compile::call::Call;
use crate::compile::kernel::KernelSpec;
use crate::compile::layout::allocate;
use crate::compile::params::{Header, Params};
use crate::compile::program::Dispatch;
use crate::compile::symbols::GridId;
use crate::compile::types::Scalar;

/// As in `shaders/kernel/bindings.wgsl`.
const GROUP_SIZE: u32 = 256;

impl<'a> Scheduler<'a, '_> {
    pub(super) fn grid_kernels(&mut self, spec: &KernelSpec<'a>, header: Header) -> Vec<usize> {
        let mut kernels = Vec::new();
        let staged = spec.staged(self.plan);
        if let Some(id) = spec.scope(self.plan).grid().filter(|_| !staged.is_empty()) {
            let (mut table, mut lanes) = (Vec::new(), 0);
            for column in staged.iter().map(|index| &self.plan.grid(id).columns[*index]) {
                let words = column.ty.words() as u32;
                let source =
                    self.plan.buffers.shared.wrapping_add(allocate(&mut lanes, words).wrapping_mul(header.capacity));
                table.extend([source, column.start.unwrap_or(0), words, 0]);
            }
            kernels.push(self.engine_kernel(
                id.0,
                "commit",
                &["commit_cells"],
                Dispatch::Cells(id.1),
                Params::with_table(header, &table),
            ));
        }
        let mut added: BTreeMap<GridId, BTreeSet<&str>> = BTreeMap::new();
        for (_, id, query) in spec.calls().flat_map(Call::grid_queries).filter(|(_, _, query)| query.adds()) {
            added.entry(id).or_default().extend(query.attribute());
        }
        for (id, names) in added {
            let grid = self.plan.grid(id);
            let table = names.iter().filter_map(|name| grid.column(name)).flat_map(|column| {
                let is_float = matches!(column.ty.shape(), Some((_, Scalar::F32)));
                [column.sums.unwrap_or(0), column.start.unwrap_or(0), column.ty.words() as u32, is_float.into()]
            });
            let params =
                Params::with_table(Header { capacity: grid.shape.cells(), ..header }, &table.collect::<Vec<_>>());
            let dispatch = Dispatch::Groups(grid.shape.cells().div_ceil(GROUP_SIZE));
            kernels.push(self.engine_kernel(id.0, "scatter", &["add_sums"], dispatch, params));
        }
        kernels
    }
}
