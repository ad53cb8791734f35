//! A copy of a simulation's state between two steps, for rewinding.

use std::sync::Arc;

use index_vec::IndexVec;

use super::executable::Executable;
use super::{Simulation, Viewpoint};
use crate::gpu::Gpu;
use crate::program::{BufferKind, Value, ValueId, fault_record};

#[derive(Clone)]
pub struct Checkpoint {
    pub step: u64,
    /// The version of the scene that the state belongs to.
    pub executable: Arc<Executable>,
    pub values: IndexVec<ValueId, Value>,
    pub buffer: wgpu::Buffer,
    epoch: (u64, f64),
    warmed: super::simulation::Warmed,
    viewpoint: Option<Viewpoint>,
    requests: super::instances::Requests,
    /// For each emitter, whether it has started and whether it is sorted.
    emitters: Vec<(bool, bool)>,
}

impl Simulation {
    /// All state that persists between steps, as a buffer, a byte offset and a size.
    fn persistent_ranges(&self) -> impl Iterator<Item = (&wgpu::Buffer, u64, u64)> {
        let columns = self
            .emitters
            .iter()
            .flat_map(|emitter| emitter.columns.both());
        let program = self.program();
        let ranges_of = |effect| {
            program
                .emitters
                .iter()
                .filter(move |emitter| emitter.effect == effect)
                .flat_map(|emitter| &emitter.persistent)
        };
        let outermost = ranges_of(None)
            .map(|range| (range.buffer, range.words.start, range.words.len() as u32));
        // An effect's blocks are copied whole, which takes one copy and not one for each place.
        let blocks = program
            .effects
            .iter_enumerated()
            .flat_map(move |(id, effect)| {
                let kinds = [BufferKind::Atomics, BufferKind::Shared].into_iter();
                let kept = kinds
                    .filter(move |kind| ranges_of(Some(id)).any(|range| range.buffer == *kind));
                kept.map(|kind| {
                    (
                        kind,
                        effect.base(kind, 0),
                        effect.blocks[kind as usize].words * effect.places,
                    )
                })
            });
        let persistent = outermost.chain(blocks).map(|(kind, start, words)| {
            (
                self.buffers.buffer(kind),
                u64::from(start) * 4,
                u64::from(words) * 4,
            )
        });
        columns
            .map(|slice| (&slice.buffer, slice.offset, slice.size))
            .chain([(&self.buffers.state, 0, self.buffers.state.size())])
            .chain(persistent)
    }

    pub fn checkpoint_bytes(&self) -> u64 {
        self.persistent_ranges().map(|(_, _, bytes)| bytes).sum()
    }

    /// `None` if the state does not fit in one buffer. A `spare` buffer of the right size is
    /// reused.
    pub fn checkpoint(&self, spare: Option<wgpu::Buffer>) -> Option<Checkpoint> {
        let (gpu, bytes) = (&self.gpu, self.checkpoint_bytes());
        let create = || {
            gpu.with_error_scope(|| {
                gpu.buffer(
                    "checkpoint",
                    bytes,
                    wgpu::BufferUsages::COPY_SRC | wgpu::BufferUsages::COPY_DST,
                )
            })
            .ok()
        };
        let buffer = spare
            .filter(|spare| spare.size() == bytes)
            .or_else(create)?;
        gpu.submit(|encoder| {
            self.persistent_ranges()
                .fold(0, |at, (source, start, bytes)| {
                    encoder.copy_buffer_to_buffer(source, start, &buffer, at, bytes);
                    at + bytes
                });
        });
        Some(Checkpoint {
            step: self.step,
            executable: self.executable.clone(),
            values: self.values.clone(),
            buffer,
            epoch: self.epoch,
            warmed: self.warmed,
            viewpoint: self.viewpoint.clone(),
            requests: self.requests.clone(),
            emitters: self
                .emitters
                .iter()
                .map(|emitter| (emitter.started, emitter.sorted))
                .collect(),
        })
    }

    /// Creates an independent simulation, with its own memory.
    pub fn from_checkpoint(gpu: &Gpu, checkpoint: &Checkpoint) -> Result<Self, String> {
        let (mut simulation, _) = Self::new(
            gpu,
            checkpoint.executable.clone(),
            checkpoint.values.clone(),
            super::Carry::Nothing,
        )?;
        simulation.restore(checkpoint);
        Ok(simulation)
    }

    /// The checkpoint must be of this version.
    pub fn restore(&mut self, checkpoint: &Checkpoint) {
        (self.step, self.epoch, self.fault, self.values_changed) =
            (checkpoint.step, checkpoint.epoch, None, true);
        (self.warmed, self.idleness) = (checkpoint.warmed, Default::default());
        self.values.clone_from(&checkpoint.values);
        self.viewpoint.clone_from(&checkpoint.viewpoint);
        self.requests.clone_from(&checkpoint.requests);
        self.emitters
            .iter_mut()
            .zip(&checkpoint.emitters)
            .for_each(|(emitter, flags)| (emitter.started, emitter.sorted) = *flags);
        self.gpu.clone().submit(|encoder| {
            self.upload_inputs(self.last_step(), encoder);
            self.persistent_ranges()
                .fold(0, |at, (target, start, bytes)| {
                    encoder.copy_buffer_to_buffer(&checkpoint.buffer, at, target, start, bytes);
                    at + bytes
                });
            self.copy_scene(encoder);
            self.refresh(self.emitters.indices(), encoder);
            encoder.clear_buffer(
                &self.buffers.atomics,
                0,
                Some(fault_record::WORDS as u64 * 4),
            );
            self.clear_debugging(encoder);
            self.inspect(encoder);
        });
    }
}
