//! A kernel's uniform block. Anything that may change without a compile goes here, not into the
//! code.

use crate::compile::plan::ValueRef;
use crate::module::Type;
use crate::program::{Header, InstanceParams, PARAMS_BYTES, ParamsBlock};
use crate::source::{Diagnostic, Span};

/// Code refers to slots by index, so variable-length lists go in a tail after all the slots.
pub struct Params {
    pub header: Header,
    slots: Vec<u32>,
    tail: Vec<u32>,
    /// The slots that hold an offset into the tail.
    tail_slots: Vec<usize>,
    value_slots: Vec<(usize, ValueRef)>,
    /// WGSL to append to each word of a value.
    pub value_suffix: &'static str,
}

impl Params {
    pub fn new(header: Header) -> Self {
        Self {
            header,
            // The scheduler fills these in.
            slots: vec![0; InstanceParams::WORDS * header.is_instanced as usize],
            tail: Vec::new(),
            tail_slots: Vec::new(),
            value_slots: Vec::new(),
            value_suffix: "",
        }
    }

    pub fn with_table(header: Header, words: &[u32]) -> Self {
        let mut params = Self::new(header);
        params.set_table(words);
        params
    }

    fn slot_expression(slot: usize) -> String {
        format!(
            "params.data[{}].{}",
            slot / 4,
            ["x", "y", "z", "w"][slot % 4]
        )
    }

    /// WGSL that gives the word.
    pub fn word(&mut self, word: u32) -> String {
        self.slots.push(word);
        Self::slot_expression(self.slots.len() - 1)
    }

    /// WGSL that gives one of the program's values.
    pub fn value(&mut self, value: ValueRef, ty: &Type) -> String {
        let first = self.reserve(value, ty.words());
        ty.decode(|word| Self::slot_expression(first + word) + self.value_suffix)
    }

    /// Makes room for a value, and returns its first word in `params.data`.
    pub fn reserve(&mut self, value: ValueRef, words: usize) -> usize {
        let first = self.slots.len();
        self.value_slots.push((Header::WORDS + first, value));
        self.slots.resize(first + words, 0);
        first
    }

    /// WGSL that gives the index in `params.data` at which the words start.
    pub fn list(&mut self, words: &[u32]) -> String {
        self.tail_slots.push(self.slots.len());
        let start = self.append(words);
        self.word(start)
    }

    /// Sets the words that the kernel's entry point finds at `params.table`.
    pub fn set_table(&mut self, words: &[u32]) {
        (self.header.table, self.header.table_length) = (self.append(words), words.len() as u32);
    }

    fn append(&mut self, words: &[u32]) -> u32 {
        let start = self.tail.len() / 4;
        self.tail.extend(words);
        self.tail.resize(self.tail.len().next_multiple_of(4), 0);
        start as u32
    }

    pub fn finish(mut self) -> ParamsBlock<ValueRef> {
        self.slots.resize(self.slots.len().next_multiple_of(4), 0);
        let tail_start = self.slots.len() as u32 / 4;
        self.header.table += tail_start;
        self.tail_slots
            .iter()
            .for_each(|slot| self.slots[*slot] += tail_start);
        ParamsBlock {
            words: [
                bytemuck::cast_slice(&[self.header]),
                &self.slots[..],
                &self.tail,
            ]
            .concat(),
            value_slots: self.value_slots,
        }
    }
}

/// Checks that a finished block fits a uniform binding.
pub fn check_params(words: &[u32], kernel: &str, site: &Span) -> Result<(), Diagnostic> {
    if (size_of_val(words) as u64) < PARAMS_BYTES {
        return Ok(());
    }
    Err(Diagnostic::error(
        site,
        format!(
            "the inputs, curves and defaults of `{kernel}` are over the limit of {} KiB",
            PARAMS_BYTES >> 10
        ),
    ))
}
