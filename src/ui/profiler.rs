//! The window's measurements, which the Stats and Profiler panels show.

use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crate::compile::STACK_BYTES;
use crate::gpu::{Gpu, Timers};
use crate::live::{Event, Phases, Profile, Samples, Session, Share};

pub const HISTORY: usize = 120;
/// The cost of a step until one has been measured.
const FIRST_GUESS_MS: f64 = 5.0;
/// When no panel shows timings, one step in this many is timed, so the clock knows a step's cost.
const UNWATCHED_INTERVAL: u64 = 64;
/// Timing needs one pass per renderer, so only one frame in this many is timed.
const DRAW_INTERVAL: u64 = 8;
/// Waiting for a step stalls the GPU, so it is done only this often.
const WAITING_INTERVAL: Duration = Duration::from_millis(500);

type Shares = Result<Vec<Share>, String>;

pub struct Profiler {
    pub is_watched: bool,
    pub steps: Profile,
    pub drawing: Profile,
    /// Each renderer's part of all of that.
    pub renderers: Profile,
    /// The CPU's part of a frame, and the time from one frame to the next.
    pub cpu_frames: Samples,
    pub wall_frames: Samples,
    pub last_reload: Option<Phases>,
    pub shares: Option<Shares>,
    estimate: Option<JoinHandle<Shares>>,
    step_timers: Timers,
    draw_timers: Timers,
    /// Without timestamps: when a step was last timed by waiting for it, and what it took.
    waited_step: Option<(Instant, Duration)>,
    step_count: u64,
    frame_count: u64,
}

impl Profiler {
    pub fn new(gpu: &Gpu) -> Self {
        let (cpu_frames, wall_frames, last_reload, shares, estimate) = Default::default();
        let ([steps, drawing, renderers], [step_timers, draw_timers]) =
            ([HISTORY; 3].map(Profile::new), [gpu; 2].map(Timers::new));
        Self {
            is_watched: true,
            steps,
            drawing,
            renderers,
            cpu_frames,
            wall_frames,
            last_reload,
            shares,
            estimate,
            step_timers,
            draw_timers,
            waited_step: None,
            step_count: 0,
            frame_count: 0,
        }
    }

    pub fn note(&mut self, event: &Event) {
        if let Event::Reloaded { phases, .. } = event {
            (self.last_reload, self.shares, self.step_count) = (Some(*phases), None, 0);
            self.steps.start_over();
            self.drawing.start_over();
            self.renderers.start_over();
            (self.cpu_frames, self.wall_frames) = Default::default();
        }
    }

    /// The timers, if the next step is to be measured.
    fn step_timers(&mut self) -> Option<&mut Timers> {
        self.step_count += 1;
        // The first step may wait for the driver's compiler.
        let is_due = self.is_watched || self.step_count % UNWATCHED_INTERVAL == 2;
        self.step_timers.if_idle().filter(|_| is_due)
    }

    pub fn draw_timers(&mut self) -> Option<&mut Timers> {
        self.frame_count += 1;
        self.draw_timers
            .if_idle()
            .filter(|_| self.is_watched && self.frame_count % DRAW_INTERVAL == 3)
    }

    pub fn collect(&mut self) {
        self.step_timers
            .collect()
            .inspect(|timings| self.steps.add(timings));
        self.draw_timers
            .collect()
            .inspect(|timings| self.drawing.add(timings))
            .inspect(|timings| self.renderers.add_renderers(timings));
        if let Some(estimate) = self.estimate.take_if(|estimate| estimate.is_finished()) {
            self.shares = estimate.join().ok();
        }
    }

    pub fn step_cost(&self) -> Duration {
        let recent = self
            .steps
            .total
            .0
            .iter()
            .rev()
            .take(3)
            .copied()
            .reduce(f64::min);
        let recent = recent.or(self.waited_step.map(|(_, cost)| cost.as_secs_f64() * 1e3));
        Duration::from_secs_f64(recent.unwrap_or(FIRST_GUESS_MS).clamp(1e-3, 1e6) / 1e3)
    }

    /// Submits a step. Without timestamps, it sometimes waits for one to learn what a step costs.
    pub fn submit_step(&mut self, session: &mut Session) {
        let is_due = self
            .waited_step
            .is_none_or(|(at, _)| at.elapsed() > WAITING_INTERVAL);
        if session.gpu.has_timestamps() || !is_due {
            return session.submit_step(self.step_timers());
        }
        session.gpu.wait();
        let started = Instant::now();
        session.submit_step(self.step_timers());
        session.gpu.wait();
        self.waited_step = Some((Instant::now(), started.elapsed()));
    }

    pub fn is_estimating(&self) -> bool {
        self.estimate.is_some()
    }

    /// Pauses, so that the estimate has the GPU to itself.
    pub fn start_estimate(&mut self, session: &mut Session) {
        session.playing = false;
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        match session.estimate().and_then(|estimate| {
            thread
                .spawn(move || estimate.run())
                .map_err(|error| error.to_string())
        }) {
            Ok(estimate) => self.estimate = Some(estimate),
            Err(why) => self.shares = Some(Err(why)),
        }
    }
}
