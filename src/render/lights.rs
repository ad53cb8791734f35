//! Picks the strongest of all renderers' lights, and bins them into tiles of the screen.

use wgpu::BufferUsages as Usage;

use super::builder::PipelineBuilder;
use super::layouts::Layouts;
use super::particles::ParticleDraw;
use super::pass::{Dispatch, compute};
use super::shared_list::{ListPipelines, MERGED, MergedList};
use crate::gpu::{Encoder, Gpu, Readback, Timers};
use crate::source::Diagnostic;

/// As in `shaders/render/light_tiles.wgsl`.
const MAX_LIGHTS: u32 = 2048;
const TILE_WORDS: u64 = 2 + MAX_LIGHTS as u64 / 32;
const TILES_START: u64 = 32 * MAX_LIGHTS as u64;

pub struct LightPipelines {
    list: ListPipelines,
    bin: wgpu::ComputePipeline,
    /// Only for a host.
    pub on_host: Option<wgpu::RenderPipeline>,
}

impl LightPipelines {
    pub fn new(builder: &PipelineBuilder<'_>, is_for_host: bool) -> Result<Self, Diagnostic> {
        let (cache, layouts) = (builder.cache, builder.layouts);
        let on_host = || {
            cache.render(
                "light_host",
                &[&builder.constants],
                &[&layouts.view, builder.depths()],
                builder.output,
            )
        };
        Ok(Self {
            list: ListPipelines::new(builder)?,
            bin: cache.compute("bin_lights", &[], &[&layouts.view, &layouts.binning])?,
            on_host: is_for_host.then(on_host).transpose()?,
        })
    }
}

/// The buffer of the lights and their tiles, for pictures of any size if the scene `has_lights`.
pub fn buffer(gpu: &Gpu, has_lights: bool) -> wgpu::Buffer {
    let tiles = if has_lights { 128 * 128 } else { 1 };
    gpu.buffer(
        "lights",
        TILES_START + tiles * TILE_WORDS * 4,
        Usage::STORAGE | Usage::COPY_DST,
    )
}

/// The lights of one frame that reach into the view.
#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
pub struct LightCounts {
    pub used: u32,
    /// Those over the limit.
    pub left_out: u32,
}

impl LightCounts {
    fn of(words: Vec<u32>) -> Self {
        Self {
            used: words[0].min(MAX_LIGHTS),
            left_out: words[0].saturating_sub(MAX_LIGHTS),
        }
    }
}

pub struct Lights {
    list: MergedList,
    buffer: wgpu::Buffer,
    dispatches: Vec<Dispatch>,
    readback: Readback,
    counts: LightCounts,
}

impl Lights {
    /// `view` must not bind the `buffer`.
    pub fn new(
        gpu: &Gpu,
        layouts: &Layouts,
        pipelines: &LightPipelines,
        view: &wgpu::BindGroup,
        buffer: &wgpu::Buffer,
        members: &[&ParticleDraw],
    ) -> Self {
        let lists = Vec::from_iter(members.iter().map(|member| &member.listed));
        let list = MergedList::new(gpu, &lists, 0, 0);
        let most = list.capacity.min(MAX_LIGHTS);
        let mut dispatches = list.appends(gpu, layouts, &pipelines.list, &lists, false);
        dispatches.extend(list.sort(gpu, layouts, &pipelines.list, 0..4));
        let merged = [&list.header, &list.pairs[0], buffer];
        dispatches.extend(
            members
                .iter()
                .filter_map(|member| member.store_lights(gpu, layouts, view, merged, most)),
        );
        let binning = gpu.bind_whole(&layouts.binning, &[&list.header, buffer]);
        dispatches.push(Dispatch::new(&pipelines.bin, &[view, &binning], [most, 1]));
        Self {
            list,
            buffer: buffer.clone(),
            dispatches,
            readback: Readback::new(gpu, 1),
            counts: LightCounts::default(),
        }
    }

    /// For a picture of this size.
    pub fn record(&mut self, encoder: &mut Encoder, size: [u32; 2], timers: Option<&mut Timers>) {
        let side = size[0].max(size[1]).div_ceil(128).max(16);
        let tiles = size[0].div_ceil(side) * size[1].div_ceil(side);
        encoder.clear_buffer(
            &self.buffer,
            TILES_START,
            Some(u64::from(tiles) * TILE_WORDS * 4),
        );
        self.list.clear(encoder);
        compute(encoder, "draw/lights", &self.dispatches, timers);
        self.counts = self.readback.take().map_or(self.counts, LightCounts::of);
        self.readback
            .record(encoder, &[(&self.list.header, MERGED, 1)]);
    }

    /// Of a frame or two ago.
    pub fn recent_counts(&self) -> LightCounts {
        self.counts
    }

    /// Of the last frame. This waits for the GPU.
    pub fn counts(&self, gpu: &Gpu) -> Result<LightCounts, String> {
        Readback::now(gpu, &[(&self.list.header, MERGED, 1)]).map(LightCounts::of)
    }
}
