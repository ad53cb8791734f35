//! GPU time for each named pass, from timestamp queries.

use std::sync::mpsc::{Receiver, channel};

use super::device::Gpu;
use super::readback::Readback;

const MAX_PASSES: u32 = wgpu::QUERY_SET_MAX_QUERIES / 2;

/// All the passes of one name in one measurement.
#[derive(Clone)]
pub struct PassTiming {
    pub name: String,
    /// `None` if the adapter has no timestamps, or returned invalid ones.
    pub milliseconds: Option<f64>,
    pub dispatches: u32,
    /// When each began and ended, in milliseconds on the GPU's clock.
    pub spans: Vec<[f64; 2]>,
    /// The milliseconds of each pass that worked for one renderer.
    pub charges: Vec<(String, f64)>,
}

enum Phase {
    Recording,
    /// Some drivers resolve timestamps wrongly until the work has finished.
    Running(Receiver<()>),
    ReadingBack,
}

pub struct Timers {
    gpu: Gpu,
    queries: Option<wgpu::QuerySet>,
    resolved: wgpu::Buffer,
    readback: Readback,
    /// Each with its name, its dispatches and its renderer.
    passes: Vec<(String, u32, Option<String>)>,
    renderer: Option<String>,
    phase: Phase,
}

impl Timers {
    pub fn new(gpu: &Gpu) -> Self {
        let descriptor = wgpu::QuerySetDescriptor {
            label: Some("timers"),
            ty: wgpu::QueryType::Timestamp,
            count: MAX_PASSES * 2,
        };
        let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
        Self {
            gpu: gpu.clone(),
            queries: gpu
                .has_timestamps()
                .then(|| gpu.device.create_query_set(&descriptor)),
            resolved: gpu.buffer("timers", u64::from(MAX_PASSES) * 16, usage),
            readback: Readback::new(gpu, MAX_PASSES * 4),
            passes: Vec::new(),
            renderer: None,
            phase: Phase::Recording,
        }
    }

    /// The timers, unless they are still busy with the last measurement.
    pub fn if_idle(&mut self) -> Option<&mut Self> {
        self.passes.is_empty().then_some(self)
    }

    /// The passes that follow work for this renderer.
    pub fn charged_to(&mut self, renderer: Option<&str>) -> &mut Self {
        self.renderer = renderer.map(String::from);
        self
    }

    fn next_pair(
        &mut self,
        name: &str,
        dispatches: u32,
    ) -> Option<(&wgpu::QuerySet, Option<u32>, Option<u32>)> {
        let index = self.passes.len() as u32;
        self.passes
            .push((name.into(), dispatches, self.renderer.clone()));
        self.queries
            .as_ref()
            .filter(|_| index < MAX_PASSES)
            .map(|queries| (queries, Some(2 * index), Some(2 * index + 1)))
    }

    pub fn compute(
        &mut self,
        name: &str,
        dispatches: u32,
    ) -> Option<wgpu::ComputePassTimestampWrites<'_>> {
        let (query_set, beginning_of_pass_write_index, end_of_pass_write_index) =
            self.next_pair(name, dispatches)?;
        Some(wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index,
            end_of_pass_write_index,
        })
    }

    pub fn render(
        &mut self,
        name: &str,
        draws: u32,
    ) -> Option<wgpu::RenderPassTimestampWrites<'_>> {
        let (query_set, beginning_of_pass_write_index, end_of_pass_write_index) =
            self.next_pair(name, draws)?;
        Some(wgpu::RenderPassTimestampWrites {
            query_set,
            beginning_of_pass_write_index,
            end_of_pass_write_index,
        })
    }

    /// Polls a submitted measurement without waiting, and returns it once it is complete.
    pub fn collect(&mut self) -> Option<Vec<PassTiming>> {
        let count = (self.passes.len() as u32).min(MAX_PASSES) * 2;
        match (&self.phase, &self.queries) {
            _ if count == 0 => {}
            (_, None) => return Some(self.finish(&[])),
            (Phase::Recording, _) => {
                let (sender, receiver) = channel();
                self.gpu
                    .queue
                    .on_submitted_work_done(move || _ = sender.send(()));
                self.phase = Phase::Running(receiver);
            }
            (Phase::Running(done), Some(queries)) => {
                done.try_recv().ok()?;
                self.readback.request_with(&self.gpu, |encoder, staging| {
                    encoder.resolve_query_set(queries, 0..count, &self.resolved, 0);
                    encoder.copy_buffer_to_buffer(
                        &self.resolved,
                        0,
                        staging,
                        0,
                        u64::from(count) * 8,
                    );
                });
                self.phase = Phase::ReadingBack;
            }
            (Phase::ReadingBack, _) => {
                let words = self.readback.take()?;
                return Some(self.finish(&bytemuck::pod_collect_to_vec(&words)));
            }
        }
        None
    }

    /// Waits for a submitted measurement.
    pub fn wait(&mut self) -> Vec<PassTiming> {
        while !self.passes.is_empty() && self.gpu.health().is_ok() {
            if let Some(timings) = self.collect() {
                return timings;
            }
            self.gpu.wait();
        }
        Vec::new()
    }

    fn finish(&mut self, ticks: &[[u64; 2]]) -> Vec<PassTiming> {
        (self.phase, self.renderer) = (Phase::Recording, None);
        let tick_milliseconds = f64::from(self.gpu.queue.get_timestamp_period()) / 1e6;
        let mut timings: Vec<PassTiming> = Vec::new();
        for (index, (name, dispatches, renderer)) in self.passes.drain(..).enumerate() {
            let sensible = ticks
                .get(index)
                .filter(|[start, end]| *start > 0 && end >= start);
            let milliseconds =
                sensible.map(|[start, end]| (end - start) as f64 * tick_milliseconds);
            let spans = sensible.map(|ticks| ticks.map(|tick| tick as f64 * tick_milliseconds));
            match timings.iter_mut().find(|timing| timing.name == name) {
                Some(timing) => {
                    timing.milliseconds = timing
                        .milliseconds
                        .zip(milliseconds)
                        .map(|(sum, more)| sum + more);
                    timing.dispatches += dispatches;
                    timing.spans.extend(spans);
                    timing.charges.extend(renderer.zip(milliseconds));
                }
                None => timings.push(PassTiming {
                    name,
                    milliseconds,
                    dispatches,
                    spans: spans.into_iter().collect(),
                    charges: renderer.zip(milliseconds).into_iter().collect(),
                }),
            }
        }
        timings
    }
}
