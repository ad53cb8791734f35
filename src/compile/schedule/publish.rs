//! The kernels that publish attributes for readers.

use std::collections::{BTreeMap, BTreeSet};

use super::scheduler::Scheduler;
use crate::compile::check::{AttributeTable, BoundInput, Checked, Domain, Events, Item, Role};
use crate::compile::codegen::FusedKernel;
use crate::compile::plan::{Published, published_for};
use crate::program::{Dispatch, KernelId, Needs, When};
use crate::scene::EmitterId;

/// What each emitter publishes at the start of the step, for the stacks that run before its update,
/// and what it publishes after its update, for later emitters.
pub fn for_other_emitters(checked: &Checked) -> [BTreeMap<EmitterId, BTreeSet<Published>>; 2] {
    let [mut before, mut after]: [BTreeMap<EmitterId, BTreeSet<Published>>; 2] = Default::default();
    for stack in checked
        .stacks()
        .filter(|stack| stack.events == Events::None)
    {
        let is_in_substep = matches!(
            stack.domain,
            Domain::Particle | Domain::Chain | Domain::Cell(_)
        );
        let items = stack
            .enabled()
            .flat_map(Item::calls)
            .map(|call| (call, is_in_substep));
        for (call, publishes_own) in items.chain(
            stack
                .count
                .iter()
                .filter_map(BoundInput::call)
                .map(|call| (call, false)),
        ) {
            for (source, wanted) in
                published_for([call].into_iter(), stack.emitter, &checked.symbols)
            {
                match stack.emitter {
                    Some(reader) if reader > source => {
                        after.entry(source).or_default().extend(wanted)
                    }
                    Some(reader) if reader == source && publishes_own => {}
                    _ => before.entry(source).or_default().extend(wanted),
                }
            }
        }
    }
    [before, after]
}

pub fn is_changed_by(kernel: &FusedKernel, published: Published, table: &AttributeTable) -> bool {
    match published {
        Published::Attribute(id) => {
            kernel.writes.contains(&id) || table.attributes[id].is_derived()
        }
        Published::Sorted(id) => [Published::Attribute(id), Published::NeighbourGrid]
            .into_iter()
            .any(|part| is_changed_by(kernel, part, table)),
        Published::NeighbourGrid => table
            .with_role(Role::Position)
            .is_none_or(|position| kernel.writes.contains(&position)),
    }
}

impl Scheduler<'_> {
    pub fn publish_pass(&mut self, emitter: EmitterId, wanted: &BTreeSet<Published>) {
        if self.plan.checked.scene.emitters[emitter].enabled {
            let kernels = self.publish(emitter, wanted);
            self.pass(kernels, When::Always);
        }
    }

    pub fn publish(&mut self, emitter: EmitterId, wanted: &BTreeSet<Published>) -> Vec<KernelId> {
        let (plan, attributes) = (
            &self.plan.emitters[emitter],
            &self.plan.checked.symbols.emitters[emitter]
                .particle
                .attributes,
        );
        let is_computed = |published: &Published| {
            published.attribute().is_some_and(|id| {
                attributes[id].is_derived() && plan.published.contains_key(published)
            })
        };
        let mut kernels =
            Vec::from_iter(self.watch_kernels[emitter].filter(|_| wanted.iter().any(is_computed)));
        if let Some(grid) = plan
            .neighbours
            .filter(|_| wanted.contains(&Published::NeighbourGrid))
        {
            kernels.extend(self.build_neighbour_grid(emitter, grid));
        }
        let copies = wanted
            .iter()
            .filter(|published| published.attribute().is_some());
        let (sorted, by_birth): (Vec<_>, Vec<_>) =
            copies.partition(|published| matches!(published, Published::Sorted(_)));
        for (copies, order) in [
            (by_birth, u32::MAX),
            (sorted, plan.neighbours.unwrap_or_default().slots),
        ] {
            let entries = copies.iter().filter_map(|published| {
                let (start, lanes) = (
                    *plan.published.get(published)?,
                    &plan.layout.columns[published.attribute()?].lanes,
                );
                Some(
                    (start..)
                        .zip(lanes)
                        .flat_map(|(word, lane)| [lane.packed(), word, lanes.len() as u32, 0]),
                )
            });
            let table: Vec<u32> = [order, 0, 0, 0]
                .into_iter()
                .chain(entries.flatten())
                .collect();
            if !copies.is_empty() {
                let kernel =
                    self.engine_kernel(emitter, "publish", "publish", Dispatch::Particles, &table);
                // Readers must learn that the emitter is empty.
                self.kernels[kernel].needs = Needs::Nothing;
                kernels.push(kernel);
            }
        }
        kernels
    }
}
