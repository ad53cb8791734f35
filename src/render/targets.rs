//! The render targets for one frame size.

use super::post_process::PostProcessTargets;
use super::views::{Views, shadow_side};
use super::{Pipelines, textures};
use crate::gpu::{DEPTH_FORMAT, Gpu};

pub struct Targets {
    pub size: [u32; 2],
    /// Group 0, with the shadow map if there is one.
    pub view: wgpu::BindGroup,
    pub shadow_map: Option<wgpu::TextureView>,
    /// `None` if nothing is opaque.
    pub depth: Option<wgpu::TextureView>,
    /// For shaders that read the depth buffer, and a placeholder for passes that write it.
    pub depth_group: wgpu::BindGroup,
    pub no_depth: wgpu::BindGroup,
    pub multisampled: Option<wgpu::TextureView>,
    /// `None` if there is no post-processing.
    pub post_targets: Option<PostProcessTargets>,
}

impl Targets {
    pub fn new(gpu: &Gpu, pipelines: &Pipelines, views: &Views, size: [u32; 2]) -> Self {
        let (layouts, output) = (&pipelines.layouts, pipelines.output);
        let shadow_map = pipelines
            .has_shadows
            .then(|| textures::attachment(gpu, [shadow_side(size[1]); 2], DEPTH_FORMAT, 1));
        // A host brings its own attachments.
        let depth = output
            .depth
            .filter(|_| !pipelines.is_for_host)
            .map(|_| textures::attachment(gpu, size, DEPTH_FORMAT, output.samples));
        let kind = usize::from(output.samples > 1);
        let [depth_group, no_depth] = [depth.as_ref(), None].map(|depth| {
            let view =
                wgpu::BindingResource::TextureView(depth.unwrap_or(&layouts.blank_depths[kind]));
            gpu.bind_group(&layouts.depths[kind], [view])
        });
        let multisampled = output
            .format
            .filter(|_| output.samples > 1 && !pipelines.is_for_host);
        Self {
            size,
            view: shadow_map
                .as_ref()
                .map_or(views.without_shadows.clone(), |map| {
                    views.with_shadows(layouts, map)
                }),
            shadow_map,
            depth,
            depth_group,
            no_depth,
            multisampled: multisampled
                .map(|format| textures::attachment(gpu, size, format, output.samples)),
            post_targets: pipelines.post_process.as_ref().map(|post_process| {
                PostProcessTargets::new(gpu, layouts, size, post_process.has_bloom)
            }),
        }
    }
}
