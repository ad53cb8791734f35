//! The pipelines that draw a program, built from `shaders/draw/`.

use wgpu::BufferBindingType::{Storage, Uniform};
use wgpu::ShaderStages as Stages;

use super::FORMAT;
use super::grids::CELL_FORMAT;
use super::overlay::{OverlayLayouts, OverlayPipelines};
use super::shaders::{Generations, Output, Shaders};
use super::solids::Solid;
use crate::compile::{Collider, Program};
use crate::scene::{Blend, Renderer};
use crate::sim::Gpu;
use crate::source::{Diagnostic, Files};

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
    pub overlay: OverlayLayouts,
}

pub struct Pipelines {
    pub(super) layouts: Layouts,
    /// More than one when there are hard edges to smooth.
    pub(super) samples: u32,
    pub(super) ground: wgpu::RenderPipeline,
    pub(super) overlay: OverlayPipelines,
    /// For each emitter, one for each renderer.
    pub(super) renderers: Vec<Vec<wgpu::RenderPipeline>>,
    pub(super) solids: Vec<Solid>,
    pub(super) count: wgpu::ComputePipeline,

    pub(super) transport: wgpu::ComputePipeline,
    pub(super) shade_cells: wgpu::ComputePipeline,
}

pub struct DrawCache {
    shaders: Shaders,
    layouts: Layouts,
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
            overlay: OverlayLayouts::new(gpu),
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
            results: gpu.bind_group_layout(Stages::COMPUTE, &[write, write]),
            fields: gpu.bind_group_layout(Stages::VERTEX_FRAGMENT | Stages::COMPUTE, &[uniform, read, read, read]),
            sides: gpu.bind_group_layout(Stages::VERTEX, &[read]),
            collider: gpu.bind_group_layout(Stages::VERTEX_FRAGMENT, &[uniform, uniform, read]),
        };
        Self { shaders: Shaders::new(gpu), layouts, meshes: Generations::new() }
    }

    pub fn build(&mut self, program: &Program, files: &mut Files) -> Result<Pipelines, Diagnostic> {
        let visible = || (0..).zip(&program.colliders.all).filter(|(_, collider)| collider.color.is_some());
        let has_edges =
            visible().next().is_some() || program.emitters.iter().flat_map(|emitter| &emitter.renderers).any(is_opaque);
        let output = Output { depth: Some(false), samples: if has_edges { 4 } else { 1 }, ..Output::flat(FORMAT) };
        let mut renderers = Vec::new();
        for emitter in &program.emitters {
            renderers.push(
                emitter
                    .renderers
                    .iter()
                    .map(|renderer| self.renderer(renderer, output, files))
                    .collect::<Result<_, _>>()?,
            );
        }
        let solids = visible()
            .map(|(index, collider)| self.solid(index, collider, output, program, files))
            .collect::<Result<_, _>>()?;
        let (shaders, layouts) = (&mut self.shaders, &self.layouts);
        let pipelines = Pipelines {
            layouts: layouts.clone(),
            samples: output.samples,
            ground: shaders.render(files, "draw/ground", "", &[&layouts.view], output)?,
            overlay: OverlayPipelines::new(shaders, files, layouts)?,
            renderers,
            solids,
            shade_cells: shaders.compute(files, "draw/shade_cells", "", &[&layouts.view, &layouts.shaded_cells])?,
            count: shaders.compute(files, "draw/count", "", &[&layouts.results, &layouts.fields])?,
            transport: shaders.compute(files, "draw/transport", "", &[&layouts.results, &layouts.fields])?,
        };
        self.shaders.forget_unused();
        self.meshes.forget_unused();
        Ok(pipelines)
    }

    fn renderer(
        &mut self,
        renderer: &Renderer,
        output: Output,
        files: &mut Files,
    ) -> Result<wgpu::RenderPipeline, Diagnostic> {
        let (Layouts { view, fields, sides, grid, depths, .. }, is_multisampled) = (&self.layouts, output.samples > 1);
        let (shader, groups): (&str, &[_]) = match renderer {
            Renderer::Points | Renderer::Sprite { .. } => ("draw/sprites", &[view, fields]),
            Renderer::Ribbon { .. } => ("draw/ribbons", &[view, fields]),
            Renderer::Tube { .. } => ("draw/tubes", &[view, fields, sides]),
            Renderer::Slice { .. } => ("draw/slice", &[view, grid]),
            Renderer::Volume { .. } => ("draw/volume", &[view, grid, &depths[usize::from(is_multisampled)]]),
        };
        let depth = format!("alias Depth = texture_depth_{}2d;", if is_multisampled { "multisampled_" } else { "" });
        let culls = matches!(renderer, Renderer::Tube { .. } | Renderer::Volume { .. });
        self.shaders.render(files, shader, &depth, groups, Output { depth: Some(is_opaque(renderer)), culls, ..output })
    }

    fn solid(
        &mut self,
        index: u32,
        collider: &Collider,
        output: Output,
        program: &Program,
        files: &mut Files,
    ) -> Result<Solid, Diagnostic> {
        let (shader, code) = collider.function.as_deref().map_or(("draw/solids", ""), |code| ("draw/traced", code));
        let groups = [&self.layouts.view, &self.layouts.collider];
        let pipeline = self.shaders.render(files, shader, code, &groups, Output { depth: Some(true), ..output })?;
        let (gpu, mesh) = (&self.shaders.gpu, collider.grid.as_ref().map(|grid| &grid.mesh));
        let corners = self.meshes.get(mesh.map(|mesh| mesh.key), gpu, &program.file.span(0..0), || {
            let corners = mesh.map_or(vec![Default::default()], |mesh| mesh.shaded_corners());
            gpu.buffer_of("mesh", bytemuck::cast_slice(&corners), wgpu::BufferUsages::STORAGE)
        })?;
        Ok(Solid::new(gpu, index, collider, pipeline, corners))
    }
}
