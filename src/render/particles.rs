//! One renderer of an emitter's particles, ready to draw.

use wgpu::BufferUsages as Usage;

use super::accessors::{EmitterUniform, StyleUniform};
use super::joints::Joiner;
use super::layouts::Layouts;
use super::overlay::STRIDING_GROUPS;
use super::renderer_pipelines::RendererPipelines;
use super::sort::Sorter;
use crate::gpu::{Encoder, Gpu, Timers};
use crate::program::{Emitter, REMAINS_LIST, Renderer, record, scan};
use crate::scene::{ChainShape, EmitterId, Geometry, Overlay};
use crate::sim::Simulation;

/// As in `shaders/render/tubes.wgsl`.
const CAP_RINGS: u32 = 3;
/// As `FIRST_KEY` in `shaders/render/cull.wgsl`.
const DRAW_WORDS: u32 = 16;

pub struct ParticleDraw {
    /// Such as `sparks/sprite`.
    pub name: String,
    pub is_opaque: bool,
    /// Whether it reads the depth buffer.
    pub is_soft: bool,
    joiner: Option<Joiner>,
    sorter: Option<Sorter>,
    /// Its emitter, and its index among that emitter's renderers.
    place: (EmitterId, usize),
    pipelines: RendererPipelines,
    emitter_group: wgpu::BindGroup,
    /// The tiles of the scan that culls, and with several the group for its second dispatch.
    tiles: u32,
    second_group: Option<wgpu::BindGroup>,
    preparing: wgpu::BindGroup,
    drawing: wgpu::BindGroup,
    params: wgpu::Buffer,
    draws: wgpu::Buffer,
    /// The triangles of one instance.
    indices: wgpu::Buffer,
}

impl ParticleDraw {
    pub fn new(
        gpu: &Gpu,
        layouts: &Layouts,
        pipelines: &RendererPipelines,
        simulation: &Simulation,
        place: (EmitterId, usize),
        overlay: &Overlay,
    ) -> Self {
        let emitter = &simulation.program().emitters[place.0];
        let renderer = &emitter.renderers[place.1];
        let mut style = style(renderer, emitter);
        let indices = match triangles(renderer, &style, emitter.chain_shape) {
            Some(triangles) => gpu.buffer_of("triangles", &triangles, Usage::INDEX),
            None => pipelines.mesh.indices.clone(),
        };
        style.indices = (indices.size() / 4) as u32;
        let items = renderer.items(emitter);
        let [keyed, sorted, sides, spare_sides, _] = renderer.buffer_bytes(emitter);
        let [keyed, sorted, sides, spare_sides] = [keyed, sorted, sides, spare_sides]
            .map(|bytes| gpu.buffer(&renderer.name, bytes, Usage::STORAGE));
        let (pairs, tiles) = (
            [keyed, sorted],
            scan::tiles(items, 1).max(emitter.least_scan_tiles()),
        );
        style.first_partial = DRAW_WORDS + items;
        let draws = gpu.buffer(
            "draws",
            u64::from(style.first_partial + tiles * scan::TILE_WORDS) * 4,
            Usage::STORAGE | Usage::INDIRECT,
        );
        let order = &pairs[usize::from(renderer.style.is_sorted())];
        let params = gpu.buffer(
            "params",
            renderer.params.words.len() as u64 * 4,
            Usage::UNIFORM | Usage::COPY_DST,
        );
        let data = simulation.data_buffer();
        let buffers = [&params, data, order, &sides, &pipelines.mesh.vertices]
            .map(wgpu::Buffer::as_entire_binding);
        let texture = [
            wgpu::BindingResource::TextureView(&pipelines.texture),
            wgpu::BindingResource::Sampler(&layouts.repeating),
        ];
        let mut uniform = EmitterUniform::new(
            simulation.program(),
            place.0,
            overlay,
            simulation.program().is_filtered(),
        );
        let mut bind = |scan_dispatch: u32| {
            uniform.style = StyleUniform {
                scan_dispatch,
                ..style
            };
            uniform.bind(gpu, &layouts.emitter_group, simulation, place.0)
        };
        let sort = pipelines.sort.as_ref();
        Self {
            name: renderer.name.clone(),
            is_opaque: renderer.style.is_opaque(),
            sorter: sort.filter(|_| renderer.style.is_sorted()).map(|sort| {
                Sorter::new(
                    gpu,
                    layouts,
                    sort,
                    3,
                    emitter.least_scan_tiles(),
                    &draws,
                    &pairs,
                )
            }),
            is_soft: renderer.given.iter().any(|given| given == "soft"),
            joiner: pipelines
                .joints
                .as_ref()
                .zip(renderer.ribbon_ids)
                .map(|(pipelines, ids)| {
                    Joiner::new(
                        gpu,
                        layouts,
                        (pipelines, sort),
                        (emitter, ids),
                        &draws,
                        [&pairs, &[sides.clone(), spare_sides]],
                    )
                }),
            place,
            pipelines: pipelines.clone(),
            emitter_group: bind(0),
            second_group: (tiles > 1).then(|| bind(1)),
            tiles,
            preparing: gpu.bind_whole(
                &layouts.preparing,
                &[&params, data, &draws, &pairs[0], &sides],
            ),
            drawing: gpu.bind_group(&layouts.drawing, buffers.into_iter().chain(texture)),
            params,
            draws,
            indices,
        }
    }

    /// Uploads the current literals and user values.
    pub fn upload(&self, encoder: &mut Encoder, simulation: &Simulation) {
        let renderer = &simulation.program().emitters[self.place.0].renderers[self.place.1];
        let words = renderer.params.filled(simulation.values());
        encoder.write(&self.params, 0, &words);
    }

    /// Everything before the draw: joints, culling, frames and sorting.
    pub fn prepare(
        &self,
        encoder: &mut Encoder,
        view: &wgpu::BindGroup,
        mut timers: Option<&mut Timers>,
    ) {
        if let Some(joiner) = &self.joiner {
            joiner.record(
                encoder,
                [view, &self.emitter_group, &self.preparing],
                &format!("{}_join", self.name),
                timers.as_deref_mut(),
            );
        }
        let groups = [&self.emitter_group].into_iter().chain(&self.second_group);
        let culling = self.pipelines.cull.iter().flat_map(|cull| {
            groups
                .clone()
                .map(move |group| (cull, group, [1, self.tiles]))
        });
        let framing = self
            .pipelines
            .prepare
            .iter()
            .map(|prepare| (prepare, &self.emitter_group, [STRIDING_GROUPS, 1]));
        let dispatches: Vec<_> = culling.chain(framing).collect();
        let timestamp_writes = timers
            .as_mut()
            .and_then(|timers| timers.compute("draw/prepare", dispatches.len() as u32));
        let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
            label: None,
            timestamp_writes,
        });
        for (pipeline, group, [x, y]) in dispatches {
            pass.set_pipeline(pipeline);
            (0..)
                .zip([view, group, &self.preparing])
                .for_each(|(index, group)| pass.set_bind_group(index, group, &[]));
            pass.dispatch_workgroups(x, y, 1);
        }
        drop(pass);
        if let Some(sorter) = &self.sorter {
            sorter.record(encoder, &format!("{}_sort", self.name), timers);
        }
    }

    pub fn casts_shadow(&self) -> bool {
        self.pipelines.shadow.is_some()
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>, depth: &wgpu::BindGroup) {
        pass.set_bind_group(3, depth, &[]);
        self.draw_with(pass, &self.pipelines.draw);
    }

    pub fn draw_shadow(&self, pass: &mut wgpu::RenderPass<'_>) {
        self.pipelines
            .shadow
            .iter()
            .for_each(|pipeline| self.draw_with(pass, pipeline));
    }

    fn draw_with(&self, pass: &mut wgpu::RenderPass<'_>, pipeline: &wgpu::RenderPipeline) {
        pass.set_pipeline(pipeline);
        pass.set_bind_group(1, &self.emitter_group, &[]);
        pass.set_bind_group(2, &self.drawing, &[]);
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
        pass.draw_indexed_indirect(&self.draws, 0);
    }
}

pub fn style(renderer: &Renderer, emitter: &Emitter) -> StyleUniform {
    let (geometry, links) = (renderer.style.kind.geometry, emitter.links.unwrap_or(1));
    let death_step = renderer.trail.and_then(|trail| trail.death_step);
    let remains = emitter
        .lists
        .map_or(emitter.record.words.start + record::REMAINS, |lists| {
            lists + REMAINS_LIST
        });
    StyleUniform {
        batch: renderer.batch(),
        death_step: death_step.unwrap_or(0),
        remains: death_step.map_or(u32::MAX, |_| remains),
        tile_length: renderer.style.tile_length.unwrap_or(1.0),
        particles_per_item: if geometry.spans_chain() { links } else { 1 },
        joints: renderer.trail.map_or(links, |trail| trail.points),
        segments: renderer.style.segments,
        sides: renderer.style.sides,
        frames: renderer.style.frames,
        unit: renderer.mesh.as_ref().map_or(1.0, |mesh| mesh.unit),
        trail: renderer
            .trail
            .map_or([0; 3], |trail| [trail.start, trail.every, trail.entries()]),
        heading_start: renderer.heading.unwrap_or(0),
        trail_spacing: renderer.trail.map_or(0.0, |trail| trail.spacing),
        ..StyleUniform::default()
    }
}

/// The indices of one instance. `None` for a mesh, which has its own.
fn triangles(renderer: &Renderer, style: &StyleUniform, shape: ChainShape) -> Option<Vec<u32>> {
    let quad = |corner: u32, row: u32| {
        [
            corner,
            corner + 1,
            corner + row,
            corner + 1,
            corner + row + 1,
            corner + row,
        ]
    };
    // Joins each ring of vertices to the next.
    let bands = |count: u32, quads: u32| {
        (0..count * quads)
            .flat_map(|at| quad(at + at / quads, quads + 1))
            .collect::<Vec<u32>>()
    };
    // Each particle has its own rings, which no band joins to another particle's.
    let piecewise = |count: u32, quads: u32| {
        let (piece, vertices) = (bands(count, quads), (count + 1) * (quads + 1));
        (0..renderer.ribbon_ids.map_or(shape.links, |_| style.batch))
            .flat_map(|link| piece.iter().map(move |index| index + link * vertices))
            .collect()
    };
    let pieces = (style.joints - 1) * style.segments;
    Some(match renderer.style.kind.geometry {
        Geometry::Mesh => return None,
        Geometry::Quads => (0..style.batch)
            .flat_map(|sprite| quad(4 * sprite, 2))
            .collect(),
        Geometry::Sheets => bands(shape.rows() - 1, shape.columns - 1),
        _ if renderer.ribbon_ids.is_some() && renderer.style.is_round => {
            piecewise(style.segments + 2 * CAP_RINGS, style.sides)
        }
        _ if renderer.is_piecewise && renderer.style.is_round => {
            piecewise(style.segments + CAP_RINGS, style.sides)
        }
        _ if renderer.is_piecewise || renderer.ribbon_ids.is_some() => piecewise(style.segments, 1),
        _ if renderer.style.is_round => bands(pieces + 2 * CAP_RINGS, style.sides),
        _ => bands(pieces.max(1), 1),
    })
}
