//! Sorts a renderer's items by depth or by ribbon, with `shaders/sort/`.

use wgpu::BufferUsages as Usage;

use super::layouts::Layouts;
use crate::gpu::{Encoder, Gpu, PipelineCache, Timers};
use crate::program::{radix_sort, scan};
use crate::source::Diagnostic;

pub type SortPipelines = [wgpu::ComputePipeline; 3];

pub fn pipelines(cache: PipelineCache<'_>, layouts: &Layouts) -> Result<SortPipelines, Diagnostic> {
    let buffers = cache.code("sort_buffers")?;
    let [count, scan, scatter] = ["count_digits", "scan_digits", "scatter_pairs"]
        .map(|name| cache.compute(name, &[&buffers], &[&layouts.sort]));
    Ok([count?, scan?, scatter?])
}

pub struct Sorter {
    /// Each with its pipeline, its bind group and its workgroups.
    dispatches: Vec<(wgpu::ComputePipeline, wgpu::BindGroup, [u32; 2])>,
}

impl Sorter {
    /// It takes the pairs from the first buffer. With keys of an odd number of bytes it leaves them
    /// sorted in the second, and otherwise in the first. Its scans have at least `least_tiles`.
    pub fn new(
        gpu: &Gpu,
        layouts: &Layouts,
        [count, scan, scatter]: &SortPipelines,
        key_bytes: usize,
        least_tiles: u32,
        draws: &wgpu::Buffer,
        pairs: &[wgpu::Buffer; 2],
    ) -> Self {
        let capacity = (pairs[1].size() / 8) as u32;
        let (groups, table_words) = (
            radix_sort::groups(capacity),
            radix_sort::table_words(capacity),
        );
        let tiles = scan::tiles(table_words, 1).max(least_tiles);
        let table = gpu.buffer(
            "sort",
            u64::from(table_words + tiles * scan::TILE_WORDS) * 4,
            Usage::STORAGE,
        );
        let rounds = (0..key_bytes).flat_map(|byte| {
            let [first, second] = [0, 1].map(|scan_dispatch| {
                let round = gpu.buffer_of(
                    "sort",
                    &[8 * byte as u32, groups, scan_dispatch, table_words],
                    Usage::UNIFORM,
                );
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
            let scans = [first.clone(), second]
                .into_iter()
                .take(tiles.min(2) as usize)
                .map(|group| (scan.clone(), group, [1, tiles]));
            [(count.clone(), first.clone(), [groups, 1])]
                .into_iter()
                .chain(scans)
                .chain([(scatter.clone(), first, [groups, 1])])
        });
        Self {
            dispatches: rounds.collect(),
        }
    }

    pub fn record(&self, encoder: &mut Encoder, name: &str, timers: Option<&mut Timers>) {
        let timestamp_writes =
            timers.and_then(|timers| timers.compute(name, self.dispatches.len() as u32));
        let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
            label: Some(name),
            timestamp_writes,
        });
        for (pipeline, group, [x, y]) in &self.dispatches {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, group, &[]);
            pass.dispatch_workgroups(*x, *y, 1);
        }
    }
}

#[cfg(test)]
mod tests;
