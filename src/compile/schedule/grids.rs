//! The kernels that finish a pass's writes to grids.

use super::scheduler::Scheduler;
use crate::compile::codegen::{FusedKernel, Params};
use crate::module::Scalar;
use crate::program::{Dispatch, GROUP_SIZE, Header, KernelId, allocate};

impl Scheduler<'_> {
    /// Adds a kernel, followed by the kernels that commit its writes to the grid cells.
    pub fn add_with_grid_kernels(&mut self, fused: &FusedKernel) -> Vec<KernelId> {
        let (plan, header) = (
            self.plan,
            Header {
                first_pass: self.passes.len() as u32,
                ..fused.header
            },
        );
        let mut kernels = vec![self.add(fused)];
        if let (Some(emitter), Dispatch::Cells(index)) = (fused.emitter, fused.dispatch)
            && !fused.staged.is_empty()
        {
            let (mut table, mut lanes) = (Vec::new(), 0);
            for column in fused
                .staged
                .iter()
                .map(|id| &plan.grids[emitter][index].columns[*id])
            {
                let words = column.ty.words() as u32;
                let source = plan
                    .totals
                    .shared
                    .wrapping_add(allocate(&mut lanes, words).wrapping_mul(header.capacity));
                table.extend([source, column.start.unwrap_or(0), words, 0]);
            }
            kernels.push(self.engine_kernel_with(
                emitter,
                "commit",
                "commit_cells",
                fused.dispatch,
                Params::with_table(header, &table),
            ));
        }
        for (id, attributes) in &fused.added {
            let grid = plan.grid(*id);
            let table = attributes
                .iter()
                .map(|attribute| &grid.columns[*attribute])
                .flat_map(|column| {
                    let is_float = matches!(column.ty.shape(), Some((_, Scalar::F32)));
                    [
                        column.sums.unwrap_or(0),
                        column.start.unwrap_or(0),
                        column.ty.words() as u32,
                        is_float.into(),
                    ]
                });
            let params = Params::with_table(
                Header {
                    capacity: grid.shape.cells(),
                    ..header
                },
                &table.collect::<Vec<_>>(),
            );
            let dispatch = Dispatch::Groups(grid.shape.cells().div_ceil(GROUP_SIZE));
            kernels
                .push(self.engine_kernel_with(id.emitter, "scatter", "add_sums", dispatch, params));
        }
        kernels
    }
}
