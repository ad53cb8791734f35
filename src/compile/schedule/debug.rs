//! The kernels that run outside the step, and only while someone is looking.

use super::Scheduler;
use crate::compile::debug::INSPECTED_WORDS;
use crate::compile::kernel::Recipe;
use crate::compile::params::{Header, Params};
use crate::compile::program::Launch;
use crate::compile::scope::Group;

impl Scheduler<'_, '_> {
    pub fn inspecting_kernel(&mut self, emitter: usize) -> usize {
        let plan = &self.plan.emitters[emitter];
        let lanes = plan.layout.stored().flat_map(|column| &column.lanes).map(|lane| lane.packed());
        let header = Header { seen: self.plan.debugging.inspected, ..plan.header };
        let params = Params::with_table(header, &lanes.take(INSPECTED_WORDS as usize - 1).collect::<Vec<_>>());
        self.engine_kernel(emitter, "inspect", &["columns", "inspect"], Launch::Particles, params)
    }

    pub fn survey_kernel(&mut self) -> Option<usize> {
        let header = Header { seen: self.plan.debugging.distances?, ..self.header(None) };
        Some(self.fused_kernel(
            "system/distances".into(),
            &Recipe { surveys: true, ..Recipe::new(Group::System, None) },
            "survey",
            header,
        ))
    }
}
