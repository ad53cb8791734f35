//! Decides which attributes are stored, and packs them into columns.

use std::collections::BTreeSet;

use index_vec::IndexVec;

use crate::compile::check::{AttributeTable, Role};
use crate::program::{
    AttributeId, Bundle, Column, Lane, Layout, Record, Variable, allocate, record,
};

/// How the stacks use an emitter's particle attributes, by index.
#[derive(Default)]
pub struct Usage {
    pub read: BTreeSet<AttributeId>,
    pub written: BTreeSet<AttributeId>,
    /// Read from outside the pass: by the user, a reader, or a neighbour in a chain.
    pub watched: BTreeSet<AttributeId>,
    pub in_update: BTreeSet<AttributeId>,
    pub is_instanced: bool,
}

/// Lays out the system's or an emitter's attributes at the end of the state buffer.
pub fn record(
    table: &AttributeTable,
    written: &BTreeSet<AttributeId>,
    header_words: u32,
    state_words: &mut u32,
) -> Record {
    let start = allocate(state_words, header_words);
    let variables = table
        .attributes
        .iter_enumerated()
        .map(|(index, attribute)| Variable {
            name: attribute.name.clone(),
            ty: attribute.ty.clone(),
            default: attribute.default.clone(),
            offset: match attribute.role {
                Some(Role::SpawnCount) => Some(start + record::SPAWN_COUNT),
                Some(Role::RecordWord(word)) => Some(start + word),
                role if matches!(role, Some(Role::Age | Role::Space))
                    || written.contains(&index) =>
                {
                    Some(allocate(state_words, attribute.ty.words() as u32))
                }
                _ => None,
            },
            listed: match attribute.role {
                Some(role) => role == Role::Age,
                None => {
                    !attribute.transient
                        && (attribute.declared_at.is_some() || written.contains(&index))
                }
            },
        });
    let variables = variables.collect();
    Record {
        words: start..*state_words,
        variables,
    }
}

/// With `keeps_remains`, the columns have room for as many dead particles as living ones.
pub fn columns(
    table: &AttributeTable,
    usage: &Usage,
    room: u32,
    places: u32,
    keeps_remains: bool,
) -> Layout {
    let mut stored = Vec::new();
    let mut columns = IndexVec::new();
    for (index, attribute) in table.attributes.iter_enumerated() {
        let (read, written) = (usage.read.contains(&index), usage.written.contains(&index));
        let (always, on_demand) = match attribute.role {
            Some(Role::Id | Role::Age | Role::ParentIndex) => (true, false),
            Some(Role::PreviousPosition) => (read || written, !(read || written)),
            Some(Role::Alive) => (false, written),
            Some(Role::Instance) => (usage.is_instanced, false),
            Some(Role::Trail | Role::FirstChild) => (true, true),
            Some(role) if role.is_computed() => (false, true),
            _ => (
                written && !attribute.transient,
                written && attribute.transient,
            ),
        };
        stored.extend((always || on_demand && usage.watched.contains(&index)).then_some(index));
        let (name, ty, default) = (
            attribute.name.clone(),
            attribute.ty.clone(),
            attribute.default.clone(),
        );
        columns.push(Column {
            name,
            ty,
            default,
            lanes: Vec::new(),
            on_demand,
        });
    }
    let mut layout = Layout {
        capacity: room * places * (1 + u32::from(keeps_remains)),
        room,
        places,
        columns,
        bundles: Vec::new(),
        quad_columns: 0,
        word_columns: 0,
    };
    // Pair a vector with a scalar that every update also uses, so both take one load.
    let pairs = [
        [Role::Position, Role::Age],
        [Role::Velocity, Role::Lifetime],
    ];
    for roles in [&[Role::Id][..]]
        .into_iter()
        .chain(pairs.iter().map(|pair| &pair[..]))
    {
        let hot = |index: &AttributeId| {
            stored.contains(index) && (roles.len() == 1 || usage.in_update.contains(index))
        };
        if let Some(members) = roles
            .iter()
            .map(|role| table.with_role(*role).filter(hot))
            .collect::<Option<Vec<_>>>()
        {
            stored.retain(|index| !members.contains(index));
            add_bundle(&mut layout, members);
        }
    }
    stored
        .into_iter()
        .for_each(|index| add_bundle(&mut layout, vec![index]));
    layout
}

fn add_bundle(layout: &mut Layout, members: Vec<AttributeId>) {
    let total: u32 = members
        .iter()
        .map(|index| layout.columns[*index].ty.words() as u32)
        .sum();
    let (quads, words) = (total / 4, total % 4);
    let (first_quad, first_word) = (
        allocate(&mut layout.quad_columns, quads),
        allocate(&mut layout.word_columns, words),
    );
    // Overflow is harmless here: such a layout is rejected later for its size.
    let capacity = layout.capacity;
    let start = |column: u32| column.wrapping_mul(capacity);
    let in_quads = (0..quads * 4).map(|word| Lane {
        in_quads: true,
        start: start(first_quad + word / 4) << 2 | (word % 4),
    });
    let mut lanes = in_quads.chain((0..words).map(|word| Lane {
        in_quads: false,
        start: start(first_word + word),
    }));
    for index in &members {
        let column = &mut layout.columns[*index];
        column.lanes = lanes.by_ref().take(column.ty.words()).collect();
    }
    layout.bundles.push(Bundle {
        members,
        first_quad,
        quads,
        first_word,
        words,
    });
}
