//! The kernels that list a step's events, and then remove dead particles.

use super::scheduler::Scheduler;
use crate::program::{Dispatch, KernelId, When};
use crate::scene::EmitterId;

impl Scheduler<'_> {
    pub fn events_and_deaths(&mut self, emitter: EmitterId) {
        let (plan, code) = (self.plan, &self.code.emitters[emitter]);
        // Events refer to slots, so they are listed after deaths are marked and before any particle
        // moves.
        let mut kernels: Vec<KernelId> = code
            .expire
            .iter()
            .chain(&code.raise_deaths)
            .map(|kernel| self.add(kernel))
            .collect();
        for channel in plan.events.of(emitter) {
            let table = [
                channel.bits,
                channel.queue,
                channel.counter,
                channel.second_half,
            ];
            kernels.push(self.engine_kernel(
                emitter,
                "events",
                "list_events",
                Dispatch::Once,
                &table,
            ));
        }
        let can_batch = kernels.is_empty();
        if plan.events.of(emitter).next().is_some() {
            self.pass(std::mem::take(&mut kernels), When::EmitterRuns(emitter));
        }
        if !plan.emitters[emitter].can_die {
            return;
        }
        kernels.push(self.engine_kernel(emitter, "deaths", "count_dead", Dispatch::Once, &[]));
        let is_ordered = plan.emitters[emitter].header.ordered != 0;
        let movers: &[&str] = if is_ordered {
            &["compact_scatter", "compact_copy_back"]
        } else {
            &["fill_gaps"]
        };
        kernels.extend(
            movers
                .iter()
                .map(|shader| self.engine_kernel(emitter, "deaths", shader, Dispatch::Movers, &[])),
        );
        self.pass(kernels, When::EmitterRuns(emitter));
        if can_batch {
            self.offer_for_batch(emitter);
        }
    }
}
