//! What comes back to the host: reloads, faults, events and counts.

use std::sync::Arc;

use super::effect::numbers;
use super::messages::{Counts, Error, Event, Raised};
use super::{Effect, Instance};
use crate::live::{self, OnReload};
use crate::sim::{Arrival, Payload};

impl Raised {
    pub(super) fn new(
        emitter: &str,
        name: &str,
        step: u32,
        key: u32,
        payload: &Payload<'_>,
    ) -> Self {
        let attributes = payload
            .iter()
            .map(|(column, words)| (column.name.clone(), numbers(column, words)));
        Self {
            emitter: emitter.into(),
            name: name.into(),
            step,
            instance: (key != 0).then_some(Instance(key)),
            attributes: attributes.collect(),
        }
    }
}

impl Effect {
    /// Applies finished reloads, and returns the events since the last call. Call it once per
    /// frame, before anything is recorded. It waits only at a reload that first makes an emitter readable by
    /// others, or that shrinks one.
    pub fn poll(&mut self) -> Vec<Event> {
        // Going back to the step before a fault would simulate the whole run again within one frame.
        let restarts = self.is_recorded && self.session.fault().is_some();
        self.session.on_reload = if restarts {
            OnReload::Restart
        } else {
            OnReload::Keep
        };
        let was_faulted = self.session.fault().is_some();
        self.session.poll();
        if was_faulted && self.session.fault().is_none() {
            self.feedback = Default::default();
            if restarts {
                self.start_instances_again();
            }
        }

        self.session.gpu.poll();
        let mut events: Vec<Event> = self.raised.drain(..).map(Event::Raised).collect();
        while let Some(arrival) = self.feedback.take() {
            self.receive(arrival, &mut events);
        }
        if let Some(running) = self.session.running.as_ref().filter(|_| !self.is_recorded) {
            self.session.gpu.submit(|encoder| {
                self.feedback
                    .record(&running.simulation, self.steps_so_far, encoder)
            });
        }

        events.extend(
            self.session
                .events
                .drain(..)
                .filter_map(|event| match event {
                    live::Event::Reloaded { .. } => Some(Event::Reloaded),
                    live::Event::Error(diagnostics) => Some(Event::Broken(Error::of(&diagnostics))),
                    live::Event::Fault(fault) => Some(Event::Fault(Error(fault.to_string()))),
                    live::Event::Loaded(_) | live::Event::Notice(_) | live::Event::Recovered(_) => {
                        None
                    }
                }),
        );
        events
    }

    fn receive(&mut self, arrival: Arrival, events: &mut Vec<Event>) {
        let Some(simulation) = self
            .session
            .running
            .as_ref()
            .map(|running| &running.simulation)
        else {
            return;
        };
        let warmup = simulation.warmed.steps as u32;
        let logged = arrival
            .events()
            .into_iter()
            .filter(|event| event.step > warmup);
        let raised = logged.map(|event| {
            Raised::new(
                &event.emitter.name,
                &event.channel.event,
                event.step - warmup,
                event.key,
                &event.payload,
            )
        });
        events.extend(raised.map(Event::Raised));
        events.extend((arrival.lost_events() > 0).then(|| Event::Lost(arrival.lost_events())));
        if Arc::ptr_eq(&arrival.executable, &simulation.executable) {
            self.session.notice(&arrival.status);
        }
        self.forget_ended(&arrival);
        self.latest = Some(arrival);
    }

    /// How many lights in view were over the limit of 2,048, a few frames ago.
    pub fn lights_left_out(&self) -> u32 {
        let counts = self
            .session
            .running
            .as_ref()
            .and_then(|running| running.scene_renderer.light_counts(false));
        counts.map_or(0, |counts| counts.left_out)
    }

    /// The particles of an emitter, or the instances of an effect, as [`poll`](Self::poll) last learnt of
    /// them. That is a few frames late, and `None` at first or for an unknown name.
    pub fn counts(&self, name: &str) -> Option<Counts> {
        let Arrival {
            executable, status, ..
        } = self.latest.as_ref()?;
        let program = &executable.program;
        if let Some(emitter) = program.emitter_named(name) {
            let counts = status.whole_counts(program, emitter);
            return Some(Counts {
                alive: counts.alive,
                spawned: counts.spawned,
                dropped: counts.dropped.into(),
            });
        }
        let counts = status.effect_counts(program, program.effect_named(name)?);
        Some(Counts {
            alive: counts.alive,
            spawned: counts.spawned,
            dropped: counts.dropped,
        })
    }
}
