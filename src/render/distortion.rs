//! The textures that a scene with distortion needs. `shaders/render/bend.wgsl` says what they hold.

use wgpu::{BlendState, TextureFormat};

use super::layouts::Layouts;
use super::pass::OtherTarget;
use super::post_process::HDR_FORMAT;
use super::textures;
use crate::gpu::Gpu;

const OVER: BlendState = BlendState::PREMULTIPLIED_ALPHA_BLENDING;
const MAX: wgpu::BlendComponent = wgpu::BlendComponent {
    dst_factor: wgpu::BlendFactor::One,
    operation: wgpu::BlendOperation::Max,
    ..wgpu::BlendComponent::REPLACE
};
/// What blended renderers and distortions draw into, besides their first target.
pub const SPLIT_TARGETS: [(TextureFormat, BlendState); 2] = [(HDR_FORMAT, OVER); 2];
pub const FARTHEST_TARGET: [(TextureFormat, BlendState); 1] = [(
    TextureFormat::R16Float,
    BlendState {
        color: MAX,
        alpha: MAX,
    },
)];
/// As in `shaders/render/bends.wgsl`.
const NEAREST: f64 = -2.0;
pub const NO_BEND: wgpu::Color = wgpu::Color {
    a: NEAREST,
    ..wgpu::Color::TRANSPARENT
};

pub struct DistortionTargets {
    pub bends: wgpu::TextureView,
    pub farthest: [OtherTarget; 1],
    pub split: [OtherTarget; 2],
    /// Copies of the picture, before and after the blended renderers.
    pub opaque: wgpu::TextureView,
    pub whole: wgpu::TextureView,
    /// Reads all but `bends`.
    pub group: wgpu::BindGroup,
}

impl DistortionTargets {
    /// For a picture of this size, format and number of samples.
    pub fn new(
        gpu: &Gpu,
        layouts: &Layouts,
        size: [u32; 2],
        format: TextureFormat,
        samples: u32,
    ) -> Self {
        let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
        let [opaque, whole] = [(); 2].map(|()| {
            textures::texture(gpu, size, format, 1, usage).create_view(&Default::default())
        });
        let target = |format, samples, red| OtherTarget {
            view: textures::attachment(gpu, size, format, samples),
            resolved: (samples > 1).then(|| textures::attachment(gpu, size, format, 1)),
            cleared_to: wgpu::Color {
                r: red,
                ..wgpu::Color::TRANSPARENT
            },
        };
        let split = SPLIT_TARGETS.map(|(format, _)| target(format, samples, 0.0));
        let farthest = FARTHEST_TARGET.map(|(format, _)| target(format, 1, NEAREST));
        let results = split
            .iter()
            .chain(&farthest)
            .map(|own| own.resolved.as_ref().unwrap_or(&own.view));
        let group = gpu.bind_group(
            &layouts.bending,
            [&opaque, &whole]
                .into_iter()
                .chain(results)
                .map(wgpu::BindingResource::TextureView),
        );
        Self {
            bends: textures::attachment(gpu, size, HDR_FORMAT, 1),
            farthest,
            split,
            opaque,
            whole,
            group,
        }
    }
}
