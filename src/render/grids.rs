//! A grid, ready to draw as a slice or a volume.

use glam::{UVec3, Vec3};

use super::layouts::Layouts;
use crate::gpu::Encoder;
use crate::gpu::Gpu;
use crate::program::{AttributeId, Emitter, Renderer, ShownCells};
use crate::scene::Geometry;
use crate::sim::Simulation;

pub const CELL_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;

/// As in `shaders/render/grid.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct GridUniform {
    corner: Vec3,
    cell_size: f32,
    resolution: UVec3,
    is_volume: u32,
    shown: [u32; 4],
    glowing: [u32; 4],
    color: Vec3,
    density: f32,
    glow_color: Vec3,
    detail: f32,
    range: [f32; 2],
    at: f32,
    axis: u32,
    transform: [f32; 8],
}

/// A position, a scale and an orientation that change nothing.
pub const IDENTITY: [f32; 8] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0];

/// Copies the emitter attributes of a `Grid::transform` over an `IDENTITY` at a word of a buffer.
pub fn copy_transform(
    encoder: &mut Encoder,
    simulation: &Simulation,
    transform: Option<[Option<u32>; 3]>,
    buffer: &wgpu::Buffer,
    at: u64,
) {
    for (from, (to, words)) in transform
        .into_iter()
        .flatten()
        .zip([(0, 3), (4, 4), (3, 1)])
    {
        if let Some(from) = from {
            encoder.copy_buffer_to_buffer(
                simulation.state_buffer(),
                u64::from(from) * 4,
                buffer,
                (at + to) * 4,
                words * 4,
            );
        }
    }
}

pub struct GridDraw {
    pub is_volume: bool,
    pub name: String,
    pipeline: wgpu::RenderPipeline,
    cells: u32,
    /// The centre and the radius of a sphere around it, in its own space.
    sphere: (Vec3, f32),
    uniform: wgpu::Buffer,
    transform: Option<[Option<u32>; 3]>,
    shading: wgpu::BindGroup,
    drawing: wgpu::BindGroup,
}

impl GridDraw {
    pub fn new(
        gpu: &Gpu,
        layouts: &Layouts,
        renderer: &Renderer,
        pipeline: &wgpu::RenderPipeline,
        emitter: &Emitter,
        cells: &wgpu::Buffer,
    ) -> Option<Self> {
        let ShownCells {
            grid,
            attribute,
            glow,
            style: shown,
        } = renderer.cells?;
        let grid = &emitter.grids[grid];
        let place = |id: AttributeId| {
            let column = &grid.columns[id];
            let (size, scalar) = column.ty.shape()?;
            Some([column.start?, size as u32, scalar as u32, 0])
        };
        let shape = &grid.shape;
        let half_size = 0.5 * shape.cell_size * shape.resolution.as_vec3();
        let grid_uniform = GridUniform {
            corner: shape.corner(),
            cell_size: shape.cell_size,
            resolution: shape.resolution,
            shown: place(attribute).unwrap_or_default(),
            is_volume: (renderer.style.kind.geometry == Geometry::Volume).into(),
            glowing: glow.and_then(place).unwrap_or_default(),
            color: Vec3::from_slice(&shown.color),
            density: shown.density,
            glow_color: Vec3::from_slice(&shown.glow_color),
            detail: shown.detail,
            range: shown.range,
            at: shown.at,
            axis: shown.axis,
            transform: IDENTITY,
        };
        let uniform = gpu.buffer_of(
            "grid",
            bytemuck::cast_slice(&[grid_uniform]),
            wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
        );
        let [width, height, depth_or_array_layers] = shape.resolution.into();
        let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("cells"),
            size: wgpu::Extent3d {
                width,
                height,
                depth_or_array_layers,
            },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D3,
            format: CELL_FORMAT,
            usage: wgpu::TextureUsages::STORAGE_BINDING | wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        });
        let view = wgpu::BindingResource::TextureView(&texture.create_view(&Default::default()));
        let smooth = wgpu::BindingResource::Sampler(&layouts.smooth);
        Some(Self {
            is_volume: grid_uniform.is_volume != 0,
            name: renderer.name.clone(),
            pipeline: pipeline.clone(),
            cells: shape.cells(),
            sphere: (shape.corner() + half_size, half_size.length()),
            shading: gpu.bind_group(
                &layouts.shaded_cells,
                [
                    uniform.as_entire_binding(),
                    cells.as_entire_binding(),
                    view.clone(),
                ],
            ),
            drawing: gpu.bind_group(&layouts.grid, [uniform.as_entire_binding(), view, smooth]),
            transform: grid.transform,
            uniform,
        })
    }

    pub fn follow_emitter(&self, encoder: &mut Encoder, simulation: &Simulation) {
        let at = std::mem::offset_of!(GridUniform, transform) as u64 / 4;
        copy_transform(encoder, simulation, self.transform, &self.uniform, at);
    }

    /// Only the GPU knows where a local grid is.
    pub fn may_be_seen(&self, lens: &super::Lens) -> bool {
        self.transform.is_some() || lens.may_see(self.sphere.0, self.sphere.1)
    }

    /// Fills the grid's texture. The pipeline of `shade_cells.wgsl` must already be set.
    pub fn shade(&self, pass: &mut wgpu::ComputePass<'_>) {
        pass.set_bind_group(1, &self.shading, &[]);
        pass.dispatch_workgroups(self.cells.div_ceil(256), 1, 1);
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(1, &self.drawing, &[]);
        pass.draw(0..if self.is_volume { 36 } else { 6 }, 0..1);
    }
}
