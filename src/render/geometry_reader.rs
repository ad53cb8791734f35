//! Reads back where renderers draw their particles and their vertices. Each read waits for the GPU.

use glam::{Mat3, Mat4, Vec2, Vec3, Vec4};

use super::geometry::triangles;
use super::particles::ParticleDraw;
use super::pass::Pass;
use super::{Lens, Orbit, SceneRenderer, textures};
use crate::gpu::{Gpu, Readback};
use crate::program::Renderer;
use crate::sim::Simulation;

pub const READ_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba32Uint;
const WIDTH: u32 = 2048;
/// Fills the largest buffer that can be read.
const MAX_ROWS: u32 = 8192;
/// As in `shaders/render/preparing.wgsl`.
const ITEMS: u32 = 7;

/// As in `shaders/bake/read_poses.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct DrawnPose {
    axes: [[f32; 4]; 3],
    pub center: Vec3,
    pub slot: u32,
    pub color: [f32; 4],
    /// The particle's id and its instance.
    pub identity: [u32; 2],
    pub is_drawn: u32,
    padding: u32,
}

impl DrawnPose {
    /// From a mesh's file, or from a sprite one metre wide, to the world.
    pub fn axes(&self) -> Mat3 {
        Mat3::from_cols_array_2d(&self.axes.map(|[x, y, z, _]| [x, y, z]))
    }
}

/// As in `shaders/bake/read_vertices.wgsl`. The id and the instance are those of its item's first particle.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct DrawnVertex {
    pub position: Vec3,
    pub id: u32,
    pub normal: Vec3,
    pub instance: u32,
    pub color: [f32; 4],
    pub uv: Vec2,
    pub is_drawn: u32,
    padding: u32,
}

/// What one draw has.
pub struct Drawn<'a, T> {
    pub renderer: &'a Renderer,
    /// The mesh's index among the renderer's, and the part's within that.
    pub part: [usize; 2],
    /// Those of one item.
    pub indices: Vec<u32>,
    pub vertices_per_item: usize,
    pub values: Vec<T>,
}

/// Its renderer's pipelines must be those of `Layer::Geometry`.
pub struct GeometryReader {
    pub gpu: Gpu,
    pub renderer: SceneRenderer,
    /// What sprites and ribbons face.
    pub camera: Orbit,
}

impl GeometryReader {
    pub fn poses<'a>(
        &mut self,
        simulation: &'a Simulation,
    ) -> Result<Vec<Drawn<'a, DrawnPose>>, String> {
        self.read(simulation, |draw| {
            (
                draw.pipelines.read_poses.as_ref(),
                draw.style.particles_per_item,
            )
        })
    }

    pub fn vertices<'a>(
        &mut self,
        simulation: &'a Simulation,
    ) -> Result<Vec<Drawn<'a, DrawnVertex>>, String> {
        self.read(simulation, |draw| {
            (draw.pipelines.draw.as_ref(), draw.style.vertices)
        })
    }

    /// `reader` gives a draw's pipeline, and the values that it writes for each item.
    fn read<'a, T: bytemuck::Pod>(
        &mut self,
        simulation: &'a Simulation,
        reader: impl Fn(&ParticleDraw) -> (Option<&wgpu::RenderPipeline>, u32),
    ) -> Result<Vec<Drawn<'a, T>>, String> {
        // It culls nothing, and widens nothing to the size of a pixel.
        let lens = Lens {
            to_clip: Mat4::from_cols(
                Vec4::ZERO,
                Vec4::ZERO,
                Vec4::ZERO,
                Vec4::new(0.0, 0.0, 0.5, 1.0),
            ),
            pixel: 1e-12,
            ..Lens::of_orbit(&self.camera, Vec2::splat(WIDTH as f32))
        };
        let (gpu, mut all) = (&self.gpu, Vec::<Drawn<'a, T>>::new());
        let Some(frame) = self.renderer.list(simulation, &lens) else {
            return Ok(all);
        };
        for draw in frame.draws.all.iter().filter_map(|draw| draw.particles()) {
            let (emitter, (Some(pipeline), per_item)) =
                (&simulation.program().emitters[draw.emitter], reader(draw))
            else {
                continue;
            };
            let renderer = &emitter.renderers[draw.pipelines.renderer];
            let count = u64::from(Readback::now(gpu, &[(&draw.listed.draws, ITEMS, 1)])?[0])
                * u64::from(per_item);
            let texels = count * size_of::<T>() as u64 / 16;
            if texels > u64::from(WIDTH * MAX_ROWS) {
                return Err(format!(
                    "`{}` draws too much to be read back; lower its emitter's count",
                    renderer.name
                ));
            }
            let rows = (texels as u32).div_ceil(WIDTH).max(1);
            let target = textures::color_texture(gpu, [WIDTH, rows], READ_FORMAT);
            gpu.submit(|encoder| {
                frame.views.upload(
                    encoder,
                    simulation,
                    &Default::default(),
                    &Lens {
                        size: Vec2::new(WIDTH as f32, rows as f32),
                        ..lens
                    },
                );
                let view = target.create_view(&Default::default());
                let mut pass = Pass::onto(&view).begin(encoder, "read", None);
                pass.set_pipeline(pipeline);
                pass.set_bind_group(0, &frame.views.unlit, &[]);
                draw.bind(&mut pass, &frame.targets.no_depth);
                pass.draw(0..texels as u32, 0..1);
            });
            let mesh = draw.style.mesh as usize;
            let earlier_parts = all
                .iter()
                .filter(|other| std::ptr::eq(other.renderer, renderer) && other.part[0] == mesh)
                .count();
            let mut indices =
                triangles(renderer, &draw.style, emitter.chain_shape).unwrap_or_else(|| {
                    renderer.meshes[mesh].model.parts[earlier_parts]
                        .indices
                        .clone()
                });
            indices.truncate((draw.style.indices / draw.style.batch) as usize);
            all.push(Drawn {
                renderer,
                part: [mesh, earlier_parts],
                indices,
                vertices_per_item: draw.style.vertices as usize,
                values: bytemuck::pod_collect_to_vec(
                    &textures::read_texels(gpu, &target, 4)?[..4 * texels as usize],
                ),
            });
        }
        Ok(all)
    }
}
