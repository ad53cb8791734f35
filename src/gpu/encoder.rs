//! A command encoder that submits long work in parts.

use super::Gpu;

/// wgpu takes about two of Metal's command buffers for a pass, and loses the device at 4,096.
const MAX_PASSES: u32 = 256;

pub struct Encoder {
    gpu: Gpu,
    commands: wgpu::CommandEncoder,
    passes: u32,
}

impl Encoder {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            commands: gpu.device.create_command_encoder(&Default::default()),
            passes: 0,
        }
    }

    pub fn submit(self) {
        // A driver that has hung may block here too.
        if self.gpu.loss().is_none() {
            self.gpu.queue.submit([self.commands.finish()]);
        }
    }

    fn make_room_for_pass(&mut self) -> &mut wgpu::CommandEncoder {
        if self.passes == MAX_PASSES {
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
