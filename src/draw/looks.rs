//! The pipelines, the mesh and the texture of one renderer.

use wgpu::BufferUsages as Usage;
use wgpu::util::DeviceExt;

use super::FORMAT;
use super::pipelines::Workshop;
use super::shaders::{Output, reuse};
use crate::compile::Look;
use crate::data::Picture;
use crate::mesh::Mesh;
use crate::scene::{Facing, Figure};
use crate::sim::Gpu;
use crate::source::{Diagnostic, Span, Store};

#[derive(Clone)]
pub struct LookPipelines {
    pub draw: wgpu::RenderPipeline,
    pub shadow: Option<wgpu::RenderPipeline>,
    pub prepare: Option<wgpu::ComputePipeline>,
    pub mesh: MeshBuffers,
    pub texture: wgpu::TextureView,
}

#[derive(Clone)]
pub struct MeshBuffers {
    pub corners: wgpu::Buffer,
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
            let (corners, indices) = mesh.map_or((vec![Default::default()], vec![0]), Mesh::indexed);
            let corners = gpu.buffer_of("mesh", corners.as_flattened(), Usage::STORAGE);
            MeshBuffers { corners, indices: gpu.buffer_of("mesh", &indices, Usage::INDEX) }
        })
    }

    fn texture(
        &mut self,
        gpu: &Gpu,
        picture: Option<&Picture>,
        blamed: &Span,
    ) -> Result<wgpu::TextureView, Diagnostic> {
        reuse(&mut self.textures, picture.map(|picture| picture.key), gpu, blamed, || {
            let levels = picture.map_or(vec![image::RgbaImage::new(1, 1)], Picture::levels);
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

impl Workshop<'_> {
    pub fn look(&mut self, look: &Look) -> Result<LookPipelines, Diagnostic> {
        let (style, layouts) = (&look.style, self.layouts);
        let depths = &layouts.depths[usize::from(self.output.samples > 1)];
        let groups = [&layouts.view, &layouts.fields, &layouts.drawing, depths];
        let is_plain = !style.is_lit() && !look.has_material && !look.given.iter().any(|given| given == "soft");
        let (shader, groups): (&str, &[_]) = match style.figure {
            Figure::Slice => ("draw/slice", &[&layouts.view, &layouts.grid]),
            Figure::Volume => ("draw/volume", &[&layouts.view, &layouts.grid, depths]),
            Figure::Points | Figure::Sprite if is_plain => ("draw/plain_sprites", &groups),
            Figure::Points | Figure::Sprite => ("draw/sprites", &groups),
            Figure::Mesh => ("draw/meshes", &groups),
            _ => (if style.is_round { "draw/tubes" } else { "draw/ribbons" }, &groups),
        };
        let cuts = style.is_opaque() && (style.figure == Figure::Sprite || look.has_material || look.texture.is_some());

        let output = Output {
            depth: self.output.depth.map(|_| style.is_opaque()),
            blends: !style.is_opaque(),
            culls: style.is_round || style.figure == Figure::Volume,
            cuts,
            ..self.output
        };
        let [code, shadow_code] = [false, true].map(|is_shadow| self.code(look, cuts, is_shadow));
        // The user's own code has been checked, so what is left is what only a driver can refuse.
        let blame = |error: Diagnostic| {
            if error.span.file.is_built_in() { Diagnostic { span: look.span.clone(), ..error } } else { error }
        };
        let shadow = (self.has_shadows && style.casts_shadows())
            .then(|| self.shaders.render(self.files, shader, &shadow_code, groups, Output::shadow(cuts)));
        let prepare = (!style.figure.shows_grid() && (style.is_sorted() || style.carries_sides())).then(|| {
            self.shaders.compute(
                self.files,
                "draw/prepare",
                &shadow_code,
                &[&layouts.view, &layouts.fields, &layouts.preparing],
            )
        });
        Ok(LookPipelines {
            draw: self.shaders.render(self.files, shader, &code, groups, output).map_err(blame)?,
            shadow: shadow.transpose().map_err(blame)?,
            prepare: prepare.transpose().map_err(blame)?,
            mesh: self.uploads.mesh(&self.shaders.gpu, look.mesh.as_deref(), &look.span)?,
            texture: self.uploads.texture(&self.shaders.gpu, look.texture.as_deref(), &look.span)?,
        })
    }

    /// What `shaders/draw/look.wgsl` expects.
    fn code(&self, look: &Look, cuts: bool, is_shadow: bool) -> String {
        let (style, is_overlaid) = (&look.style, self.program.is_overlaid);
        let is_given = |name: &str| look.given.iter().any(|given| given == name);
        let flags = [
            ("IS_POINTS", style.figure == Figure::Points),
            ("IS_TRAIL", style.figure == Figure::Trail),
            ("IS_ALONG_CHAIN", matches!(style.figure, Figure::Ribbon | Figure::Tube)),
            ("IS_SORTED", style.is_sorted()),
            ("IS_LIT", style.is_lit() && !is_overlaid && !is_shadow),
            ("IS_TEXTURED", look.texture.is_some() && !is_overlaid),
            ("IS_SOFT", is_given("soft") && self.output.depth.is_some() && !is_overlaid),
            ("IS_OVERLAID", is_overlaid),
            ("IS_FILTERED", self.program.is_filtered()),
            ("IS_MULTISAMPLED", self.output.samples > 1 && !is_shadow),
            ("HAS_MATERIAL", look.has_material && !is_overlaid),
            ("HAS_SIZE", is_given("size")),
            ("HAS_STRETCH", is_given("stretch")),
            ("CARRIES_SIDES", style.carries_sides()),
            ("CUTS", cuts),
        ];
        let facing = if is_given("stretch") { Facing::Velocity } else { style.facing };
        let is_thin = style.figure != Figure::Mesh
            && !style.is_round
            && (style.figure.is_strand() || facing == Facing::Orientation || !style.is_opaque());
        let numbers = format!(
            "const BLEND = {}u;\nconst FACING = {}u;\nconst THINNESS = {:?};\n",
            style.blend() as u32,
            facing as u32,
            if is_thin { 0.6 } else { 0.0 }
        );
        let flags: String = flags.iter().map(|(name, holds)| format!("const {name} = {holds};\n")).collect();
        self.constants() + &flags + &numbers + &look.code
    }
}
