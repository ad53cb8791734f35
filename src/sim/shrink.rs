//! What a smaller capacity does to the events and deaths that are still to be handled.

use super::Simulation;
use crate::gpu::Readback;
use crate::program::{DEATH_HEADER_WORDS, RangeKey};

impl Simulation {
    /// Clears the bits of the particles that no longer fit, and counts their events as dropped. This
    /// waits for the GPU, but only if an emitter has shrunk.
    pub(super) fn drop_events_past_capacity(&self, old: &Self) -> Result<(), String> {
        for (id, emitter) in self
            .program()
            .emitters
            .iter_enumerated()
            .filter(|(id, _)| self.emitters[*id].started)
        {
            let before = old
                .program()
                .counterpart(self.program(), id)
                .map(|id| &old.program().emitters[id]);
            let capacity = emitter.layout.room;
            let Some(before) = before.filter(|before| before.layout.room > capacity) else {
                continue;
            };

            let chains = capacity / emitter.links.unwrap_or(1);
            if let Some(deaths) = emitter
                .persistent
                .iter()
                .find(|range| range.key == RangeKey::Deaths && emitter.can_die)
            {
                // `shaders/kernel/deaths.wgsl` has the marked and the deferred deaths in these words.
                let block = deaths.words.start + DEATH_HEADER_WORDS + 4 * ((chains - 1) / 32);
                [block, block + 3]
                    .into_iter()
                    .try_for_each(|word| self.keep_bits(word, chains))?;
            }
            for channel in &emitter.channels {
                let Some(earlier) = before
                    .channels
                    .iter()
                    .find(|earlier| earlier.event == channel.event)
                else {
                    continue;
                };
                let bits = Readback::now(
                    &self.gpu,
                    &[(
                        &old.buffers.atomics,
                        earlier.bits,
                        before.layout.room.div_ceil(32),
                    )],
                )?;
                let lost = (capacity..before.layout.room)
                    .filter(|slot| bits[*slot as usize / 32] >> (slot % 32) & 1 == 1)
                    .count() as u32;
                self.keep_bits(channel.bits + (capacity - 1) / 32, capacity)?;
                for counter in channel
                    .dropped_counters
                    .iter()
                    .chain([&(channel.counter + 1)])
                {
                    self.change_word(&self.buffers.state, *counter, |count| {
                        count.saturating_add(lost)
                    })?;
                }
            }
        }
        Ok(())
    }

    /// Masks the last word of a set of `count` bits.
    fn keep_bits(&self, word: u32, count: u32) -> Result<(), String> {
        self.change_word(&self.buffers.atomics, word, |bits| {
            bits & u32::MAX >> (count.wrapping_neg() % 32)
        })
    }

    fn change_word(
        &self,
        buffer: &wgpu::Buffer,
        word: u32,
        change: impl FnOnce(u32) -> u32,
    ) -> Result<(), String> {
        let new = change(Readback::now(&self.gpu, &[(buffer, word, 1)])?[0]);
        self.gpu
            .queue
            .write_buffer(buffer, u64::from(word) * 4, bytemuck::bytes_of(&new));
        Ok(())
    }
}
