//! The transforms from an emitter's particles to the world, as the CPU reads them from a status.

use std::collections::BTreeMap;

use glam::{Quat, Vec3};

use super::status::Status;
use crate::program::{Program, Transform, instance_record};
use crate::scene::EmitterId;

/// As `Space` in `shaders/kernel/space.wgsl`.
#[derive(Clone, Copy)]
pub struct Space {
    now: Transform,
    before: Transform,
    rate: f32,
    /// The factor on a particle's drawn size.
    pub size_scale: f32,
}

impl Space {
    pub const WORLD: Self = Self {
        now: Transform::IDENTITY,
        before: Transform::IDENTITY,
        rate: 0.0,
        size_scale: 1.0,
    };

    pub fn point(&self, place: Vec3) -> Vec3 {
        self.now.apply(place)
    }

    pub fn orientation(&self, orientation: Quat) -> Quat {
        self.now.orientation * orientation
    }

    pub fn velocity(&self, place: Vec3, velocity: Vec3) -> Vec3 {
        self.now.orientation * (velocity * self.now.scale)
            + (self.point(place) - self.before.apply(place)) * self.rate
    }
}

impl Status {
    /// For each instance by its order of birth, or outside an effect for 0.
    pub fn spaces(&self, program: &Program, emitter: EmitterId) -> BTreeMap<u32, Space> {
        let emitter = &program.emitters[emitter];
        let transform = |at: u32| Transform::from_words(self.state(at));
        let space = |base: u32| match (emitter.space, emitter.effect) {
            (Some(offset), _) => {
                let now = transform(base + offset);
                Space {
                    now,
                    before: transform(base + offset + Transform::WORDS),
                    rate: program.step_rate as f32,
                    size_scale: now.scale.abs(),
                }
            }
            (None, Some(_)) => Space {
                size_scale: transform(base + instance_record::TRANSFORM).scale.abs(),
                ..Space::WORLD
            },
            (None, None) => Space::WORLD,
        };
        match emitter.effect {
            Some(effect) => self
                .instances(&program.effects[effect])
                .iter()
                .map(|instance| (instance.number, space(instance.base)))
                .collect(),
            None => [(0, space(0))].into(),
        }
    }
}
