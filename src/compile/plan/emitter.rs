//! What one emitter stores, and where its parts lie in the shared buffers.

use std::collections::{BTreeMap, BTreeSet};

use super::{NEIGHBOURS, Plan, indices};
use crate::compile::attributes::Role;
use crate::compile::bind::{Bound, DEATH, MAIN_STACKS, Stack};
use crate::compile::grids::Grid;
use crate::compile::layout::{Layout, Record, Usage, allocate, record};
use crate::compile::pages::page_capacity;
use crate::compile::params::Header;
use crate::compile::program::{BufferKind, Dispatch, PersistentRange};
use crate::compile::renderers::BoundRenderer;
use crate::compile::scope::Events;
use crate::compile::timing::{Loops, Timing, first_step_from};
use crate::module::Namespace;

const PER_PARTICLE: [Namespace; 2] = [Namespace::Particle, Namespace::Chain];
/// The words that start an emitter's marks, as in `shaders/kernel/deaths.wgsl`.
const DEATH_HEADER_WORDS: u32 = 1;

pub struct EmitterPlan {
    pub record: Record,
    pub layout: Layout,
    /// What all its kernels start from.
    pub header: Header,
    /// Where each attribute that others read is published in the seen buffer.
    pub published: BTreeMap<usize, u32>,
    /// The words of `Grid` in `shaders/kernel/buckets.wgsl`, if anything searches it for neighbours.
    pub neighbours: Vec<u32>,
    pub grids: Vec<Grid>,
    pub timing: Timing,
    pub persistent: Vec<PersistentRange>,
    /// Where, in the seen buffer, its particles wait while an ordered emitter closes its gaps.
    pub spare: u32,
    pub has_lifetime: bool,
    pub can_die: bool,
    pub handlers_kill: bool,
    /// Whether a pass of its own, after the stages, finds the particles whose time is up.
    pub expires_late: bool,
}

impl Plan<'_> {
    pub(super) fn emitter(
        &mut self,
        index: usize,
        bound: &Bound,
        mut shared: BTreeSet<usize>,
        ordered: bool,
    ) -> EmitterPlan {
        let options = self.options;
        let (written, tables) = (&self.scene.emitters[index], &self.symbols.emitters[index]);
        let (table, stacks) = (&tables.particle, &bound.emitters[index][..]);
        let has_grid = shared.remove(&NEIGHBOURS);
        let reads = |stacks: &[Stack]| {
            indices(stacks.iter().flat_map(Stack::calls).flat_map(|call| &call.reads), &PER_PARTICLE, table)
        };
        let writes = |stacks: &[Stack]| {
            indices(stacks.iter().flat_map(Stack::calls).flat_map(|call| &call.writes), &PER_PARTICLE, table)
        };
        let has = |set: &BTreeSet<usize>, role: Role| table.with_role(role).is_some_and(|index| set.contains(&index));
        let handlers = stacks.partition_point(|stack| stack.events == Events::None);
        let (update, stages) = (&stacks[MAIN_STACKS - 1..MAIN_STACKS], &stacks[MAIN_STACKS..handlers]);

        let mut usage = Usage {
            read: reads(stacks),
            written: writes(stacks),
            watched: shared.clone(),
            in_update: &reads(update) | &writes(update),
        };
        usage.written.extend(table.with_role(Role::Position).filter(|_| has_grid || self.events.spawns_into(index)));
        usage.read.extend(self.events.of(index).flat_map(|channel| channel.payload.keys()));
        // A death comes after the passes, so what it carries of their transients has to be stored.
        let at_death =
            self.events.built_in(index, DEATH, self.symbols).into_iter().flat_map(|channel| channel.payload.keys());
        usage.watched.extend(at_death.filter(|index| table.attributes[**index].transient));
        let switched_off = stacks
            .iter()
            .flat_map(|stack| &stack.items)
            .filter(|item| !item.enabled)
            .flat_map(|item| &item.call.writes);
        let persistent = switched_off.filter(|(_, name)| options.stored.contains(&(tables.name.clone(), name.clone())));
        // A flag that others still obey, such as `pinned`, must go back to its default, or the switch would do nothing.
        let is_state = |index: &usize| !usage.read.contains(index) || table.attributes[*index].role.is_some();
        let persistent: Vec<usize> = indices(persistent, &PER_PARTICLE, table).into_iter().filter(is_state).collect();
        usage.written.extend(persistent);
        let in_file = self.scene.overlay.iter().flat_map(|overlay| overlay.value.attributes());
        usage.watched.extend(options.watched.iter().cloned().chain(in_file).filter_map(|name| table.find(&name)));
        for probe in &self.probes.of_emitters[index] {
            let read = indices(probe.call().into_iter().flat_map(|call| &call.reads), &PER_PARTICLE, table);
            usage.watched.extend(
                read.iter().copied().filter(|index| table.attributes[*index].transient).chain(table.find(&probe.name)),
            );
            usage.read.extend(read);
        }
        let drawn = indices(
            bound.renderers[index].iter().flat_map(BoundRenderer::calls).flat_map(|call| &call.reads),
            &PER_PARTICLE,
            table,
        );
        usage.watched.extend(drawn.iter().filter(|index| table.attributes[**index].transient));
        usage.read.extend(drawn);
        let lifetime = table.with_role(Role::Lifetime).map(|index| &table.attributes[index]);
        let has_lifetime = has(&usage.written, Role::Lifetime)
            || lifetime.is_some_and(|lifetime| lifetime.default != [f32::MAX.to_bits()]);
        let stages_matter = [Role::Age, Role::Lifetime, Role::Alive].into_iter().any(|role| has(&writes(stages), role))
            || has(&reads(stages), Role::Alive)
            || has(&shared, Role::Alive);
        usage.in_update.extend([Role::Age, Role::Lifetime].into_iter().filter_map(|role| table.with_role(role)));
        let can_die = has_lifetime || has(&usage.written, Role::Alive);
        let mut layout = Layout::new(table, &usage, written.capacity.value);
        // What other particles and events refer to by slot must be in one piece.
        let is_alone = !ordered && shared.is_empty() && handlers == stacks.len();
        if let Some(page) = page_capacity(&layout, written.links().unwrap_or(1)).filter(|_| is_alone) {
            layout = Layout::new(table, &usage, page);
        }
        let capacity = layout.capacity;

        let emitter_writes = indices(
            stacks.iter().flat_map(Stack::calls).flat_map(|call| &call.writes),
            &[Namespace::Emitter],
            &tables.emitter,
        );
        let record = Record::new(&tables.emitter, &emitter_writes, record::HEADER_WORDS, &mut self.buffers.state);
        let links = written.links().unwrap_or(1);
        let death_words = if can_die { 4 * (capacity / links).div_ceil(32) } else { 1 };
        let header = Header {
            record: record.words.start,
            whole_record: record.words.start,
            capacity,
            links,
            substeps: 1,
            quad_columns: layout.quad_columns,
            word_columns: layout.word_columns,
            deaths: allocate(&mut self.buffers.atomics, DEATH_HEADER_WORDS + death_words),
            dispatch_args: index as u32 * Dispatch::WORDS_PER_EMITTER,
            emitter_seed: self.seed(&tables.name),

            shared_data: allocate(&mut self.buffers.shared, 1),
            ordered: ordered.into(),
            ..Header::default()
        };
        let grids = written.grids.iter().enumerate();
        let grids: Vec<Grid> = grids
            .map(|(grid, shape)| Grid::new((index, grid), shape, self.symbols, bound, &mut self.buffers))
            .collect();
        let mut persistent = std::mem::take(&mut self.events.persistent[index]);
        // A handler can mark a particle for the next step's deaths.
        let atomics = header.deaths..header.deaths.saturating_add(DEATH_HEADER_WORDS + death_words);
        persistent.push(PersistentRange {
            key: "deaths".into(),
            buffer: BufferKind::Atomics,
            words: atomics,
            initial: Vec::new(),
        });
        let mut room = |words: usize| allocate(&mut self.buffers.shared, capacity.saturating_mul(words as u32));
        let published =
            shared.into_iter().map(|index| (index, layout.columns[index].lanes.len())).filter(|(_, words)| *words > 0);
        let published: BTreeMap<usize, u32> = published.map(|(index, words)| (index, room(words))).collect();
        let spare = room(if ordered && can_die { layout.bytes_per_particle() as usize / 4 } else { 0 });
        let mut neighbours = Vec::new();
        if has_grid {
            let [positions, ids] =
                [Role::Position, Role::Id].map(|role| table.with_role(role).map_or(0, |index| published[&index]));
            let (entries, arrivals, arrived, buckets) =
                (room(4), room(1), room(1), capacity.max(2).next_power_of_two());
            let (starts, counters) =
                (allocate(&mut self.buffers.shared, buckets + 1), allocate(&mut self.buffers.atomics, buckets));
            neighbours = vec![
                starts,
                entries,
                written.cell_size.to_bits(),
                positions,
                ids,
                counters,
                arrivals,
                arrived,
                header.shared_data,
            ];
        }
        let rate = self.scene.step_rate;
        let timing = Timing {
            start: first_step_from(written.start, rate),
            stop: written.stop.as_ref().map_or(u32::MAX, |stop| first_step_from(stop.value, rate)),
            loops: Loops::new(written.looping, rate),
        };
        EmitterPlan {
            record,
            layout,
            header,
            published,
            neighbours,
            grids,
            timing,
            persistent,
            spare,
            has_lifetime,
            can_die,
            handlers_kill: has(&writes(&stacks[handlers..]), Role::Alive),
            expires_late: has_lifetime && stages_matter,
        }
    }
}
