//! The kernels that list a step's events, and those that handle them.

use super::Scheduler;
use crate::compile::bind::{BIRTH, DEATH, Stack};
use crate::compile::events::HandlerPlan;
use crate::compile::kernel::{Destination, Export, KernelSpec};
use crate::compile::params::Params;
use crate::compile::plan::published_for;
use crate::compile::program::{Dispatch, When};
use crate::compile::scope::Domain;
use crate::scene::Apply;

impl<'a> Scheduler<'a, '_> {
    /// These run once the dead are marked, and before any particle moves to another slot.
    pub(super) fn listing_kernels(&mut self, emitter: usize) -> Vec<usize> {
        let (plan, mut kernels) = (self.plan, Vec::new());
        let header = plan.emitters[emitter].header;
        if let Some(deaths) =
            plan.events.built_in(emitter, DEATH, plan.symbols).filter(|_| plan.emitters[emitter].can_die)
        {
            let spec = KernelSpec { raises: Some(deaths), ..KernelSpec::new(Domain::Particle, Some(emitter)) };
            kernels.push(self.fused_kernel(self.name(emitter, "events"), &spec, "particles", header));
        }
        for channel in plan.events.of(emitter) {
            let params =
                Params::with_table(header, &[channel.bits, channel.queue, channel.counter, channel.second_half]);
            kernels.push(self.engine_kernel(
                emitter,
                "events",
                &["list_events", "dispatch_args", "faults", "raise"],
                Dispatch::Once,
                params,
            ));
        }
        kernels
    }

    pub(super) fn handler(&mut self, handler: &'a HandlerPlan<'a>, particle_spawn: &'a Stack) {
        let HandlerPlan { stack, emitter, written, .. } = *handler;
        let (header, when) = (self.plan.emitters[emitter].header, When::EmitterRuns(emitter));
        let part = |domain: Domain| KernelSpec { handler: Some(handler), ..KernelSpec::new(domain, Some(emitter)) };
        let modules = KernelSpec { items: stack.enabled().collect(), ..part(Domain::Particle) };
        let spawns = written.apply == Apply::Spawned;
        // A birth is raised by whichever stack runs last for it.
        let birth = self.plan.events.built_in(emitter, BIRTH, self.plan.symbols).filter(|_| spawns);
        let exports =
            stack.count.iter().map(|input| Export { input, to: Destination::Entry, owner: &stack.name, most: None });
        let mut parts =
            vec![(stack, KernelSpec { exports: exports.collect(), ..part(Domain::Emitter) }, "take_events")];
        if spawns {
            // They start where the event was, which is in the world already.
            let items = particle_spawn.enabled().filter(|item| item.implied.is_none()).collect();
            let raises = birth.filter(|_| modules.items.is_empty());
            parts.push((particle_spawn, KernelSpec { items, raises, ..part(Domain::Spawn) }, "spawn_at_event"));
        }
        if !modules.items.is_empty() {
            let entry = ["handle_spawned", "particles", "handle_source"][written.apply as usize];
            parts.push((stack, KernelSpec { raises: birth, ..modules }, entry));
        }
        for (own, spec, entry) in parts {
            let mut kernels = Vec::new();
            for (source, attributes) in published_for(spec.calls(), Some(emitter), self.plan.symbols) {
                // The newborn are not yet there to be read.
                if source != emitter || spec.domain != Domain::Spawn {
                    kernels.extend(self.publish(source, &attributes, self.header(Some(source))));
                }
            }
            if spawns && spec.domain == Domain::Emitter {
                let calls = particle_spawn.enabled().flat_map(|item| item.calls());
                let own = published_for(calls, Some(emitter), self.plan.symbols).remove(&emitter);
                kernels.extend(own.into_iter().flat_map(|attributes| self.publish(emitter, &attributes, header)));
            }
            kernels.extend(self.stack_kernels(own, &spec, entry, header));
            self.pass(kernels, when).name.clone_from(&stack.path);
        }
    }
}
