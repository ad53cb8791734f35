//! A command encoder that submits long work in parts.

use super::Gpu;

/// wgpu takes about two of Metal's command buffers for a pass, and loses the device at 4,096.
const MAX_PASSES: u32 = 256;

pub struct Encoder {
    gpu: Gpu,
    commands: wgpu::CommandEncoder,
    passes: u32,
    /// Whether the commands are a host's, which only the host may submit.
    is_lent: bool,
}

impl Encoder {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            commands: gpu.device.create_command_encoder(&Default::default()),
            passes: 0,
            is_lent: false,
        }
    }

    /// Records into a host's encoder.
    pub fn lent<T>(
        gpu: &Gpu,
        commands: &mut wgpu::CommandEncoder,
        record: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let mut encoder = Self {
            is_lent: true,
            ..Self::new(gpu)
        };
        std::mem::swap(&mut encoder.commands, commands);
        let result = record(&mut encoder);
        std::mem::swap(&mut encoder.commands, commands);
        result
    }

    /// Writes words for the commands that follow. A host's encoder may hold several steps, so there the
    /// write is a command too. Plunge's own hold one each, and use the queue.
    pub fn write(&mut self, buffer: &wgpu::Buffer, first_word: u32, words: &[u32]) {
        let offset = u64::from(first_word) * 4;
        if !self.is_lent {
            self.gpu
                .queue
                .write_buffer(buffer, offset, bytemuck::cast_slice(words));
        } else if !words.is_empty() {
            let staging = self
                .gpu
                .buffer_of("staging", words, wgpu::BufferUsages::COPY_SRC);
            self.commands
                .copy_buffer_to_buffer(&staging, 0, buffer, offset, None);
        }
    }

    pub fn submit(self) {
        // A driver that has hung may block here too.
        if self.gpu.loss().is_none() {
            self.gpu.queue.submit([self.commands.finish()]);
        }
    }

    fn make_room_for_pass(&mut self) -> &mut wgpu::CommandEncoder {
        if self.passes == MAX_PASSES && !self.is_lent {
            let next = Self::new(&self.gpu);
            std::mem::replace(self, next).submit();
        }
        self.passes += 1;
        &mut self.commands
    }

    pub fn begin_compute_pass(
        &mut self,
        descriptor: &wgpu::ComputePassDescriptor<'_>,
    ) -> wgpu::ComputePass<'_> {
        self.make_room_for_pass().begin_compute_pass(descriptor)
    }

    pub fn begin_render_pass(
        &mut self,
        descriptor: &wgpu::RenderPassDescriptor<'_>,
    ) -> wgpu::RenderPass<'_> {
        self.make_room_for_pass().begin_render_pass(descriptor)
    }
}

impl std::ops::Deref for Encoder {
    type Target = wgpu::CommandEncoder;

    fn deref(&self) -> &Self::Target {
        &self.commands
    }
}

impl std::ops::DerefMut for Encoder {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.commands
    }
}
