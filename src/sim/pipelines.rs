//! Hands a program's kernels to the driver, each distinct one once.

use wgpu::BufferBindingType::{Storage, Uniform};

use super::Gpu;
use super::bake::SdfBaker;
use crate::compile::Program;
use crate::module::fingerprint;
use crate::source::{Snippet, Store};

/// A program with its pipelines.
pub struct Executable {
    pub program: Program,
    /// One for each kernel.
    pub(super) pipelines: Vec<wgpu::ComputePipeline>,
    pub(super) migrate: wgpu::ComputePipeline,
    /// Data from files, and the baked meshes.
    pub(super) assets: wgpu::Buffer,
    pub(super) shared_layout: wgpu::BindGroupLayout,
    pub(super) emitter_layout: wgpu::BindGroupLayout,
}

/// The pipelines of the last good version, by a hash of their code.
pub struct PipelineCache {
    gpu: Gpu,
    shared_layout: wgpu::BindGroupLayout,
    emitter_layout: wgpu::BindGroupLayout,
    known: Store<wgpu::ComputePipeline>,
    baker: SdfBaker,
}

impl PipelineCache {
    pub fn new(gpu: &Gpu) -> Self {
        let layout = |buffers: &[_]| gpu.bind_group_layout(wgpu::ShaderStages::COMPUTE, buffers);
        let (dynamic, storage) = ((Uniform, true), (Storage { read_only: false }, false));
        Self {
            gpu: gpu.clone(),
            shared_layout: layout(&[
                (Uniform, false),
                dynamic,
                dynamic,
                dynamic,
                storage,
                storage,
                storage,
                (Uniform, false),
                (Storage { read_only: true }, false),
            ]),
            emitter_layout: layout(&[storage, storage, (Uniform, false)]),
            known: Store::default(),
            baker: SdfBaker::default(),
        }
    }

    pub fn build(&mut self, program: Program, migrate: &Snippet, bake: &Snippet) -> Result<Executable, String> {
        let gpu = &self.gpu;
        let layout = gpu.pipeline_layout(&[&self.shared_layout, &self.emitter_layout]);
        let mut pipeline = |name: &str, key: u64, code: &str, layout: Option<&wgpu::PipelineLayout>| {
            let made = self.known.get(key, |_| gpu.with_error_scope(|| gpu.compute_pipeline(name, code, layout)));
            made.map(|made| (*made).clone()).map_err(|why| format!("the driver rejects `{name}`: {why}"))
        };
        let pipelines =
            program.kernels.iter().map(|kernel| pipeline(&kernel.name, kernel.key, &kernel.code, Some(&layout)));
        let pipelines = pipelines.collect::<Result<_, _>>()?;
        let migrate = pipeline("migrate", fingerprint(&migrate.text), &migrate.text, None)?;
        let assets = self.baker.assets(gpu, &program, &bake.text)?;
        self.known.forget_unused();
        let (shared_layout, emitter_layout) = (self.shared_layout.clone(), self.emitter_layout.clone());
        Ok(Executable { program, pipelines, migrate, assets, shared_layout, emitter_layout })
    }
}
