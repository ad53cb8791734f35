//! What other particles read is *published*: copied to the shared buffer before the pass, so that
//! reads never race with writes.

use std::collections::{BTreeMap, BTreeSet};

use crate::compile::check::{Call, Role, Symbols, indices};
use crate::module::{Namespace, Query};
use crate::program::AttributeId;
use crate::scene::EmitterId;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Published {
    Attribute(AttributeId),
    NeighbourGrid,
    /// In the order of the neighbour grid, so that a cell's particles lie together.
    Sorted(AttributeId),
}

impl Published {
    pub fn attribute(self) -> Option<AttributeId> {
        if let Self::Attribute(attribute) | Self::Sorted(attribute) = self {
            Some(attribute)
        } else {
            None
        }
    }
}

/// For each emitter that the calls read, what they need published. `own` is the emitter that makes
/// the calls.
pub fn published_for<'a>(
    calls: impl Iterator<Item = &'a Call>,
    own: Option<EmitterId>,
    symbols: &Symbols,
) -> BTreeMap<EmitterId, BTreeSet<Published>> {
    let mut published: BTreeMap<EmitterId, BTreeSet<Published>> = BTreeMap::new();
    for call in calls {
        for (_, emitter, query) in call.queries() {
            let (table, searches) = (
                &symbols.emitters[emitter].particle,
                matches!(query, Query::Near | Query::Next | Query::Found(_)),
            );
            let read = match query {
                Query::Attribute(name) | Query::AttributeAt(name) | Query::Found(name) => {
                    table.find(name)
                }
                _ => table.with_role(Role::Position).filter(|_| searches),
            };
            // The velocity in the world depends on where in its turning emitter a particle is.
            let is_converted = symbols.emitters[emitter]
                .emitter
                .with_role(Role::Space)
                .is_some();
            let place = table
                .with_role(Role::Position)
                .filter(|_| is_converted && read == table.with_role(Role::Velocity));
            let attributes = read
                .into_iter()
                .chain(place)
                .chain(table.with_role(Role::Id))
                .map(if searches {
                    Published::Sorted
                } else {
                    Published::Attribute
                });
            published
                .entry(emitter)
                .or_default()
                .extend(attributes.chain(searches.then_some(Published::NeighbourGrid)));
        }
        let Some(own) = own else { continue };
        let (table, neighbours) = (
            &symbols.emitters[own].particle,
            [Namespace::Parent, Namespace::Child],
        );
        let mut read = indices(&call.reads, &neighbours, table);
        // There is no neighbour across a broken link.
        if symbols.emitters[own].can_break
            && call.reads.iter().any(|(of, _)| neighbours.contains(of))
        {
            read.extend(table.with_role(Role::LinkBroken));
        }
        for attribute in read {
            published
                .entry(own)
                .or_default()
                .insert(Published::Attribute(attribute));
        }
    }
    published
}
