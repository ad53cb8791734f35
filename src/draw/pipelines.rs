//! The pipelines that draw a program, built from `shaders/draw/`.

use std::collections::HashMap;

use wgpu::BufferBindingType::{Storage, Uniform};
use wgpu::ShaderStages as Stages;

use super::FORMAT;
use crate::module::fingerprint;
use crate::sim::Gpu;
use crate::source::{Diagnostic, Files};

pub const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

#[derive(Clone)]
pub struct Layouts {
    pub view: wgpu::BindGroupLayout,
    /// What the compute shaders write.
    pub results: wgpu::BindGroupLayout,
    pub fields: wgpu::BindGroupLayout,
}

pub struct Pipelines {
    pub(super) layouts: Layouts,
    pub(super) ground: wgpu::RenderPipeline,
    pub(super) sprites: wgpu::RenderPipeline,
    pub(super) arrows: wgpu::RenderPipeline,
    pub(super) count: wgpu::ComputePipeline,
    pub(super) measure: wgpu::ComputePipeline,
}

/// The latest pipeline of each name, with a hash of its code.
pub struct DrawCache {
    gpu: Gpu,
    layouts: Layouts,
    render: HashMap<&'static str, (u64, wgpu::RenderPipeline)>,
    compute: HashMap<&'static str, (u64, wgpu::ComputePipeline)>,
}

impl DrawCache {
    pub fn new(gpu: &Gpu) -> Self {
        let (uniform, read, write) =
            ((Uniform, false), (Storage { read_only: true }, false), (Storage { read_only: false }, false));
        let layouts = Layouts {
            view: gpu.bind_group_layout(Stages::VERTEX_FRAGMENT, &[uniform]),
            results: gpu.bind_group_layout(Stages::COMPUTE, &[write, write]),
            fields: gpu.bind_group_layout(Stages::VERTEX_FRAGMENT | Stages::COMPUTE, &[uniform, read, read, read]),
        };
        Self { gpu: gpu.clone(), layouts, render: HashMap::new(), compute: HashMap::new() }
    }

    pub fn build(&mut self, files: &mut Files) -> Result<Pipelines, Diagnostic> {
        Ok(Pipelines {
            layouts: self.layouts.clone(),
            ground: self.render(files, &["ground", "view"])?,
            sprites: self.render(files, &["sprites", "view", "fields", "tint"])?,
            arrows: self.render(files, &["arrows", "view", "fields"])?,
            count: self.compute(files, &["count", "fields"])?,
            measure: self.compute(files, &["measure", "fields"])?,
        })
    }

    fn compute(&mut self, files: &mut Files, shaders: &[&'static str]) -> Result<wgpu::ComputePipeline, Diagnostic> {
        let (gpu, layouts) = (&self.gpu, &self.layouts);
        cached(gpu, &mut self.compute, files, shaders, |code| {
            gpu.compute_pipeline(shaders[0], code, Some(&gpu.pipeline_layout(&[&layouts.results, &layouts.fields])))
        })
    }

    fn render(&mut self, files: &mut Files, shaders: &[&'static str]) -> Result<wgpu::RenderPipeline, Diagnostic> {
        let (gpu, layouts) = (&self.gpu, &self.layouts);
        let groups = [&layouts.view, &layouts.fields];
        cached(gpu, &mut self.render, files, shaders, |code| {
            let module = &gpu.shader(shaders[0], code);
            let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
            let targets = &[Some(wgpu::ColorTargetState { format: FORMAT, blend, write_mask: wgpu::ColorWrites::ALL })];
            gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(shaders[0]),
                layout: Some(&gpu.pipeline_layout(&groups[..1 + usize::from(shaders.contains(&"fields"))])),
                vertex: wgpu::VertexState {
                    module,
                    entry_point: None,
                    compilation_options: Default::default(),
                    buffers: &[],
                },
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point: None,
                    compilation_options: Default::default(),
                    targets,
                }),
                primitive: Default::default(),
                // Depth is reversed, for precision far away.
                depth_stencil: Some(wgpu::DepthStencilState {
                    format: DEPTH_FORMAT,
                    depth_write_enabled: Some(false),
                    depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
                    stencil: Default::default(),
                    bias: Default::default(),
                }),
                multisample: Default::default(),
                multiview_mask: None,
                cache: None,
            })
        })
    }
}

/// Joins shaders and makes a pipeline of them, unless their code is unchanged. The first names it.
fn cached<T: Clone>(
    gpu: &Gpu,
    known: &mut HashMap<&'static str, (u64, T)>,
    files: &mut Files,
    shaders: &[&'static str],
    create: impl FnOnce(&str) -> T,
) -> Result<T, Diagnostic> {
    let sources =
        shaders.iter().map(|name| files.shader(&format!("draw/{name}.wgsl"))).collect::<Result<Vec<_>, _>>()?;
    let code = sources.iter().map(|file| file.text.as_str()).collect::<Vec<_>>().join("\n");
    let key = fingerprint(&code);
    if let Some((_, pipeline)) = known.get(shaders[0]).filter(|(known, _)| *known == key) {
        return Ok(pipeline.clone());
    }
    let pipeline = gpu.guarded(|| create(&code)).map_err(|why| Diagnostic::error(&sources[0].span(0..0), why))?;
    known.insert(shaders[0], (key, pipeline.clone()));
    Ok(pipeline)
}
