//! The context for building one version's render pipelines, and the meshes and textures that they
//! bind.

use wgpu::BufferUsages as Usage;
use wgpu::util::DeviceExt;

use super::layouts::Layouts;
use super::mipmaps::{self, Channels};
use super::post_process::HDR_FORMAT;
use super::purpose::Purpose;
use super::textures::FORMAT;
use crate::data::{ModelPart, Texture};
use crate::gpu::{Output, PipelineCache};
use crate::mesh::{Mesh, PackedVertex, Sampling, Wrap, indexed};
use crate::program::Program;
use crate::source::{Diagnostic, Span};

/// What a scene's frames have. Each costs nothing while it is false.
#[derive(Clone, Copy)]
pub struct Features {
    pub has_shadows: bool,
    /// Whether anything blended casts a shadow.
    pub has_opacity_map: bool,
    pub has_lights: bool,
    pub has_distortion: bool,
    pub has_ground: bool,
    pub shows_overdraw: bool,
    /// Whether an overlay colours the particles, and whether it filters them.
    pub is_overlaid: bool,
    pub is_filtered: bool,
    pub purpose: Purpose,
}

pub struct PipelineBuilder<'a> {
    pub cache: PipelineCache<'a>,
    pub layouts: &'a Layouts,
    pub program: &'a Program,
    pub output: Output,
    pub features: Features,
    /// WGSL constants that describe the scene, added to every shader.
    pub constants: String,
}

#[derive(Clone)]
pub struct MeshBuffers {
    pub vertices: wgpu::Buffer,
    pub indices: wgpu::Buffer,
}

/// The WGSL that declares each.
pub fn constants(flags: &[(&str, bool)]) -> String {
    flags
        .iter()
        .map(|(name, holds)| format!("const {name} = {holds};\n"))
        .collect()
}

impl<'a> PipelineBuilder<'a> {
    pub fn new(
        cache: PipelineCache<'a>,
        layouts: &'a Layouts,
        program: &'a Program,
        output: Output,
        features: Features,
    ) -> Self {
        use wgpu::TextureFormat::{Bgra8Unorm, Rgb10a2Unorm, Rgba8Unorm};
        let flags = constants(&[
            ("SHOWS_OVERDRAW", features.shows_overdraw),
            ("SHADOWS", features.has_shadows),
            ("HAS_OPACITY_MAP", features.has_opacity_map),
            ("HAS_LIGHTS", features.has_lights),
            (
                "ENCODES_SRGB",
                matches!(output.format, Some(Rgba8Unorm | Bgra8Unorm | Rgb10a2Unorm)),
            ),
            ("IS_DEPTH_REVERSED", output.is_depth_reversed),
        ]);
        let (samples, kind) = (
            output.samples,
            if output.samples > 1 {
                "multisampled_"
            } else {
                ""
            },
        );
        Self {
            cache,
            layouts,
            program,
            output,
            features,
            constants: format!(
                "{flags}const SAMPLES = {samples}u;\nconst LAYER = {}u;\nalias Depth = texture_depth_{kind}2d;\n",
                features.purpose.layer() as u32
            ),
        }
    }

    /// The layout of the group that has the depth buffer.
    pub fn depths(&self) -> &wgpu::BindGroupLayout {
        &self.layouts.depths[usize::from(self.output.samples > 1)]
    }

    /// Without a mesh it gives a placeholder, since a binding cannot be empty.
    pub fn mesh(&self, mesh: Option<&Mesh>, site: &Span) -> Result<MeshBuffers, Diagnostic> {
        self.cache.get(mesh.map(|mesh| mesh.key), site, || {
            let (vertices, indices) = indexed(mesh.map_or(vec![Default::default()], Mesh::corners));
            self.mesh_buffers(&vertices, &indices)
        })
    }

    pub fn part(&self, part: &ModelPart, site: &Span) -> Result<MeshBuffers, Diagnostic> {
        self.cache.get(part.key, site, || {
            self.mesh_buffers(&part.vertices, &part.indices)
        })
    }

    fn mesh_buffers(&self, vertices: &[PackedVertex], indices: &[u32]) -> MeshBuffers {
        MeshBuffers {
            vertices: self
                .cache
                .gpu
                .buffer_of("mesh", vertices.as_flattened(), Usage::STORAGE),
            indices: self.cache.gpu.buffer_of("mesh", indices, Usage::INDEX),
        }
    }

    pub fn sampler(&self, sampling: Sampling, site: &Span) -> Result<wgpu::Sampler, Diagnostic> {
        let [address_mode_u, address_mode_v] = sampling.wrap.map(|wrap| match wrap {
            Wrap::Repeat => wgpu::AddressMode::Repeat,
            Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
            Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
        });
        self.cache.get(sampling, site, || {
            self.cache
                .gpu
                .device
                .create_sampler(&wgpu::SamplerDescriptor {
                    address_mode_u,
                    address_mode_v,
                    mag_filter: if sampling.is_nearest {
                        wgpu::FilterMode::Nearest
                    } else {
                        wgpu::FilterMode::Linear
                    },
                    min_filter: wgpu::FilterMode::Linear,
                    mipmap_filter: wgpu::MipmapFilterMode::Linear,
                    ..Default::default()
                })
        })
    }

    pub fn texture(
        &self,
        texture: &Texture,
        frames: [u32; 2],
        channels: Channels,
        site: &Span,
    ) -> Result<wgpu::TextureView, Diagnostic> {
        let gpu = self.cache.gpu;
        self.cache.get((texture.key(), frames, channels), site, || {
            let (format, levels) = match texture {
                Texture::Floats(image) => (HDR_FORMAT, mipmaps::of_floats(&image.pixels, frames)),
                Texture::Bytes(bitmap) if channels == Channels::Numbers => (
                    FORMAT.remove_srgb_suffix(),
                    mipmaps::of_bytes(&bitmap.pixels, frames, channels),
                ),
                Texture::Bytes(bitmap) => {
                    (FORMAT, mipmaps::of_bytes(&bitmap.pixels, frames, channels))
                }
            };
            let descriptor = wgpu::TextureDescriptor {
                label: Some("texture"),
                size: wgpu::Extent3d {
                    width: levels.size[0],
                    height: levels.size[1],
                    depth_or_array_layers: 1,
                },
                mip_level_count: levels.count,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage: wgpu::TextureUsages::TEXTURE_BINDING,
                view_formats: &[],
            };
            gpu.device
                .create_texture_with_data(
                    &gpu.queue,
                    &descriptor,
                    Default::default(),
                    &levels.bytes,
                )
                .create_view(&Default::default())
        })
    }
}
