//! A kernel's uniform block. Whatever may change without a compile goes here instead of into the code.

use super::program::Value;
use super::types::Type;

/// The largest uniform binding that every adapter has.
pub const PARAMS_BYTES: u64 = 65536;

/// The fields of `Params` in `shaders/kernel/uniforms.wgsl` that come before `data`.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Header {
    pub record: u32,
    pub capacity: u32,
    pub links: u32,
    pub substeps: u32,
    pub quad_columns: u32,
    pub word_columns: u32,
    pub deaths: u32,
    pub dispatch_args: u32,
    pub first_pass: u32,
    pub passes_per_substep: u32,
    pub emitter_seed: u32,

    pub iteration_limit: u32,
    pub table: u32,
    pub table_length: u32,
    pub shared_data: u32,
    pub ordered: u32,
    pub scratch: u32,
    /// The steps between the entries of a trail's ring, and their number.
    pub trail: [u32; 2],
    pub whole_record: u32,
}

const HEADER_WORDS: usize = size_of::<Header>() / 4;

/// Code names the slots by position, so data of varying length goes after all of them.
pub struct Params {
    pub header: Header,
    slots: Vec<u32>,
    tail: Vec<u32>,
    /// The slots that hold a place in the tail.
    tail_slots: Vec<usize>,
    value_slots: Vec<(usize, usize)>,
    /// WGSL that follows each word of a value.
    pub disguise: &'static str,
}

impl Params {
    pub fn new(header: Header) -> Self {
        Self {
            header,
            slots: Vec::new(),
            tail: Vec::new(),
            tail_slots: Vec::new(),
            value_slots: Vec::new(),
            disguise: "",
        }
    }

    pub fn with_table(header: Header, words: &[u32]) -> Self {
        let mut params = Self::new(header);
        params.set_table(words);
        params
    }

    fn mangle(slot: usize) -> String {
        format!("params.data[{}].{}", slot / 4, ["x", "y", "z", "w"][slot % 4])
    }

    /// WGSL that gives the word.
    pub fn word(&mut self, word: u32) -> String {
        self.slots.push(word);
        Self::mangle(self.slots.len() - 1)
    }

    /// WGSL that gives one of the program's values.
    pub fn value(&mut self, index: usize, ty: &Type) -> String {
        let first = self.slots.len();
        self.value_slots.push((HEADER_WORDS + first, index));
        self.slots.resize(first + ty.words(), 0);
        ty.decode(|word| Self::mangle(first + word) + self.disguise)
    }

    /// WGSL that gives the index in `params.data` at which the words start.
    pub fn list(&mut self, words: &[u32]) -> String {
        self.tail_slots.push(self.slots.len());
        let start = self.append(words);
        self.word(start)
    }

    /// Sets the words that the kernel's entry point reads with `table_word`.
    pub fn set_table(&mut self, words: &[u32]) {
        (self.header.table, self.header.table_length) = (self.append(words), words.len() as u32);
    }

    fn append(&mut self, words: &[u32]) -> u32 {
        let start = self.tail.len() / 4;
        self.tail.extend(words);
        self.tail.resize(self.tail.len().next_multiple_of(4), 0);
        start as u32
    }

    /// The block, and where each value goes in it.
    pub fn finish(mut self) -> (Vec<u32>, Vec<(usize, usize)>) {
        self.slots.resize(self.slots.len().next_multiple_of(4), 0);
        let tail_start = self.slots.len() as u32 / 4;
        self.header.table += tail_start;
        self.tail_slots.iter().for_each(|slot| self.slots[*slot] += tail_start);
        ([bytemuck::cast_slice(&[self.header]), &self.slots[..], &self.tail].concat(), self.value_slots)
    }
}

/// A finished block with the values in their places.
pub fn filled(block: &[u32], value_slots: &[(usize, usize)], values: &[Value]) -> Vec<u32> {
    let mut words = block.to_vec();
    for (slot, value) in value_slots {
        let value = &values[*value].words;
        words[*slot..][..value.len()].copy_from_slice(value);
    }
    words
}
