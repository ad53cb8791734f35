//! The checkpoints that let a run go back without starting over.

use crate::sim::{Checkpoint, Simulation};

const MAX_CHECKPOINTS: usize = 32;
const SHORTEST_INTERVAL: u64 = 15;

pub struct Rewind {
    /// In bytes.
    pub budget: u64,
    /// Whether the code changed during the run, so a replay from the start would not reach these
    /// checkpoints.
    pub is_spliced: bool,
    /// Sorted by step, each with its position in the history.
    checkpoints: Vec<(Checkpoint, usize)>,
}

impl Rewind {
    pub fn new(budget: u64) -> Self {
        Self {
            budget,
            is_spliced: false,
            checkpoints: Vec::new(),
        }
    }

    pub fn steps(&self) -> impl Iterator<Item = u64> {
        self.checkpoints
            .iter()
            .map(|(checkpoint, _)| checkpoint.step)
    }

    pub fn bytes(&self) -> u64 {
        self.checkpoints
            .iter()
            .map(|(checkpoint, _)| checkpoint.buffer.size())
            .sum()
    }

    /// The last at or before a step.
    pub fn before(&self, step: u64) -> Option<&(Checkpoint, usize)> {
        self.checkpoints
            .iter()
            .rfind(|(checkpoint, _)| checkpoint.step <= step)
    }

    pub fn forget_from(&mut self, step: u64) {
        self.checkpoints
            .retain(|(checkpoint, _)| checkpoint.step < step);
    }

    /// Takes a checkpoint if one is due.
    pub fn offer(&mut self, simulation: &Simulation, history_position: usize) {
        let (step, bytes) = (simulation.step, simulation.checkpoint_bytes());
        // A large state is copied less often, so the copies take only a small part of the time.
        let interval = SHORTEST_INTERVAL.max(bytes >> 20);
        if simulation.steps_with_warmup() == 0
            || simulation.warmup_left() > 0
            || bytes > self.budget
            || self
                .before(step)
                .is_some_and(|(last, _)| step - last.step < interval)
        {
            return;
        }
        let mut spare = None;
        while self.checkpoints.len() >= MAX_CHECKPOINTS || self.bytes() + bytes > self.budget {
            spare = Some(self.checkpoints.remove(self.least_useful(step)).0.buffer);
        }
        if let Some(checkpoint) = simulation.checkpoint(spare) {
            self.checkpoints.insert(
                self.checkpoints
                    .partition_point(|(earlier, _)| earlier.step < step),
                (checkpoint, history_position),
            );
        }
    }

    /// The checkpoint whose removal leaves the smallest gap relative to its distance from now. The
    /// first one is removed last, because a reload may have made it.
    fn least_useful(&self, now: u64) -> usize {
        let steps: Vec<u64> = self.steps().collect();
        let loss = |index: &usize| {
            let gap = steps
                .get(index + 1)
                .unwrap_or(&now)
                .abs_diff(steps[index - 1]);
            gap as f64 / steps[*index].abs_diff(now).max(1) as f64
        };
        (1..steps.len())
            .min_by(|a, b| loss(a).total_cmp(&loss(b)))
            .unwrap_or(0)
    }
}
