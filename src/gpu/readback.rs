//! Copies words from the GPU, with or without waiting.

use std::sync::mpsc::{Receiver, TryRecvError, channel};

use super::Encoder;
use super::device::Gpu;

/// A buffer, a first word, and a number of words.
pub type BufferRange<'a> = (&'a wgpu::Buffer, u32, u32);

pub struct Readback {
    staging: wgpu::Buffer,
    pending: Option<Receiver<bool>>,
}

impl Readback {
    pub fn new(gpu: &Gpu, words: u32) -> Self {
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        Self {
            staging: gpu.buffer("readback", u64::from(words) * 4, usage),
            pending: None,
        }
    }

    /// Copies the ranges, one after another, and waits for them.
    pub fn now(gpu: &Gpu, ranges: &[BufferRange<'_>]) -> Result<Vec<u32>, String> {
        let count = ranges.iter().map(|(_, _, words)| words).sum();
        let mut readback = Self::new(gpu, count);
        readback.request(gpu, ranges);
        let mut words = readback.wait(gpu)?;
        // A small staging buffer is padded.
        words.truncate(count as usize);
        Ok(words)
    }

    /// Starts a copy, unless the previous result has not been taken yet.
    pub fn request(&mut self, gpu: &Gpu, ranges: &[BufferRange<'_>]) {
        self.request_with(gpu, |encoder, staging| {
            copy_ranges(encoder, ranges, staging)
        });
    }

    /// Like `request`, as part of other commands. The words arrive after those are submitted.
    pub fn record(&mut self, encoder: &mut Encoder, ranges: &[BufferRange<'_>]) {
        if self.pending.is_none() {
            copy_ranges(encoder, ranges, &self.staging);
            let (sender, receiver) = channel();
            encoder.map_buffer_on_submit(&self.staging, wgpu::MapMode::Read, .., move |result| {
                _ = sender.send(result.is_ok())
            });
            self.pending = Some(receiver);
        }
    }

    /// Whether a copy was requested and its words have not been taken.
    pub fn is_pending(&self) -> bool {
        self.pending.is_some()
    }

    pub fn request_with(&mut self, gpu: &Gpu, copy: impl FnOnce(&mut Encoder, &wgpu::Buffer)) {
        if self.pending.is_none() {
            gpu.submit(|encoder| copy(encoder, &self.staging));
            let (sender, receiver) = channel();
            self.staging
                .map_async(wgpu::MapMode::Read, .., move |result| {
                    _ = sender.send(result.is_ok())
                });
            self.pending = Some(receiver);
        }
    }

    /// The words, if they have arrived.
    pub fn take(&mut self) -> Option<Vec<u32>> {
        // A host may drop its encoder without submitting it. The callback is then dropped too.
        match self.pending.as_ref()?.try_recv() {
            Err(TryRecvError::Empty) => None,
            result => self.read(result == Ok(true)),
        }
    }

    pub fn wait(&mut self, gpu: &Gpu) -> Result<Vec<u32>, String> {
        gpu.wait();
        gpu.health()?;
        let mapped = self
            .pending
            .as_ref()
            .is_some_and(|pending| pending.recv_timeout(gpu.timeout()) == Ok(true));
        self.read(mapped)
            .ok_or_else(|| "the GPU's memory could not be read".into())
    }

    fn read(&mut self, mapped: bool) -> Option<Vec<u32>> {
        self.pending = None;
        mapped.then(|| {
            let words = bytemuck::pod_collect_to_vec(&self.staging.get_mapped_range(..));
            self.staging.unmap();
            words
        })
    }
}

fn copy_ranges(encoder: &mut Encoder, ranges: &[BufferRange<'_>], staging: &wgpu::Buffer) {
    let mut at = 0;
    for &(buffer, first, words) in ranges {
        encoder.copy_buffer_to_buffer(
            buffer,
            u64::from(first) * 4,
            staging,
            at,
            u64::from(words) * 4,
        );
        at += u64::from(words) * 4;
    }
}
