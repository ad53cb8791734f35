//! Sorts a renderer's items by depth or by ribbon, with `shaders/sort/`.

use wgpu::BufferUsages as Usage;

use super::layouts::Layouts;
use crate::gpu::Encoder;
use crate::gpu::{Gpu, PipelineCache, Timers};
use crate::source::Diagnostic;

const ITEMS_PER_GROUP: u32 = 2048;
const MAX_GROUPS: u32 = 512;
const DIGITS: u64 = 256;

pub type SortPipelines = [wgpu::ComputePipeline; 3];

pub fn pipelines(cache: PipelineCache<'_>, layouts: &Layouts) -> Result<SortPipelines, Diagnostic> {
    let [count, scan, scatter] = ["count_digits", "scan_digits", "scatter_pairs"]
        .map(|name| cache.compute(name, &[], &[&layouts.sort]));
    Ok([count?, scan?, scatter?])
}

pub struct Sorter {
    groups: u32,
    rounds: Vec<wgpu::BindGroup>,
}

impl Sorter {
    /// It takes the pairs from the first buffer. With keys of an odd number of bytes it leaves them
    /// sorted in the second, and otherwise in the first.
    pub fn new(
        gpu: &Gpu,
        layouts: &Layouts,
        capacity: u32,
        key_bytes: usize,
        draws: &wgpu::Buffer,
        pairs: &[wgpu::Buffer; 2],
    ) -> Self {
        let groups = capacity.div_ceil(ITEMS_PER_GROUP).min(MAX_GROUPS);
        let table = gpu.buffer("sort", u64::from(groups) * DIGITS * 4, Usage::STORAGE);
        let rounds = (0..key_bytes).map(|byte: usize| {
            let round = gpu.buffer_of("sort", &[8 * byte as u32, groups, 0, 0], Usage::UNIFORM);
            gpu.bind_whole(
                &layouts.sort,
                &[
                    &round,
                    draws,
                    &pairs[byte % 2],
                    &pairs[1 - byte % 2],
                    &table,
                ],
            )
        });
        Self {
            groups,
            rounds: rounds.collect(),
        }
    }

    pub fn record(
        &self,
        encoder: &mut Encoder,
        pipelines: &SortPipelines,
        name: &str,
        timers: Option<&mut Timers>,
    ) {
        let timestamp_writes =
            timers.and_then(|timers| timers.compute(name, 3 * self.rounds.len() as u32));
        let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
            label: Some(name),
            timestamp_writes,
        });
        for round in &self.rounds {
            pass.set_bind_group(0, round, &[]);
            for (pipeline, groups) in pipelines.iter().zip([self.groups, 1, self.groups]) {
                pass.set_pipeline(pipeline);
                pass.dispatch_workgroups(groups, 1, 1);
            }
        }
    }
}
