//! Tells the draw shaders where an attribute lies. See `shaders/draw/fields.wgsl`.

use super::Subject;
use crate::compile::{Emitter, FILTER, Layout, Scalar, record};
use crate::scene::{LINK_STRETCH, Overlay};
use crate::sim::{Gpu, Simulation};

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Field {
    lanes: [u32; 4],
    fallback: [u32; 4],
    scalar: u32,
    pub size: u32,
    padding: [u32; 2],
}

impl Field {
    /// Any scalar or vector. Its size is 0 if there is none at the path.
    pub fn any(layout: &Layout, path: Option<&str>) -> Self {
        let mut field = Self { lanes: [u32::MAX; 4], ..bytemuck::Zeroable::zeroed() };
        if let Some((column, subject)) = path.and_then(|path| Subject::find(layout, path)) {
            (field.scalar, field.size) = (subject.scalar as u32, subject.size as u32);
            for (component, word) in (subject.first_word..).take(subject.size).enumerate() {
                field.lanes[component] = column.lanes.get(word).map_or(u32::MAX, |lane| lane.packed());
                field.fallback[component] = column.default[word];
            }
        }
        field
    }

    /// A float attribute. `rest` fills the components that it lacks, which a module's own declaration can cause.
    pub fn floats(layout: &Layout, name: &str, rest: f32) -> Self {
        let found = Self::any(layout, Some(name));
        let mut field = if found.scalar == Scalar::F32 as u32 { found } else { Self::any(layout, None) };
        field.fallback[field.size as usize..].fill(rest.to_bits());
        field
    }
}

/// As in `shaders/draw/style.wgsl`.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Style {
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
    pub padding: [u32; 3],
}

/// As in `shaders/draw/fields.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Drawn {
    position: Field,

    size: Field,

    shade: Field,
    arrow: Field,
    label: Field,
    contact: Field,
    passes: Field,
    count: u32,
    links: u32,

    shaded: u32,
    padding: u32,
    pub style: Style,
}

impl Drawn {
    /// `is_filtered` hides the particles of an emitter that the filter makes no sense for.
    pub fn new(emitter: &Emitter, overlay: &Overlay, is_filtered: bool) -> Self {
        let layout = &emitter.layout;
        let by_stretch = overlay.color.as_deref() == Some(LINK_STRETCH);
        let mut passes = Field::any(layout, is_filtered.then_some(FILTER));
        passes.fallback[0] = (!is_filtered).into();
        Self {
            position: Field::floats(layout, "position", 0.0),

            size: Field::floats(layout, "size", 0.1),

            shade: Field::any(layout, if by_stretch { Some("rest_length") } else { overlay.color.as_deref() }),
            arrow: Field::any(layout, overlay.arrows.as_deref()),
            label: Field::any(layout, overlay.labels.as_deref()),
            contact: Field::floats(layout, "contact", 0.0),
            passes,
            count: emitter.record.words.start + record::COUNT,
            links: emitter.links.unwrap_or(1),

            shaded: u32::from(overlay.color.is_some()) + u32::from(by_stretch),
            padding: 0,
            style: Style::default(),
        }
    }

    pub fn bind(
        self,
        gpu: &Gpu,
        layout: &wgpu::BindGroupLayout,
        simulation: &Simulation,
        emitter: usize,
    ) -> wgpu::BindGroup {
        let (uniform, columns) = (
            gpu.buffer_of("drawn", bytemuck::cast_slice(&[self]), wgpu::BufferUsages::UNIFORM),
            &simulation.emitters[emitter].columns,
        );
        gpu.bind_whole(layout, &[&uniform, simulation.state_buffer(), &columns.quads, &columns.words])
    }
}
