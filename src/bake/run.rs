//! Steps a scene from frame to frame.

use super::Frames;
use crate::live::{Replica, Session};
use crate::sim::Simulation;

/// How long an effect may take to end, and how long it may be empty before that, in seconds.
const LONGEST_LIFE: f64 = 60.0;
const LONGEST_PAUSE: f64 = 2.0;
const STEPS_PER_UPDATE: u64 = 32;

/// Hears what is being done, and what share of that is done. An error cancels the bake.
pub type Progress<'a> = &'a dyn Fn(&'static str, f32) -> Result<(), String>;

pub struct Run {
    session: Session,
    from: u32,
    pub every: u32,
}

impl Run {
    pub fn new(replica: &Replica, from: u32, every: u32) -> Result<Self, String> {
        Ok(Self {
            session: replica.start()?,
            from,
            every,
        })
    }

    pub fn simulation(&mut self) -> Result<&Simulation, String> {
        Ok(&self.session.require_running()?.simulation)
    }

    /// Goes on to the state that a frame shows. `report` hears how far that is of `frames`.
    pub fn advance_to(
        &mut self,
        frame: u32,
        frames: u32,
        report: impl Fn(f32) -> Result<(), String>,
    ) -> Result<&Simulation, String> {
        let [goal, end] = [frame + 1, frames]
            .map(|count| u64::from(self.from) + u64::from(count) * u64::from(self.every));
        loop {
            if let Some(fault) = self.session.fault() {
                return Err(fault.to_string());
            }
            let step = self.simulation()?.step;
            report((step as f32 / end as f32).min(1.0))?;
            if step >= goal {
                return self.simulation();
            }
            self.session
                .step((goal - step).min(STEPS_PER_UPDATE) as u32)?;
        }
    }
}

/// The steps in a frame: as given, or so many that the frames last until the drawn particles are gone.
pub fn steps_per_frame(
    replica: &Replica,
    frames: Frames,
    progress: Progress<'_>,
) -> Result<u32, String> {
    if let Some(every) = frames.every {
        return Ok(every);
    }
    let program = replica.program();
    let drawn = Vec::from_iter(program.whole_emitters().iter_enumerated().filter(
        |(_, emitter)| {
            emitter
                .renderers
                .iter()
                .any(|renderer| !replica.hidden.contains(&renderer.name))
        },
    ));
    // Only particles can be counted.
    let has_grid = drawn.iter().any(|(_, emitter)| {
        emitter
            .renderers
            .iter()
            .any(|renderer| renderer.cells.is_some())
    });
    let steps_in = |seconds: f64| (seconds * program.step_rate).ceil() as u32;
    let period = (program.loops.count > 1 && !program.loops.is_endless())
        .then_some(program.loops.period)
        .map(|period| period - frames.from % period);
    let (mut run, mut last_seen, most) = (
        Run::new(replica, frames.from, 1)?,
        None,
        period.unwrap_or(steps_in(LONGEST_LIFE)),
    );
    let mut life = period;
    for step in (0..most).take_while(|_| !has_grid) {
        let status = run
            .advance_to(step, most, |share| progress("finding its end", share))?
            .read_status()?;
        if drawn
            .iter()
            .any(|(id, _)| status.whole_counts(program, *id).alive > 0)
        {
            last_seen = Some(step);
        }
        if let Some(last) = last_seen.filter(|last| {
            step - last >= steps_in(LONGEST_PAUSE) || step + 1 == most && *last < step
        }) {
            life = Some(last + 2);
            break;
        }
    }
    let why = if has_grid {
        "a grid has no end".into()
    } else {
        format!("its particles have not come and gone within {LONGEST_LIFE} s")
    };
    let life = life.ok_or(format!(
        "{why}; give the steps in a frame as a number, or leave out the emitters that stay"
    ))?;
    // The last frame must not show the next loop.
    Ok(life
        .div_ceil(frames.count)
        .min(period.map_or(u32::MAX, |period| period / frames.count))
        .max(1))
}
