//! Post-processing: bloom, exposure and tone mapping, with `shaders/post_process/`.

use super::layouts::Layouts;
use super::pass::Pass;
use super::{FORMAT, textures};
use crate::gpu::Encoder;
use crate::gpu::{Gpu, Output, PipelineCache, Timers};
use crate::scene::PostProcessing;
use crate::source::Diagnostic;

pub const HDR_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;
/// The approximate height of the smallest bloom level, so bloom looks the same at any image size.
const SMALLEST_LEVEL: u32 = 8;

pub struct PostProcessPipelines {
    pub has_bloom: bool,
    bloom_downsample: wgpu::RenderPipeline,
    bloom_upsample: wgpu::RenderPipeline,
    tonemap: wgpu::RenderPipeline,
}

impl PostProcessPipelines {
    pub fn new(
        cache: PipelineCache<'_>,
        layouts: &Layouts,
        image: &PostProcessing,
        shows_overdraw: bool,
    ) -> Result<Self, Diagnostic> {
        let pipeline = |name: &str, format, blends| {
            cache.render(
                name,
                &[],
                &[&layouts.view, &layouts.post_process],
                Output {
                    blends,
                    ..Output::flat(format)
                },
            )
        };
        Ok(Self {
            has_bloom: image.bloom > 0.0 && !shows_overdraw,
            bloom_downsample: pipeline("bloom_downsample", HDR_FORMAT, false)?,
            bloom_upsample: pipeline("bloom_upsample", HDR_FORMAT, true)?,
            tonemap: pipeline(
                if shows_overdraw {
                    "overdraw"
                } else {
                    "tonemap"
                },
                FORMAT,
                false,
            )?,
        })
    }
}

pub struct PostProcessTargets {
    /// What the scene is drawn into.
    pub light: wgpu::TextureView,
    /// The bloom levels, each half the size of the one before.
    levels: Vec<wgpu::TextureView>,
    /// Bind groups that read `light`, and then each level.
    sources: Vec<wgpu::BindGroup>,
    tonemap_group: wgpu::BindGroup,
}

impl PostProcessTargets {
    pub fn new(gpu: &Gpu, layouts: &Layouts, size: [u32; 2], has_bloom: bool) -> Self {
        let texture = |level: u32| {
            textures::color_texture(gpu, size.map(|side| (side >> level).max(1)), HDR_FORMAT)
                .create_view(&Default::default())
        };
        let count = if has_bloom {
            (size[1] / SMALLEST_LEVEL).max(2).ilog2()
        } else {
            0
        };
        let (light, levels) = (texture(0), (1..=count).map(texture).collect::<Vec<_>>());
        let bind = |source, scattered| {
            let [source, scattered] = [source, scattered].map(wgpu::BindingResource::TextureView);
            gpu.bind_group(
                &layouts.post_process,
                [
                    source,
                    wgpu::BindingResource::Sampler(&layouts.smooth),
                    scattered,
                ],
            )
        };
        let sources = [&light]
            .into_iter()
            .chain(&levels)
            .map(|source| bind(source, source))
            .collect();
        Self {
            tonemap_group: bind(&light, levels.first().unwrap_or(&light)),
            sources,
            light,
            levels,
        }
    }

    pub fn post_process(
        &self,
        encoder: &mut Encoder,
        pipelines: &PostProcessPipelines,
        view: &wgpu::BindGroup,
        target: &wgpu::TextureView,
        mut timers: Option<&mut Timers>,
    ) {
        let mut draw = |name: &str,
                        pass: Pass<'_>,
                        pipeline: &wgpu::RenderPipeline,
                        source: &wgpu::BindGroup| {
            let mut pass = pass.begin(encoder, name, timers.as_deref_mut());
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, view, &[]);
            pass.set_bind_group(1, source, &[]);
            pass.draw(0..3, 0..1);
        };
        for (level, larger) in self.levels.iter().zip(&self.sources) {
            draw(
                "draw/bloom",
                Pass::onto(level),
                &pipelines.bloom_downsample,
                larger,
            );
        }
        for (level, smaller) in self.levels.iter().zip(self.sources.iter().skip(2)).rev() {
            draw(
                "draw/bloom",
                Pass::over(level),
                &pipelines.bloom_upsample,
                smaller,
            );
        }
        draw(
            "draw/tone_map",
            Pass::onto(target),
            &pipelines.tonemap,
            &self.tonemap_group,
        );
    }
}
