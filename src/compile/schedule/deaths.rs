//! The kernels that list a step's events, and then remove dead particles.

use super::scheduler::Scheduler;
use crate::program::{Channel, Dispatch, KernelId, LOG_ENTRY_WORDS, Renderer, When};
use crate::scene::EmitterId;

impl Scheduler<'_> {
    pub fn events_and_deaths(&mut self, emitter: EmitterId) {
        let (plan, code) = (self.plan, &self.code.emitters[emitter]);
        let own = &plan.emitters[emitter];
        // A trail that lingers must reach the place of death.
        for trail in code.trails.iter().filter(|_| own.lingering_steps.is_some()) {
            let kernel = self.add(trail);
            self.pass(vec![kernel], When::EmitterRuns(emitter));
        }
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
            kernels.extend(self.log_events(channel));
        }
        let can_batch = kernels.is_empty() && own.lingering_steps.is_none();
        if plan.events.of(emitter).next().is_some() {
            self.pass(std::mem::take(&mut kernels), When::EmitterRuns(emitter));
        }
        if !plan.emitters[emitter].can_die {
            return;
        }
        kernels.push(self.engine_kernel(emitter, "deaths", "count_dead", Dispatch::Once, &[]));
        kernels.extend(self.size_lists(emitter, false));
        if let Some((steps, column)) = own
            .lingering_steps
            .zip(own.layout.column(&Renderer::death_attribute()))
        {
            for (shader, dispatch) in [
                ("keep_remains", Dispatch::Movers),
                ("count_remains", Dispatch::Groups(1)),
            ] {
                kernels.push(self.engine_kernel(
                    emitter,
                    "deaths",
                    shader,
                    dispatch,
                    &[column.lanes[0].start, steps],
                ));
            }
            kernels.extend(self.size_lists(emitter, false));
        }
        let is_ordered = own.header.ordered != 0;
        if is_ordered {
            self.need_scratch(
                emitter,
                own.layout.bytes_per_particle() / 4,
                own.layout.capacity,
            );
        }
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

    fn log_events(&mut self, channel: &Channel) -> Option<KernelId> {
        let (plan, symbols) = (
            self.plan,
            &self.plan.checked.symbols.emitters[channel.emitter],
        );
        let is_wanted = plan
            .checked
            .options
            .subscriptions
            .contains_key(&(symbols.name.clone(), channel.event.clone()));
        let [counters, log] = plan.debugging.event_log.filter(|_| is_wanted)?;
        let columns = || {
            channel.payload.iter().map(|(id, start)| {
                [
                    *start,
                    symbols.particle.attributes[*id].ty.words() as u32,
                    0,
                    0,
                ]
            })
        };
        let entry_words = LOG_ENTRY_WORDS + columns().map(|[_, words, ..]| words).sum::<u32>();
        let head = [
            counters,
            log,
            plan.emitter_id(channel.emitter).raw(),
            entry_words,
            channel.counter,
            channel.queue,
            0,
            0,
        ];
        let table: Vec<u32> = head.into_iter().chain(columns().flatten()).collect();
        Some(self.engine_kernel(
            channel.emitter,
            "events",
            "log_events",
            Dispatch::Once,
            &table,
        ))
    }
}
