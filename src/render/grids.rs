//! A grid, ready to draw as a slice or a volume.

use glam::{UVec3, Vec3};

use super::draws::Context;
use super::geometry::CUBE_VERTICES;
use super::pass::Dispatch;
use super::renderer_pipelines::RendererPipelines;
use super::shared_list::Listed;
use crate::gpu::Encoder;
use crate::program::{AttributeId, Emitter, ShownCells};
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
    casts_shadow: [u32; 4],
    velocity: [u32; 4],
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
    /// If it is in a sort group: its one item, and the dispatch that lists it.
    pub listed: Option<(Listed, Dispatch)>,
    vertices: u32,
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
        context: &Context<'_>,
        emitter: &Emitter,
        pipelines: &RendererPipelines,
    ) -> Option<Self> {
        let (
            Context {
                gpu,
                layouts,
                simulation,
                ..
            },
            renderer,
        ) = (*context, &emitter.renderers[pipelines.renderer]);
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
            velocity: grid
                .columns
                .position(|column| column.name == "velocity")
                .and_then(place)
                .unwrap_or_default(),
            casts_shadow: [pipelines.shadow.is_some().into(); 4],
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
        let cells = simulation.shared_buffer().as_entire_binding();
        let shading = gpu.bind_group(
            &layouts.shaded_cells,
            [uniform.as_entire_binding(), cells, view.clone()],
        );
        let listed = pipelines.cull.as_ref().map(|list| {
            let [draws, keyed] =
                [32, 8].map(|bytes| gpu.buffer("volume", bytes, wgpu::BufferUsages::STORAGE));
            let listing = gpu.bind_whole(&layouts.listing, &[&draws, &keyed]);
            (
                Listed {
                    draws,
                    keyed,
                    capacity: 1,
                    least_tiles: 1,
                },
                Dispatch::new(list, &[context.view, &shading, &listing], [1, 1]),
            )
        });
        Some(Self {
            listed,
            vertices: if grid_uniform.is_volume != 0 {
                CUBE_VERTICES
            } else {
                6
            },
            cells: shape.cells(),
            sphere: (shape.corner() + half_size, half_size.length()),
            shading,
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

    /// Fills the grid's texture, with a pipeline of `shade_cells.wgsl`.
    pub fn shade(&self, pipeline: &wgpu::ComputePipeline, view: &wgpu::BindGroup) -> Dispatch {
        Dispatch::new(
            pipeline,
            &[view, &self.shading],
            [self.cells.div_ceil(256), 1],
        )
    }

    /// The pipeline must be set. In a sort group, the `arguments` say whether it is in this slice.
    pub fn draw(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        depth: &wgpu::BindGroup,
        arguments: Option<(&wgpu::Buffer, u64)>,
    ) {
        pass.set_bind_group(1, &self.drawing, &[]);
        pass.set_bind_group(2, depth, &[]);
        match arguments {
            Some((buffer, offset)) => pass.draw_indirect(buffer, offset),
            None => pass.draw(0..self.vertices, 0..1),
        }
    }
}
