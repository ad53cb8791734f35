//! Moves a session through time.

use std::time::{Duration, Instant};

use super::history::Change;
use super::{Event, Running, Session};
use crate::sim::{Timers, Viewpoint};

/// How many steps may wait in the GPU's queue during a long run.
const STEPS_IN_FLIGHT: u32 = 32;
/// The GPU time that one frame's steps may take. Past it the clock slows, so that the window stays responsive.
const FRAME_BUDGET: Duration = Duration::from_millis(30);
const LONGEST_FRAME: Duration = Duration::from_millis(100);

/// Turns real time into whole steps.
#[derive(Default)]
pub struct Clock {
    last_tick: Option<Instant>,
    steps_owed: f64,
    pub stopped_by_fault: bool,
}

impl Session {
    /// Takes steps and waits for them. A fault ends them early.
    pub fn step(&mut self, steps: u32) -> Result<(), String> {
        if let Some(fault) = &self.require_running()?.simulation.fault {
            return Err(format!("the run has stopped: {fault}. Mend the file, or restart"));
        }
        let mut left = steps;
        loop {
            let batch = left.min(STEPS_IN_FLIGHT);
            (0..batch).for_each(|_| self.submit_step(None));
            left -= batch;
            self.require_running()?.simulation.settle()?;
            if self.stop_at_fault() || left == 0 {
                return Ok(());
            }
        }
    }

    /// Submits one step, without waiting for it.
    pub fn submit_step(&mut self, timers: Option<&mut Timers>) {
        if let Some(Running { simulation, .. }) =
            self.running.as_mut().filter(|running| running.simulation.fault.is_none())
        {
            self.history.catch_up(simulation);
            simulation.submit_step(timers);
            self.history.catch_up(simulation);
        }
    }

    /// Call it once for a new fault.
    fn stop_at_fault(&mut self) -> bool {
        let Some(fault) = self.fault().cloned() else { return false };
        self.clock.stopped_by_fault = std::mem::take(&mut self.playing);
        self.events.push(Event::Fault(fault));
        true
    }

    /// Reads counts and faults without waiting.
    pub fn monitor(&mut self) {
        self.gpu.poll();
        if let Some(Running { simulation, monitor, .. }) = &mut self.running {
            let was_sound = simulation.fault.is_none();
            monitor.update(simulation);
            if was_sound {
                self.stop_at_fault();
            }
        }
    }

    /// Goes to a step, with the same bits as a straight run.
    pub fn seek(&mut self, step: u32) -> Result<(), String> {
        let running = self.require_running()?;
        if step < running.simulation.step {
            let (build, mut history) = (running.build.clone(), self.history.clone());
            history.rewind();
            self.start(build, history, false)?;
        }
        let Some(Running { simulation, .. }) = &mut self.running else { return Ok(()) };
        self.history.catch_up(simulation);
        match step - simulation.step {
            0 => Ok(()),
            steps => self.step(steps),
        }
    }

    /// Pauses, and goes to a step.
    pub fn scrub(&mut self, step: u32) {
        self.playing = false;
        if let Err(why) = self.seek(step) {
            self.events.push(Event::Notice(why));
        }
    }

    /// Starts again. Values that were set by hand stay.
    pub fn restart(&mut self) -> Result<(), String> {
        let (build, mut history) = (self.require_running()?.build.clone(), self.history.clone());
        history.start_over();
        self.playing |= std::mem::take(&mut self.clock.stopped_by_fault);
        self.start(build, history, false).map(drop)
    }

    /// What the next step sees of the camera and the mouse.
    pub fn look(&mut self, viewpoint: Option<&Viewpoint>) {
        if let (Some(Running { simulation, .. }), Some(viewpoint)) = (&mut self.running, viewpoint)
            && simulation.viewpoint.as_ref() != Some(viewpoint)
        {
            self.history.record(simulation.step, Change::Viewpoint(viewpoint.clone()));
            self.history.catch_up(simulation);
        }
    }

    /// The steps that real time asks for since the last call, given what one costs.
    pub fn steps_due(&mut self, step_cost: Duration) -> u32 {
        let Some(running) = self.running.as_ref().filter(|running| self.playing && running.simulation.fault.is_none())
        else {
            self.clock.last_tick = None;
            return 0;
        };
        let elapsed = self
            .clock
            .last_tick
            .replace(Instant::now())
            .map_or(Duration::ZERO, |last| last.elapsed().min(LONGEST_FRAME));
        let owed = self.clock.steps_owed + elapsed.as_secs_f64() * running.simulation.program().step_rate;
        self.clock.steps_owed = owed.fract();
        (owed as u32).min((FRAME_BUDGET.div_duration_f64(step_cost) as u32).max(1))
    }
}
