//! The context for building one version's render pipelines, and the meshes and textures that they
//! bind.

use wgpu::BufferUsages as Usage;
use wgpu::util::DeviceExt;

use super::layouts::Layouts;
use super::mipmaps;
use super::textures::FORMAT;
use crate::data::Bitmap;
use crate::gpu::{Output, PipelineCache};
use crate::mesh::Mesh;
use crate::program::Program;
use crate::source::{Diagnostic, Span};

pub struct PipelineBuilder<'a> {
    pub cache: PipelineCache<'a>,
    pub layouts: &'a Layouts,
    pub program: &'a Program,
    pub output: Output,
    pub has_shadows: bool,
    pub is_filtered: bool,
    pub shows_overdraw: bool,
    /// WGSL constants that describe the scene, added to every shader.
    pub constants: String,
}

#[derive(Clone)]
pub struct MeshBuffers {
    pub vertices: wgpu::Buffer,
    pub indices: wgpu::Buffer,
}

impl<'a> PipelineBuilder<'a> {
    pub fn new(
        cache: PipelineCache<'a>,
        layouts: &'a Layouts,
        program: &'a Program,
        output: Output,
        has_shadows: bool,
        shows_overdraw: bool,
    ) -> Self {
        let samples = if output.samples > 1 {
            "multisampled_"
        } else {
            ""
        };
        use wgpu::TextureFormat::{Bgra8Unorm, Rgb10a2Unorm, Rgba8Unorm};
        let encodes = matches!(output.format, Some(Rgba8Unorm | Bgra8Unorm | Rgb10a2Unorm));
        let constants = format!(
            "const SHOWS_OVERDRAW = {shows_overdraw};\nconst SHADOWS = {has_shadows};\nconst ENCODES_SRGB = {encodes};\nconst IS_DEPTH_REVERSED = {};\nalias Depth = texture_depth_{samples}2d;\n",
            output.is_depth_reversed
        );
        Self {
            cache,
            layouts,
            program,
            output,
            has_shadows,
            is_filtered: program.is_filtered(),
            shows_overdraw,
            constants,
        }
    }

    /// Without a mesh it gives a placeholder, since a binding cannot be empty.
    pub fn mesh(&self, mesh: Option<&Mesh>, site: &Span) -> Result<MeshBuffers, Diagnostic> {
        let gpu = self.cache.gpu;
        self.cache.get(mesh.map(|mesh| mesh.key), site, || {
            let (vertices, indices) =
                mesh.map_or((vec![Default::default()], vec![0]), Mesh::indexed);
            MeshBuffers {
                vertices: gpu.buffer_of("mesh", vertices.as_flattened(), Usage::STORAGE),
                indices: gpu.buffer_of("mesh", &indices, Usage::INDEX),
            }
        })
    }

    pub fn texture(
        &self,
        bitmap: Option<&Bitmap>,
        frames: [u32; 2],
        site: &Span,
    ) -> Result<wgpu::TextureView, Diagnostic> {
        let gpu = self.cache.gpu;
        self.cache
            .get(bitmap.map(|bitmap| (bitmap.key, frames)), site, || {
                let levels = bitmap.map_or(vec![image::RgbaImage::new(1, 1)], |bitmap| {
                    mipmaps::levels(&bitmap.pixels, frames)
                });
                let descriptor = wgpu::TextureDescriptor {
                    label: Some("texture"),
                    size: wgpu::Extent3d {
                        width: levels[0].width(),
                        height: levels[0].height(),
                        depth_or_array_layers: 1,
                    },
                    mip_level_count: levels.len() as u32,
                    sample_count: 1,
                    dimension: wgpu::TextureDimension::D2,
                    format: FORMAT,
                    usage: wgpu::TextureUsages::TEXTURE_BINDING,
                    view_formats: &[],
                };
                let bytes: Vec<u8> = levels
                    .into_iter()
                    .flat_map(image::RgbaImage::into_raw)
                    .collect();
                gpu.device
                    .create_texture_with_data(&gpu.queue, &descriptor, Default::default(), &bytes)
                    .create_view(&Default::default())
            })
    }
}
