//! One draw of an emitter's particles, ready to record.

use wgpu::BufferUsages as Usage;

use super::accessors::{EmitterUniform, StyleUniform};
use super::draws::Context;
use super::geometry::triangles;
use super::joints::Joiner;
use super::layouts::Layouts;
use super::overlay::STRIDING_GROUPS;
use super::pass::{Dispatch, compute};
use super::post_process::HDR_FORMAT;
use super::renderer_pipelines::RendererPipelines;
use super::shared_list::Listed;
use super::sort::Sorter;
use super::sort_group::SortGroup;
use crate::gpu::{Encoder, Gpu, Timers};
use crate::mesh::PackedVertex;
use crate::program::scan;
use crate::scene::{EmitterId, Map};
use crate::sim::Simulation;

/// As `FIRST_KEY` in `shaders/render/cull.wgsl`.
const DRAW_WORDS: u32 = 16;
/// A multiple of the three texels that a slot has.
const MOVES_WIDTH: u32 = 8190;

pub struct ParticleDraw {
    pub listed: Listed,
    pub style: StyleUniform,
    pub emitter: EmitterId,
    pub pipelines: RendererPipelines,
    name: String,
    joiner: Option<Joiner>,
    /// Culling, and the frames of strands.
    preparation: Vec<Dispatch>,
    sorter: Option<Sorter>,
    uniform: EmitterUniform,
    /// The view, the emitter's group, and the group for preparing.
    groups: [wgpu::BindGroup; 3],
    drawing: wgpu::BindGroup,
    /// In a sort group: the emitter's group for each slice, and the group for drawing.
    sliced: Option<(Vec<wgpu::BindGroup>, wgpu::BindGroup)>,
    /// The literals, the assets and the strands' frames.
    buffers: [wgpu::Buffer; 3],
    /// The triangles of one instance.
    indices: wgpu::Buffer,
}

fn bind_drawing(
    gpu: &Gpu,
    layouts: &Layouts,
    pipelines: &RendererPipelines,
    [params, data, sides]: &[wgpu::Buffer; 3],
    order: &wgpu::Buffer,
) -> wgpu::BindGroup {
    let buffers =
        [params, data, order, sides, &pipelines.mesh.vertices].map(wgpu::Buffer::as_entire_binding);
    let maps = pipelines
        .maps
        .iter()
        .map(wgpu::BindingResource::TextureView);
    gpu.bind_group(
        &layouts.drawing,
        buffers
            .into_iter()
            .chain([wgpu::BindingResource::Sampler(&pipelines.sampler)])
            .chain(maps),
    )
}

impl ParticleDraw {
    /// `member` is its index among the draws of lights.
    pub fn new(
        context: &Context<'_>,
        id: EmitterId,
        pipelines: &RendererPipelines,
        member: u32,
    ) -> Self {
        let Context {
            gpu,
            layouts,
            simulation,
            overlay,
            view,
        } = *context;
        let (program, emitter) = (simulation.program(), &simulation.program().emitters[id]);
        let renderer = &emitter.renderers[pipelines.renderer];
        let triangles = triangles(renderer, &pipelines.style, emitter.chain_shape);
        let vertices = triangles.as_ref().map_or(
            (pipelines.mesh.vertices.size() / size_of::<PackedVertex>() as u64) as u32,
            |all| {
                all.iter()
                    .max()
                    .map_or(0, |last| (last + 1) / pipelines.style.batch)
            },
        );
        let indices = triangles
            .as_ref()
            .map_or(pipelines.mesh.indices.clone(), |all| {
                gpu.buffer_of("triangles", all, Usage::INDEX)
            });
        let (items, least_tiles) = (renderer.items(emitter), emitter.least_scan_tiles());
        let style = StyleUniform {
            indices: (indices.size() / 4) as u32,
            first_partial: DRAW_WORDS + items,
            member,
            vertices,
            ..pipelines.style
        };
        let [keyed, sorted, sides, spare_sides, _] = renderer.buffer_bytes(emitter);
        let [keyed, sorted, sides, spare_sides] = [keyed, sorted, sides, spare_sides]
            .map(|bytes| gpu.buffer(&renderer.name, bytes, Usage::STORAGE));
        let (pairs, tiles) = ([keyed, sorted], scan::tiles(items, 1).max(least_tiles));
        let draws = gpu.buffer(
            "draws",
            u64::from(style.first_partial + tiles * scan::TILE_WORDS) * 4,
            Usage::STORAGE | Usage::INDIRECT | Usage::COPY_SRC,
        );
        let params = gpu.buffer(
            "params",
            renderer.params.words.len() as u64 * 4,
            Usage::UNIFORM | Usage::COPY_DST,
        );
        let uniform = EmitterUniform::new(program, id, overlay, program.is_filtered()).with(style);
        let scans = Vec::from_iter((0..tiles.min(2)).map(|scan_dispatch| {
            uniform.with(StyleUniform {
                scan_dispatch,
                ..style
            })
        }));
        let scans = EmitterUniform::bind_each(&scans, gpu, &layouts.emitter_group, simulation, id);
        let preparing = gpu.bind_whole(
            &layouts.preparing,
            &[&params, simulation.data_buffer(), &draws, &pairs[0], &sides],
        );

        let culling = pipelines.cull.iter().flat_map(|cull| {
            scans
                .iter()
                .map(|group| Dispatch::new(cull, &[view, group, &preparing], [1, tiles]))
        });
        let framing = pipelines.prepare.iter().map(|prepare| {
            Dispatch::new(
                prepare,
                &[view, &scans[0], &preparing],
                [STRIDING_GROUPS, 1],
            )
        });
        let preparation = culling.chain(framing).collect();
        let (sort, joints) = (
            pipelines.sort.as_ref(),
            pipelines.joints.as_ref().zip(renderer.ribbon_ids),
        );
        let joiner = joints.map(|(joints, ids)| {
            Joiner::new(
                gpu,
                layouts,
                (joints, sort),
                (emitter, ids),
                &draws,
                [&pairs, &[sides.clone(), spare_sides]],
            )
        });
        let mut pipelines = pipelines.clone();
        pipelines.maps.push(match pipelines.has_moves {
            true => {
                let size = [
                    MOVES_WIDTH,
                    (3 * emitter.layout.capacity).div_ceil(MOVES_WIDTH),
                ];
                let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
                super::textures::texture(gpu, size, HDR_FORMAT, 1, usage)
                    .create_view(&Default::default())
            }
            false => layouts.blank.clone(),
        });
        let pipelines = &pipelines;
        let buffers = [params, simulation.data_buffer().clone(), sides];
        Self {
            style,
            emitter: id,
            name: renderer.name.clone(),
            pipelines: pipelines.clone(),
            joiner,
            preparation,
            sorter: sort
                .filter(|_| renderer.sorts_alone())
                .map(|sort| Sorter::new(gpu, layouts, sort, 0..3, least_tiles, &draws, &pairs)),
            uniform,
            groups: [view.clone(), scans[0].clone(), preparing],
            drawing: bind_drawing(
                gpu,
                layouts,
                pipelines,
                &buffers,
                &pairs[usize::from(renderer.sorts_alone())],
            ),
            sliced: None,
            buffers,
            indices,
            listed: Listed {
                draws,
                keyed: pairs[0].clone(),
                capacity: renderer.most_items(emitter),
                least_tiles,
            },
        }
    }

    /// Makes the bind groups for the group's slices, unless it has enough.
    pub fn join(&mut self, context: &Context<'_>, group: &SortGroup, member: usize) {
        if self
            .sliced
            .as_ref()
            .is_some_and(|(slices, _)| slices.len() >= group.slices as usize)
        {
            return;
        }
        let Context {
            gpu,
            layouts,
            simulation,
            ..
        } = *context;
        let slices = Vec::from_iter(group.ranges(member).map(|range| {
            self.uniform.with(StyleUniform {
                range,
                ..self.style
            })
        }));
        self.sliced = Some((
            EmitterUniform::bind_each(
                &slices,
                gpu,
                &layouts.emitter_group,
                simulation,
                self.emitter,
            ),
            bind_drawing(gpu, layouts, &self.pipelines, &self.buffers, group.order()),
        ));
    }

    /// `merged` has the header and the pairs of all lights, and the buffer for the first `count`.
    pub fn store_lights(
        &self,
        gpu: &Gpu,
        layouts: &Layouts,
        view: &wgpu::BindGroup,
        merged: [&wgpu::Buffer; 3],
        count: u32,
    ) -> Option<Dispatch> {
        let group = gpu.bind_whole(
            &layouts.preparing,
            &[&[&self.buffers[0], &self.buffers[1]][..], &merged].concat(),
        );
        Some(Dispatch::new(
            self.pipelines.store_lights.as_ref()?,
            &[view, &self.groups[1], &group],
            [count.div_ceil(64), 1],
        ))
    }

    /// Uploads the current literals and user values.
    pub fn upload(&self, encoder: &mut Encoder, simulation: &Simulation) {
        let renderer =
            &simulation.program().emitters[self.emitter].renderers[self.pipelines.renderer];
        encoder.write(
            &self.buffers[0],
            0,
            &renderer.params.filled(simulation.values()),
        );
    }

    /// See `moves` in `shaders/bake/layers.wgsl`. Each has its slot.
    pub fn set_moves(&self, gpu: &Gpu, moves: &[(u32, glam::Affine3A)]) {
        let slots = moves.iter().map(|(slot, _)| slot + 1).max().unwrap_or(1);
        let height = (3 * slots).div_ceil(MOVES_WIDTH);
        let mut texels = vec![[0_u16; 4]; (MOVES_WIDTH * height) as usize];
        for (slot, own) in moves {
            for row in 0..3 {
                texels[3 * *slot as usize + row] = glam::Mat4::from(*own)
                    .row(row)
                    .to_array()
                    .map(|number| half::f16::from_f32(number).to_bits());
            }
        }
        let layout = wgpu::TexelCopyBufferLayout {
            bytes_per_row: Some(8 * MOVES_WIDTH),
            ..Default::default()
        };
        let size = wgpu::Extent3d {
            width: MOVES_WIDTH,
            height,
            depth_or_array_layers: 1,
        };
        gpu.queue.write_texture(
            self.pipelines.maps[Map::ALL.len()]
                .texture()
                .as_image_copy(),
            bytemuck::cast_slice(&texels),
            layout,
            size,
        );
    }

    /// Binds all but the view, for a draw of any shape.
    pub fn bind(&self, pass: &mut wgpu::RenderPass<'_>, depth: &wgpu::BindGroup) {
        set_groups(pass, [&self.groups[1], &self.drawing, depth]);
    }

    /// Everything before the draw: joints, culling, frames and sorting.
    pub fn prepare(&self, encoder: &mut Encoder, mut timers: Option<&mut Timers>) {
        if let Some(joiner) = &self.joiner {
            joiner.record(
                encoder,
                self.groups.each_ref(),
                &format!("{}_join", self.name),
                timers.as_deref_mut(),
            );
        }
        compute(
            encoder,
            "draw/prepare",
            &self.preparation,
            timers.as_deref_mut(),
        );
        if let Some(sorter) = &self.sorter {
            sorter.record(encoder, &format!("{}_sort", self.name), timers);
        }
    }

    /// Draws all its items, or with a `slice` its part of that one. The pipeline must be set.
    pub fn draw(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        depth: &wgpu::BindGroup,
        slice: Option<(u32, (&wgpu::Buffer, u64))>,
    ) {
        let (emitter, drawing, (arguments, offset)) = match slice.zip(self.sliced.as_ref()) {
            Some(((slice, arguments), (slices, drawing))) => {
                (&slices[slice as usize], drawing, arguments)
            }
            None => (&self.groups[1], &self.drawing, (&self.listed.draws, 0)),
        };
        set_groups(pass, [emitter, drawing, depth]);
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
        pass.draw_indexed_indirect(arguments, offset);
    }
}

/// Those after the view's.
fn set_groups(pass: &mut wgpu::RenderPass<'_>, groups: [&wgpu::BindGroup; 3]) {
    for (index, group) in (1..).zip(groups) {
        pass.set_bind_group(index, group, &[]);
    }
}
