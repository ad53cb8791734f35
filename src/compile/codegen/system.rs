//! The kernels of the system's stacks and of the colliders.

use super::generator::{FusedKernel, Generator};
use super::spec::{Destination, Entry, Export, KernelSpec};
use crate::compile::check::Domain;

pub struct SystemCode {
    pub spawn: Option<FusedKernel>,
    pub update: FusedKernel,
    pub colliders: Option<FusedKernel>,
    pub sdf_slice: Option<FusedKernel>,
}

impl Generator<'_> {
    pub fn system(&mut self) -> SystemCode {
        let [spawn, update] = &self.plan.checked.system;
        SystemCode {
            spawn: spawn
                .enabled()
                .next()
                .map(|_| self.stack_kernel(spawn, &self.stack_spec(Entry::Once, spawn))),
            update: self.stack_kernel(
                update,
                &KernelSpec {
                    ages: true,
                    ..self.stack_spec(Entry::Once, update)
                },
            ),
            colliders: self.colliders(),
            sdf_slice: self.plan.debugging.sdf_slice.map(|start| {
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

    fn colliders(&mut self) -> Option<FusedKernel> {
        let plan = Some(&self.plan.colliders).filter(|plan| !plan.active.is_empty())?;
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
