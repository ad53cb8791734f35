//! Each stage's GPU times over the last measurements.

use std::collections::{BTreeMap, VecDeque};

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

    /// Its noise is the distance between the quartiles, and is unknown from only a few samples.
    pub fn measurement(&self) -> Option<Measurement> {
        let spread = self.percentile(75.0)? - self.percentile(25.0)?;
        Some(Measurement {
            median: self.median()?,
            noise: (self.0.len() >= MIN_SAMPLES).then_some(spread),
        })
    }
}

const MIN_SAMPLES: usize = 5;
/// Two runs of the same work differ by this share, however steady each is.
const LEAST_NOISE: f64 = 0.05;

/// In milliseconds.
#[derive(Clone, Copy)]
pub struct Measurement {
    pub median: f64,
    pub noise: Option<f64>,
}

#[derive(Clone, Copy, PartialEq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Faster,
    Slower,
    WithinNoise,
    TooFewSamples,
}

impl Measurement {
    /// As a share of the earlier time.
    pub fn change_from(self, before: Self) -> f64 {
        self.median / before.median.max(1e-9) - 1.0
    }

    /// A difference counts if it is larger than the noise of both together.
    pub fn verdict(self, before: Self) -> Verdict {
        let noise: Option<f64> = [self, before]
            .iter()
            .map(|side| Some(side.noise?.max(LEAST_NOISE * side.median)))
            .sum();
        match noise {
            None => Verdict::TooFewSamples,
            Some(noise) if self.median > before.median + noise => Verdict::Slower,
            Some(noise) if self.median < before.median - noise => Verdict::Faster,
            Some(_) => Verdict::WithinNoise,
        }
    }
}

pub struct StageTimes {
    pub name: String,
    pub samples: Samples,
    pub dispatches: u32,
    /// From before the last reload.
    pub before: Option<Measurement>,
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

    /// Adds each renderer's sum over all the passes that worked for it.
    pub fn add_renderers(&mut self, timings: &[PassTiming]) {
        let mut sums: BTreeMap<&String, f64> = BTreeMap::new();
        for (renderer, milliseconds) in timings.iter().flat_map(|timing| &timing.charges) {
            *sums.entry(renderer).or_default() += milliseconds;
        }
        let timing = |(name, sum): (&String, f64)| PassTiming {
            name: name.clone(),
            milliseconds: Some(sum),
            dispatches: 0,
            spans: Vec::new(),
            charges: Vec::new(),
        };
        self.add(&Vec::from_iter(sums.into_iter().map(timing)));
    }

    /// Clears the samples, but keeps each stage's median for comparison.
    pub fn start_over(&mut self) {
        self.stages.retain(|stage| stage.is_current);
        self.stages.iter_mut().for_each(|stage| {
            stage.before = std::mem::take(&mut stage.samples)
                .measurement()
                .or(stage.before)
        });
        self.total = Samples::default();
    }
}
