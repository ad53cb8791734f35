//! Sorts a renderer's items by depth or by ribbon, with `shaders/sort/`.

use wgpu::BufferUsages as Usage;

use super::layouts::Layouts;
use super::pass::{Dispatch, compute};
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
    pub dispatches: Vec<Dispatch>,
}

impl Sorter {
    /// An even byte of the key takes the pairs from the first buffer to the second, and an odd one takes
    /// them back. Its scans have at least `least_tiles`.
    pub fn new(
        gpu: &Gpu,
        layouts: &Layouts,
        [count, scan, scatter]: &SortPipelines,
        key_bytes: std::ops::Range<usize>,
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
        let rounds = key_bytes.flat_map(|byte| {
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
                .map(|group| Dispatch::new(scan, &[&group], [1, tiles]));
            [Dispatch::new(count, &[&first], [groups, 1])]
                .into_iter()
                .chain(scans)
                .chain([Dispatch::new(scatter, &[&first], [groups, 1])])
        });
        Self {
            dispatches: rounds.collect(),
        }
    }

    pub fn record(&self, encoder: &mut Encoder, name: &str, timers: Option<&mut Timers>) {
        compute(encoder, name, &self.dispatches, timers);
    }
}

#[cfg(test)]
mod tests;
