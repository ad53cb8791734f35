//! The GPU memory of the emitters' particles. Small emitters share two buffers, the *pool*.

use index_vec::IndexVec;

use super::buffers::{OFFSET_BYTES, STORAGE, SharedBuffers, window};
use super::executable::Executable;
use super::simulation::Simulation;
use crate::gpu::{BufferRange, Gpu};
use crate::program::Dispatch;
use crate::scene::EmitterId;

/// A buffer, or one emitter's part of it. The numbers are bytes.
#[derive(Clone, PartialEq)]
pub struct Slice {
    pub buffer: wgpu::Buffer,
    pub offset: u64,
    pub size: u64,
}

impl Slice {
    pub fn binding(&self) -> wgpu::BindingResource<'_> {
        window(&self.buffer, self.offset, self.size)
    }

    pub fn range(&self, first_word: u32, words: u32) -> BufferRange<'_> {
        (&self.buffer, (self.offset / 4) as u32 + first_word, words)
    }
}

#[derive(Clone, PartialEq)]
pub struct Columns {
    pub quads: Slice,
    pub words: Slice,
}

impl Columns {
    fn new(gpu: &Gpu, bytes: [u64; 2]) -> Self {
        let [quads, words] = bytes.map(|bytes| {
            let buffer = gpu.buffer("columns", bytes, STORAGE);
            Slice {
                size: buffer.size(),
                buffer,
                offset: 0,
            }
        });
        Self { quads, words }
    }

    /// The pool, and each emitter's columns. They are those of the earlier version where they fit.
    pub(super) fn of_program(
        gpu: &Gpu,
        executable: &Executable,
        earlier: Option<&Simulation>,
    ) -> (Self, IndexVec<EmitterId, Self>) {
        let program = &executable.program;
        let reusable = |id: EmitterId| {
            let (earlier, emitter) = (earlier?, &program.emitters[id]);
            let old_id = earlier.program().counterpart(program, id)?;
            let (before, state) = (
                &earlier.program().emitters[old_id],
                &earlier.emitters[old_id],
            );
            let fits = emitter.layout.stores_like(&before.layout)
                && emitter.pooled == before.pooled
                && (state.sorted || !emitter.ordered);
            fits.then(|| state.columns.clone())
        };
        let keeps_pool = program
            .emitters
            .iter_enumerated()
            .all(|(id, emitter)| emitter.pooled.is_none() || reusable(id).is_some());
        let pool = earlier
            .filter(|earlier| keeps_pool && earlier.program().pool_bytes == program.pool_bytes);
        let pool = pool.map_or_else(
            || Self::new(gpu, program.pool_bytes),
            |earlier| earlier.pool.clone(),
        );
        let all = program.emitters.iter_enumerated().map(|(id, emitter)| {
            let bytes = emitter.layout.buffer_bytes();
            let part = |whole: &Slice, offset: u64, bytes: u64| Slice {
                buffer: whole.buffer.clone(),
                offset,
                size: bytes.max(16),
            };
            match emitter.pooled {
                Some(starts) => Self {
                    quads: part(&pool.quads, starts[0], bytes[0]),
                    words: part(&pool.words, starts[1], bytes[1]),
                },
                None => reusable(id).unwrap_or_else(|| Self::new(gpu, bytes)),
            }
        });
        let all = all.collect();
        (pool, all)
    }

    pub fn both(&self) -> [&Slice; 2] {
        [&self.quads, &self.words]
    }

    /// Group 1 of `shaders/kernel/columns.wgsl`.
    pub(super) fn bind(
        &self,
        gpu: &Gpu,
        executable: &Executable,
        buffers: &SharedBuffers,
        emitter: EmitterId,
    ) -> wgpu::BindGroup {
        let dispatch_args = window(
            &buffers.dispatch_args,
            u64::from(emitter.raw()) * u64::from(Dispatch::WORDS_PER_EMITTER) * 4,
            OFFSET_BYTES.into(),
        );
        gpu.bind_group(
            &executable.layouts.emitter,
            [self.quads.binding(), self.words.binding(), dispatch_args],
        )
    }
}
