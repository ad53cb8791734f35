//! Finds the joints of a ribbon or a tube whose emitter has no `links`, as `shaders/render/joints.wgsl`
//! describes them.

use wgpu::BufferUsages as Usage;

use super::layouts::Layouts;
use super::overlay::STRIDING_GROUPS;
use super::sort::{SortPipelines, Sorter};
use crate::gpu::{Encoder, Gpu, Timers};
use crate::program::{Emitter, RibbonIds};

#[derive(Clone)]
pub struct JointPipelines {
    pub bounds: wgpu::ComputePipeline,
    pub keys: wgpu::ComputePipeline,
    pub joints: wgpu::ComputePipeline,
    pub scan: wgpu::ComputePipeline,
}

pub struct Joiner {
    pipelines: JointPipelines,
    sorter: Option<Sorter>,
    rounds: Vec<wgpu::BindGroup>,
}

impl Joiner {
    /// The joints end up in the first of `joints`.
    pub fn new(
        gpu: &Gpu,
        layouts: &Layouts,
        (pipelines, sort): (&JointPipelines, Option<&SortPipelines>),
        (emitter, ids): (&Emitter, RibbonIds),
        draws: &wgpu::Buffer,
        [pairs, joints]: [&[wgpu::Buffer; 2]; 2],
    ) -> Self {
        let doublings = emitter.layout.room.next_power_of_two().ilog2();
        let rounds = (0..doublings.next_multiple_of(2)).map(|round| {
            let reach = gpu.buffer_of("reach", &[1 << round, 0, 0, 0], Usage::UNIFORM);
            let (from, to) = (&joints[round as usize % 2], &joints[1 - round as usize % 2]);
            gpu.bind_whole(
                &pipelines.scan.get_bind_group_layout(0),
                &[&reach, draws, from, to],
            )
        });
        Self {
            pipelines: pipelines.clone(),
            sorter: sort.filter(|_| ids == RibbonIds::Many).map(|sort| {
                Sorter::new(
                    gpu,
                    layouts,
                    sort,
                    0..4,
                    emitter.least_scan_tiles(),
                    draws,
                    pairs,
                )
            }),
            rounds: rounds.collect(),
        }
    }

    /// `groups` are those that the renderer is prepared with.
    pub fn record(
        &self,
        encoder: &mut Encoder,
        groups: [&wgpu::BindGroup; 3],
        name: &str,
        mut timers: Option<&mut Timers>,
    ) {
        let run = |encoder: &mut Encoder,
                   timers: Option<&mut Timers>,
                   pipeline,
                   rounds: &[wgpu::BindGroup]| {
            let timestamp_writes =
                timers.and_then(|timers| timers.compute(name, 1 + rounds.len() as u32));
            let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
                label: Some(name),
                timestamp_writes,
            });
            pass.set_pipeline(pipeline);
            (0..)
                .zip(groups)
                .for_each(|(index, group)| pass.set_bind_group(index, group, &[]));
            pass.dispatch_workgroups(STRIDING_GROUPS, 1, 1);
            for round in rounds {
                pass.set_pipeline(&self.pipelines.scan);
                pass.set_bind_group(0, round, &[]);
                pass.dispatch_workgroups(STRIDING_GROUPS, 1, 1);
            }
        };
        for pipeline in [&self.pipelines.bounds, &self.pipelines.keys] {
            run(encoder, timers.as_deref_mut(), pipeline, &[]);
        }
        self.sorter
            .iter()
            .for_each(|sorter| sorter.record(encoder, name, timers.as_deref_mut()));
        run(encoder, timers, &self.pipelines.joints, &self.rounds);
    }
}
