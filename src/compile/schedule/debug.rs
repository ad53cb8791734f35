//! The kernels that run outside the step, and only while someone is looking.

use super::Scheduler;
use crate::compile::debug::INSPECTED_WORDS;
use crate::compile::kernel::KernelSpec;
use crate::compile::params::{Header, Params};
use crate::compile::program::Dispatch;
use crate::compile::scope::Domain;

impl Scheduler<'_, '_> {
    pub fn inspect_kernel(&mut self, emitter: usize) -> usize {
        let plan = &self.plan.emitters[emitter];
        let lanes = plan.layout.stored().flat_map(|column| &column.lanes).map(|lane| lane.packed());
        let header = Header { shared_data: self.plan.debugging.inspected, ..plan.header };
        let params = Params::with_table(header, &lanes.take(INSPECTED_WORDS as usize - 1).collect::<Vec<_>>());
        self.engine_kernel(emitter, "inspect", &["columns", "inspect"], Dispatch::Particles, params)
    }

    pub fn sdf_slice_kernel(&mut self) -> Option<usize> {
        let header = Header { shared_data: self.plan.debugging.distances?, ..self.header(None) };
        Some(self.fused_kernel(
            "system/distances".into(),
            &KernelSpec { has_sdf_slice: true, ..KernelSpec::new(Domain::System, None) },
            "sample_sdf_slice",
            header,
        ))
    }
}
