//! Where attributes are stored: a particle's in columns, and the system's and an emitter's in a
//! record.

use index_vec::IndexVec;

use super::ids::AttributeId;
use crate::module::Type;

/// Grows a buffer and returns where the new words start.
pub fn allocate(total: &mut u32, words: u32) -> u32 {
    std::mem::replace(total, total.saturating_add(words))
}

/// The system's or an emitter's part of the state buffer.
#[derive(Clone, Debug, Hash)]
pub struct Record {
    pub words: std::ops::Range<u32>,
    pub variables: IndexVec<AttributeId, Variable>,
}

impl Record {
    /// Its words before the first step.
    pub fn initial_words(&self) -> Vec<u32> {
        let mut words = vec![0; self.words.len()];
        for Variable {
            offset, default, ..
        } in &self.variables
        {
            offset.inspect(|offset| {
                words[(offset - self.words.start) as usize..][..default.len()]
                    .copy_from_slice(default)
            });
        }
        words
    }
}

#[derive(Clone, Debug, Hash)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
    pub default: Vec<u32>,
    /// Where it is in the state buffer, if anything writes it.
    pub offset: Option<u32>,
    /// Whether a state report shows it.
    pub listed: bool,
}

/// The location of one word of an attribute, for all particles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lane {
    /// In the buffer of `vec4u` columns, or else in the buffer of `u32` columns.
    pub in_quads: bool,
    /// The word of the first particle.
    pub start: u32,
}

impl Lane {
    /// The lane packed into one word, as shaders read it.
    pub fn packed(self) -> u32 {
        self.start << 1 | u32::from(self.in_quads)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub name: String,
    pub ty: Type,
    pub default: Vec<u32>,
    /// One lane per word. Empty if the attribute is not stored, and so always has its default.
    pub lanes: Vec<Lane>,
    /// Whether it is stored only while it is watched.
    pub on_demand: bool,
}

/// Attributes that are loaded and stored together. Their words fill quad columns, and the rest get
/// one column each.
#[derive(Clone, Debug, PartialEq)]
pub struct Bundle {
    pub members: Vec<AttributeId>,
    pub first_quad: u32,
    pub quads: u32,
    pub first_word: u32,
    pub words: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    /// The slots in each column: `room` for each place, and as many again if trails linger.
    pub capacity: u32,
    /// The most particles that live at once in one instance, or outside effects in the emitter.
    pub room: u32,
    pub places: u32,
    pub columns: IndexVec<AttributeId, Column>,
    /// The first bundle is the id, so kernels know where to find it.
    pub bundles: Vec<Bundle>,
    pub quad_columns: u32,
    pub word_columns: u32,
}

impl Layout {
    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.name == name)
    }

    /// The slots for living particles.
    pub fn living_slots(&self) -> u32 {
        self.room.saturating_mul(self.places)
    }

    pub fn id(&self) -> &Column {
        &self.columns[self.bundles[0].members[0]]
    }

    pub fn stored(&self) -> impl Iterator<Item = &Column> {
        self.columns
            .iter()
            .filter(|column| !column.lanes.is_empty())
    }

    /// Whether the two can use the same buffers.
    pub fn stores_like(&self, other: &Self) -> bool {
        fn place(column: &Column) -> (&str, &Type, &[Lane]) {
            (&column.name, &column.ty, &column.lanes)
        }
        (self.capacity, self.room) == (other.capacity, other.room)
            && self.stored().map(place).eq(other.stored().map(place))
    }

    pub fn bytes_per_particle(&self) -> u32 {
        self.quad_columns * 16 + self.word_columns * 4
    }

    /// The sizes of the buffers of quad columns and of word columns.
    pub fn buffer_bytes(&self) -> [u64; 2] {
        [self.quad_columns * 16, self.word_columns * 4]
            .map(|bytes| u64::from(bytes) * u64::from(self.capacity))
    }

    /// A new particle's words: those of the quad columns, then those of the word columns.
    pub fn defaults(&self) -> Vec<u32> {
        let (mut quads, mut words) = (Vec::new(), Vec::new());
        for bundle in &self.bundles {
            let all: Vec<u32> = bundle
                .members
                .iter()
                .flat_map(|index| self.columns[*index].default.clone())
                .collect();
            let (in_quads, in_words) = all.split_at(bundle.quads as usize * 4);
            quads.extend_from_slice(in_quads);
            words.extend_from_slice(in_words);
        }
        [quads, words].concat()
    }
}
