//! The kernels that publish attributes for readers, and those that build the neighbour grid.

use std::collections::{BTreeMap, BTreeSet};

use super::scheduler::Scheduler;
use crate::compile::check::{AttributeTable, BoundInput, Checked, Domain, Events, Item, Role};
use crate::compile::codegen::FusedKernel;
use crate::compile::plan::{Published, published_for};
use crate::program::{Dispatch, KernelId, When};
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
        let (mut table, mut has_computed) = (Vec::new(), false);
        for (id, start) in plan
            .published
            .iter()
            .filter(|(id, _)| wanted.contains(&Published::Attribute(**id)))
        {
            let lanes = &plan.layout.columns[*id].lanes;
            table.extend(
                (*start..)
                    .zip(lanes)
                    .flat_map(|(word, lane)| [lane.packed(), word, lanes.len() as u32, 0]),
            );
            has_computed |= attributes[*id].is_derived();
        }
        let mut kernels = Vec::from_iter(self.watch_kernels[emitter].filter(|_| has_computed));
        kernels.push(self.engine_kernel(
            emitter,
            "publish",
            "publish",
            Dispatch::Particles,
            &table,
        ));
        if wanted.contains(&Published::NeighbourGrid) {
            let sort = [
                ("buckets_count", Dispatch::Particles),
                ("buckets_scan", Dispatch::Once),
                ("buckets_scatter", Dispatch::Particles),
                ("buckets_sort", Dispatch::Particles),
            ];
            kernels.extend(sort.map(|(shader, dispatch)| {
                self.engine_kernel(emitter, "neighbours", shader, dispatch, &plan.neighbours)
            }));
        }
        kernels
    }
}
