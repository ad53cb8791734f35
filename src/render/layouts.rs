//! The bind group layouts and samplers that all versions of a scene share.
//!
//! No pipeline has more than three uniform buffers: Mesa 22's lavapipe overruns a table when a draw
//! shader branches on a fourth.

use wgpu::BufferBindingType::{Storage, Uniform};
use wgpu::TextureViewDimension::{D2, D3};
use wgpu::{BindingType as Binding, ShaderStages as Stages};

use super::grids::CELL_FORMAT;
use super::overlay::OverlayLayouts;
use super::textures;
use crate::gpu::{DEPTH_FORMAT, Gpu, SAMPLES};
use crate::scene::Map;

#[derive(Clone)]
pub struct Layouts {
    pub view: wgpu::BindGroupLayout,
    pub emitter_group: wgpu::BindGroupLayout,
    /// A renderer's own bind group: for the prepare pass, and for the draw.
    pub preparing: wgpu::BindGroupLayout,
    pub drawing: wgpu::BindGroupLayout,
    /// The same, while its bounds are measured.
    pub bounding: wgpu::BindGroupLayout,
    pub sort: wgpu::BindGroupLayout,
    /// For `bin_lights.wgsl`, `list_volume.wgsl`, and the kernels that cut a sort group.
    pub binning: wgpu::BindGroupLayout,
    pub listing: wgpu::BindGroupLayout,
    pub cutting: wgpu::BindGroupLayout,
    pub sizing: wgpu::BindGroupLayout,
    pub collider: wgpu::BindGroupLayout,
    /// What `shade_cells.wgsl` binds, and what draws its result.
    pub shaded_cells: wgpu::BindGroupLayout,
    pub grid: wgpu::BindGroupLayout,
    pub post_process: wgpu::BindGroupLayout,
    pub bending: wgpu::BindGroupLayout,
    /// Layouts for a single-sampled and a multisampled depth buffer with the texture of bends, and an
    /// empty 1x1 depth texture of each.
    pub depths: [wgpu::BindGroupLayout; 2],
    pub blank_depths: [wgpu::TextureView; 2],
    /// In place of a texture that nothing reads.
    pub blank: wgpu::TextureView,
    pub no_lights: [wgpu::TextureView; 2],
    pub smooth: wgpu::Sampler,
    pub comparing: wgpu::Sampler,
    pub overlay: OverlayLayouts,
}

impl Layouts {
    pub fn new(gpu: &Gpu) -> Self {
        let [uniform, read, write] = [
            Uniform,
            Storage { read_only: true },
            Storage { read_only: false },
        ]
        .map(|ty| Binding::Buffer {
            ty,
            has_dynamic_offset: false,
            min_binding_size: None,
        });
        let [flat, volume] = [D2, D3].map(|view_dimension| Binding::Texture {
            sample_type: Default::default(),
            view_dimension,
            multisampled: false,
        });
        let depths = [false, true].map(|multisampled| Binding::Texture {
            sample_type: wgpu::TextureSampleType::Depth,
            view_dimension: D2,
            multisampled,
        });
        let cells = Binding::StorageTexture {
            access: wgpu::StorageTextureAccess::WriteOnly,
            format: CELL_FORMAT,
            view_dimension: D3,
        };
        let [sampler, comparison] = [
            wgpu::SamplerBindingType::Filtering,
            wgpu::SamplerBindingType::Comparison,
        ]
        .map(Binding::Sampler);
        let (graphics, all) = (
            Stages::VERTEX_FRAGMENT,
            Stages::VERTEX_FRAGMENT | Stages::COMPUTE,
        );
        let [unfiltered, tiles] = [
            wgpu::TextureSampleType::Float { filterable: false },
            wgpu::TextureSampleType::Uint,
        ]
        .map(|sample_type| Binding::Texture {
            sample_type,
            view_dimension: D2,
            multisampled: false,
        });
        let drawing = [uniform, read, read, read, read, sampler];
        let linear = wgpu::FilterMode::Linear;
        let smooth = wgpu::SamplerDescriptor {
            mag_filter: linear,
            min_filter: linear,
            ..Default::default()
        };
        Self {
            view: gpu.mixed_layout(
                all,
                [
                    uniform, depths[0], comparison, read, flat, sampler, unfiltered, tiles,
                ],
            ),
            emitter_group: gpu.mixed_layout(all, [uniform, read, read, read]),
            preparing: gpu.mixed_layout(Stages::COMPUTE, [uniform, read, write, write, write]),
            drawing: gpu.mixed_layout(
                graphics,
                drawing.into_iter().chain([flat; Map::ALL.len() + 1]),
            ),
            binning: gpu.mixed_layout(Stages::COMPUTE, [read, write]),
            listing: gpu.mixed_layout(Stages::COMPUTE, [write, write]),
            cutting: gpu.mixed_layout(Stages::COMPUTE, [uniform, read, write]),
            sizing: gpu.mixed_layout(Stages::COMPUTE, [uniform, read, write, write]),
            bounding: gpu.mixed_layout(Stages::COMPUTE, [uniform, read, write]),
            sort: gpu.mixed_layout(Stages::COMPUTE, [uniform, read, read, write, write]),
            collider: gpu.mixed_layout(graphics, [uniform, uniform, read]),
            shaded_cells: gpu.mixed_layout(Stages::COMPUTE, [uniform, read, cells]),
            grid: gpu.mixed_layout(graphics, [uniform, volume, sampler]),
            post_process: gpu.mixed_layout(Stages::FRAGMENT, [flat, sampler, flat]),
            bending: gpu.mixed_layout(Stages::FRAGMENT, [unfiltered; 5]),
            depths: depths.map(|depth| gpu.mixed_layout(Stages::FRAGMENT, [depth, flat])),
            blank_depths: [1, SAMPLES]
                .map(|samples| textures::attachment(gpu, [1; 2], DEPTH_FORMAT, samples)),
            blank: textures::attachment(gpu, [1; 2], textures::FORMAT, 1),
            no_lights: super::lights::textures(gpu, None),
            comparing: gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                compare: Some(wgpu::CompareFunction::GreaterEqual),
                ..smooth.clone()
            }),
            smooth: gpu.device.create_sampler(&smooth),
            overlay: OverlayLayouts::new(gpu),
        }
    }
}
