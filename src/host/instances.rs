//! Handles to the instances that a host starts.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU32, Ordering};

use glam::Vec4;

use super::effect::literal_of;
use super::{Effect, Error};
use crate::live::{set_user_value, startable};
use crate::program::{self, InstanceSettings};
use crate::sim::{Arrival, InstanceRequest};

/// Shared by all effects, so that a handle means nothing to another one.
static KEYS: AtomicU32 = AtomicU32::new(0);

/// A handle to an instance. Once that has ended, calls with the handle do nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Instance(pub(super) u32);

/// Where an instance is: scaled, then rotated, then moved.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// In metres, with y up.
    pub position: [f32; 3],
    /// A quaternion, as x, y, z, w.
    pub rotation: [f32; 4],
    /// The same on all axes.
    pub scale: f32,
}

impl Default for Transform {
    fn default() -> Self {
        Self::at([0.0; 3])
    }
}

impl Transform {
    /// Neither rotated nor scaled.
    pub fn at(position: [f32; 3]) -> Self {
        Self {
            position,
            rotation: [0.0, 0.0, 0.0, 1.0],
            scale: 1.0,
        }
    }

    fn checked(self) -> Result<program::Transform, Error> {
        let orientation = glam::Quat::from_vec4(Vec4::from(self.rotation).normalize());
        let transform = program::Transform {
            position: self.position.into(),
            scale: self.scale,
            orientation,
        };
        transform
            .is_finite()
            .then_some(transform)
            .ok_or_else(|| Error(format!("{self:?} is not finite, or its rotation is zero")))
    }
}

/// An instance that has not been seen to end.
pub struct Tracked {
    request: InstanceRequest,
    /// The steps that were taken before it.
    steps_before: u64,
}

impl Effect {
    /// The effects that can be [spawned](Self::spawn), in the scene's order.
    pub fn effects(&self) -> Vec<String> {
        let effects = self
            .session
            .running
            .iter()
            .flat_map(|running| &running.simulation.program().effects);
        effects
            .filter(|effect| effect.parent.is_none())
            .map(|effect| effect.name.clone())
            .collect()
    }

    /// Starts an instance of one of the scene's effects in the next step. Without a `seed`, each instance
    /// has another. If the effect is full, the instance is dropped and soon counts as ended.
    pub fn spawn(
        &mut self,
        effect: &str,
        transform: Transform,
        seed: Option<u64>,
    ) -> Result<Instance, Error> {
        let simulation = &mut self.running()?.simulation;
        startable(simulation.program(), effect).map_err(Error)?;
        // 0 stands for no handle.
        let key = KEYS.fetch_add(1, Ordering::Relaxed) % u32::MAX + 1;
        let settings = InstanceSettings {
            transform: transform.checked()?,
            seed,
            ..InstanceSettings::default()
        };
        let request = InstanceRequest {
            effect: effect.into(),
            key,
            settings,
        };
        simulation.requests.start(request.clone());
        self.instances.insert(
            key,
            Tracked {
                request,
                steps_before: self.steps_so_far,
            },
        );
        Ok(Instance(key))
    }

    /// Moves an instance in the next step. Its local particles move with it, and new ones are spread
    /// along the way.
    pub fn move_to(&mut self, instance: Instance, transform: Transform) -> Result<(), Error> {
        let transform = transform.checked()?;
        self.change(instance, |settings| settings.transform = transform);
        Ok(())
    }

    /// Like `move_to`, but the move is a jump: it has no speed, and nothing is born along the way.
    pub fn jump_to(&mut self, instance: Instance, transform: Transform) -> Result<(), Error> {
        let transform = transform.checked()?;
        self.change(instance, |settings| {
            (settings.transform, settings.jumps) = (transform, true)
        });
        Ok(())
    }

    /// Sets a user value, such as `User.power`, for one instance. The numbers are as for [`set`](Self::set).
    pub fn set_on(&mut self, instance: Instance, name: &str, numbers: &[f64]) -> Result<(), Error> {
        let Some((Tracked { request, .. }, running)) = self
            .instances
            .get_mut(&instance.0)
            .zip(self.session.running.as_ref())
        else {
            return Ok(());
        };
        let effect = startable(running.simulation.program(), &request.effect).map_err(Error)?;
        set_user_value(&mut request.settings, effect, name, |ty| {
            literal_of(Some(ty), numbers)
        })
        .map_err(Error)?;
        self.change(instance, |_| {});
        Ok(())
    }

    /// Ends an instance's spawning. It ends when its particles have died.
    pub fn stop(&mut self, instance: Instance) {
        self.change(instance, |settings| settings.is_stopped = true);
    }

    /// Removes an instance with all its particles in the next step.
    pub fn kill(&mut self, instance: Instance) {
        self.change(instance, |settings| settings.is_killed = true);
        self.instances.remove(&instance.0);
    }

    /// Whether an instance was killed, or [`poll`](Self::poll) has learnt that it is over. That takes
    /// a few frames.
    pub fn has_ended(&self, instance: Instance) -> bool {
        !self.instances.contains_key(&instance.0)
    }

    fn change(&mut self, instance: Instance, change: impl FnOnce(&mut InstanceSettings)) {
        if let Some((Tracked { request, .. }, running)) = self
            .instances
            .get_mut(&instance.0)
            .zip(self.session.running.as_mut())
        {
            change(&mut request.settings);
            running.simulation.requests.change(request.clone());
            request.settings.jumps = false;
        }
    }

    /// After a restart that the host did not ask for. Those that were stopped have nothing left to do.
    pub(super) fn start_instances_again(&mut self) {
        self.instances
            .retain(|_, tracked| !tracked.request.settings.is_stopped);
        for tracked in self.instances.values_mut() {
            tracked.steps_before = self.steps_so_far;
            self.session
                .running
                .iter_mut()
                .for_each(|running| running.simulation.requests.start(tracked.request.clone()));
        }
    }

    pub(super) fn forget_ended(
        &mut self,
        Arrival {
            executable,
            status,
            tag,
            ..
        }: &Arrival,
    ) {
        let effects = executable
            .program
            .effects
            .iter()
            .filter(|effect| effect.parent.is_none());
        let running: BTreeSet<u32> = effects
            .flat_map(|effect| status.instances(effect))
            .map(|instance| instance.key)
            .collect();
        self.instances
            .retain(|key, tracked| tracked.steps_before >= *tag || running.contains(key));
    }
}
