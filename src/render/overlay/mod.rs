//! Measures a simulation, and draws an `Overlay` on top of the rendered image.

mod draw_list;
mod drawn_bounds;
mod legend;
mod measurements;

use glam::Vec3;
use wgpu::BufferBindingType::{Storage, Uniform};
use wgpu::{BufferUsages as Usage, ShaderStages as Stages};

use self::draw_list::DrawList;
use self::drawn_bounds::DrawnBounds;
pub use self::legend::{RAMPS, brief, brief_words};
pub use self::measurements::Measurements;
use super::Pipelines;
use super::accessors::EmitterUniform;
use super::grids::copy_transform;
use super::layouts::Layouts;
use super::{FORMAT, Orbit};
use crate::gpu::Encoder;
use crate::gpu::{Gpu, Lazy, Output, PipelineCache, Readback};
use crate::program::{BufferKind, Emitter, LINE_WORDS, MAX_LINES, Program};
use crate::scene::{EmitterId, Overlay};
use crate::sim::Simulation;
use crate::source::Diagnostic;

/// The workgroups for shaders that stride over all particles: enough to fill a GPU, but few enough
/// to limit atomic contention.
pub const STRIDING_GROUPS: u32 = 64;
/// As in `shaders/overlay/measurements.wgsl`.
const PATH_BYTES: u64 = 256 * 64 * 16;

#[derive(Clone)]
pub struct OverlayLayouts {
    measurements: wgpu::BindGroupLayout,
    /// A uniform and a buffer to read.
    listed: wgpu::BindGroupLayout,
    draw_list: wgpu::BindGroupLayout,
}

impl OverlayLayouts {
    pub fn new(gpu: &Gpu) -> Self {
        let [uniform, read, write] = [
            Uniform,
            Storage { read_only: true },
            Storage { read_only: false },
        ]
        .map(|kind| (kind, false));
        let quads = wgpu::BindingType::Buffer {
            ty: read.0,
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let atlas = wgpu::BindingType::Texture {
            sample_type: Default::default(),
            view_dimension: Default::default(),
            multisampled: false,
        };
        Self {
            measurements: gpu
                .bind_group_layout(Stages::COMPUTE, &[write, write, write, read, uniform]),
            listed: gpu.bind_group_layout(Stages::VERTEX_FRAGMENT, &[uniform, read]),
            draw_list: gpu.mixed_layout(Stages::VERTEX_FRAGMENT, [quads, atlas]),
        }
    }
}

#[derive(Clone, Copy)]
enum Job {
    Measure,
    Histogram,
    Labels,
    Arrows,
    Contacts,
    Frames,
    Ties,
    Occupancy,
    RecordPaths,
    Paths,
    DebugLines,
}

const JOBS: [&str; 11] = [
    "measure",
    "histogram",
    "labels",
    "arrows",
    "contacts",
    "frames",
    "ties",
    "occupancy",
    "record_paths",
    "paths",
    "copy_debug_lines",
];

#[derive(Clone)]
pub struct OverlayPipelines {
    jobs: Vec<Lazy<wgpu::ComputePipeline>>,
    lines: Lazy<wgpu::RenderPipeline>,
    distances: Lazy<wgpu::RenderPipeline>,
    draw_list: Lazy<wgpu::RenderPipeline>,
}

impl OverlayPipelines {
    pub fn new(cache: PipelineCache<'_>, layouts: &Layouts) -> Result<Self, Diagnostic> {
        let Layouts {
            view,
            emitter_group,
            overlay,
            ..
        } = layouts;
        let jobs = JOBS
            .iter()
            .map(|job| cache.lazy_compute(job, &[view, emitter_group, &overlay.measurements]));
        let jobs = jobs.collect::<Result<_, _>>()?;
        let flat = |name, own| cache.lazy_render(name, &[view, own], Output::flat(FORMAT));
        Ok(Self {
            jobs,
            lines: flat("lines", &overlay.listed)?,
            distances: flat("sdf_slice", &overlay.listed)?,
            draw_list: flat("draw_list", &overlay.draw_list)?,
        })
    }
}

pub struct OverlayRenderer {
    /// The last measurement that has arrived.
    pub measurements: Measurements,
    gpu: Gpu,
    pipelines: OverlayPipelines,
    view: wgpu::BindGroup,
    /// For each emitter, the bind groups of its attributes and of the jobs' output.
    emitters: Vec<[wgpu::BindGroup; 2]>,
    is_hidden: Vec<bool>,
    drawn_bounds: Vec<DrawnBounds>,
    buffer: wgpu::Buffer,
    blank: wgpu::Buffer,
    readback: Readback,
    plane: wgpu::Buffer,
    lines: wgpu::BindGroup,
    distances: wgpu::BindGroup,
    draw_list: DrawList,
}

/// Whether there is anything to measure before each frame.
pub fn is_active(overlay: &Overlay, program: &Program) -> bool {
    draws_lines(overlay, program)
        || overlay.color.is_some()
        || overlay.labels.is_some()
        || overlay.bounds
        || !overlay.filter.is_empty()
}

fn draws_lines(overlay: &Overlay, program: &Program) -> bool {
    let has_debug_lines = overlay.debug_lines && program.debugging.lines.is_some();
    has_debug_lines
        || overlay.arrows.is_some()
        || overlay.contacts
        || overlay.frames
        || overlay.ties
        || overlay.neighbours
        || overlay.paths
}

impl OverlayRenderer {
    pub fn new(
        gpu: &Gpu,
        simulation: &Simulation,
        overlay: &Overlay,
        pipelines: &Pipelines,
        view: &wgpu::BindGroup,
        is_hidden: impl Fn(&Emitter) -> bool,
    ) -> Self {
        let layouts = &pipelines.layouts;
        let (program, own) = (simulation.program(), &layouts.overlay);
        let blank = measurements::blank(program.emitters.len());
        let buffer = gpu.buffer_of(
            "measurements",
            &blank,
            Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST | Usage::INDIRECT,
        );
        let line_bytes =
            u64::from(draws_lines(overlay, program)) * u64::from(2 * MAX_LINES * LINE_WORDS * 4);
        let lines = gpu.buffer("lines", line_bytes.max(32), Usage::STORAGE);
        let paths = gpu.buffer(
            "paths",
            u64::from(overlay.paths) * PATH_BYTES,
            Usage::STORAGE,
        );
        let emitters = program.emitters.iter_enumerated().map(|(index, emitter)| {
            let grid = emitter.neighbours.unwrap_or_default();
            let block = emitter
                .effect
                .map(|effect| program.effects[effect].blocks[BufferKind::Shared as usize])
                .unwrap_or_default();
            let places = [
                grid.starts,
                grid.positions,
                grid.cell_size.to_bits(),
                grid.published_count,
                block.start,
                block.words,
                index.raw(),
                program.debugging.lines.map_or(0, |[_, lines]| lines),
                program.emitters.len() as u32,
            ];
            let places = gpu.buffer_of("places", &places, Usage::UNIFORM);
            let written = gpu.bind_whole(
                &own.measurements,
                &[&buffer, &lines, &paths, simulation.shared_buffer(), &places],
            );
            let mut uniform = EmitterUniform::new(program, index, overlay, program.is_filtered());
            uniform.drawn_bounds = program.frames_renderers(emitter).into();
            [
                uniform.bind(gpu, &layouts.emitter_group, simulation, index),
                written,
            ]
        });
        let plane = gpu.buffer("plane", 64, Usage::UNIFORM | Usage::COPY_DST);
        Self {
            measurements: Measurements::default(),
            gpu: gpu.clone(),
            is_hidden: program.emitters.iter().map(is_hidden).collect(),
            pipelines: pipelines.overlay.clone(),
            drawn_bounds: DrawnBounds::all(gpu, simulation, pipelines, &buffer),
            view: view.clone(),
            emitters: emitters.collect(),
            readback: Readback::new(gpu, blank.len() as u32),
            blank: gpu.buffer_of("measurements", &blank, Usage::COPY_SRC),
            lines: gpu.bind_whole(&own.listed, &[&plane, &lines]),
            distances: gpu.bind_whole(&own.listed, &[&plane, simulation.shared_buffer()]),
            draw_list: DrawList::new(gpu, &own.draw_list),
            buffer,
            plane,
        }
    }

    fn run(&self, encoder: &mut Encoder, job: Job, emitters: impl IntoIterator<Item = usize>) {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.pipelines.jobs[job as usize]);
        pass.set_bind_group(0, &self.view, &[]);
        let is_skipped = |index: &usize| !matches!(job, Job::DebugLines) && self.is_hidden[*index];
        for groups in emitters
            .into_iter()
            .filter(|index| !is_skipped(index))
            .filter_map(|index| self.emitters.get(index))
        {
            (1..)
                .zip(groups)
                .for_each(|(index, group)| pass.set_bind_group(index, group, &[]));
            pass.dispatch_workgroups(STRIDING_GROUPS, 1, 1);
        }
    }

    /// Adds a step to the paths.
    pub fn follow(&self) {
        self.gpu
            .submit(|encoder| self.run(encoder, Job::RecordPaths, 0..self.emitters.len()));
    }

    /// Runs the jobs. Without `wait`, `measurements` lags by a frame or two. `view` receives the
    /// measured range.
    pub fn measure(
        &mut self,
        simulation: &Simulation,
        overlay: &Overlay,
        view: (&wgpu::Buffer, u64),
        wait: bool,
    ) -> Result<(), String> {
        let (program, all) = (simulation.program(), 0..self.emitters.len());
        self.gpu.submit(|encoder| {
            encoder.copy_buffer_to_buffer(&self.blank, 0, &self.buffer, 0, None);
            self.run(encoder, Job::Measure, all.clone());
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_bind_group(0, &self.view, &[]);
            self.drawn_bounds
                .iter()
                .for_each(|bounds| bounds.measure(&self.gpu, simulation, &mut pass));
            drop(pass);
            for (id, emitter) in program.emitters.iter_enumerated() {
                let (transform, to) = (
                    emitter.grids.iter().find_map(|grid| grid.transform),
                    measurements::transform_offset(program.emitters.len(), id),
                );
                copy_transform(encoder, simulation, transform, &self.buffer, to.into());
            }
            encoder.copy_buffer_to_buffer(
                &self.buffer,
                measurements::EXTENT * 4,
                view.0,
                view.1,
                16,
            );
            if let Some([count, _]) = program.debugging.lines.filter(|_| overlay.debug_lines) {
                encoder.copy_buffer_to_buffer(
                    simulation.atomics_buffer(),
                    u64::from(count) * 4,
                    &self.buffer,
                    measurements::DEBUG_LINES * 4,
                    4,
                );
                self.run(encoder, Job::DebugLines, [0]);
            }
            let wanted = [
                (Job::Histogram, overlay.color.is_some()),
                (Job::Labels, overlay.labels.is_some()),
                (Job::Arrows, overlay.arrows.is_some()),
                (Job::Contacts, overlay.contacts),
                (Job::Frames, overlay.frames),
                (Job::Ties, overlay.ties),
            ];
            wanted
                .into_iter()
                .filter(|(_, is_wanted)| *is_wanted)
                .for_each(|(job, _)| self.run(encoder, job, all.clone()));
            if overlay.neighbours {
                self.run(
                    encoder,
                    Job::Occupancy,
                    all.clone().filter(|index| {
                        program.emitters[EmitterId::new(*index)]
                            .neighbours
                            .is_some()
                    }),
                );
            }
            if overlay.paths {
                self.run(encoder, Job::Paths, [0]);
            }
        });
        let whole = [(&self.buffer, 0, (self.buffer.size() / 4) as u32)];
        let arrived = self.readback.take();
        if let Some(words) = if wait {
            Some(Readback::now(&self.gpu, &whole)?)
        } else {
            arrived
        } {
            self.measurements = Measurements::decode(&words, program);
        }
        if !wait {
            self.readback.request(&self.gpu, &whole);
        }
        Ok(())
    }

    /// Prepares what `draw` shows. `scale` is the text scale.
    pub fn prepare(
        &mut self,
        simulation: &Simulation,
        overlay: &Overlay,
        camera: &Orbit,
        size: glam::Vec2,
        scale: f32,
    ) {
        if let (Some(slice), Some(start)) =
            (overlay.distance, simulation.program().debugging.sdf_slice)
        {
            let [normal, first, second] =
                [0, 1, 2].map(|turn| Vec3::AXES[(slice.axis as usize + turn) % 3]);
            let [first, second] = [first, second].map(|edge| edge * 1.4 * camera.distance);
            let plane = [
                camera.target.reject_from(normal) + normal * slice.at - (first + second) / 2.0,
                first,
                second,
            ];
            simulation.sdf_slice(plane);
            let words = plane.map(|vector| {
                [
                    vector.x.to_bits(),
                    vector.y.to_bits(),
                    vector.z.to_bits(),
                    start,
                ]
            });
            self.gpu
                .queue
                .write_buffer(&self.plane, 0, bytemuck::cast_slice(&words));
        }
        self.draw_list.begin(scale);
        legend::draw_list(
            &mut self.draw_list,
            &self.measurements,
            overlay,
            simulation.program(),
            camera,
            size,
        );
        self.draw_list.upload();
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>, overlay: &Overlay, program: &Program) {
        pass.set_bind_group(0, &self.view, &[]);
        if overlay.distance.is_some() && program.debugging.sdf_slice.is_some() {
            pass.set_pipeline(&self.pipelines.distances);
            pass.set_bind_group(1, &self.distances, &[]);
            pass.draw(0..6, 0..1);
        }
        if draws_lines(overlay, program) {
            pass.set_pipeline(&self.pipelines.lines);
            pass.set_bind_group(1, &self.lines, &[]);
            pass.draw_indirect(&self.buffer, 0);
        }
        self.draw_list.draw(pass, &self.pipelines.draw_list);
    }
}
