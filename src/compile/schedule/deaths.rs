//! The kernels that list a step's events, and then remove dead particles.

use super::batches::Batch;
use super::scheduler::Scheduler;
use crate::compile::codegen::Params;
use crate::program::{
    Channel, Dispatch, KernelId, LOG_ENTRY_WORDS, LOG_WORDS, Needs, Renderer, When,
};
use crate::scene::EmitterId;

/// The most items that one invocation scans.
const SHORT_SCAN_ITEMS: u32 = 32;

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
            kernels.push(self.bit_scan(emitter, "events", "list_events", own.layout.room, &table));
            kernels.extend(self.log_events(channel));
        }
        let can_batch = kernels.is_empty() && own.lingering_steps.is_none();
        if plan.events.of(emitter).next().is_some() {
            self.pass(std::mem::take(&mut kernels), When::EmitterRuns(emitter));
        }
        if !plan.emitters[emitter].can_die {
            return;
        }
        kernels.push(self.bit_scan(
            emitter,
            "deaths",
            "count_dead",
            own.layout.room / own.header.links,
            &[],
        ));
        kernels.extend(self.size_lists(emitter, false));
        if let Some((steps, column)) = own
            .lingering_steps
            .zip(own.layout.column(&Renderer::death_attribute()))
        {
            // `Once` would bind the dispatch arguments instead of the columns.
            let each_place = if plan.instancing.is_some() {
                Dispatch::Places
            } else {
                Dispatch::Groups(1)
            };
            for (shader, dispatch) in [
                ("keep_remains", Dispatch::Movers),
                ("count_remains", each_place),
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
        kernels
            .iter()
            .for_each(|kernel| self.kernels[*kernel].needs = Needs::Particles);
        self.pass(kernels, When::EmitterRuns(emitter));
        if can_batch {
            self.offer_for_batch(
                emitter,
                if is_ordered {
                    Batch::Count
                } else {
                    Batch::CountAndFill
                },
            );
        }
    }

    /// A scan over the words that hold a bit for each slot or chain.
    fn bit_scan(
        &mut self,
        emitter: EmitterId,
        stage: &str,
        shader: &'static str,
        bits: u32,
        table: &[u32],
    ) -> KernelId {
        let (entry, dispatch) = match bits.div_ceil(32) {
            ..=SHORT_SCAN_ITEMS => ("short_scan", self.per_instance(Dispatch::Once)),
            words => ("place_scan", self.place_scan(words)),
        };
        let params = Params::with_table(self.plan.header(Some(emitter)), table);
        let kernel = self.named_kernel(
            &self.kernel_name(emitter, stage),
            Some(emitter),
            &[shader, entry],
            dispatch,
            params,
        );
        self.kernels[kernel].scans_bits = self.plan.instancing.is_none();
        kernel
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
        let dispatch = self.place_scan(
            plan.emitters[channel.emitter]
                .layout
                .room
                .min(LOG_WORDS / entry_words),
        );
        Some(self.engine_kernel(channel.emitter, "events", "log_events", dispatch, &table))
    }
}
