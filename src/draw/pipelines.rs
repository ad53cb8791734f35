//! The pipelines that draw a program, built from `shaders/draw/`.

use std::collections::HashMap;
use std::hash::Hash;

use wgpu::BufferBindingType::{Storage, Uniform};
use wgpu::ShaderStages as Stages;

use super::FORMAT;
use super::grids::CELL_FORMAT;
use super::solids::Solid;
use crate::compile::{Collider, Program};
use crate::module::fingerprint;
use crate::scene::{Blend, Renderer};
use crate::sim::Gpu;
use crate::source::{Diagnostic, Files, Span};

pub const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

#[derive(Clone)]
pub struct Layouts {
    pub view: wgpu::BindGroupLayout,
    /// What the compute shaders write.
    pub results: wgpu::BindGroupLayout,
    pub fields: wgpu::BindGroupLayout,
    /// The directions that a tube's rings start from.
    pub sides: wgpu::BindGroupLayout,
    pub collider: wgpu::BindGroupLayout,
    /// What `shade_cells.wgsl` binds, and what draws its result.
    pub shaded_cells: wgpu::BindGroupLayout,
    pub grid: wgpu::BindGroupLayout,
    /// The depth buffer, with one sample and with several.
    pub depths: [wgpu::BindGroupLayout; 2],
    pub smooth: wgpu::Sampler,
}

pub struct Pipelines {
    pub(super) layouts: Layouts,
    /// More than one when there are hard edges to smooth.
    pub(super) samples: u32,
    pub(super) ground: wgpu::RenderPipeline,
    pub(super) arrows: wgpu::RenderPipeline,
    /// For each emitter, one for each renderer.
    pub(super) renderers: Vec<Vec<wgpu::RenderPipeline>>,
    pub(super) solids: Vec<Solid>,
    pub(super) count: wgpu::ComputePipeline,
    pub(super) measure: wgpu::ComputePipeline,
    pub(super) transport: wgpu::ComputePipeline,
    pub(super) shade_cells: wgpu::ComputePipeline,
}

/// What one build asked for, and what the build before it did.
struct Generations<K, V> {
    current: HashMap<K, V>,
    previous: HashMap<K, V>,
}

impl<K: Hash + Eq, V: Clone> Generations<K, V> {
    fn new() -> Self {
        Self { current: HashMap::new(), previous: HashMap::new() }
    }

    fn get(&mut self, key: K, gpu: &Gpu, blamed: &Span, create: impl FnOnce() -> V) -> Result<V, Diagnostic> {
        let known = self.current.get(&key).or(self.previous.get(&key)).cloned();
        let value = known.map_or_else(|| gpu.guarded(create), Ok).map_err(|why| Diagnostic::error(blamed, why))?;
        self.current.insert(key, value.clone());
        Ok(value)
    }

    fn forget_unused(&mut self) {
        self.previous = std::mem::take(&mut self.current);
    }
}

pub struct DrawCache {
    gpu: Gpu,
    layouts: Layouts,
    samples: u32,
    /// By a hash of the code, the samples, and whether it writes depth.
    render: Generations<(u64, u32, bool), wgpu::RenderPipeline>,
    compute: Generations<u64, wgpu::ComputePipeline>,
    meshes: Generations<Option<u64>, wgpu::Buffer>,
}

pub fn is_opaque(renderer: &Renderer) -> bool {
    matches!(renderer, Renderer::Slice { .. } | Renderer::Tube { .. } | Renderer::Ribbon { blend: Blend::Opaque, .. })
}

impl DrawCache {
    pub fn new(gpu: &Gpu) -> Self {
        let [uniform, read, write] =
            [Uniform, Storage { read_only: true }, Storage { read_only: false }].map(|kind| (kind, false));
        let buffer =
            |(ty, has_dynamic_offset)| wgpu::BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: None };
        let view_dimension = wgpu::TextureViewDimension::D3;
        let written = wgpu::BindingType::StorageTexture {
            access: wgpu::StorageTextureAccess::WriteOnly,
            format: CELL_FORMAT,
            view_dimension,
        };
        let sampled =
            wgpu::BindingType::Texture { sample_type: Default::default(), view_dimension, multisampled: false };
        let depth = |multisampled: bool| wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Depth,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled,
        };
        let linear = wgpu::FilterMode::Linear;
        let layouts = Layouts {
            shaded_cells: gpu.mixed_layout(Stages::COMPUTE, [buffer(uniform), buffer(read), written]),
            grid: gpu.mixed_layout(
                Stages::VERTEX_FRAGMENT,
                [buffer(uniform), sampled, wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering)],
            ),
            depths: [false, true].map(|multisampled| gpu.mixed_layout(Stages::FRAGMENT, [depth(multisampled)])),
            smooth: gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                mag_filter: linear,
                min_filter: linear,
                ..Default::default()
            }),
            view: gpu.bind_group_layout(Stages::VERTEX_FRAGMENT | Stages::COMPUTE, &[uniform]),
            results: gpu.bind_group_layout(Stages::COMPUTE, &[write, write, write]),
            fields: gpu.bind_group_layout(Stages::VERTEX_FRAGMENT | Stages::COMPUTE, &[uniform, read, read, read]),
            sides: gpu.bind_group_layout(Stages::VERTEX, &[read]),
            collider: gpu.bind_group_layout(Stages::VERTEX_FRAGMENT, &[uniform, uniform, read]),
        };
        Self {
            gpu: gpu.clone(),
            layouts,
            samples: 1,
            render: Generations::new(),
            compute: Generations::new(),
            meshes: Generations::new(),
        }
    }

    pub fn build(&mut self, program: &Program, files: &mut Files) -> Result<Pipelines, Diagnostic> {
        let visible = || (0..).zip(&program.colliders.all).filter(|(_, collider)| collider.color.is_some());
        let has_edges =
            visible().next().is_some() || program.emitters.iter().flat_map(|emitter| &emitter.renderers).any(is_opaque);
        self.samples = if has_edges { 4 } else { 1 };
        let mut renderers = Vec::new();
        for emitter in &program.emitters {
            renderers.push(
                emitter.renderers.iter().map(|renderer| self.renderer(renderer, files)).collect::<Result<_, _>>()?,
            );
        }
        let pipelines = Pipelines {
            layouts: self.layouts.clone(),
            samples: self.samples,
            ground: self.render(files, &["ground", "view"], "", false)?,
            arrows: self.render(files, &["arrows", "view", "fields"], "", false)?,
            renderers,
            shade_cells: self.compute(files, &["shade_cells", "grid", "view", "light"])?,
            solids: visible()
                .map(|(index, collider)| self.solid(index, collider, program, files))
                .collect::<Result<_, _>>()?,
            count: self.compute(files, &["count", "fields"])?,
            measure: self.compute(files, &["measure", "fields"])?,
            transport: self.compute(files, &["transport", "fields"])?,
        };
        self.render.forget_unused();
        self.compute.forget_unused();
        self.meshes.forget_unused();
        Ok(pipelines)
    }

    fn renderer(&mut self, renderer: &Renderer, files: &mut Files) -> Result<wgpu::RenderPipeline, Diagnostic> {
        let own: &[&str] = match renderer {
            Renderer::Points | Renderer::Sprite { .. } => &["sprites"],
            Renderer::Ribbon { .. } => &["ribbons", "curve"],
            Renderer::Tube { .. } => &["tubes", "curve", "light"],
            Renderer::Slice { .. } => return self.render(files, &["slice", "view", "grid"], "", true),
            Renderer::Volume { .. } => {
                let depth =
                    format!("alias Depth = texture_depth_{}2d;", if self.samples > 1 { "multisampled_" } else { "" });
                return self.render(files, &["volume", "view", "grid"], &depth, false);
            }
        };
        self.render(files, &[own, &["view", "fields", "tint"]].concat(), "", is_opaque(renderer))
    }

    fn solid(
        &mut self,
        index: u32,
        collider: &Collider,
        program: &Program,
        files: &mut Files,
    ) -> Result<Solid, Diagnostic> {
        let shaders =
            [if collider.function.is_some() { "traced" } else { "solids" }, "view", "light", "collider", "../poses"];
        let pipeline = self.render(files, &shaders, collider.function.as_deref().unwrap_or(""), true)?;
        let (gpu, mesh) = (&self.gpu, collider.grid.as_ref().map(|grid| &grid.mesh));
        let corners = self.meshes.get(mesh.map(|mesh| mesh.key), gpu, &program.file.span(0..0), || {
            let corners = mesh.map_or(vec![Default::default()], |mesh| mesh.shaded_corners());
            gpu.buffer_of("mesh", bytemuck::cast_slice(&corners), wgpu::BufferUsages::STORAGE)
        })?;
        Ok(Solid::new(gpu, index, collider, pipeline, corners))
    }

    fn compute(&mut self, files: &mut Files, shaders: &[&str]) -> Result<wgpu::ComputePipeline, Diagnostic> {
        let (gpu, layouts, (code, span)) = (&self.gpu, &self.layouts, join(files, shaders, "")?);
        let groups = if shaders.contains(&"grid") {
            [&layouts.view, &layouts.shaded_cells]
        } else {
            [&layouts.results, &layouts.fields]
        };
        self.compute.get(fingerprint(&code), gpu, &span, || {
            gpu.compute_pipeline(shaders[0], &code, Some(&gpu.pipeline_layout(&groups)))
        })
    }

    fn render(
        &mut self,
        files: &mut Files,
        shaders: &[&str],
        generated: &str,
        writes_depth: bool,
    ) -> Result<wgpu::RenderPipeline, Diagnostic> {
        let (gpu, layouts, (code, span)) = (&self.gpu, &self.layouts, join(files, shaders, generated)?);
        let groups = [
            ("view", &layouts.view),
            ("fields", &layouts.fields),
            ("collider", &layouts.collider),
            ("tubes", &layouts.sides),
            ("grid", &layouts.grid),
            ("volume", &layouts.depths[usize::from(self.samples > 1)]),
        ];
        let groups: Vec<_> =
            groups.into_iter().filter(|(shader, _)| shaders.contains(shader)).map(|(_, layout)| layout).collect();
        self.render.get((fingerprint(&code), self.samples, writes_depth), gpu, &span, || {
            let module = &gpu.shader(shaders[0], &code);
            let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
            let targets = &[Some(wgpu::ColorTargetState { format: FORMAT, blend, write_mask: wgpu::ColorWrites::ALL })];
            gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(shaders[0]),
                layout: Some(&gpu.pipeline_layout(&groups)),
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
                primitive: wgpu::PrimitiveState {
                    cull_mode: matches!(shaders[0], "tubes" | "volume").then_some(wgpu::Face::Back),
                    ..Default::default()
                },
                // Depth is reversed, for precision far away.
                depth_stencil: Some(wgpu::DepthStencilState {
                    format: DEPTH_FORMAT,
                    depth_write_enabled: Some(writes_depth),
                    depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
                    stencil: Default::default(),
                    bias: Default::default(),
                }),
                multisample: wgpu::MultisampleState { count: self.samples, ..Default::default() },
                multiview_mask: None,
                cache: None,
            })
        })
    }
}

/// The code of some shaders together, and the place to blame for it.
fn join(files: &mut Files, shaders: &[&str], generated: &str) -> Result<(String, Span), Diagnostic> {
    let path =
        |name: &str| name.strip_prefix("../").map_or(format!("draw/{name}.wgsl"), |shared| format!("{shared}.wgsl"));
    let sources =
        shaders.iter().chain(&["branch"]).map(|name| files.shader(&path(name))).collect::<Result<Vec<_>, _>>()?;
    let code = sources.iter().map(|file| file.text.as_str()).chain([generated]).collect::<Vec<_>>().join("\n");
    Ok((code, sources[0].span(0..0)))
}
