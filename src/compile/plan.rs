//! What is known about a whole scene before its kernels are written: who uses what, and where everything lies.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::Edits;
use super::bind::{Bound, BoundInput, DEATH, Item, MAIN_STACKS, Source, Stack};
use super::colliders::{ColliderPlan, MAX_FIELD_WORDS};

use super::debug::{Debugging, Probes};
use super::events::EventPlan;
use super::grids::Grid;
use super::layout::{Layout, Record, Usage, allocate, record};
use super::looks::BoundLook;
use super::pages::{MAX_BUFFER_BYTES, page_capacity};
use super::params::Header;
use super::probe::{Call, Name};
use super::program::{BufferWords, Kept, Launch, Shared, Value, fault_record};
use super::scope::{Events, Scope};
use super::timing::{Loops, Timing, first_step_from};
use super::track::Track;
use super::world::{GridId, Role, Table, World};
use crate::data::Data;
use crate::module::{Namespace, Query, Reference};
use crate::scene::{self, Scene};
use crate::source::{Diagnostic, Diagnostics};

/// The words that start an emitter's marks, as in `shaders/kernel/deaths.wgsl`.
const DEATH_HEADER_WORDS: u32 = 1;

pub struct Plan<'a> {
    pub scene: &'a Scene,
    pub world: &'a World,
    pub system: Record,
    pub colliders: ColliderPlan<'a>,
    pub emitters: Vec<EmitterPlan>,
    pub events: EventPlan<'a>,
    pub edits: &'a Edits,
    pub probes: &'a Probes,
    pub debugging: Debugging,
    /// Each distinct piece of data, and where it starts in the buffer of fields.
    pub data: Vec<(&'a Data, u32)>,
    pub data_words: u32,
    pub values: Vec<Value>,
    pub value_index: HashMap<String, usize>,
    pub buffers: BufferWords,
}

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
    pub kept: Vec<Kept>,
    /// Where, in the seen buffer, its particles wait while an ordered emitter closes its gaps.
    pub spare: u32,
    pub has_lifetime: bool,
    pub mortal: bool,
    pub handlers_kill: bool,
    /// Whether a pass of its own, after the stages, finds the particles whose time is up.
    pub expires_late: bool,
}

/// The indices of the names that belong to one of the namespaces.
pub fn indices<'a>(names: impl IntoIterator<Item = &'a Name>, of: &[Namespace], table: &Table) -> BTreeSet<usize> {
    names.into_iter().filter(|(namespace, _)| of.contains(namespace)).filter_map(|(_, name)| table.find(name)).collect()
}

/// Stands among the published attributes for the neighbour grid.
pub const NEIGHBOURS: usize = usize::MAX;
const PER_PARTICLE: [Namespace; 2] = [Namespace::Particle, Namespace::Chain];

/// For each emitter that the calls look into, the attributes that they need published.
pub fn seen_by<'a>(
    calls: impl Iterator<Item = &'a Call>,
    own: Option<usize>,
    world: &World,
) -> BTreeMap<usize, BTreeSet<usize>> {
    let mut seen: BTreeMap<usize, BTreeSet<usize>> = BTreeMap::new();
    for call in calls {
        for (_, emitter, query) in call.queries() {
            let table = &world.emitters[emitter].particle;
            let needed = match query {
                Query::Attribute(name) => [table.find(name), None],
                Query::Near | Query::Next => [table.with_role(Role::Position), Some(NEIGHBOURS)],
                _ => [None, None],
            };
            seen.entry(emitter).or_default().extend(needed.into_iter().flatten().chain(table.with_role(Role::Id)));
        }
        if let Some(own) = own {
            let of_neighbours =
                indices(&call.reads, &[Namespace::Parent, Namespace::Child], &world.emitters[own].particle);
            if !of_neighbours.is_empty() {
                seen.entry(own).or_default().extend(of_neighbours);
            }
        }
    }
    seen
}

impl<'a> Plan<'a> {
    pub fn new(
        scene: &'a Scene,
        world: &'a World,
        bound: &'a Bound,
        edits: &'a Edits,
        sink: &mut Diagnostics,
    ) -> Option<Self> {
        let mut buffers = BufferWords { marks: fault_record::WORDS as u32, ..Default::default() };
        let written = indices(
            bound.stacks().flat_map(Stack::calls).flat_map(|call| &call.writes),
            &[Namespace::System],
            &world.system,
        );
        let system = Record::new(&world.system, &written, 0, &mut buffers.state);
        let colliders = sink.accept(ColliderPlan::new(&bound.colliders, Scope::system(world), &mut buffers.state))?;
        let events = EventPlan::new(scene, world, bound, edits, &mut buffers);
        let debugging = Debugging::new(bound, edits, &mut buffers);
        let mut plan = Self {
            edits,
            probes: &bound.probes,
            debugging,
            events,
            data: Vec::new(),
            data_words: 0,
            scene,
            world,
            system,
            colliders,
            emitters: Vec::new(),
            values: Vec::new(),
            value_index: HashMap::new(),
            buffers,
        };

        let mut seen: BTreeMap<usize, BTreeSet<usize>> = BTreeMap::new();
        for (emitter, attributes) in bound.stacks().flat_map(|stack| seen_by(stack.calls(), stack.emitter, world)) {
            seen.entry(emitter).or_default().extend(attributes);
        }
        let looked_up: BTreeSet<usize> =
            bound.stacks().flat_map(Stack::calls).flat_map(Call::queries).map(|(_, emitter, _)| emitter).collect();
        for (index, written) in scene.emitters.iter().enumerate() {
            // Readers look particles up by id, and handlers take events in order of id.
            let ordered = looked_up.contains(&index) || plan.events.of(index).next().is_some();
            let emitter = plan.emitter(index, bound, seen.remove(&index).unwrap_or_default(), ordered);
            sink.accept(check_size(written, &emitter.layout, &plan.buffers, 0))?;
            plan.emitters.push(emitter);
        }
        let looks = || bound.looks.iter().flatten();
        let calls = bound.stacks().flat_map(Stack::calls).chain(looks().flat_map(BoundLook::calls));
        for bound in world.data.values().flatten().chain(calls.flat_map(|call| call.data.values())) {
            if plan.data.iter().all(|(known, _)| known.key != bound.data.key) {
                plan.data.push((&bound.data, allocate(&mut plan.data_words, bound.data.words.len() as u32)));
            }
            if plan.data_words > MAX_FIELD_WORDS {
                sink.error(&bound.span, "the scene's data is over the limit of 128 MiB");
                return None;
            }
        }
        for value in &world.user_values {
            plan.add_value(Value {
                track: value.track.as_ref().map(|track| plan.curve(&value.path, track).clone()),
                ..value.clone()
            });
        }
        for stack in bound.stacks() {
            let restarts = stack.emitter.filter(|index| {
                runs_once(stack, scene) || stack.name == "particle_spawn" && !plan.emitters[*index].has_lifetime
            });
            for item in &stack.items {
                let moves_nothing = |index: &usize| {
                    let reads = bound.emitters[*index][MAIN_STACKS - 1..]
                        .iter()
                        .flat_map(Stack::calls)
                        .flat_map(|call| &call.reads);
                    !plan.emitters[*index].has_lifetime
                        && reads.into_iter().all(|(of, name)| *of != Namespace::Emitter || name != "position")
                };
                let restarts =
                    restarts.or(stack.emitter.filter(|index| item.implied.is_some() && moves_nothing(index)));
                item.inputs
                    .iter()
                    .for_each(|input| plan.add_literal(input, Some(item), restarts.filter(|_| item.enabled)));
            }
            stack.count.iter().for_each(|input| plan.add_literal(input, None, None));
        }
        bound
            .colliders
            .iter()
            .flat_map(|collider| &collider.fields)
            .for_each(|(field, _)| plan.add_literal(field, None, None));
        for look in looks() {
            look.properties.iter().for_each(|property| plan.add_literal(property, None, None));
            for item in &look.material.items {
                item.inputs.iter().for_each(|input| plan.add_literal(input, Some(item), None));
            }
        }
        Some(plan)
    }

    fn add_literal(&mut self, input: &BoundInput, item: Option<&Item>, restarts: Option<usize>) {
        if let Source::Literal(words) = &input.source {
            let in_use = item.is_none_or(|item| item.enabled);
            let asks = |call: &Call| call.mentions.contains_key(&Reference::Given(input.name.clone()));
            let awaits_given = item.is_some_and(|item| asks(&item.call) && !item.call.given.contains(&input.name));
            self.add_value(Value {
                path: input.path.clone(),
                ty: input.ty.clone(),
                words: words.clone(),
                track: None,
                awaits_given,
                in_use,
                restarts,
            });
        }
    }

    fn add_value(&mut self, value: Value) {
        self.value_index.insert(value.path.clone(), self.values.len());
        self.values.push(value);
    }

    fn emitter(&mut self, index: usize, bound: &Bound, mut seen: BTreeSet<usize>, ordered: bool) -> EmitterPlan {
        let edits = self.edits;
        let (written, tables) = (&self.scene.emitters[index], &self.world.emitters[index]);
        let (table, stacks) = (&tables.particle, &bound.emitters[index][..]);
        let has_grid = seen.remove(&NEIGHBOURS);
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
            watched: seen.clone(),
            in_update: &reads(update) | &writes(update),
        };
        usage.written.extend(table.with_role(Role::Position).filter(|_| has_grid || self.events.spawns_into(index)));
        usage.read.extend(self.events.of(index).flat_map(|channel| channel.payload.keys()));
        // A death comes after the passes, so what it carries of their transients has to be stored.
        let at_death =
            self.events.built_in(index, DEATH, self.world).into_iter().flat_map(|channel| channel.payload.keys());
        usage.watched.extend(at_death.filter(|index| table.attributes[**index].transient));
        let switched_off = stacks
            .iter()
            .flat_map(|stack| &stack.items)
            .filter(|item| !item.enabled)
            .flat_map(|item| &item.call.writes);
        let kept = switched_off.filter(|(_, name)| edits.stored.contains(&(tables.name.clone(), name.clone())));
        // A flag that others still obey, such as `pinned`, must go back to its default, or the switch would do nothing.
        let is_state = |index: &usize| !usage.read.contains(index) || table.attributes[*index].role.is_some();
        let kept: Vec<usize> = indices(kept, &PER_PARTICLE, table).into_iter().filter(is_state).collect();
        usage.written.extend(kept);
        let in_file = self.scene.overlay.iter().flat_map(|overlay| overlay.value.attributes());
        usage.watched.extend(edits.watched.iter().cloned().chain(in_file).filter_map(|name| table.find(&name)));
        for probe in &self.probes.of_emitters[index] {
            let read = indices(probe.call().into_iter().flat_map(|call| &call.reads), &PER_PARTICLE, table);
            usage.watched.extend(
                read.iter().copied().filter(|index| table.attributes[*index].transient).chain(table.find(&probe.name)),
            );
            usage.read.extend(read);
        }
        let drawn = indices(
            bound.looks[index].iter().flat_map(BoundLook::calls).flat_map(|call| &call.reads),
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
            || has(&seen, Role::Alive);
        usage.in_update.extend([Role::Age, Role::Lifetime].into_iter().filter_map(|role| table.with_role(role)));
        let mortal = has_lifetime || has(&usage.written, Role::Alive);
        let mut layout = Layout::new(table, &usage, written.capacity.value);
        // What other particles and events refer to by slot must be in one piece.
        let is_alone = !ordered && seen.is_empty() && handlers == stacks.len();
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
        let death_words = if mortal { 4 * (capacity / links).div_ceil(32) } else { 1 };
        let header = Header {
            record: record.words.start,
            whole_record: record.words.start,
            capacity,
            links,
            substeps: 1,
            quad_columns: layout.quad_columns,
            word_columns: layout.word_columns,
            deaths: allocate(&mut self.buffers.marks, DEATH_HEADER_WORDS + death_words),
            launches: index as u32 * Launch::WORDS_PER_EMITTER,
            emitter_seed: self.seed(&tables.name),

            seen: allocate(&mut self.buffers.seen, 1),
            ordered: ordered.into(),
            ..Header::default()
        };
        let grids = written.grids.iter().enumerate();
        let grids: Vec<Grid> =
            grids.map(|(grid, shape)| Grid::new((index, grid), shape, self.world, bound, &mut self.buffers)).collect();
        let mut kept = std::mem::take(&mut self.events.kept[index]);
        // A handler can mark a particle for the next step's deaths.
        let marks = header.deaths..header.deaths.saturating_add(DEATH_HEADER_WORDS + death_words);
        kept.push(Kept { key: "deaths".into(), buffer: Shared::Marks, words: marks, initial: Vec::new() });
        let mut room = |words: usize| allocate(&mut self.buffers.seen, capacity.saturating_mul(words as u32));
        let published =
            seen.into_iter().map(|index| (index, layout.columns[index].lanes.len())).filter(|(_, words)| *words > 0);
        let published: BTreeMap<usize, u32> = published.map(|(index, words)| (index, room(words))).collect();
        let spare = room(if ordered && mortal { layout.bytes_per_particle() as usize / 4 } else { 0 });
        let mut neighbours = Vec::new();
        if has_grid {
            let [positions, ids] =
                [Role::Position, Role::Id].map(|role| table.with_role(role).map_or(0, |index| published[&index]));
            let (entries, arrivals, arrived, buckets) =
                (room(4), room(1), room(1), capacity.max(2).next_power_of_two());
            let (starts, tallies) =
                (allocate(&mut self.buffers.seen, buckets + 1), allocate(&mut self.buffers.marks, buckets));
            neighbours = vec![
                starts,
                entries,
                written.cell_size.to_bits(),
                positions,
                ids,
                tallies,
                arrivals,
                arrived,
                header.seen,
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
            kept,
            spare,
            has_lifetime,
            mortal,
            handlers_kill: has(&writes(&stacks[handlers..]), Role::Alive),
            expires_late: has_lifetime && stages_matter,
        }
    }

    /// A curve as it was changed by hand, if it was.
    pub fn curve<'b>(&self, path: &str, in_file: &'b Track) -> &'b Track
    where
        'a: 'b,
    {
        self.edits.curves.get(path).filter(|edited| edited.size == in_file.size).unwrap_or(in_file)
    }

    pub fn data_start(&self, data: &Data) -> u32 {
        self.data.iter().find(|(known, _)| known.key == data.key).map_or(0, |(_, start)| *start)
    }

    pub fn grid(&self, (emitter, grid): GridId) -> &Grid {
        &self.emitters[emitter].grids[grid]
    }

    /// The seed of a named stream of random numbers. FNV-1a, since it must be the same in every release.
    pub fn seed(&self, stream: &str) -> u32 {
        let bytes = self.scene.seed.to_le_bytes().into_iter().chain(stream.bytes());
        bytes.fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
    }
}

/// Whether a stack runs only in its emitter's first step.
pub fn runs_once(stack: &Stack, scene: &Scene) -> bool {
    let stages = stack.emitter.map_or(&[][..], |emitter| &scene.emitters[emitter].stages);
    stack.name == "emitter_spawn" || stages.iter().any(|stage| stage.once && stage.name.value == stack.name)
}

pub fn check_size(
    emitter: &scene::Emitter,
    layout: &Layout,
    buffers: &BufferWords,
    scratch_words: u32,
) -> Result<(), Diagnostic> {
    let largest = layout.buffer_bytes().into_iter().max().unwrap_or(0);
    let (what, bytes) = if largest > MAX_BUFFER_BYTES {
        ("its particles need", largest)
    } else {
        (
            "grids, events, readers and chain stages need",
            u64::from(buffers.seen.saturating_add(scratch_words).max(buffers.marks)) * 4,
        )
    };
    if bytes <= MAX_BUFFER_BYTES {
        return Ok(());
    }
    let grid = emitter.grids.iter().find(|grid| grid.cells() > layout.capacity && largest <= MAX_BUFFER_BYTES);
    let (span, culprit) = grid.map_or((&emitter.capacity.span, "capacity"), |grid| (&grid.name.span, "grid"));
    let message = format!(
        "this {culprit} is too large: {what} a buffer of {} MiB, and the limit is {} MiB",
        bytes.div_ceil(1 << 20),
        MAX_BUFFER_BYTES >> 20
    );
    let mut error = Diagnostic::error(span, message);
    let fitting = u64::from(layout.capacity) * MAX_BUFFER_BYTES / largest;
    error.notes.extend((largest > MAX_BUFFER_BYTES).then(|| format!("with these attributes {fitting} particles fit, since readers, `Parent`, `Child` and events need an emitter in one buffer")));
    Err(error)
}
