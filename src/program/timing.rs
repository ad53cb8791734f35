//! When the system and its emitters are active, in whole steps.

use crate::scene::{Looping, Timeline};

/// The first step that starts at or after a time.
pub fn first_step_from(seconds: f64, step_rate: f64) -> u32 {
    (seconds * step_rate - 1e-6).ceil() as u32
}

/// In each field, `u32::MAX` means infinite.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub struct Loops {
    pub duration: u32,
    /// From the start of one loop to the next.
    pub period: u32,
    pub count: u32,
}

impl Loops {
    pub fn new(looping: Looping, step_rate: f64) -> Self {
        let steps = |extra: f64| {
            looping.duration.map_or(u32::MAX, |seconds| {
                first_step_from(seconds + extra, step_rate).max(1)
            })
        };
        Self {
            duration: steps(0.0),
            period: steps(looping.delay),
            count: looping.loops,
        }
    }

    pub fn is_endless(self) -> bool {
        self.duration == u32::MAX
    }

    /// The loop that a step lies in, and the steps since that began. The last loop never ends.
    pub fn place(self, step: u64) -> (u32, u32) {
        let index = match self.count {
            u32::MAX => step / u64::from(self.period),
            count => (step / u64::from(self.period)).min(u64::from(count) - 1),
        };
        // As `MAX_STEPS` in `shaders/kernel/emitter_clock.wgsl`.
        let since = (step - index * u64::from(self.period)).min(u64::from(u32::MAX - 2));
        (index as u32, since as u32)
    }
}

#[derive(Clone, Copy, Debug, Hash)]
pub struct Timing {
    pub start: u32,
    pub stop: u32,
    pub loops: Loops,
}

impl Timing {
    pub fn new(timeline: Timeline, step_rate: f64) -> Self {
        Self {
            start: first_step_from(timeline.start, step_rate),
            stop: timeline
                .stop
                .map_or(u32::MAX, |stop| first_step_from(stop, step_rate)),
            loops: Loops::new(timeline.looping, step_rate),
        }
    }

    /// Fills in its part of the table that `shaders/kernel/emitter_clock.wgsl` reads.
    pub fn write(self, table: &mut [u32]) {
        table[..2].copy_from_slice(&[self.start, self.stop]);
        table[4..7].copy_from_slice(&[self.loops.duration, self.loops.period, self.loops.count]);
    }
}
