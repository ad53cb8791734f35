//! Takes the timed steps of one scene.

use std::time::Instant;

use super::Arguments;
use crate::cli::Failure;
use crate::cli::batch::{Progress, Setup};
use crate::compile::Options;
use crate::gpu::{PassTiming, Timers};
use crate::live::{Running, Samples, Session};
use crate::render;

pub const DRAW_SIZE: [u32; 2] = [1280, 720];

#[derive(Default)]
pub struct Measured {
    pub wall: Samples,
    /// The CPU time of a step, before the wait for the GPU.
    pub cpu: Samples,
    /// Each step's start and end on the CPU's clock, and its timings if it had any.
    pub steps: Vec<([f64; 2], Vec<PassTiming>)>,
    pub is_drawn: bool,
}

pub struct Run {
    pub session: Session,
    pub measured: Measured,
    target: Option<wgpu::TextureView>,
    timers: Timers,
    clock: Instant,
}

impl Run {
    pub fn start(setup: &Setup, arguments: &Arguments) -> Result<Self, Failure> {
        let mut session = setup.open(Options::default())?;
        if let Some(Some(path)) = &arguments.trace {
            session.inputs()?.check_output(path)?;
        }
        Progress::new(arguments.warmup).advance(&mut session, arguments.warmup)?;
        let target = arguments.draw.then(|| {
            render::color_texture(&session.gpu, DRAW_SIZE, render::FORMAT)
                .create_view(&Default::default())
        });
        Ok(Self {
            timers: Timers::new(&session.gpu),
            session,
            measured: Measured {
                is_drawn: arguments.draw,
                ..Measured::default()
            },
            target,
            clock: Instant::now(),
        })
    }

    /// Timestamps split a step into many passes, which adds overhead. So every other step runs without
    /// them, to measure the wall time. `left` counts this step.
    pub fn step(&mut self, left: u32, steps: u32) -> Result<(), Failure> {
        let Self {
            session,
            measured,
            target,
            timers,
            clock,
        } = self;
        let now = || clock.elapsed().as_secs_f64() * 1e3;
        let camera = target
            .as_ref()
            .map(|_| session.framing(DRAW_SIZE))
            .transpose()?;
        let (is_timed, started) = (left % 2 == 1, now());
        session.submit_step(is_timed.then_some(timers));
        if let Some((camera, target)) = camera.zip(target.as_ref()) {
            let Running {
                scene_renderer,
                simulation,
                ..
            } = session.require_running()?;
            scene_renderer.draw(simulation, &camera, target, 1.0, is_timed.then_some(timers));
        }
        let submitted = now();
        session.gpu.wait();
        if !is_timed || steps <= 2 {
            measured.wall.0.push_back(now() - started);
            measured.cpu.0.push_back(submitted - started);
        }
        measured.steps.push(([started, now()], timers.wait()));
        Ok(session.require_running()?.simulation.sync().map(drop)?)
    }
}
