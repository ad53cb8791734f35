//! The results of the overlay's compute jobs, in the layout of `shaders/overlay/measurements.wgsl`.

use glam::{Mat3, Quat, Vec3};

use crate::module::Scalar;
use crate::program::{Grid, Program};
use crate::render::grids::IDENTITY;
use crate::scene::EmitterId;

pub const EXTENT: u64 = 4;
const SHOWN: usize = 7;
const LABEL_COUNT: usize = 8;
pub const DEBUG_LINES: u64 = 9;
const HISTOGRAM: usize = 12;
const LABELS: usize = 60;
const LABEL_WORDS: usize = 10;
const BOUNDS: usize = LABELS + 256 * LABEL_WORDS;

/// Each option is `None` when there was nothing to measure.
#[derive(Clone, Default)]
pub struct Measurements {
    /// The lowest and highest value that the overlay colours by.
    pub shade: Option<[f32; 2]>,
    pub longest_arrow: Option<f32>,
    /// The particles that pass the filter.
    pub shown: u32,
    pub histogram: Vec<u32>,
    pub labels: Vec<Label>,
    /// For each emitter, the corners of a box around its particles and the grids that it draws.
    pub boxes: Vec<Option<[Vec3; 2]>>,
}

#[derive(Clone)]
pub struct Label {
    pub position: Vec3,
    pub scalar: Scalar,
    pub words: Vec<u32>,
}

/// The buffer's contents before any job runs. It starts with the lines' indirect draw arguments.
pub fn blank(emitters: usize) -> Vec<u32> {
    let mut words = vec![0; BOUNDS + 6 * emitters];
    words[1] = 1;
    words.extend((0..emitters).flat_map(|_| IDENTITY.map(f32::to_bits)));
    words
}

/// In words, as is the next.
pub fn box_offset(emitter: EmitterId) -> u32 {
    BOUNDS as u32 + 6 * emitter.raw()
}

/// The boxes are followed by each emitter's transform, for the grids that follow it.
pub fn transform_offset(emitters: usize, emitter: EmitterId) -> u32 {
    (BOUNDS + 6 * emitters + IDENTITY.len() * emitter.index()) as u32
}

fn grid_box(grid: &Grid, transform: &[u32]) -> [Vec3; 2] {
    let transform: &[f32] = if grid.transform.is_some() {
        bytemuck::cast_slice(transform)
    } else {
        &IDENTITY
    };
    let axes = Mat3::from_quat(Quat::from_slice(&transform[4..]).normalize()) * transform[3];
    let (center, extent) = (
        Vec3::from_slice(transform) + axes * grid.shape.center,
        axes.abs() * grid.shape.size() / 2.0,
    );
    [center - extent, center + extent]
}

fn joined(boxes: impl Iterator<Item = [Vec3; 2]>) -> Option<[Vec3; 2]> {
    boxes.reduce(|[low, high], other| [low.min(other[0]), high.max(other[1])])
}

impl Measurements {
    pub fn decode(words: &[u32], program: &Program) -> Self {
        let number = |index: usize| {
            let ordered = Some(words[index]).filter(|bits| *bits != 0)?;
            Some(f32::from_bits(if ordered >> 31 == 1 {
                ordered & 0x7fff_ffff
            } else {
                !ordered
            }))
        };
        let vector = |first: usize| {
            Some(Vec3::new(
                number(first)?,
                number(first + 1)?,
                number(first + 2)?,
            ))
        };
        let boxes = program.emitters.iter_enumerated().map(|(id, emitter)| {
            let (first, transform) = (
                box_offset(id) as usize,
                &words[transform_offset(program.emitters.len(), id) as usize..],
            );
            let shown = emitter
                .renderers
                .iter()
                .filter_map(|renderer| renderer.cells);
            let grids = shown.map(|cells| grid_box(&emitter.grids[cells.grid], transform));
            let particles = vector(first)
                .zip(vector(first + 3))
                .map(|(low, high)| [-low, high]);
            joined(grids.chain(particles))
        });
        let mut labels: Vec<&[u32]> = words[LABELS..BOUNDS]
            .chunks(LABEL_WORDS)
            .take(words[LABEL_COUNT] as usize)
            .collect();
        // Labels arrive in any order, and earlier ones win overlaps, so sort them for a stable
        // result.
        labels.sort();
        let label = |words: &[u32]| Label {
            position: bytemuck::pod_read_unaligned(bytemuck::cast_slice(&words[2..5])),
            scalar: [Scalar::F32, Scalar::I32, Scalar::U32, Scalar::Bool][words[5] as usize % 4],
            words: words[6..][..words[5] as usize / 4].into(),
        };
        let extent = EXTENT as usize;
        Self {
            shade: number(extent)
                .zip(number(extent + 1))
                .map(|(low, high)| [0.0 - low, high]),
            longest_arrow: number(extent + 2),
            shown: words[SHOWN],
            histogram: words[HISTOGRAM..LABELS].into(),
            labels: labels.into_iter().map(label).collect(),
            boxes: boxes.collect(),
        }
    }

    pub fn bounds(&self) -> Option<[Vec3; 2]> {
        joined(self.boxes.iter().flatten().copied())
    }
}
