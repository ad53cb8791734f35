//! Playback: stepping, seeking, restarting and the real-time clock.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Event, Running, Session};
use crate::gpu::Timers;
use crate::sim::{Carry, Simulation, Status, Viewpoint};

/// How many steps may wait in the GPU's queue during a long run.
const STEPS_IN_FLIGHT: u32 = 32;
/// The GPU time that one frame's steps may take. Past it the clock slows, so that the window stays
/// responsive.
const FRAME_BUDGET: Duration = Duration::from_millis(30);
const LONGEST_FRAME: Duration = Duration::from_millis(100);

/// Turns real time into whole steps.
#[derive(Default)]
pub struct Clock {
    last_tick: Option<Instant>,
    steps_owed: f64,
    pub stopped_by_fault: bool,
    /// The step that a scrub or a replay is on its way to.
    pub goal: Option<u64>,
    pub is_replaying: bool,
}

impl Clock {
    pub fn replay_to(&mut self, step: u64) {
        (self.goal, self.is_replaying) = (Some(step), true);
    }

    pub fn forget_goal(&mut self) {
        (self.goal, self.is_replaying) = (None, false);
    }
}

impl Session {
    /// Takes steps, after what is left of the warm-up, and waits for them. A fault ends them early.
    pub fn step(&mut self, steps: u32) -> Result<(), String> {
        let warmup = self.require_running()?.simulation.warmup_left();
        self.submit_and_wait(warmup + u64::from(steps))
    }

    fn submit_and_wait(&mut self, steps: u64) -> Result<(), String> {
        if let Some(fault) = &self.require_running()?.simulation.fault {
            return Err(format!(
                "the run has stopped: {fault}. Mend the file, or restart"
            ));
        }
        let mut left = steps;
        loop {
            let batch = left.min(STEPS_IN_FLIGHT.into());
            (0..batch).for_each(|_| self.submit_step(None));
            left -= batch;
            self.require_running()?.simulation.sync()?;
            if self.stop_at_fault() || left == 0 {
                return Ok(());
            }
        }
    }

    /// Submits one step, without waiting for it.
    pub fn submit_step(&mut self, timers: Option<&mut Timers>) {
        if let Some(Running {
            simulation,
            scene_renderer,
            ..
        }) = self
            .running
            .as_mut()
            .filter(|running| running.simulation.fault.is_none())
        {
            self.history.catch_up(simulation);
            if self.history.trim() {
                self.rewind.forget_from(0);
            }
            self.rewind.offer(simulation, self.history.position());
            simulation.submit_step(timers);
            scene_renderer.follow(simulation);
            self.history.catch_up(simulation);
        }
    }

    /// Call it once for a new fault.
    fn stop_at_fault(&mut self) -> bool {
        let Some(fault) = self.fault().cloned() else {
            return false;
        };
        self.clock.stopped_by_fault |= std::mem::take(&mut self.playing);
        self.clock.forget_goal();
        self.rewind.forget_from(fault.step);
        self.events.push(Event::Fault(fault));
        true
    }

    /// Polls the particle counts and faults without waiting.
    pub fn monitor(&mut self) {
        self.gpu.poll();
        if let Some(Running {
            simulation,
            monitor,
            ..
        }) = &mut self.running
        {
            let was_fault_free = simulation.fault.is_none();
            monitor.update(simulation);
            if was_fault_free {
                self.stop_at_fault();
            }
        }
    }

    /// Takes note of a fault in a status that was read some other way.
    pub fn notice(&mut self, status: &Status) {
        if let Some(running) = self
            .running
            .as_mut()
            .filter(|running| running.simulation.fault.is_none())
        {
            running.simulation.notice_fault(status);
            self.stop_at_fault();
        }
    }

    /// Seeks to a step. The state is bit-identical to that of an uninterrupted run.
    pub fn seek(&mut self, step: u64) -> Result<(), String> {
        self.seek_unless(step, || false)
    }

    /// Like `seek`, but stops on the way once it is cancelled.
    pub fn seek_unless(
        &mut self,
        step: u64,
        is_cancelled: impl Fn() -> bool,
    ) -> Result<(), String> {
        match self.advance_toward(step, LONGEST_FRAME, is_cancelled)? {
            true => Ok(()),
            false => Err(format!("interrupted at step {}", self.steps_taken())),
        }
    }

    /// Returns whether it got to the step, or to a fault. `must_stop` is asked about once in each
    /// `interval`.
    pub(super) fn advance_toward(
        &mut self,
        step: u64,
        interval: Duration,
        must_stop: impl Fn() -> bool,
    ) -> Result<bool, String> {
        let (mut left, mut batch) = (self.jump_toward(step)?, 1);
        while left > 0 {
            let (steps, started) = (left.min(batch.into()), Instant::now());
            self.submit_and_wait(steps)?;
            left = if self.fault().is_some() {
                0
            } else {
                left - steps
            };
            batch = ((interval.div_duration_f64(started.elapsed()) * steps as f64) as u32)
                .clamp(1, STEPS_IN_FLIGHT);
            if must_stop() {
                break;
            }
        }
        Ok(left == 0)
    }

    /// Jumps to the latest known state at or before `step`, and returns the number of steps left.
    pub(super) fn jump_toward(&mut self, step: u64) -> Result<u64, String> {
        let running = self.require_running()?;
        let (now, build) = (running.simulation.step, running.build.clone());
        match self
            .rewind
            .before(step)
            .filter(|(checkpoint, _)| step < now || checkpoint.step > now)
            .cloned()
        {
            Some((checkpoint, position))
                if Arc::ptr_eq(&checkpoint.executable, &build.executable) =>
            {
                self.history.go_to(position);
                let Running {
                    simulation,
                    monitor,
                    ..
                } = self.require_running()?;
                simulation.restore(&checkpoint);
                // A pending readback may report a fault that is now in the future.
                monitor.forget(simulation);
            }
            Some((checkpoint, position)) => {
                // The checkpoint was taken before some attribute was watched.
                self.history.go_to(position);
                let (values, earlier) = (
                    self.history.values(&build.executable.program),
                    Simulation::from_checkpoint(&self.gpu, &checkpoint)?,
                );
                let (mut simulation, _) = Simulation::new(
                    &self.gpu,
                    build.executable.clone(),
                    values,
                    Carry::State(&earlier),
                )?;
                simulation.select(self.selected().cloned());
                self.run(simulation, build);
            }
            None if step < now => {
                let mut history = self.history.clone();
                history.go_to(0);
                self.start(build, history, false)?;
                if std::mem::take(&mut self.rewind.is_spliced) {
                    self.events.push(Event::Notice(
                        "that step is before the last save, so it is simulated afresh with the files as they are now"
                            .into(),
                    ));
                    self.rewind.forget_from(0);
                }
            }
            None => {}
        }
        let Some(Running { simulation, .. }) = &mut self.running else {
            return Ok(0);
        };
        self.history.catch_up(simulation);
        Ok((step - simulation.step).saturating_add(simulation.warmup_left()))
    }

    /// Starts again. Values that were set by hand stay.
    pub fn restart(&mut self) -> Result<(), String> {
        let (build, mut history) = (self.require_running()?.build.clone(), self.history.clone());
        history.start_over();
        self.rewind.forget_from(0);
        self.rewind.is_spliced = false;
        self.clock.forget_goal();
        self.playing |= std::mem::take(&mut self.clock.stopped_by_fault);
        self.start(build, history, false).map(drop)
    }

    /// What the next step sees of the camera and the mouse.
    pub fn set_viewpoint(&mut self, viewpoint: Option<&Viewpoint>) {
        if let (Some(Running { simulation, .. }), Some(viewpoint)) = (&mut self.running, viewpoint)
            && simulation.viewpoint.as_ref() != Some(viewpoint)
        {
            self.rewind.forget_from(simulation.step + 1);
            self.history
                .record_viewpoint(simulation.step, viewpoint.clone());
            self.history.catch_up(simulation);
        }
    }

    /// The number of steps needed to keep up with real time, limited by the cost of one step.
    pub fn steps_due(&mut self, step_cost: Duration) -> u32 {
        let Some(running) = self.running.as_ref().filter(|running| {
            self.playing && running.simulation.fault.is_none() && !self.is_catching_up()
        }) else {
            self.clock.last_tick = None;
            return 0;
        };
        let elapsed = self
            .clock
            .last_tick
            .replace(Instant::now())
            .map_or(Duration::ZERO, |last| last.elapsed().min(LONGEST_FRAME));
        let owed =
            self.clock.steps_owed + elapsed.as_secs_f64() * running.simulation.program().step_rate;
        self.clock.steps_owed = owed.fract();
        let in_preview = self.preview.as_ref().map_or(u64::MAX, |range| {
            range.end.saturating_sub(running.simulation.step)
        });
        if self.clock.is_replaying {
            return 0;
        }
        (owed as u64)
            .min(in_preview)
            .min((FRAME_BUDGET.div_duration_f64(step_cost) as u64).max(1)) as u32
    }
}
