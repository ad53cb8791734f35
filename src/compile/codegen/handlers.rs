//! The kernels of an event handler: one takes the events, one spawns particles, and one runs its
//! modules.

use super::generator::{FusedKernel, Generator};
use super::spec::{Destination, Entry, Export, KernelSpec};
use crate::compile::check::{BIRTH, Domain, Item, Stack};
use crate::compile::plan::{HandlerPlan, published_for};
use crate::scene::Apply;

impl<'a> Generator<'a> {
    pub fn handler(
        &mut self,
        handler: &'a HandlerPlan<'a>,
        particle_spawn: &'a Stack,
    ) -> Vec<FusedKernel> {
        let HandlerPlan {
            stack,
            emitter,
            ref intake,
        } = *handler;
        let (plan, spawns) = (self.plan, intake.apply == Apply::Spawned);
        let part = |entry: Entry, domain: Domain| KernelSpec {
            handler: Some(intake),
            ..KernelSpec::new(entry, domain, Some(emitter), plan.header(Some(emitter)))
        };
        let modules: Vec<&Item> = stack.enabled().collect();
        // `birth` is raised by the last kernel that runs for the new particle.
        let birth = plan
            .events
            .built_in(emitter, BIRTH, &plan.checked.symbols)
            .filter(|_| spawns);

        let exports = stack.count.iter().map(|input| Export {
            input,
            to: Destination::Entry,
            owner: &stack.name,
            most: None,
        });
        let mut parts = vec![(
            stack,
            KernelSpec {
                exports: exports.collect(),
                ..part(Entry::TakeEvents, Domain::Emitter)
            },
        )];
        if spawns {
            // New particles start at the event's position, which is already in world space.
            let items = particle_spawn
                .enabled()
                .filter(|item| item.engine_module.is_none())
                .collect();
            let raises = birth.filter(|_| modules.is_empty());
            parts.push((
                particle_spawn,
                KernelSpec {
                    items,
                    raises,
                    ..part(Entry::SpawnAtEvent, Domain::Spawn)
                },
            ));
        }
        if !modules.is_empty() {
            let entry = match intake.apply {
                Apply::Spawned => Entry::HandleSpawned,
                Apply::All => Entry::HandleAll,
                Apply::Source => Entry::HandleSource,
            };
            parts.push((
                stack,
                KernelSpec {
                    items: modules,
                    raises: birth,
                    ..part(entry, Domain::Particle)
                },
            ));
        }

        let kernels = parts.into_iter().map(|(stack, spec)| {
            let mut publishes = Vec::from_iter(published_for(
                spec.calls(),
                Some(emitter),
                &plan.checked.symbols,
            ));
            // If `particle_spawn` reads its own emitter, publish that before the births are added
            // to the count.
            if spec.entry == Entry::SpawnAtEvent {
                publishes.retain(|(source, _)| *source != emitter);
            } else if spec.entry == Entry::TakeEvents && spawns {
                publishes.extend(
                    published_for(particle_spawn.calls(), Some(emitter), &plan.checked.symbols)
                        .remove_entry(&emitter),
                );
            }
            FusedKernel {
                publishes,
                ..self.stack_kernel(stack, &spec)
            }
        });
        kernels.collect()
    }
}
