//! The GPU memory of one version of a scene.

use index_vec::IndexVec;
use wgpu::BufferUsages as Usage;

use super::executable::Executable;
use crate::gpu::{Encoder, Gpu};
use crate::program::{
    BufferKind, Dispatch, Frame, Header, Kernel, KernelId, PARAMS_BYTES, Program, SCENE_WORDS,
    Value, ValueId, allocate,
};
use crate::scene::MAX_ITERATIONS;

/// The alignment of a dynamic offset on every adapter.
pub const OFFSET_BYTES: u32 = 256;
const OFFSET_WORDS: usize = OFFSET_BYTES as usize / 4;
pub const STORAGE: Usage = Usage::STORAGE
    .union(Usage::VERTEX)
    .union(Usage::COPY_SRC)
    .union(Usage::COPY_DST);

/// What all kernels bind. `shaders/kernel/bindings.wgsl` describes each buffer.
pub struct SharedBuffers {
    pub frame: wgpu::Buffer,
    pub state: wgpu::Buffer,
    pub atomics: wgpu::Buffer,
    pub shared: wgpu::Buffer,
    pub dispatch_args: wgpu::Buffer,
    /// A copy of the colliders' part of `state`, since a uniform is cheaper to read.
    pub scene: wgpu::Buffer,
    /// The integers from 0, one per dynamic offset. They tell a pass its substep and iteration.
    pub ordinals: wgpu::Buffer,
    params: wgpu::Buffer,
    /// Where each kernel's block starts in `params`, in bytes.
    pub params_offsets: IndexVec<KernelId, u32>,
    pub group: wgpu::BindGroup,
    /// Bound instead of an emitter's columns for the kernels that size dispatches.
    pub dispatch_args_group: wgpu::BindGroup,
    /// For the kernels of an effect that need neither.
    pub empty_group: wgpu::BindGroup,
}

impl SharedBuffers {
    pub fn new(gpu: &Gpu, executable: &Executable, earlier: Option<&Self>) -> Self {
        let program = &executable.program;
        let mut end = 0;
        let place = |kernel: &Kernel| {
            allocate(
                &mut end,
                (kernel.params.words.len() as u32 * 4).next_multiple_of(OFFSET_BYTES),
            )
        };
        let params_offsets: IndexVec<KernelId, u32> = program.kernels.iter().map(place).collect();
        let uniform = Usage::UNIFORM | Usage::COPY_DST;
        let storage = |label: &str, words: u32| gpu.buffer(label, u64::from(words) * 4, STORAGE);
        let frame = gpu.buffer("frame", size_of::<Frame>() as u64, uniform);
        let params = gpu.buffer("params", u64::from(end) + PARAMS_BYTES, uniform);
        let state = gpu.buffer_of("state", &initial_state(program), STORAGE);
        let (atomics, shared) = (
            storage("atomics", program.buffers.atomics),
            storage("shared", program.buffers.shared),
        );
        let dispatch_words = (program.emitters.len() + program.effects.len()) as u64
            * u64::from(Dispatch::WORDS_PER_EMITTER);
        let dispatch_args = gpu.buffer(
            "dispatch_args",
            dispatch_words * 4,
            Usage::STORAGE | Usage::INDIRECT | Usage::UNIFORM,
        );
        let ordinals = earlier.map_or_else(|| ordinals(gpu), |earlier| earlier.ordinals.clone());

        let uniforms = [
            frame.as_entire_binding(),
            window(&params, 0, PARAMS_BYTES),
            window(&ordinals, 0, 16),
            window(&ordinals, 0, 16),
        ];
        let scene = gpu.buffer("scene", u64::from(SCENE_WORDS) * 4, uniform);
        let whole = [&state, &atomics, &shared, &scene, &executable.assets]
            .map(wgpu::Buffer::as_entire_binding);
        let group = gpu.bind_group(
            &executable.layouts.shared,
            uniforms.into_iter().chain(whole),
        );
        let [dispatch_args_group, empty_group] =
            [&dispatch_args, &storage("unused", 0)].map(|first| {
                gpu.bind_whole(
                    &executable.layouts.emitter,
                    &[first, &storage("unused", 0), &frame],
                )
            });
        Self {
            empty_group,
            frame,
            state,
            atomics,
            shared,
            dispatch_args,
            scene,
            ordinals,
            params,
            params_offsets,
            group,
            dispatch_args_group,
        }
    }

    pub fn bytes(&self) -> u64 {
        let Self {
            frame,
            state,
            atomics,
            shared,
            dispatch_args,
            scene,
            ordinals,
            params,
            ..
        } = self;
        [
            frame,
            state,
            atomics,
            shared,
            dispatch_args,
            scene,
            ordinals,
            params,
        ]
        .map(wgpu::Buffer::size)
        .iter()
        .sum()
    }

    pub fn buffer(&self, which: BufferKind) -> &wgpu::Buffer {
        [&self.state, &self.atomics, &self.shared][which as usize]
    }

    pub fn upload_params(
        &self,
        encoder: &mut Encoder,
        program: &Program,
        values: &IndexVec<ValueId, Value>,
    ) {
        let mut words = Vec::new();
        for (kernel, offset) in program.kernels.iter().zip(&self.params_offsets) {
            words.resize(*offset as usize / 4, 0);
            let mut block = kernel.params.filled(values);
            // A user value may have moved the emitter on the timeline.
            if let Some(emitter) = kernel.emitter.filter(|_| kernel.reads_clock) {
                let table = Header::WORDS + 4 * Header::of(&mut block).table as usize;
                program.timing(emitter, values).write(&mut block[table..]);
            }
            words.extend(block);
        }
        encoder.write(&self.params, 0, &words);
    }
}

pub fn window(buffer: &wgpu::Buffer, offset: u64, bytes: u64) -> wgpu::BindingResource<'_> {
    wgpu::BindingResource::Buffer(wgpu::BufferBinding {
        buffer,
        offset,
        size: wgpu::BufferSize::new(bytes),
    })
}

fn ordinals(gpu: &Gpu) -> wgpu::Buffer {
    let mut words = vec![0; MAX_ITERATIONS as usize * OFFSET_WORDS];
    (0..)
        .zip(words.chunks_mut(OFFSET_WORDS))
        .for_each(|(number, entry)| entry[0] = number);
    gpu.buffer_of("ordinals", &words, Usage::UNIFORM)
}

/// The state buffer before the first step.
pub fn initial_state(program: &Program) -> Vec<u32> {
    let mut words = vec![0; program.buffers.state as usize];
    let of_emitters = program
        .emitters
        .iter()
        .map(|emitter| (emitter.effect, &*emitter.record));
    let of_effects = program
        .effects
        .iter_enumerated()
        .map(|(id, effect)| (Some(id), &effect.system));
    for (effect, record) in of_emitters
        .chain(of_effects)
        .chain([(None, &program.system)])
    {
        let initial = record.initial_words();
        for base in program.bases(effect, BufferKind::State) {
            words[(base + record.words.start) as usize..][..initial.len()]
                .copy_from_slice(&initial);
        }
    }
    for (offset, constant) in &program.colliders.constants {
        words[*offset as usize..][..constant.len()].copy_from_slice(constant);
    }
    words
}
