//! A list into which several draws merge their items, with `shaders/groups/append_items.wgsl`.

use std::ops::Range;

use wgpu::BufferUsages as Usage;

use super::builder::PipelineBuilder;
use super::layouts::Layouts;
use super::overlay::STRIDING_GROUPS;
use super::pass::Dispatch;
use super::sort::{self, SortPipelines, Sorter};
use crate::gpu::{Encoder, Gpu};
use crate::program::scan;
use crate::source::Diagnostic;

/// As in `shaders/groups/shared_header.wgsl`.
pub const MERGED: u32 = 5;
pub const DESCENTS: u32 = 7;
const SLICE_KEYS: u32 = 288;

pub struct ListPipelines {
    append: wgpu::ComputePipeline,
    sort: SortPipelines,
}

impl ListPipelines {
    pub fn new(builder: &PipelineBuilder<'_>) -> Result<Self, Diagnostic> {
        Ok(Self {
            append: builder
                .cache
                .compute("append_items", &[], &[&builder.layouts.sort])?,
            sort: sort::pipelines(builder.cache, builder.layouts)?,
        })
    }
}

/// What one draw has listed, as in `shaders/render/preparing.wgsl`.
#[derive(Clone)]
pub struct Listed {
    pub draws: wgpu::Buffer,
    pub keyed: wgpu::Buffer,
    /// The most items at once.
    pub capacity: u32,
    pub least_tiles: u32,
}

pub struct MergedList {
    pub header: wgpu::Buffer,
    pub pairs: [wgpu::Buffer; 2],
    pub capacity: u32,
    /// The tiles of a scan over the pairs.
    pub tiles: u32,
    least_tiles: u32,
}

impl MergedList {
    /// The header has room for so many `slices`, and the first buffer of pairs for their `ranges`.
    pub fn new(gpu: &Gpu, members: &[&Listed], slices: u32, ranges: u32) -> Self {
        let capacity = members.iter().map(|member| member.capacity).sum();
        let least_tiles = members
            .iter()
            .map(|member| member.least_tiles)
            .max()
            .unwrap_or(1);
        let tiles = scan::tiles(capacity, 1).max(least_tiles);
        let words = SLICE_KEYS + slices + tiles * scan::TILE_WORDS;
        Self {
            header: gpu.buffer(
                "list",
                u64::from(words) * 4,
                Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST,
            ),
            pairs: [ranges, 0]
                .map(|extra| gpu.buffer("list", u64::from(capacity + extra) * 8, Usage::STORAGE)),
            capacity,
            tiles,
            least_tiles,
        }
    }

    /// A member's index goes into the highest byte of its keys, or without `marks_keys` of its items.
    pub fn appends(
        &self,
        gpu: &Gpu,
        layouts: &Layouts,
        pipelines: &ListPipelines,
        members: &[&Listed],
        marks_keys: bool,
    ) -> Vec<Dispatch> {
        let append = |(index, member): (u32, &&Listed)| {
            let [key, item] =
                [marks_keys, !marks_keys].map(|is_marked| u32::from(is_marked) * (index << 24));
            let uniform = gpu.buffer_of("member", &[index, 0, key, item], Usage::UNIFORM);
            let group = gpu.bind_whole(
                &layouts.sort,
                &[
                    &uniform,
                    &member.draws,
                    &member.keyed,
                    &self.header,
                    &self.pairs[0],
                ],
            );
            Dispatch::new(&pipelines.append, &[&group], [striding(member.capacity), 1])
        };
        (0..).zip(members).map(append).collect()
    }

    pub fn sort(
        &self,
        gpu: &Gpu,
        layouts: &Layouts,
        pipelines: &ListPipelines,
        key_bytes: Range<usize>,
    ) -> Vec<Dispatch> {
        Sorter::new(
            gpu,
            layouts,
            &pipelines.sort,
            key_bytes,
            self.least_tiles,
            &self.header,
            &self.pairs,
        )
        .dispatches
    }

    pub fn clear(&self, encoder: &mut Encoder) {
        encoder.clear_buffer(&self.header, 0, Some(u64::from(SLICE_KEYS) * 4));
    }
}

/// The workgroups of 64 threads that stride over up to so many items.
pub fn striding(items: u32) -> u32 {
    items.div_ceil(64).clamp(1, STRIDING_GROUPS)
}
