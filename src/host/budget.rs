//! Lets a host spawn fewer particles far away.

use super::effect::Effect;
use super::messages::Error;
use crate::sim::Budget;

/// Scales an emitter's spawning with its distance from the camera.
///
/// It leaves alone the emitters that have `links` or no lifetime, and births that follow events or
/// another emitter's particles.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SpawnBudget {
    /// Up to this distance, in metres, all particles are spawned.
    pub near: f32,
    /// From this distance on, only the share `least` is. In between, the share falls linearly.
    pub far: f32,
    /// From 0 to 1.
    pub least: f32,
    /// Where distances count from. At first it is the camera that the effect was last drawn with.
    pub eye: Option<[f32; 3]>,
}

impl SpawnBudget {
    /// A budget that follows the camera.
    pub fn new(near: f32, far: f32, least: f32) -> Self {
        Self {
            near,
            far,
            least,
            eye: None,
        }
    }
}

impl Effect {
    /// Sets the budget for the steps that follow, also past a reload or a restart. Without one, all
    /// particles are spawned.
    pub fn set_spawn_budget(&mut self, budget: Option<SpawnBudget>) -> Result<(), Error> {
        let checked = budget.map(|SpawnBudget { near, far, least, eye }| {
            let eye = eye.map(glam::Vec3::from);
            if (0.0..=far).contains(&near) && far.is_finite() && (0.0..=1.0).contains(&least) && eye.is_none_or(glam::Vec3::is_finite) {
                Ok(Budget { eye, range: [near, far], least })
            } else {
                Err(Error(format!("a budget needs finite numbers with 0 <= near <= far and 0 <= least <= 1, but near is {near}, far is {far} and least is {least}")))
            }
        });
        self.running()?.simulation.budget = checked.transpose()?;
        Ok(())
    }
}
