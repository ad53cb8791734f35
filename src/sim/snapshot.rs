//! One emitter's particles, copied to the CPU without blocking a frame.

use std::sync::Arc;

use super::Simulation;
use super::Status;
use super::executable::Executable;
use crate::gpu::{Gpu, Readback};
use crate::program::{Column, Layout};
use crate::scene::EmitterId;

/// A copy in progress. Another thread can wait for it.
pub struct PendingSnapshot {
    gpu: Gpu,
    readbacks: [Readback; 3],
    executable: Arc<Executable>,
    emitter: EmitterId,
    step: u64,
}

pub struct Snapshot {
    pub executable: Arc<Executable>,
    pub emitter: EmitterId,
    pub step: u64,
    pub count: u32,
    /// The slot of each particle. Empty if those are the first slots.
    slots: Vec<u32>,
    quads: Vec<u32>,
    words: Vec<u32>,
}

impl Simulation {
    pub fn snapshot(&self, emitter: EmitterId) -> PendingSnapshot {
        let columns = &self.emitters[emitter].columns;
        let [quads, words] = columns
            .both()
            .map(|slice| slice.range(0, (slice.size / 4) as u32));
        let readbacks = [&self.status_ranges()[..], &[quads], &[words]].map(|ranges| {
            let mut readback =
                Readback::new(&self.gpu, ranges.iter().map(|(_, _, words)| words).sum());
            readback.request(&self.gpu, ranges);
            readback
        });
        PendingSnapshot {
            gpu: self.gpu.clone(),
            readbacks,
            executable: self.executable.clone(),
            emitter,
            step: self.step,
        }
    }
}

impl PendingSnapshot {
    pub fn wait(self) -> Result<Snapshot, String> {
        let [status, quads, words] = self.readbacks.map(|mut readback| readback.wait(&self.gpu));
        let (status, program) = (
            Status {
                words: status?,
                stamp: None,
            },
            &self.executable.program,
        );
        let is_instanced = program.emitters[self.emitter].effect.is_some();
        Ok(Snapshot {
            count: status.counts(program, self.emitter).alive,
            slots: status
                .living_slots(program, self.emitter)
                .filter(|_| is_instanced)
                .flatten()
                .collect(),
            executable: self.executable,
            emitter: self.emitter,
            step: self.step,

            quads: quads?,
            words: words?,
        })
    }
}

impl Snapshot {
    pub fn layout(&self) -> &Layout {
        &self.executable.program.emitters[self.emitter].layout
    }

    pub fn word(&self, column: &Column, word: usize, nth: u32) -> u32 {
        let slot = self.slots.get(nth as usize).copied().unwrap_or(nth);
        match column.lanes.get(word) {
            Some(lane) if lane.in_quads => self.quads[(lane.start + 4 * slot) as usize],
            Some(lane) => self.words[(lane.start + slot) as usize],
            None => column.default[word],
        }
    }
}
