//! Blended draws that are sorted together. `shaders/groups/shared_header.wgsl` says how.

use wgpu::BufferUsages as Usage;

use super::builder::PipelineBuilder;
use super::layouts::Layouts;
use super::pass::{Dispatch, compute};
use super::shared_list::{ListPipelines, Listed, MergedList, striding};
use crate::gpu::{Encoder, Gpu, Timers};
use crate::program::SharedList;
use crate::source::Diagnostic;

/// Each member has a draw command for each slice, whether or not the slice is used.
const MAX_SLICES: u32 = 256;
const MAX_COMMANDS: u32 = 2048;
const LEAST_SLICES: u32 = 32;
/// The size of an indexed draw's arguments.
const ARGUMENT_BYTES: u64 = 20;

pub struct GroupPipelines {
    list: ListPipelines,
    count: wgpu::ComputePipeline,
    cut: wgpu::ComputePipeline,
    size: wgpu::ComputePipeline,
}

impl GroupPipelines {
    pub fn new(builder: &PipelineBuilder<'_>) -> Result<Self, Diagnostic> {
        let (cache, layouts) = (builder.cache, builder.layouts);
        Ok(Self {
            list: ListPipelines::new(builder)?,
            count: cache.compute("count_descents", &[], &[&layouts.cutting])?,
            cut: cache.compute("cut_slices", &[], &[&layouts.cutting])?,
            size: cache.compute("size_slices", &[], &[&layouts.sizing])?,
        })
    }
}

pub struct SortGroup {
    pub name: String,
    /// Their indices among the scene's draws.
    pub members: Vec<usize>,
    pub slices: u32,
    list: MergedList,
    arguments: wgpu::Buffer,
    dispatches: Vec<Dispatch>,
}

impl SortGroup {
    /// Each member has its index, its list, the indices of one instance of its draw, and the items in that.
    pub fn new(
        gpu: &Gpu,
        layouts: &Layouts,
        pipelines: &GroupPipelines,
        name: &str,
        members: &[(usize, &Listed, [u32; 2])],
    ) -> Self {
        let (lists, count) = (
            Vec::from_iter(members.iter().map(|(_, list, _)| *list)),
            members.len() as u32,
        );
        // Each descent has an item on one side that is not of the largest member.
        let capacities = lists.iter().map(|list| list.capacity);
        let enough = 1 + capacities.clone().sum::<u32>() - capacities.max().unwrap_or(0);
        let slices = enough.min((MAX_COMMANDS / count).clamp(LEAST_SLICES, MAX_SLICES));
        let list = MergedList::new(gpu, &lists, slices, slices * count);
        let arguments = gpu.buffer(
            "slices",
            u64::from(slices * count) * ARGUMENT_BYTES,
            Usage::STORAGE | Usage::INDIRECT,
        );
        let uniforms = [0, 1].map(|scan_dispatch| {
            let mut words = vec![slices, count, scan_dispatch, list.capacity];
            words.extend(
                members
                    .iter()
                    .flat_map(|&(_, _, [indices, batch])| [indices, batch, 0, 0]),
            );
            words.resize(4 + 4 * SharedList::MAX_DRAWS, 0);
            gpu.buffer_of("group", &words, Usage::UNIFORM)
        });
        let cutting = uniforms.each_ref().map(|uniform| {
            gpu.bind_whole(&layouts.cutting, &[uniform, &list.pairs[1], &list.header])
        });
        let sizing = gpu.bind_whole(
            &layouts.sizing,
            &[&uniforms[0], &list.header, &list.pairs[0], &arguments],
        );

        let mut dispatches = list.appends(gpu, layouts, &pipelines.list, &lists, true);
        dispatches.extend(list.sort(gpu, layouts, &pipelines.list, 0..3));
        dispatches.push(Dispatch::new(
            &pipelines.count,
            &[&cutting[0]],
            [striding(list.capacity), 1],
        ));
        let scans = cutting.iter().take(list.tiles as usize);
        dispatches
            .extend(scans.map(|group| Dispatch::new(&pipelines.cut, &[group], [1, list.tiles])));
        dispatches.extend(list.sort(gpu, layouts, &pipelines.list, 3..4));
        dispatches.push(Dispatch::new(
            &pipelines.size,
            &[&sizing],
            [(slices * count).div_ceil(64), 1],
        ));
        Self {
            name: name.into(),
            members: members.iter().map(|(index, ..)| *index).collect(),
            slices,
            list,
            arguments,
            dispatches,
        }
    }

    /// The sorted pairs, followed by the ranges.
    pub fn order(&self) -> &wgpu::Buffer {
        &self.list.pairs[0]
    }

    /// Where a member's range is in `order`, for each slice.
    pub fn ranges(&self, member: usize) -> impl Iterator<Item = u32> {
        (0..self.slices).map(move |slice| self.list.capacity + self.command(slice, member))
    }

    /// The buffer and the offset of the arguments for a member's part of a slice.
    pub fn arguments(&self, slice: u32, member: usize) -> (&wgpu::Buffer, u64) {
        (
            &self.arguments,
            u64::from(self.command(slice, member)) * ARGUMENT_BYTES,
        )
    }

    fn command(&self, slice: u32, member: usize) -> u32 {
        slice * self.members.len() as u32 + member as u32
    }

    pub fn sort(&self, encoder: &mut Encoder, timers: Option<&mut Timers>) {
        self.list.clear(encoder);
        compute(
            encoder,
            &format!("{}_sort", self.name),
            &self.dispatches,
            timers,
        );
    }
}
