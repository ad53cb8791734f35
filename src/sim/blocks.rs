//! Writes a range of a shared buffer: once, or in an effect for each of its places.

use wgpu::BufferUsages as Usage;

use super::Simulation;
use crate::gpu::Encoder;
use crate::program::{Block, BufferKind, PersistentRange};
use crate::scene::EffectId;

/// As in `shaders/sim/copy_blocks.wgsl`.
const GROUPS: u32 = 64;

/// A scene of a program: the outermost one, or that of an effect.
#[derive(Clone, Copy)]
pub struct SceneOf<'a>(pub &'a Simulation, pub Option<EffectId>);

impl SceneOf<'_> {
    /// The block in which an offset is the first word, and the number of places.
    fn block(self, buffer: BufferKind, offset: u32) -> (Block, u32) {
        let effect = self.1.map(|effect| &self.0.program().effects[effect]);
        let (block, places) = effect.map_or((Block::default(), 1), |effect| {
            (effect.blocks[buffer as usize], effect.places)
        });
        (
            Block {
                start: block.start + offset,
                ..block
            },
            places,
        )
    }

    /// Copies words from the same scene of an earlier version.
    pub fn copy(
        self,
        old: Self,
        buffer: BufferKind,
        [from, to, words]: [u32; 3],
        encoder: &mut Encoder,
    ) {
        let (block, places) = old.block(buffer, from);
        self.copy_from(
            (old.0.buffers.buffer(buffer), block, places),
            buffer,
            to,
            words,
            encoder,
        );
    }

    pub fn fill(self, buffer: BufferKind, offset: u32, words: &[u32], encoder: &mut Encoder) {
        let source = self
            .0
            .gpu
            .buffer_of("fill", words, Usage::STORAGE | Usage::COPY_SRC);
        self.copy_from(
            (&source, Block::default(), u32::MAX),
            buffer,
            offset,
            words.len() as u32,
            encoder,
        );
    }

    /// Fills a range with its initial contents.
    pub fn reset(self, range: &PersistentRange, encoder: &mut Encoder) {
        let pattern = if range.initial.is_empty() {
            &[0][..]
        } else {
            &range.initial
        };
        self.fill(
            range.buffer,
            range.words.start,
            &pattern.repeat(range.words.len() / pattern.len()),
            encoder,
        );
    }

    fn copy_from(
        self,
        (source, from, source_places): (&wgpu::Buffer, Block, u32),
        buffer: BufferKind,
        offset: u32,
        words: u32,
        encoder: &mut Encoder,
    ) {
        let (gpu, destination, (to, places)) = (
            &self.0.gpu,
            self.0.buffers.buffer(buffer),
            self.block(buffer, offset),
        );
        let Some(pipeline) = self
            .0
            .executable
            .copy_blocks
            .as_ref()
            .filter(|_| self.1.is_some() && words > 0)
        else {
            let [from, to, bytes] = [from.start, to.start, words].map(|words| u64::from(words) * 4);
            return encoder.copy_buffer_to_buffer(source, from, destination, to, bytes);
        };
        let copy = [
            from.start,
            from.words,
            to.start,
            to.words,
            words,
            places.min(source_places),
            0,
            0,
        ];
        let copy = gpu.buffer_of("copy", &copy, Usage::UNIFORM);
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(pipeline);
        pass.set_bind_group(
            0,
            &gpu.bind_whole(
                &pipeline.get_bind_group_layout(0),
                &[&copy, source, destination],
            ),
            &[],
        );
        pass.dispatch_workgroups(GROUPS, 1, 1);
    }
}
