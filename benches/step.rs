//! Steps a million particles with Plunge and with a hand-written kernel, in turns, and prints the ratio.

mod support;

use std::process::{Command, ExitCode};

use serde_json::{Value, json};
use support::*;

const PARTICLES: u32 = 1_000_000;
const ROUNDS: usize = 200;
const WARMUP: usize = 10;
const MOST_TIME: f64 = 1.5;
const MOST_BYTES: u64 = 36;

impl Plunge {
    fn mean_vertical_speed(&mut self) -> Result<f64> {
        let state = self.ask(&json!({"cmd": "state", "attributes": ["velocity"]}))?;
        let velocities = state["emitters"]["million"]["particles"]["velocity"].as_array().ok_or("no velocities")?;
        Ok(velocities.iter().filter_map(|velocity| velocity[1].as_f64()).sum::<f64>() / f64::from(PARTICLES))
    }
}

struct HandWritten {
    adapter: String,
    device: wgpu::Device,
    queue: wgpu::Queue,
    pipeline: wgpu::ComputePipeline,
    columns: [wgpu::Buffer; 2],
    group: wgpu::BindGroup,
}

impl HandWritten {
    fn start() -> Result<Self> {
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
        descriptor.backends = wgpu::Backends::PRIMARY;
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        };
        let adapter = pollster::block_on(wgpu::Instance::new(descriptor.with_env()).request_adapter(&options))?;
        let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &device.create_shader_module(wgpu::include_wgsl!("hand_written.wgsl")),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        let columns = [(); 2].map(|()| buffer(&device, wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC));
        let entries = [0, 1]
            .map(|binding| wgpu::BindGroupEntry { binding, resource: columns[binding as usize].as_entire_binding() });
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &entries,
        });
        Ok(Self { adapter: adapter.get_info().name, device, queue, pipeline, columns, group })
    }

    fn run(&self, record: impl FnOnce(&mut wgpu::CommandEncoder)) -> Result<()> {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        record(&mut encoder);
        self.queue.submit([encoder.finish()]);
        Ok(self.device.poll(wgpu::PollType::wait_indefinitely()).map(drop)?)
    }

    fn step(&self) -> Result<()> {
        self.run(|encoder| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(0, &self.group, &[]);
            pass.dispatch_workgroups(PARTICLES.div_ceil(256), 1, 1);
        })
    }

    fn mean_vertical_speed(&self) -> Result<f64> {
        let staging = buffer(&self.device, wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST);
        self.run(|encoder| {
            encoder.copy_buffer_to_buffer(&self.columns[1], 0, &staging, 0, None);
            encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Read, .., drop);
        })?;
        let velocities: Vec<[f32; 4]> = bytemuck::pod_collect_to_vec(&staging.get_mapped_range(..));
        Ok(velocities.iter().map(|velocity| f64::from(velocity[1])).sum::<f64>() / f64::from(PARTICLES))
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

fn main() -> Result<ExitCode> {
    let (mut plunge, hand_written) = (Plunge::headless(MILLION, &[])?, HandWritten::start()?);
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for _ in 0..WARMUP + ROUNDS {
        ours.push(milliseconds(|| plunge.ask(&json!({"cmd": "step"})).map(drop))?);
        theirs.push(milliseconds(|| hand_written.step())?);
    }
    // Under gravity and drag, v(t) = g / k × (1 - exp(-k t)). A side that skipped its work would miss it.
    let expected = -9.81 / 0.5 * (1.0 - (-0.5 * (WARMUP + ROUNDS) as f64 / 60.0).exp());
    for speed in [plunge.mean_vertical_speed()?, hand_written.mean_vertical_speed()?] {
        assert!((speed / expected - 1.0).abs() < 0.01, "the particles fall at {speed} m/s, not {expected}");
    }

    let layout: Value =
        serde_json::from_slice(&Command::new(PLUNGE).args(["explain", MILLION, "--json"]).output()?.stdout)?;
    let bytes = layout["emitters"]["million"]["bytes_per_particle"].as_u64().ok_or("no layout")?;
    let (ours, theirs) = (median(ours.split_off(WARMUP)), median(theirs.split_off(WARMUP)));
    println!("{}, median of {ROUNDS} steps of {PARTICLES} particles", hand_written.adapter);
    println!("hand-written  {theirs:7.2} ms  32 bytes a particle");
    println!("plunge        {ours:7.2} ms  {bytes} bytes a particle (at most {MOST_BYTES})");
    println!("ratio         {:7.2}     (at most {MOST_TIME})", ours / theirs);
    Ok(if ours / theirs <= MOST_TIME && bytes <= MOST_BYTES { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
