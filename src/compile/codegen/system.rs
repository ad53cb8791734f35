//! The kernels of the system's stacks and of the colliders.

use super::generator::{FusedKernel, Generator};
use super::spec::{Destination, Entry, Export, KernelSpec};
use crate::compile::check::Domain;

pub struct SystemCode {
    pub spawn: Option<FusedKernel>,
    pub update: FusedKernel,
    pub colliders: Option<FusedKernel>,
    pub sdf_slice: Option<FusedKernel>,
    /// For each effect, the kernels of its handlers.
    pub effect_handlers: Vec<Vec<FusedKernel>>,
}

impl Generator<'_> {
    pub fn system(&mut self) -> SystemCode {
        let [spawn, update] = &self.plan.checked.system;
        SystemCode {
            spawn: spawn.enabled().next().map(|_| {
                self.stack_kernel(
                    spawn,
                    &KernelSpec {
                        only_if: Some("frame.step == 0u"),
                        ..self.stack_spec(Entry::Once, spawn)
                    },
                )
            }),
            update: self.stack_kernel(
                update,
                &KernelSpec {
                    ages: true,
                    ..self.stack_spec(Entry::Once, update)
                },
            ),
            effect_handlers: (0..self.plan.effects.len())
                .map(|index| self.effect_handlers(index))
                .collect(),
            colliders: self.colliders(),
            sdf_slice: self
                .plan
                .debugging
                .sdf_slice
                .filter(|_| self.plan.instancing.is_none())
                .map(|start| {
                    self.kernel(
                        "distances",
                        &KernelSpec {
                            table: vec![start],
                            ..self.spec(Entry::SampleSdfSlice, Domain::System)
                        },
                    )
                }),
        }
    }

    fn effect_handlers(&mut self, index: usize) -> Vec<FusedKernel> {
        let plan = self.plan;
        let handlers = plan.checked.effects[index]
            .bound
            .handlers
            .iter()
            .zip(&plan.events.effect_intakes[index]);
        let kernels = handlers.map(|(handler, intake)| {
            let transform = handler
                .transform
                .iter()
                .map(|input| (input, Destination::NewTransform));
            let user = handler
                .user
                .iter()
                .map(|(input, offset)| (input, Destination::NewUserValue(*offset)));
            let exports = transform.chain(user).map(|(input, to)| Export {
                input,
                to,
                owner: &intake.name,
                most: None,
            });
            let spec = KernelSpec {
                exports: exports.collect(),
                handler: Some(intake),
                table: bytemuck::cast_slice(&[plan.effects[index].table]).into(),
                ..self.spec(Entry::StartAtEvents, Domain::System)
            };
            let name = format!(
                "{}/{}",
                plan.checked.scene.effects[index].name.value, intake.name
            );
            FusedKernel {
                name,
                is_stack: true,
                ..self.kernel(&intake.name, &spec)
            }
        });
        kernels.collect()
    }

    fn colliders(&mut self) -> Option<FusedKernel> {
        let plan = Some(&self.plan.colliders)
            .filter(|plan| !plan.active.is_empty() && self.plan.instancing.is_none())?;
        let exports = plan
            .active
            .iter()
            .enumerate()
            .flat_map(|(index, collider)| {
                collider.fields.iter().map(move |(input, word)| Export {
                    input,
                    to: Destination::State(plan.offset_of(index) + word),
                    owner: &collider.name,
                    most: None,
                })
            });
        let spec = KernelSpec {
            exports: exports.collect(),
            table: vec![plan.offset_of(0), plan.active.len() as u32],
            ..self.spec(Entry::PlaceColliders, Domain::System)
        };
        Some(FusedKernel {
            is_stack: true,
            ..self.kernel("colliders", &spec)
        })
    }
}
