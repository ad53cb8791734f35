//! The work of a burst in one kernel with no bookkeeping.

use crate::support::Result;

pub const PARTICLES: u32 = 1_000_000;

pub struct HandWritten {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pipeline: wgpu::ComputePipeline,
    columns: [wgpu::Buffer; 2],
    group: wgpu::BindGroup,
}

pub fn adapter() -> Result<wgpu::Adapter> {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    descriptor.backends = wgpu::Backends::PRIMARY;
    let options = wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::HighPerformance,
        ..Default::default()
    };
    Ok(pollster::block_on(
        wgpu::Instance::new(descriptor.with_env()).request_adapter(&options),
    )?)
}

impl HandWritten {
    pub fn start() -> Result<Self> {
        let (device, queue) = pollster::block_on(adapter()?.request_device(&Default::default()))?;
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &device.create_shader_module(wgpu::include_wgsl!("hand_written.wgsl")),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        let columns = [(); 2].map(|()| {
            buffer(
                &device,
                wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC,
            )
        });
        let entries = [0, 1].map(|binding| wgpu::BindGroupEntry {
            binding,
            resource: columns[binding as usize].as_entire_binding(),
        });
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &entries,
        });
        Ok(Self {
            device,
            queue,
            pipeline,
            columns,
            group,
        })
    }

    fn run(&self, record: impl FnOnce(&mut wgpu::CommandEncoder)) -> Result<()> {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        record(&mut encoder);
        self.queue.submit([encoder.finish()]);
        Ok(self
            .device
            .poll(wgpu::PollType::wait_indefinitely())
            .map(drop)?)
    }

    pub fn step(&self) -> Result<()> {
        self.dispatch(1, PARTICLES)
    }

    /// Steps the first particles, so many times over.
    pub fn dispatch(&self, times: u32, particles: u32) -> Result<()> {
        self.run(|encoder| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(0, &self.group, &[]);
            (0..times).for_each(|_| pass.dispatch_workgroups(particles.div_ceil(256), 1, 1));
        })
    }

    /// From rest, under gravity and drag, v(t) = g / k × (1 - exp(-k t)).
    pub fn require_falling(&self, steps: usize) -> Result<()> {
        let staging = buffer(
            &self.device,
            wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
        );
        self.run(|encoder| {
            encoder.copy_buffer_to_buffer(&self.columns[1], 0, &staging, 0, None);
            encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Read, .., drop);
        })?;
        let velocities: Vec<[f32; 4]> = bytemuck::pod_collect_to_vec(&staging.get_mapped_range(..));
        let expected = -9.81 / 0.5 * (1.0 - (-0.5 * steps as f32 / 60.0).exp());
        let is_right = velocities
            .iter()
            .all(|velocity| (velocity[1] / expected - 1.0).abs() < 0.01);
        if is_right {
            Ok(())
        } else {
            Err("the hand-written kernel did not do its work".into())
        }
    }
}

fn buffer(device: &wgpu::Device, usage: wgpu::BufferUsages) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: u64::from(PARTICLES) * 16,
        usage,
        mapped_at_creation: false,
    })
}
