//! Spreads the frames of a bake over an effect's life.

use super::Frames;
use super::run::{Progress, Run};
use crate::live::Replica;

/// How long an effect may take to end, and how long it may be empty once all its emitters have spawned, in seconds.
const LONGEST_LIFE: f64 = 60.0;
const LONGEST_PAUSE: f64 = 2.0;
const ADVICE: &str = "give the steps in a frame as a number";

#[derive(Clone, Copy)]
pub struct Timing {
    /// The steps in a frame.
    pub every: u32,
    /// The frames after so many stay empty, since they would show the system's next loop.
    pub filled: u32,
}

impl Timing {
    /// As given, or so that the frames last until the drawn particles are gone.
    pub fn new(replica: &Replica, frames: Frames, progress: Progress<'_>) -> Result<Self, String> {
        if let Some(every) = frames.every {
            return Ok(Self {
                every,
                filled: frames.count,
            });
        }
        let loops = &replica.program().loops;
        let rest_of_loop = (loops.count > 1 && !loops.is_endless())
            .then(|| loops.period - frames.from % loops.period);
        let every = life(replica, frames.from, rest_of_loop, progress)?.div_ceil(frames.count);
        Ok(Self {
            every,
            filled: rest_of_loop.map_or(frames.count, |steps| frames.count.min(steps / every)),
        })
    }
}

/// The steps after `from` until nothing more is drawn, and at most the `rest_of_loop`.
fn life(
    replica: &Replica,
    from: u32,
    rest_of_loop: Option<u32>,
    progress: Progress<'_>,
) -> Result<u32, String> {
    let program = replica.program();
    let is_shown = |name: &String| !replica.hidden.contains(name);
    if replica.shown().any(|renderer| renderer.cells.is_some()) {
        return rest_of_loop.ok_or(format!(
            "a grid has no end, unless the system loops; {ADVICE}"
        ));
    }
    let lingering = replica
        .shown()
        .filter_map(|renderer| renderer.trail.filter(|trail| trail.death_step.is_some()));
    let lingering = lingering.map(|trail| trail.steps()).max().unwrap_or(0);
    let emitters = program.whole_emitters().iter_enumerated();
    let drawn = Vec::from_iter(emitters.filter(|(_, emitter)| {
        emitter
            .renderers
            .iter()
            .any(|renderer| is_shown(&renderer.name))
    }));
    let steps_in = |seconds: f64| (seconds * program.step_rate).ceil() as u32;
    let (mut run, mut last_seen, most) = (
        Run::new(replica, from, 1)?,
        None,
        rest_of_loop.unwrap_or(steps_in(LONGEST_LIFE)),
    );
    for step in 0..most {
        let status = run
            .advance_to(step, most, |share| progress("finding its end", share))?
            .read_status()?;
        let counts = || {
            drawn
                .iter()
                .map(|(id, _)| status.whole_counts(program, *id))
        };
        if counts().any(|counts| counts.alive > 0) {
            last_seen = Some(step);
        } else if step - last_seen.unwrap_or(0) >= steps_in(LONGEST_PAUSE)
            && counts().all(|counts| counts.spawned > 0)
        {
            break;
        }
    }
    match last_seen {
        None => Err(format!(
            "no particle is drawn after step {from}; start earlier, or {ADVICE}"
        )),
        Some(last) if last + 1 == most && rest_of_loop.is_none() => Err(format!(
            "its particles are not gone within {LONGEST_LIFE} s; {ADVICE}, or leave out the emitters that stay"
        )),
        Some(last) => Ok((last + 2 + lingering).min(rest_of_loop.unwrap_or(u32::MAX))),
    }
}
