//! Steps a scene from frame to frame.

use crate::live::{Replica, Session};
use crate::sim::Simulation;

const STEPS_PER_UPDATE: u64 = 32;

/// Hears what is being done, and what share of that is done. An error cancels the bake.
pub type Progress<'a> = &'a dyn Fn(&'static str, f32) -> Result<(), String>;

pub struct Run {
    session: Session,
    from: u32,
    every: u32,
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
