//! Each stage's GPU times over the last measurements.

use std::collections::VecDeque;

use crate::gpu::PassTiming;
use crate::program::{Dispatch, Program};
use crate::sim::Status;

/// Milliseconds, oldest first.
#[derive(Default)]
pub struct Samples(pub VecDeque<f64>);

impl Samples {
    pub fn push(&mut self, sample: f64, most: usize) {
        self.0.push_back(sample);
        self.0.drain(..self.0.len().saturating_sub(most));
    }

    /// Interpolates between the two nearest samples.
    pub fn percentile(&self, percent: f64) -> Option<f64> {
        let mut sorted = Vec::from(self.0.clone());
        sorted.sort_by(f64::total_cmp);
        let place = sorted.len().checked_sub(1)? as f64 * percent / 100.0;
        let [low, high] = [place.floor(), place.ceil()].map(|index| sorted[index as usize]);
        Some(low + (high - low) * place.fract())
    }

    pub fn median(&self) -> Option<f64> {
        self.percentile(50.0)
    }
}

pub struct StageTimes {
    pub name: String,
    pub samples: Samples,
    pub dispatches: u32,
    /// Its median before the last reload.
    pub before: Option<f64>,
    /// Whether it was in the last measurement.
    pub is_current: bool,
}

impl StageTimes {
    /// The particles, or cells, that the stage can advance by one step per second.
    pub fn throughput(&self, program: &Program, status: &Status) -> Option<f64> {
        let (owner, job) = self.name.rsplit_once('/')?;
        let emitter = program.emitter_named(owner)?;
        let kernel = program
            .kernels
            .iter()
            .find(|kernel| kernel.name == self.name);
        let count = match kernel.map(|kernel| kernel.dispatch) {
            Some(Dispatch::Cells(grid)) => program.emitters[emitter].grids[grid].shape.cells(),
            _ if job.starts_with("emitter_") || job == "particle_spawn" => return None,
            _ => status.whole_counts(program, emitter).alive,
        };
        Some(f64::from(count) * 1e3 / self.samples.median().filter(|ms| *ms > 0.0 && count > 0)?)
    }
}

pub struct Profile {
    pub stages: Vec<StageTimes>,
    /// Their sum in each measurement.
    pub total: Samples,
    most_samples: usize,
}

impl Profile {
    pub fn new(most_samples: usize) -> Self {
        Self {
            stages: Vec::new(),
            total: Samples::default(),
            most_samples,
        }
    }

    pub fn add(&mut self, timings: &[PassTiming]) {
        self.stages
            .iter_mut()
            .for_each(|stage| stage.is_current = false);
        let mut next = 0;
        for PassTiming {
            name,
            milliseconds,
            dispatches,
            ..
        } in timings
        {
            let index = self
                .stages
                .iter()
                .position(|stage| stage.name == *name)
                .unwrap_or_else(|| {
                    let stage = StageTimes {
                        name: name.clone(),
                        samples: Samples::default(),
                        dispatches: 0,
                        before: None,
                        is_current: true,
                    };
                    self.stages.insert(next, stage);
                    next
                });
            let stage = &mut self.stages[index];
            (stage.dispatches, stage.is_current, next) = (*dispatches, true, index + 1);
            milliseconds.inspect(|sample| stage.samples.push(*sample, self.most_samples));
        }
        timings
            .iter()
            .map(|timing| timing.milliseconds)
            .sum::<Option<f64>>()
            .inspect(|sum| self.total.push(*sum, self.most_samples));
    }

    /// Clears the samples, but keeps each stage's median for comparison.
    pub fn start_over(&mut self) {
        self.stages.retain(|stage| stage.is_current);
        self.stages.iter_mut().for_each(|stage| {
            stage.before = std::mem::take(&mut stage.samples).median().or(stage.before)
        });
        self.total = Samples::default();
    }
}
