//! Tells the draw shaders where an attribute lies. See `shaders/render/accessors.wgsl`.

use super::Component;
use crate::gpu::Gpu;
use crate::module::Scalar;
use crate::program::{BufferKind, FILTER, Layout, Program};
use crate::scene::{EmitterId, LINK_STRETCH, Overlay};
use crate::sim::Simulation;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Accessor {
    lanes: [u32; 4],
    fallback: [u32; 4],
    scalar: u32,
    pub size: u32,
    padding: [u32; 2],
}

impl Accessor {
    /// Any scalar or vector. Its size is 0 if there is none at the path.
    pub fn any(layout: &Layout, path: Option<&str>) -> Self {
        let mut accessor = Self {
            lanes: [u32::MAX; 4],
            ..bytemuck::Zeroable::zeroed()
        };
        if let Some((column, component)) = path.and_then(|path| Component::find(layout, path)) {
            (accessor.scalar, accessor.size) = (component.scalar as u32, component.size as u32);
            for (component, word) in (component.first_word..).take(component.size).enumerate() {
                accessor.lanes[component] = column
                    .lanes
                    .get(word)
                    .map_or(u32::MAX, |lane| lane.packed());
                accessor.fallback[component] = column.default[word];
            }
        }
        accessor
    }

    /// A float attribute. `rest` fills the components that it lacks, which a module's own
    /// declaration can cause.
    pub fn floats(layout: &Layout, name: &str, rest: f32) -> Self {
        let found = Self::any(layout, Some(name));
        let mut accessor = if found.scalar == Scalar::F32 as u32 {
            found
        } else {
            Self::any(layout, None)
        };
        accessor.fallback[accessor.size as usize..].fill(rest.to_bits());
        accessor
    }
}

/// As in `shaders/render/style.wgsl`.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct StyleUniform {
    pub indices: u32,
    pub batch: u32,
    pub particles_per_item: u32,
    pub joints: u32,
    pub segments: u32,
    pub sides: u32,
    pub frames: [u32; 2],
    pub unit: f32,
    pub trail: [u32; 3],
    pub trail_spacing: f32,
    pub heading_start: u32,
    pub death_step: u32,
    pub remains: u32,
    pub tile_length: f32,
    pub scan_dispatch: u32,
    pub first_partial: u32,
    pub range: u32,
    pub member: u32,
    pub mesh: u32,
    pub meshes: u32,
    pub skin: u32,
    pub motion_scale: f32,
    pub normal_scale: f32,
    pub alpha_scale: f32,
    pub vertices: u32,
    pub emission: [f32; 4],
}

/// As in `shaders/render/accessors.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct EmitterUniform {
    position: Accessor,

    size: Accessor,

    shade: Accessor,
    arrow: Accessor,
    label: Accessor,
    contact: Accessor,
    orientation: Accessor,
    tie: Accessor,
    parent: Accessor,
    broken: Accessor,
    passes: Accessor,
    count: u32,
    links: u32,

    shaded: u32,
    pub drawn_bounds: u32,
    lists: u32,
    in_use: u32,
    places: u32,
    room: u32,
    space: u32,
    block_words: u32,
    padding: [u32; 2],
    style: StyleUniform,
}

impl EmitterUniform {
    /// `is_filtered` hides all particles of an emitter that the filter cannot be applied to.
    pub fn new(program: &Program, id: EmitterId, overlay: &Overlay, is_filtered: bool) -> Self {
        let (emitter, layout) = (&program.emitters[id], &program.emitters[id].layout);
        let effect = emitter.effect.map(|effect| &program.effects[effect]);
        let block = effect
            .map(|effect| effect.blocks[BufferKind::State as usize])
            .unwrap_or_default();
        let by_stretch = overlay.color.as_deref() == Some(LINK_STRETCH);
        let mut passes = Accessor::any(layout, is_filtered.then_some(FILTER));
        passes.fallback[0] = (!is_filtered).into();
        Self {
            position: Accessor::floats(layout, "position", 0.0),

            size: Accessor::floats(layout, "size", 0.1),

            shade: Accessor::any(
                layout,
                if by_stretch {
                    Some("rest_length")
                } else {
                    overlay.color.as_deref()
                },
            ),
            arrow: Accessor::any(layout, overlay.arrows.as_deref()),
            label: Accessor::any(layout, overlay.labels.as_deref()),
            contact: Accessor::floats(layout, "contact", 0.0),
            orientation: Accessor::floats(layout, "orientation", 0.0),
            tie: Accessor::floats(layout, "tie_point", 0.0),
            parent: Accessor::any(layout, emitter.parent_attribute.as_deref()),
            broken: Accessor::any(layout, emitter.broken_attribute.as_deref()),
            passes,
            count: program.count_word(id),
            lists: emitter.lists.unwrap_or(u32::MAX),
            in_use: effect.map_or(0, |effect| effect.summary),
            places: layout.places,
            room: layout.room,
            space: emitter
                .space
                .map_or(u32::MAX, |offset| block.start + offset),
            block_words: block.words,
            padding: [0; 2],
            links: emitter.links.unwrap_or(1),

            shaded: u32::from(overlay.color.is_some()) + u32::from(by_stretch),
            drawn_bounds: 0,
            style: StyleUniform::default(),
        }
    }

    pub fn with(self, style: StyleUniform) -> Self {
        Self { style, ..self }
    }

    pub fn bind(
        self,
        gpu: &Gpu,
        layout: &wgpu::BindGroupLayout,
        simulation: &Simulation,
        emitter: EmitterId,
    ) -> wgpu::BindGroup {
        Self::bind_each(&[self], gpu, layout, simulation, emitter).swap_remove(0)
    }

    /// A bind group for each of the uniforms, which share one buffer.
    pub fn bind_each(
        all: &[Self],
        gpu: &Gpu,
        layout: &wgpu::BindGroupLayout,
        simulation: &Simulation,
        emitter: EmitterId,
    ) -> Vec<wgpu::BindGroup> {
        let stride = size_of::<Self>().next_multiple_of(256);
        let mut words = vec![0; all.len() * stride / 4];
        for (own, uniform) in words.chunks_mut(stride / 4).zip(all) {
            own[..size_of::<Self>() / 4].copy_from_slice(bytemuck::cast_slice(&[*uniform]));
        }
        let buffer = &gpu.buffer_of("drawn", &words, wgpu::BufferUsages::UNIFORM);
        let columns = &simulation.emitters[emitter].columns;
        let bind = |index: usize| {
            let own = wgpu::BufferBinding {
                buffer,
                offset: (index * stride) as u64,
                size: wgpu::BufferSize::new(stride as u64),
            };
            let state = simulation.state_buffer().as_entire_binding();
            gpu.bind_group(
                layout,
                [
                    wgpu::BindingResource::Buffer(own),
                    state,
                    columns.quads.binding(),
                    columns.words.binding(),
                ],
            )
        };
        (0..all.len()).map(bind).collect()
    }
}
