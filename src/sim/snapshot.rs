//! One emitter's particles, copied to the CPU without blocking a frame.

use std::sync::Arc;

use super::Simulation;
use super::executable::Executable;
use crate::gpu::{Gpu, Readback};
use crate::program::{Column, Layout, record};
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
    quads: Vec<u32>,
    words: Vec<u32>,
}

impl Simulation {
    pub fn snapshot(&self, emitter: EmitterId) -> PendingSnapshot {
        let (columns, count) = (
            &self.emitters[emitter].columns,
            self.program().emitters[emitter].record.words.start + record::COUNT,
        );
        let [quads, words] =
            [&columns.quads, &columns.words].map(|buffer| (buffer, 0, (buffer.size() / 4) as u32));
        let readbacks = [(&self.buffers.state, count, 1), quads, words].map(|range| {
            let mut readback = Readback::new(&self.gpu, range.2);
            readback.request(&self.gpu, &[range]);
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
        let [count, quads, words] = self.readbacks.map(|mut readback| readback.wait(&self.gpu));
        Ok(Snapshot {
            executable: self.executable,
            emitter: self.emitter,
            step: self.step,
            count: count?[0],
            quads: quads?,
            words: words?,
        })
    }
}

impl Snapshot {
    pub fn layout(&self) -> &Layout {
        &self.executable.program.emitters[self.emitter].layout
    }

    pub fn word(&self, column: &Column, word: usize, slot: u32) -> u32 {
        match column.lanes.get(word) {
            Some(lane) if lane.in_quads => self.quads[(lane.start + 4 * slot) as usize],
            Some(lane) => self.words[(lane.start + slot) as usize],
            None => column.default[word],
        }
    }
}
