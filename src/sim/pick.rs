//! Finds the particle under the mouse.

use glam::Vec3;

use super::Simulation;
use crate::module::Type;
use crate::program::{BufferKind, Column, Emitter, FILTER, Transform};

/// A particle that the mouse holds.
#[derive(Clone, PartialEq)]
pub struct Grab {
    pub emitter: String,
    pub instance: Option<u32>,
    pub id: u32,
    /// Where it is pulled to.
    pub target: Vec3,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Pickable {
    All,
    /// Only particles that are not pinned.
    Free,
    FreeInChains,
}

impl Simulation {
    /// The particle nearest to a ray, within its own size or `slack` radians, among those that the
    /// filter shows. This waits for the GPU.
    pub fn pick(
        &self,
        origin: Vec3,
        direction: Vec3,
        slack: f32,
        among: Pickable,
        is_hidden: impl Fn(&Emitter) -> bool,
    ) -> Result<Option<Grab>, String> {
        let mut best: Option<(f32, Grab)> = None;
        for (index, emitter) in self
            .program()
            .emitters
            .iter_enumerated()
            .filter(|(_, emitter)| {
                !is_hidden(emitter) && (emitter.links.is_some() || among != Pickable::FreeInChains)
            })
        {
            let layout = &emitter.layout;
            let of_type =
                |name: &str, ty: Type| layout.column(name).filter(|column| column.ty == ty);
            let Some(position) =
                of_type("position", Type::VEC3).filter(|column| !column.lanes.is_empty())
            else {
                continue;
            };
            let status = self.read_status()?;
            let count = status.counts(self.program(), index).alive;
            let read = |column: Option<&Column>| {
                column.map_or(Ok(vec![0; count as usize]), |column| {
                    self.read_column(index, column, &status)
                })
            };
            let (ids, sizes, pinned) = (
                read(Some(layout.id()))?,
                read(of_type("size", Type::F32))?,
                read(of_type("pinned", Type::BOOL))?,
            );
            let (positions, instances) = (read(Some(position))?, read(emitter.instance_column())?);
            let bases = self.program().bases(emitter.effect, BufferKind::State);
            let spaces = bases
                .zip(status.living_slots(self.program(), index))
                .flat_map(|(base, slots)| {
                    let space = emitter.space.map(|offset| {
                        Transform::from_words(
                            &status.state(base + offset)[..Transform::WORDS as usize],
                        )
                    });
                    slots.map(move |_| space.unwrap_or_default())
                });
            let shown = self
                .program()
                .is_filtered()
                .then(|| read(layout.column(FILTER)))
                .transpose()?;
            let is_pickable = |slot: usize| {
                (among == Pickable::All || pinned[slot] == 0)
                    && shown.as_ref().is_none_or(|shown| shown[slot] != 0)
            };
            let placed = bytemuck::cast_slice::<u32, Vec3>(&positions)
                .iter()
                .zip(spaces);
            for (slot, (position, space)) in
                placed.enumerate().filter(|(slot, _)| is_pickable(*slot))
            {
                let position = space.apply(*position);
                let depth = (position - origin).dot(direction);
                let miss = position.distance(origin + direction * depth);
                // Among particles about equally close to the ray, prefer the one in front.
                let score = depth + 10.0 * miss;
                if depth > 0.0
                    && miss
                        < (slack * depth).max(f32::from_bits(sizes[slot]) * space.scale.abs() / 2.0)
                    && best.as_ref().is_none_or(|(least, _)| score < *least)
                {
                    best = Some((
                        score,
                        Grab {
                            emitter: emitter.name.clone(),
                            instance: emitter.effect.map(|_| instances[slot]),
                            id: ids[slot],
                            target: position,
                        },
                    ));
                }
            }
        }
        Ok(best.map(|(_, grab)| grab))
    }
}
