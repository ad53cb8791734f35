//! Reads counts and events back for a host, as part of its own commands and without waiting.

use std::collections::VecDeque;
use std::sync::Arc;

use super::idle::Stamp;
use super::subscriptions::Payload;
use super::{Executable, Simulation, Status};
use crate::gpu::{Encoder, Readback};
use crate::program::{Channel, Emitter, LOG_COUNTERS, LOG_ENTRY_WORDS, LOG_WORDS, fault_record};
use crate::scene::EmitterId;

/// With more frames than this on their way, events stay in the log on the GPU meanwhile.
const MAX_IN_FLIGHT: usize = 8;

/// The state after some steps, and the events since the report before.
pub struct Arrival {
    /// The version that it is of.
    pub executable: Arc<Executable>,
    pub status: Status,
    /// What the host passed to `Feedback::record`.
    pub tag: u64,
    log: Vec<u32>,
}

pub struct LoggedEvent<'a> {
    pub emitter: &'a Emitter,
    pub channel: &'a Channel,
    /// Counted from 1, with the warm-up.
    pub step: u32,
    pub key: u32,
    pub payload: Payload<'a>,
}

struct InFlight {
    readback: Readback,
    executable: Arc<Executable>,
    tag: u64,
    stamp: Option<Stamp>,
}

#[derive(Default)]
pub struct Feedback {
    in_flight: VecDeque<InFlight>,
    spare: Vec<(Readback, Arc<Executable>)>,
}

impl Feedback {
    /// Copies the status and the event log, and empties the log.
    pub fn record(&mut self, simulation: &Simulation, tag: u64, encoder: &mut Encoder) {
        if self.in_flight.len() == MAX_IN_FLIGHT {
            return;
        }
        let (buffers, log) = (
            &simulation.buffers,
            simulation.program().debugging.event_log,
        );
        let mut ranges = simulation.status_ranges().to_vec();
        ranges.extend(log.iter().flat_map(|[counters, log]| {
            [
                (&buffers.atomics, *counters, LOG_COUNTERS),
                (&buffers.shared, *log, LOG_WORDS),
            ]
        }));
        self.spare
            .retain(|(_, executable)| Arc::ptr_eq(executable, &simulation.executable));
        let new = || {
            Readback::new(
                &simulation.gpu,
                ranges.iter().map(|(_, _, words)| words).sum(),
            )
        };
        let mut readback = self.spare.pop().map_or_else(new, |(readback, _)| readback);
        readback.record(encoder, &ranges);
        if let Some([counters, _]) = log {
            encoder.clear_buffer(
                &buffers.atomics,
                u64::from(counters) * 4,
                Some(u64::from(LOG_COUNTERS) * 4),
            );
        }
        self.in_flight.push_back(InFlight {
            readback,
            executable: simulation.executable.clone(),
            tag,
            stamp: simulation.stamp(),
        });
    }

    /// The oldest report, if it has arrived.
    pub fn take(&mut self) -> Option<Arrival> {
        loop {
            let InFlight { readback, .. } = self.in_flight.front_mut()?;
            let words = readback.take();
            let InFlight {
                readback,
                executable,
                tag,
                stamp,
            } = self
                .in_flight
                .pop_front_if(|oldest| !oldest.readback.is_pending())?;
            self.spare.push((readback, executable.clone()));
            if let Some(mut words) = words {
                let log = words
                    .split_off(fault_record::WORDS + executable.program.buffers.state as usize);
                return Some(Arrival {
                    executable,
                    status: Status { words, stamp },
                    tag,
                    log,
                });
            }
        }
    }
}

impl Arrival {
    /// The number of events that did not fit in the log.
    pub fn lost_events(&self) -> u32 {
        self.log.get(2).copied().unwrap_or(0)
    }

    /// In order of step, then of emitter and event, and then of instance and id.
    pub fn events(&self) -> Vec<LoggedEvent<'_>> {
        let mut rest = self.log.get(1).map_or(&[][..], |written| {
            &self.log[LOG_COUNTERS as usize..][..*written as usize]
        });
        let next = || {
            let &[emitter, counter, step, key] = rest.split_off(..LOG_ENTRY_WORDS as usize)? else {
                return None;
            };
            let emitter = &self.executable.program.emitters[EmitterId::from_raw(emitter)];
            let channel = emitter
                .channels
                .iter()
                .find(|channel| channel.counter == counter)?;
            let columns = channel
                .payload
                .keys()
                .map(|id| &emitter.layout.columns[*id]);
            let payload = columns
                .map(|column| Some((column, rest.split_off(..column.default.len())?.into())));
            Some(LoggedEvent {
                emitter,
                channel,
                step,
                key,
                payload: payload.collect::<Option<_>>()?,
            })
        };
        let mut events: Vec<_> = std::iter::from_fn(next).collect();
        events.sort_by_cached_key(|event| {
            let word = |column| {
                event
                    .payload
                    .iter()
                    .find(|(own, _)| Some(*own) == column)
                    .map(|(_, words)| words[0])
            };
            let layout = &event.emitter.layout;
            (
                event.step,
                &event.emitter.name,
                &event.channel.event,
                word(event.emitter.instance_column()),
                word(Some(layout.id())),
            )
        });
        events
    }
}
