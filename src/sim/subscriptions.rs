//! Reads the events of the last step back, for a host program that waits for them.

use super::Simulation;
use crate::gpu::Readback;
use crate::program::{BufferKind, Channel, Column, Emitter, instance_record};

/// The words of each attribute that an event carries.
pub type Payload<'a> = Vec<(&'a Column, Vec<u32>)>;

impl Simulation {
    /// The events in order of instance and id, each with the key of its instance. `None` if the
    /// program does not list that event. This waits for the GPU.
    pub fn read_events(
        &self,
        emitter: &str,
        event: &str,
    ) -> Result<Option<Vec<(u32, Payload<'_>)>>, String> {
        let program = self.program();
        let emitter = program
            .emitter_named(emitter)
            .map(|index| &program.emitters[index]);
        let channel = emitter.and_then(|emitter| {
            emitter
                .channels
                .iter()
                .find(|channel| channel.event == event)
        });
        let Some((emitter, channel)) = emitter.zip(channel) else {
            return Ok(None);
        };
        let status = self.read_status()?;
        let bases = program
            .bases(emitter.effect, BufferKind::State)
            .zip(program.bases(emitter.effect, BufferKind::Shared));
        let of_instance =
            |base: u32, word: u32| emitter.effect.map_or(0, |_| status.state(base + word)[0]);
        // An instance that ended in an earlier step still has the count of its last.
        let in_use = emitter
            .effect
            .map_or(1, |effect| status.state(program.effects[effect].summary)[0]);
        let mut bases: Vec<_> = bases.take(in_use as usize).collect();
        bases.sort_unstable_by_key(|(base, _)| of_instance(*base, instance_record::NUMBER));
        let mut events = Vec::new();
        for (base, shared_base) in bases {
            let payloads = self.read_payloads(
                emitter,
                channel,
                shared_base,
                status.state(base + channel.counter)[0],
            )?;
            events.extend(
                payloads
                    .into_iter()
                    .map(|payload| (of_instance(base, instance_record::KEY), payload)),
            );
        }
        Ok(Some(events))
    }

    fn read_payloads<'a>(
        &self,
        emitter: &'a Emitter,
        channel: &Channel,
        base: u32,
        count: u32,
    ) -> Result<Vec<Payload<'a>>, String> {
        if count == 0 {
            return Ok(Vec::new());
        }
        let read = |first: u32, words: u32| {
            Readback::now(&self.gpu, &[(&self.buffers.shared, base + first, words)])
        };
        let slots = &read(channel.queue, count)?[..count as usize];
        let (first, last) = (slots[0], slots[slots.len() - 1]);
        let mut events = vec![Vec::new(); slots.len()];
        for (index, start) in &channel.payload {
            let column = &emitter.layout.columns[*index];
            let size = column.default.len() as u32;
            let words = read(start + first * size, (last + 1 - first) * size)?;
            for (event, slot) in events.iter_mut().zip(slots) {
                event.push((
                    column,
                    words[((slot - first) * size) as usize..][..size as usize].into(),
                ));
            }
        }
        Ok(events)
    }
}
