//! Blended draws that are sorted together. `shaders/groups/shared_header.wgsl` says how.

use wgpu::BufferUsages as Usage;

use super::builder::PipelineBuilder;
use super::layouts::Layouts;
use super::pass::{Dispatch, compute};
use super::shared_list::{DESCENTS, ListPipelines, Listed, MergedList, striding};
use crate::gpu::{Encoder, Gpu, Readback, Timers};
use crate::program::SharedList;
use crate::source::Diagnostic;

/// Each member has a draw command for each slice, whether or not the slice is used. A picture that is
/// saved can afford more of them than a live frame.
const MAX_COMMANDS: u32 = 8192;
const MAX_LIVE_COMMANDS: u32 = 2048;
const LEAST_SLICES: u32 = 64;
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
    /// The slices of this frame, and the most that it has room for.
    pub slices: u32,
    most_slices: u32,
    /// Of a recent frame.
    descents: Option<u32>,
    readback: Readback,
    uniforms: [wgpu::Buffer; 2],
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
        let slices = enough.min(MAX_COMMANDS / count);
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
            gpu.buffer_of("group", &words, Usage::UNIFORM | Usage::COPY_DST)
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
            slices: 0,
            most_slices: slices,
            descents: None,
            readback: Readback::new(gpu, 1),
            uniforms,
            list,
            arguments,
            dispatches,
        }
    }

    /// Chooses this frame's slices: all for a picture that `is_saved`, and otherwise twice what a recent
    /// frame needed.
    pub fn fit(&mut self, is_saved: bool) {
        self.descents = self.readback.take().map(|words| words[0]).or(self.descents);
        let live = (MAX_LIVE_COMMANDS / self.members.len() as u32).max(LEAST_SLICES);
        let wanted = self.descents.map_or(live, |descents| {
            (2 * descents).next_power_of_two().clamp(LEAST_SLICES, live)
        });
        self.slices = if is_saved {
            self.most_slices
        } else {
            wanted.min(self.most_slices)
        };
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

    pub fn sort(&mut self, encoder: &mut Encoder, timers: Option<&mut Timers>) {
        self.uniforms
            .iter()
            .for_each(|uniform| encoder.write(uniform, 0, &[self.slices]));
        self.list.clear(encoder);
        compute(
            encoder,
            &format!("{}_sort", self.name),
            &self.dispatches,
            timers,
        );
        self.readback
            .record(encoder, &[(&self.list.header, DESCENTS, 1)]);
    }
}
