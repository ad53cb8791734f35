//! The kernels that list a step's events, and those that handle them.

use super::Scheduler;
use crate::compile::bind::{BIRTH, DEATH, Stack};
use crate::compile::events::HandlerPlan;
use crate::compile::kernel::{Destination, Export, Recipe};
use crate::compile::params::Params;
use crate::compile::plan::seen_by;
use crate::compile::program::{Launch, When};
use crate::compile::scope::Group;
use crate::scene::Apply;

impl<'a> Scheduler<'a, '_> {
    /// These run once the dead are marked, and before any particle moves to another slot.
    pub(super) fn listing_kernels(&mut self, emitter: usize) -> Vec<usize> {
        let (plan, mut kernels) = (self.plan, Vec::new());
        let header = plan.emitters[emitter].header;
        if let Some(deaths) = plan.events.built_in(emitter, DEATH, plan.world).filter(|_| plan.emitters[emitter].mortal)
        {
            let recipe = Recipe { raises: Some(deaths), ..Recipe::new(Group::Particle, Some(emitter)) };
            kernels.push(self.fused_kernel(self.name(emitter, "events"), &recipe, "particles", header));
        }
        for channel in plan.events.of(emitter) {
            let params = Params::with_table(header, &[channel.bits, channel.queue, channel.tally, channel.second_half]);
            kernels.push(self.engine_kernel(
                emitter,
                "events",
                &["list_events", "launches", "faults", "raise"],
                Launch::Once,
                params,
            ));
        }
        kernels
    }

    pub(super) fn handler(&mut self, handler: &'a HandlerPlan<'a>, particle_spawn: &'a Stack) {
        let HandlerPlan { stack, emitter, written, .. } = *handler;
        let (header, when) = (self.plan.emitters[emitter].header, When::EmitterRuns(emitter));
        let part = |group: Group| Recipe { handler: Some(handler), ..Recipe::new(group, Some(emitter)) };
        let modules = Recipe { items: stack.enabled().collect(), ..part(Group::Particle) };
        let spawns = written.apply == Apply::Spawned;
        // A birth is raised by whichever stack runs last for it.
        let birth = self.plan.events.built_in(emitter, BIRTH, self.plan.world).filter(|_| spawns);
        let exports =
            stack.count.iter().map(|input| Export { input, to: Destination::Entry, owner: &stack.name, most: None });
        let mut parts = vec![(stack, Recipe { exports: exports.collect(), ..part(Group::Emitter) }, "take_events")];
        if spawns {
            // They start where the event was, which is in the world already.
            let items = particle_spawn.enabled().filter(|item| item.implied.is_none()).collect();
            let raises = birth.filter(|_| modules.items.is_empty());
            parts.push((particle_spawn, Recipe { items, raises, ..part(Group::Newborn) }, "newborn_at_event"));
        }
        if !modules.items.is_empty() {
            let entry = ["handle_spawned", "particles", "handle_source"][written.apply as usize];
            parts.push((stack, Recipe { raises: birth, ..modules }, entry));
        }
        for (own, recipe, entry) in parts {
            let mut kernels = Vec::new();
            for (source, attributes) in seen_by(recipe.calls(), Some(emitter), self.plan.world) {
                // The newborn are not yet there to be read.
                if source != emitter || recipe.group != Group::Newborn {
                    kernels.extend(self.publish(source, &attributes, self.header(Some(source))));
                }
            }
            if spawns && recipe.group == Group::Emitter {
                let calls = particle_spawn.enabled().flat_map(|item| item.calls());
                let own = seen_by(calls, Some(emitter), self.plan.world).remove(&emitter);
                kernels.extend(own.into_iter().flat_map(|attributes| self.publish(emitter, &attributes, header)));
            }
            kernels.extend(self.stack_kernels(own, &recipe, entry, header));
            self.pass(kernels, when).name.clone_from(&stack.path);
        }
    }
}
