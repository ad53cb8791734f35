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
const TILE_WORDS: u32 = 2 + MAX_LIGHTS / 32;
const MAX_TILES: u32 = 160;
/// As in `shaders/render/point_lights.wgsl`.
const TEXTURE_WIDTH: u32 = 2048;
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

/// The tiles' rows in their texture, for a picture of this size.
fn tile_rows(size: [u32; 2]) -> u32 {
    let side = size[0].max(size[1]).div_ceil(MAX_TILES).max(8);
    (size[0].div_ceil(side) * size[1].div_ceil(side) * TILE_WORDS).div_ceil(TEXTURE_WIDTH)
}

/// The textures of the lights and of their tiles. Without a picture's `size` they are placeholders.
pub fn textures(gpu: &Gpu, size: Option<[u32; 2]>) -> [wgpu::TextureView; 2] {
    let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
    let heights = size.map(|size| [2 * MAX_LIGHTS / TEXTURE_WIDTH, tile_rows(size)]);
    [
        (0, wgpu::TextureFormat::Rgba32Float),
        (1, wgpu::TextureFormat::R32Uint),
    ]
    .map(|(index, format)| {
        let size = heights.map_or([1; 2], |heights| [TEXTURE_WIDTH, heights[index]]);
        super::textures::texture(gpu, size, format, 1, usage).create_view(&Default::default())
    })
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
    pub fn new(
        gpu: &Gpu,
        layouts: &Layouts,
        pipelines: &LightPipelines,
        view: &wgpu::BindGroup,
        members: &[&ParticleDraw],
    ) -> Self {
        let lists = Vec::from_iter(members.iter().map(|member| &member.listed));
        let list = MergedList::new(gpu, &lists, 0, 0);
        let tile_bytes = u64::from(tile_rows([8 * MAX_TILES; 2]) * TEXTURE_WIDTH) * 4;
        let buffer = &gpu.buffer(
            "lights",
            TILES_START + tile_bytes,
            Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST,
        );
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

    /// Fills the `textures`.
    pub fn record(
        &mut self,
        encoder: &mut Encoder,
        textures: &[wgpu::TextureView; 2],
        timers: Option<&mut Timers>,
    ) {
        let tile_words = textures[1].texture().height() * TEXTURE_WIDTH;
        encoder.clear_buffer(&self.buffer, TILES_START, Some(u64::from(tile_words) * 4));
        self.list.clear(encoder);
        compute(encoder, "draw/lights", &self.dispatches, timers);
        for (view, (offset, texel_bytes)) in textures.iter().zip([(0, 16), (TILES_START, 4)]) {
            let layout = wgpu::TexelCopyBufferLayout {
                offset,
                bytes_per_row: Some(texel_bytes * TEXTURE_WIDTH),
                rows_per_image: None,
            };
            let (source, texture) = (
                wgpu::TexelCopyBufferInfo {
                    buffer: &self.buffer,
                    layout,
                },
                view.texture(),
            );
            encoder.copy_buffer_to_texture(source, texture.as_image_copy(), texture.size());
        }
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
