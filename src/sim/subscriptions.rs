//! Reads the events of the last step back, for a host program.

use super::Simulation;
use crate::gpu::Readback;
use crate::program::Column;

/// For each event in order of id, the words of each attribute that it carries.
pub type Payloads<'a> = Vec<Vec<(&'a Column, Vec<u32>)>>;

impl Simulation {
    /// `None` if the program does not list that event. This waits for the GPU.
    pub fn read_events(&self, emitter: &str, event: &str) -> Result<Option<Payloads<'_>>, String> {
        let Some(emitter) = self
            .program()
            .emitter_named(emitter)
            .map(|index| &self.program().emitters[index])
        else {
            return Ok(None);
        };
        let Some(channel) = emitter
            .channels
            .iter()
            .find(|channel| channel.event == event)
        else {
            return Ok(None);
        };
        let read =
            |buffer, first: u32, words: u32| Readback::now(&self.gpu, &[(buffer, first, words)]);
        let count = read(&self.buffers.state, channel.counter, 1)?[0];
        if count == 0 {
            return Ok(Some(Vec::new()));
        }
        let slots = &read(&self.buffers.shared, channel.queue, count)?[..count as usize];
        let (first, last) = (slots[0], slots[slots.len() - 1]);
        let mut events = vec![Vec::new(); slots.len()];
        for (index, start) in &channel.payload {
            let column = &emitter.layout.columns[*index];
            let size = column.default.len() as u32;
            let words = read(
                &self.buffers.shared,
                start + first * size,
                (last + 1 - first) * size,
            )?;
            for (event, slot) in events.iter_mut().zip(slots) {
                event.push((
                    column,
                    words[((slot - first) * size) as usize..][..size as usize].into(),
                ));
            }
        }
        Ok(Some(events))
    }
}
