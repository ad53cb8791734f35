//! The render targets for one frame size.

use wgpu::BindingResource::TextureView;

use super::distortion::DistortionTargets;
use super::post_process::{HDR_FORMAT, PostProcessTargets};
use super::views::{Lighting, OPACITY_TEXEL, Views, shadow_side};
use super::{Pipelines, textures};
use crate::gpu::{DEPTH_FORMAT, Gpu};

pub struct Targets {
    pub size: [u32; 2],
    /// Group 0, with shadows and lights.
    pub view: wgpu::BindGroup,
    pub lights: [wgpu::TextureView; 2],
    pub shadow_map: Option<wgpu::TextureView>,
    pub opacity_map: Option<wgpu::TextureView>,
    /// `None` if nothing is opaque.
    pub depth: Option<wgpu::TextureView>,
    pub depth_groups: DepthGroups,
    /// A placeholder, for passes that write the depth buffer.
    pub no_depth: wgpu::BindGroup,
    pub multisampled: Option<wgpu::TextureView>,
    pub distortion: Option<DistortionTargets>,
    /// `None` if there is no post-processing.
    pub post_targets: Option<PostProcessTargets>,
}

/// For shaders that read the depth buffer.
#[derive(Clone)]
pub struct DepthGroups {
    pub alone: wgpu::BindGroup,
    pub with_bends: wgpu::BindGroup,
}

impl DepthGroups {
    pub fn new(
        gpu: &Gpu,
        pipelines: &Pipelines,
        depth: Option<&wgpu::TextureView>,
        distortion: Option<&DistortionTargets>,
    ) -> Self {
        let (layouts, kind) = (
            &pipelines.layouts,
            usize::from(pipelines.output.samples > 1),
        );
        let depth = depth.unwrap_or(&layouts.blank_depths[kind]);
        let bind = |bends| {
            gpu.bind_group(
                &layouts.depths[kind],
                [TextureView(depth), TextureView(bends)],
            )
        };
        let alone = bind(&layouts.blank);
        Self {
            with_bends: distortion.map_or(alone.clone(), |own| bind(&own.bends)),
            alone,
        }
    }
}

impl Targets {
    pub fn new(gpu: &Gpu, pipelines: &Pipelines, views: &Views, size: [u32; 2]) -> Self {
        let (layouts, output, features) =
            (&pipelines.layouts, pipelines.output, pipelines.features);
        let side = shadow_side(size[1]);
        let shadow_map = features
            .has_shadows
            .then(|| textures::attachment(gpu, [side; 2], DEPTH_FORMAT, 1));
        let opacity_map = features
            .has_opacity_map
            .then(|| textures::attachment(gpu, [side / OPACITY_TEXEL; 2], HDR_FORMAT, 1));
        let lights = super::lights::textures(gpu, features.has_lights.then_some(size));
        let lighting = Lighting {
            shadow_map: shadow_map.as_ref(),
            opacity_map: opacity_map.as_ref(),
            lights: &lights,
        };
        let view = views.lit(gpu, layouts, lighting);
        let distortion = output
            .format
            .filter(|_| features.has_distortion)
            .map(|format| DistortionTargets::new(gpu, layouts, size, format, output.samples));
        // A host brings its own attachments.
        let depth = output
            .depth
            .filter(|_| !pipelines.is_for_host)
            .map(|_| textures::attachment(gpu, size, DEPTH_FORMAT, output.samples));
        let multisampled = output
            .format
            .filter(|_| output.samples > 1 && !pipelines.is_for_host);
        Self {
            size,
            view,
            lights,
            depth_groups: DepthGroups::new(gpu, pipelines, depth.as_ref(), distortion.as_ref()),
            no_depth: DepthGroups::new(gpu, pipelines, None, None).alone,
            shadow_map,
            opacity_map,
            depth,
            multisampled: multisampled
                .map(|format| textures::attachment(gpu, size, format, output.samples)),
            distortion,
            post_targets: pipelines.post_process.as_ref().map(|post_process| {
                PostProcessTargets::new(gpu, layouts, size, post_process.has_bloom)
            }),
        }
    }
}
