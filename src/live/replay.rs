//! Going toward a step over several frames: scrubbing, replays, and the preview range's loop.

use std::time::{Duration, Instant};

use super::Session;

/// The time that one frame spends on the way to the goal.
const FRAME_BUDGET: Duration = Duration::from_millis(50);

impl Session {
    /// Pauses, and sets a step as the goal. `approach_goal` moves toward it.
    pub fn scrub(&mut self, step: u64) {
        self.clock.forget_goal();
        (self.playing, self.clock.goal) = (false, Some(step));
    }

    pub fn goal(&self) -> Option<u64> {
        self.clock.goal
    }

    /// Whether the state is only on the way to the step that the user is looking at.
    pub fn is_catching_up(&self) -> bool {
        let is_warming = self
            .running
            .as_ref()
            .is_some_and(|running| running.simulation.warmup_left() > 0);
        self.fault().is_none()
            && (is_warming
                || self.clock.is_replaying && self.clock.goal != Some(self.steps_taken()))
    }

    /// Starts again, with the current step as the goal. This cancels an earlier replay.
    pub(super) fn start_replay(&mut self) -> Result<(), String> {
        let (goal, build) = (
            self.clock.goal.unwrap_or(self.steps_taken()),
            self.require_running()?.build.clone(),
        );
        if self.require_running()?.simulation.steps_with_warmup() > 0 {
            self.history.go_to(0);
            self.start(build, self.history.clone(), false)?;
        }
        self.rewind.forget_from(0);
        self.rewind.is_spliced = false;
        self.clock.replay_to(goal);
        // The panels show the new value at once.
        self.running
            .iter_mut()
            .for_each(|running| _ = self.history.catch_up(&mut running.simulation));
        Ok(())
    }

    /// Waits for a replay, and for the warm-up.
    pub fn catch_up(&mut self) -> Result<(), String> {
        self.catch_up_unless(|| false)
    }

    pub(super) fn catch_up_unless(
        &mut self,
        is_cancelled: impl Fn() -> bool,
    ) -> Result<(), String> {
        if !self.is_catching_up() && !self.clock.is_replaying {
            return Ok(());
        }
        self.await_options();
        let goal = self.clock.goal.unwrap_or(0);
        self.clock.forget_goal();
        self.seek_unless(goal, is_cancelled)
    }

    /// Takes as many steps toward the goal as fit in a frame.
    pub fn approach_goal(&mut self) -> Result<(), String> {
        self.loop_preview()?;
        if self.is_catching_up() && self.clock.goal.is_none() {
            self.clock.replay_to(0);
        }
        let Some(goal) = self
            .clock
            .goal
            .filter(|_| self.clock.is_replaying || !self.playing)
        else {
            self.clock.forget_goal();
            return Ok(());
        };
        let started = Instant::now();
        let is_there =
            self.advance_toward(goal, FRAME_BUDGET / 2, || started.elapsed() > FRAME_BUDGET);
        // A build that is on its way must replay too.
        if is_there.is_err()
            || is_there == Ok(true) && (self.is_up_to_date() || !self.clock.is_replaying)
        {
            self.clock.forget_goal();
        }
        is_there.map(drop)
    }

    /// While playing, goes to the start of the preview range from any step outside it.
    fn loop_preview(&mut self) -> Result<(), String> {
        let is_outside = |range: &std::ops::Range<u64>| !range.contains(&self.steps_taken());
        let Some(range) = self
            .preview
            .clone()
            .filter(|range| self.playing && !self.clock.is_replaying && is_outside(range))
        else {
            return Ok(());
        };
        // Each loop shows the effect as a fresh run would, with the values as they are now.
        if self.history.has_later_values() || self.rewind.is_spliced {
            self.restart()?;
        }
        self.clock.replay_to(range.start);
        Ok(())
    }

    /// Rewinds to just before an earlier step, and sets the current step as the goal.
    pub fn replay_from(&mut self, step: u64) -> Result<(), String> {
        let now = self.require_running()?.simulation.step;
        self.jump_toward(step.min(now))?;
        // Drop later checkpoints, or the replay would jump straight to them.
        self.rewind.forget_from(step + 1);
        self.scrub(now);
        Ok(())
    }
}
