//! Decides which attributes are stored, and where.

use std::collections::BTreeSet;

use super::attributes::{Role, Table};
use super::types::Type;

/// The words that start an emitter's record in the state buffer, as in `shaders/kernel/bindings.wgsl`.
pub mod record {
    pub const COUNT: u32 = 0;
    pub const SPAWNED: u32 = 3;
    pub const DROPPED: u32 = 4;
    pub const SPAWN_COUNT: u32 = 6;
    pub const LOOP_AGE: u32 = 7;
    pub const LOOP_INDEX: u32 = 8;
    pub const LOOP_SHARE: u32 = 9;
    pub const HEADER_WORDS: u32 = 12;
}

/// The system's or an emitter's part of the state buffer.
#[derive(Clone)]
pub struct Record {
    pub words: std::ops::Range<u32>,
    /// In the order of the namespace's table.
    pub variables: Vec<Variable>,
}

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
    pub default: Vec<u32>,
    /// Where it is in the state buffer, if anything writes it.
    pub offset: Option<u32>,
    /// Whether a state report shows it.
    pub listed: bool,
}

impl Record {
    /// Takes its room from the end of the state buffer.
    pub fn new(table: &Table, written: &BTreeSet<usize>, header_words: u32, state_words: &mut u32) -> Self {
        let start = allocate(state_words, header_words);
        let variables = table.attributes.iter().enumerate().map(|(index, attribute)| Variable {
            name: attribute.name.clone(),
            ty: attribute.ty.clone(),
            default: attribute.default.clone(),
            offset: match attribute.role {
                Some(Role::SpawnCount) => Some(start + record::SPAWN_COUNT),
                Some(Role::RecordWord(word)) => Some(start + word),
                role if role == Some(Role::Age) || written.contains(&index) => {
                    Some(allocate(state_words, attribute.ty.words() as u32))
                }
                _ => None,
            },
            listed: match attribute.role {
                Some(role) => role == Role::Age,
                None => !attribute.transient && (attribute.declared_at.is_some() || written.contains(&index)),
            },
        });
        let variables = variables.collect();
        Self { words: start..*state_words, variables }
    }
}

/// Grows a buffer and returns where the new words start.
pub fn allocate(total: &mut u32, words: u32) -> u32 {
    std::mem::replace(total, total.saturating_add(words))
}

/// Where one word of an attribute lies for all particles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lane {
    /// In the buffer of `vec4u` columns, or else in the buffer of `u32` columns.
    pub in_quads: bool,
    /// The word of the first particle.
    pub start: u32,
}

impl Lane {
    /// As shaders take it.
    pub fn packed(self) -> u32 {
        self.start << 1 | u32::from(self.in_quads)
    }
}

#[derive(Clone, PartialEq)]
pub struct Column {
    pub name: String,
    pub ty: Type,
    pub default: Vec<u32>,
    /// One for each word. None if it is not stored, and so always its default.
    pub lanes: Vec<Lane>,
    /// Whether it is stored only while it is watched.
    pub on_demand: bool,
}

/// Attributes that are loaded and stored together. Their words fill quad columns, and the rest get one column each.
#[derive(Clone, PartialEq)]
pub struct Bundle {
    pub members: Vec<usize>,
    pub first_quad: u32,
    pub quads: u32,
    pub first_word: u32,
    pub words: u32,
}

#[derive(Clone, PartialEq)]
pub struct Layout {
    pub capacity: u32,
    /// In the order of the emitter's table.
    pub columns: Vec<Column>,
    /// The first is the id, so kernels know where to find it.
    pub bundles: Vec<Bundle>,
    pub quad_columns: u32,
    pub word_columns: u32,
}

/// How the stacks use an emitter's particle attributes, by index.
#[derive(Default)]
pub struct Usage {
    pub read: BTreeSet<usize>,
    pub written: BTreeSet<usize>,
    /// Looked at from outside the pass: by the user, a reader, or a neighbour in a chain.
    pub watched: BTreeSet<usize>,
    pub in_update: BTreeSet<usize>,
}

impl Layout {
    pub fn new(table: &Table, usage: &Usage, capacity: u32) -> Self {
        let mut stored = Vec::new();
        let mut columns = Vec::new();
        for (index, attribute) in table.attributes.iter().enumerate() {
            let (read, written) = (usage.read.contains(&index), usage.written.contains(&index));
            let (always, on_demand) = match attribute.role {
                Some(Role::Id | Role::Age) => (true, false),
                Some(Role::PreviousPosition) => (read || written, !(read || written)),
                Some(Role::Alive) => (false, written),
                Some(Role::Trail) => (true, true),
                Some(role) if role.is_computed() => (false, true),
                _ => (written && !attribute.transient, written && attribute.transient),
            };
            stored.extend((always || on_demand && usage.watched.contains(&index)).then_some(index));
            let (name, ty, default) = (attribute.name.clone(), attribute.ty.clone(), attribute.default.clone());
            columns.push(Column { name, ty, default, lanes: Vec::new(), on_demand });
        }
        let mut layout = Self { capacity, columns, bundles: Vec::new(), quad_columns: 0, word_columns: 0 };
        // A vector and a scalar that every update touches share one load.
        let pairs = [[Role::Position, Role::Age], [Role::Velocity, Role::Lifetime]];
        for roles in [&[Role::Id][..]].into_iter().chain(pairs.iter().map(|pair| &pair[..])) {
            let hot = |index: &usize| stored.contains(index) && (roles.len() == 1 || usage.in_update.contains(index));
            if let Some(members) =
                roles.iter().map(|role| table.with_role(*role).filter(hot)).collect::<Option<Vec<_>>>()
            {
                stored.retain(|index| !members.contains(index));
                layout.add(members);
            }
        }
        stored.into_iter().for_each(|index| layout.add(vec![index]));
        layout
    }

    fn add(&mut self, members: Vec<usize>) {
        let total: u32 = members.iter().map(|index| self.columns[*index].ty.words() as u32).sum();
        let (quads, words) = (total / 4, total % 4);
        let (first_quad, first_word) =
            (allocate(&mut self.quad_columns, quads), allocate(&mut self.word_columns, words));
        // A layout that overflows here is refused for its size.
        let start = |column: u32| column.wrapping_mul(self.capacity);
        let in_quads =
            (0..quads * 4).map(|word| Lane { in_quads: true, start: start(first_quad + word / 4) << 2 | (word % 4) });
        let mut lanes =
            in_quads.chain((0..words).map(|word| Lane { in_quads: false, start: start(first_word + word) }));
        for index in &members {
            let column = &mut self.columns[*index];
            column.lanes = lanes.by_ref().take(column.ty.words()).collect();
        }
        self.bundles.push(Bundle { members, first_quad, quads, first_word, words });
    }

    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.name == name)
    }

    pub fn id(&self) -> &Column {
        &self.columns[self.bundles[0].members[0]]
    }

    pub fn stored(&self) -> impl Iterator<Item = &Column> {
        self.columns.iter().filter(|column| !column.lanes.is_empty())
    }

    /// Whether buffers of one serve the other unchanged.
    pub fn stores_like(&self, other: &Self) -> bool {
        fn place(column: &Column) -> (&str, &Type, &[Lane]) {
            (&column.name, &column.ty, &column.lanes)
        }
        self.capacity == other.capacity && self.stored().map(place).eq(other.stored().map(place))
    }

    pub fn bytes_per_particle(&self) -> u32 {
        self.quad_columns * 16 + self.word_columns * 4
    }

    /// The sizes of the buffers of quad columns and of word columns.
    pub fn buffer_bytes(&self) -> [u64; 2] {
        [self.quad_columns * 16, self.word_columns * 4].map(|bytes| u64::from(bytes) * u64::from(self.capacity))
    }

    /// A newborn particle's words: those of the quad columns, then those of the word columns.
    pub fn defaults(&self) -> Vec<u32> {
        let (mut quads, mut words) = (Vec::new(), Vec::new());
        for bundle in &self.bundles {
            let all: Vec<u32> = bundle.members.iter().flat_map(|index| self.columns[*index].default.clone()).collect();
            let (in_quads, in_words) = all.split_at(bundle.quads as usize * 4);
            quads.extend_from_slice(in_quads);
            words.extend_from_slice(in_words);
        }
        [quads, words].concat()
    }
}
