//! Moves a session to a new device after the old one is lost.

use std::time::{Duration, Instant};

use super::{Event, Session};
use crate::gpu::Gpu;

/// If the device is lost twice within this time, the scene is assumed to be the cause.
const REPEAT_WINDOW: Duration = Duration::from_secs(20);
/// The time limit for a playing scene to catch up to its step. A paused scene has no limit.
const CATCH_UP_TIME: Duration = Duration::from_secs(3);
const STEPS_AT_ONCE: u64 = 8;

impl Session {
    pub fn steps_taken(&self) -> u64 {
        self.running
            .as_ref()
            .map_or(0, |running| running.simulation.step)
    }

    /// Builds the last good files on the new device, and simulates up to the step again.
    pub fn move_to(&mut self, gpu: &Gpu, step: u64) {
        let lost = format!("the GPU was lost ({})", self.gpu.loss().unwrap_or_default());
        let is_repeated = self
            .last_loss
            .replace(Instant::now())
            .is_some_and(|last| last.elapsed() < REPEAT_WINDOW);
        (self.gpu, self.running) = (gpu.clone(), None);
        self.rewind.forget_from(0);
        if self.editing.is_busy() {
            self.refuse_edit(lost.clone());
        }
        self.history.go_to(0);
        self.playing &= !is_repeated;
        let notice = match gpu.unless_lost(|| self.resume(if is_repeated { 0 } else { step })) {
            Some(Ok(_)) if is_repeated => format!(
                "{lost} again, so the run is paused at its start. A step may take longer than the driver allows"
            ),
            Some(Ok(reached)) => {
                format!("{lost}; the run goes on from step {reached} on a new device")
            }
            Some(Err(why)) => format!("{lost}, and the run could not start again: {why}"),
            None => lost,
        };
        self.events.push(Event::Recovered(notice));
    }

    fn resume(&mut self, step: u64) -> Result<u64, String> {
        let (started, gpu) = (Instant::now(), self.gpu.clone());
        let (outcome, missed) = self
            .background
            .as_mut()
            .and_then(|background| background.move_to(&gpu))
            .ok_or("the compiler stopped")?;
        // Saves that were built for the old device are in the new build, unless they are broken.
        missed
            .into_iter()
            .filter(|missed| missed.build.is_none())
            .for_each(|broken| self.receive(broken));
        self.start(
            outcome.build.ok_or("the scene has errors")?,
            self.history.clone(),
            false,
        )?;
        while self.steps_taken() < step
            && self.fault().is_none()
            && (!self.playing || started.elapsed() < CATCH_UP_TIME)
        {
            self.step((step - self.steps_taken()).min(STEPS_AT_ONCE) as u32)?;
        }
        Ok(self.steps_taken())
    }
}
