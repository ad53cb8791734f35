//! A program together with its compute pipelines.

use index_vec::IndexVec;
use wgpu::BufferBindingType::{Storage, Uniform};

use super::assets;
use crate::gpu::{Gpu, PipelineCache};
use crate::program::{Kernel, KernelId, Program};
use crate::source::{Diagnostic, Memo};

pub struct Executable {
    pub program: Program,
    pub(super) pipelines: IndexVec<KernelId, wgpu::ComputePipeline>,
    pub(super) migrate: wgpu::ComputePipeline,
    pub(super) gather: wgpu::ComputePipeline,
    /// Only if the program has effects, and if it collides with depth.
    pub(super) copy_blocks: Option<wgpu::ComputePipeline>,
    pub(super) capture_depth: Option<super::depth::DepthPipelines>,
    /// Data from files, and the meshes' distance grids.
    pub(super) assets: wgpu::Buffer,
    pub(super) layouts: KernelLayouts,
}

/// Groups 0 and 1 of every kernel, as `shaders/kernel/bindings.wgsl` and `columns.wgsl` declare
/// them.
#[derive(Clone)]
pub struct KernelLayouts {
    pub shared: wgpu::BindGroupLayout,
    pub emitter: wgpu::BindGroupLayout,
    pipeline: wgpu::PipelineLayout,
}

impl KernelLayouts {
    fn new(gpu: &Gpu) -> Self {
        let layout = |buffers: &[_]| gpu.bind_group_layout(wgpu::ShaderStages::COMPUTE, buffers);
        let (uniform, dynamic, storage) = (
            (Uniform, false),
            (Uniform, true),
            (Storage { read_only: false }, false),
        );
        let shared = layout(&[
            uniform,
            dynamic,
            dynamic,
            dynamic,
            storage,
            storage,
            storage,
            uniform,
            (Storage { read_only: true }, false),
        ]);
        let emitter = layout(&[storage, storage, uniform]);
        Self {
            pipeline: gpu.pipeline_layout(&[&shared, &emitter]),
            shared,
            emitter,
        }
    }
}

impl Executable {
    /// The driver compiles only the kernels whose code is new.
    pub fn new(program: Program, gpu: &Gpu, memo: &Memo) -> Result<Self, Diagnostic> {
        let (cache, site) = (
            PipelineCache {
                gpu,
                memo,
                shaders: &program.shaders,
            },
            program.file.span(0..0),
        );
        let layouts = cache.get((), &site, || KernelLayouts::new(gpu))?;
        let create = |kernel: &Kernel| {
            gpu.compute_pipeline(&kernel.name, &kernel.code, Some(&layouts.pipeline))
        };
        let pipelines = cache.get_all(&program.kernels.raw, |kernel| kernel.key, create);
        let pipelines =
            program
                .kernels
                .iter()
                .zip(pipelines)
                .map(|(Kernel { name, .. }, pipeline)| {
                    pipeline.map_err(|why| {
                        Diagnostic::error(&site, format!("the driver rejects `{name}`: {why}"))
                    })
                });
        Ok(Self {
            pipelines: pipelines.collect::<Result<_, _>>()?,
            migrate: cache.compute("migrate", &[], &[])?,
            gather: cache.compute("gather", &[], &[])?,
            copy_blocks: program
                .effects
                .first()
                .map(|_| cache.compute("copy_blocks", &[], &[]))
                .transpose()?,
            capture_depth: program
                .colliders
                .depth
                .map(|_| super::depth::pipelines(cache))
                .transpose()?,
            assets: assets::buffer(&program, cache)?,
            layouts,
            program,
        })
    }
}
