//! The pipelines, the mesh and the texture of one renderer.

use wgpu::BufferUsages as Usage;
use wgpu::util::DeviceExt;

use super::FORMAT;
use super::pipelines::PipelineBuilder;
use super::shaders::{Output, reuse};
use crate::compile::Renderer;
use crate::data::Bitmap;
use crate::mesh::Mesh;
use crate::scene::{Facing, RendererKind};
use crate::sim::Gpu;
use crate::source::{Diagnostic, Span, Store};

#[derive(Clone)]
pub struct RendererPipelines {
    pub draw: wgpu::RenderPipeline,
    pub shadow: Option<wgpu::RenderPipeline>,
    pub prepare: Option<wgpu::ComputePipeline>,
    pub mesh: MeshBuffers,
    pub texture: wgpu::TextureView,
}

#[derive(Clone)]
pub struct MeshBuffers {
    pub vertices: wgpu::Buffer,
    pub indices: wgpu::Buffer,
}

/// Meshes and textures on the GPU, by the hash of their files. `None` is the stand-in for having none.
#[derive(Default)]
pub struct Uploads {
    meshes: Store<MeshBuffers>,
    textures: Store<wgpu::TextureView>,
}

impl Uploads {
    pub fn mesh(&mut self, gpu: &Gpu, mesh: Option<&Mesh>, blamed: &Span) -> Result<MeshBuffers, Diagnostic> {
        reuse(&mut self.meshes, mesh.map(|mesh| mesh.key), gpu, blamed, || {
            let (vertices, indices) = mesh.map_or((vec![Default::default()], vec![0]), Mesh::indexed);
            let vertices = gpu.buffer_of("mesh", vertices.as_flattened(), Usage::STORAGE);
            MeshBuffers { vertices, indices: gpu.buffer_of("mesh", &indices, Usage::INDEX) }
        })
    }

    fn texture(&mut self, gpu: &Gpu, bitmap: Option<&Bitmap>, blamed: &Span) -> Result<wgpu::TextureView, Diagnostic> {
        reuse(&mut self.textures, bitmap.map(|bitmap| bitmap.key), gpu, blamed, || {
            let levels = bitmap.map_or(vec![image::RgbaImage::new(1, 1)], Bitmap::levels);
            let descriptor = wgpu::TextureDescriptor {
                label: Some("texture"),
                size: wgpu::Extent3d { width: levels[0].width(), height: levels[0].height(), depth_or_array_layers: 1 },
                mip_level_count: levels.len() as u32,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format: FORMAT,
                usage: wgpu::TextureUsages::TEXTURE_BINDING,
                view_formats: &[],
            };
            let bytes: Vec<u8> = levels.into_iter().flat_map(image::RgbaImage::into_raw).collect();
            gpu.device
                .create_texture_with_data(&gpu.queue, &descriptor, Default::default(), &bytes)
                .create_view(&Default::default())
        })
    }

    pub fn forget_unused(&mut self) {
        self.meshes.forget_unused();
        self.textures.forget_unused();
    }
}

impl PipelineBuilder<'_> {
    pub fn renderer(&mut self, renderer: &Renderer) -> Result<RendererPipelines, Diagnostic> {
        let (style, layouts) = (&renderer.style, self.layouts);
        let depths = &layouts.depths[usize::from(self.output.samples > 1)];
        let groups = [&layouts.view, &layouts.emitter_group, &layouts.drawing, depths];
        let is_plain = !style.is_lit() && !renderer.has_material && !renderer.given.iter().any(|given| given == "soft");
        let (shader, groups): (&str, &[_]) = match style.kind {
            RendererKind::Slice => ("render/slice", &[&layouts.view, &layouts.grid]),
            RendererKind::Volume => ("render/volume", &[&layouts.view, &layouts.grid, depths]),
            RendererKind::Points | RendererKind::Sprite if is_plain => ("render/plain_sprites", &groups),
            RendererKind::Points | RendererKind::Sprite => ("render/sprites", &groups),
            RendererKind::Mesh => ("render/meshes", &groups),
            _ => (if style.is_round { "render/tubes" } else { "render/ribbons" }, &groups),
        };
        let is_alpha_tested = style.is_opaque()
            && (style.kind == RendererKind::Sprite || renderer.has_material || renderer.texture.is_some());

        let output = Output {
            depth: self.output.depth.map(|_| style.is_opaque()),
            blends: !style.is_opaque(),
            culls: style.is_round || style.kind == RendererKind::Volume,
            is_alpha_tested,
            ..self.output
        };
        let [code, shadow_code] = [false, true].map(|is_shadow| self.code(renderer, is_alpha_tested, is_shadow));
        // The user's own code has been checked, so what is left is what only a driver can refuse.
        let blame = |error: Diagnostic| {
            if error.span.file.is_built_in() { Diagnostic { span: renderer.span.clone(), ..error } } else { error }
        };
        let shadow = (self.has_shadows && style.casts_shadows())
            .then(|| self.shaders.render(self.vfs, shader, &shadow_code, groups, Output::shadow(is_alpha_tested)));
        let prepare = (!style.kind.shows_grid() && (style.is_sorted() || style.needs_frames())).then(|| {
            self.shaders.compute(
                self.vfs,
                "render/prepare",
                &shadow_code,
                &[&layouts.view, &layouts.emitter_group, &layouts.preparing],
            )
        });
        Ok(RendererPipelines {
            draw: self.shaders.render(self.vfs, shader, &code, groups, output).map_err(blame)?,
            shadow: shadow.transpose().map_err(blame)?,
            prepare: prepare.transpose().map_err(blame)?,
            mesh: self.uploads.mesh(&self.shaders.gpu, renderer.mesh.as_deref(), &renderer.span)?,
            texture: self.uploads.texture(&self.shaders.gpu, renderer.texture.as_deref(), &renderer.span)?,
        })
    }

    /// What `shaders/render/renderer.wgsl` expects.
    fn code(&self, renderer: &Renderer, is_alpha_tested: bool, is_shadow: bool) -> String {
        let (style, is_overlaid) = (&renderer.style, self.program.is_overlaid);
        let is_given = |name: &str| renderer.given.iter().any(|given| given == name);
        let flags = [
            ("IS_POINTS", style.kind == RendererKind::Points),
            ("IS_TRAIL", style.kind == RendererKind::Trail),
            ("IS_ALONG_CHAIN", matches!(style.kind, RendererKind::Ribbon | RendererKind::Tube)),
            ("IS_SORTED", style.is_sorted()),
            ("IS_LIT", style.is_lit() && !is_overlaid && !is_shadow),
            ("IS_TEXTURED", renderer.texture.is_some() && !is_overlaid),
            ("IS_SOFT", is_given("soft") && self.output.depth.is_some() && !is_overlaid),
            ("IS_OVERLAID", is_overlaid),
            ("IS_FILTERED", self.program.is_filtered()),
            ("IS_MULTISAMPLED", self.output.samples > 1 && !is_shadow),
            ("HAS_MATERIAL", renderer.has_material && !is_overlaid),
            ("HAS_SIZE", is_given("size")),
            ("HAS_STRETCH", is_given("stretch")),
            ("HAS_FRAMES", style.needs_frames()),
            ("IS_ALPHA_TESTED", is_alpha_tested),
        ];
        let facing = if is_given("stretch") { Facing::Velocity } else { style.facing };
        let is_thin = style.kind != RendererKind::Mesh
            && !style.is_round
            && (style.kind.is_strand() || facing == Facing::Orientation || !style.is_opaque());
        let numbers = format!(
            "const BLEND = {}u;\nconst FACING = {}u;\nconst TRANSLUCENCY = {:?};\n",
            style.blend() as u32,
            facing as u32,
            if is_thin { 0.6 } else { 0.0 }
        );
        let flags: String = flags.iter().map(|(name, holds)| format!("const {name} = {holds};\n")).collect();
        self.constants() + &flags + &numbers + &renderer.code
    }
}
